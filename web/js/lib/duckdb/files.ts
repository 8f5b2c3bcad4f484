// The kinds of file that DuckDB reads and writes. It does so synchronously.

import { noRoom, withRoom } from "./room";

export interface SyncFile {
  readonly size: number;
  read(into: Uint8Array, at: number): number;
  /** Writes all of `bytes`, or throws. */
  write(bytes: Uint8Array, at: number): void;
  truncate(size: number): void;
  flush(): void;
}

const PAGE = 1 << 16;

/** A file that lasts as long as the worker. It is in pages, so that growing copies nothing. */
export class MemoryFile implements SyncFile {
  size = 0;
  readonly #pages: Uint8Array<ArrayBuffer>[] = [];

  read(into: Uint8Array, at: number): number {
    const length = Math.max(0, Math.min(into.length, this.size - at));
    for (const [part, offset] of this.#parts(at, length)) into.set(part, offset);
    return length;
  }

  write(bytes: Uint8Array, at: number): void {
    for (const [part, offset] of this.#parts(at, bytes.length)) part.set(bytes.subarray(offset, offset + part.length));
    this.size = Math.max(this.size, at + bytes.length);
  }

  truncate(size: number): void {
    this.#pages.length = Math.ceil(size / PAGE);
    this.size = size;
  }

  flush(): void {}

  toBlob(): Blob {
    return new Blob(Array.from(this.#parts(0, this.size), ([part]) => part));
  }

  /** The stretches of pages that make up a range, each with its offset in the range. */
  *#parts(at: number, length: number): Generator<[Uint8Array<ArrayBuffer>, number]> {
    for (let offset = 0; offset < length; ) {
      const page = (this.#pages[Math.floor((at + offset) / PAGE)] ??= new Uint8Array(PAGE));
      const start = (at + offset) % PAGE;
      const part = page.subarray(start, Math.min(PAGE, start + length - offset));
      yield [part, offset];
      offset += part.length;
    }
  }
}

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

/** A finished file. The browser holds its bytes, on disk when they are many. */
export class BlobFile implements SyncFile {
  constructor(private readonly blob: Blob) {}

  get size(): number {
    return this.blob.size;
  }

  read(into: Uint8Array, at: number): number {
    const bytes = new Uint8Array(new FileReaderSync().readAsArrayBuffer(this.blob.slice(at, at + into.length)));
    into.set(bytes);
    return bytes.length;
  }

  write(): never {
    throw new Error("the file is finished, and can only be read or replaced");
  }

  truncate = this.write;

  flush(): void {}
}

interface AccessHandle {
  getSize(): number;
  read(into: Uint8Array, options: { at: number }): number;
  write(bytes: Uint8Array, options: { at: number }): number;
  truncate(size: number): void;
  flush(): void;
  close(): void;
}

/** How long the worker of a tab that has closed may take to let go of a file. */
const HANDOVER_MS = 15_000;
/** Less room than this is not worth closing a file for. */
const SLACK = 1 << 20;

/** A file in the origin's private file system, which one worker at a time can have open. */
export class StoredFile implements SyncFile {
  #largest: number;
  #isFlushed = true;

  private constructor(
    private readonly entry: FileSystemFileHandle,
    private handle: AccessHandle,
  ) {
    this.#largest = this.size;
  }

  static async open(entry: FileSystemFileHandle): Promise<StoredFile> {
    return new StoredFile(entry, await access(entry));
  }

  get size(): number {
    return this.handle.getSize();
  }

  read(into: Uint8Array, at: number): number {
    return this.handle.read(into, { at });
  }

  write(bytes: Uint8Array, at: number): void {
    this.#isFlushed = false;
    withRoom(bytes.length, () => {
      // Firefox tells of a full quota by writing less.
      if (this.handle.write(bytes, { at }) !== bytes.length) throw noRoom();
    });
    this.#largest = Math.max(this.#largest, at + bytes.length);
  }

  truncate(size: number): void {
    this.#isFlushed = false;
    withRoom(size - this.size, () => this.handle.truncate(size));
  }

  flush(): void {
    if (!this.#isFlushed) this.handle.flush();
    this.#isFlushed = true;
  }

  /** Chromium counts the largest size that a file has had against the quota, until it is closed. */
  async releaseUnusedRoom(): Promise<void> {
    if (this.#largest - this.size < SLACK) return;
    this.close();
    this.handle = await access(this.entry);
    this.#largest = this.size;
  }

  close(): void {
    this.flush();
    this.handle.close();
  }
}

async function access(entry: FileSystemFileHandle): Promise<AccessHandle> {
  const deadline = performance.now() + HANDOVER_MS;
  for (;;) {
    try {
      return await (entry as unknown as { createSyncAccessHandle(): Promise<AccessHandle> }).createSyncAccessHandle();
    } catch (error) {
      if ((error as Error).name !== "NoModificationAllowedError" || performance.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  }
}
