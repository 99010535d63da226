import { isInteger, isNumber, isScalar } from "../../columns/types.ts";
import type { Family } from "./build.ts";
import { factorAsText } from "./convert.ts";
import { isTemporal } from "./literals.ts";

export const BOOLEAN: Family = { name: "a bool", has: (type) => type === "bool", blank: "bool" };
export const INTEGER: Family = { name: "an integer", has: isInteger, blank: "i32" };
export const NUMBER: Family = { name: "a number", has: isNumber, blank: "i32" };
export const TEMPORAL: Family = { name: "a date or timestamp", has: isTemporal, blank: "date" };

export const TEXT: Family = {
  name: "a string",
  has: (type) => type === "string",
  blank: "string",
  admit: factorAsText,
};

export const SUMMABLE: Family = {
  name: "a number or a bool",
  has: (type) => type === "bool" || isNumber(type),
  blank: "i32",
};

export const SCALAR: Family = {
  name: "a type with no parts (take one with field, tag, as or get)",
  has: isScalar,
  blank: "bool",
};

export const WITH_CLOCK: Family = {
  name: "a date, timestamp or time",
  has: (type) => type === "time" || isTemporal(type),
  blank: "date",
};
