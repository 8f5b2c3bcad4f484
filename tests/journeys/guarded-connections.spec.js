// What an admin sets on a connection: its policy for writes, its ceiling, its colour and its defaults.

import { Catalog } from "../support/catalog.js";
import { activeTab } from "../support/queries.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

test("a warehouse asks about a whole script before any of it is sent, or refuses it", async ({ page, site }) => {
  const lake = site.dremio("Prod", { default: true, color: "red", context: "sales" });
  const locked = site.trino("Locked", { writes: "refuse" });
  const app = await Workbench.open(page, site);
  await expect(app.connection).toHaveValue("Prod");
  await expect(page.getByRole("group", { name: "Context" })).toHaveText("sales");
  await expect(activeTab(app).locator(".icon").first()).toHaveCSS("color", "rgb(229, 72, 77)");

  await app.submit("INSERT INTO t VALUES (1); DELETE FROM t");
  await expect(page.getByRole("note", { name: "What will be changed" })).toHaveText("DELETE FROM t");
  await page.keyboard.press("Enter");
  await expect(app.dialog("Change data")).toBeHidden();
  expect(await lake.jobs()).toEqual([]);
  await app.runButton.click();
  await app.button("Confirm and run").click();
  await app.expectStatus("Completed");
  expect(await lake.jobs()).toHaveLength(2);

  await app.connection.selectOption("Locked");
  await app.submit("SELECT 1; INSERT INTO t VALUES (1)");
  await expect(app.alert).toContainText("set to refuse writes");
  expect((await locked.jobs()).filter(({ sql }) => /SELECT 1|INSERT/.test(sql))).toEqual([]);
  await app.button("New tab").click();
  await expect(app.connection).toHaveValue("Prod");
});

test("on BigQuery nothing passes the ceiling, and a dataset action is a write to confirm", async ({ page, site }) => {
  const warehouse = site.bigquery("Warehouse", { writes: "confirm", max_gib_billed: 1, ceiling_gib_billed: 2 });
  const catalog = await Catalog.open(page, site, "Warehouse");
  const { app } = catalog;
  await app.write(`SELECT 1 -- fake: bytes=${3 * 2 ** 30}`);
  await expect(app.estimate).toContainText("over the ceiling");
  await app.runButton.click();
  await expect(app.dialog("over the cost ceiling")).toBeVisible();
  await expect(app.button("Run anyway")).toBeHidden();
  await page.keyboard.press("Escape");

  await catalog.command("p1", "Create a dataset…");
  await expect(catalog.dialog.locator("input:focus")).toBeVisible();
  await page.keyboard.type("drafts\n");
  await expect(app.dialog("Change data on Warehouse")).toBeVisible();
  expect((await warehouse.log()).filter(({ method, path }) => method === "POST" && path.endsWith("/datasets"))).toEqual([]);
  await app.button("Confirm and run").click();
  await expect(catalog.item("drafts")).toBeVisible();
  expect(await warehouse.jobs()).toEqual([]);
});
