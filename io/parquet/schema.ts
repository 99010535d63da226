import { ID, TYPE_KEY } from "../../columns/arrow/arrow_types.ts";
import { decodeText } from "../../columns/text/utf8.ts";
import type { Struct } from "./footer.ts";
import type { Hint } from "./hints.ts";
import { type ArrowType, leafType, PHYSICAL } from "./leaf_types.ts";

/** Where a part of a column lies among the levels that its leaves store with each value. */
interface Levels {
  /** From this definition level up, it is present. */
  readonly definition: number;
  /** From this definition level up, it has a row: no list round it is empty or missing. */
  readonly rowDefinition: number;
  /** How many lists are round it. A repetition level above this continues its row. */
  readonly repetition: number;
}

/** How a leaf's values are stored. */
export interface Leaf {
  /** Which chunk of a row group holds it. */
  readonly index: number;
  readonly physical: number;
  /** The bytes of a value; 0 if they vary. A boolean counts as one. */
  readonly width: number;
}

/** A column or a part of one, shaped as in Arrow: a list has one child, and a map one of pairs. */
export interface Node extends Levels {
  readonly name: string;
  readonly type: ArrowType;
  readonly metadata: ReadonlyMap<string, string>;
  /** Whether the writer had it as a dictionary. */
  readonly dictionary?: Hint["dictionary"];
  readonly children: readonly Node[];
  readonly leaf?: Leaf;
}

interface Element {
  readonly name: string;
  readonly fields: Struct;
  readonly children: readonly Element[];
  readonly leaf?: Leaf;
}

const REQUIRED = 0, REPEATED = 2;
const OLD_MAPS = [1, 2], OLD_LIST = 3;
const WIDTHS = [1, 4, 8, 12, 4, 8, 0];
/** Far past the depth of a type that can be read, so that `columns` can read around one. */
const MOST_DEPTH = 250;
const NO_METADATA = new Map<string, string>();

/** The top-level columns of a footer's SchemaElements. */
export function columnsOfSchema(schema: readonly Struct[], hints: readonly Hint[]): Node[] {
  let next = 0, leaves = 0;
  const read = (depth: number): Element => {
    const fields = schema[next++], children: Element[] = [];
    if (fields === undefined) throw new SyntaxError("its schema is incomplete");
    if (depth > MOST_DEPTH) throw new SyntaxError(`its schema nests more than ${MOST_DEPTH} deep`);
    const { field_1: physical, field_2: size, field_4: name = new Uint8Array(), field_5: count } =
      fields;
    for (let i = 0; i < count; i++) children.push(read(depth + 1));
    const element = { name: decodeText(name), fields, children };
    if (count > 0 || physical === undefined || depth === 0) return element;
    const width = physical === PHYSICAL.fixed ? size : WIDTHS[physical];
    if (!(Number.isInteger(width) && width >= +(physical === PHYSICAL.fixed))) {
      throw new SyntaxError("a column's type is unknown");
    }
    return { ...element, leaf: { index: leaves++, physical, width } };
  };
  const root = read(0), byName = new Map(hints.map((hint) => [hint.name, hint]));
  if (next !== schema.length) throw new SyntaxError("its schema has columns that belong nowhere");
  const top = { definition: 0, rowDefinition: 0, repetition: 0 };
  return root.children.map((child) => nodeOf(child, top, byName.get(child.name)));
}

export function leavesOf(node: Node): Node[] {
  return node.leaf ? [node] : node.children.flatMap(leavesOf);
}

/** `outer` has the levels of what holds the element. */
function nodeOf(element: Element, outer: Levels, hint: Hint | undefined): Node {
  const { field_3: kind = REQUIRED } = element.fields;
  if (kind === REPEATED) {
    return listOf(element.name, outer, hint, (inner, item) => valueOf(element, inner, item));
  }
  return valueOf(element, { ...outer, definition: outer.definition + +(kind !== REQUIRED) }, hint);
}

/** One value of the element, whether or not that repeats. */
function valueOf(element: Element, levels: Levels, hint: Hint | undefined): Node {
  const { name, fields, children, leaf } = element, { field_6: old, field_10: logical } = fields;
  let metadata = hint?.metadata ?? NO_METADATA;
  if (leaf !== undefined) {
    if (logical?.field_14) metadata = new Map([...metadata, [TYPE_KEY, '"string"']]);
    const type = leafType(fields, hint), dictionary = hint?.dictionary;
    return { ...levels, name, type, metadata, dictionary, children: [], leaf };
  }
  const [repeated] = children,
    wraps = children.length === 1 && repeated.fields.field_3 === REPEATED;
  const isMap = logical?.field_2 || OLD_MAPS.includes(old);
  if (wraps && (isMap || logical?.field_3 || old === OLD_LIST)) {
    // The format's rules for old files, in which the repeated element is itself the item.
    const [only] = repeated.children;
    const bare = repeated.children.length !== 1 || !isMap &&
        (only.fields.field_3 === REPEATED || ["array", `${name}_tuple`].includes(repeated.name));
    const list = listOf(
      name,
      levels,
      hint,
      (inner, item) => bare ? valueOf(repeated, inner, item) : nodeOf(only, inner, item),
    );
    if (!isMap || repeated.children.length !== 2) return list;
    return {
      ...list,
      type: { typeId: ID.map, name: `Map<${list.children[0].type.name.slice(7)}` },
    };
  }
  const hints = new Map(hint?.children.map((child) => [child.name, child]));
  const parts = children.map((child) => nodeOf(child, levels, hints.get(child.name)));
  const text = parts.map((part) => `${part.name}:${part.type.name}`).join(", ");
  // With no leaf, nothing says which rows it has.
  const type = { typeId: parts.length > 0 ? ID.struct : 0, name: `Struct<{${text}}>` };
  return { ...levels, name, type, metadata, children: parts };
}

function listOf(
  name: string,
  levels: Levels,
  hint: Hint | undefined,
  itemOf: (levels: Levels, hint: Hint | undefined) => Node,
): Node {
  const definition = levels.definition + 1;
  const inner = { definition, rowDefinition: definition, repetition: levels.repetition + 1 };
  const item = itemOf(inner, hint?.children[0]);
  const listSize = hint?.typeId === ID.fixedList ? hint.parameter ?? 0 : undefined;
  const type = { typeId: ID.list, name: `List<${item.type.name}>`, listSize };
  return { ...levels, name, type, metadata: hint?.metadata ?? NO_METADATA, children: [item] };
}
