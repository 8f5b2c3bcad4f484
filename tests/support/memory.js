// What a page and its workers hold after a garbage collection. Chromium must run with EXPOSE_GC.

export const EXPOSE_GC = "--js-flags=--expose-gc";

const collect = (realm) => realm.evaluate(() => globalThis.gc({ type: "major", execution: "async", flavor: "last-resort" }));

/** The bytes of JS heap in any page. */
export async function pageHeap(page) {
  await collect(page);
  const session = await page.context().newCDPSession(page);
  const { usedSize } = await session.send("Runtime.getHeapUsage");
  await session.detach();
  return usedSize;
}

/** The bytes of JS heap and wasm memory in the page, the worker and DuckDB, and the DOM's counts. */
export async function measureMemory(app) {
  const { page } = app;
  const duckdb = page.workers().find((worker) => worker.url().endsWith("/duckdb-worker.js"));
  const session = await page.context().newCDPSession(page);
  for (const realm of [app.worker(), duckdb].filter(Boolean)) await collect(realm);
  const heap = await pageHeap(page);
  const { nodes, jsEventListeners } = await session.send("Memory.getDOMCounters");
  const memory = {
    nodes,
    listeners: jsEventListeners,
    pageHeap: heap,
    workerHeap: await heapOfWorker(session, app.worker()),
    duckdbHeap: duckdb && (await heapOfWorker(session, duckdb)),
    pageWasm: await page.evaluate(wasmBytes, "page.js"),
    workerWasm: await app.worker().evaluate(wasmBytes, "../worker.js"),
    duckdbWasm: await duckdb?.evaluate(() => globalThis.DUCKDB_BINDINGS.mod.HEAPU8.length),
  };
  await session.detach();
  return memory;
}

/** The glue of a binary that has started gives its exports, and does not start it again. */
async function wasmBytes(glue) {
  const { default: start } = await import(new URL(glue, location.href).href);
  return (await start()).memory.buffer.byteLength;
}

/** Playwright has no session for a worker, so the question goes through the page's. */
async function heapOfWorker(session, worker) {
  const { targetInfos } = await session.send("Target.getTargets");
  const { targetId } = targetInfos.find(({ url }) => url === worker.url());
  const { sessionId } = await session.send("Target.attachToTarget", { targetId, flatten: false });
  const reply = new Promise((resolve) => {
    session.on("Target.receivedMessageFromTarget", (event) => {
      const answer = JSON.parse(event.message);
      if (event.sessionId === sessionId && answer.id === 1) resolve(answer);
    });
  });
  const message = JSON.stringify({ id: 1, method: "Runtime.getHeapUsage" });
  await session.send("Target.sendMessageToTarget", { sessionId, message });
  const { result, error } = await reply;
  if (error) throw new Error(error.message);
  return result.usedSize;
}
