// Pivoting and describing workload W once it is in memory. Ours and Perspective's are timed from the
// action to the frame that shows the outcome. DuckDB-WASM's end with its reply, and draw nothing.
// Each side has done the work once before.

import { fileURLToPath } from "node:url";
import { expect } from "@playwright/test";
import { serveSite } from "../../scripts/site.js";
import { Results } from "../support/results.js";
import { Workbench } from "../support/workbench.js";
import { bareDuckDb } from "./lib/duckdb.js";
import { shared } from "./lib/figures.js";
import { allLoaded, timeToPaint } from "./lib/page.js";
import { likeW } from "./lib/shapes.js";
import { ROWS, loadWorkload } from "./lib/workload.js";

/** Columns to group by, each with the count of its values. */
const KEYS = { store: 20, week: 12, customer: 100_000 };
/** Both numbers are prime, so that every combination occurs, in no order. */
const keyOf = (id, count) => Math.floor(((id * 7919) % 1_000_003) / (count === KEYS.week ? KEYS.store : 1)) % count;
const keySql = ([name, count]) => `id * 7919 % 1000003 // ${count === KEYS.week ? KEYS.store : 1} % ${count} AS ${name}`;
const WITH_KEYS = `SELECT *, ${Object.entries(KEYS).map(keySql)} FROM (${likeW(ROWS)})`;
const PIVOTS = { few: { rows: ["store"], columns: ["week"] }, many: { rows: ["customer"], columns: [] } };

async function open(page, site, sql) {
  const app = await Workbench.open(page, site, { sql });
  await timeToPaint(app.runButton, allLoaded(ROWS));
  // The rows are stored in the background, which would take a share of the processor.
  await expect(page.locator(".result-stored")).toHaveText("Stored", { timeout: 120_000 });
  return new Results(app);
}

const ourPivot = (shape) => ({ site, withPage }) =>
  withPage(async (page) => {
    const results = await open(page, site, WITH_KEYS);
    const groups = KEYS[PIVOTS[shape].rows[0]];
    await results.pivot({ ...PIVOTS[shape], values: ["price"] });
    const totals = page.getByRole("checkbox", { name: "Totals", exact: true });
    await totals.uncheck();
    await expect(results.grid).toHaveAttribute("aria-rowcount", String(groups + 1));
    // Any change makes the pivot anew, from all the rows.
    return timeToPaint(totals, { [`[aria-rowcount="${groups + 2}"] [role=gridcell]`]: /^0$/ });
  });

const ourOverview = ({ site, withPage }) =>
  withPage(async (page) => {
    const { app, inspector } = await open(page, site, likeW(ROWS));
    const time = () => timeToPaint(app.button("Overview"), { ".overview [aria-busy=false]": /created_at/ });
    await time();
    await app.button("Overview").click();
    await expect(inspector).toBeHidden();
    const second = await time();
    await expect(inspector.getByText(" distinct")).toHaveCount(10);
    return second;
  });

const duckDb = (table, sql, rows) => ({ site, withPage }) =>
  withPage(async (page) => {
    await bareDuckDb(page, site);
    const { time, count } = await page.evaluate(timeQuery, { prepare: `CREATE TABLE w AS ${table}`, sql });
    expect(count).toBe(rows);
    return time;
  });

async function timeQuery({ prepare, sql }) {
  const { connection } = globalThis;
  await connection.query(prepare);
  await connection.query(sql);
  const start = performance.now();
  const { numRows } = await connection.query(sql);
  return { time: performance.now() - start, count: numRows };
}

async function measurePerspective(tools) {
  const columns = JSON.parse((await loadWorkload(tools.fakes)).json);
  for (const [name, count] of Object.entries(KEYS)) columns[name] = columns.id.map((id) => keyOf(id, count));
  const site = await serveSite({ root: fileURLToPath(new URL(".", import.meta.url)), config: JSON.stringify(columns) });
  const measure = async (page) => {
    await page.goto(`${site.url}grids/perspective.html?integers=${Object.keys(KEYS)}`);
    await page.waitForFunction(() => window.ready, null, { timeout: 300_000, polling: 200 });
    const figures = {};
    for (const [shape, pivot] of Object.entries(PIVOTS)) {
      await page.evaluate((wanted) => window.timePivot(wanted), pivot);
      const { time, rows } = await page.evaluate((wanted) => window.timePivot(wanted), pivot);
      expect(rows).toBe(KEYS[pivot.rows[0]] + 1);
      figures[shape] = time;
    }
    return figures;
  };
  return tools.withPage(measure).finally(() => site.close());
}

const perspective = shared(measurePerspective);
const ours = shared(async (tools) => ({ few: await ourPivot("few")(tools), many: await ourPivot("many")(tools) }));

const NAMES = { few: "Pivot W into 20 × 12 groups", many: "Pivot W into 100,000 groups" };
const race = (shape, times, peer) => ({ name: NAMES[shape], unit: "ms", target: { times }, ours: ours(shape), peer });
const againstPerspective = (shape) => race(shape, 5, { name: "Perspective", measure: perspective(shape) });
const againstSql = (shape, clause, sql, count) =>
  race(shape, 1, { name: `DuckDB-WASM's \`${clause}\``, measure: duckDb(WITH_KEYS, sql, count) });
const grouped = (keys) => `SELECT ${keys}, sum(price) FROM w GROUP BY ${keys} ORDER BY ${keys}`;

export const rows = [
  againstPerspective("few"),
  againstSql("few", "PIVOT", "PIVOT w ON week USING sum(price) GROUP BY store ORDER BY store", KEYS.store),
  againstSql("few", "GROUP BY", grouped("store, week"), KEYS.store * KEYS.week),
  againstPerspective("many"),
  againstSql("many", "GROUP BY", grouped("customer"), KEYS.customer),
  {
    name: "Overview of all columns of W",
    unit: "ms",
    target: { times: 2 },
    ours: ourOverview,
    peer: { name: "DuckDB-WASM's `SUMMARIZE`", measure: duckDb(likeW(ROWS), "SUMMARIZE w", 10) },
  },
];
