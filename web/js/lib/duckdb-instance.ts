import { AsyncDuckDB, VoidLogger } from "@duckdb/duckdb-wasm";

const SAMPLE = "birdstrikes.csv";

const bundled = (file: string) => new URL(file, import.meta.url).href;

/** One DuckDB in a worker of its own. Once it has stopped, every call fails as `Stopped`. */
export class Instance {
  stopped?: Error;
  readonly ready: Promise<void>;
  readonly #db: AsyncDuckDB;
  readonly #calls = new Set<(error: Error) => void>();

  constructor(extensions?: string) {
    const worker = new Worker(bundled("duckdb-worker.js"));
    worker.postMessage({ script: bundled("duckdb-browser-eh.worker.js"), extensions });
    worker.addEventListener("error", (event) => {
      // Left alone, the error would go on to stop the worker that this code runs in.
      event.preventDefault();
      event.stopImmediatePropagation();
      this.#stop(event.message ?? "its script could not be loaded");
    });
    this.#db = new AsyncDuckDB(new VoidLogger(), worker);
    this.ready = this.call(open).catch((error: Error) => Promise.reject(this.#stop(error.message)));
  }

  call<T>(work: (db: AsyncDuckDB) => Promise<T>): Promise<T> {
    if (this.stopped) return Promise.reject(this.stopped);
    return new Promise((resolve, reject) => {
      this.#calls.add(reject);
      work(this.#db)
        .then(resolve, (error: Error) => reject(isFatal(error) ? this.#stop(error.message) : error))
        .finally(() => this.#calls.delete(reject));
    });
  }

  #stop(cause: string): Error {
    this.stopped ??= Object.assign(new Error(cause), { name: "Stopped" });
    void this.#db.terminate();
    for (const reject of this.#calls) reject(this.stopped);
    return this.stopped;
  }
}

/** SQL errors are plain `Error`s. A trap or a stack overflow leaves DuckDB's state unknown. */
const isFatal = (error: Error) => error.name !== "Error" || error.message.startsWith("FATAL Error");

async function open(db: AsyncDuckDB): Promise<void> {
  // The database is useful without its sample too.
  const sample = fetch(bundled(SAMPLE))
    .then((reply) => (reply.ok ? reply.arrayBuffer() : undefined))
    .catch(() => undefined);
  await db.instantiate(bundled("duckdb-eh.wasm"));
  // The interval is how long one query works before a cancel or another query has its turn.
  await db.open({ arrowLosslessConversion: true, query: { queryPollingInterval: 25 } });
  const bytes = await sample;
  if (bytes) await db.registerFileBuffer(SAMPLE, new Uint8Array(bytes));
}
