import { column, type DataFrame, type DataType, fromColumns } from "../../mod.ts";

export const LEVELS = ["low", "mid", "high"] as const;

/** Each logical type, and three of its values in order. */
export const LOGICAL: Record<string, [DataType, unknown[]]> = {
  date: ["date", [new Date("1969-12-31"), new Date(0), new Date("2024-02-29")]],
  timestamp: ["timestamp", [new Date(-1), new Date(5), new Date("2024-02-29T12:00:00Z")]],
  duration: ["duration", [-1.5, 0, 90_061_500.001]],
  time: ["time", ["00:00:00", "09:05:00.250", "23:59:59.999999"]],
  factor: [{ factor: LEVELS }, [...LEVELS]],
  binary: ["binary", [[], [0, 0x80], [0xed, 0xa0, 0x80, 0xff]].map((it) => Uint8Array.from(it))],
};

/** A column of each logical type, with its three values and then a missing one. */
export function logicalFrame(): DataFrame {
  return fromColumns(Object.fromEntries(
    Object.entries(LOGICAL).map((
      [name, [type, values]],
    ) => [name, column([...values, null], type)]),
  ));
}
