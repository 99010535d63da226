import { ID, notedType } from "../../columns/arrow/arrow_types.ts";
import { factorOfLevels, isText } from "../../columns/arrow/decode_text.ts";
import { ColumnReader, type Origin } from "../../columns/arrow/from_arrow.ts";
import { countMissing } from "../../columns/bitmap.ts";
import { textAt, textCount, type Texts } from "../../columns/text/texts.ts";
import { type DataType, isFactor } from "../../columns/types.ts";
import { indexColumn, type RangeIndex, rangeIndexOf } from "../pandas.ts";
import type { Selection } from "../selection.ts";
import { fieldOf } from "./decode/assemble.ts";
import { decodeChunk } from "./decode/chunk.ts";
import { type Footer, readFooter } from "./footer.ts";
import { type Input, type ParquetFile, reopen } from "./input.ts";
import { ENCODING, pagesOf } from "./pages.ts";
import { damagedColumn, decodePart, originOf, type Part, type Wanted } from "./pieces.ts";
import { leavesOf, type Node } from "./schema.ts";

/** Files with one schema share its nodes, and a thousand files need not each find their types. */
const known = new WeakMap<Node, { selection: Selection; type: DataType }>();

function typeOf(node: Node, origin: Origin, selection: Selection): DataType {
  if (known.get(node)?.selection !== selection) {
    known.set(node, { selection, type: new ColumnReader(fieldOf(node), origin).type });
  }
  return known.get(node)!.type;
}

/** A file whose footer has been read, as columns by name. It holds nothing open. */
export class TableFile {
  readonly file: ParquetFile;
  readonly footer: Footer;
  /** In the file's order. A name may come twice. */
  readonly names: readonly string[];
  readonly #selection: Selection;
  readonly #nodes: ReadonlyMap<string, Node>;
  readonly #index: RangeIndex | undefined;
  readonly #firstRows: number[] = [0];
  readonly #types = new Map<string, DataType>();
  readonly #allMissing = new Map<string, boolean>();

  constructor(input: Input, selection: Selection) {
    const { columns, groups, metadata, rows } = this.footer = readFooter(input);
    const names = columns.map(({ name }) => name);
    this.file = input.file;
    this.#selection = selection;
    this.#nodes = new Map(columns.map((node) => [node.name, node]));
    const index = rangeIndexOf(metadata, names);
    this.#index = index?.length === rows ? index : undefined;
    this.names = this.#index ? [...names, this.#index.name] : names;
    for (const { rows } of groups) this.#firstRows.push(this.#firstRows.at(-1)! + rows);
  }

  has(name: string): boolean {
    return this.#nodes.has(name) || this.#index?.name === name;
  }

  /** A stored column's place in the schema. */
  nodeOf(name: string): Node | undefined {
    return this.#nodes.get(name);
  }

  /** How a column reads from this file. Throws if Lacuna lacks its type. */
  wanted(name: string): Wanted {
    const { types, integers } = this.#selection,
      options = { name, asked: types.get(name), integers };
    let type = this.#types.get(name);
    if (type === undefined) {
      const node = this.nodeOf(name), origin = originOf(options, this.file.label);
      ({ type } = node?.dictionary === "ordered" && isText(node.type.typeId) && !options.asked
        ? { type: this.#factorOf(node) }
        : node
        ? { type: typeOf(node, origin, this.#selection) }
        : indexColumn(this.#index!, 0, 0, origin));
      this.#types.set(name, type);
    }
    return { ...options, type };
  }

  /** The levels of an ordered dictionary are those of its dictionary pages. */
  #factorOf(node: Node): DataType {
    const noted = notedType(fieldOf(node));
    if (noted !== undefined && isFactor(noted)) return noted;
    using input = reopen(this.file);
    const levels: string[] = [];
    try {
      for (const { chunks } of this.footer.groups) {
        const chunk = chunks[node.leaf!.index],
          bytes = input.read(chunk),
          pages = pagesOf(chunk, bytes);
        // Where the writer gave up on the dictionary, the order of the later values is lost.
        if (pages.some((it) => it.kind !== "dictionary" && it.encoding !== ENCODING.dictionary)) {
          return "string";
        }
        const listed = pages.filter(({ kind }) => kind === "dictionary");
        const { texts } = decodeChunk(node, listed, bytes).values as { texts: Texts };
        for (let i = 0; i < textCount(texts); i++) levels.push(textAt(texts, i));
      }
    } catch (error) {
      throw damagedColumn(node.name, this.file, error);
    }
    return factorOfLevels(levels);
  }

  partOf(name: string, group: number): Part {
    const node = this.nodeOf(name), { chunks } = this.footer.groups[group];
    if (node === undefined) {
      return { kind: "index", index: this.#index!, firstRow: this.#firstRows[group] };
    }
    return { kind: "stored", node, chunks: leavesOf(node).map(({ leaf }) => chunks[leaf!.index]) };
  }

  /** Whether the file gives the column no type, since it has no values. */
  isBlank(name: string): boolean {
    return this.nodeOf(name)?.type.typeId === ID.null;
  }

  /** Whether no row has a value, so that the column's type is only its writer's guess. */
  isAllMissing(name: string): boolean {
    if (!this.#allMissing.has(name)) this.#allMissing.set(name, this.#findAllMissing(name));
    return this.#allMissing.get(name)!;
  }

  #findAllMissing(name: string): boolean {
    const { groups } = this.footer, leaf = this.nodeOf(name)?.leaf;
    if (this.isBlank(name)) return true;
    const counted = leaf &&
      groups.some(({ details, rows }) => details[leaf.index].field_3.field_12?.field_3 < rows);
    if (counted) return false;
    using input = reopen(this.file);
    return groups.every(({ rows }, group) => {
      const piece = { file: this.file, rows, from: 0, to: rows, parts: [] };
      const { validity } = decodePart(input, piece, this.partOf(name, group), this.wanted(name));
      return countMissing(validity, rows) === rows;
    });
  }
}
