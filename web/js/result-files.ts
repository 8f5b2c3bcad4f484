import { type Folder, resultFolderOf, unlessMissing } from "./lib/result-folder";

interface AccessHandle {
  write(bytes: Uint8Array): number;
  truncate(size: number): void;
  close(): void;
}

/** The files of stored results. `ResultFiles` in the workbench says what each method does. */
export class ResultFolders {
  constructor(private readonly workspace: string) {}

  /** Opens an empty file. Its bytes come later, so that they can be written straight from wasm's memory. */
  async create(folder: string, file: number): Promise<NewFile> {
    const root = await (await origin()).getDirectoryHandle(resultFolderOf(this.workspace), { create: true });
    const parent = await root.getDirectoryHandle(folder, { create: true });
    const entry = await parent.getFileHandle(nameOf(file), { create: true });
    const handle = await (entry as unknown as { createSyncAccessHandle(): Promise<AccessHandle> }).createSyncAccessHandle();
    return new NewFile(handle, () => parent.removeEntry(entry.name));
  }

  /** Reading a snapshot takes no lock, so any number of browser tabs can do so at once. */
  async read(folder: string, file: number, start: number, end: number): Promise<Uint8Array> {
    const read = async () => {
      const parent = await (await this.#root()).getDirectoryHandle(folder);
      const content = await (await parent.getFileHandle(nameOf(file))).getFile();
      return new Uint8Array(await content.slice(start, end).arrayBuffer());
    };
    return (await unlessMissing(read())) ?? new Uint8Array();
  }

  async remove(folder: string): Promise<void> {
    await unlessMissing(this.#root().then((root) => root.removeEntry(folder, { recursive: true })));
  }

  async folders(): Promise<string[]> {
    const names = [];
    for await (const name of (await unlessMissing(this.#root()))?.keys() ?? []) names.push(name);
    return names;
  }

  /** The quota and what is used of it. */
  async quota(): Promise<number[]> {
    await origin();
    const { quota = 0, usage = 0 } = await navigator.storage.estimate();
    return [quota, usage];
  }

  async #root(): Promise<Folder> {
    return (await (await origin()).getDirectoryHandle(resultFolderOf(this.workspace))) as Folder;
  }
}

class NewFile {
  constructor(
    private readonly handle: AccessHandle,
    readonly remove: () => Promise<void>,
  ) {}

  /** It is not flushed, which would stall the worker: checksums find what a power cut loses. */
  fill(bytes: Uint8Array): void {
    try {
      this.handle.truncate(0);
      // Firefox tells of a full quota by writing less.
      if (this.handle.write(bytes) !== bytes.length) throw new DOMException("", "QuotaExceededError");
    } finally {
      this.handle.close();
    }
  }
}

const nameOf = (file: number) => `${file}.arrows`;

function origin(): Promise<FileSystemDirectoryHandle> {
  if (!navigator.storage?.getDirectory) throw new Error("this browser offers it only over HTTPS");
  return navigator.storage.getDirectory();
}
