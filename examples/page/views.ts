/// <reference lib="dom" />
// Text from a file enters the page only as text nodes and attributes, never as markup.

import type { Answer, Bar, Field, Profile } from "./messages.ts";

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

function short(value: number): string {
  return value.toLocaleString(
    "en",
    Math.abs(value) < 100 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 1 },
  );
}

function percent(share: number): string {
  return `${100 * share}%`;
}

/** Bars that run left or right from zero. */
export function barChart(bars: readonly Bar[]): HTMLElement {
  const values = bars.map(({ value }) => Number.isFinite(value) ? value : 0);
  const low = Math.min(0, ...values), span = Math.max(0, ...values) - low || 1;
  const cells = bars.flatMap(({ label, value }, i) => {
    const bar = element("div", { className: "bar" });
    bar.style.marginLeft = percent((Math.min(0, values[i]) - low) / span);
    bar.style.width = percent(Math.abs(values[i]) / span);
    const amount = element(
      "span",
      { className: "number" },
      Number.isNaN(value) ? "–" : short(value),
    );
    return [element("span", { title: label }, label), element("div", {}, bar), amount];
  });
  return element("div", { className: "bars" }, ...cells);
}

function histogram(bars: readonly Bar[], range: readonly string[]): HTMLElement[] {
  const counts = bars.map(({ value }) => value), most = Math.max(...counts);
  const columns = counts.map((count) => {
    const bar = element("div", { className: "bar", title: `${short(count)} rows` });
    bar.style.height = count === 0 ? "0" : `max(1px, ${percent(count / most)})`;
    return bar;
  });
  const ariaLabel = `Rows in equal bins: ${counts.join(", ")}`;
  return [
    element("div", { className: "histogram", role: "img", ariaLabel }, ...columns),
    element("div", { className: "range quiet" }, ...range.map((end) => element("span", {}, end))),
  ];
}

export function columnCard({ name, type }: Field): HTMLElement {
  return element(
    "li",
    {},
    element("b", {}, name),
    " ",
    element("span", { className: "quiet" }, type),
  );
}

export function addProfile(card: Element, { missingShare, bars, range }: Profile): void {
  const share = missingShare === 0 ? "none" : `${short(+(100 * missingShare).toPrecision(3))}%`;
  card.lastElementChild!.append(`, ${share} missing`);
  card.append(...range ? histogram(bars, range) : [barChart(bars)]);
}

export function table({ fields, cells }: Answer): HTMLElement {
  const classOf = (i: number): string => fields[i].numeric ? "number" : "";
  const heads = fields.map(({ name, type }, i) =>
    element("th", { scope: "col", title: type, className: classOf(i) }, name)
  );
  const rows = cells.map((row) =>
    element(
      "tr",
      {},
      ...row.map((cell, i) =>
        element(
          "td",
          { className: `${classOf(i)} ${cell === null ? "missing" : ""}` },
          cell ?? "missing",
        )
      ),
    )
  );
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...heads)),
    element("tbody", {}, ...rows),
  );
}
