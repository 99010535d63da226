import { ARRAY_OF } from "./column_data.ts";
import { isRecord, showValue } from "./show_value.ts";
import { type DataType, holdsList, isStruct, type ScalarType, type UnionType } from "./types.ts";

/** The most members of a union: Arrow's type ids, and one selector byte, hold no more. */
export const MAX_MEMBERS = 127;
/** The most structs, unions and lists that may lie one inside another. */
export const MAX_TYPE_DEPTH = 32;
/** The most types, at all depths, that one type may be made of. */
export const MAX_TYPE_PARTS = 10_000;

const SCALARS: readonly string[] = [...Object.keys(ARRAY_OF), "string", "binary"];

/** A frozen copy of a user's type. Throws if it is not one. */
export function checkType(type: unknown): DataType {
  return check(type, 0, { parts: 0 });
}

function check(type: unknown, depth: number, count: { parts: number }): DataType {
  if (++count.parts > MAX_TYPE_PARTS) {
    throw new RangeError(`Cannot use the type: it has more than ${MAX_TYPE_PARTS} parts`);
  }
  if (typeof type === "string" && SCALARS.includes(type)) return type as ScalarType;
  if (depth === MAX_TYPE_DEPTH) {
    throw new RangeError(`Cannot use the type: it nests more than ${MAX_TYPE_DEPTH} deep`);
  }
  const checkParts = (parts: object): Record<string, DataType> =>
    Object.freeze(Object.fromEntries(
      Object.entries(parts).map(([name, part]) => [name, check(part, depth + 1, count)]),
    ));

  if (isRecord(type)) {
    const keys = Object.keys(type).filter((key) => type[key] !== undefined).sort().join();
    if (keys === "factor") return Object.freeze({ factor: checkLevels(type.factor) });
    if (keys === "struct" && isRecord(type.struct)) {
      return Object.freeze({ struct: checkParts(type.struct) });
    }
    if ((keys === "union" || keys === "discriminator,union") && isRecord(type.union)) {
      return Object.freeze(checkUnion(checkParts(type.union), type.discriminator));
    }
    if (keys === "list") return Object.freeze({ list: check(type.list, depth + 1, count) });
    if (keys === "list,size") {
      return Object.freeze({
        list: check(type.list, depth + 1, count),
        size: checkSize(type.size),
      });
    }
  }
  throw new TypeError(
    `Cannot use ${showValue(type)} as a type: the types are ${SCALARS.join(", ")}, ` +
      `{ factor }, { struct }, { union, discriminator? } and { list, size? }`,
  );
}

function checkLevels(levels: unknown): readonly string[] {
  const action = "Cannot use the factor type";
  if (!Array.isArray(levels)) {
    throw new TypeError(`${action}: its levels are ${showValue(levels)}, not an array`);
  }
  const seen = new Set<string>();
  for (const level of levels) {
    if (typeof level !== "string") {
      throw new TypeError(`${action}: its level ${showValue(level)} is not a string`);
    }
    if (seen.has(level)) throw new RangeError(`${action}: its level ${showValue(level)} repeats`);
    seen.add(level);
  }
  return Object.freeze([...seen]);
}

function checkSize(size: unknown): number {
  if (typeof size === "number" && Number.isInteger(size) && size >= 1 && size < 2 ** 31) {
    return size;
  }
  throw new RangeError(
    `Cannot use the list type: its size is ${
      showValue(size)
    }, not a whole number from 1 to 2^31 - 1`,
  );
}

function checkUnion(union: Record<string, DataType>, discriminator: unknown): UnionType {
  const action = "Cannot use the union type";
  const members = Object.entries(union);
  if (members.length === 0 || members.length > MAX_MEMBERS) {
    throw new RangeError(`${action}: it has ${members.length} members, not 1 to ${MAX_MEMBERS}`);
  }
  const listed = members.find(([, member]) => holdsList(member));
  if (listed) throw new TypeError(`${action}: its member ${showValue(listed[0])} holds a list`);
  if (discriminator === undefined) return { union };

  if (typeof discriminator !== "string") {
    throw new TypeError(`${action}: its discriminator is ${showValue(discriminator)}, not a name`);
  }
  for (const [tag, member] of members) {
    if (!isStruct(member) || Object.hasOwn(member.struct, discriminator)) {
      throw new TypeError(
        `${action}: its member ${showValue(tag)} must be a struct with no field ` +
          `${showValue(discriminator)}, which is the discriminator`,
      );
    }
  }
  return { union, discriminator };
}
