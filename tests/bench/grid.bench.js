// The result grid on workload W, beside AG Grid Community, Perspective and DuckDB-WASM.
//
// Each tool gets a page of its own with all of W loaded, and one such session gives a figure for
// every row of the table. Sorts and filters are timed from the click, or the peer's API call, to
// the first painted frame that shows the right top row.

import { fileURLToPath } from "node:url";
import { expect } from "@playwright/test";
import { serveSite } from "../../scripts/site.js";
import { Results } from "../support/results.js";
import { bareDuckDb } from "./lib/duckdb.js";
import { shared } from "./lib/figures.js";
import { MEASURED, heapMegabytes, ourMegabytes } from "./lib/memory.js";
import { allLoaded, mainThreadClock, onFake, timeExport, timeToPaint } from "./lib/page.js";
import { likeW } from "./lib/shapes.js";
import { ROWS, loadWorkload, workloadSql } from "./lib/workload.js";

const beside = (file) => fileURLToPath(new URL(file, import.meta.url));
const VIEWPORT = { width: 1920, height: 1800 };
const JUMPS = 60;
const CELLS = 320;
const WHEEL_TICKS = 120;

async function prepare(page) {
  await page.setViewportSize(VIEWPORT);
  await page.addInitScript({ path: beside("grids/probes.js") });
}

/** The main thread's processor time for each call of `window.jump`, layout and paint included. */
async function timeJumps(page) {
  const busy = await mainThreadClock(page);
  await page.evaluate(() => window.repeatJumps(100, 110));
  const before = await busy();
  await page.evaluate((jumps) => window.repeatJumps(0, jumps), JUMPS);
  return ((await busy()) - before) / JUMPS;
}

async function timeScrolledJumps(page) {
  await page.evaluate(() => window.followScrollbar());
  return timeJumps(page);
}

async function measureOurs(tools) {
  const { top } = await loadWorkload(tools.fakes);
  return tools.withPage(async (page) => {
    await prepare(page);
    const results = new Results((await onFake(page, tools, "bigquery")).app);
    await results.app.write(workloadSql());
    await timeToPaint(results.app.runButton, allLoaded(ROWS));
    await results.grid.evaluate((grid, cells) => window.driveGrid(grid, cells), CELLS);
    await expect(results.cells).toHaveCount(CELLS);

    const figures = {};
    const timeClick = async (name, control, chip) => {
      figures[name] = await control.evaluate((it, id) => window.timeToPaint(() => it.click(), id), top[name]);
      await results.app.button(`Remove ${chip}`).click();
      await results.expectFirstRow(["0"]);
    };
    await timeClick("float", results.header("score"), "score ↑");
    await timeClick("text", results.header("sku"), "sku ↑");
    await results.columnMenu("sku", "Filter…");
    await page.getByRole("textbox", { name: "Value" }).fill("123");
    await timeClick("contains", results.app.button("Apply"), "sku contains 123");
    await results.export("Parquet");
    figures.csv = (await timeExport(results.app, "CSV, exact")).ms;
    figures.longest = await page.evaluate(() => window.longestTask());

    await page.mouse.move(0, 0);
    figures.jump = await timeJumps(page);
    await results.grid.hover();
    await page.evaluate(() => window.watchRows());
    for (let tick = 0; tick < WHEEL_TICKS; tick++) await page.mouse.wheel(0, 56);
    return { ...figures, ...(await page.evaluate(() => window.watchedRows())) };
  });
}

/** Opens one of the pages in grids/, with W as its config.json. */
async function withPeer(tools, name, use) {
  const { json, top } = await loadWorkload(tools.fakes);
  const site = await serveSite({ root: beside("."), config: json });
  const open = async (page) => {
    await prepare(page);
    await page.goto(`${site.url}grids/${name}.html`);
    await page.waitForFunction(() => window.ready, null, { timeout: 300_000, polling: 200 });
    return use(page, top);
  };
  return tools.withPage(open, MEASURED).finally(() => site.close());
}

async function measurePeers(tools) {
  const fastest = {};
  for (const peer of ["ag-grid", "perspective"]) {
    await withPeer(tools, peer, async (page, top) => {
      for (const [name, id] of Object.entries(top)) {
        const time = await page.evaluate((work) => window.timeToPaint(window.actions[work.name], work.id), { name, id });
        await page.evaluate(() => window.timeToPaint(window.actions.reset, "0"));
        console.error(`  ${peer}, ${name}: ${Math.round(time)} ms`);
        fastest[name] = Math.min(time, fastest[name] ?? Infinity);
      }
      if (peer === "ag-grid") fastest.csv = await page.evaluate(() => window.timeCsv());
    });
  }
  return fastest;
}

/** The least that a grid needs to scroll anywhere: the ids of all its rows in order, and the top rows. */
async function timeView(clause) {
  const { connection } = globalThis;
  const start = performance.now();
  await connection.query(`CREATE TABLE shown AS SELECT rowid AS row_id FROM w ${clause}`);
  const { numRows } = await connection.query("FROM w WHERE rowid IN (FROM shown LIMIT 32)");
  const elapsed = performance.now() - start;
  if (numRows !== 32) throw new Error("Rows are missing.");
  await connection.query("DROP TABLE shown");
  return elapsed;
}

const CLAUSES = { float: "ORDER BY score", text: "ORDER BY sku", like: "WHERE sku LIKE '%123%'", ilike: "WHERE sku ILIKE '%123%'" };

const measureDuckDb = ({ site, withPage }) =>
  withPage(async (page) => {
    await bareDuckDb(page, site);
    await page.evaluate(async (sql) => void (await globalThis.connection.query(sql)), `CREATE TABLE w AS ${likeW(ROWS)}`);
    const figures = {};
    for (const [name, clause] of Object.entries(CLAUSES)) figures[name] = await page.evaluate(timeView, clause);
    return figures;
  });

/** What W adds to a page that shows a few rows. */
const ourMemory = (tools) =>
  tools.withPage(async (page) => {
    const { app } = await onFake(page, tools, "bigquery");
    const holding = async (rows) => {
      await app.write(workloadSql(rows));
      await timeToPaint(app.runButton, allLoaded(rows));
      return ourMegabytes(app);
    };
    const few = await holding(100);
    return (await holding(ROWS)) - few;
  }, MEASURED);

const agGridMemory = (tools) =>
  withPeer(tools, "ag-grid", async (page) => {
    const whole = await heapMegabytes(page);
    await page.goto(`${page.url()}?rows=100`);
    await page.waitForFunction(() => window.ready);
    return whole - (await heapMegabytes(page));
  });

const [ours, peers, duckDb] = [shared(measureOurs), shared(measurePeers), shared(measureDuckDb)];
const race = (name, figure, times) => ({
  name,
  unit: "ms",
  target: { times },
  ours: ours(figure),
  peer: { name: "faster of AG Grid and Perspective", measure: peers(figure) },
});
const againstSql = (name, figure, keyword, query = figure) => ({
  ...race(name, figure, 1),
  peer: { name: `DuckDB-WASM's \`${keyword}\``, measure: duckDb(query) },
});

export const rows = [
  race("Sort a float column", "float", 20),
  againstSql("Sort a float column", "float", "ORDER BY"),
  race("Sort a text column", "text", 10),
  againstSql("Sort a text column", "text", "ORDER BY"),
  race("Filter by contains", "contains", 4),
  againstSql("Filter by contains", "contains", "ILIKE", "ilike"),
  againstSql("Filter by contains", "contains", "LIKE", "like"),
  { ...race("W to CSV", "csv", 4), peer: { name: "AG Grid", measure: peers("csv") } },
  { name: "Memory holding W", unit: "MB", target: { times: 3 }, ours: ourMemory, peer: { name: "AG Grid", measure: agGridMemory } },
  {
    name: `Jump that redraws ${CELLS} cells`,
    unit: "ms",
    target: { times: 1 / 1.2 },
    ours: ours("jump"),
    peer: { name: "bare text nodes", measure: (tools) => withPeer(tools, "bare", timeJumps) },
  },
  {
    name: `Jump that redraws ${CELLS} cells`,
    unit: "ms",
    ours: ours("jump"),
    peer: { name: "bare text nodes that follow a scrollbar and wait for a worker", measure: (tools) => withPeer(tools, "bare", timeScrolledJumps) },
  },
  { name: "Wheel: rows touched for each that enters", unit: "rows", target: { atMost: 1 }, ours: ours("touched") },
  { name: "Wheel: frames with a blank row", unit: "frames", target: { atMost: 0 }, ours: ours("blank") },
  // Browsers report only tasks of over 50 ms, so 0 means that there was none.
  { name: "Longest task over 50 ms: load, sort, filter, export", unit: "ms", target: { atMost: 50 }, ours: ours("longest") },
];
