import { quote, showValue } from "../../columns/show_value.ts";
import { attribute, unescaped, visit, type Visitor } from "./xml.ts";
import type { Archive } from "./zip.ts";

/** What a cell's format makes of its number. */
export type Shown = "number" | "date" | "timestamp" | "time" | "duration";

/** One sheet, and what its cells refer to. */
export interface Workbook {
  readonly sheet: string;
  readonly part: string;
  readonly texts: readonly string[];
  readonly styles: readonly Shown[];
  readonly from1904: boolean;
  /** Whether it counts a 29 February 1900, as Excel does and LibreOffice does not. */
  readonly hasLeapDay: boolean;
}

const [PROGRAM, ID, TYPE, TARGET, NAME, STATE, FROM_1904, FORMAT_ID, FORMAT_CODE] = [
  "appName",
  "[Ii]d",
  "Type",
  "Target",
  "name",
  "state",
  "date1904",
  "numFmtId",
  "formatCode",
].map(attribute);

/** The formats that a workbook uses by number alone, those of East Asian and Thai Excel among them. */
const BUILT_IN: readonly [first: number, last: number, Shown][] = [
  [14, 17, "date"],
  [18, 21, "time"],
  [22, 22, "timestamp"],
  [27, 31, "date"],
  [32, 35, "time"],
  [36, 36, "date"],
  [45, 45, "time"],
  [46, 46, "duration"],
  [47, 47, "time"],
  [50, 58, "date"],
  [71, 74, "date"],
];

function shownBy(code: string): Shown {
  const bare = code.replace(/"[^"]*"|[\\_*].|general/gi, "");
  if (/\[(h+|m+|s+)\]/i.test(bare)) return "duration";
  const letters = bare.replace(/\[[^[\]]*\]/g, ""), hasClock = /[hs]/i.test(letters);
  if (/[yd]/i.test(letters)) return hasClock ? "timestamp" : "date";
  return hasClock ? "time" : /m/i.test(letters) ? "date" : "number";
}

async function stylesIn(archive: Archive, part: string): Promise<Shown[]> {
  const own = new Map<number, Shown>(), styles: Shown[] = [];
  let section = "";
  await visit(archive, part, {
    open(name, attributes) {
      const id = Number(FORMAT_ID(attributes));
      if (name === "numFmts" || name.endsWith("Xfs") || name === "dxfs") section = name;
      if (name === "numFmt" && section === "numFmts") {
        own.set(id, shownBy(FORMAT_CODE(attributes) ?? ""));
      }
      if (name !== "xf" || section !== "cellXfs") return;
      styles.push(own.get(id) ?? BUILT_IN.find(([a, b]) => id >= a && id <= b)?.[2] ?? "number");
    },
  });
  return styles;
}

/** Joins the runs of a text, without the guide to its pronunciation. */
export class RichText implements Visitor {
  #text = "";
  #inGuide = false;

  open(name: string): void {
    if (name === "rPh") this.#inGuide = true;
  }

  close(name: string, text: string): void {
    if (name === "rPh") this.#inGuide = false;
    if (name === "t" && !this.#inGuide) this.#text += unescaped(text.replace(/\r\n?/g, "\n"));
  }

  take(): string {
    const text = this.#text;
    this.#text = "";
    return text;
  }
}

async function textsIn(archive: Archive, part: string): Promise<string[]> {
  const texts: string[] = [], runs = new RichText();
  await visit(archive, part, {
    open: (name) => runs.open(name),
    close: (name, text) => name === "si" ? texts.push(runs.take()) : runs.close(name, text),
  });
  return texts;
}

/** The parts that `part` refers to. `kind` is the last word of the relationship's type. */
async function linksOf(
  archive: Archive,
  part: string,
): Promise<{ id?: string; kind?: string; part: string }[]> {
  const list = part.replace(/[^/]*$/, "_rels/$&.rels"),
    links: Awaited<ReturnType<typeof linksOf>> = [];
  if (!archive.has(list)) return links;
  await visit(archive, list, {
    open(name, attributes) {
      const target = name === "Relationship" &&
        URL.parse(TARGET(attributes) ?? "", `file:///${part}`);
      const kind = TYPE(attributes)?.split("/").at(-1);
      if (target) links.push({ id: ID(attributes), kind, part: target.pathname.slice(1) });
    },
  });
  return links;
}

/** The sheet that is named, or numbered from 1; by default the first that is not hidden. */
export async function workbookOf(archive: Archive, wanted?: string | number): Promise<Workbook> {
  const main = (await linksOf(archive, "")).find(({ kind }) => kind === "officeDocument")?.part;
  if (!main?.endsWith(".xml")) {
    throw new SyntaxError(
      `Cannot read ${archive.label}: it is a zip archive with no .xlsx workbook in it, as an .ods ` +
        "or .xlsb file is. Save it as .xlsx",
    );
  }
  const links = await linksOf(archive, main), parts = new Map(links.map((of) => [of.id, of]));
  const sheets: { sheet: string; part: string; hidden: boolean }[] = [];
  let from1904 = false, hasLeapDay = true;
  await visit(archive, main, {
    open(name, attributes) {
      if (name === "workbookPr") from1904 ||= /^(1|true)$/.test(FROM_1904(attributes) ?? "");
      if (name === "fileVersion") hasLeapDay = PROGRAM(attributes) !== "Calc";
      const link = name === "sheet" && parts.get(ID(attributes));
      if (!link || link.kind !== "worksheet") return;
      const hidden = /hidden/i.test(STATE(attributes) ?? "");
      sheets.push({ sheet: NAME(attributes) ?? "", part: link.part, hidden });
    },
  });
  if (sheets.length === 0) throw new SyntaxError(`Cannot read ${archive.label}: it has no sheets`);
  const chosen = typeof wanted === "number"
    ? sheets[wanted - 1]
    : sheets.find(({ sheet, hidden }) => wanted === undefined ? !hidden : sheet === wanted);
  if (chosen === undefined) {
    const known = sheets.map(({ sheet }) => quote(sheet)).join(", ");
    throw new RangeError(
      `Cannot read ${archive.label}: it has no sheet ${showValue(wanted ?? "that shows")}. Its ` +
        `sheets${typeof wanted === "number" ? ", numbered from 1," : ""} are ${known}`,
    );
  }
  const [texts, styles] = ["sharedStrings", "styles"].map((of) =>
    links.find(({ kind }) => kind === of)?.part
  );
  return {
    ...chosen,
    from1904,
    hasLeapDay,
    texts: texts && archive.has(texts) ? await textsIn(archive, texts) : [],
    styles: styles && archive.has(styles) ? await stylesIn(archive, styles) : [],
  };
}
