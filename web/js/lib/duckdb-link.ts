export type Method = "connect" | "run" | "bind" | "start" | "poll" | "fetch" | "abandon" | "insert" | "checkpoint" | "close";

export type Call = [method: Method, connection: number, text?: string, bytes?: Uint8Array];

/** The way to a DuckDB, in this browser tab or another. Once stopped, every call fails as `Stopped`. */
export abstract class Link {
  stopped?: Error;
  /** Why its tables are only in memory, if they are. */
  unsaved?: string;
  readonly #ended = new AbortController();
  readonly ended = this.#ended.signal;
  readonly #calls = new Set<(error: Error) => void>();

  /** Calls take effect in the order in which they are made. */
  send(...call: Call): Promise<unknown> {
    return this.guard(() => this.perform(...call));
  }

  stop(cause: string): Error {
    this.stopped ??= Object.assign(new Error(cause), { name: "Stopped" });
    this.#ended.abort();
    for (const reject of this.#calls) reject(this.stopped);
    return this.stopped;
  }

  protected abstract perform(...call: Call): Promise<unknown>;

  protected guard<T>(work: () => Promise<T>): Promise<T> {
    if (this.stopped) return Promise.reject(this.stopped);
    return new Promise((resolve, reject) => {
      this.#calls.add(reject);
      work()
        .then(resolve, (error: Error) => reject(isFatal(error) ? this.stop(error.message) : error))
        .finally(() => this.#calls.delete(reject));
    });
  }
}

/** SQL errors are plain `Error`s. A trap or a stack overflow leaves DuckDB's state unknown. */
const isFatal = (error: Error) => error.name !== "Error" || /^(\{"exception_type":")?FATAL/.test(error.message);
