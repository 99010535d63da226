import type { DataType } from "../../columns/types.ts";
import { columnsOf, type Expr } from "../../plan/expr.ts";
import { unknownName } from "../../plan/typing/arguments.ts";
import { type Bounds, mayPass } from "../dataset/skip.ts";
import { boundsOf, statisticsOf } from "./bounds.ts";
import { type DataSet, holdsType } from "./data_set.ts";
import type { Chunk } from "./footer.ts";
import { type Input, reopen } from "./input.ts";
import { PHYSICAL } from "./leaf_types.ts";
import { hasPageIndex, pageStatisticsOf } from "./page_index.ts";
import { ENCODING, pagesOf } from "./pages.ts";
import { type Part, type Piece, readChunk } from "./pieces.ts";
import type { Node } from "./schema.ts";
import type { TableFile } from "./table_file.ts";

const NO_VALUES: Bounds = { mayBeMissing: true, mayBePresent: false, mayBeNaN: false };
/** In a smaller group, reading the pages' statistics costs more than it could save. */
const LEAST_INDEXED_ROWS = 4096;
/** A larger chunk is not read just to count its dictionary. */
const MOST_SAMPLED = 2 ** 22;

/** The pieces of a data set in which a row may pass `filters`, with a part for each of `names`. */
export async function piecesOf(
  data: DataSet,
  names: readonly string[],
  filters: readonly Expr[],
): Promise<Piece[]> {
  const { partitions, keys } = data, pieces: Piece[] = [];
  const types = new Map(data.schema.map(({ name, type }) => [name, type]));
  const used = new Set([...names, ...columnsOf(filters)]);
  for (let file = 0; file < data.files.length; file++) {
    const ofFolders = (name: string): Bounds | undefined => partitions.boundsOf(name, file);
    if (
      !filters.every((test) =>
        mayPass(test, (name) => keys.has(name) ? ofFolders(name) : undefined)
      )
    ) continue;
    const table = await data.table(file), stored = new Map<string, DataType>();
    for (const name of used) {
      if (table.has(name) && !keys.has(name)) {
        if (holdsType(table, name, types.get(name)!)) stored.set(name, types.get(name)!);
      } else if (!partitions.has(name)) {
        throw unknownName(`scan ${table.file.label}`, "column", name, table.names);
      }
    }
    const inFolders = (name: string): boolean => keys.has(name) || !table.has(name);
    const others = (name: string): Bounds | undefined =>
      inFolders(name) ? ofFolders(name) : NO_VALUES;
    for (const { group, from, to } of rowsToRead(table, filters, stored, others)) {
      const parts = names.map((name): Part =>
        stored.has(name)
          ? table.partOf(name, group)
          : { kind: "constant", value: inFolders(name) ? partitions.valueOf(name, file) : null }
      );
      pieces.push({ file: table.file, rows: table.footer.groups[group].rows, from, to, parts });
    }
  }
  return pieces;
}

/** In each row group, the rows from the first page to the last that statistics cannot rule out. */
function* rowsToRead(
  table: TableFile,
  filters: readonly Expr[],
  stored: ReadonlyMap<string, DataType>,
  others: (name: string) => Bounds | undefined,
): Generator<{ group: number; from: number; to: number }> {
  const { footer } = table, flat = new Map<string, Node>();
  for (const name of columnsOf(filters)) {
    const node = table.nodeOf(name);
    if (stored.has(name) && node?.leaf) flat.set(name, node);
  }
  using open = new DisposableStack();
  let input: Input | undefined;
  for (const [group, rowGroup] of footer.groups.entries()) {
    const bounds = new Map<string, Bounds | undefined>();
    for (const [name, node] of flat) {
      bounds.set(
        name,
        boundsOf(footer, node, stored.get(name)!, statisticsOf(footer, group, node)),
      );
    }
    const passes = (): boolean =>
      filters.every((test) =>
        mayPass(test, (name) => stored.has(name) ? bounds.get(name) : others(name))
      );
    let from = 0, to = passes() ? rowGroup.rows : 0;
    for (const [name, node] of flat) {
      const ofGroup = bounds.get(name);
      // A writer that gets a group's limits wrong does so for its pages too.
      if (to - from < LEAST_INDEXED_ROWS || !ofGroup?.range || !hasPageIndex(rowGroup, node)) {
        continue;
      }
      const pages = pageStatisticsOf(input ??= open.use(reopen(table.file)), rowGroup, node);
      if (pages === undefined) continue;
      const mayHold = (page: typeof pages[0]): boolean => {
        const ofPage = boundsOf(footer, node, stored.get(name)!, page)!;
        bounds.set(name, { ...ofPage, mayBeNaN: ofPage.mayBeNaN && ofGroup.mayBeNaN });
        return passes();
      };
      const first = pages.find(mayHold), last = first && pages.findLast(mayHold);
      from = Math.max(from, first?.from ?? to);
      to = Math.min(to, last ? last.from + last.rows : from);
      bounds.set(name, ofGroup);
    }
    if (from < to) yield { group, from, to };
  }
}

/** About the most distinct values of a column in one row group, from a few of the groups. */
export function valuesPerGroup({ opened }: DataSet, name: string): number | undefined {
  const groups = opened.flatMap((table) => table.footer.groups.map((group) => ({ table, group })));
  let most = 1;
  for (const at of new Set([0, 1, 2].map((third) => Math.floor(third * groups.length / 3)))) {
    if (!groups[at]?.table.has(name)) continue;
    const { table, group } = groups[at], leaf = table.nodeOf(name)?.leaf;
    if (leaf === undefined) return undefined;
    const chunk = group.chunks[leaf.index], [least, greatest] = chunk.limits ?? [0, Infinity];
    const listed = leaf.physical === PHYSICAL.bool ? 2 : dictionarySize(table, chunk);
    most = Math.max(most, Math.min(greatest - least + 1, listed));
  }
  return most < Infinity ? most : undefined;
}

/** Infinite unless a dictionary has all the chunk's values. */
function dictionarySize({ file }: TableFile, chunk: Chunk): number {
  if (chunk.size > MOST_SAMPLED) return Infinity;
  try {
    using input = reopen(file);
    const [first, ...rest] = pagesOf(chunk, readChunk(input, chunk));
    const coded = rest.every(({ encoding }) => encoding === ENCODING.dictionary);
    return first.kind === "dictionary" && coded ? first.count : Infinity;
  } catch {
    // A query that reads the chunk words the fault.
    return Infinity;
  }
}
