// The workspace in the browser's storage and in a file.

import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

test("full storage is reported, and the text survives", async ({ page, site }) => {
  site.dremio("Lake");
  const app = await Workbench.open(page, site, { connection: "Lake", sql: "SELECT 1" });
  await app.fillStorage();
  await app.run("SELECT 'unsaved'");
  await expect(app.alert).toContainText("storage is full");
  expect(await app.exportWorkspace()).toContain("SELECT 'unsaved'");

  await app.worker().evaluate(() => globalThis.freeSpace());
  await app.write("SELECT 'saved'");
  await expect(app.alert).toBeHidden();
  await app.reload();
  await expect(app.editor).toHaveText("SELECT 'saved'");
  await expect(app.history).toHaveCount(1);
});

test("without IndexedDB the page works, says so and keeps its text", async ({ page, context, site }) => {
  site.dremio("Lake");
  await context.route("**/bundles/worker.js", async (route) => {
    const response = await route.fetch();
    const forbid = "indexedDB.open = () => { throw new DOMException('denied', 'SecurityError'); };";
    await route.fulfill({ response, body: forbid + (await response.text()) });
  });
  const app = await Workbench.start(page, site, "Lake", "SELECT 'in memory'");
  await app.expectStatus("Completed");
  await expect(app.alert).toContainText("storage is unavailable");
  await app.reload();
  await expect(app.editor).toHaveText("SELECT 'in memory'");
});

test("a workspace moves to another browser through a file", async ({ page, browser, site }) => {
  const lake = site.dremio("Lake");
  const app = await Workbench.start(page, site, "Lake", "SELECT 'moved'");
  await app.expectStatus("Completed");
  const file = await app.exportWorkspace();

  const other = await Workbench.open(await browser.newPage(), site);
  await other.importWorkspace("{}");
  await expect(other.alert).toContainText("not a Jobdeck workspace");
  await other.importWorkspace(file);
  await expect(other.page.getByText("Imported 1 tab, 0 connections and 1 job.")).toBeVisible();
  await other.history.click();
  await expect(other.editor).toHaveText("SELECT 'moved'");
  await expect(other.grid).toBeVisible();
  expect(await lake.jobs()).toHaveLength(1);
  await other.page.close();
});

test("a bad entry of config.json is named, and the others work", async ({ page, site }) => {
  site.dremio("Lake");
  site.config.connections.push({ name: "Odd", engine: "abacus" });
  const app = await Workbench.open(page, site);
  await expect(app.alert).toContainText("config.json, entry 2");
  await expect(app.connection.getByRole("option")).toHaveText(["Local", "Lake"]);
});

test("a tab that moves to another browser leaves its transaction behind", async ({ page, browser, site }) => {
  site.bigquery("Warehouse");
  const app = await Workbench.open(page, site, { connection: "Warehouse", sql: "BEGIN TRANSACTION" });
  await page.getByRole("switch", { name: "Session" }).click();
  await app.runButton.click();
  await expect(app.button("Commit")).toBeVisible();

  const other = await Workbench.open(await browser.newPage(), site);
  await other.importWorkspace(await app.exportWorkspace());
  await other.tabs.nth(1).click();
  await expect(other.editor).toHaveText("BEGIN TRANSACTION");
  await expect(other.page.getByRole("group", { name: "Transaction" })).toHaveCount(0);
  await other.page.close();
});
