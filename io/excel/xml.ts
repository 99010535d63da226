import type { Archive } from "./zip.ts";

// As much of XML as a workbook needs. No document type is read, so no entity is ever defined.

/** Told of elements by their names without prefixes. `text` is what stands just before the end tag. */
export interface Visitor {
  open?(name: string, attributes: string): void;
  close?(name: string, text: string): void;
}

const TAG = /<(\/?)(?:[\w.-]+:)?([\w.-]+)([\s/](?:[^<>"']|"[^<"]*"|'[^<']*')*)?>/g;
const SECTION = /<!\[CDATA\[([^]*?)(\]\]>|$)|<!--[^]*?(-->|$)/g;
const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };
/** Excel's cells hold 32,767 characters. */
const LONGEST_TEXT = 2 ** 22;

/** Text with its entities, and Excel's own `_x000D_`, as characters. */
export function unescaped(text: string): string {
  if (!text.includes("&") && !text.includes("_x")) return text;
  return text.replace(
    /&(lt|gt|amp|quot|apos);|&#(\d{1,7}|x[\da-fA-F]{1,6});|_(x[\da-fA-F]{4})_/g,
    (whole, name, point, unit) => {
      const code = Number(`0${point ?? unit}`);
      return name ? ENTITIES[name] : code > 0x10ffff ? whole : String.fromCodePoint(code);
    },
  );
}

/** A function that finds one attribute among a tag's. */
export function attribute(name: string): (attributes: string) => string | undefined {
  const pattern = new RegExp(`[\\s:]${name}\\s*=\\s*(?:"([^"]*)"|'([^']*)')`);
  return (attributes) => {
    const found = pattern.exec(attributes);
    return found ? unescaped(found[1] ?? found[2]) : undefined;
  };
}

/** Shows `visitor` each element of a part, and holds only a piece of it at a time. */
export async function visit(archive: Archive, part: string, visitor: Visitor): Promise<void> {
  let rest = "", depth = 0;
  for await (const piece of archive.text(part)) {
    let xml = rest + piece, unfinished = "", end = 0;
    if (xml.includes("<!")) {
      xml = xml.replace(SECTION, (whole, data = "", dataEnd, commentEnd) => {
        if (dataEnd || commentEnd) return data.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
        unfinished = whole;
        return "";
      });
    }
    const tags = new RegExp(TAG);
    for (let tag = tags.exec(xml); tag !== null; tag = tags.exec(xml)) {
      const name = tag[2], attributes = tag[3] ?? "";
      if (tag[1] === "") {
        depth++;
        visitor.open?.(name, attributes);
      }
      if (tag[1] !== "" || attributes.endsWith("/")) {
        depth--;
        visitor.close?.(name, tag[1] === "" ? "" : xml.slice(end, tag.index));
      }
      end = tags.lastIndex;
    }
    rest = xml.slice(end) + unfinished;
    if (rest.length > LONGEST_TEXT) throw archive.damaged("it has a text of over 4 MiB");
  }
  if (depth !== 0) throw archive.damaged("a part ends inside an element");
}
