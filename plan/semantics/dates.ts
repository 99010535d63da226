import { daysOf } from "../../columns/parse_scalar.ts";
import type { DateOp } from "../operators.ts";
import type { Rule } from "./rule.ts";

// Years here start in March, which puts the leap day last. An era is 400 years.
const ERA_DAYS = 146_097;
const EPOCH_DAYS = 719_468;

function daysBeforeYear(yearOfEra: number): number {
  return yearOfEra * 365 + Math.floor(yearOfEra / 4) - Math.floor(yearOfEra / 100);
}

function daysBeforeMonth(monthFromMarch: number): number {
  return Math.floor((153 * monthFromMarch + 2) / 5);
}

/** The calendar date that lies `days` after 1970-01-01. */
export function civilOf(days: number): { year: number; month: number; day: number } {
  const era = Math.floor((days + EPOCH_DAYS) / ERA_DAYS);
  const dayOfEra = days + EPOCH_DAYS - era * ERA_DAYS | 0;
  const leapDays = (dayOfEra / 1460 | 0) - (dayOfEra / 36_524 | 0) + (dayOfEra / 146_096 | 0);
  const yearOfEra = (dayOfEra - leapDays) / 365 | 0;
  const dayOfYear = dayOfEra - daysBeforeYear(yearOfEra);
  const monthFromMarch = (5 * dayOfYear + 2) / 153 | 0;
  return {
    year: era * 400 + yearOfEra + +(monthFromMarch >= 10),
    month: (monthFromMarch + 2) % 12 + 1,
    day: dayOfYear - daysBeforeMonth(monthFromMarch) + 1,
  };
}

export const DATE_RULES: Record<DateOp, Rule> = {
  year: () => (days: number) => civilOf(days).year,
  month: () => (days: number) => civilOf(days).month,
  day: () => (days: number) => civilOf(days).day,
  makeDate: () => daysOf,
};
