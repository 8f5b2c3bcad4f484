import { AsyncDuckDB, DuckDBAccessMode, VoidLogger } from "@duckdb/duckdb-wasm";
import { type Call, Link } from "./duckdb-link";

const SAMPLE = "birdstrikes.csv";
const FILE = "jobdeck.duckdb";
/** How long the worker of a tab that has closed may take to let go of the file. */
const HANDOVER_MS = 15_000;

const bundled = (file: string) => new URL(file, import.meta.url).href;

/** One DuckDB in a worker of its own, on the site's database file. */
export class Instance extends Link {
  readonly ready: Promise<void>;
  readonly #worker: Worker;
  readonly #db: AsyncDuckDB;
  /** The connections whose statement has not ended, each with a token of that statement. */
  readonly #busy = new Map<number, object>();
  #own = 0;

  constructor(extensions?: string) {
    super();
    this.#worker = new Worker(bundled("duckdb-worker.js"));
    this.#worker.postMessage({ script: bundled("duckdb-browser-eh.worker.js"), extensions });
    this.#worker.addEventListener("error", (event) => {
      // Left alone, the error would go on to stop the worker that this code runs in.
      event.preventDefault();
      event.stopImmediatePropagation();
      this.stop(event.message ?? "its script could not be loaded");
    });
    this.#db = new AsyncDuckDB(new VoidLogger(), this.#worker);
    this.ended.addEventListener("abort", () => void this.#db.terminate());
    this.ready = this.guard(() => this.#open()).catch((error: Error) => Promise.reject(this.stop(error.message)));
  }

  protected async perform(...[method, id, text = "", bytes = new Uint8Array()]: Call): Promise<unknown> {
    const db = this.#db;
    switch (method) {
      case "connect":
        return db.connectInternal();
      case "start":
        this.#busy.set(id, {});
        return this.#step(id, db.startPendingQuery(id, text, true));
      case "poll":
        return this.#step(id, db.pollPendingQuery(id));
      case "fetch":
        return this.#step(id, db.fetchQueryResults(id));
      case "checkpoint":
        return this.#checkpoint();
    }
    this.#busy.delete(id);
    switch (method) {
      case "run":
        return db.runQuery(id, text);
      case "bind": {
        // The bytes are the statement's values, as a JSON array.
        const statement = await db.createPrepared(id, text);
        const run = db.runPrepared(id, statement, JSON.parse(new TextDecoder().decode(bytes)));
        return run.finally(() => db.closePrepared(id, statement));
      }
      case "insert":
        return db.insertArrowFromIPCStream(id, bytes, { name: text, create: false });
      case "abandon":
      case "close":
        // DuckDB's own cancel leaves a result open. Only the next query ends it in every state.
        await Promise.all([db.runQuery(id, "SELECT 1").catch(() => {}), method === "close" && db.disconnect(id)]);
    }
  }

  async #step(id: number, step: Promise<Uint8Array | null>): Promise<Uint8Array | null> {
    const statement = this.#busy.get(id);
    const end = () => this.#busy.get(id) === statement && this.#busy.delete(id);
    const bytes = await step.catch((error) => (end(), Promise.reject(error)));
    if (bytes?.length === 0) end();
    return bytes;
  }

  /**
   * A checkpoint waits for every open scan, which on DuckDB's one thread is for ever, and is
   * refused while a transaction is open. In both cases the log holds the changes until the next.
   */
  async #checkpoint(): Promise<void> {
    if (this.#busy.size > 0) return;
    await this.#db.runQuery(this.#own, "CHECKPOINT").catch((error: Error) => {
      if (!error.message.includes("Cannot CHECKPOINT")) throw error;
    });
  }

  async #open(): Promise<void> {
    const db = this.#db;
    // The database is useful without its sample too.
    const sample = fetch(bundled(SAMPLE))
      .then((reply) => (reply.ok ? reply.arrayBuffer() : undefined))
      .catch(() => undefined);
    const free = untilFree();
    free.catch(() => {});
    await db.instantiate(bundled("duckdb-eh.wasm"));
    // The interval is how long one query works before a cancel or another query has its turn.
    const config = { arrowLosslessConversion: true, query: { queryPollingInterval: 25 } };
    try {
      await free;
      await db.open({ ...config, path: `opfs://${FILE}`, accessMode: DuckDBAccessMode.READ_WRITE });
    } catch (error) {
      this.unsaved = (error as Error).message;
      await db.open(config);
    }
    this.#own = await db.connectInternal();
    // An automatic checkpoint could come during a scan. This one takes in what the log holds.
    await db.runQuery(this.#own, "SET checkpoint_threshold = '1000 TB'; CHECKPOINT");
    this.#worker.postMessage("recovered");
    const bytes = await sample;
    if (bytes) await db.registerFileBuffer(SAMPLE, new Uint8Array(bytes));
  }
}

/** Ends once nobody has the database's files open. It fails where the site has no storage. */
async function untilFree(): Promise<void> {
  if (!navigator.storage?.getDirectory) throw new Error("This browser offers it only over HTTPS");
  const folder = await navigator.storage.getDirectory();
  const deadline = performance.now() + HANDOVER_MS;
  for (const name of [FILE, `${FILE}.wal`]) {
    const file: unknown = await folder.getFileHandle(name, { create: true });
    for (;;) {
      try {
        (await (file as WorkerFileHandle).createSyncAccessHandle()).close();
        break;
      } catch (error) {
        if ((error as Error).name !== "NoModificationAllowedError" || performance.now() > deadline) throw error;
        await new Promise((resolve) => setTimeout(resolve, 50));
      }
    }
  }
}

interface WorkerFileHandle {
  createSyncAccessHandle(): Promise<{ close(): void }>;
}
