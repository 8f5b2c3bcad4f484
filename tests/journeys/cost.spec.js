// Nothing above the cap runs unasked.

import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

const huge = "SELECT * FROM events -- fake: bytes=4617948836659";
const caps = async (server) => (await server.jobs()).map((job) => Number(job.configuration.query.maximumBytesBilled));

test("an estimate over the cap asks first, for that one job", async ({ page, site }) => {
  const warehouse = site.bigquery("Warehouse");
  const app = await Workbench.open(page, site, { connection: "Warehouse", sql: huge });
  await expect(page.getByText("Billing project p1")).toBeVisible();
  await expect(app.estimate).toHaveText("Will process 4.2 TiB · $26.25 · over the cap");
  await app.runButton.click();
  await expect(app.dialog("over the cost cap")).toContainText("4.2 TiB to process, about $26.25");
  await page.keyboard.press("Enter");
  await expect(app.dialog("over the cost cap")).toBeHidden();
  expect(await warehouse.jobs()).toEqual([]);

  await app.runButton.click();
  await app.button("Run anyway").click();
  await app.expectStatus("Completed");
  await app.write("SELECT id FROM events -- fake: bytes=9663676416");
  await expect(app.estimate).toHaveText("Will process 9 GiB · $0.05");
  await app.runButton.click();
  await expect(app.history.first()).toContainText("9 GiB billed");
  const [raised, usual] = await caps(warehouse);
  expect(raised / 2 ** 40).toBeCloseTo(4.41);
  expect(usual).toBe(100 * 2 ** 30);
});

test("Run does not wait for the estimate, because the cap stops the job", async ({ page, site }) => {
  const warehouse = site.bigquery("Warehouse", { max_gib_billed: 1 });
  // Installed later, this clock could not clear the timers that the page had already set.
  await page.clock.install();
  const app = await Workbench.open(page, site, { connection: "Warehouse", sql: "" });
  // The page's timers stand still, so no estimate is ever asked for.
  await page.clock.pauseAt(Date.now() + 60_000);
  await app.write(huge);
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(app.dialog("over the cost cap")).toContainText("4.2 TiB");
  await app.expectStatus("Failed");
  await app.button("Not now").click();
  expect(await caps(warehouse)).toEqual([2 ** 30]);

  await app.button("Review cost…").click();
  await app.button("Run anyway").click();
  await app.expectStatus("Completed");

  await test.step("only a script can have written before the cap stopped it", async () => {
    const write = "DELETE FROM events WHERE old -- fake: bytes=4617948836659";
    for (const [sql, warnings] of [[write, 0], [`SELECT 1; ${write}`, 1]]) {
      await app.write(sql);
      await page.keyboard.press("ControlOrMeta+Enter");
      await expect(app.button("Run anyway")).toBeVisible();
      await expect(page.getByText("Statements that ran before the cap")).toHaveCount(warnings);
      await app.button("Not now").click();
    }
  });
});

test("an estimate that is no promise says so", async ({ page, site }) => {
  site.bigquery("Warehouse");
  const app = await Workbench.open(page, site, { connection: "Warehouse", sql: "" });
  for (const [sql, estimate] of [
    ["SELECT 1 -- fake: bytes=9663676416 accuracy=UPPER_BOUND", "at most 9 GiB · $0.05"],
    ["SELECT 1 -- fake: row_security", "an unknown amount"],
    ["SELECT 1 -- fake: bytes=9663676416\n; CALL p()", "at least 9 GiB · $0.05"],
    ["DROP TABLE t; SELECT 1", "an unknown amount"],
    [`${huge}\n; CALL p()`, "at least 4.2 TiB · $26.25 · over the cap"],
  ]) {
    await app.write(sql);
    await expect(app.estimate).toHaveText(`Will process ${estimate}`);
  }
  await app.runButton.click();
  await expect(app.dialog("over the cost cap")).toContainText("At least 4.2 TiB to process, costing at least $26.25");
});
