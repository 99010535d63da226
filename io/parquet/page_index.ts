import { viewOf } from "../../columns/text/utf8.ts";
import type { Statistics } from "./bounds.ts";
import { readStruct, type RowGroup, type Struct } from "./footer.ts";
import type { Input } from "./input.ts";
import type { Node } from "./schema.ts";

export interface PageStatistics extends Statistics {
  /** The page's first row in its group. */
  readonly from: number;
}

export function hasPageIndex({ details }: RowGroup, { leaf }: Node): boolean {
  return details[leaf!.index].field_6 !== undefined;
}

/** What a flat column's ColumnIndex and OffsetIndex say of each page, if they make sense. */
export function pageStatisticsOf(
  input: Input,
  { rows, details }: RowGroup,
  { leaf }: Node,
): PageStatistics[] | undefined {
  const read = (offset: bigint, size: number): Struct => {
    const start = Number(offset);
    if (!(start > 0 && size > 0 && start + size <= input.file.size)) throw new RangeError();
    return readStruct({ view: viewOf(input.read({ start, size })), offset: 0 });
  };
  try {
    const chunk = details[leaf!.index], index = read(chunk.field_6, chunk.field_7);
    const { field_1: blank, field_2: mins, field_3: maxes, field_5: missing, field_8: nans } =
      index;
    const starts = (read(chunk.field_4, chunk.field_5).field_1 as Struct[]).map((page) =>
      Number(page.field_3)
    );
    const pages = starts.map((from, i) => ({
      from,
      rows: (starts[i + 1] ?? rows) - from,
      missing: missing?.[i],
      nans: nans?.[i],
      min: blank[i] ? undefined : mins[i],
      max: blank[i] ? undefined : maxes[i],
      cut: true,
    }));
    const whole = [blank, mins, maxes].every(({ length }) => length === starts.length);
    return whole && starts[0] === 0 && pages.every((page) => page.rows > 0) ? pages : undefined;
  } catch {
    // The pages themselves do without it.
    return undefined;
  }
}
