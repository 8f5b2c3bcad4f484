// Memory in use, in megabytes, after a garbage collection.

import { EXPOSE_GC, measureMemory, pageHeap } from "../../support/memory.js";

/** The options of `withPage` for a page whose memory is measured. */
export const MEASURED = { args: [EXPOSE_GC] };

/** The page and its worker, without DuckDB. Wasm memory never shrinks, so for that it is the peak. */
export async function ourMegabytes(app) {
  const memory = await measureMemory(app);
  return (memory.pageHeap + memory.pageWasm + memory.workerHeap + memory.workerWasm) / 1e6;
}

export const heapMegabytes = async (page) => (await pageHeap(page)) / 1e6;
