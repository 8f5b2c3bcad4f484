// Every file that SQL can name: databases, which are stored, and what COPY writes, which is not.

import { DatabaseFiles } from "./database-files";
import { Fatal } from "./fatal";
import { BlobFile, MemoryFile, StoredFile, type SyncFile } from "./files";
import { expectRoom, noRoom } from "./room";
import { LOG, type Storage } from "./storage";

export class FileSystem {
  /** The connection whose call is being worked on. */
  caller = 0;
  /** The files other than databases that DuckDB has opened to read, and keeps open. */
  readonly beingRead = new Set<string>();
  readonly #databases = new Map<string, DatabaseFiles>();
  readonly #plain = new Map<string, SyncFile>();
  /** For each connection, what was under the names that its statement has written or emptied. */
  readonly #replaced = new Map<number, Map<string, SyncFile | undefined>>();
  /** The connections whose writes must leave headroom. */
  readonly #sparing = new Set<number>();
  #releaseHeadroom?: () => void;

  /** Without `storage`, databases are in memory too. */
  constructor(private readonly storage?: Storage) {}

  get plainNames(): string[] {
    return [...this.#plain.keys()];
  }

  /** The database whose log is called `name`. */
  ownerOfLog(name: string): DatabaseFiles | undefined {
    return name.endsWith(LOG) ? this.#databases.get(name.slice(0, -LOG.length)) : undefined;
  }

  isStored(name: string): boolean {
    return this.#databases.has(name) || this.ownerOfLog(name) !== undefined;
  }

  find(name: string): SyncFile | undefined {
    return this.ownerOfLog(name)?.logView ?? this.#databases.get(name)?.dataView ?? this.#plain.get(name);
  }

  add(name: string, content: Blob): void {
    this.#plain.set(name, new BlobFile(content));
  }

  createOutput(name: string): SyncFile {
    if (this.isStored(name)) throw new Error(`${name} belongs to a database, and cannot be overwritten`);
    const file = new MemoryFile();
    this.#replace(name, file);
    return file;
  }

  /** The files that the caller has written since it last asked. They can still be read. */
  takeOutputs(): File[] {
    const names = this.#replaced.get(this.caller)?.keys() ?? [];
    this.#replaced.delete(this.caller);
    return [...names].flatMap((name) => {
      const file = this.#plain.get(name);
      if (!(file instanceof MemoryFile)) return [];
      const output = new File([file.toBlob()], name);
      this.add(name, output);
      return output;
    });
  }

  /** Puts back what the caller's outputs have replaced, so that no part of a file passes for the whole. */
  discardOutputs(): void {
    for (const [name, file] of this.#replaced.get(this.caller) ?? []) this.#put(name, file);
    this.#replaced.delete(this.caller);
  }

  #replace(name: string, file?: SyncFile): void {
    const replaced = this.#replaced.get(this.caller) ?? new Map();
    if (!replaced.has(name)) this.#replaced.set(this.caller, replaced.set(name, this.#plain.get(name)));
    this.#put(name, file);
  }

  #put(name: string, file?: SyncFile): void {
    if (file) this.#plain.set(name, file);
    else this.#plain.delete(name);
  }

  async openDatabase(path: string): Promise<void> {
    const { storage } = this;
    if (this.#databases.has(path)) return;
    if (this.isStored(path) || this.isStored(path + LOG)) throw new Error(`${path} would share a file with another database`);
    const [data, log] = (await storage?.openFiles(path)) ?? [new MemoryFile(), new MemoryFile()];
    const mayGrow = () => !storage || !this.#sparing.has(this.caller) || this.#releaseHeadroom !== undefined;
    this.#databases.set(path, new DatabaseFiles(data, log, mayGrow));
  }

  /** Opens a database in memory, whatever storage there is. */
  openScratch(path: string): void {
    this.#databases.set(path, new DatabaseFiles(new MemoryFile(), new MemoryFile(), () => true));
  }

  /** A database that was never made leaves no file. */
  async closeDatabase(path: string): Promise<void> {
    const database = this.#databases.get(path);
    if (!(database?.data instanceof StoredFile && database.log instanceof StoredFile)) return;
    const isEmpty = database.data.size + database.log.size === 0;
    this.#databases.delete(path);
    database.data.close();
    database.log.close();
    if (isEmpty) await this.storage?.remove(path);
  }

  /** Runs a checkpoint, and tells whether it had the room. */
  checkpoint(run: () => void): boolean {
    const databases = [...this.#databases.values()];
    for (const database of databases) database.beginCheckpoint();
    try {
      run();
    } finally {
      for (const database of databases) database.endCheckpoint();
    }
    return !databases.some((database) => database.isDiscarding);
  }

  /** Runs `commit` without logs, and then `checkpoint` with the path of each database that it changed. */
  commitUnlogged(commit: () => void, checkpoint: (path: string) => void): void {
    const changed = () => [...this.#databases].filter(([, database]) => database.hasUnloggedCommit).map(([path]) => path);
    for (const database of this.#databases.values()) database.isUnlogged = true;
    try {
      commit();
      if (!this.checkpoint(() => changed().forEach(checkpoint))) throw noRoom();
    } catch (error) {
      throw changed().length > 0 ? new Fatal((error as Error).message) : error;
    } finally {
      for (const database of this.#databases.values()) database.isUnlogged = database.hasUnloggedCommit = false;
    }
  }

  /** SQL sees in a folder only what the last statement wrote to it. */
  emptyFolder(path: string): void {
    for (const [name, file] of this.#plain) {
      if (name.startsWith(`${path}/`) && file instanceof BlobFile) this.#replace(name);
    }
  }

  async keepHeadroom(): Promise<void> {
    this.#sparing.add(this.caller);
    this.#releaseHeadroom ??= await this.storage?.takeHeadroom();
  }

  releaseHeadroom(): void {
    this.#sparing.delete(this.caller);
    if (this.#sparing.size > 0) return;
    this.#releaseHeadroom?.();
    this.#releaseHeadroom = undefined;
    expectRoom(true);
  }

  /** Makes all that was written durable, and gives back the room of what was truncated. */
  async settle(): Promise<void> {
    for (const database of this.#databases.values()) {
      database.flush();
      for (const file of [database.data, database.log]) {
        if (file instanceof StoredFile) await file.releaseUnusedRoom();
      }
    }
  }
}
