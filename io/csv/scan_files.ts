import { host } from "../../platform/host.ts";
import { listFiles, statOf } from "../dataset/files.ts";
import { Partitions } from "../dataset/partitions.ts";
import { isLocal, labelOf, plainFileOf, type Rereadable } from "../source.ts";
import { inputOf, readPart } from "./input.ts";
import { type CsvFile, layoutOf } from "./layout.ts";
import { describedTypes } from "./selection.ts";
import type { Settings } from "./settings.ts";

/** The files of a scan, with their first lines understood. */
export interface ScanFiles {
  readonly files: readonly CsvFile[];
  readonly partitions: Partitions;
  /** Throws if a local file is no longer the one whose header, size and types were found. */
  checkUnchanged(): void;
}

const KIND = { name: ".csv", holds: (path: string) => /\.(?:csv|tsv)(?:\.gz)?$/i.test(path) };

/** The files that `paths` name, as themselves, as folders or as globs. */
export async function openFiles(
  paths: readonly Rereadable[],
  settings: Settings,
): Promise<ScanFiles> {
  const listed = listFiles(paths, KIND), files: CsvFile[] = [];
  let heading: Uint8Array | undefined;
  for (const { path } of listed) {
    settings.signal?.throwIfAborted();
    const like = heading && likeFile(path, files[0], heading);
    files.push(
      like ??
        await layoutOf(await inputOf(path, settings.encoding, false, settings.signal), settings),
    );
    const [{ input, start, names }] = files;
    if (files.length === 1 && input.path && settings.header === true && names.length > 1) {
      heading = readPart(input, 0, start);
      if (heading.at(-1) !== files[0].dialect.newline) heading = undefined;
    }
  }
  const described = await describedTypes(settings) ?? [];
  const stamps = files.map(stampOf);
  return {
    files,
    partitions: new Partitions(listed, new Map([...described, ...settings.types])),
    checkUnchanged(): void {
      const changed = files.find((file, i) => stampOf(file) !== stamps[i]);
      if (changed === undefined) return;
      throw new Error(`Cannot read ${changed.input.label}: it has changed since scanCsv`);
    },
  };
}

/** A file that begins with the very `heading` of `first` has its layout, and needs no search. */
function likeFile(path: Rereadable, first: CsvFile, heading: Uint8Array): CsvFile | undefined {
  const source = plainFileOf(path), info = source === undefined ? undefined : statOf(source);
  if (!info?.isFile || info.size < heading.length) return undefined;
  const { size } = info, place = { source: source!, path: String(source), size, storedSize: size };
  const input = { ...first.input, label: labelOf(path), ...place };
  const same = readPart(input, 0, heading.length).every((byte, i) => byte === heading[i]);
  return same ? { ...first, input, sample: [], sampledWhole: false } : undefined;
}

function stampOf({ input: { source } }: CsvFile): string | undefined {
  if (source instanceof Uint8Array || source instanceof Blob || !isLocal(source)) return undefined;
  const { size, mtime } = host.files.statSync(source);
  return `${size} ${mtime?.getTime()}`;
}
