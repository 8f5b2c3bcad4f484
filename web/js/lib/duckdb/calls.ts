// The messages that reach DuckDB's worker, from this browser tab or another.

/** Tabs of two releases share one DuckDB only if they agree on this. */
export const PROTOCOL = 2;

/** `DatabaseConnection` and `DatabaseStorage` in the core say what each does. */
export type Method =
  | "connect"
  | "run"
  | "bind"
  | "start"
  | "poll"
  | "fetch"
  | "abandon"
  | "insert"
  | "close"
  | "hold"
  | "is-held"
  | "checkpoint"
  | "commit-by-checkpoint"
  | "lock"
  | "unlock"
  | "keep-headroom"
  | "release-headroom"
  | "take-outputs"
  | "discard-outputs"
  | "list-databases"
  | "open-database"
  | "close-database"
  | "replace-database"
  | "remove-database"
  | "database-files"
  | "clear-log"
  | "download-extension";

export type Call = [method: Method, connection: number, text?: string, bytes?: Uint8Array];
export type Request = { number: number; call: Call; protocol: number };
export type Reply = { number: number; value?: unknown; error?: string; isFatal?: boolean };

/** The worker asks that about this many bytes of stored results be deleted. */
export type RoomRequest = { needsRoom: number };

/** The value of reply 0, which says that calls can begin. */
export type Welcome = {
  protocol: number;
  /** Why tables are only in memory, if they are. */
  unsaved?: string;
};

/** The first message to the worker. */
export type Setup = { binary: string; sample: string; extensionIndex: string; repository?: string };
