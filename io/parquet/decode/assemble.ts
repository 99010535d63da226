import type { Data, Field } from "apache-arrow";
import { ID } from "../../../columns/arrow/arrow_types.ts";
import { packBitmap } from "../../../columns/bitmap.ts";
import type { ArrowType } from "../leaf_types.ts";
import { leavesOf, type Node } from "../schema.ts";
import { type DecodedChunk, presenceOf } from "./chunk.ts";
import { type LeafData, leafData } from "./leaf_data.ts";

// Leaves and their levels become objects of the shape that apache-arrow gives, so that one set of
// rules, in columns/arrow, says how each type reads from either format.

/** The field of `node`, as it is before any of its data is seen. */
export function fieldOf(node: Node): Field {
  return arrowField(node, node.type, node.children.map(fieldOf));
}

/** The field and data of `node`. `exact` refuses to drop nanoseconds from 96-bit times. */
export function assemble(
  node: Node,
  chunks: ReadonlyMap<Node, DecodedChunk>,
  exact: boolean,
): { field: Field; data: Data } {
  const chunk = chunks.get(leavesOf(node)[0])!, { count, definitions, repetitions } = chunk;
  const present = node.leaf
    ? chunk.present
    : definitions && presenceOf(node, definitions, repetitions);
  const length = present?.length ?? rowCount(node, count, repetitions);
  const parts = node.children.map((child) => assemble(child, chunks, exact));
  const children = parts.map(({ data }) => data), validity = present && packBitmap(present);
  let own: Partial<LeafData> = {};
  if (node.leaf) own = leafData(node, chunk.values, exact);
  else if (node.type.typeId !== ID.struct) own = { valueOffsets: offsetsOf(node, chunk, length) };
  const expected = own.valueOffsets?.[length] ?? length;
  if (children.some((child) => child.length !== expected)) {
    throw new SyntaxError("its parts differ in their rows");
  }
  let field = arrowField(node, own.type ?? node.type, parts.map((part) => part.field));
  const rows = { length, offset: 0, nullBitmap: validity?.bytes, nullCount: validity ? -1 : 0 };
  if (own.codes === undefined) {
    return {
      field,
      data: { ...own, ...rows, type: field.type, typeId: field.typeId, children } as never,
    };
  }
  const entries = {
    ...own,
    length: own.valueOffsets!.length - 1,
    offset: 0,
    type: field.type,
    typeId: field.typeId,
  };
  const type = {
    typeId: ID.dictionary,
    dictionary: field.type,
    isOrdered: node.dictionary === "ordered",
    toString: () => node.type.name,
  };
  field = { ...field, type, typeId: type.typeId } as never;
  const dictionary = { data: [entries] };
  return {
    field,
    data: { ...rows, type, typeId: type.typeId, values: own.codes, dictionary } as never,
  };
}

function arrowField({ name, metadata }: Node, plain: ArrowType, children: Field[]): Field {
  const type = { ...plain, children, toString: () => plain.name };
  return { name, metadata, type, typeId: type.typeId } as never;
}

/** The rows of `node`, where nothing is missing or empty. */
function rowCount({ repetition }: Node, count: number, repetitions: Uint8Array | null): number {
  for (let i = 0; repetitions !== null && i < repetitions.length; i++) {
    if (repetitions[i] > repetition) count--;
  }
  return count;
}

/** Where each row of a list starts among its items. */
function offsetsOf(
  node: Node,
  { definitions, repetitions }: DecodedChunk,
  length: number,
): Int32Array {
  const offsets = new Int32Array(length + 1), { definition, rowDefinition, repetition } = node;
  let rows = 0, items = 0, open = false;
  for (let i = 0; i < repetitions!.length; i++) {
    const depth = repetitions![i], level = definitions === null ? Infinity : definitions[i];
    if (depth <= repetition) {
      if (level >= rowDefinition) offsets[rows++] = items;
      open = level > definition;
    } else if (!open || level <= definition) {
      throw new SyntaxError("an item belongs to no list");
    }
    if (open && depth <= repetition + 1) items++;
  }
  offsets[length] = items;
  return offsets;
}
