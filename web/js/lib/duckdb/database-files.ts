// One database's file and write-ahead log. DuckDB-WASM never tells the browser to flush a file or
// to delete the log, so the order that makes a crash harmless is kept here.

import type { SyncFile } from "./files";
import { isNoRoom, noRoom } from "./room";

/** A database starts with three headers of this size. A checkpoint ends by rewriting one of the last two. */
const HEADER = 4096;
/** DuckDB-WASM counts a log's bytes in 32 bits. */
const LONGEST_LOG = 2 ** 31;

export class DatabaseFiles {
  /** A checkpoint ran out of room, so DuckDB's state is no longer that of the files. */
  isDiscarding = false;
  /** What DuckDB logs is dropped, so a commit lasts only if a checkpoint follows. */
  isUnlogged = false;
  hasUnloggedCommit = false;
  #sizesBeforeCheckpoint?: [data: number, log: number];

  constructor(
    readonly data: SyncFile,
    readonly log: SyncFile,
    private readonly mayGrow: () => boolean,
  ) {
    // A crash came between the headers of a new database.
    if (log.size === 0 && (data.size === HEADER || data.size === 2 * HEADER)) data.truncate(0);
  }

  /** The two files as DuckDB sees them. */
  readonly dataView = this.#view(
    () => this.data,
    (bytes, at) => {
      const endsCheckpoint = this.data.size >= 3 * HEADER && (at === HEADER || at === 2 * HEADER);
      if (endsCheckpoint) this.flush();
      this.#write(this.data, bytes, at);
      if (endsCheckpoint && !this.isDiscarding) {
        this.data.flush();
        this.log.truncate(0);
      }
    },
  );

  readonly logView = this.#view(
    () => this.log,
    (bytes, at) => {
      // A checkpoint's own entry tells a replay to skip those before it. An empty log needs none.
      if (this.isUnlogged && (!this.#sizesBeforeCheckpoint || this.log.size === 0)) {
        this.hasUnloggedCommit = true;
        return;
      }
      if (at + bytes.length > LONGEST_LOG) throw new Error("the log is longer than the limit of 2 GiB");
      // A large commit puts its rows in the database's file, and only their place in the log.
      this.data.flush();
      this.#write(this.log, bytes, at);
    },
  );

  flush(): void {
    this.data.flush();
    this.log.flush();
  }

  /**
   * A write that fails in a checkpoint stops DuckDB for every tab. So one that finds no room is
   * dropped instead, with all that follow, and the files stay as they were.
   */
  beginCheckpoint(): void {
    this.#sizesBeforeCheckpoint = [this.data.size, this.log.size];
  }

  endCheckpoint(): void {
    this.#sizesBeforeCheckpoint = undefined;
  }

  #write(file: SyncFile, bytes: Uint8Array, at: number): void {
    const { size } = file;
    try {
      if (at + bytes.length > size && !this.mayGrow()) throw noRoom();
      file.write(bytes, at);
    } catch (error) {
      if (file.size > size) file.truncate(size);
      if (!isNoRoom(error)) throw error;
      if (!this.#sizesBeforeCheckpoint) throw noRoom();
      const [dataSize, logSize] = this.#sizesBeforeCheckpoint;
      this.log.truncate(logSize);
      this.data.truncate(dataSize);
      this.isDiscarding = true;
    }
  }

  #view(file: () => SyncFile, write: SyncFile["write"]): SyncFile {
    return {
      get size() {
        return file().size;
      },
      read: (into, at) => file().read(into, at),
      write: (bytes, at) => void (this.isDiscarding || write(bytes, at)),
      truncate: (size) => void (this.isDiscarding || file().truncate(size)),
      flush: () => this.flush(),
    };
  }
}
