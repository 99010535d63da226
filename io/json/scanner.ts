import { quote } from "../../columns/show_value.ts";
import { KIND, type Strings } from "./cells.ts";

export const QUOTE = 0x22;
const BACKSLASH = 0x5c, MINUS = 0x2d, PLUS = 0x2b, POINT = 0x2e, ZERO = 0x30, NEWLINE = 0x0a;
// Each of these is exactly an f64, so one division by it rounds correctly.
const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** Python and DuckDB write the last three, which JSON itself lacks. */
const WORDS = [
  ["null", KIND.null, 0],
  ["true", KIND.bool, 1],
  ["false", KIND.bool, 0],
  ["NaN", KIND.fraction, NaN],
  ["Infinity", KIND.fraction, Infinity],
  ["-Infinity", KIND.fraction, -Infinity],
] as const;

const decoder = new TextDecoder();

function isDigit(byte: number): boolean {
  return byte >= ZERO && byte <= ZERO + 9;
}

/** Reads JSON's tokens. `JSON.parse` would round large integers and move keys such as "2020". */
export class Scanner {
  at = 0;
  /** The value of the last literal. */
  number = 0.5;

  constructor(readonly bytes: Uint8Array, readonly label: string) {
    if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) this.at = 3;
  }

  /** The next byte that is not white space, or -1 at the end. */
  peek(): number {
    const { bytes } = this;
    for (; this.at < bytes.length; this.at++) {
      const byte = bytes[this.at];
      if (byte !== 0x20 && byte !== NEWLINE && byte !== 0x0d && byte !== 0x09) return byte;
    }
    return -1;
  }

  accept(byte: number): boolean {
    if (this.peek() !== byte) return false;
    this.at++;
    return true;
  }

  expect(byte: number, wanted: string): void {
    if (!this.accept(byte)) this.unexpected(wanted);
  }

  unexpected(wanted: string): never {
    if (this.at >= this.bytes.length) {
      this.fail(`it ends where ${wanted} should be, so it is cut short`);
    }
    const found = decoder.decode(this.bytes.subarray(this.at, this.at + 24)).split(/[\r\n]/)[0];
    this.fail(`expected ${wanted}, found ${quote(found || "\n")}`);
  }

  fail(problem: string, kind: new (message: string) => Error = SyntaxError): never {
    let line = 1;
    for (let i = 0; i < this.at; i++) line += +(this.bytes[i] === NEWLINE);
    throw new kind(`Cannot read ${this.label} as JSON: on line ${line}, ${problem}`);
  }

  /** Reads a string, and gives its code in `strings` if there are any. */
  string(strings: Strings | undefined): number {
    this.expect(QUOTE, "a string in double quotes");
    const { bytes } = this, from = this.at;
    let at = from;
    for (let byte; (byte = bytes[at]) !== QUOTE; at += byte === BACKSLASH ? 2 : 1) {
      if (byte >= 0x20) continue;
      this.at = at;
      this.unexpected("a closing quote");
    }
    this.at = at + 1;
    try {
      return strings === undefined ? 0 : strings.codeOf(bytes, from, at);
    } catch (error) {
      this.fail(error instanceof SyntaxError ? "a string has a bad escape" : "text is not UTF-8");
    }
  }

  /** Reads a number or a word into `number`, and gives its kind. */
  literal(): number {
    const { bytes } = this, from = this.at, negative = bytes[from] === MINUS;
    let at = from + +negative, digits = 0, places = 0;
    if (!isDigit(bytes[at])) return this.#word();
    if (bytes[at] === ZERO && isDigit(bytes[at + 1])) this.unexpected("a number with no leading 0");
    while (isDigit(bytes[at])) digits = digits * 10 + (bytes[at++] - ZERO);
    if (bytes[at] === POINT && isDigit(bytes[at + 1])) {
      for (at++; isDigit(bytes[at]); places++) digits = digits * 10 + (bytes[at++] - ZERO);
    }
    const plainEnd = at;
    if ((bytes[at] | 0x20) === 0x65) {
      const first = at + 1 + +(bytes[at + 1] === MINUS || bytes[at + 1] === PLUS);
      if (isDigit(bytes[first])) { for (at = first; isDigit(bytes[at]);) at++; }
    }
    this.at = at;

    if (at === plainEnd && digits <= Number.MAX_SAFE_INTEGER && places < POWERS_OF_TEN.length) {
      this.number = (negative ? -digits : digits) / POWERS_OF_TEN[places];
      return places === 0 ? KIND.whole : KIND.fraction;
    }
    if (at === plainEnd && places === 0) return KIND.big;
    this.number = Number(decoder.decode(bytes.subarray(from, at)));
    // What overflows is kept as text too, and refused if its column is read as numbers.
    return Number.isFinite(this.number) ? KIND.fraction : KIND.big;
  }

  #word(): number {
    for (const [word, kind, number] of WORDS) {
      let i = 0;
      while (i < word.length && this.bytes[this.at + i] === word.charCodeAt(i)) i++;
      if (i < word.length) continue;
      this.at += i;
      this.number = number;
      return kind;
    }
    this.unexpected("a value");
  }
}
