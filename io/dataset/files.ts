import { compareText } from "../../columns/text/compare.ts";
import type { FileInfo } from "../../platform/contract.ts";
import { host } from "../../platform/host.ts";
import { isLocal, locate, type Rereadable } from "../source.ts";
import { isHidden, pathsMatching, SEPARATOR, WILDCARD } from "./glob.ts";

/** One file of a data set. */
export interface DataFile {
  readonly path: Rereadable;
  /** The folders on the way to it that may name partitions, such as `year=2024`. */
  readonly folders: readonly string[];
}

/** Tells a format's files from whatever else a folder holds. */
export interface FileKind {
  /** As messages name it, such as `.parquet`. */
  readonly name: string;
  holds(path: string): boolean;
}

/**
 * The files that `given` names, in order. A folder stands for the files of `kind` anywhere under
 * it, and a glob for what it matches, each by name. Anything else is passed on as it is, since
 * opening it says best what is wrong.
 */
export function listFiles(
  given: readonly Rereadable[],
  kind: FileKind,
): DataFile[] {
  const lists: DataFile[][] = [];
  for (const each of given) {
    if (each instanceof Blob) {
      lists.push([{ path: each, folders: [] }]);
      continue;
    }
    const location = locate(each);
    const info = isLocal(location) ? statOf(location) : undefined;
    if (info?.isDirectory) {
      const folder = typeof location === "string" ? location : host.pathOf(location);
      const files = [...filesUnder(folder, [], kind, [])];
      if (files.length === 0) throw nothingFound(folder, `the folder holds no ${kind.name} file`);
      lists.push(files);
    } else if (info === undefined && typeof location === "string" && WILDCARD.test(location)) {
      lists.push(filesMatching(location, kind));
    } else {
      lists.push([{ path: location, folders: [] }]);
    }
  }
  return lists.flat();
}

/** `undefined` if there is nothing to be seen at `path`. */
export function statOf(path: string | URL): FileInfo | undefined {
  try {
    return host.files.statSync(path);
  } catch {
    return undefined;
  }
}

/** `above` identifies the folders on the way here, since a link may lead back to one. */
function* filesUnder(
  folder: string,
  folders: readonly string[],
  kind: FileKind,
  above: readonly string[],
): Generator<DataFile> {
  // Finding the real path would need leave to read the current folder too.
  const { ino, mtime } = host.files.statSync(folder);
  const identity = ino ? `${ino} ${mtime?.getTime()}` : host.files.realPathSync(folder);
  if (above.includes(identity)) return;
  const entries = [...host.files.readDirSync(folder)].sort((a, b) => compareText(a.name, b.name));
  for (const { name, isDirectory, isSymlink } of entries) {
    if (isHidden(name)) continue;
    const path = folder.endsWith("/") ? folder + name : `${folder}/${name}`;
    if (isSymlink ? statOf(path)?.isDirectory : isDirectory) {
      yield* filesUnder(path, [...folders, name], kind, [...above, identity]);
    } else if (kind.holds(path)) {
      yield { path, folders };
    }
  }
}

function filesMatching(glob: string, kind: FileKind): DataFile[] {
  const files = new Map<string, DataFile>();
  for (const path of [...pathsMatching(glob)].sort(compareText)) {
    const names = path.split(SEPARATOR), info = statOf(path);
    if (info?.isDirectory) {
      for (const file of filesUnder(path, names, kind, [])) files.set(file.path as string, file);
    } else if (info !== undefined && (!glob.endsWith("*") || kind.holds(path))) {
      files.set(path, { path, folders: names.slice(0, -1) });
    }
  }
  if (files.size === 0) throw nothingFound(glob, "no file matches it");
  return [...files.values()];
}

function nothingFound(path: string, state: string): Error {
  return host.fault("NotFound", `Cannot scan ${path}: ${state}`);
}
