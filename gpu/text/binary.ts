import type { TextFunction } from "./function.ts";
import { rewriteTexts } from "./rewrite.ts";

/** `change` emits for the character in `word`. A piece has the characters that start in it. */
function byCharacter(label: string, change: string): TextFunction {
  const code = /* wgsl */ `
fn rewrite(p: Piece) {
  for (var at = p.lo; at < p.hi; at++) {
    var word = text_word(at);
    if (!starts_point(word)) { continue; }
    ${change}
  }
}`;
  return async (job, _, cases) => ({
    values: await rewriteTexts(job, await cases.subject(), () => ({ label, code })),
  });
}

export const encode: TextFunction = byCharacter(
  "make binary of text",
  /* wgsl */ `if ((word & 0xe0ffu) == 0xa0edu) { word = 0xbdbfefu; }
    for (var left = point_size(word); left > 0u; left--) {
      let wide = 0x80c0u | ((word >> 6u) & 3u) | ((word & 63u) << 8u);
      if ((word & 128u) == 0u) { emit(word, 1u); } else { emit(wide, 2u); }
      word >>= 8u;
    }`,
);

export const decode: TextFunction = byCharacter("make text of binary", "emit(point_of(word), 1u);");
