/**
 * A part of a replacement: text, the text before or after the match, or a group. Groups may share a
 * name, and then at most one of them takes part.
 */
export type Part = { readonly text: string } | { readonly group: number } | "before" | "after";

/** Reads `$1` and its kin as JavaScript does. `names` has an item for each group, from 0 on. */
export function partsOf(by: string, names: readonly (string | null)[]): Part[] {
  const exists = (digits: string): boolean => +digits >= 1 && +digits < names.length;
  const partsOfToken = (token: string): Part[] => {
    const rest = token.slice(1);
    if (rest === "$") return [{ text: "$" }];
    if (rest === "&") return [{ group: 0 }];
    if (rest === "`" || rest === "'") return [rest === "`" ? "before" : "after"];
    if (rest[0] === "<") {
      return names.flatMap((name, group) => name === rest.slice(1, -1) ? [{ group }] : []);
    }
    if (exists(rest)) return [{ group: +rest }];
    return exists(rest[0]) ? [{ group: +rest[0] }, { text: rest[1] }] : [{ text: token }];
  };
  const named = names.some(Boolean) ? "|<[^>]*>" : "";
  return by.split(new RegExp(`(\\$(?:[$&\`']|\\d\\d?${named}))`)).flatMap((piece, i) => {
    return i % 2 === 1 ? partsOfToken(piece) : piece === "" ? [] : [{ text: piece }];
  });
}
