// Local's tables outlive the browser, and all its tabs see the same ones.

import { chromium } from "@playwright/test";
import { launchOptions } from "../../scripts/browser.js";
import { expectValue } from "../support/local.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

const ENDLESS_SCAN = "SELECT count(*) FROM birdstrikes a, birdstrikes b, range(1000000) WHERE random() > a.cost_total";
const TABLES = "SELECT string_agg(table_name, ' ' ORDER BY table_name) FROM duckdb_tables()";

/** Gives `use` the site in a browser on `profile`, and then kills each process of that browser. */
async function untilKilled(profile, site, use) {
  const context = await chromium.launchPersistentContext(profile, { ...launchOptions, serviceWorkers: "block" });
  try {
    await use(await Workbench.open(context.pages()[0], site, { sql: "SELECT 1" }));
    const session = await context.browser().newBrowserCDPSession();
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    const closed = context.waitForEvent("close");
    const last = (type) => Number(type === "browser");
    for (const { id } of processInfo.toSorted((a, b) => last(a.type) - last(b.type))) process.kill(id, "SIGKILL");
    await closed;
  } finally {
    await context.close();
  }
}

test("a completed write survives a killed browser, also while a scan rules out a checkpoint", async ({ site }, info) => {
  test.slow();
  const profile = info.outputPath("profile");
  await untilKilled(profile, site, async (app) => {
    await expectValue(app, "CREATE TABLE a AS FROM range(5); FROM a SELECT count(*)", "5");
    await app.submit(ENDLESS_SCAN);
    await app.expectStatus("Running");
    await Workbench.open(app.page, site, { sql: "SELECT 2" });
    await expectValue(app, "CREATE TABLE b AS FROM range(300000); CHECKPOINT; FROM b SELECT count(*)", "300000");
  });
  await untilKilled(profile, site, async (app) => {
    await expectValue(app, TABLES, "a b birdstrikes");
    await expectValue(app, "SELECT count(*) FROM birdstrikes", "10000");
    await app.submit(ENDLESS_SCAN);
    await app.expectStatus("Running");
    await Workbench.open(app.page, site, { sql: "SELECT 3" });
    await expectValue(app, "INSERT INTO a VALUES (90); DROP TABLE birdstrikes; SELECT 'done'", "done");
  });
  await untilKilled(profile, site, async (app) => {
    await expectValue(app, TABLES, "a b");
    await expectValue(app, "SELECT (SELECT sum(range) FROM a) + (SELECT sum(range) FROM b)", "44999850100");
  });
});

test("a second tab shares the tables, is not held up by the first, and takes over from it", async ({ page, context, site }) => {
  const first = await Workbench.open(page, site, { sql: "SELECT 1" });
  await expectValue(first, "CREATE TABLE one AS SELECT 1 AS n; SELECT 'made'", "made");
  await first.submit(ENDLESS_SCAN);
  await first.expectStatus("Running");

  const second = await Workbench.open(await context.newPage(), site, { sql: "SELECT 2" });
  await expectValue(second, "CREATE TABLE two AS SELECT n + 1 AS n FROM one; FROM two", "2");
  await first.cancelButton.click();
  await first.expectStatus("Canceled");
  await expectValue(first, "SELECT n * 10 FROM two", "20");

  await page.close();
  const third = await Workbench.open(await context.newPage(), site, { sql: "SELECT 3" });
  await expectValue(third, "INSERT INTO two VALUES (5); SELECT count(*) FROM two", "2");
  await expectValue(second, "SELECT sum(n) FROM two", "7");
});

test("a database of a newer format is left alone", async ({ page, site }) => {
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  await app.run("CREATE OR REPLACE MACRO jobdeck_format() AS 2");
  await app.reload();
  await app.submit("SELECT 1");
  await expect(app.alert).toContainText("saved by a newer Jobdeck");
});

test("storage that cannot be used is said so, and Local works from memory", async ({ page, site }) => {
  await page.goto(`${site.url}config.json`);
  await page.evaluate(async () => {
    const folder = await navigator.storage.getDirectory();
    await folder.getDirectoryHandle("jobdeck.duckdb", { create: true });
  });
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  await expectValue(app, "CREATE TABLE t AS SELECT 7; FROM t", "7");
  await expect(page.getByText("last only until this page closes")).toBeVisible();
});
