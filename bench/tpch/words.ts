// The word lists and the grammar of TPC-H's specification, section 4.2.2.

const list = (text: string): string[] => text.split(/,\s*/);

export const REGIONS = list("AFRICA, AMERICA, ASIA, EUROPE, MIDDLE EAST");
export const NATIONS = list(`ALGERIA, ARGENTINA, BRAZIL, CANADA, EGYPT, ETHIOPIA, FRANCE, GERMANY,
  INDIA, INDONESIA, IRAN, IRAQ, JAPAN, JORDAN, KENYA, MOROCCO, MOZAMBIQUE, PERU, CHINA, ROMANIA,
  SAUDI ARABIA, VIETNAM, RUSSIA, UNITED KINGDOM, UNITED STATES`);
export const REGION_OF_NATION = [..."0111403322442400012342331"].map(Number);
export const SEGMENTS = list("AUTOMOBILE, BUILDING, FURNITURE, MACHINERY, HOUSEHOLD");
export const PRIORITIES = list("1-URGENT, 2-HIGH, 3-MEDIUM, 4-NOT SPECIFIED, 5-LOW");
export const INSTRUCTIONS = list("DELIVER IN PERSON, COLLECT COD, NONE, TAKE BACK RETURN");
export const MODES = list("REG AIR, AIR, RAIL, SHIP, TRUCK, MAIL, FOB");
export const TYPE_SYLLABLES = [
  "STANDARD, SMALL, MEDIUM, LARGE, ECONOMY, PROMO",
  "ANODIZED, BURNISHED, PLATED, POLISHED, BRUSHED",
  "TIN, NICKEL, BRASS, STEEL, COPPER",
].map(list);
export const CONTAINER_SYLLABLES = [
  "SM, LG, MED, JUMBO, WRAP",
  "CASE, BOX, BAG, JAR, PKG, PACK, CAN, DRUM",
].map(list);
export const COLOURS = list(`almond, antique, aquamarine, azure, beige, bisque, black, blanched,
  blue, blush, brown, burlywood, burnished, chartreuse, chiffon, chocolate, coral, cornflower,
  cornsilk, cream, cyan, dark, deep, dim, dodger, drab, firebrick, floral, forest, frosted,
  gainsboro, ghost, goldenrod, green, grey, honeydew, hot, indian, ivory, khaki, lace, lavender,
  lawn, lemon, light, lime, linen, magenta, maroon, medium, metallic, midnight, mint, misty,
  moccasin, navajo, navy, olive, orange, orchid, pale, papaya, peach, peru, pink, plum, powder,
  puff, purple, red, rose, rosy, royal, saddle, salmon, sandy, seashell, sienna, sky, slate, smoke,
  snow, spring, steel, tan, thistle, tomato, turquoise, violet, wheat, white, yellow`);

/** Each capital letter stands for one of its alternatives. A repeated one is the more likely. */
const GRAMMAR: Readonly<Record<string, string[]>> = {
  S: list("N VT, N V PT, N V NT, N P V NT, N P V PT"),
  N: ["O", "J O", "J, J O", "D J O"],
  V: list("B, X B, B D, X B D"),
  P: ["R the N"],
  O: list(`${"packages, requests, accounts, deposits, ".repeat(8)}foxes, ideas, theodolites,
    pinto beans, instructions, dependencies, excuses, platelets, asymptotes, courts, dolphins,
    multipliers, sauternes, warthogs, frets, dinos, attainments, somas, patterns, forges, braids,
    hockey players, frays, warhorses, dugouts, notornis, epitaphs, pearls, tithes, waters, orbits,
    gifts, sheaves, depths, sentiments, decoys, realms, pains, grouches, escapades`),
  B: list(`sleep, wake, are, cajole, haggle, nag, use, boost, affix, detect, integrate, maintain,
    nod, was, lose, sublate, solve, thrash, promise, engage, hinder, print, x-ray, breach, eat, grow,
    impress, mold, poach, serve, run, dazzle, snooze, doze, unwind, kindle, play, hang, believe,
    doubt`),
  J: list(`${"special, pending, unusual, express, regular, final, ironic, even, ".repeat(4)}furious,
    sly, careful, blithe, quick, fluffy, slow, quiet, ruthless, thin, close, dogged, daring, brave,
    stealthy, permanent, enticing, idle, busy, bold, silent`),
  D: list(`sometimes, always, never, furiously, slyly, carefully, blithely, quickly, fluffily,
    slowly, quietly, ruthlessly, thinly, closely, doggedly, daringly, bravely, stealthily,
    permanently, enticingly, idly, busily, regularly, finally, ironically, evenly, boldly, silently`),
  R: list(`about, above, according to, across, after, against, along, alongside of, among, around,
    at, atop, before, behind, beneath, beside, besides, between, beyond, by, despite, during, except,
    for, from, in place of, inside, instead of, into, near, of, on, outside, over, past, since,
    through, throughout, to, toward, under, until, up, upon, without, with, within`),
  X: list(`do, may, might, shall, will, would, can, could, should, ought to, must, will have to,
    shall have to, could have to, should have to, must have to, need to, try to`),
  T: [".", ".", ".", ".", ";", ":", "?", "!", "--"],
};

/** A seeded source of whole numbers below a limit. */
function randomSource(): (limit: number) => number {
  let state = 1;
  return (limit) => (state = state * 48271 % 2147483647) % limit;
}

/** Sentences of the grammar, which comments are cut from. */
export function sentences(length: number): string {
  const below = randomSource();
  const expand = (text: string): string =>
    text.replace(/[A-Z]/g, (symbol) => expand(GRAMMAR[symbol][below(GRAMMAR[symbol].length)]));
  let text = "";
  while (text.length < length) text += expand("S ");
  return text.slice(0, length);
}

/** Random characters out of 64, which addresses are cut from. */
export function characters(length: number): string {
  const below = randomSource();
  const alphabet = "0123456789abcdefghijklmnopqrstuvwxyz ABCDEFGHIJKLMNOPQRSTUVWXYZ,";
  return Array.from({ length }, () => alphabet[below(alphabet.length)]).join("");
}
