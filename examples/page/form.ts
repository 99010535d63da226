/// <reference lib="dom" />

import { AGGREGATES, type Field, type Question, TESTS } from "./messages.ts";
import { byId, element } from "./views.ts";

type Control = HTMLSelectElement | HTMLInputElement;

let fields: readonly Field[] = [];

function select(ariaLabel: string, choices: readonly (readonly string[])[]): HTMLSelectElement {
  return element(
    "select",
    { ariaLabel },
    ...choices.map(([value, text]) => new Option(text, value)),
  );
}

function columnSelect(label: string, first?: Field): HTMLSelectElement {
  const control = select(label, fields.map(({ name }) => [name, name]));
  if (first) control.value = first.name;
  return control;
}

const ROWS = {
  filter(): Control[] {
    const test = select("Test", Object.entries(TESTS)),
      value = element("input", { ariaLabel: "Value" });
    test.onchange = () => value.hidden = test.value.startsWith("is");
    return [columnSelect("Column to filter"), test, value];
  },
  key:
    (): Control[] => [columnSelect("Column to group by", fields.find(({ numeric }) => !numeric))],
  measure: (): Control[] => [
    select("Aggregate", AGGREGATES.map((name) => [name, name])),
    columnSelect("Column to aggregate", fields.find(({ numeric }) => numeric)),
  ],
};
const KINDS = Object.keys(ROWS) as (keyof typeof ROWS)[];

export function addRow(kind: keyof typeof ROWS): Control {
  const controls = ROWS[kind](), remove = element("button", { type: "button" }, "Remove");
  const row = element("li", {}, ...controls, remove);
  remove.onclick = () => {
    row.remove();
    byId(`add-${kind}`).focus();
  };
  byId(`${kind}s`).append(row);
  return controls[0];
}

export function resetForm(given: readonly Field[]): void {
  fields = given;
  for (const kind of KINDS) {
    byId(`${kind}s`).replaceChildren();
    byId(`add-${kind}`).onclick = () => addRow(kind).focus();
  }
}

export function readForm(): Question {
  const rows = (id: string): string[][] =>
    Array.from(
      byId(id).children,
      (row) => Array.from(row.querySelectorAll<Control>("select, input"), ({ value }) => value),
    );
  return {
    filters: rows("filters").map(([column, test, value]) => ({ column, test, value })),
    keys: rows("keys").flat(),
    measures: rows("measures").map(([aggregate, column]) => ({ aggregate, column })),
    engine: byId<Control>("engine").value,
  } as Question;
}
