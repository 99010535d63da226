import type { TextsBuilder } from "../../columns/text/texts.ts";
import { decodeText, pointAt, pointSize, writePoint, writeText } from "../../columns/text/utf8.ts";
import type { Spans } from "./spans.ts";

/** The one letter whose other case depends on its neighbours. */
const CAPITAL_SIGMA = 0x3a3;
/** For lower and for upper case, each code point met so far: what it becomes, or -1 if several. */
const tables: Int32Array[] = [];

function mapText(text: string, upper: boolean): string {
  return upper ? text.toUpperCase() : text.toLowerCase();
}

function mapPoint(point: number, upper: boolean): number {
  const points = Array.from(mapText(String.fromCodePoint(point), upper));
  return points.length === 1 ? points[0].codePointAt(0)! : -1;
}

/** Adds each row to `out` in upper or in lower case. */
export function changeCase(out: TextsBuilder, spans: Spans, upper: boolean): void {
  const { bytes, view, starts, ends } = spans, table = tables[+upper] ??= new Int32Array(0x110000);
  // Adding these sets the top bit of each byte from the first letter on, and from past the last.
  const fromFirst = upper ? 0x1f1f1f1f : 0x3f3f3f3f, fromPast = upper ? 0x05050505 : 0x25252525;
  const lastWord = bytes.length - 4;
  for (let row = 0; row < starts.length; row++) {
    const from = starts[row], to = ends[row];
    // No character grows more than threefold.
    const target = out.reserve(3 * (to - from) + 4), words = out.view;
    let at = from, end = out.end;
    while (at < to) {
      const word = at <= lastWord ? view.getInt32(at, true) : -1;
      if ((word & 0x80808080) === 0) {
        const letters = (word + fromFirst | 0) & ~(word + fromPast | 0) & 0x80808080;
        words.setInt32(end, word ^ letters >>> 2, true);
        at += 4;
        end += 4;
        continue;
      }
      const point = pointAt(bytes, at);
      if (point === CAPITAL_SIGMA && !upper) {
        end = writeText(mapText(decodeText(bytes, from, to), upper), target, out.end);
        at = to;
        break;
      }
      const mapped = table[point] ||= mapPoint(point, upper);
      end = mapped >= 0
        ? writePoint(mapped, target, end)
        : writeText(mapText(String.fromCodePoint(point), upper), target, end);
      at += pointSize(bytes[at]);
    }
    // The last word may have run past the end.
    out.close(end - (at - to));
  }
}
