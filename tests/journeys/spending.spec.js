// Lists of jobs: what they cost, whose they are, and what they are now.

import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

const GIB = 2 ** 30;

test("the history shows its total, and opens as a result to pivot", async ({ page, site }) => {
  site.bigquery("Warehouse");
  const app = await Workbench.open(page, site, { connection: "Warehouse", sql: "SELECT 0" });
  for (const [table, size] of [["orders", 64], ["events", 32]]) {
    await app.run(`SELECT * FROM ${table} -- fake: bytes=${size * GIB}`);
    await expect(app.status).toContainText(`${size} GiB billed`);
  }
  await expect(page.getByText("96 GiB · $0.59")).toBeVisible();
  await app.button("Open the listed jobs as a table").click();
  await expect(app.cell("0.390625")).toBeVisible();
  await app.button("Pivot").click();
  await page.getByRole("combobox", { name: "Pivot rows" }).selectOption("connection");
  await page.getByRole("combobox", { name: "Pivot values" }).selectOption("price_usd");
  await expect(app.cell("0.585938")).toBeVisible();

  await page.getByRole("searchbox", { name: "Search history" }).fill("events");
  await expect(page.getByText("· 32 GiB · $0.20")).toBeVisible();
  await app.run("SELECT 3");
  await expect(page.getByRole("region", { name: "Table of jobs" })).toBeHidden();
});

test("another's job says whose it is, asks before it is stopped, and ends in the list too", async ({ page, site }) => {
  const lake = site.dremio("Lake");
  await lake.startJob({ sql: "SELECT 1 -- fake: run_ms=600000", user: "colleague" });
  const app = await Workbench.open(page, site, { connection: "Lake", sql: "SELECT 2" });
  await page.getByRole("tab", { name: "Server" }).click();
  const listed = page.getByRole("listbox", { name: "Jobs on the server" }).getByRole("option");
  await listed.click();
  await app.button("Details").click();
  await expect(app.fact("User")).toHaveText("colleague");
  await app.cancelButton.click();
  await expect(app.dialog("Stop a job")).toContainText("It runs as colleague");
  expect(await lake.jobs()).toMatchObject([{ cancel_received: false }]);
  await app.button("Stop the job").click();
  await expect(listed).toContainText("Canceled");
  await app.button("Open the server’s jobs as a table").click();
  await expect(app.cell("colleague")).toBeVisible();
});
