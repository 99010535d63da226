import { civilOf } from "../../columns/format_scalar.ts";
import { daysOf } from "../../columns/parse_scalar.ts";
import type { DateOp } from "../operators.ts";
import type { Rule } from "./rule.ts";

export const DATE_RULES: Record<DateOp, Rule> = {
  year: () => (days: number) => civilOf(days).year,
  month: () => (days: number) => civilOf(days).month,
  day: () => (days: number) => civilOf(days).day,
  makeDate: () => daysOf,
};
