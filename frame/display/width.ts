import { eastAsianWidth } from "get-east-asian-width";

let segmenter: Intl.Segmenter | undefined;

/**
 * The number of terminal cells that a line of text takes. `string-width` does the same from the same
 * table, but compiling its patterns would double every script's start-up.
 */
export function widthOf(text: string): number {
  if (/^[ -~…]*$/.test(text)) return text.length;
  let width = 0;
  for (const { segment } of (segmenter ??= new Intl.Segmenter()).segment(text)) {
    if (/^[\p{Mn}\p{Me}\p{Cf}]+$/u.test(segment)) continue;
    const isPicture = /^\p{Emoji_Presentation}|\ufe0f/u.test(segment);
    width += isPicture ? 2 : eastAsianWidth(segment.codePointAt(0)!);
  }
  return width;
}
