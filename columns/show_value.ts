const SHOWN_CHARACTERS = 60;

/** A user's value, kept short, for an error message. */
export function showValue(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(shorten(value));
  if (typeof value === "bigint") return `${shorten(String(value))}n`;
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  if (value instanceof Date) return Number.isNaN(+value) ? "an invalid Date" : value.toISOString();
  if (Array.isArray(value)) return `an array of ${value.length}`;
  if (!isRecord(value)) return `an instance of ${value.constructor?.name}`;
  const keys = Object.keys(value);
  return keys.length === 0 ? "an empty object" : `an object with ${shorten(keys.join(", "))}`;
}

/** Whether `value` is an object of named fields, and not an array, `Date`, `Map` or the like. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return Object.prototype.toString.call(value) === "[object Object]";
}

function shorten(text: string): string {
  return text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
}
