// `a || b` and `a ?? b` give the expression `a` and never run `b`, which leaves no trace when the
// callback runs. Only its source shows them.

const COMMENTS_AND_TEXT = /\/\/.*|\/\*[^]*?\*\/|(["'`])(?:\\.|(?!\1)[^\\])*\1/g;
const FIRST_PARAMETER = /^(?:function\s*[\w$]*\s*)?\(?\s*(\w+)\s*(?:\)|=>)/;

/** The position after the bracket that closes the one at `start`. */
function afterBrackets(code: string, start: number): number {
  let depth = 0, at = start;
  do {
    if ("([".includes(code[at])) depth++;
    if (")]".includes(code[at])) depth--;
  } while (++at < code.length && depth > 0);
  return at;
}

/** The operator after the chain of properties and calls that goes on from `start`. */
function operatorAfter(code: string, start: number): string {
  const link = /\s*(?:\.[\w$]+|([([]))/y;
  let end = link.lastIndex = start;
  for (let found = link.exec(code); found !== null; found = link.exec(code)) {
    end = link.lastIndex = found[1] ? afterBrackets(code, link.lastIndex - 1) : link.lastIndex;
  }
  return code.slice(end, end + 200).trimStart().slice(0, 2);
}

/** The `||` or `??` whose left side is certainly an expression of the callback's columns, if any. */
export function shortCircuitIn(callback: object): string | undefined {
  const source = String(callback);
  if (!source.includes("||") && !source.includes("??")) return undefined;
  const code = source.replace(COMMENTS_AND_TEXT, " ");
  const name = FIRST_PARAMETER.exec(code)?.[1];
  // Where the name also stands alone, an inner function may have given it another meaning.
  if (!name || code.match(new RegExp(`(?<![\\w$.])${name}(?![\\w$.[])`, "g"))?.length !== 1) return;
  const chainStart = new RegExp(`(?:=>|[(:,]|\\breturn|[^=!]=)\\s*${name}(?=[.[])`, "g");
  for (const found of code.matchAll(chainStart)) {
    const operator = operatorAfter(code, found.index + found[0].length);
    if (operator === "||" || operator === "??") return operator;
  }
}
