import { quote } from "../../columns/show_value.ts";
import { host } from "../../platform/host.ts";
import { type Expr, literalExpr } from "../expr.ts";
import { checkOptions, checkText, nearestName } from "./arguments.ts";
import { ifElse, pick, safeCast, search, test } from "./build.ts";
import { bigOp, intOp, MICROS, microsOf } from "./clock.ts";

// A zone is a table of its changes. Local time is the timestamp that UTC's clock would show alike.

/** Seconds from 1970 to 2100. From then on every zone's rules repeat with the calendar. */
const RULES_FIXED = 4_102_444_800;
const CYCLE = 146_097 * 86_400;
const FIRST_INSTANT = -8.64e15;

export interface Zone {
  /** The seconds ahead of UTC before the first change, and after each. */
  readonly offsets: readonly number[];
  /** The second of each change. */
  readonly changes: readonly number[];
  /** The local second from which each change counts: the end of what it skips or repeats. */
  readonly localChanges: readonly number[];
}

const zones = new Map<string, Zone>();

function readZone(action: string, name: string): Zone {
  let at: Temporal.ZonedDateTime | null;
  try {
    at = host.temporal().Instant.fromEpochMilliseconds(FIRST_INSTANT).toZonedDateTimeISO(name);
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    const known = Intl.supportedValuesOf("timeZone"), nearest = nearestName(name, known);
    const advice = nearest ? `Did you mean ${quote(nearest)}?` : 'Name one as "America/New_York"';
    throw new RangeError(`Cannot ${action}: there is no time zone ${quote(name)}. ${advice}`);
  }
  const offsets = [at.offsetNanoseconds / 1e9], changes = [], localChanges = [];
  while ((at = at.getTimeZoneTransition("next"))) {
    const second = at.epochMilliseconds / 1000, offset = at.offsetNanoseconds / 1e9;
    changes.push(second);
    localChanges.push(second + Math.max(offset, offsets.at(-1)!));
    offsets.push(offset);
    if (second > RULES_FIXED + CYCLE) break;
  }
  return { offsets, changes, localChanges };
}

/** The zone that a user names. None is UTC. */
export function zoneNamed(action: string, given: unknown): Zone | undefined {
  if (given === undefined || given === "UTC") return undefined;
  const name = checkText(action, "the zone", given);
  if (!zones.has(name)) zones.set(name, readZone(action, name));
  return zones.get(name);
}

/** The zone of options that hold nothing else. */
export function zoneOption(action: string, options: unknown): Zone | undefined {
  return zoneNamed(action, checkOptions(action, options, ["zone"]).zone);
}

function offsetBy(bounds: readonly number[], { offsets }: Zone, time: Expr): Expr {
  if (bounds.length === 0) return literalExpr(offsets[0], "i32");
  let second = safeCast(bigOp("intDiv", microsOf(time), MICROS.second), "int");
  if (bounds.at(-1)! > RULES_FIXED) {
    const within = intOp("mod", intOp("sub", second, RULES_FIXED), CYCLE);
    const isLate = test("gt", second, literalExpr(RULES_FIXED, "int"));
    second = ifElse(isLate, intOp("add", within, RULES_FIXED), second);
  }
  return pick(search(second, bounds), offsets, "i32");
}

/** The seconds by which `zone` is ahead of UTC at `instant`. */
export function offsetAt(instant: Expr, zone: Zone): Expr {
  return offsetBy(zone.changes, zone, instant);
}

function shift(op: "add" | "sub", time: Expr, seconds: Expr): Expr {
  return safeCast(bigOp(op, microsOf(time), bigOp("mul", seconds, MICROS.second)), "timestamp");
}

/** What the clocks of `zone` show at `time`. A date or a time of day is the same everywhere. */
export function toLocal(time: Expr, zone: Zone | undefined): Expr {
  return zone && time.type === "timestamp" ? shift("add", time, offsetAt(time, zone)) : time;
}

/** When the clocks show `local`: the earlier of two times, and as much later as they skipped. */
export function fromLocal(local: Expr, zone: Zone | undefined): Expr {
  if (zone === undefined || local.type !== "timestamp") return local;
  return shift("sub", local, offsetBy(zone.localChanges, zone, local));
}
