const SHOWN_CHARACTERS = 60;

/**
 * What would move the cursor, change colours or reorder the text round it. Controls and lone
 * surrogates are given by ranges, since Unicode's classes are slow to compile.
 */
const CONTROLS =
  /[^ -~\xa0-\ud7ff\ue000-\u{10ffff}]|[\u061c\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069\ufeff]/gu;

/** Text that is safe to print: its control and bidi characters are spelt as escapes. */
export function escapeControls(text: string): string {
  return text.replace(CONTROLS, (control) => {
    const escaped = JSON.stringify(control).slice(1, -1);
    return escaped === control
      ? `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`
      : escaped;
  });
}

/** A name or other text, whole and in quotes, for a message. */
export function quote(text: string): string {
  return escapeControls(JSON.stringify(text));
}

/** A user's value, kept short, for an error message. */
export function showValue(value: unknown): string {
  if (typeof value === "string") return quote(shorten(value));
  if (typeof value === "bigint") return `${shorten(String(value))}n`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Date) return Number.isNaN(+value) ? "an invalid Date" : value.toISOString();
  if (Array.isArray(value)) return `an array of ${value.length}`;
  if (!isRecord(value)) return `an instance of ${value.constructor?.name}`;
  const keys = Object.keys(value);
  if (keys.length === 0) return "an empty object";
  return `an object with ${escapeControls(shorten(keys.join(", ")))}`;
}

/** Whether `value` is an object of named fields, and not an array, `Date`, `Map` or the like. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}

function shorten(text: string): string {
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
}
