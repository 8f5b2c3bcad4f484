import { readFile } from "node:fs/promises";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

async function chart(page, site, sql) {
  const app = await Workbench.start(page, site, "Local", sql);
  await app.button("Chart").click();
  const figure = page.getByRole("figure");
  await expect(figure.locator("canvas")).toBeVisible();
  return { app, figure, tooltip: page.getByRole("tooltip"), coverage: page.getByRole("note", { name: "Chart coverage" }) };
}

test("a line covers all rows, keeps a spike and follows the filters", async ({ page, site }) => {
  const { figure, tooltip, coverage } = await chart(
    page,
    site,
    `SELECT TIMESTAMP '2024-01-01' + to_minutes(i) AS taken, if(i = 50000, 9007199254740993, i % 10) AS load
     FROM range(100001) t(i)`,
  );
  await expect(figure).toHaveAccessibleName("Line chart of load by taken");
  await expect(coverage).toHaveText("From 100,001 rows.");
  const area = figure.locator(".u-over");
  await area.hover({ position: { x: (await area.boundingBox()).width / 2, y: 20 } });
  await expect(tooltip).toHaveText("2024-02-04 17:20:00 load 9007199254740993");

  await page.getByRole("searchbox", { name: "Search all columns" }).fill("2024-03-");
  await expect(coverage).toHaveText("From 13,601 rows.");
  await page.getByLabel("Group by").selectOption("Month");
  await expect(figure).toHaveAccessibleName("Line chart of Sum of load by taken by month");
  await figure.press("Home");
  await expect(tooltip).toHaveText("2024-03 load 61200");
});

test("bars keep their labels as text, and save as a PNG in either theme", async ({ page, site }) => {
  const sql = "FROM (VALUES ('<b>x</b>', 0.10), ('<b>x</b>', 0.20), ('y', 0.05)) t(name, amount)";
  const { app, figure, tooltip } = await chart(page, site, sql);
  await figure.press("Home");
  await expect(tooltip).toHaveText("<b>x</b> amount 0.30");
  await page.getByLabel("Aggregation").selectOption("Maximum");
  await expect(figure).toHaveAccessibleName("Bar chart of Max of amount by name");

  const brightness = () => figure.locator("canvas").evaluate((canvas) => canvas.getContext("2d").getImageData(0, 0, 1, 1).data[0]);
  await expect.poll(brightness).toBe(255);
  await page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(brightness).toBeLessThan(50);
  const download = page.waitForEvent("download");
  await app.button("Download PNG").click();
  expect((await readFile(await (await download).path())).toString("latin1", 1, 4)).toBe("PNG");

  await page.getByLabel("Chart type").selectOption("Histogram");
  await expect(figure).toHaveAccessibleName("Histogram chart of Rows by amount");
  await app.button("Chart").click();
  await expect(app.cell("0.10")).toBeVisible();
});

test("the fields of a STRUCT are charted like columns", async ({ page, site }) => {
  const { figure } = await chart(page, site, "SELECT {'city': 'Oslo', 'rooms': 3, 'floors': 2} AS home");
  await expect(figure).toHaveAccessibleName("Bar chart of home.rooms by home.city");
  await page.getByRole("checkbox", { name: "home.floors" }).check();
  await expect(figure).toHaveAccessibleName("Bar chart of home.rooms, home.floors by home.city");
});
