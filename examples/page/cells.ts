import type { DataType, Frame } from "@lacuna/lacuna";
import type { Field } from "./messages.ts";

const MOST_CHARACTERS = 200;

export function nameOf(type: DataType): string {
  return typeof type === "string" ? type : Object.keys(type)[0];
}

export function fieldsOf(frame: Frame): Field[] {
  return frame.columnNames.map((name) => {
    const type = nameOf(frame.types[name]);
    return { name, type, numeric: /^([iuf]\d+|int)$/.test(type) };
  });
}

/** A value as the page shows it. A saved file has every digit. */
export function textOf(value: unknown): string | null {
  if (value === null) return null;
  if (value instanceof Date) return value.toISOString().replace("T00:00:00.000Z", "");
  if (value instanceof Uint8Array) {
    const bytes = value.subarray(0, MOST_CHARACTERS / 2);
    return `0x${Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  }
  if (typeof value === "number") {
    const short = Math.abs(value) < 1e5 ? value.toPrecision(7) : value.toFixed(2);
    return String(Number(short));
  }
  const text = typeof value === "object"
    ? JSON.stringify(value, (_, part) => typeof part === "bigint" ? String(part) : part)
    : String(value);
  return text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;
}
