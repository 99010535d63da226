/** A number as a spreadsheet shows it, spelt again for `parseScalar` under each decimal mark. */
export interface SpeltNumber {
  readonly point: string | undefined;
  readonly comma: string | undefined;
  /** A currency sign, `%` or nothing. */
  readonly unit: string;
}

const PARTS = /^([^\d.,]*)([.,]?\d(?:[\d.,' ]*[\d.,])?)([eE][+-]?\d+)?([^\d.,]*)$/;
/** By what stands round the digits, less any unit. */
const SIGNS = new Map([["#", ""], ["+#", "+"], ["-#", "-"], ["#-", "-"], ["(#)", "-"]]);

/** Digits with no groups, in groups of three, or in India's groups of two and then three. */
function digitsPattern(mark: string, group: string): RegExp {
  const threes = `[1-9]\\d{0,2}([${group}' ])\\d{3}(?:\\2\\d{3})*`;
  const indian = `[1-9]\\d?(?:[${group}]\\d\\d)+[${group}]\\d{3}`;
  return new RegExp(`^(\\d*|${threes}${group === "," ? `|${indian}` : ""})(?:[${mark}](\\d*))?$`);
}

const WITH_POINT = digitsPattern(".", ","), WITH_COMMA = digitsPattern(",", ".");

/** Reads `1,072.25`, `1 072,25`, `(70.5)`, `70.5-`, `$5` and `12%`, which is 0.12. */
export function spellNumber(text: string): SpeltNumber | undefined {
  const parts = PARTS.exec(text);
  if (parts === null) return undefined;
  const [, before, digits, exponent = "", after] = parts;
  const frame = `${before}#${after}`.replaceAll(" ", "");
  const unit = /\p{Sc}|%/u.exec(frame)?.[0] ?? "", sign = SIGNS.get(frame.replace(unit, ""));
  if (sign === undefined || (unit === "%" && exponent !== "")) return undefined;
  // That is a phone number.
  if (sign === "+" && digits.includes(" ")) return undefined;
  const under = (pattern: RegExp): string | undefined => {
    const found = pattern.exec(digits);
    if (found === null) return undefined;
    const whole = found[1].replace(/\D/g, ""), fraction = found[3];
    const power = unit === "%" ? "e-2" : exponent;
    return sign + whole + (fraction === undefined ? "" : `.${fraction}`) + power;
  };
  const point = under(WITH_POINT), comma = under(WITH_COMMA);
  return point === undefined && comma === undefined ? undefined : { point, comma, unit };
}
