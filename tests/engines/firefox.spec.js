// The main job, and the main features around it, in Firefox.

import fs from "node:fs/promises";
import path from "node:path";
import { expect, test as base } from "../journeys/fixtures.js";
import { FirefoxPage, launchFirefox } from "../support/firefox.js";

const test = base.extend({
  // Takes the place of the fixture that watches Chromium.
  errors: [({}, use) => use([]), { auto: true }],

  app: async ({ errors }, use, info) => {
    const browser = await launchFirefox(info.outputPath());
    const page = await browser.newPage();
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    await use(new FirefoxPage(page));
    await page.screenshot({ path: info.outputPath("firefox.png") }).finally(() => browser.close());
    expect(errors, "errors in the browser").toEqual([]);
  },
});

test("Firefox runs jobs, reaches row 3,000,000, imports, reloads and exports", async ({ app, site }, info) => {
  const warehouse = site.bigquery("Warehouse");
  await app.page.goto(site.url);
  await app.click("Run");
  // All the text, so that a failure tells what was shown instead.
  await expect.poll(() => app.text("body")).toContain("Canada goose");
  await expect.poll(app.cells).toContain("Canada goose");

  await test.step("the last row, by keyboard and by scroll bar", async () => {
    await app.submit("Local", "SELECT 'row ' || i AS label FROM range(1, 3000001) t(i)");
    await expect.poll(() => app.text(".result-footer")).toMatch(/(?<!First )3,000,000 rows/);
    const grid = await app.find("Results");
    await grid.focus();
    await app.pressWithControl("End");
    await expect.poll(app.cells).toContain("row 3000000");
    await grid.evaluate((it) => it.scrollTo(0, 0));
    await expect.poll(app.cells).toContain("row 1");
    await grid.evaluate((it) => it.scrollTo(0, it.scrollHeight));
    await expect.poll(app.cells).toContain("row 3000000");
  });

  await test.step("a file is imported", async () => {
    const input = await app.find("Import file", "input");
    await input.uploadFile(path.resolve("node_modules/vega-datasets/data/zipcodes.csv"));
    await app.find("Separator");
    await app.click("Import");
    await expect.poll(app.cells).toContain("00501");
  });

  await test.step("a dropped table gives its space back", async () => {
    const size = () => app.page.evaluate(async () => (await (await (await navigator.storage.getDirectory()).getFileHandle("jobdeck.duckdb")).getFile()).size);
    await app.submit("Local", "CREATE TABLE big AS SELECT hash(range) FROM range(3000000); CREATE TABLE after AS FROM zipcodes; SELECT 'made'");
    await expect.poll(app.cells).toEqual(["made"]);
    expect(await size()).toBeGreaterThan(24_000_000);
    await app.submit("Local", "DROP TABLE big; SELECT 'dropped'");
    await expect.poll(app.cells).toEqual(["dropped"]);
    expect(await size()).toBeLessThan(8_000_000);
  });

  await test.step("a job, its text and the table outlast a reload", async () => {
    const sql = "SELECT 1 -- fake: run_ms=4000 rows=2";
    await app.submit("Warehouse", sql);
    await expect.poll(app.status).toMatch(/^Running/);
    await app.page.reload();
    await expect.poll(app.cells).toContain("row 1");
    expect(await app.text("[aria-label='SQL editor']")).toBe(sql);
    expect(await warehouse.jobs()).toHaveLength(1);
    await app.submit("Local", "SELECT count(*) AS n, min(zip_code) AS least FROM zipcodes");
    await expect.poll(app.cells).toEqual(["42049", "00501"]);
  });

  await app.click("Export");
  await app.click("CSV, exact");
  const saved = async () => {
    const name = (await fs.readdir(info.outputPath())).find((file) => file.endsWith(".csv"));
    return name && fs.readFile(info.outputPath(name), "utf8");
  };
  await expect.poll(saved).toBe("n,least\n42049,00501\n");
});

test("Firefox pivots, charts, keeps and explains, and has a saved query and its rows after a reload", async ({ app, site }, info) => {
  const warehouse = site.bigquery("Warehouse");
  await app.page.goto(site.url);
  await app.submit("Warehouse", "SELECT * FROM sales");
  await expect.poll(app.cells).toContain("Tokyo");
  await expect.poll(() => app.text(".result-footer")).toContain("Stored");
  await app.pressWithControl("s");
  await app.click("Save");
  await expect.poll(() => app.text("body")).toContain("Saved “sales”");

  await app.click("Pivot");
  await app.choose("Pivot rows", "city");
  await app.choose("Pivot values", "orders");
  await expect.poll(app.cells).toEqual(expect.arrayContaining(["Total", "4651"]));

  await test.step("the rows come from storage, and the pivot from the tab", async () => {
    await warehouse.fault({ effect: { status: { status: 403 } }, on: "GET /queries/*", times: 100 });
    await app.page.reload();
    await expect.poll(app.cells).toContain("4651");
    expect(await app.text("[aria-label='SQL editor']")).toContain("-- connection: Warehouse");
  });

  await app.click("Chart");
  await app.click("Download PNG");
  await expect.poll(async () => (await fs.readdir(info.outputPath())).join()).toContain(".png");

  await app.click("Keep as local table");
  await app.click("Keep");
  await expect.poll(app.status).toMatch(/6 rows affected/);
  await app.submit("Local", "EXPLAIN ANALYZE FROM sales");
  await expect.poll(() => app.text("[aria-label='Query plan']")).toMatch(/SCAN/i);
});
