import { isFloat, isInteger, type ScalarType } from "../../columns/types.ts";
import { type Decimal, typeOfKinds } from "./kinds.ts";
import type { Sighting } from "./parse_block.ts";
import { DATE_STYLES, NUMBER_STYLES, Style } from "./spellings.ts";
import type { Survey } from "./survey.ts";

// The rules that take a column from its survey to its style and type.

export type Choice<Place> =
  | { readonly style: Style; readonly type: ScalarType }
  /** A cell with two values, under styles that each read the whole column. */
  | { readonly doubt: Place; readonly styles: readonly Style[] };

/** What the rest of the file says of the decimal mark. */
export interface Marks {
  /** The mark that goes with the delimiter. */
  readonly usual: Decimal;
  /** Whether some column can be read only with a point, and whether one only with a comma. */
  readonly point: boolean;
  readonly comma: boolean;
}

/** The styles that a column of `type` may be in, best first. */
export function stylesOfType(type: ScalarType): readonly Style[] {
  if (type === "date" || type === "timestamp") return DATE_STYLES;
  if (type === "bool") return [Style.Boolean];
  return isInteger(type) || isFloat(type) ? NUMBER_STYLES : [];
}

/** Those of `styles` that read every cell. */
export function fitting(survey: Survey, styles: readonly Style[]): Style[] {
  return styles.filter((style) => survey.kinds[style] && !survey.first.has(`misfit ${style}`));
}

export function marksOf(surveys: readonly Survey[], usual: Decimal): Marks {
  const only = surveys.map((survey) => fitting(survey, NUMBER_STYLES))
    .filter((styles) => styles.length === 1).flat();
  return { usual, point: only.includes(Style.Point), comma: only.includes(Style.Comma) };
}

/** The first number in another unit than those before. A bare number goes with any one currency. */
export function strayUnit<Place extends Sighting>({ first }: Survey<Place>): Place | undefined {
  const units = [...first].filter(([finding]) => finding.startsWith("unit "));
  return units.filter(([finding]) => finding !== "unit " || first.has("unit %"))[1]?.[1];
}

/** How to read a column whose type is not given; `undefined` if it is text. */
export function chooseUntyped<Place extends Sighting>(
  survey: Survey<Place>,
  marks: Marks,
): Choice<Place> | undefined {
  if (survey.first.has("too fine") || strayUnit(survey)) return undefined;
  for (const family of [[Style.Format], NUMBER_STYLES, DATE_STYLES, [Style.Boolean]]) {
    const styles = fitting(survey, family);
    // Only a given type makes a date of a number.
    if (styles.length === 0 || family === DATE_STYLES && survey.first.has("serial")) continue;
    // Leading zeros and very long numbers are identifiers in any style.
    if (typeOfKinds(survey.kinds[styles[0]]) === "string") return undefined;
    return chooseAmong(survey, styles, marks);
  }
}

/** How to read a column of `type`. If no style reads it all, the one that gets furthest. */
export function chooseTyped<Place extends Sighting & { readonly rank: number }>(
  survey: Survey<Place>,
  type: ScalarType,
  marks: Marks,
): Choice<Place> {
  const family = stylesOfType(type), styles = fitting(survey, family);
  if (styles.length > 0) return chooseAmong(survey, styles, marks, type);
  return { style: furthest(survey, family), type };
}

/** The style whose first misfit comes last. */
export function furthest(
  { first }: Survey<Sighting & { readonly rank: number }>,
  styles: readonly Style[],
): Style {
  const reach = (style: Style): number => first.get(`misfit ${style}`)?.rank ?? Infinity;
  return styles.reduce((best, style) => reach(style) > reach(best) ? style : best);
}

function chooseAmong<Place extends Sighting>(
  survey: Survey<Place>,
  styles: readonly Style[],
  marks: Marks,
  type?: ScalarType,
): Choice<Place> {
  const doubt = styles.flatMap((a) => styles.map((b) => survey.first.get(`differs ${a} ${b}`)))
    .find((cell) => cell !== undefined);
  let style: Style | undefined = styles[0];
  if (doubt !== undefined) {
    style = style === Style.Point ? markStyle(doubt.text, marks, type) : undefined;
    if (style === undefined) return { doubt, styles };
  }
  return { style, type: type ?? typeOfKinds(survey.kinds[style])! };
}

/** The style of a column of numbers like `1,234` or `1.234`, if the rest of the file decides it. */
function markStyle(text: string, marks: Marks, type?: ScalarType): Style | undefined {
  const { usual, point, comma } = marks;
  if (point && !comma) return Style.Point;
  if (usual === ".") {
    if (text.includes(".")) return comma && !point ? undefined : Style.Point;
    if (!comma && type !== undefined && isInteger(type)) return Style.Point;
  }
  return comma && !point && usual !== "." ? Style.Comma : undefined;
}
