import { type Call, PROTOCOL, type Reply, type Request, type Welcome } from "./calls";

export const OTHER_RELEASE = "another browser tab runs a different release of Jobdeck. Reload both tabs";

/** The way to a DuckDB, in this browser tab or another. Once stopped, every call fails as `Stopped`. */
export abstract class Link {
  stopped?: Error;
  /** Why its tables are only in memory, if they are. */
  unsaved?: string;
  readonly #ended = new AbortController();
  readonly ended = this.#ended.signal;
  readonly #waiting = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #lastNumber = 0;

  /** Calls take effect in the order in which they are made. */
  send(...call: Call): Promise<unknown> {
    if (this.stopped) return Promise.reject(this.stopped);
    const number = ++this.#lastNumber;
    this.post({ number, call, protocol: PROTOCOL });
    return this.#reply(number);
  }

  stop(cause: string): Error {
    this.stopped ??= Object.assign(new Error(cause), { name: "Stopped" });
    this.#ended.abort();
    for (const { reject } of this.#waiting.values()) reject(this.stopped);
    this.#waiting.clear();
    return this.stopped;
  }

  protected abstract post(request: Request): void;

  protected receive({ number, value, error, isFatal }: Reply): void {
    if (isFatal) return void this.stop(error ?? "");
    const waiting = this.#waiting.get(number);
    this.#waiting.delete(number);
    if (error === undefined) waiting?.resolve(value);
    else waiting?.reject(new Error(error));
  }

  /** Ends once the other side takes calls. */
  protected async welcome(): Promise<void> {
    const { protocol, unsaved } = (await this.#reply(0)) as Welcome;
    if (protocol !== PROTOCOL) throw this.stop(OTHER_RELEASE);
    this.unsaved = unsaved;
  }

  #reply(number: number): Promise<unknown> {
    return new Promise((resolve, reject) => this.#waiting.set(number, { resolve, reject }));
  }
}
