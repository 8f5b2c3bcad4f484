// Where databases lie in the origin's private file system. See "Stored formats" in the docs.

import { type Folder, resultFolderOf, unlessMissing } from "../result-folder";
import { StoredFile } from "./files";
import { expectRoom, isNoRoom } from "./room";

export const MAIN = "jobdeck.duckdb";
/** A compacted copy while it is being made. */
const COPY = "jobdeck.copy";
const ATTACHED = "jobdeck.attached.";
export const LOG = ".wal";
/** Ends the name of a finished copy that has yet to take its database's place. */
const REPLACEMENT = ".new";
const RESULTS = resultFolderOf("jobdeck");
const HEADROOM = "jobdeck.headroom";
/** Enough for the workspace to go on saving, and for a DROP. */
const HEADROOM_BYTES = 2 << 20;

/** No dot of the user's is left in a name, so none can pass for one of the endings above. */
const nameOf = (path: string) =>
  path === MAIN || path === COPY ? path : ATTACHED + encodeURIComponent(path).replaceAll(".", "%2E");

function pathOf(name: string): string | undefined {
  const path = name.startsWith(ATTACHED) ? decodeURIComponent(name.slice(ATTACHED.length)) : MAIN;
  return nameOf(path) === name ? path : undefined;
}

type Movable = FileSystemFileHandle & { move(folder: FileSystemDirectoryHandle, name: string): Promise<void> };

export class Storage {
  private constructor(private readonly folder: Folder) {}

  /** It fails only where there are no stored tables, and can be none. */
  static async open(): Promise<Storage> {
    if (!navigator.storage?.getDirectory) throw new Error("This browser offers it only over HTTPS");
    const folder = (await navigator.storage.getDirectory()) as Folder;
    const storage = new Storage(folder);
    const isUnused = !(await storage.#names()).some((name) => name.startsWith(MAIN));
    if (isUnused) await folder.getFileHandle(MAIN, { create: true });
    return storage;
  }

  /** Finishes what a crash cut short. */
  async recover(): Promise<void> {
    for (const name of await this.#names()) {
      if (name.endsWith(REPLACEMENT)) await this.#finishReplacing(name.slice(0, -REPLACEMENT.length));
    }
    await Promise.all([this.remove(COPY), this.#remove(HEADROOM)]);
  }

  async paths(): Promise<string[]> {
    return (await this.#names()).flatMap((name) => pathOf(name) ?? []);
  }

  /** A database's file and log, which are made if they are missing. */
  async openFiles(path: string): Promise<[StoredFile, StoredFile]> {
    const data = await this.#open(nameOf(path));
    const log = await this.#open(nameOf(path) + LOG).catch((error) => (data.close(), Promise.reject(error)));
    return [data, log];
  }

  /** A database's file and log as they are now, under the names that DuckDB expects. */
  async read(path: string): Promise<File[]> {
    const files = [];
    for (const ending of ["", LOG]) {
      const file = await (await this.#find(nameOf(path) + ending))?.getFile();
      if (file) files.push(new File([file], path + ending));
    }
    return files;
  }

  /** Puts the copy in the place of the database at `path`. After the first step, a crash cannot undo it. */
  async replace(path: string): Promise<void> {
    await this.#move(COPY, nameOf(path) + REPLACEMENT);
    await this.#finishReplacing(nameOf(path));
  }

  async remove(path: string): Promise<void> {
    await this.#remove(nameOf(path) + LOG);
    await this.#remove(nameOf(path));
  }

  /** Takes room that others will need, if there is that much, and gives the way to hand it back. */
  async takeHeadroom(): Promise<(() => void) | undefined> {
    await this.#lookForResults();
    let file: StoredFile | undefined;
    const release = () => (file?.truncate(0), file?.close());
    try {
      file = await this.#open(HEADROOM);
      file.truncate(HEADROOM_BYTES);
      return release;
    } catch (error) {
      release();
      if (!isNoRoom(error)) throw error;
    }
  }

  /** Lets the writes that follow know whether there are stored results to take room from. */
  async #lookForResults(): Promise<void> {
    const results = (await unlessMissing(this.folder.getDirectoryHandle(RESULTS))) as Folder | undefined;
    expectRoom((await results?.keys().next())?.done === false);
  }

  async #finishReplacing(name: string): Promise<void> {
    await this.#remove(name + LOG);
    await this.#remove(name);
    await this.#move(name + REPLACEMENT, name);
  }

  async #names(): Promise<string[]> {
    const names = [];
    for await (const name of this.folder.keys()) names.push(name);
    return names;
  }

  async #open(name: string): Promise<StoredFile> {
    return StoredFile.open(await this.folder.getFileHandle(name, { create: true }));
  }

  #find(name: string): Promise<FileSystemFileHandle | undefined> {
    return unlessMissing(this.folder.getFileHandle(name));
  }

  async #move(from: string, to: string): Promise<void> {
    await ((await this.folder.getFileHandle(from)) as Movable).move(this.folder, to);
  }

  async #remove(name: string): Promise<void> {
    const entry = await this.#find(name);
    if (!entry) return;
    // Opening waits for a worker that is still closing.
    (await StoredFile.open(entry)).close();
    await this.folder.removeEntry(name);
  }
}
