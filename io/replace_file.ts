export type Chunks = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

const WRITE_BITS = 0o222, MODE_BITS = 0o7777;

function isAllowed(name: "read" | "write", path: string): boolean {
  return Deno.permissions.querySync({ name, path }).state === "granted";
}

function unlessAbsent(error: unknown): undefined {
  if (!(error instanceof Deno.errors.NotFound)) throw error;
}

/** What is at `path` now, through any links, as far as the script is allowed to see. */
export async function statOf(path: string): Promise<Deno.FileInfo | undefined> {
  return isAllowed("read", path) ? await Deno.stat(path).catch(unlessAbsent) : undefined;
}

function folderOf(path: string): string {
  return path.replace(Deno.build.os === "windows" ? /[^/\\]*$/ : /[^/]*$/, "");
}

/** Where the links from `path` end, which need not exist. `statOf` has ruled out a circle. */
async function followLinks(path: string): Promise<string> {
  while (isAllowed("read", path) && (await Deno.lstat(path).catch(unlessAbsent))?.isSymlink) {
    const next = await Deno.readLink(path);
    path = /^([/\\]|[a-z]:[/\\])/i.test(next) ? next : folderOf(path) + next;
  }
  return path;
}

function readOnly(path: string): Error {
  return new Deno.errors.PermissionDenied(`Cannot write ${path}: it or its folder is read-only`);
}

function openWritable(path: string, options?: Deno.OpenOptions): Promise<Deno.FsFile> {
  return Deno.open(path, { write: true, ...options }).catch((error) => {
    if (error instanceof Deno.errors.PermissionDenied) throw readOnly(path);
    unlessAbsent(error);
    throw noFolder(path);
  });
}

function noFolder(path: string): Error {
  return new Deno.errors.NotFound(`Cannot write ${path}: its folder does not exist`);
}

async function writeAll(file: Deno.FsFile, chunks: Chunks, signal?: AbortSignal): Promise<void> {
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
async function takesPlaceOf(draft: string, old: Deno.FileInfo): Promise<boolean> {
  if ((old.nlink ?? 1) > 1) return false;
  if (Deno.build.os === "windows") return true;
  try {
    const { uid, gid } = await Deno.stat(draft);
    if (uid !== old.uid || gid !== old.gid) await Deno.chown(draft, old.uid, old.gid);
    await Deno.chmod(draft, old.mode! & MODE_BITS);
    return true;
  } catch {
    return false;
  }
}

/** Writes the file at `path`, which is `old` now, so that a failure leaves that whole. */
export async function replaceFile(
  path: string,
  old: Deno.FileInfo | undefined,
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
    isAllowed("read", it) && isAllowed("write", it)
  );
  const options = { write: true, createNew: true, mode: old && 0o600 };
  const file = mayRename && await Deno.open(draft, options).catch((error) => {
    if (error instanceof Deno.errors.PermissionDenied) return undefined;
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
    if (!old || await takesPlaceOf(draft, old)) return await Deno.rename(draft, destination);
    await overwrite(path, (await Deno.open(draft)).readable);
  } finally {
    await Deno.remove(draft).catch(() => {});
  }
}
