import type { Table } from "../../columns/column_data.ts";
import { type GridColumn, gridOf } from "./grid.ts";

/** A notebook would also typeset what stands between dollar signs, unless a class forbids it. */
const PLAIN_TEXT = "tex2jax_ignore mathjax_ignore";

function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => {
    return { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" }[character] ?? "&#39;";
  });
}

/** The same cells as the printed table, for a notebook. */
export function tableHtml(kind: string, table: Table): string {
  const { title, columns, footer } = gridOf(kind, table);
  const row = (tag: "th" | "td", content: (column: GridColumn) => string): string => {
    const cells = columns.map((column) =>
      `<${tag} style="text-align:${column.numeric ? "right" : "left"}">${content(column)}</${tag}>`
    );
    return `<tr>${cells.join("")}</tr>`;
  };
  const head = row("th", ({ name }) => escapeHtml(name)) +
    row("td", ({ type }) => `<small>${escapeHtml(type)}</small>`);
  const body = (columns[0]?.cells ?? []).map((_, i) =>
    row("td", ({ cells }) => cells[i] === null ? "<i>null</i>" : escapeHtml(cells[i]))
  );
  const caption = footer === undefined ? title : `${title} (${footer})`;
  return `<table class="${PLAIN_TEXT}"><caption>${caption}</caption><thead>${head}</thead>` +
    `<tbody>${body.join("")}</tbody></table>`;
}
