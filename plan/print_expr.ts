import type { Scalar } from "../columns/column_data.ts";
import { formatScalar } from "../columns/format_scalar.ts";
import { holdsLogical } from "../columns/logical.ts";
import { escapeControls } from "../columns/show_value.ts";
import {
  type DataType,
  formatType,
  isScalar,
  isStruct,
  isUnion,
  partsOf,
} from "../columns/types.ts";
import type { AggregateExpr, CallExpr, Expr, MatchExpr, WindowExpr } from "./expr.ts";

// Shared nodes can make the full text exponentially long, so it is cut short with "…".
const MAX_NODES = 100, MAX_ITEMS = 12, MAX_TEXT = 80;

/** An expression much as a user would write it, without the casts that type rules inserted. */
export function printExpr(expr: Expr): string {
  return new Printer().print(expr);
}

/** `expr` as it stands before a method's name. */
export function printReceiver(expr: Expr): string {
  return new Printer().receiver(expr);
}

/** A column's name, quoted if it could be mistaken for something else. */
export function printName(name: string): string {
  return isPlain(name) ? name : quote(name);
}

class Printer {
  #nodesLeft = MAX_NODES;

  print(expr: Expr): string {
    if (this.#nodesLeft-- <= 0) return "…";
    if (expr.written !== undefined) return expr.written;
    switch (expr.kind) {
      case "column":
        return isPlain(expr.name) ? expr.name : `c[${quote(expr.name)}]`;
      case "literal":
        return printValue(expr.value, expr.type);
      case "call":
        return this.#call(expr);
      case "case": {
        const branches = abridge(
          expr.branches,
          ({ test, value }) => `when(${this.print(test)}, ${this.print(value)})`,
        );
        return `${branches.join(".")}.otherwise(${this.print(expr.otherwise)})`;
      }
      case "match":
        return this.#match(expr);
      case "user":
        return `wgsl(${this.#list(expr.args).join(", ")})`;
      case "aggregate":
        return this.#aggregate(expr);
      case "window":
        return this.#window(expr);
    }
  }

  #call({ op, args, type, options }: CallExpr): string {
    const { index = 0, pattern, format, values, invalid } = options;
    const lenient = invalid === undefined ? [] : ['{ invalid: "missing" }'];
    switch (op) {
      case "cast":
      case "parse":
      case "format": {
        if (options.implicit) return this.print(args[0]);
        const to = op === "parse" && options.spelling || type;
        return this.#method("cast", args, [quote(formatType(to)), ...lenient]);
      }
      case "parseDate":
      case "parseTimestamp":
        return this.#method(op, args, [quote(format ?? ""), ...lenient]);
      case "indexIn":
      case "pick":
      case "search":
      case "isIn": {
        const items = abridge(values ?? [], (value) => printValue(value, args[0].type));
        return this.#method(op, args, [`[${items.join(", ")}]`]);
      }
      case "eachElement":
        return this.#method(op, args, [this.print(options.each!)]);
      case "extractAll":
      case "matches":
        return this.#method(op, args, [clip(String(pattern))]);
      case "extract":
        return this.#method(op, args, [clip(String(pattern)), String(index)]);
      case "replace":
        if (pattern === undefined) return this.#method(op, args);
        return `${this.receiver(args[0])}.replace(${clip(String(pattern))}, ${
          this.print(args[1])
        })`;
      case "is":
      case "as":
      case "field":
        return this.#method(op, args, [quote(partNames(args[0].type)[index])]);
      case "get":
        return this.#method(op, args, [String(index)]);
      case "makeDate":
        return `makeDate(${this.#list(args).join(", ")})`;
      case "tagged":
        return `tagged(${quote(partNames(type)[index])}, ${this.print(args[0])})`;
      case "struct": {
        const names = partNames(type);
        const fields = abridge(args, (arg, i) => `${printName(names[i])}: ${this.print(arg)}`);
        return `struct({ ${fields.join(", ")} })`;
      }
      default:
        return this.#method(op, args);
    }
  }

  #match({ subject, arms }: MatchExpr): string {
    const receiver = this.receiver(subject), tags = partNames(subject.type);
    const entries = abridge(arms, ({ members, value }) => {
      return `${members.length === 1 ? printName(tags[members[0]]) : "_"}: ${this.print(value)}`;
    });
    return `${receiver}.match({ ${entries.join(", ")} })`;
  }

  #aggregate({ op, args, fraction, keepMissing }: AggregateExpr): string {
    const settings = fraction === undefined ? [] : [String(fraction)];
    if (keepMissing) settings.push("{ skipMissing: false }");
    if (args.length === 1) return this.#method(op, args, settings);
    return `${op}(${this.#list(args).concat(settings).join(", ")})`;
  }

  #window({ op, args: [value, by], size, ahead, descending }: WindowExpr): string {
    const args = [value], order = by ? [`{ by: ${this.print(by)} }`] : [];
    if (op === "rowNumber") return "rowNumber()";
    if (op === "lag") {
      return this.#method(size! < 0 ? "lead" : "lag", args, [String(Math.abs(size!))]);
    }
    if (op.startsWith("rolling")) {
      const frame = order[0] ?? `${size}${ahead ? ", { centre: true }" : ""}`;
      return this.#method(`rolling(${frame}).${op.slice("rolling".length).toLowerCase()}`, args);
    }
    return this.#method(op, args, descending ? ["{ descending: true }"] : order);
  }

  #method(name: string, args: readonly Expr[], settings: readonly string[] = []): string {
    const receiver = this.receiver(args[0]);
    return `${receiver}.${name}(${this.#list(args.slice(1)).concat(settings).join(", ")})`;
  }

  receiver(expr: Expr): string {
    while (expr.kind === "call" && expr.options.implicit && !expr.written) expr = expr.args[0];
    return expr.kind === "literal" ? `lit(${this.print(expr)})` : this.print(expr);
  }

  #list(exprs: readonly Expr[]): string[] {
    return abridge(exprs, (expr) => this.print(expr));
  }
}

function printValue(value: Scalar | null, type: DataType): string {
  if (value === null || !isScalar(type)) return "null";
  if (type === "binary") return `${(value as string).length} bytes`;
  if (holdsLogical(type) && typeof value !== "string") return formatScalar(value, type);
  if (typeof value === "string") return quote(value);
  if (typeof value === "bigint") return `${value}n`;
  return Object.is(value, -0) ? "-0" : String(value);
}

function partNames(type: DataType): string[] {
  return isStruct(type) || isUnion(type) ? partsOf(type).map(([name]) => name) : [];
}

function abridge<T>(items: readonly T[], print: (item: T, index: number) => string): string[] {
  const shown = items.slice(0, MAX_ITEMS).map(print);
  return items.length > MAX_ITEMS ? [...shown, "…"] : shown;
}

function isPlain(name: string): boolean {
  if (name.length > MAX_TEXT) return false;
  // Unicode's classes are slow to compile, and most names do not need them.
  return /^[A-Za-z_$][\w$]*$/.test(name) || /^[\p{L}_$][\p{L}\p{N}_$]*$/u.test(name);
}

function quote(text: string): string {
  return escapeControls(JSON.stringify(clip(text)));
}

function clip(text: string): string {
  return text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT).toWellFormed()}…` : text;
}
