// Nothing billable runs unasked, the job carries the byte cap, and the history shows the bill.

import { Catalog } from "../../support/catalog.js";
import { expect, test } from "../fixtures.js";

test("an unfamiliar, expensive table is explored without a bill", async ({ page, site }) => {
  const warehouse = site.bigquery("Warehouse");
  await warehouse.settings({ archived_tables: 3000, directives: "bytes=4617948836659" });
  const catalog = await Catalog.open(page, site, "Warehouse");
  const { app } = catalog;

  await catalog.search.fill("events");
  await expect(catalog.matches).toHaveText("1 found · 1 unreadable");
  await catalog.go("events");
  await expect(catalog.about).toContainText("4.2 TiB");
  await expect(catalog.about).toContainText("By day on event_date");
  await expect(catalog.schema.getByRole("row", { name: "sku STRING The stock number." })).toBeVisible();
  await catalog.section("Preview");
  await expect(app.cell("9007199254740993")).toBeVisible();

  await app.button("Query this table").click();
  await expect(app.editor).toContainText("FROM p1.analytics.events");
  await expect(app.estimate).toContainText("4.2 TiB");
  await app.runButton.click();
  await app.dialog("over the cost cap").getByRole("button", { name: "Not now" }).click();
  expect(await warehouse.jobs()).toEqual([]);

  const sql = "SELECT items FROM analytics.events e, UNNEST(items) i WHERE e.event_date = '2024-03-01' AND i.sku > ''";
  const schema = [{ name: "items", type: "RECORD", mode: "REPEATED", fields: [{ name: "sku", type: "STRING" }] }];
  const rows = [{ f: [{ v: [{ v: { f: [{ v: "A-1" }] } }] }] }];
  await warehouse.script(sql, { bytes: 9 * 2 ** 30, data: { literal: { schema, rows } } });
  await app.write("SELECT items FROM analytics.events e, UNNEST(items) i WHERE e");
  for (const [typed, offered] of [[".event_d", "event_date"], [" = '2024-03-01' AND i.s", "sku"]]) {
    await page.keyboard.insertText(typed);
    // A list that is being renewed ignores a click.
    await expect(async () => {
      await page.keyboard.press("Control+Space");
      const list = page.getByRole("listbox", { name: "Completions" });
      await list.getByRole("option", { name: offered }).click({ timeout: 5000 });
      await expect(app.editor).toContainText(offered, { timeout: 2000 });
    }).toPass();
  }
  await page.keyboard.insertText(" > ''");
  await expect(app.estimate).toContainText("9 GiB");
  await app.runButton.click();
  await expect(app.cell('[{"sku": "A-1"}]')).toBeVisible();

  const jobs = await warehouse.jobs();
  expect(jobs.map((job) => [job.sql, job.configuration.query.maximumBytesBilled])).toEqual([[sql, String(100 * 2 ** 30)]]);
  await expect(app.history.first()).toContainText("9 GiB billed");
});
