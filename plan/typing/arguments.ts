import { isRecord, quote, showValue } from "../../columns/show_value.ts";

// Checks of plain arguments, for callers that the compiler has not checked.

/** The name of the class of an object that is not a plain one. */
function classOf(value: unknown): string | undefined {
  const prototype = isRecord(value) && Object.getPrototypeOf(value);
  const isInstance = prototype && prototype !== Object.prototype &&
    Object.hasOwn(prototype, "constructor");
  return isInstance ? prototype.constructor.name : undefined;
}

export function argumentError(action: string, expected: string, found: unknown): TypeError {
  const shown = classOf(found) ? `an instance of ${classOf(found)}` : showValue(found);
  const advice = found instanceof Promise ? ". Is an await missing?" : "";
  return new TypeError(`Cannot ${action}: expected ${expected}, found ${shown}${advice}`);
}

export function checkText(action: string, what: string, value: unknown): string {
  if (typeof value !== "string") throw argumentError(action, `${what} as a string`, value);
  return value;
}

export function checkFlag(action: string, what: string, value: unknown): boolean {
  if (typeof value !== "boolean") throw argumentError(action, `${what} as true or false`, value);
  return value;
}

/** A whole number in `[least, most]`. An infinite bound admits that infinity. */
export function checkWhole(
  action: string,
  what: string,
  value: unknown,
  least: number,
  most: number,
): number {
  if (typeof value !== "number") throw argumentError(action, `${what} as a number`, value);
  if (Math.floor(value) === value && value >= least && value <= most) return value + 0;
  const range = (least === -Infinity ? "" : ` from ${least}`) +
    (most >= Number.MAX_SAFE_INTEGER ? "" : ` to ${most}`);
  throw new RangeError(`Cannot ${action}: ${what} must be a whole number${range}, not ${value}`);
}

export function checkChoice<T extends string>(
  action: string,
  what: string,
  value: unknown,
  choices: readonly T[],
): T {
  const text = checkText(action, `the ${what}`, value);
  if (!choices.includes(text as T)) throw unknownName(action, what, text, choices);
  return text as T;
}

/** The entries of a plain object that maps names to values. */
export function entriesOf(action: string, expected: string, value: unknown): [string, unknown][] {
  if (!isRecord(value) || classOf(value)) throw argumentError(action, expected, value);
  const prototype = Object.getPrototypeOf(value);
  if (prototype === null || prototype === Object.prototype) return Object.entries(value);
  // In a literal, `__proto__: value` sets the prototype instead of making a property.
  throw new TypeError(
    `Cannot ${action}: expected ${expected}, found an object with a prototype of its own. ` +
      `Write the name __proto__ as ["__proto__"]`,
  );
}

/** `options`, or none. Refuses a misspelt one, which would otherwise be ignored in silence. */
export function checkOptions<const Name extends string>(
  action: string,
  options: unknown,
  known: readonly Name[],
): { readonly [name in Name]?: unknown } {
  if (options === undefined) return {};
  for (const [name] of entriesOf(action, "an object of options", options)) {
    if (!known.includes(name as Name)) throw unknownName(action, "option", name, known);
  }
  return options as object;
}

const LISTED = 12;
// Longer names are compared by their beginnings, which bounds the cost of a suggestion.
const COMPARED = 64;

/** The fewest insertions, deletions, substitutions and swaps of neighbours that turn `a` into `b`. */
function editDistance(a: string, b: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 1; i <= a.length; i++) {
    const row = [i];
    for (let j = 1; j <= b.length; j++) {
      const substitution = previous[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1);
      row[j] = Math.min(previous[j] + 1, row[j - 1] + 1, substitution);
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      if (swapped) row[j] = Math.min(row[j], older[j - 2] + 1);
    }
    [older, previous] = [previous, row];
  }
  return previous[b.length];
}

/** The one of `known` that `name` seems a slip for, if any. */
export function nearestName(name: string, known: readonly string[]): string | undefined {
  const fold = (text: string): string => text.slice(0, COMPARED).toLowerCase();
  const wanted = fold(name);
  let nearest: string | undefined, least = Infinity;
  for (const candidate of known) {
    const folded = fold(candidate);
    // Leaving off part of a name, as `mass` for `body_mass_g`, is one slip however long the part.
    const partial = wanted.length > 2 && folded.includes(wanted) ? 1.5 : Infinity;
    const distance = Math.min(editDistance(wanted, folded), partial);
    const near = partial < Infinity || distance <= Math.max(wanted.length, folded.length) / 3;
    if (near && distance < least) [nearest, least] = [candidate, distance];
  }
  return nearest;
}

/** Names in quotes, with the first few standing for a long list. */
export function listNames(names: readonly string[]): string {
  const listed = names.slice(0, LISTED).map((name) => quote(name)).join(", ");
  return names.length > LISTED ? `${listed} and ${names.length - LISTED} more` : listed;
}

/** The error for a column, field, tag or option that is not among `known`. */
export function unknownName(
  action: string,
  what: string,
  name: string,
  known: readonly string[],
): RangeError {
  const problem = `Cannot ${action}: there is no ${what} ${quote(name)}`;
  if (known.length === 0) return new RangeError(`${problem}, nor any other`);
  const nearest = nearestName(name, known);
  if (nearest === undefined) {
    const lead = known.length > 1 ? "The choices are" : "There is only";
    return new RangeError(`${problem}. ${lead} ${listNames(known)}`);
  }
  const choices = known.length > 1 ? ` The choices are ${listNames(known)}` : "";
  return new RangeError(`${problem}. Did you mean ${quote(nearest)}?${choices}`);
}
