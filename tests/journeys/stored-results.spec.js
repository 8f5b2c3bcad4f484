// Results in the browser's real storage: over reloads, offline, in two tabs, at the quota and in crashes.

import fs from "node:fs/promises";
import { complete, launchOn, limitQuota, storedBytes, valueOf } from "../support/local-storage.js";
import { Results } from "../support/results.js";
import { restoreStorage, saveStorage } from "../support/stored-workspace.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

const MB = 1 << 20;
const REOPENED = /^Stored · produced \d{4}-\d\d-\d\d \d\d:\d\d:\d\d$/;
/** About 1.6 MB for each 100,000. */
const noise = (rows) => `SELECT hash(range) AS a, hash(range, 1) AS b FROM range(${rows})`;

/** Runs `sql`, and waits until its rows are stored and its tab is saved. */
async function store(results, sql) {
  await complete(results.app, sql);
  await expect(results.storedLabel).toHaveText("Stored");
  await untilTabIsSaved(results.app);
}

async function untilTabIsSaved(app) {
  const latest = async () => {
    const stored = await app.stored();
    const [, key] = stored.match(/\\"key\\":\\"(\w+)/);
    return stored.includes(`\\"job\\":\\"${key}\\",\\"earlier_jobs`);
  };
  await expect.poll(latest).toBe(true);
}

async function open(page, site, connection = "Local") {
  return new Results(await Workbench.open(page, site, { connection, sql: "SELECT 1" }));
}

async function storedList(app) {
  await app.choose("Workspace", "Stored results…");
  return app.dialog("Stored results").getByRole("listitem");
}

const resultFolders = (page) =>
  page.evaluate(async () => {
    const root = await (await navigator.storage.getDirectory()).getDirectoryHandle("jobdeck.results", { create: true });
    return (await Array.fromAsync(root.keys())).length;
  });

for (const engine of ["bigquery", "dremio", "trino"]) {
  test(`a result of ${engine} is back after a reload, with no request and an expired token`, async ({ page, site }) => {
    const fake = site[engine]("Server", { auth: "token" });
    await fake.addToken("secret");
    const results = await open(page, site, "Server");
    await results.app.button("Sign in").first().click();
    await results.app.signIn({ Token: "secret" });
    await store(results, "SELECT 1 -- fake: rows=1200");
    await fake.expireTokens();
    const asksForRows = ({ path, body }) => /queries|results|statement|sql/.test(path) && body !== "SHOW CATALOGS";
    const before = (await fake.log()).filter(asksForRows).length;

    await results.app.reload();
    await expect(results.storedLabel).toHaveText(REOPENED);
    await results.header("n").click();
    await results.header("n").click();
    await results.expectFirstRow(["1199", "row 1199"]);
    await expect(page.getByText("to read this job’s rows")).toBeHidden();
    expect((await fake.log()).filter(asksForRows)).toHaveLength(before);
  });
}

test.describe(() => {
  test.use({ serviceWorkers: "allow" });

  test("a history entry shows its rows offline", async ({ page, context, site, errors }) => {
    errors.allow(/ERR_INTERNET_DISCONNECTED|ERR_FAILED/);
    site.trino("Cluster");
    const results = await open(page, site, "Cluster");
    await store(results, "SELECT 'earlier' -- fake: rows=3 first=70");
    await store(results, "SELECT 'later' -- fake: rows=3");
    await page.evaluate(() => navigator.serviceWorker.ready);
    await context.setOffline(true);
    await results.app.reload();
    await results.app.history.filter({ hasText: "earlier" }).click();
    await results.expectFirstRow(["70", "row 70"]);
    await expect(results.storedLabel).toHaveText(REOPENED);
  });
});

test("on Local every kind of value is back, and a write has nothing to miss", async ({ page, site }) => {
  const results = await open(page, site);
  await store(results, "SELECT * EXCLUDE (blob, varchar) FROM test_all_types()");
  const before = await results.exportText("JSON Lines");
  await results.app.reload();
  await expect(results.storedLabel).toHaveText(REOPENED);
  expect(await results.exportText("JSON Lines")).toBe(before);

  await complete(results.app, "CREATE TABLE t AS SELECT 1");
  await untilTabIsSaved(results.app);
  await results.app.reload();
  await expect(page.getByText("This statement returns no rows")).toBeVisible();
  await expect(results.app.alert).toHaveCount(0);
});

test("a second browser tab shows a part while it is stored, then the whole, and hears of a deletion", async ({ page, context, site }) => {
  site.trino("Cluster");
  const results = await Results.of(page, site, "SELECT 1 -- fake: rows=4000 run_ms=12000 stream_ms=12000", "Cluster");
  await untilTabIsSaved(results.app);
  const other = new Results(await Workbench.open(await context.newPage(), site));
  await other.app.tabs.last().click();
  await expect(other.footer).toContainText("(incomplete)");
  await expect(other.footer).toContainText("4,000 rows · ", { timeout: 30_000 });
  await expect(other.page.getByText("incomplete")).toHaveCount(0);

  await (await storedList(other.app)).getByRole("button", { name: "Delete stored rows" }).click();
  await expect(results.storedLabel).toHaveText("Not stored");
  expect(await resultFolders(page)).toBe(0);
});

test("the rows of a canceled Trino query can be sorted, charted, exported and kept, as incomplete", async ({ page, site }) => {
  site.trino("Cluster");
  const results = await Results.of(page, site, "SELECT 1 -- fake: rows=4000 run_ms=16000 stream_ms=16000", "Cluster");
  const { app } = results;
  await app.cancelButton.click();
  await app.expectStatus("Canceled");
  await expect(results.footer).toContainText("1,000 rows (incomplete)");
  await expect(app.button("Load all")).toBeHidden();
  await expect(app.alert).toHaveCount(0);
  await results.header("n").click();
  await results.header("n").click();
  await results.expectFirstRow(["999", "row 999"]);
  expect((await results.exportText("CSV, exact")).trim().split("\n")).toHaveLength(1001);
  await expect(page.getByText(/as incomplete-.*the query was canceled/)).toBeVisible();

  await untilTabIsSaved(app);
  await app.reload();
  await app.button("Chart").click();
  await expect(page.locator(".result canvas").first()).toBeVisible();
  await expect(page.getByText("This result is incomplete: the query was canceled")).toBeVisible();
  await app.button("Keep as local table").click();
  await expect(page.getByRole("dialog")).toContainText("This result is incomplete");
  await page.getByRole("textbox", { name: "Table name" }).fill("part");
  await app.button("Keep").click();
  await app.expectStatus("Completed");
  expect(await valueOf(app, "SELECT count(*) FROM part")).toBe("1000");
});

test("Sign out deletes what is not pinned, and a connection can store nothing", async ({ page, site }) => {
  await site.dremio("Lake", { auth: "token" }).addToken("secret");
  site.trino("Private", { store_results: false });
  const results = await open(page, site, "Lake");
  const { app } = results;
  await app.button("Sign in").first().click();
  await app.signIn({ Token: "secret" });
  await store(results, "SELECT 'pinned'");
  await app.button("Pin result").click();
  await store(results, "SELECT 'other'");
  await app.button("Connections").click();
  await app.dialog("Connections").getByText("Lake").click();
  await app.button("Sign out").click();
  await page.keyboard.press("Escape");
  await app.connection.selectOption("Private");
  await complete(app, "SELECT 'private'");
  await expect(results.cells.first()).toBeVisible();

  await expect(await storedList(app)).toHaveText([/'pinned'.*Lake.*5 rows/]);
  expect(await resultFolders(page)).toBe(1);
});

test("with a small quota results make room for each other, and give way to Local", async ({ site }, info) => {
  const context = await launchOn(info.outputPath("profile"));
  try {
    const [page] = context.pages();
    const results = await open(page, site);
    const { app } = results;
    await limitQuota(page, site, 40 * MB);
    await store(results, `${noise(100_000)} -- pinned`);
    await app.button("Pin result").click();
    for (let round = 0; round < 6; round++) await store(results, noise(500_000));
    const list = await storedList(app);
    await expect(list.last()).toContainText("pinned");
    expect(await list.count()).toBeLessThan(7);
    await app.button("Done").click();
    expect(await storedBytes(page, site)).toBeGreaterThan(24 * MB);

    await complete(app, `CREATE TABLE t AS ${noise(1_300_000)}`);
    await app.reload();
    expect(await valueOf(app, "SELECT count(*) FROM t")).toBe("1300000");
    await complete(app, noise(2_000_000));
    await expect(results.storedLabel).toHaveText(/^(Partly|Not) stored$/);
    await expect((await storedList(app)).last()).toContainText("pinned");
    await expect(page.getByText("changes are not saved")).toBeHidden();
  } finally {
    await context.close();
  }
});

/** The worker writes `count` more files. It gets halfway through the next, says so, and never goes on. */
const hangAfter = (worker, count) =>
  worker.evaluate((left) => {
    const { write } = FileSystemSyncAccessHandle.prototype;
    FileSystemSyncAccessHandle.prototype.write = function (bytes) {
      if (left-- > 0) return write.call(this, bytes);
      write.call(this, bytes.subarray(0, bytes.length / 2));
      console.info("hanging");
      for (;;);
    };
  }, count);

test("a page that dies in the middle of a write leaves right rows, marked as incomplete", async ({ page, context, site }) => {
  const first = await open(page, site);
  await hangAfter(first.app.worker(), 2);
  const hanging = page.waitForEvent("console", (message) => message.text() === "hanging");
  await first.app.submit("SELECT range AS n, 'row ' || range AS label FROM range(3000000)");
  await hanging;
  await page.close();

  const results = new Results(await Workbench.open(await context.newPage(), site));
  await results.app.history.first().click();
  await expect(results.storedLabel).toHaveText(/^Partly stored · produced/);
  const [, count] = (await results.footer.textContent()).replaceAll(",", "").match(/^(\d+) rows \(incomplete\)/);
  expect(Number(count)).toBeLessThan(3_000_000);
  await results.press("ControlOrMeta+End");
  await expect(results.active).toHaveText(`row ${count - 1}`);
});

test("a damaged file is reported and never shown", async ({ page, site }) => {
  const results = await open(page, site);
  await store(results, "SELECT 'intact' AS word");
  await page.evaluate(async () => {
    const root = await (await navigator.storage.getDirectory()).getDirectoryHandle("jobdeck.results");
    const [folder] = await Array.fromAsync(root.values());
    const entry = await folder.getFileHandle("0.arrows");
    const bytes = await (await entry.getFile()).bytes();
    bytes[new TextDecoder("latin1").decode(bytes).indexOf("intact")] ^= 1;
    const file = await entry.createWritable();
    await file.write(bytes);
    await file.close();
  });
  await results.app.reload();
  await expect(results.app.alert).toContainText("no longer available");
  await expect(results.grid).toBeHidden();
});

test("a release's fixture holds the stored results", async ({ page, browser, site }, info) => {
  await store(await open(page, site), "SELECT 'from the fixture' AS word");
  const folder = info.outputPath("workspace");
  await fs.mkdir(folder, { recursive: true });
  await saveStorage(page, site, folder);

  const fresh = await (await browser.newContext()).newPage();
  await restoreStorage(fresh, site, folder);
  const app = await Workbench.open(fresh, site);
  await app.history.first().click();
  await expect(app.cell("from the fixture")).toBeVisible();
  await fresh.context().close();
});

test("a budget below what is stored asks before it deletes", async ({ page, site }) => {
  const app = await Workbench.start(page, site, "Local", "SELECT 'first'");
  await expect(app.button("Pin result")).toBeVisible();
  await app.choose("Workspace", "Stored results…");
  const budget = page.getByRole("combobox", { name: "Budget" });
  await budget.selectOption("Store none");
  await app.button("Not now").click();
  await expect(budget).toHaveValue("");
  await budget.selectOption("Store none");
  await app.button("Lower the budget").click();
  await expect(page.getByText("of a budget of 0 B")).toBeVisible();
  await expect(budget).toHaveValue("0");
});
