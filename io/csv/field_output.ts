import { MISSING_TEXTS } from "../../columns/parse_scalar.ts";
import { showValue } from "../../columns/show_value.ts";
import { textAt, type Texts } from "../../columns/text/texts.ts";
import { findSurrogate } from "../../columns/text/utf8.ts";
import { Markers } from "./cells.ts";
import { QUOTE, SPACE } from "./split.ts";

const APOSTROPHE = 0x27;
const RUNS_AS_FORMULA = /^(?:\s*[=+\-@＝＋－＠]|[\t\r\n])/;
const MISSING = new Markers(MISSING_TEXTS);
/** Bits for a byte that needs quotes round it, and for one that may begin a lone surrogate. */
const QUOTED = 1, SURROGATE = 2;

/** Gathers the bytes of fields, with quotes round those that need them. */
export class FieldOutput {
  length = 0;
  #bytes = new Uint8Array(1024);
  readonly #classes = new Uint8Array(256);

  constructor(delimiter: number, readonly spreadsheet: boolean) {
    // Any delimiter that a reader looks for could mislead it.
    for (const character of '",;\t|\r\n') this.#classes[character.charCodeAt(0)] = QUOTED;
    this.#classes[delimiter] = QUOTED;
    this.#classes[0xed] = SURROGATE;
  }

  addByte(byte: number): void {
    this.#reserve(1)[this.length++] = byte;
  }

  /** Adds a number, a date or a boolean. */
  addAscii(field: string): void {
    const bytes = this.#reserve(field.length), classes = this.#classes;
    let at = this.length, found = 0;
    for (let i = 0; i < field.length; i++) found |= classes[bytes[at++] = field.charCodeAt(i)];
    if (found === 0) this.length = at;
    else this.#addQuoted(bytes.slice(this.length, at), 0, field.length, false);
  }

  /** Adds entries of `texts`, which are of the named column. */
  textWriter(texts: Texts, name: string): (entry: number) => void {
    const { bytes: source, offsets } = texts, classes = this.#classes;
    return (entry) => {
      const from = offsets[entry], to = offsets[entry + 1], bytes = this.#reserve(to - from + 1);
      const guarded = this.spreadsheet && !isAlphanumeric(source[from]) &&
        RUNS_AS_FORMULA.test(textAt(texts, entry));
      let at = this.length, found = 0;
      if (guarded) found = classes[bytes[at++] = APOSTROPHE];
      for (let i = from; i < to; i++) found |= classes[bytes[at++] = source[i]];
      if (found & SURROGATE) checkWellFormed(texts, entry, name);
      const bare = !(found & QUOTED) && source[to - 1] !== SPACE &&
        (guarded || !misleadsBare(source, from, to));
      if (bare) this.length = at;
      else this.#addQuoted(source, from, to, guarded);
    };
  }

  take(): Uint8Array {
    const chunk = this.#bytes.slice(0, this.length);
    this.length = 0;
    return chunk;
  }

  #addQuoted(source: Uint8Array, from: number, to: number, guarded: boolean): void {
    const bytes = this.#reserve(2 * (to - from) + 3);
    let at = this.length;
    bytes[at++] = QUOTE;
    if (guarded) bytes[at++] = APOSTROPHE;
    for (let i = from; i < to; i++) if ((bytes[at++] = source[i]) === QUOTE) bytes[at++] = QUOTE;
    bytes[at] = QUOTE;
    this.length = at + 1;
  }

  #reserve(size: number): Uint8Array {
    if (this.length + size > this.#bytes.length) {
      this.#bytes = new Uint8Array(this.#bytes.buffer.transfer(2 * (this.length + size)));
    }
    return this.#bytes;
  }
}

function isAlphanumeric(byte: number): boolean {
  return (byte | 0x20) - 0x61 >>> 0 < 26 || byte - 0x30 >>> 0 < 10;
}

/** Whether a reader would take the text for a missing value, or lose its start, without quotes. */
function misleadsBare(bytes: Uint8Array, from: number, to: number): boolean {
  const lead = bytes[from];
  if (from === to || lead === SPACE) return true;
  if (lead === 0xef) return bytes[from + 1] === 0xbb && bytes[from + 2] === 0xbf;
  // Excel's "sep=".
  if (lead === 0x73 && to - from > 3 && bytes[from + 3] === 0x3d) {
    return bytes[from + 1] === 0x65 && bytes[from + 2] === 0x70;
  }
  return MISSING.leads[lead] === 1 && MISSING.has(bytes, from, to);
}

function checkWellFormed(texts: Texts, entry: number, name: string): void {
  const { bytes, offsets } = texts;
  if (findSurrogate(bytes.subarray(offsets[entry], offsets[entry + 1])) < 0) return;
  throw new TypeError(
    `Cannot write CSV: column ${showValue(name)} has ${showValue(textAt(texts, entry))}, with ` +
      "half of a surrogate pair, which UTF-8 cannot hold",
  );
}
