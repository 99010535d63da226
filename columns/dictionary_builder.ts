// A Map holds at most 2 ** 24 entries, and a column may have more distinct strings than that.
const MAP_CAPACITY = 2 ** 23;

/** Gives each distinct string a code, in order of first appearance. */
export class DictionaryBuilder {
  readonly dictionary: string[] = [];
  readonly #full: Map<string, number>[] = [];
  #codes = new Map<string, number>();

  codeOf(text: string): number {
    let code = this.#codes.get(text);
    for (let i = 0; code === undefined && i < this.#full.length; i++) {
      code = this.#full[i].get(text);
    }
    if (code !== undefined) return code;
    if (this.#codes.size === MAP_CAPACITY) {
      this.#full.push(this.#codes);
      this.#codes = new Map();
    }
    code = this.dictionary.push(text) - 1;
    this.#codes.set(text, code);
    return code;
  }
}
