import { type IDBPDatabase, openDB } from "idb";

export * from "./lib/query-folder";

/** Raise this whenever a shelf is added. */
const VERSION = 2;

/** Sorted maps from text to text, in one IndexedDB database. */
export class Shelves {
  #connection?: Promise<IDBPDatabase>;

  constructor(
    private readonly name: string,
    private readonly shelves: string[],
  ) {}

  get(shelf: string, key: string): Promise<string | undefined> {
    return this.#use((db) => db.get(shelf, key));
  }

  /** Keys and values in turn. */
  scan(shelf: string, after: string | undefined, limit: number): Promise<unknown[]> {
    return this.#use(async (db) => {
      const { store, done } = db.transaction(shelf);
      const range = after === undefined ? null : IDBKeyRange.lowerBound(after, true);
      const [keys, values] = await Promise.all([
        store.getAllKeys(range, limit),
        store.getAll(range, limit),
        done,
      ]);
      return keys.flatMap((key, index) => [key, values[index]]);
    });
  }

  commit(writes: [shelf: string, key: string, value?: string][]): Promise<void> {
    return this.#use(async (db) => {
      const transaction = db.transaction(this.shelves, "readwrite", { durability: "strict" });
      const requests = writes.map(([shelf, key, value]) => {
        const store = transaction.objectStore(shelf);
        return value === undefined ? store.delete(key) : store.put(value, key);
      });
      // A request that fails aborts the transaction, which then tells the cause.
      void Promise.allSettled(requests);
      await transaction.done;
    });
  }

  /** The browser closes a connection when the site's data is cleared, not always with an event. */
  async #use<T>(work: (db: IDBPDatabase) => Promise<T>): Promise<T> {
    const connection = (this.#connection ??= this.#open());
    try {
      return await work(await connection);
    } catch (error) {
      if (error instanceof Error && error.name === "QuotaExceededError") throw error;
      if (this.#connection === connection) {
        connection.then((db) => db.close()).catch(() => {});
        this.#connection = undefined;
      }
      return work(await (this.#connection ??= this.#open()));
    }
  }

  async #open(): Promise<IDBPDatabase> {
    const db: IDBPDatabase = await openDB(this.name, VERSION, {
      upgrade: (db) => {
        for (const shelf of this.shelves) {
          if (!db.objectStoreNames.contains(shelf)) db.createObjectStore(shelf);
        }
      },
      // A newer release in another tab must not wait for this one.
      blocking: () => db.close(),
    });
    return db;
  }
}
