import type { FileInfo, OpenFile, OpenOptions } from "../platform/contract.ts";
import { host } from "../platform/host.ts";

export type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

const WRITE_BITS = 0o222, MODE_BITS = 0o7777;

function unlessAbsent(error: unknown): undefined {
  if (!host.isFault(error, "NotFound")) throw error;
}

/** What is at `path` now, through any links, as far as the script is allowed to see. */
export async function statOf(path: string): Promise<FileInfo | undefined> {
  return host.may("read", path) ? await host.files.stat(path).catch(unlessAbsent) : undefined;
}

function folderOf(path: string): string {
  return path.replace(host.os === "windows" ? /[^/\\]*$/ : /[^/]*$/, "");
}

/** Where the links from `path` end, which need not exist. `statOf` has ruled out a circle. */
async function followLinks(path: string): Promise<string> {
  while (host.may("read", path) && (await host.files.lstat(path).catch(unlessAbsent))?.isSymlink) {
    const next = await host.files.readLink(path);
    path = /^([/\\]|[a-z]:[/\\])/i.test(next) ? next : folderOf(path) + next;
  }
  return path;
}

function readOnly(path: string): Error {
  return host.fault("PermissionDenied", `Cannot write ${path}: it or its folder is read-only`);
}

function openWritable(path: string, options?: OpenOptions): Promise<OpenFile> {
  return host.files.open(path, { write: true, ...options }).catch((error) => {
    if (host.isFault(error, "PermissionDenied")) throw readOnly(path);
    unlessAbsent(error);
    throw noFolder(path);
  });
}

function noFolder(path: string): Error {
  return host.fault("NotFound", `Cannot write ${path}: its folder does not exist`);
}

async function writeAll(file: OpenFile, chunks: Chunks, signal?: AbortSignal): Promise<void> {
  for await (const chunk of chunks) {
    signal?.throwIfAborted();
    for (let at = 0; at < chunk.length;) at += await file.write(chunk.subarray(at));
  }
}

async function overwrite(path: string, chunks: Chunks): Promise<void> {
  using file = await openWritable(path, { create: true, truncate: true });
  await writeAll(file, chunks);
}

/** Gives `draft` the owner and mode of `old`. False if a rename would lose those, or a hard link. */
async function takesPlaceOf(draft: string, old: FileInfo): Promise<boolean> {
  if ((old.nlink ?? 1) > 1) return false;
  if (host.os === "windows") return true;
  try {
    const { uid, gid } = await host.files.stat(draft);
    if (uid !== old.uid || gid !== old.gid) await host.files.chown(draft, old.uid, old.gid);
    await host.files.chmod(draft, old.mode! & MODE_BITS);
    return true;
  } catch {
    return false;
  }
}

/** Writes the file at `path`, which is `old` now, so that a failure leaves that whole. */
export async function replaceFile(
  path: string,
  old: FileInfo | undefined,
  chunks: Chunks,
  signal?: AbortSignal,
): Promise<void> {
  // A rename asks nothing of the old file. Even root is to leave a read-only one alone.
  if (!((old?.mode ?? WRITE_BITS) & WRITE_BITS)) throw readOnly(path);
  if (old) (await openWritable(path)).close();
  const destination = await followLinks(path);
  // The draft's name is short, since the file's own may be as long as a name can be.
  const draft = `${folderOf(destination)}.lacuna-${crypto.randomUUID().slice(0, 8)}.tmp`;
  const mayRename = [draft, destination].every((it) =>
    host.may("read", it) && host.may("write", it)
  );
  const options = { write: true, createNew: true, mode: old && 0o600 };
  const file = mayRename && await host.files.open(draft, options).catch((error) => {
    if (host.isFault(error, "PermissionDenied")) return undefined;
    unlessAbsent(error);
    throw noFolder(path);
  });
  if (!file) {
    // The old file then survives any failure but the disk's own.
    const whole = await Array.fromAsync(chunks);
    signal?.throwIfAborted();
    return await overwrite(path, whole);
  }
  try {
    await writeAll(file, chunks, signal).then(() => file.syncData()).finally(() => file.close());
    if (!old || await takesPlaceOf(draft, old)) return await host.files.rename(draft, destination);
    await overwrite(path, (await host.files.open(draft)).readable);
  } finally {
    await host.files.remove(draft).catch(() => {});
  }
}
