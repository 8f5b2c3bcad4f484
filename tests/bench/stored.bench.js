// What storing a result costs, and how soon it is back after a reload.

import { expect } from "@playwright/test";
import { measureMemory } from "../support/memory.js";
import { Results } from "../support/results.js";
import { shared } from "./lib/figures.js";
import { MEASURED } from "./lib/memory.js";
import { allLoaded, onFake, timeExport, timeToPaint } from "./lib/page.js";
import { ROWS, workloadSql } from "./lib/workload.js";

const FAR = { latency_ms: 100, bytes_per_second: 20e6 };
const MANY = 30 * ROWS;
const SLOWLY = { timeout: 600_000 };

async function load(page, tools, { stores }) {
  const { app } = await onFake(page, tools, "bigquery", FAR);
  if (!stores) {
    tools.site.config.connections[0].store_results = false;
    await app.reload();
  }
  await app.write(workloadSql());
  return { app, ms: await timeToPaint(app.runButton, allLoaded(ROWS)) };
}

/** Notes when the worker first answers, and when the first rows and then all of `rows` are painted. */
function watchStart(rows) {
  const times = (globalThis.startTimes = {});
  globalThis.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      this.addEventListener("message", () => (times.ready ??= performance.now()));
    }
  };
  const seen = new Set();
  const notePaint = (name) => {
    if (!seen.has(name)) requestAnimationFrame(() => setTimeout(() => (times[name] = performance.now())));
    seen.add(name);
  };
  new MutationObserver(() => {
    if (!document.querySelector("[role=gridcell]")?.textContent) return;
    notePaint("first");
    if (document.querySelector(".result-coverage").textContent.startsWith(`${rows.toLocaleString("en")} rows · `)) notePaint("all");
  }).observe(document, { subtree: true, childList: true, characterData: true });
}

/** The milliseconds from the worker's first answer after a reload until `painted`, and until the first rows. */
async function reload(app, rows, painted) {
  await expect(new Results(app).storedLabel).toHaveText("Stored", SLOWLY);
  await app.page.addInitScript(watchStart, rows);
  await app.page.reload();
  await app.page.waitForFunction((name) => globalThis.startTimes[name], painted);
  const { ready, first, all } = await app.page.evaluate(() => globalThis.startTimes);
  return { first: first - ready, all: all - ready };
}

const stored = shared((tools) =>
  tools.withPage(async (page) => {
    const { app, ms } = await load(page, tools, { stores: true });
    return { load: ms, ...(await reload(app, ROWS, "all")) };
  }),
);
const unstored = shared((tools) => tools.withPage((page) => load(page, tools, { stores: false })));

/** An export is what brings every row of a large result to the page. */
const firstOfMany = (rows) => (tools) =>
  tools.withPage(async (page) => {
    const { app } = await onFake(page, tools, "bigquery");
    await app.run(workloadSql(rows));
    await new Results(app).export("Parquet");
    return (await reload(app, rows, "first")).first;
  });

/** Scrolls, searches, profiles, sorts and exports a result that is larger than memory. */
const largerThanMemory = shared((tools) =>
  tools.withPage(
    async (page) => {
      const { app } = await onFake(page, tools, "bigquery");
      const results = new Results(app);
      const timed = async (action, outcome, text) => {
        const began = performance.now();
        await action();
        await expect(outcome).toContainText(text, SLOWLY);
        return (performance.now() - began) / 1000;
      };
      await app.run(workloadSql(MANY));
      await timed(() => results.search.fill("12345"), results.footer, "filtered over all rows");
      await expect(results.storedLabel).toHaveText("Stored", SLOWLY);
      const search = await timed(() => results.search.fill("54321"), results.cells.filter({ hasText: "54321" }).first(), /./);
      await timed(() => results.search.fill(""), results.footer, /^30,000,000 rows/);
      await results.goToRow(MANY);
      await expect(results.active).toHaveText(String(MANY - 1));
      const profile = await timed(() => results.columnMenu("score", "Profile"), page.locator(".result-profile"), "Covers all 30,000,000 rows");
      await page.keyboard.press("Escape");
      const sort = await timed(() => results.header("score").click(), results.footer, "sorted over all rows");
      const { ms } = await timeExport(app, "Parquet");
      const { workerHeap, workerWasm } = await measureMemory(app);
      return { search, profile, sort, export: ms / 1000, megabytes: (workerHeap + workerWasm) / 1e6 };
    },
    MEASURED,
  ),
);

export const rows = [
  {
    name: "All of W from BigQuery while storing it, at 100 ms and 20 MB/s",
    unit: "ms",
    target: { times: 1 / 1.1 },
    ours: stored("load"),
    peer: { name: "without storing it", measure: unstored("ms") },
  },
  { name: "First rows of a stored W, once the worker is ready", unit: "ms", target: { atMost: 150 }, ours: stored("first") },
  { name: "The same for 10,000,000 rows", unit: "ms", target: { atMost: 150 }, ours: firstOfMany(10 * ROWS) },
  {
    name: "All of a stored W back in memory",
    unit: "ms",
    target: { times: 10 },
    ours: stored("all"),
    peer: { name: "fetching it at 100 ms and 20 MB/s", measure: unstored("ms") },
  },
  { name: "The worker's peak memory on 30,000,000 rows of W", unit: "MB", target: { atMost: 1000 }, ours: largerThanMemory("megabytes") },
  ...Object.entries({ search: "Search", profile: "Profile", sort: "Sort", export: "To Parquet, sorted:" }).map(([figure, work]) => ({
    name: `${work} 30,000,000 stored rows of W`,
    unit: "s",
    ours: largerThanMemory(figure),
  })),
];
