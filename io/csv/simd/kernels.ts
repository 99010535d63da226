// Kernels for the usual records and values. Each leaves what it is not sure of to the JavaScript
// parser, which defines the format.

/** How many rows of a column one call takes. */
export const CHUNK_ROWS = 2048;
/** The longest field whose code is cached, and the entries and bytes of one column's cache. */
export const KEY_BYTES = 24;
const ENTRY_BYTES = 32, CACHE_BITS = 16, PROBES = 4;
export const CACHE_BYTES = ENTRY_BYTES * (2 ** CACHE_BITS + PROBES), CACHE_COUNT = 12;
export const MOST_BYTES = 5 * 2 ** 20, MOST_BOUNDS = 2 ** 21;

// Addresses.
/** Where the first record that `split` left begins, and how many words it wrote at `ESCAPED`. */
export const END = 0, ESCAPED_WORDS = 4;
/** `KEY_BYTES` of ones and as many of zeros, then the powers of ten as `i64`. */
export const MASKS = 16, POWERS = 64;
/** A value for each row of a chunk; the rows that were left; for those of text, where a code goes. */
export const VALUES = 256, LEFT = VALUES + 8 * CHUNK_ROWS, HOMES = LEFT + 4 * CHUNK_ROWS;
/** The places of both quotes of each field that has doubled quotes between them. */
export const ESCAPED = HOMES + 4 * CHUNK_ROWS;
export const BYTES = ESCAPED + 8 * CHUNK_ROWS + 64, BOUNDS = BYTES + MOST_BYTES + 128;
export const CACHES = BOUNDS + 4 * MOST_BOUNDS + 64 - BOUNDS % 64;

const CR = 0x0d, MINUS = 0x2d, ZERO = 0x30;

const byteAt = (at: string, shift = 0): string => `(load8_u offset=${BYTES + shift} ${at})`;
const step = (name: string, by: string | number): string =>
  `(local.set ${name} (add ${name} ${by}))`;
const times = (value: string, by: number | string): string =>
  `(i64.mul ${value} (i64.const ${by}))`;
const bits = (value: string, shift: number, mask: string): string =>
  `(i64.and (i64.shr_u ${value} (i64.const ${shift})) (i64.const ${mask}))`;

/** Adds to `$mask` a bit for each delimiter, newline and quote in one quarter of 64 bytes. */
const markQuarter = (quarter: number): string => `
  (local.set $text (v128.load offset=${BYTES + 16 * quarter} $base))
  (local.set $mask (i64.or $mask (i64.shl
    (i64.extend_i32_u (i8x16.bitmask (v128.or (i8x16.eq $text $quotes)
      (v128.or (i8x16.eq $text $delimiters) (i8x16.eq $text $newlines)))))
    (i64.const ${16 * quarter}))))`;

/** As `splitRecords`, until a record is ragged or has a quote that does not enclose a field. */
const SPLIT = `
(func $split (param $end $limit $size $width $slot $delimiter $newline $quote i32) (result i32)
  (local $base $at $byte $field $last $quoted $open $escaped $rows i32) (local $mask i64)
  (local $text $delimiters $newlines $quotes v128)
  (local.set $delimiters (i8x16.splat $delimiter))
  (local.set $newlines (i8x16.splat $newline))
  (local.set $quotes (i8x16.splat (select $newline $quote (lt_s $quote 0))))
  (local.set $base $end)
  (local.set $open -1)
  (local.set $field $end)
  (local.set $last (add $slot (shl $width 2)))
  (block $done
    (br_if $done (ge_u $last ${4 * MOST_BOUNDS}))
    (store offset=${BOUNDS} $slot (sub $end 1))
    (loop $chunks
      ${[0, 1, 2, 3].map(markQuarter).join("")}
      (block $empty (loop $marks
        (br_if $empty (i64.eqz $mask))
        (local.set $at (add $base (wrap_i64 (i64.ctz $mask))))
        (local.set $mask (i64.and $mask (i64.sub $mask (i64.const 1))))
        (local.set $byte ${byteAt("$at")})
        (if (eq $byte $quote) (then
          (if $quoted
            (then
              (local.set $byte ${byteAt("$at", 1)})
              (if (eq $byte $quote)
                (then (local.set $open (add $at 1)))
                (else
                  (br_if $done (eqz (or (or (eq $byte $delimiter) (eq $byte $newline))
                    (and (eq $byte ${CR}) (eq ${byteAt("$at", 2)} $newline)))))
                  (if (ne $open $field) (then
                    (br_if $done (eq $escaped ${2 * CHUNK_ROWS}))
                    (store offset=${ESCAPED} (shl $escaped 2) $field)
                    (store offset=${ESCAPED + 4} (shl $escaped 2) $at)
                    ${step("$escaped", 2)})))))
            (else
              ;; The second of a doubled quote opens the field again.
              (if (eq $at $field) (then (local.set $open $at)))
              (br_if $done (ne $at $open))))
          (local.set $quoted (eqz $quoted))
          (br $marks)))
        (br_if $marks $quoted)
        ${step("$slot", 4)}
        (store offset=${BOUNDS} $slot $at)
        (if (eq $byte $delimiter) (then
          (local.set $field (add $at 1))
          (br_if $marks (lt_u $slot $last))
          (br $done)))
        (br_if $done (or (ne $slot $last) (ge_u $at $size)))
        (if (and (eq ${byteAt("$at", -1)} ${CR}) (gt_u $at $field)) (then
          (br_if $done (eq ${byteAt("$at", -2)} ${CR}))
          (store offset=${BOUNDS} $slot (sub $at 1))))
        ${step("$rows", 1)}
        (local.set $end (add $at 1))
        (local.set $field $end)
        ${step("$slot", 4)}
        (local.set $last (add $slot (shl $width 2)))
        (br_if $done (or (ge_u $end $limit) (ge_u $last ${4 * MOST_BOUNDS})))
        (store offset=${BOUNDS} $slot $at)
        (br $marks)))
      ${step("$base", 64)}
      (br_if $chunks (lt_u $base $size))))
  (store offset=${END} 0 $end)
  (store offset=${ESCAPED_WORDS} 0 $escaped)
  $rows)`;

/** Sets `$into` to the number of `count` digits at `at`, from 1 to 8, or leaves the row. */
const fewDigits = (into: string, at: string, count: string): string => `
  (local.set ${into} (i64.shl
    (i64.xor (i64.load offset=${BYTES} ${at}) (i64.const 0x3030303030303030))
    (i64.extend_i32_u (sub 64 (shl ${count} 3)))))
  (br_if $leave (eqz (i64.eqz (i64.and (i64.const 0x8080808080808080)
    (i64.or ${into} (i64.add ${into} (i64.const 0x7676767676767676)))))))
  (local.set ${into} ${bits(times(into, 10 * 2 ** 8 + 1), 8, "0x00ff00ff00ff00ff")})
  (local.set ${into} ${bits(times(into, 100 * 2 ** 16 + 1), 16, "0x0000ffff0000ffff")})
  (local.set ${into} (i64.shr_u ${times(into, 10_000 * 2 ** 32 + 1)} (i64.const 32)))`;

/** The same for up to 16 digits. */
const digits = (into: string, at: string, count: string): string => `
  (if (lt_u (sub ${count} 1) 8)
    (then ${fewDigits(into, at, count)})
    (else
      (br_if $leave (ge_u (sub ${count} 1) 16))
      ${fewDigits(into, at, `(sub ${count} 8)`)}
      ${fewDigits("$low", `(sub (add ${at} ${count}) 8)`, "8")}
      (local.set ${into} (i64.add ${times(into, 1e8)} $low))))`;

/** A kernel over `$count` fields, whose bounds are `$stride` apart. It returns how many it left. */
const eachField = (name: string, declarations: string, body: string): string => `
(func ${name} (param $slot $stride $count i32) ${declarations} (result i32)
  (local $row $left $at $length i32)
  (loop $rows
    (local.set $at (add (load offset=${BOUNDS} $slot) 1))
    (local.set $length (sub (load offset=${BOUNDS + 4} $slot) $at))
    (block $next
      (block $leave ${body} (br $next))
      (store offset=${LEFT} (shl $left 2) $row)
      ${step("$left", 1)})
    ${step("$slot", "$stride")}
    ${step("$row", 1)}
    (br_if $rows (lt_u $row $count)))
  $left)`;

const SIGN = `
  (local.set $negative (eq ${byteAt("$at")} ${MINUS}))
  ${step("$at", "$negative")}
  (local.set $length (sub $length $negative))`;

const noLeadingZero = (count: string): string =>
  `(br_if $leave (and (eq ${byteAt("$at")} ${ZERO}) (gt_u ${count} 1)))`;

/** As `plainInteger`, within a range. Values take 64 bits if `$long`, and otherwise 32. */
const INTEGERS = eachField(
  "$integers",
  "(param $long i32) (param $least $greatest i64) (local $negative i32) (local $value $low i64)",
  `${SIGN} ${noLeadingZero("$length")} ${digits("$value", "$at", "$length")}
  (local.set $value (select (i64.sub (i64.const 0) $value) $value $negative))
  (br_if $leave (or (i64.lt_s $value $least) (i64.gt_s $value $greatest)))
  (if $long
    (then (i64.store offset=${VALUES} (shl $row 3) $value))
    (else (store offset=${VALUES} (shl $row 2) (wrap_i64 $value))))`,
);

/** As `plainFloat`, with no exponent. Both operands are exact, so the division rounds correctly. */
const FLOATS = eachField(
  "$floats",
  `(param $mark i32) (local $negative $whole $places i32) (local $value $fraction $low $scale i64)
  (local $float f64)`,
  `${SIGN}
  (local.set $whole
    (ctz (i8x16.bitmask (i8x16.eq (v128.load offset=${BYTES} $at) (i8x16.splat $mark)))))
  (local.set $whole (select $whole $length (lt_u $whole $length)))
  ${noLeadingZero("$whole")} ${digits("$value", "$at", "$whole")}
  (local.set $scale (i64.const 1))
  (if (lt_u $whole $length) (then
    (br_if $leave (gt_u $length 19))
    (local.set $places (sub (sub $length $whole) 1))
    ${digits("$fraction", "(add (add $at $whole) 1)", "$places")}
    (local.set $scale (i64.load offset=${POWERS} (shl $places 3)))
    (local.set $value (i64.add (i64.mul $value $scale) $fraction))))
  (br_if $leave (i64.gt_u $value (i64.const ${Number.MAX_SAFE_INTEGER})))
  (local.set $float (f64.div (f64.convert_i64_s $value) (f64.convert_i64_s $scale)))
  (f64.store offset=${VALUES} (shl $row 3) (select (f64.neg $float) $float $negative))`,
);

const KEY = ["$a", "$b", "$c"];
const eachWord = (code: (name: string, offset: number) => string): string =>
  KEY.map((name, i) => code(name, 8 * i)).join(" ");

/**
 * The codes of fields that a cache knows by their bytes as written. An entry holds those bytes, one
 * more than their number, and a code, which is -1 until the caller has written it to its home.
 */
const CODES = eachField(
  "$codes",
  "(param $cache i32) (local $entry $last $held i32) (local $a $b $c $hash i64)",
  `(store offset=${HOMES} (shl $row 2) 0)
  (br_if $leave (gt_u $length ${KEY_BYTES}))
  ${
    eachWord((name, offset) =>
      `(local.set ${name} (i64.and (i64.load offset=${BYTES + offset} $at)
    (i64.load offset=${MASKS + offset} (sub ${KEY_BYTES} $length))))`
    )
  }
  (local.set $hash (i64.add ${times("$a", "0x9e3779b97f4a7c15")}
    (i64.add ${times("$b", "0xc2b2ae3d27d4eb4f")} ${times("$c", "0x165667b19e3779f9")})))
  (local.set $hash (i64.xor $hash (i64.shr_u $hash (i64.const 32))))
  (local.set $hash (i64.shr_u ${times("$hash", "0x9e3779b97f4a7c15")} (i64.const ${
    64 - CACHE_BITS
  })))
  (local.set $entry (add $cache (shl (wrap_i64 $hash) ${Math.log2(ENTRY_BYTES)})))
  (local.set $last (add $entry ${PROBES * ENTRY_BYTES}))
  (block $found (loop $probes
    (local.set $held (load offset=${KEY_BYTES} $entry))
    (br_if $found (and (eq $held (add $length 1)) (i64.eqz (i64.or (i64.or
      (i64.xor $a (i64.load offset=0 $entry)) (i64.xor $b (i64.load offset=8 $entry)))
      (i64.xor $c (i64.load offset=16 $entry))))))
    (if $held (then
      ${step("$entry", ENTRY_BYTES)}
      (br_if $probes (lt_u $entry $last))
      (br $leave)))
    ${eachWord((name, offset) => `(i64.store offset=${offset} $entry ${name})`)}
    (store offset=${KEY_BYTES} $entry (add $length 1))
    (store offset=${KEY_BYTES + 4} $entry -1)))
  (local.set $held (load offset=${KEY_BYTES + 4} $entry))
  (store offset=${VALUES} (shl $row 2) $held)
  (if (lt_s $held 0) (then
    (store offset=${HOMES} (shl $row 2) (add $entry ${KEY_BYTES + 4}))
    (br $leave)))`,
);

export const SOURCE: string = SPLIT + INTEGERS + FLOATS + CODES;
