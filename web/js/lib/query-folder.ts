// The folder on disk that holds saved queries. The page chooses it, and the worker reads and writes it.

import { type IDBPDatabase, openDB } from "idb";
import { unlessMissing } from "./result-folder";

const WRITABLE = { mode: "readwrite" } as const;
const STORE = "folders";
const KEY = "queries";

interface Folder extends FileSystemDirectoryHandle {
  values(): AsyncIterableIterator<Folder | FileSystemFileHandle>;
  queryPermission(options: typeof WRITABLE): Promise<PermissionState>;
  requestPermission(options: typeof WRITABLE): Promise<PermissionState>;
}

declare const showDirectoryPicker: (options: typeof WRITABLE & { id: string }) => Promise<Folder>;

/** A handle outlasts the page only in IndexedDB. */
async function withHandles<T>(work: (db: IDBPDatabase) => Promise<T>): Promise<T> {
  const db = await openDB("jobdeck.folders", 1, { upgrade: (made) => made.createObjectStore(STORE) });
  return work(db).finally(() => db.close());
}

const chosen = (): Promise<Folder | undefined> => withHandles((db) => db.get(STORE, KEY));

export const canChooseFolder = () => "showDirectoryPicker" in globalThis;

/** Tells whether it is another folder than before. */
export async function chooseFolder(): Promise<boolean> {
  const folder = await showDirectoryPicker({ ...WRITABLE, id: KEY });
  const isSame = await (await chosen())?.isSameEntry(folder);
  await withHandles((db) => db.put(STORE, folder, KEY));
  return !isSame;
}

export async function allowFolder(): Promise<void> {
  await (await chosen())?.requestPermission(WRITABLE);
}

export const forgetFolder = () => withHandles((db) => db.delete(STORE, KEY));

/** `QueryFolder` in the workbench says what each method does. */
export class QueryFolder {
  #root?: Folder;

  /** As JSON, like `list`. */
  async access(): Promise<string> {
    const root = (this.#root = await chosen());
    const isOpen = (await root?.queryPermission(WRITABLE)) === "granted";
    return JSON.stringify(root ? { [isOpen ? "Open" : "Locked"]: root.name } : "None");
  }

  async list(path: string, suffix: string): Promise<string> {
    const entries = [];
    for await (const entry of (await this.#folder(path.split("/").filter(Boolean))).values()) {
      const { name } = entry;
      if (entry.kind === "directory") {
        entries.push({ name });
      } else if (name.toLowerCase().endsWith(suffix)) {
        const stamped = (file: File) => ({ name, stamp: { size: file.size, modified_at: file.lastModified } });
        entries.push(unlessMissing(entry.getFile().then(stamped)));
      }
    }
    return JSON.stringify((await Promise.all(entries)).filter(Boolean));
  }

  async read(path: string): Promise<Uint8Array | undefined> {
    const file = await unlessMissing(this.#file(path).then((handle) => handle.getFile()));
    return file && new Uint8Array(await file.arrayBuffer());
  }

  /** The browser writes to a file of its own, and puts that in place once it is whole. */
  async write(path: string, bytes: Uint8Array<ArrayBuffer>): Promise<void> {
    const stream = await (await this.#file(path, true)).createWritable();
    await new Blob([bytes]).stream().pipeTo(stream);
  }

  async #file(path: string, create = false): Promise<FileSystemFileHandle> {
    const steps = path.split("/");
    const name = steps.pop()!;
    return (await this.#folder(steps, create)).getFileHandle(name, { create });
  }

  async #folder(steps: string[], create = false): Promise<Folder> {
    let folder = (this.#root ??= await chosen());
    if (!folder) throw new Error("no folder is open");
    for (const step of steps) folder = (await folder.getDirectoryHandle(step, { create })) as Folder;
    return folder;
  }
}
