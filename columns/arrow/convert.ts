import { isPresent } from "../bitmap.ts";
import { ARRAY_OF, type FixedArray, type FixedData } from "../column_data.ts";
import { type DataType, type FixedType, isNumber, MICROS_PER_DAY } from "../types.ts";
import { type Decoder, Refusal } from "./decoder.ts";

/** `decoder`, giving `wanted` where that is another type of number or time that holds each value. */
export function converting(decoder: Decoder, wanted: DataType | undefined): Decoder {
  const from = decoder.type;
  if (wanted === undefined || wanted === from) return decoder;
  const isTime = (type: DataType): boolean => type === "date" || type === "timestamp";
  if (!(isNumber(from) && isNumber(wanted)) && !(isTime(from) && isTime(wanted))) return decoder;
  const type = wanted as FixedType;
  return {
    type,
    decode(data, validity) {
      const column = decoder.decode(data, validity) as FixedData;
      const values = new ARRAY_OF[type](column.length);
      for (let row = 0; row < values.length; row++) {
        const value = column.values[row];
        if (!isPresent(column.validity, row) || store(values, row, value, type)) continue;
        throw new Refusal(RangeError, `its ${from} ${value} does not fit in ${type}`);
      }
      return { ...column, type, values };
    },
  };
}

/** Says whether the value survived. Between a number and a bigint, `<=` is exact. */
function store(values: FixedArray, row: number, value: number | bigint, type: FixedType): boolean {
  if (type === "date") {
    values[row] = Number(value as bigint / MICROS_PER_DAY);
    return value as bigint % MICROS_PER_DAY === 0n;
  }
  if (type === "timestamp") value = BigInt(value) * MICROS_PER_DAY;
  if (type === "int" && !Number.isSafeInteger(Number(value))) return false;
  if (typeof values[row] === "number") values[row] = Number(value);
  else if (Number.isInteger(Number(value))) values[row] = BigInt(value);
  else return false;
  return values[row] <= value && values[row] >= value || Number.isNaN(values[row]);
}
