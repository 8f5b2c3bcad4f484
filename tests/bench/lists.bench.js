// Long lists: the catalog, the history and saved queries, through the page and through the native core.

import { expect } from "@playwright/test";
import { Catalog } from "../support/catalog.js";
import { multiplyHistory } from "../support/history.js";
import { mean, median, natively, sideBySide } from "./lib/figures.js";
import { onFake, timeToPaint } from "./lib/page.js";

const TWO_FRAMES = 33.4;
/** A start that closely follows another is quicker, so both sides wait as long as the slower must. */
const BETWEEN_STARTS_MS = 5000;
const counted = (count, rest) => new RegExp(`^${count.toLocaleString("en")} ${rest}`);

/** The mean time from a change of the search box until the page holds the answer. */
async function timeSearches(box, answer, searches) {
  const time = async (element, { matches, text }) => {
    await new Promise((resolve) => setTimeout(resolve, 100));
    const answered = Promise.withResolvers();
    const observer = new MutationObserver(answered.resolve);
    observer.observe(matches, { subtree: true, characterData: true, childList: true });
    const start = performance.now();
    element.value = text;
    element.dispatchEvent(new Event("input", { bubbles: true }));
    await answered.promise;
    observer.disconnect();
    return performance.now() - start;
  };
  const [matches, times] = [await answer.elementHandle(), []];
  for (const text of searches) times.push(await box.evaluate(time, { matches, text }));
  return mean(times);
}

// Each search has another count of matches than the one before, from few to nearly all.
const TABLE_SEARCHES = ["snapshot_04", "snapshot_04999", "s", "zebra", "archive 123", "events", "0", "shot_012"];
const JOB_SEARCHES = ["n1", "n4321x", "select", "select 99", "x", "123"];

const catalog = (tools, tables) =>
  tools.withPage(async (page) => {
    const { app } = await onFake(page, tools, "bigquery", { archived_tables: tables });
    const { search, matches } = await Catalog.open(page, tools.site, await app.connection.inputValue());
    const read = await timeToPaint(search, { '[aria-label="Matches"]': counted(tables, "found(?! so far)") }, "snapshot");
    return { read, search: await timeSearches(search, matches, TABLE_SEARCHES) };
  });

async function withHistory(page, tools, jobs) {
  const { app } = await onFake(page, tools, "dremio");
  await app.run("SELECT 1");
  await multiplyHistory(app, jobs);
  return app;
}

/** Runs before the page does, and notes when a line of the history has first been painted. */
function watchForHistory() {
  window.historyPainted = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!document.querySelector('[aria-label="Job history"] [role=option] code')) return;
      observer.disconnect();
      // A task queued from within a frame runs once that frame is painted.
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    });
    observer.observe(document, { subtree: true, childList: true });
  });
}

/** From a reload until the first page of the history is painted: the median of several. */
const firstPage = (tools, jobs) =>
  tools.withPage(async (page) => {
    await withHistory(page, tools, jobs);
    await page.addInitScript(watchForHistory);
    const times = [];
    for (let start = 0; start < 5; start++) {
      await page.reload();
      times.push(await page.evaluate(() => window.historyPainted));
      // The next start then finds no work left over from this one.
      await Promise.all([wholeHistory(page, jobs).waitFor(), page.waitForTimeout(BETWEEN_STARTS_MS)]);
    }
    return median(times);
  });

const wholeHistory = (page, jobs) => page.locator(".list-footer").filter({ hasText: counted(jobs, "jobs(?! so far)") });

const history = (tools, jobs) =>
  tools.withPage(async (page) => {
    const app = await withHistory(page, tools, jobs);
    await app.reload();
    await wholeHistory(page, jobs).waitFor();
    const read = await page.evaluate(() => performance.now());
    await expect(app.history.first()).toBeVisible();
    const box = page.getByRole("searchbox", { name: "Search history" });
    return { read, search: await timeSearches(box, page.locator(".list-footer"), JOB_SEARCHES) };
  });

const QUERY_SEARCHES = ["report 4321", "column_7", "zebra", "s", "orders_49", "nothing"];

/** From the click on the pane until it lists `count` saved queries of 1 kB, and a search in them. */
const queries = (tools, count) =>
  tools.withPage(async (page) => {
    const columns = Array.from({ length: 90 }, (_, at) => `column_${at}`).join(", ");
    const file = (_, at) => [`team ${at % 50}/report ${at}.sql`, `SELECT ${columns} FROM orders_${at}`];
    const files = Object.fromEntries(Array.from({ length: count }, file));
    const { app } = await onFake(page, tools, "dremio");
    await app.importWorkspace(workspaceWith(files));
    await page.getByText(/^Imported/).waitFor();
    const start = (tab) => {
      const listed = Promise.withResolvers();
      const pane = tab.closest("aside");
      new MutationObserver(() => pane.querySelector('[aria-label="Saved queries"] [aria-level="3"]') && listed.resolve()).observe(pane, { subtree: true, childList: true });
      const began = performance.now();
      tab.click();
      return listed.promise.then(() => performance.now() - began);
    };
    const read = await page.getByRole("tab", { name: "Queries" }).evaluate(start);
    const box = page.getByRole("searchbox", { name: "Search queries" });
    return { read, search: await timeSearches(box, page.locator(".queries-bar + *"), QUERY_SEARCHES) };
  });

function workspaceWith(files) {
  const record = ([path, text], id) => ({ version: 1, data: { id: `q${id}`, path, text, saved_at: 0 } });
  return JSON.stringify({ format: "jobdeck-workspace", version: 2, queries: Object.entries(files).map(record) });
}

async function lists(tools) {
  const table = [["List", "read", "search"]];
  const kinds = [["tables", catalog, 50_000, TABLE_SEARCHES], ["jobs", history, 100_000, JOB_SEARCHES]];
  for (const [noun, inPage, most, searches] of kinds) {
    for (const count of [most / 10, most]) {
      const sides = [await inPage(tools, count), await natively(noun, String(count), ...searches)];
      table.push([`${count.toLocaleString("en")} ${noun}`, sideBySide(sides, "read"), sideBySide(sides, "search")]);
    }
  }
  return table;
}

export const rows = [
  {
    name: "Catalog search over 50,000 tables",
    unit: "ms",
    target: { atMost: TWO_FRAMES },
    ours: async (tools) => (await catalog(tools, 50_000)).search,
  },
  {
    name: "Start until the first page of a history of 100,000 jobs",
    unit: "ms",
    target: { times: 1 },
    ours: (tools) => firstPage(tools, 100_000),
    peer: { name: "with 100 jobs", measure: (tools) => firstPage(tools, 100) },
  },
  { name: "List 5,000 saved queries", unit: "ms", target: { atMost: TWO_FRAMES }, ours: async (tools) => (await queries(tools, 5000)).read },
  { name: "Search 5,000 saved queries", unit: "ms", target: { atMost: TWO_FRAMES }, ours: async (tools) => (await queries(tools, 5000)).search },
];

export const tables = [{ name: "Lists: milliseconds in the page / in the native core", measure: lists }];
