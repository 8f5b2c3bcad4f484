import type { Instance } from "./lib/duckdb-instance";
import { keepLocalOffline } from "./lib/offline";

let instance: Instance | undefined;

/** A new connection. DuckDB is loaded by the first, and again after it has stopped. */
export async function connect(extensions?: string): Promise<Connection> {
  const { Instance } = await import("./lib/duckdb-instance");
  if (!instance || instance.stopped) instance = new Instance(extensions);
  const current = instance;
  await current.ready;
  keepLocalOffline();
  return new Connection(current, await current.call((db) => db.connectInternal()));
}

type Bytes = Promise<Uint8Array | null>;

class Connection {
  constructor(
    private readonly instance: Instance,
    private readonly id: number,
  ) {}

  run(sql: string): Bytes {
    return this.instance.call((db) => db.runQuery(this.id, sql));
  }

  start(sql: string): Bytes {
    return this.instance.call((db) => db.startPendingQuery(this.id, sql, true));
  }

  poll(): Bytes {
    return this.instance.call((db) => db.pollPendingQuery(this.id));
  }

  fetch(): Bytes {
    return this.instance.call((db) => db.fetchQueryResults(this.id));
  }

  /** DuckDB's own cancel leaves a result open. Only the next query ends it in every state. */
  abandon(): void {
    this.run("SELECT 1").catch(() => {});
  }

  close(): void {
    this.instance.call((db) => db.disconnect(this.id)).catch(() => {});
  }
}
