// What a first visit weighs and takes, and how soon the smallest query is answered.

import { expect } from "@playwright/test";
import { Workbench, link } from "../support/workbench.js";
import { bareDuckDb } from "./lib/duckdb.js";
import { median, shared } from "./lib/figures.js";
import { serveSlowly } from "./lib/host.js";
import { timeToPaint, warmLocal } from "./lib/page.js";
import { likeW } from "./lib/shapes.js";
import { workloadSql } from "./lib/workload.js";

const MEGABITS = 20;
const FIRST_ROWS = 100;

/** Presses Run as soon as it can be pressed, and notes when rows are painted. */
function runAtOnce() {
  const findRun = () => [...document.querySelectorAll("button:enabled")].find((button) => button.textContent === "Run");
  let run;
  window.firstRows = new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (!run) (run = findRun())?.click();
      if (!document.querySelector("[role=gridcell]")?.textContent) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    }).observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
    setTimeout(resolve, 60_000);
  });
}

/** Follows a link in a new profile. */
const firstVisit = (connection, sql) =>
  shared(({ fakes, withPage }) =>
    withPage(async (page) => {
      const warehouse = { name: "Warehouse", engine: "bigquery", url: fakes.create("bigquery").url, project: "p1", auth: "none" };
      const host = await serveSlowly({ connections: [warehouse] }, MEGABITS * 1e6);
      try {
        await page.addInitScript(runAtOnce);
        await page.goto(host.url + link(connection, sql), { waitUntil: "commit" });
        const ms = await page.evaluate(() => window.firstRows);
        const kB = host.sentBytes / 1000;
        await expect(new Workbench(page).grid).toHaveAttribute("aria-rowcount", String(FIRST_ROWS + 1));
        return { ms, kB };
      } finally {
        host.close();
      }
    }),
  );

/** Each query selects another number, so that its cell cannot be taken for the one before. */
async function timeSmallQueries(app) {
  const times = [];
  for (let number = 2; number < 23; number++) {
    await app.write(`SELECT ${number}`);
    await app.page.waitForTimeout(400);
    times.push(await timeToPaint(app.runButton, { "[role=gridcell]": new RegExp(`^${number}$`) }));
  }
  return median(times);
}

const smallestQuery = ({ site, withPage }) => withPage(async (page) => timeSmallQueries(await warmLocal(page, site)));

/**
 * Turns the page into a static copy of Jobdeck's, whose Run does the least that it could: the old
 * rows go, the job is stored durably, DuckDB gives the types and the row, and the rows come back.
 */
async function becomeStaticCopy(html) {
  document.documentElement.innerHTML = html;
  const opening = indexedDB.open("copy");
  opening.onupgradeneeded = () => opening.result.createObjectStore("jobs", { autoIncrement: true });
  await new Promise((resolve) => (opening.onsuccess = resolve));
  const pane = document.querySelector(".output-body");
  const rows = pane.querySelector(".result").cloneNode(true);
  [...document.querySelectorAll("button")].find((button) => button.textContent === "Run").onclick = async () => {
    const sql = document.querySelector("[aria-label='SQL editor']").textContent;
    pane.replaceChildren();
    const transaction = opening.result.transaction("jobs", "readwrite", { durability: "strict" });
    transaction.objectStore("jobs").add(sql);
    await new Promise((resolve) => (transaction.oncomplete = resolve));
    await globalThis.connection.query(`DESCRIBE ${sql}`);
    rows.querySelector("[role=gridcell]").textContent = (await globalThis.connection.query(sql)).getChildAt(0).get(0);
    pane.append(rows.cloneNode(true));
  };
}

const smallestQueryInCopy = ({ site, withPage }) =>
  withPage(async (page) => {
    const app = await warmLocal(page, site);
    const html = await page.locator("html").innerHTML();
    await bareDuckDb(page, site);
    await page.evaluate(becomeStaticCopy, html.replace(/<meta http-equiv[^>]*>/, ""));
    return timeSmallQueries(app);
  });

const warehouse = firstVisit("Warehouse", workloadSql(FIRST_ROWS));
const local = firstVisit("Local", likeW(FIRST_ROWS));

export const rows = [
  { name: "Transferred until a warehouse query shows rows, first visit", unit: "kB", target: { atMost: 1700 }, ours: warehouse("kB") },
  { name: `Link to first rows from a warehouse, first visit at ${MEGABITS} Mbit/s`, unit: "ms", ours: warehouse("ms") },
  { name: `Link to first rows from Local, first visit at ${MEGABITS} Mbit/s`, unit: "ms", ours: local("ms") },
  {
    name: "`SELECT 1` on a warm Local",
    unit: "ms",
    target: { atMost: 33 },
    ours: smallestQuery,
    peer: { name: "a static copy of the page over bare DuckDB-WASM", measure: smallestQueryInCopy },
  },
];
