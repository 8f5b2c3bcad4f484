// The page against the BigQuery emulator, which has no CORS and so sits behind the site's proxy.

import { expect, test } from "../journeys/fixtures.js";
import { Workbench } from "../support/workbench.js";

test.beforeEach(({ site }) => {
  const url = site.proxy(process.env.BIGQUERY_EMULATOR);
  site.config.connections.push({ name: "Emulator", engine: "bigquery", url, project: "p1", auth: "none" });
});

test("a result is exact, and comes back after a reload", async ({ page, site }) => {
  const sql = "SELECT 9007199254740993 AS id, NUMERIC '0.000000001' AS tiny, GENERATE_UUID() AS once";
  const app = await Workbench.start(page, site, "Emulator", sql);
  await app.expectStatus("Completed");
  await expect(app.cell("9007199254740993")).toBeVisible();
  await expect(app.cell("0.000000001")).toBeVisible();

  const once = await app.grid.getByRole("gridcell", { name: /^[0-9a-f-]{36}$/ }).innerText();
  await app.reload();
  await expect(app.cell(once)).toBeVisible();
});

test("the last row of a long result can be reached", async ({ page, site }) => {
  const sql = "SELECT CONCAT('row ', CAST(n AS STRING)) AS label FROM UNNEST(GENERATE_ARRAY(1, 60000)) n ORDER BY n";
  const app = await Workbench.start(page, site, "Emulator", sql);
  await app.cell("row 1").click();
  await page.keyboard.press("ControlOrMeta+End");
  await expect(app.cell("row 60000")).toBeVisible();
});

test("a failure shows the server's words and keeps the SQL", async ({ page, site }) => {
  const app = await Workbench.start(page, site, "Emulator", "SELECT nope");
  await app.expectStatus("Failed");
  await expect(app.alert.first()).toContainText("nope");
  await expect(app.editor).toHaveText("SELECT nope");
});

test("a running job can be canceled", async ({ page, site }) => {
  const sql = `WITH t AS (SELECT n FROM UNNEST(GENERATE_ARRAY(1, 10000)) n)
    SELECT SUM(MOD(a.n * b.n + c.n, 7)) FROM t a, t b, t c`;
  const app = await Workbench.start(page, site, "Emulator", sql);
  await app.expectStatus("Running");
  await app.cancelButton.click();
  await app.expectStatus("Canceled");
});
