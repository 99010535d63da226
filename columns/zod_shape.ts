import { MAX_TYPE_DEPTH, MAX_TYPE_PARTS } from "./check_type.ts";
import { quote } from "./show_value.ts";
import { type DataType, sameType } from "./types.ts";

/** What Lacuna reads of a zod 4 schema, classic or mini, so that zod need not be imported. */
export interface ZodNode {
  readonly _zod: {
    readonly def: Definition;
    readonly values?: ReadonlySet<unknown>;
    readonly bag?: { readonly Class?: unknown };
  };
  safeParse(value: unknown): { error?: { issues: { message: string; path: PropertyKey[] }[] } };
}

interface Definition {
  readonly type: string;
  readonly check?: string;
  readonly checks?: readonly { readonly _zod: { readonly def: Definition } }[];
  readonly format?: string;
  readonly length?: number;
  readonly innerType?: ZodNode;
  readonly getter?: () => ZodNode;
  readonly shape?: Readonly<Record<string, ZodNode>>;
  readonly options?: readonly ZodNode[];
  readonly discriminator?: string;
  readonly element?: ZodNode;
  readonly items?: readonly ZodNode[];
  readonly rest?: ZodNode | null;
}

/** A schema as a column type, and what it asks of values beyond that type. */
export interface Shape {
  readonly schema: ZodNode;
  readonly type: DataType;
  /** How the schema spells a missing value, if it allows one. */
  readonly missing: "null" | "undefined" | "never";
  /** Whether zod has to see the values, because their type is not all that it asks. */
  readonly refined: boolean;
  /** Fields or members, by name. */
  readonly parts?: ReadonlyMap<string, Shape>;
  /** The elements of a list: one shape for all, or one for each position. */
  readonly elements?: readonly Shape[];
}

const FORMATS: Readonly<Record<string, DataType>> = {
  safeint: "int",
  int32: "i32",
  uint32: "u32",
  float32: "f32",
  float64: "f64",
  int64: "i64",
  uint64: "u64",
};

const PLAIN: Readonly<Record<string, DataType>> = {
  boolean: "bool",
  string: "string",
  template_literal: "string",
  number: "f64",
  nan: "f64",
  bigint: "i64",
  date: "timestamp",
};

/** The shape of a `z.object()` that describes a row. */
export function rowShapeOf(schema: unknown): Shape {
  const node = schema as Partial<ZodNode> | null | undefined;
  const shape = node?._zod?.def === undefined
    ? undefined
    : shapeOf(node as ZodNode, [], { parts: 0 });
  if (shape?.parts !== undefined && "struct" in (shape.type as object)) return shape;
  throw new TypeError("Cannot use the schema: it is not a z.object() of zod 4");
}

function refusal(path: readonly string[], reason: string): TypeError {
  const subject = path.length === 0 ? "" : ` of ${quote(path.join("."))}`;
  return new TypeError(`Cannot use the schema${subject}: ${reason}`);
}

function shapeOf(schema: ZodNode, path: readonly string[], count: { parts: number }): Shape {
  if (path.length === 1) count = { parts: 0 };
  if (path.length > MAX_TYPE_DEPTH + 1 || ++count.parts > MAX_TYPE_PARTS) {
    throw refusal(path.slice(0, 1), "it is recursive, or too deep or large for a column type");
  }
  const { def, values } = schema._zod;
  const checks = [def, ...(def.checks ?? []).map((check) => check._zod.def)]
    .filter((check) => check.check !== undefined);
  if (
    checks.some((check) => check.check === "overwrite") ||
    ["pipe", "transform", "default", "prefault", "catch"].includes(def.type)
  ) {
    throw refusal(path, "it changes values, and a schema only checks them. Use derive instead");
  }
  const formats = checks.filter((check) => /^(number|bigint)_format$/.test(check.check!));
  const plain = { schema, missing: "never", refined: checks.length > 0 } as const;
  const inner = (part: ZodNode, name?: string): Shape =>
    shapeOf(part, name === undefined ? path : [...path, name], count);
  const wrap = (part: ZodNode, missing?: Shape["missing"]): Shape => {
    const shape = inner(part);
    const refined = shape.refined || plain.refined;
    return { ...shape, schema, refined, missing: missing ?? shape.missing };
  };

  switch (def.type) {
    case "nullable":
      return wrap(def.innerType!, "null");
    case "optional": {
      const shape = wrap(def.innerType!);
      return shape.missing === "never" ? { ...shape, missing: "undefined" } : shape;
    }
    case "nonoptional": {
      const shape = wrap(def.innerType!);
      return shape.missing === "undefined" ? { ...shape, missing: "never" } : shape;
    }
    case "readonly":
      return wrap(def.innerType!);
    case "lazy":
      return wrap(def.getter!());
    case "null":
    case "enum":
    case "literal":
      return choiceShape(schema, values!, path);
    case "object": {
      const fields = Object.entries(def.shape!);
      const parts = new Map(fields.map(([name, field]) => [name, inner(field, name)]));
      return { ...plain, type: { struct: typesOfParts(parts) }, parts };
    }
    case "union": {
      const { discriminator, options = [] } = def;
      if (discriminator !== undefined) {
        const parts = membersOf(options.map((option) => inner(option)), discriminator, path);
        return { ...plain, type: { union: typesOfParts(parts), discriminator }, parts };
      }
      if (values !== undefined) return choiceShape(schema, values, path);
      const others = options.filter((option) => option._zod.def.type !== "null");
      if (others.length === 1) return wrap(others[0], options.length > 1 ? "null" : undefined);
      throw refusal(path, "a union of several types must be a z.discriminatedUnion()");
    }
    case "array": {
      const size = checks.find((check) => check.check === "length_equals")?.length;
      const element = inner(def.element!, "[]");
      const type = { list: element.type, ...size !== undefined && { size } };
      return {
        ...plain,
        refined: checks.length > +(size !== undefined),
        type,
        elements: [element],
      };
    }
    case "tuple": {
      const elements = def.items!.map((item, i) => inner(item, String(i)));
      const list = elements[0]?.type;
      if (def.rest || !list || elements.some((element) => !sameType(element.type, list))) {
        throw refusal(path, "a tuple must have a fixed number of items, all of one type");
      }
      return { ...plain, type: { list, size: elements.length }, elements };
    }
    case "custom":
      if (schema._zod.bag?.Class === Uint8Array) {
        return { ...plain, type: "binary", refined: checks.length > 1 };
      }
      throw refusal(path, "no column type holds zod's custom");
    default: {
      const type = formats.length > 0 ? FORMATS[formats[0].format!] : PLAIN[def.type];
      if (type === undefined) throw refusal(path, `no column type holds zod's ${def.type}`);
      const narrower = def.type === "template_literal" || def.type === "nan";
      return { ...plain, type, refined: narrower || checks.length > Math.min(formats.length, 1) };
    }
  }
}

function typesOfParts(parts: ReadonlyMap<string, Shape>): Record<string, DataType> {
  return Object.fromEntries(Array.from(parts, ([name, part]) => [name, part.type]));
}

/** An enum, or literals. */
function choiceShape(
  schema: ZodNode,
  values: ReadonlySet<unknown>,
  path: readonly string[],
): Shape {
  const present = [...values].filter((value) => value !== null && value !== undefined);
  const [kind = "boolean", another] = new Set(present.map((value) => typeof value));
  if (another !== undefined) throw refusal(path, `its values mix ${kind} and ${another}`);
  const whole = kind === "number" && present.every((value) => Object.is(value, Number(value) | 0));
  const missing = values.has(null) ? "null" : values.has(undefined) ? "undefined" : "never";
  return { schema, type: whole ? "i32" : PLAIN[kind], missing, refined: true };
}

/** A member for each value of the discriminator, without that field. */
function membersOf(
  options: readonly Shape[],
  discriminator: string,
  path: readonly string[],
): Map<string, Shape> {
  const members = new Map<string, Shape>();
  for (const option of options) {
    const parts = new Map(option.parts);
    const tags = [...parts.get(discriminator)?.schema._zod.values ?? [undefined]];
    parts.delete(discriminator);
    for (const tag of tags) {
      if (typeof tag !== "string" || members.has(tag)) {
        throw refusal(path, `each option must be an object with its own text for ${discriminator}`);
      }
      members.set(tag, { ...option, type: { struct: typesOfParts(parts) }, parts });
    }
  }
  return members;
}
