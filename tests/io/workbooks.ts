import { Buffer } from "node:buffer";
import { crc32, deflateRawSync } from "node:zlib";

/** A zip file. `sizes` are what its list claims that some parts unpack to. */
export function zip(parts: Record<string, string>, sizes: Record<string, number> = {}): Uint8Array {
  const bodies: Buffer[] = [], list: Buffer[] = [];
  const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  let at = 0;
  for (const [path, text] of Object.entries(parts)) {
    const name = Buffer.from(path), data = Buffer.from(text), packed = deflateRawSync(data);
    const shared = Buffer.concat([
      Buffer.of(20, 0, 0, 0, 8, 0),
      words(0, crc32(data), packed.length, sizes[path] ?? data.length, name.length),
    ]);
    bodies.push(words(0x04034b50), shared, name, packed);
    list.push(words(0x02014b50), Buffer.of(20, 0), shared, Buffer.alloc(10), words(at), name);
    at += 30 + name.length + packed.length;
  }
  const listed = Buffer.concat(list), counts = Object.keys(parts).length * 0x10001;
  const end = words(0x06054b50, 0, counts, listed.length, at);
  return new Uint8Array(Buffer.concat([...bodies, listed, end, Buffer.alloc(2)]));
}

const FORMATS = { date: 14, stamp: 164, time: 20, hours: 165, money: 166 };

/** A number under a format. */
export const shown = (format: keyof typeof FORMATS, value: number) => ({
  xml: ` s="${Object.keys(FORMATS).indexOf(format) + 1}"><v>${value}</v>`,
});

/** `xml` is the rest of a cell's start tag, and its content. */
type Value = string | number | boolean | null | { xml: string };

/** The parts of a workbook, as Excel writes them. */
export function partsOf(sheets: Record<string, Value[][]>, settings = ""): Record<string, string> {
  const texts: string[] = [], names = Object.keys(sheets);
  const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const contentOf = (value: NonNullable<Value>) =>
    typeof value === "object"
      ? value.xml
      : typeof value === "string"
      ? ` t="s"><v>${texts.push(`<si><t xml:space="preserve">${escaped(value)}</t></si>`) - 1}</v>`
      : ` t="${typeof value === "number" ? "n" : "b"}"><v>${+value}</v>`;
  const rowOf = (values: Value[], row: number) =>
    `<row r="${row + 1}">${
      values.map((value, i) =>
        `<c r="${String.fromCharCode(65 + i)}${row + 1}"${
          value === null ? "/>" : `${contentOf(value)}</c>`
        }`
      ).join("")
    }</row>`;
  const links = (...targets: string[][]) =>
    `<Relationships>${
      targets.map(([type, to], i) =>
        `<Relationship Id="r${i}" Type="relationships/${type}" Target="${to}"/>`
      ).join("")
    }</Relationships>`;
  return {
    "[Content_Types].xml": "<Types/>",
    "_rels/.rels": links(["officeDocument", "xl/workbook.xml"]),
    "xl/workbook.xml": `<?xml version="1.0"?>\n<workbook><workbookPr ${settings}/><sheets>${
      names.map((name, i) => `<sheet name="${escaped(name)}" sheetId="${i + 1}" r:id="r${i}"/>`)
        .join("")
    }</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": links(
      ...names.map((_, i) => ["worksheet", `worksheets/sheet${i + 1}.xml`]),
      ["sharedStrings", "/xl/sharedStrings.xml"],
      ["styles", "styles.xml"],
    ),
    ...Object.fromEntries(names.map((name, i) => [
      `xl/worksheets/sheet${i + 1}.xml`,
      `<worksheet><sheetData>${sheets[name].map(rowOf).join("")}</sheetData></worksheet>`,
    ])),
    "xl/sharedStrings.xml": `<sst>${texts.join("")}</sst>`,
    "xl/styles.xml":
      `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="yyyy\\-mm\\-dd hh:mm"/>
      <numFmt numFmtId="165" formatCode="[h]:mm"/>
      <numFmt numFmtId="166" formatCode="[>0]0.0 &quot;days&quot;;[Red]\\m0"/></numFmts>
      <cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs>${
        [0, ...Object.values(FORMATS)].map((id) => `<xf numFmtId="${id}"/>`).join("")
      }</cellXfs></styleSheet>`,
  };
}

export const workbook = (...args: Parameters<typeof partsOf>) => zip(partsOf(...args));
