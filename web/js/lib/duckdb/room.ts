// Stored results give way to Local. DuckDB cannot wait for a promise, so a write that finds no room
// asks the worker that started this one to delete some, and keeps trying while that happens.

import type { RoomRequest } from "./calls";

/** How long a write keeps trying. Only pinned results are left long before that. */
const TRY_FOR_MS = 2000;
const TRY_EVERY_MS = 10;
/** Each request is for twice as much as the one before. */
const ASK_EVERY_MS = 120;
const LEAST_REQUEST = 1 << 20;

export const noRoom = () => new DOMException("The browser's storage is full.", "QuotaExceededError");
export const isNoRoom = (error: unknown) => (error as Error).name === "QuotaExceededError";

let mayBeFreed = true;

/** Says whether there may be stored results. Without any, a write that finds no room fails at once. */
export function expectRoom(hasResults: boolean): void {
  mayBeFreed = hasResults;
}

/** Runs `write`, which needs about `bytes` of room and can be repeated. */
export function withRoom(bytes: number, write: () => void): void {
  const began = performance.now();
  for (let requests = 0; ; ) {
    try {
      return write();
    } catch (error) {
      if (!isNoRoom(error)) throw error;
      const waited = performance.now() - began;
      mayBeFreed &&= waited < TRY_FOR_MS;
      if (!mayBeFreed) throw error;
      if (waited >= requests * ASK_EVERY_MS) {
        postMessage({ needsRoom: Math.max(bytes, LEAST_REQUEST) * 2 ** requests++ } satisfies RoomRequest);
      }
      spin(TRY_EVERY_MS);
    }
  }
}

/** A worker can sleep only on shared memory, which takes headers that the site does not need. */
function spin(millis: number): void {
  const end = performance.now() + millis;
  while (performance.now() < end);
}
