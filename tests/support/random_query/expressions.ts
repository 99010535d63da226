import type { Random } from "../random.ts";
import { DUCK_TYPES } from "./database.ts";
import { ANY, type Form, ROW_FORMS } from "./forms.ts";
import { type Facts, type Field, type Kind, WORDS } from "./frames.ts";

/** An expression in both languages. */
export interface Term extends Facts {
  readonly js: string;
  readonly sql: string;
}

/** What a step may use. */
export interface Dice {
  readonly random: Random;
  /** `form` as it may be used here, or `undefined` if it may not. */
  permit(form: Form): Form | undefined;
}

const MOST_BITS: Partial<Record<Kind, number>> = { int: 52, i64: 62, u64: 64 };

export function termOf(field: Field): Term {
  return { ...field, js: `c.${field.name}`, sql: field.name };
}

/** An expression over `leaves` of one of `kinds`, up to `depth` operators deep. */
export function randomTerm(
  dice: Dice,
  leaves: readonly Term[],
  kinds: readonly Kind[],
  depth: number,
): Term | undefined {
  const made = depth > 0 ? applyForm(dice, ROW_FORMS, leaves, kinds, depth - 1) : undefined;
  if (made !== undefined) return made;
  const fitting = leaves.filter(({ kind }) => kinds.includes(kind));
  return fitting.length > 0 ? dice.random.pick(fitting) : undefined;
}

/** One of `forms` on operands up to `depth` deep. Each operator is as likely as another. */
export function applyForm(
  dice: Dice,
  forms: readonly Form[],
  leaves: readonly Term[],
  kinds: readonly Kind[] = ANY,
  depth = 1,
): Term | undefined {
  const { random } = dice,
    exact = { ...dice, permit: (form: Form) => exactOnly(dice.permit(form)) };
  const usable = forms.filter(({ kind, args }) =>
    kinds.includes(kind) && (args.length === 0 || leaves.some((leaf) => leaf.kind === args[0]))
  ).flatMap((form) => dice.permit(form) ?? []);
  const operators = [...Map.groupBy(usable, ({ js }) => js).values()];
  for (const choices of random.sample(operators, 4)) {
    const form = random.pick(choices);
    const args = form.args.map((kind, i) =>
      (i > 0 || form.args.length > 1) && random.chance(i > 0 ? 0.4 : 0.05)
        ? constant(random, kind)
        : randomTerm(exact, leaves, [kind], random.between(0, depth)) ?? constant(random, kind)
    );
    if (!args.every((arg) => arg !== undefined)) continue;
    const { kind, approximate } = form, most = MOST_BITS[kind];
    const bits = most ? (form.bits ?? Math.max)(...args.map((arg) => arg.bits)) : 0;
    if (most && bits > most) continue;
    const fill = (key: "js" | "sql"): string =>
      form[key].replace(/\$(\d)/g, (_, i) => args[i][key]);
    return { kind, bits, approximate, js: fill("js"), sql: typed(fill("sql"), kind) };
  }
}

function exactOnly(form: Form | undefined): Form | undefined {
  return form?.approximate ? undefined : form;
}

function typed(sql: string, kind: Kind): string {
  return `((${sql})::${DUCK_TYPES[kind]})`;
}

function constant(random: Random, kind: Kind): Term | undefined {
  const whole = random.pick([0, 1, 2, 3, 7, 100, 70_000]),
    signed = random.pick([whole, -1 - whole]);
  // Floats are not whole, so that they stay floats, and exact in an `f32`.
  const float = random.between(-8, 40) + 0.25, word = random.pick(WORDS), flag = random.chance(0.5);
  const day = `${random.between(1960, 2024)}-02-2${random.between(0, 8)}`;
  const spellings: Partial<Record<Kind, [js: string, text: unknown]>> = {
    bool: [`lit(${flag})`, flag],
    int: [`lit(${signed})`, signed],
    i64: [`lit(${signed}n)`, signed],
    u64: [`lit(${whole}n).cast("u64")`, whole],
    float: [`lit(${float})`, float],
    text: [`lit(${JSON.stringify(word)})`, word.replaceAll("'", "''")],
    date: [`lit("${day}").cast("date")`, day],
    timestamp: [`lit(new Date("${day}T09:30Z"))`, `${day} 09:30`],
  };
  if (spellings[kind] === undefined) return undefined;
  const [js, text] = spellings[kind];
  return {
    kind,
    bits: MOST_BITS[kind] ? Math.log2(whole + 2) : 0,
    js,
    sql: typed(`'${text}'`, kind),
  };
}
