// Comparing and charting workload W once it is in memory. Ours are timed in the page, from the
// click to the frame that shows the outcome.

import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { expect } from "@playwright/test";
import { build } from "esbuild";
import { Workbench } from "../support/workbench.js";

const ROWS = 1_000_000;
const CHANGED = ROWS / 100;
const DUCKDB = fileURLToPath(new URL("../../node_modules/@duckdb/duckdb-wasm/dist", import.meta.url));
const COLUMNS = ["account_id", "quantity", "price", "score", "active", "country", "sku", "note", "created_at"];

const pick = (words, salt) => `[${words.map((word) => `'${word}'`)}][1 + (hash(i, ${salt}) % ${words.length})::INT]`;
const word = (salt) => pick(["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "harbor"], salt);

/** W's columns, made by DuckDB so that both tools get the same rows. `change` goes to 1% of them. */
const workload = (change) => `
  SELECT i AS id /* ${change} */, (hash(i, 1) >> 1)::BIGINT AS account_id,
    (1 + hash(i, 2) % 199)::BIGINT + if(i % 100 = 0, ${change}, 0) AS quantity,
    (50 + hash(i, 3) % 99950) / 100 AS price, hash(i, 4) / 2 ** 64 AS score, hash(i, 5) % 2 = 0 AS active,
    ${pick(["Brazil", "Canada", "Germany", "India", "Japan", "Kenya", "México", "Norway"], 6)} AS country,
    ${word(7)} || '-' || (1000000 + hash(i, 8) % 9000000) AS sku,
    if(hash(i, 9) % 20 = 0, NULL, ${word(10)} || ' ' || ${word(11)}) AS note,
    make_timestamp(1704067200000000 + (hash(i, 12) % 31622400000000)::BIGINT) AS created_at
  FROM range(${ROWS}) t(i)`;

async function load(app, change) {
  await app.submit(workload(change));
  await expect(app.submittedSql).toContainText(`AS id /* ${change} */`);
  await expect(app.status).toHaveText(/^Completed/, { timeout: 120_000 });
  await expect(app.page.getByText("1,000,000 rows · 10 columns")).toBeVisible();
}

/** The milliseconds from a click on `button` until `selector` has been painted. */
const timeClick = (button, selector) =>
  button.evaluate(async (element, wanted) => {
    const frame = () => new Promise(requestAnimationFrame);
    const start = performance.now();
    element.click();
    while (!document.querySelector(wanted) && performance.now() - start < 60_000) await frame();
    await frame();
    return performance.now() - start;
  }, selector);

const compare = ({ site, withPage }) =>
  withPage(async (page) => {
    const app = await Workbench.open(page, site, { sql: "" });
    await load(app, 0);
    await load(app, 1);
    await app.button("Compare").click();
    const dialog = app.dialog("Compare two results");
    await expect(dialog.getByLabel("Key id", { exact: true })).toBeChecked();
    const time = await timeClick(dialog.getByRole("button", { name: "Compare" }), "[data-tint]");
    await expect(app.button(`Changed ${CHANGED.toLocaleString("en")}`)).toBeVisible();
    return time;
  });

const chart = ({ site, withPage }) =>
  withPage(async (page) => {
    const app = await Workbench.open(page, site, { sql: "" });
    await load(app, 0);
    const time = await timeClick(app.button("Chart"), ".chart canvas");
    await expect(page.getByRole("figure")).toHaveAccessibleName(/^Line chart of quantity by created_at/);
    await expect(page.getByRole("note", { name: "Chart coverage" })).toHaveText("From 1,000,000 rows.");
    return time;
  });

/** Keeps the rows that differ and counts changes by column. It does not look for duplicate keys. */
async function join({ site, withPage }) {
  const differs = COLUMNS.map((name) => `a.${name} IS DISTINCT FROM b.${name}`);
  const steps = {
    prepare: `CREATE TABLE a AS ${workload(0)}; CREATE TABLE b AS ${workload(1)}`,
    join: `CREATE TABLE d AS SELECT a.*, b.*, ${differs.map((test, at) => `${test} AS c${at}`)}
           FROM a FULL OUTER JOIN b ON a.id = b.id
           WHERE a.id IS NULL OR b.id IS NULL OR ${differs.join(" OR ")}`,
    count: `SELECT count(*)::INT AS changed, ${differs.map((_, at) => `count_if(c${at})`)} FROM d`,
  };
  const bundling = { entryPoints: [`${DUCKDB}/duckdb-browser.mjs`], bundle: true, globalName: "duckdb", write: false };
  const [{ text: content }] = (await build(bundling)).outputFiles;
  const script = await readFile(`${DUCKDB}/duckdb-browser-eh.worker.js`, "utf8");
  return withPage(async (page) => {
    await page.goto(`${site.url}config.json`);
    await page.addScriptTag({ content });
    const { time, changed } = await page.evaluate(timeJoin, { script, wasm: `${site.url}bundles/duckdb-eh.wasm`, ...steps });
    expect(changed).toBe(CHANGED);
    return time;
  });
}

async function timeJoin({ script, wasm, prepare, join, count }) {
  const { AsyncDuckDB, VoidLogger } = globalThis.duckdb;
  const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
  const db = new AsyncDuckDB(new VoidLogger(), worker);
  await db.instantiate(wasm);
  const connection = await db.connect();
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
    target: { times: 1 },
    ours: compare,
    peer: { name: "a full outer join in DuckDB-WASM", measure: join },
  },
  { name: "Line chart of W", unit: "ms", target: { atMost: 300 }, ours: chart },
];
