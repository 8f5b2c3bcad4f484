// Answers the calls of every connection, one at a time.

import { type DuckDBBindings, DuckDBDataProtocol } from "duckdb-blocking";
import type { Call } from "./calls";
import type { Extensions } from "./extensions";
import { Fatal, isFatal } from "./fatal";
import type { FileSystem } from "./file-system";
import { LOG, type Storage } from "./storage";

const fromJson = (bytes: Uint8Array) => JSON.parse(new TextDecoder().decode(bytes));

export class Server {
  /** The connection that has DuckDB to itself. */
  lockHolder?: number;
  readonly #connections = new Set<number>();
  /** The connections whose statement has not ended. */
  readonly #busy = new Set<number>();
  /** The names of each connection's transaction and temporary objects. */
  readonly #held = new Map<number, string[]>();

  constructor(
    private readonly db: DuckDBBindings,
    private readonly files: FileSystem,
    private readonly extensions: Extensions,
    private readonly storage?: Storage,
  ) {}

  async perform(call: Call): Promise<unknown> {
    this.files.caller = call[1];
    try {
      return await this.#perform(...call);
    } finally {
      // DuckDB takes a commit for durable by now.
      await this.files.settle().catch((error: Error) => Promise.reject(new Fatal(error.message)));
    }
  }

  async #perform(...[method, id, text = "", bytes = new Uint8Array()]: Call): Promise<unknown> {
    const { db, files, storage } = this;
    switch (method) {
      case "connect":
        return db.connect().useUnsafe((_, added) => (this.#connections.add(added), added));
      case "start":
        this.#closeFilesThatWereRead();
        this.#busy.add(id);
        return this.#step(id, () => db.startPendingQuery(id, text, true));
      case "poll":
        return this.#step(id, () => db.pollPendingQuery(id));
      case "fetch":
        return this.#step(id, () => db.fetchQueryResults(id));
      case "run":
        this.#busy.delete(id);
        return db.runQuery(id, text);
      case "bind":
        this.#busy.delete(id);
        return this.#runBound(id, text, bytes);
      case "insert":
        this.#busy.delete(id);
        return db.insertArrowFromIPCStream(id, bytes, { name: text, create: false });
      case "abandon":
        return this.#abandon(id);
      case "close":
        return this.#close(id);
      case "hold":
        return void this.#held.set(id, JSON.parse(text));
      case "is-held":
        return [...this.#held.values()].flat().includes(text);
      case "checkpoint":
        return this.#checkpoint(id, text);
      case "commit-by-checkpoint":
        return this.#commitByCheckpoint(id, text, fromJson(bytes));
      case "lock":
        if (this.#isIdle()) this.lockHolder = id;
        return this.lockHolder === id;
      case "unlock":
        return void (this.lockHolder = undefined);
      case "keep-headroom":
        return files.keepHeadroom();
      case "release-headroom":
        return files.releaseHeadroom();
      case "take-outputs":
        db.flushFiles();
        return files.takeOutputs();
      case "discard-outputs":
        db.flushFiles();
        return files.discardOutputs();
      case "list-databases":
        return storage?.paths() ?? [];
      case "open-database":
        return this.#openDatabase(text);
      case "close-database":
        return this.#closeDatabase(text);
      case "replace-database":
        return storage?.replace(text);
      case "remove-database":
        return storage?.remove(text);
      case "database-files":
        return storage?.read(text) ?? [];
      case "download-extension":
        return this.extensions.download(text);
      case "clear-log":
        return files.ownerOfLog(text + LOG)?.log.truncate(0);
    }
  }

  async #openDatabase(path: string): Promise<void> {
    await this.files.openDatabase(path);
    // Otherwise DuckDB-WASM caches the log, and cannot append to it after it has read it.
    this.db.registerFileURL(path + LOG, path + LOG, DuckDBDataProtocol.BROWSER_FSACCESS, true);
  }

  async #closeDatabase(path: string): Promise<void> {
    // This fails for a file that DuckDB still uses.
    for (const name of [path, path + LOG]) this.db.dropFile(name);
    await this.files.closeDatabase(path);
  }

  #step(id: number, step: () => Uint8Array | null): Uint8Array | null {
    const wasBusy = this.#busy.delete(id);
    const bytes = step();
    if (wasBusy && bytes?.length !== 0) this.#busy.add(id);
    return bytes;
  }

  /** `values` is a JSON array. */
  #runBound(id: number, sql: string, values: Uint8Array): Uint8Array {
    const statement = this.db.createPrepared(id, sql);
    try {
      return this.db.runPrepared(id, statement, fromJson(values));
    } finally {
      this.db.closePrepared(id, statement);
    }
  }

  /** DuckDB's own cancel leaves a result open. Only the next query ends it in every state. */
  #abandon(id: number): void {
    this.#busy.delete(id);
    this.#tryQuery(id, "SELECT 1");
  }

  #close(id: number): void {
    if (this.lockHolder === id) throw new Fatal("a browser tab was closed while it worked on Local's files");
    this.#abandon(id);
    this.#connections.delete(id);
    this.#held.delete(id);
    this.files.releaseHeadroom();
    this.files.discardOutputs();
    this.db.disconnect(id);
  }

  /** A checkpoint waits for every open scan, which on DuckDB's one thread is for ever. */
  #checkpoint(id: number, sql: string): "done" | "busy" | "full" {
    if (!this.#isIdle()) return "busy";
    if (this.files.checkpoint(() => this.db.runQuery(id, sql))) return "done";
    this.lockHolder = id;
    return "full";
  }

  #commitByCheckpoint(id: number, sql: string, checkpoints: Record<string, string>): boolean {
    this.#busy.delete(id);
    if (!this.#isIdle(id)) return false;
    this.files.commitUnlogged(
      () => this.db.runQuery(id, sql),
      (path) => this.db.runQuery(id, checkpoints[path]!),
    );
    return true;
  }

  /** DuckDB-WASM cannot write a file that it still has open for reading. */
  #closeFilesThatWereRead(): void {
    for (const name of this.files.beingRead) {
      try {
        this.db.dropFile(name);
        this.files.beingRead.delete(name);
      } catch {
        // A scan is still reading it.
      }
    }
  }

  /** Whether no statement is open, and no transaction but that of the connection `except`. */
  #isIdle(except?: number): boolean {
    return this.#busy.size === 0 && ![...this.#connections].some((id) => id !== except && this.#isInTransaction(id));
  }

  /** Outside a transaction each query has a new id. In one that has failed, no query runs. */
  #isInTransaction(id: number): boolean {
    const ask = () => this.#tryQuery(id, "SELECT current_transaction_id()")?.join();
    return ask() === ask();
  }

  #tryQuery(id: number, sql: string): Uint8Array | undefined {
    try {
      return this.db.runQuery(id, sql);
    } catch (error) {
      if (isFatal(error as Error)) throw error;
    }
  }
}
