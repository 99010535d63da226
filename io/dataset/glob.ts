// The runtime's own glob needs --allow-env, and takes 50 ms to load.

import { host } from "../../platform/host.ts";

export const WILDCARD = /[*?[{]/;
export const SEPARATOR: RegExp | string = host.os === "windows" ? /[\\/]/ : "/";
const MOST_ALTERNATIVES = 100_000;

/** Spark and Hadoop keep their own notes under such names. A partition's key may begin so too. */
export function isHidden(name: string): boolean {
  return name.startsWith(".") || name.startsWith("_") && !name.includes("=");
}

/** The paths that `glob` may stand for. Those that end in a name with no wildcard need not exist. */
export function* pathsMatching(glob: string): Generator<string> {
  for (const alternative of withoutBraces(glob)) yield* walk("", alternative.split(SEPARATOR));
}

function withoutBraces(glob: string): string[] {
  const done: string[] = [], pending = [glob];
  for (let next; (next = pending.pop()) !== undefined;) {
    const [, before, choices, after] = /^(.*?)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(next) ?? [];
    if (choices === undefined) done.push(next);
    else for (const choice of choices.split(",")) pending.push(before + choice + after);
    if (done.length <= MOST_ALTERNATIVES) continue;
    throw new RangeError(`Cannot scan ${glob}: it has over ${MOST_ALTERNATIVES} alternatives`);
  }
  return done;
}

/** `folder` is empty, or ends in a slash. */
function* walk(folder: string, [part, ...rest]: readonly string[]): Generator<string> {
  const within = (name: string): Iterable<string> =>
    rest.length > 0 ? walk(`${folder}${name}/`, rest) : [folder + name];
  if (!/[*?[]/.test(part)) return yield* within(part);
  const deep = part === "**" && rest.length > 0, pattern = patternOf(part);
  if (deep) yield* walk(folder, rest);
  for (const { name, isDirectory } of entriesOf(folder || ".")) {
    if (isHidden(name) && name[0] !== part[0] || !pattern.test(name)) continue;
    if (!deep) yield* within(name);
    else if (isDirectory) yield* walk(`${folder}${name}/`, [part, ...rest]);
  }
}

function entriesOf(folder: string): Iterable<{ name: string; isDirectory: boolean }> {
  try {
    if (!host.files.statSync(folder).isDirectory) return [];
  } catch (error) {
    // A name under a file is no more there than one under nothing.
    if (host.isFault(error, "NotFound") || (error as { code?: string }).code === "ENOTDIR") {
      return [];
    }
    throw error;
  }
  return host.files.readDirSync(folder);
}

function patternOf(part: string): RegExp {
  const plain = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const source = part.replace(/\*+|\?|\[([!^]?)(.[^\]]*)\]|./gsu, (token, not, members) => {
    if (members !== undefined) return `[${not ? "^" : ""}${plain(members)}]`;
    return token[0] === "*" ? ".*" : token === "?" ? "." : plain(token);
  });
  try {
    return new RegExp(`^${source}$`, "su");
  } catch (cause) {
    throw new SyntaxError(`Cannot scan ${part}: a range in its brackets runs backwards`, { cause });
  }
}
