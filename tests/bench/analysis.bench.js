// Comparing and charting workload W once it is in memory. Ours are timed in the page, from the
// click to the frame that shows the outcome.

import { expect } from "@playwright/test";
import { Workbench } from "../support/workbench.js";
import { bareDuckDb } from "./lib/duckdb.js";
import { loadMarked, timeToPaint } from "./lib/page.js";
import { likeW } from "./lib/shapes.js";
import { ROWS } from "./lib/workload.js";

const CHANGED = ROWS / 100;
const COLUMNS = ["account_id", "quantity", "price", "score", "active", "country", "sku", "note", "created_at"];

async function load(app, change) {
  await loadMarked(app, likeW(ROWS, change), `AS id /* ${change} */`, ROWS);
  await expect(app.page.getByText("1,000,000 rows · 10 columns")).toBeVisible();
}

const compare = ({ site, withPage }) =>
  withPage(async (page) => {
    const app = await Workbench.open(page, site, { sql: "" });
    await load(app, 0);
    await load(app, 1);
    await app.button("Compare").click();
    const dialog = app.dialog("Compare two results");
    await expect(dialog.getByLabel("Key id", { exact: true })).toBeChecked();
    const time = await timeToPaint(dialog.getByRole("button", { name: "Compare" }), { "[data-tint]": /^/ });
    await expect(app.button(`Changed ${CHANGED.toLocaleString("en")}`)).toBeVisible();
    return time;
  });

const chart = ({ site, withPage }) =>
  withPage(async (page) => {
    const app = await Workbench.open(page, site, { sql: "" });
    await load(app, 0);
    const time = await timeToPaint(app.button("Chart"), { ".chart canvas": /^/ });
    await expect(page.getByRole("figure")).toHaveAccessibleName(/^Line chart of quantity by created_at/);
    await expect(page.getByRole("note", { name: "Chart coverage" })).toHaveText("From 1,000,000 rows.");
    return time;
  });

/** Keeps the rows that differ and counts changes by column. It does not look for duplicate keys. */
async function join({ site, withPage }) {
  const differs = COLUMNS.map((name) => `a.${name} IS DISTINCT FROM b.${name}`);
  const steps = {
    prepare: `CREATE TABLE a AS ${likeW(ROWS, 0)}; CREATE TABLE b AS ${likeW(ROWS, 1)}`,
    join: `CREATE TABLE d AS SELECT a.*, b.*, ${differs.map((test, at) => `${test} AS c${at}`)}
           FROM a FULL OUTER JOIN b ON a.id = b.id
           WHERE a.id IS NULL OR b.id IS NULL OR ${differs.join(" OR ")}`,
    count: `SELECT count(*)::INT AS changed, ${differs.map((_, at) => `count_if(c${at})`)} FROM d`,
  };
  return withPage(async (page) => {
    await bareDuckDb(page, site);
    const { time, changed } = await page.evaluate(timeJoin, steps);
    expect(changed).toBe(CHANGED);
    return time;
  });
}

async function timeJoin({ prepare, join, count }) {
  const { connection } = globalThis;
  await connection.query(prepare);
  const start = performance.now();
  await connection.query(join);
  const { changed } = (await connection.query(count)).get(0);
  return { time: performance.now() - start, changed };
}

export const rows = [
  {
    name: "Compare two copies of W by key",
    unit: "ms",
    target: { times: 2 },
    ours: compare,
    peer: { name: "a full outer join in DuckDB-WASM", measure: join },
  },
  { name: "Line chart of W", unit: "ms", target: { atMost: 300 }, ours: chart },
];
