// What is shown, summed and exported keeps up with what the user has asked for.

import { readFile } from "node:fs/promises";
import { Catalog } from "../support/catalog.js";
import { keep } from "../support/local.js";
import { Results } from "../support/results.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

test("an export that starts while a search is loading has only the rows found", async ({ page, site }) => {
  site.dremio("Lake");
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.context().route(/\/results\?.*offset=[1-9]/, (route) => released.then(() => route.continue()));
  const results = await Results.of(page, site, "SELECT 1 -- fake: rows=3000", "Lake");
  await results.search.fill("row 2999");
  const download = page.waitForEvent("download");
  await results.app.choose("Export", "CSV, exact");
  await expect(results.footer).toContainText("Exporting");
  release();
  expect((await readFile(await (await download).path(), "utf8")).trim().split(/\r?\n/)).toEqual(["n,label", "2999,row 2999"]);
});

test("one press includes all the rest of a Local result in a sum", async ({ page, site }) => {
  const results = await Results.of(page, site, "SELECT i, repeat('x', 1000) AS filler FROM range(500000) t(i)");
  await expect(results.app.button("Load all")).toBeVisible({ timeout: 120_000 });
  await results.columnMenu("i", "Select column");
  await results.app.button("Include the rest").click();
  await expect(results.selection).toContainText(/Count 500,000\s+Sum 124999750000/, { timeout: 120_000 });
  await expect(results.selection).not.toContainText("loaded rows only");
});

test("a collapsed STRUCT leaves its hidden fields out", async ({ page, site }) => {
  const results = await Results.of(page, site, "SELECT 1 AS id, {name: 'Ann', ssn: 'secret'} AS person");
  await results.columnMenu("person.ssn", "Hide");
  await results.columnMenu("person.name", "Collapse person");
  const visible = '{"name": "Ann"}';
  await results.expectRows([["1", visible]]);
  await results.app.cell(visible).click();
  expect((await results.copy()).text).toBe(visible);
  expect(JSON.parse(await results.exportText("JSON Lines"))).toEqual({ id: 1, person: { name: "Ann" } });

  await results.app.button("Columns (1 hidden)").click();
  await results.app.button("Show all columns").click();
  await results.expectRows([["1", '{"name": "Ann", "ssn": "secret"}']]);
});

test("a preview follows a write in another window", async ({ page, context, site }) => {
  const app = await Workbench.start(page, site, "Local", "CREATE TABLE prices AS SELECT 'old' AS price");
  await app.expectStatus("Completed");
  const catalog = new Catalog(app);
  await catalog.go("prices");
  await catalog.section("Preview");
  await expect(app.cell("old")).toBeVisible();
  const other = await Workbench.start(await context.newPage(), site, "Local", "UPDATE prices SET price = 'new'");
  await other.expectStatus("Completed");
  await expect(app.cell("new")).toBeVisible();
});

test("Refresh reads a preview and an access list again, and keeps unsaved edits", async ({ page, context, site }) => {
  const warehouse = site.bigquery("Warehouse");
  const catalog = await Catalog.open(page, site, "Warehouse");
  const refresh = () => catalog.app.button("Refresh the catalog").click();
  const previews = async () => (await warehouse.log()).filter((call) => call.path.endsWith("/data")).length;
  await catalog.go("sales", "orders");
  await catalog.section("Preview");
  await expect(catalog.app.grid).toBeVisible();
  const before = await previews();
  await refresh();
  await expect.poll(previews).toBe(before + 1);

  const other = await Catalog.open(await context.newPage(), site, "Warehouse");
  const add = async ({ app }, who) => {
    await app.page.getByRole("textbox", { name: "Who gets access" }).fill(who);
    await app.button("Add").click();
  };
  const grantElsewhere = async (who) => {
    await add(other, who);
    await other.app.button("Save access").click();
    await expect(other.access.getByText("new", { exact: true })).toBeHidden();
  };
  for (const window of [catalog, other]) await window.command("sales", "Show details");
  await expect(catalog.access).toBeVisible();
  await grantElsewhere("ann@example.com");
  await refresh();
  await expect(catalog.access).toContainText("ann@example.com");

  await add(catalog, "mine@example.com");
  await catalog.app.button("Close this page").click();
  await catalog.command("sales", "Show details");
  await expect(page.getByText("Not saved yet")).toBeVisible();
  await grantElsewhere("bob@example.com");
  await refresh();
  await expect(catalog.app.alert).toContainText("has changed since you began");
  await expect(catalog.access).toContainText("mine@example.com");
  await catalog.app.button("Reload the list").click();
  await expect(catalog.access).toContainText("bob@example.com");
});

test("the kept copy of a result that was cut short is equal to nothing", async ({ page, site }) => {
  site.dremio("Lake");
  const app = await Workbench.open(page, site, { connection: "Lake", sql: "" });
  await app.run("SELECT 1 -- fake: rows=5 limited");
  await app.run("SELECT 2 -- fake: rows=5");
  await app.history.filter({ hasText: "limited" }).click();
  await expect(app.submittedSql).toContainText("limited");
  await keep(app, "cut");
  await app.button("Compare").click();
  const dialog = app.dialog("Compare");
  const left = dialog.getByLabel("Left", { exact: true });
  await left.selectOption({ label: await left.getByRole("option", { name: "SELECT 2" }).textContent() });
  await dialog.getByRole("button", { name: "Compare", exact: true }).click();
  await expect(page.getByText("No verdict: a side may be incomplete")).toBeVisible();
});
