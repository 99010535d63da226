import { isRecord, showValue } from "../../columns/show_value.ts";
import { unknownName } from "./names.ts";

// Checks of plain arguments, for callers that the compiler has not checked.

/** The name of the class of an object that is not a plain one. */
function classOf(value: unknown): string | undefined {
  const prototype = isRecord(value) && Object.getPrototypeOf(value);
  const isInstance = prototype && prototype !== Object.prototype &&
    Object.hasOwn(prototype, "constructor");
  return isInstance ? prototype.constructor.name : undefined;
}

export function argumentError(action: string, expected: string, found: unknown): TypeError {
  const shown = classOf(found) ? `an instance of ${classOf(found)}` : showValue(found);
  const advice = found instanceof Promise ? ". Is an await missing?" : "";
  return new TypeError(`Cannot ${action}: expected ${expected}, found ${shown}${advice}`);
}

export function checkText(action: string, what: string, value: unknown): string {
  if (typeof value !== "string") throw argumentError(action, `${what} as a string`, value);
  return value;
}

export function checkFlag(action: string, what: string, value: unknown): boolean {
  if (typeof value !== "boolean") throw argumentError(action, `${what} as true or false`, value);
  return value;
}

/** A whole number in `[least, most]`. An infinite bound admits that infinity. */
export function checkWhole(
  action: string,
  what: string,
  value: unknown,
  least: number,
  most: number,
): number {
  if (typeof value !== "number") throw argumentError(action, `${what} as a number`, value);
  if (Math.floor(value) === value && value >= least && value <= most) return value + 0;
  const range = (least === -Infinity ? "" : ` from ${least}`) +
    (most >= Number.MAX_SAFE_INTEGER ? "" : ` to ${most}`);
  throw new RangeError(`Cannot ${action}: ${what} must be a whole number${range}, not ${value}`);
}

export function checkChoice<T extends string>(
  action: string,
  what: string,
  value: unknown,
  choices: readonly T[],
): T {
  const text = checkText(action, `the ${what}`, value);
  if (!choices.includes(text as T)) throw unknownName(action, what, text, choices);
  return text as T;
}

/** The entries of a plain object that maps names to values. */
export function entriesOf(action: string, expected: string, value: unknown): [string, unknown][] {
  if (!isRecord(value) || classOf(value)) throw argumentError(action, expected, value);
  const prototype = Object.getPrototypeOf(value);
  if (prototype === null || prototype === Object.prototype) return Object.entries(value);
  // In a literal, `__proto__: value` sets the prototype instead of making a property.
  throw new TypeError(
    `Cannot ${action}: expected ${expected}, found an object with a prototype of its own. ` +
      `Write the name __proto__ as ["__proto__"]`,
  );
}

/** `options`, or none. Refuses a misspelt one, which would otherwise be ignored in silence. */
export function checkOptions<const Name extends string>(
  action: string,
  options: unknown,
  known: readonly Name[],
): { readonly [name in Name]?: unknown } {
  if (options === undefined) return {};
  for (const [name] of entriesOf(action, "an object of options", options)) {
    if (!known.includes(name as Name)) throw unknownName(action, "option", name, known);
  }
  return options as object;
}
