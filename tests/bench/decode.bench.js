// Decoding workload W from BigQuery's JSON, with the network left out. Both sides start from the
// bytes of the same pages in memory, and end with every row held.

import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const ROWS = 1_000_000;
const SQL = `SELECT * FROM w -- fake: data=workload rows=${ROWS} queue_ms=0 run_ms=0`;
const beside = (file) => fileURLToPath(new URL(file, import.meta.url));

/** The addresses of W's pages, as our worker asked for them. */
let pages = [];

/** Loads W in the site's own worker: once to record the pages, then in a new one from memory. */
async function ours({ site, fakes, withPage }) {
  const { url } = fakes.create("bigquery");
  site.config.connections = [{ name: "W", engine: "bigquery", url, project: "p1", auth: "none" }];
  const script = await readFile(beside("replaying-worker.js"), "utf8");
  return withPage(async (page) => {
    await page.goto(`${site.url}config.json`);
    const figures = await page.evaluate(loadTwice, { site: site.url, script, sql: SQL });
    if (figures.rows !== ROWS || figures.misses > 0) throw new Error(JSON.stringify(figures));
    pages = figures.pages;
    return figures;
  });
}

async function loadTwice({ site, script, sql }) {
  const load = (recorded) =>
    new Promise((resolve, reject) => {
      const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
      const call = (id, name, call) => worker.postMessage(JSON.stringify({ id, name, call }));
      let job, rows;
      worker.onerror = (event) => reject(new Error(event.message));
      worker.onmessage = ({ data }) => {
        if (data.recorded) return (worker.terminate(), resolve({ ...data, rows }));
        if (data.ready) return call(1, "Open", { site, sessions: [] });
        const { Reply: [id, reply] = [], Event: event } = JSON.parse(data);
        if (reply?.Err) reject(new Error(JSON.stringify(reply.Err)));
        if (id === 1) call(2, "Run", { connection: "W", spec: { sql } });
        if (!job && event?.Job?.status.state.ended) call(3, "OpenResult", { job: (job = event.Job.key) });
        if (id === 3) call(4, "LoadRows", { job, task: 1, rows: Number.MAX_SAFE_INTEGER });
        if (id === 4) {
          rows = reply.Ok.loaded_rows;
          worker.postMessage({ report: true });
        }
      };
      worker.postMessage({ site, recorded }, [...recorded.values()].map(({ body }) => body));
    });
  const { recorded, ...figures } = await load((await load(new Map())).recorded);
  return { ...figures, pages: [...recorded.values()].map(({ url }) => url) };
}

async function peer() {
  const node = ["--expose-gc", "--max-old-space-size=8000", beside("google-client.js"), ...pages];
  const figures = JSON.parse((await promisify(execFile)(process.execPath, node)).stdout);
  if (figures.rows !== ROWS) throw new Error(JSON.stringify(figures));
  return figures;
}

const row = (name, unit, target) => ({
  name,
  unit,
  target,
  ours: async (tools) => (await ours(tools))[unit],
  peer: { name: "@google-cloud/bigquery", measure: async () => (await peer())[unit] },
});

export const rows = [
  row("Decode W", "ms", { times: 10 }),
  // Ours is all of the worker's wasm memory, buffers and the allocator's waste included.
  row("Hold W", "MB", { atMost: 130 }),
];
