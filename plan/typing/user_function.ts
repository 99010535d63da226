import { quote } from "../../columns/show_value.ts";
import { INTEGER_RANGE } from "../../columns/types.ts";
import type { Expr, ShaderType, UserFunction } from "../expr.ts";
import { checkChoice, checkFlag, checkOptions, checkText, entriesOf } from "./arguments.ts";
import { convert } from "./convert.ts";

const ACTION = "define a WGSL function";
const SHADER_TYPES = ["bool", ...Object.keys(INTEGER_RANGE), "f32", "f64"] as ShaderType[];
const IDENTIFIER = /^(?:[A-Za-z]|_[A-Za-z0-9])\w*$/;

type Parameter = UserFunction["params"][number];

function parameterOf([name, declared]: [string, unknown]): Parameter {
  if (!IDENTIFIER.test(name)) {
    throw new SyntaxError(`Cannot ${ACTION}: ${quote(name)} is not a WGSL identifier`);
  }
  const whole = typeof declared === "object";
  const type = whole ? checkOptions(ACTION, declared, ["column"]).column : declared;
  return { name, whole, type: checkChoice(ACTION, "argument type", type, SHADER_TYPES) };
}

function checkNames(params: readonly Parameter[]): void {
  const given = params.filter(({ whole }) => whole).map(({ name }) => `${name}_present`);
  if (given.length > 0) given.push("row", "rowCount");
  const clash = params.find(({ name }) => given.includes(name));
  if (clash === undefined) return;
  throw new SyntaxError(
    `Cannot ${ACTION}: beside a whole column, "${clash.name}" is already defined. Rename the argument`,
  );
}

export function userFunction(
  given: unknown,
): UserFunction {
  const definition = checkOptions(ACTION, given, ["args", "returns", "body", "copyableArguments"]);
  const params = entriesOf(ACTION, "args as { name: type }", definition.args).map(parameterOf);
  checkNames(params);
  const proclaimed = checkFlag(ACTION, "copyableArguments", definition.copyableArguments ?? false);
  return Object.freeze({
    params,
    returns: checkChoice(ACTION, "return type", definition.returns, SHADER_TYPES),
    body: checkText(ACTION, "the body", definition.body),
    copyable: proclaimed || !params.some(({ whole }) => whole),
  });
}

export function callUserFunction(fn: UserFunction, given: readonly Expr[]): Expr {
  if (given.length !== fn.params.length) {
    const names = fn.params.map(({ name }) => name).join(", ");
    throw new TypeError(
      `Cannot call a WGSL function: it takes ${fn.params.length} arguments (${names}), ` +
        `not ${given.length}`,
    );
  }
  const args = fn.params.map(({ name, type }, i) => convert(`pass ${name}`, given[i], type));
  return Object.freeze({ kind: "user", type: fn.returns, fn, args });
}
