// `a || b` and `a ?? b` give the expression `a` and never run `b`, which leaves no trace when the
// callback runs. Only its source shows them. A verb must answer at once, so a parser could not be
// loaded on demand, and every script would pay for it at start-up.

const NAME = String.raw`[\p{ID_Start}_$][\p{ID_Continue}$]*`;
const COMMENTS_AND_LITERALS =
  /\/\/.*|\/\*[^]*?\*\/|(["'`])(?:\\.|(?!\1)[^\\])*\1|(?<=[(,=:]\s*)\/(?:\\.|\[.*?\]|[^\\/\n])+\//g;
/** What may stand just before the whole left side of `||`. */
const OPERAND_START = String.raw`(?:=>|[([:,;{]|\breturn|[^=!<>]=|\|\||&&|\?)\s*`;
/** The library's functions, which give an expression if one of its methods follows. */
const FUNCTIONS = [
  "lit",
  "count",
  "rowNumber",
  "when",
  "least",
  "greatest",
  "corr",
  "cov",
  "sumOf",
  "meanOf",
  "coalesce",
];

function findAll(code: string, pattern: string): RegExpExecArray[] {
  return [...code.matchAll(new RegExp(pattern, "gu"))];
}

/** The position after the bracket that closes the one at `start`. */
function afterBrackets(code: string, start: number): number {
  let depth = 0, at = start;
  do {
    if ("([{".includes(code[at])) depth++;
    if (")]}".includes(code[at])) depth--;
  } while (++at < code.length && depth > 0);
  return at;
}

/** The properties and calls that go on from `start`, as `.name`, `[` and `(`, and the code after. */
function chainAt(code: string, start: number): { links: string[]; rest: string } {
  const link = new RegExp(String.raw`\s*(?:\??(\.${NAME})|(?:\?\.)?([([]))`, "uy"), links = [];
  let end = link.lastIndex = start;
  for (let found = link.exec(code); found !== null; found = link.exec(code)) {
    links.push(found[1] ?? found[2]);
    end = link.lastIndex = found[2] ? afterBrackets(code, link.lastIndex - 1) : link.lastIndex;
  }
  return { links, rest: code.slice(end, end + 200).trimStart() };
}

/** The names that a pattern such as `{ x, y: z }` gives to columns. */
function destructured(pattern: string): string[] {
  return findAll(pattern, String.raw`[{,:]\s*(${NAME})\s*(?=[,}=])`).map(([, name]) => name);
}

/** How many times each name is declared or assigned. Twice, and its meaning is in doubt. */
function bindingsIn(code: string): Map<string, number> {
  const counts = new Map<string, number>();
  const binders = [
    String.raw`\(([^()]*)\)\s*=>`,
    String.raw`\b(?:function[\w\s$]*|catch\s*)\(([^()]*)\)`,
    String.raw`(?<![\w$.])(${NAME})\s*=(?!=)`,
    String.raw`\b(?:const|let|var)\s*(\{[^}]*\}|\[[^\]]*\]|${NAME}(?=\s+(?:of|in)\b|\s*[;,]))`,
  ];
  for (const found of findAll(code, binders.join("|"))) {
    const names = findAll(found.slice(1).join(""), NAME).map(([name]) => name);
    for (const name of new Set(names)) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return counts;
}

/**
 * The `||` or `??` whose left side is certainly an expression, if any. The callback's first
 * parameter is the frame's `"columns"` or one `"expression"`.
 */
export function shortCircuitIn(
  callback: object,
  parameter: "columns" | "expression",
  isMethod: (name: string) => boolean,
): string | undefined {
  const source = String(callback);
  if (!source.includes("||") && !source.includes("??")) return undefined;
  const code = source.replace(COMMENTS_AND_LITERALS, " "), bindings = bindingsIn(code);
  const known = new Map<string, typeof parameter>();
  const learn = (pattern: string, kind: typeof parameter): void => {
    if (pattern[0] === "{") {
      if (kind === "columns") destructured(pattern).forEach((name) => learn(name, "expression"));
    } else if ((bindings.get(pattern) ?? 0) <= 1) known.set(pattern, kind);
  };
  const isExpression = (root: string, links: readonly string[]): boolean => {
    const callsMethod = links.at(-1) === "(" && isMethod(links.at(-2)?.slice(1) ?? "");
    if (!known.has(root)) return FUNCTIONS.includes(root) && links[0] === "(" && callsMethod;
    return links.length === (known.get(root) === "columns" ? 1 : 0) || callsMethod;
  };

  const PATTERN = String.raw`(\{[^}]*\}|${NAME})`;
  const [first] = findAll(
    code,
    String.raw`^(?:[\w\s$]*\()?\s*${PATTERN}\s*(?:,\s*${PATTERN}|[,)]|=>)`,
  );
  if (first) learn(first[1], parameter);
  // A join's `where` is given the columns of two frames.
  if (first?.[2] && parameter === "columns" && !/^[^)]*=[^>]/.test(code)) {
    learn(first[2], parameter);
  }
  const declaration = String.raw`(?:\b(?:const|let|var)|,)\s*${PATTERN}\s*=\s*(${NAME})`;
  for (const { 0: text, 1: pattern, 2: root, index } of findAll(code, declaration)) {
    const { links, rest } = chainAt(code, index + text.length);
    if (!/^[;,\w]/.test(rest)) continue;
    if (isExpression(root, links)) learn(pattern, "expression");
    else if (links.length === 0 && known.has(root)) learn(pattern, "columns");
  }

  for (const found of findAll(code, `(?<=${OPERAND_START})${NAME}`)) {
    const { links, rest } = chainAt(code, found.index + found[0].length);
    // The chain may stand in brackets of its own, which are not those of a call.
    const before = code.slice(Math.max(0, found.index - 200), found.index);
    const bracketed = new RegExp(String.raw`${OPERAND_START}\(\s*$`).test(before);
    const operator = (bracketed ? rest.replace(/^\)\s*/, "") : rest).slice(0, 2);
    if ((operator === "||" || operator === "??") && isExpression(found[0], links)) return operator;
  }
}
