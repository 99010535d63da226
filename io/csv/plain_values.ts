import { daysOfDate } from "../../columns/parse_scalar.ts";

// The usual spellings of values, read straight from bytes. Each function gives NaN for anything
// else, valid or not, and `parseScalar` then decides.

const ZERO = 0x30, PLUS = 0x2b, MINUS = 0x2d, POINT = 0x2e, COLON = 0x3a;
/** The powers of ten that `f64` holds exactly. */
const POWERS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** A safe integer, with no zero before it. */
export function plainInteger(bytes: Uint8Array, start: number, end: number): number {
  const first = bytes[start] === MINUS ? start + 1 : start, count = end - first;
  if (count < 1 || count > 16 || (count > 1 && bytes[first] === ZERO)) return NaN;
  let value = 0;
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >>> 0 > 9) return NaN;
    value = value * 10 + digit;
  }
  return value >= 2 ** 53 ? NaN : first === start ? value : -value;
}

/** Up to eight digits alone, read four at a time; otherwise -1, so that the result stays in 32 bits. */
export function fewDigits(view: DataView, start: number, end: number): number {
  const count = end - start | 0, word = view.getInt32(start, true) ^ 0x30303030;
  if (count < 1 || count > 8 || ((word & 0xff) === 0 && count > 1)) return -1;
  const high = fourDigits(word << (-count << 3));
  if (count <= 4) return high;
  const low = fourDigits(view.getInt32(end - 4, true) ^ 0x30303030);
  return (high | low) < 0 ? -1 : Math.imul(high, 10_000) + low | 0;
}

/** The number whose digits are the bytes of `word`, lowest byte first, or -1. */
function fourDigits(word: number): number {
  if (((word + 0x76767676 | word) & (0x80808080 | 0)) !== 0) return -1;
  const pairs = Math.imul(word, 10) + (word >> 8) & 0x00ff00ff;
  return Math.imul(pairs, 100 << 16 | 1) >> 16;
}

/** An `i64` of ten digits or more, or `undefined`. */
export function plainLong(bytes: Uint8Array, start: number, end: number): bigint | undefined {
  const high = plainInteger(bytes, start, end - 9);
  const low = high ? digitsAt(bytes, end - 9, 9) : NaN;
  if (Number.isNaN(low) || Math.abs(high) >= 9_223_372_036) return undefined;
  return BigInt(high) * 1_000_000_000n + BigInt(high < 0 ? -low : low);
}

/** A decimal of up to 19 digits, correctly rounded. */
export function plainFloat(bytes: Uint8Array, start: number, end: number, mark: number): number {
  const first = bytes[start] === MINUS ? start + 1 : start;
  let at = first, digits = 0, digit, power = 0;
  for (; at < end && (digit = bytes[at] - ZERO) >>> 0 <= 9; at++) digits = digits * 10 + digit;
  if (at === first || (at - first > 1 && bytes[first] === ZERO)) return NaN;
  if (at === end && digits >= 2 ** 53) return NaN;
  if (at < end && bytes[at] === mark) {
    const fraction = ++at;
    for (; at < end && (digit = bytes[at] - ZERO) >>> 0 <= 9; at++) digits = digits * 10 + digit;
    power = fraction - at;
  }
  if (at < end) power += plainExponent(bytes, at, end);
  if (!(power >= -22 && power <= 22)) return NaN;
  // Both operands are exact, so the one operation rounds correctly.
  const value = digits >= 2 ** 53
    ? longFloat(bytes, first, at, power)
    : power < 0
    ? digits / POWERS[-power]
    : digits * POWERS[power];
  return first === start ? value : -value;
}

function plainExponent(bytes: Uint8Array, at: number, end: number): number {
  if ((bytes[at++] | 0x20) !== 0x65) return NaN;
  const sign = bytes[at] === MINUS ? -1 : 1;
  if (bytes[at] === MINUS || bytes[at] === PLUS) at++;
  return at < end && end - at <= 3 ? sign * digitsAt(bytes, at, end - at) : NaN;
}

/** Divides in twice the precision of `f64`, and gives up if that leaves the rounding in doubt. */
function longFloat(bytes: Uint8Array, start: number, end: number, power: number): number {
  let head = 0, tail = 0, tailLength = 0;
  for (let at = start; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit < 0) continue;
    if (head < 1e14) head = head * 10 + digit;
    else {
      tail = tail * 10 + digit;
      tailLength++;
    }
  }
  if (power > 0 || tailLength > 4) return NaN;
  const scale = POWERS[tailLength], divisor = POWERS[-power];
  const high = head * scale, low = productError(head, scale) + tail;
  const quotient = high / divisor;
  const rest = (high - quotient * divisor - productError(quotient, divisor) + low) / divisor;
  const doubt = quotient * 2 ** -80, value = quotient + (rest - doubt);
  return value === quotient + (rest + doubt) ? value : NaN;
}

/** What rounding took from `a * b`, exactly (Dekker's product). */
function productError(a: number, b: number): number {
  const aSpread = a * (2 ** 27 + 1), aHigh = aSpread - (aSpread - a), aLow = a - aHigh;
  const bSpread = b * (2 ** 27 + 1), bHigh = bSpread - (bSpread - b), bLow = b - bHigh;
  return aHigh * bHigh - a * b + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

function digitsAt(bytes: Uint8Array, start: number, count: number): number {
  let value = 0;
  for (let at = start; at < start + count; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >>> 0 > 9) return NaN;
    value = value * 10 + digit;
  }
  return value;
}

/** `TRUE`, `True` or `true` as 1, and likewise false as 0. */
export function plainBoolean(view: DataView, start: number, end: number): number {
  const word = view.getInt32(start);
  if (end - start === 4) {
    return word === 0x54525545 || word === 0x54727565 || word === 0x74727565 ? 1 : NaN;
  }
  if (end - start !== 5) return NaN;
  const last = view.getUint8(start + 4);
  if (word === 0x46414c53) return last === 0x45 ? 0 : NaN;
  return (word === 0x46616c73 || word === 0x66616c73) && last === 0x65 ? 0 : NaN;
}

/** Negative unless both are digits. A NaN would keep the callers from working in integers. */
function twoDigits(bytes: Uint8Array, at: number): number {
  const tens = bytes[at] - ZERO | 0, ones = bytes[at + 1] - ZERO | 0;
  return 10 * tens + ones | (tens | ones | 9 - tens | 9 - ones) >> 31;
}

/** `YYYY-MM-DD` as days. */
export function plainDate(bytes: Uint8Array, start: number, end: number): number {
  if (end - start !== 10 || bytes[start + 4] !== MINUS || bytes[start + 7] !== MINUS) return NaN;
  const century = twoDigits(bytes, start), year = twoDigits(bytes, start + 2);
  if ((century | year) < 0) return NaN;
  const month = twoDigits(bytes, start + 5), day = twoDigits(bytes, start + 8);
  return daysOfDate(100 * century + year, month, day) ?? NaN;
}

/** `YYYY-MM-DD[ HH:MM[:SS[.ffffff][Z or +HH:MM]]]` as microseconds, if a number holds them. */
export function plainTimestamp(bytes: Uint8Array, start: number, end: number): number {
  let seconds = plainDate(bytes, start, Math.min(end, start + 10)) * 86400, micros = 0;
  if (end > start + 10) {
    const between = bytes[start + 10];
    if (end < start + 16 || (between !== 0x54 && between !== 0x20)) return NaN;
    seconds += clockAt(bytes, start + 11);
  }
  if (end > start + 16) {
    const second = twoDigits(bytes, start + 17);
    if (end < start + 19 || bytes[start + 16] !== COLON || second >>> 0 > 59) return NaN;
    seconds += second;
    if (bytes[end - 1] === 0x5a) end--;
    else if (end >= start + 25 && (bytes[end - 6] === PLUS || bytes[end - 6] === MINUS)) {
      end -= 6;
      seconds -= (bytes[end] === PLUS ? 1 : -1) * clockAt(bytes, end + 1);
    }
    const places = end - start - 20;
    if (places >= 0) {
      if (bytes[start + 19] !== POINT || places < 1 || places > 6) return NaN;
      micros = digitsAt(bytes, start + 20, places) * POWERS[6 - places];
    }
  }
  return Math.abs(seconds) < 9e9 ? seconds * 1e6 + micros : NaN;
}

/** `HH:MM` as seconds. */
function clockAt(bytes: Uint8Array, at: number): number {
  const hour = twoDigits(bytes, at) >>> 0, minute = twoDigits(bytes, at + 3) >>> 0;
  return bytes[at + 2] === COLON && hour < 24 && minute < 60 ? hour * 3600 + minute * 60 : NaN;
}
