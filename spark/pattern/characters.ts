// The parts of a JavaScript regular expression that match one character, in Java's syntax.

/** What JavaScript's `trim` removes and `\s` matches. */
export const SPACES = "\t\n\v\f\r \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007" +
  "\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000\ufeff";

/** Text that matches itself, inside a class or outside. */
export function quote(text: string): string {
  return text.replace(/[^\w\P{ASCII}]/gu, (char) => `\\x{${char.charCodeAt(0).toString(16)}}`);
}

const SETS: Readonly<Record<string, string>> = { d: "0-9", w: "0-9A-Z_a-z", s: quote(SPACES) };
const CONTROLS: Readonly<Record<string, string>> = {
  b: "\b",
  t: "\t",
  n: "\n",
  v: "\v",
  f: "\f",
  r: "\r",
  0: "\0",
};

const PAIR = String.raw`u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}`;
/** The source of a pattern for one escape, under the `u` flag. */
export const ESCAPE: string = String
  .raw`\\(?:${PAIR}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[a-zA-Z]|\d+|[upP]\{[^}]*\}|[^])`;

/** One character, or a set of them in Java's syntax. */
type Atom = { readonly char: string } | { readonly set: string };

function propertyOf(token: string): Atom | undefined {
  const name = token.slice(3, -1).replace(/^(?:gc|General_Category)=/, "");
  const shared = /^(?:[CLMNPSZ][a-z]?|ASCII|(?:sc|Script)=\w+)$/.test(name);
  return shared ? { set: `\\${token[1]}{${name}}` } : undefined;
}

function atomOf(token: string): Atom | undefined {
  if (token[0] !== "\\") return { char: token };
  const [, letter] = token, set = SETS[letter.toLowerCase()];
  if (set) return { set: letter in SETS ? `[${set}]` : `[^${set}]` };
  // Back references, which match in JavaScript and fail in Java when their group took no part.
  if (/^\\(?:[1-9kc]|\d\d+)$/.test(token)) return undefined;
  if (token.length === 2) return { char: CONTROLS[letter] ?? letter };
  if (letter === "p" || letter === "P") return propertyOf(token);
  if (letter === "c") return { char: String.fromCharCode(token.charCodeAt(2) % 32) };
  const char = String.fromCodePoint(...token.match(/[\da-f]+/gi)!.map((hex) => parseInt(hex, 16)));
  return char.isWellFormed() ? { char } : undefined;
}

const write = (atom: Atom): string => "set" in atom ? atom.set : quote(atom.char);

/** A character or an escape, or `undefined` where Java has nothing that means the same. */
export function translateCharacter(token: string): string | undefined {
  const atom = atomOf(token);
  return atom && write(atom);
}

/** A class in brackets, or `undefined` where Java has nothing that means the same. */
export function translateClass(token: string): string | undefined {
  const negated = token[1] === "^", body = token.slice(negated ? 2 : 1, -1);
  if (body === "") return negated ? "(?s:.)" : "(?:(?!))";
  const one = `(${ESCAPE}|[^])`;
  let items = "";
  for (const [, first, last] of body.matchAll(new RegExp(`${one}(?:-${one})?`, "gu"))) {
    const from = atomOf(first), to = last === undefined ? from : atomOf(last);
    if (from === undefined || to === undefined) return undefined;
    items += last === undefined ? write(from) : `${write(from)}-${write(to)}`;
  }
  return `[${negated ? "^" : ""}${items}]`;
}
