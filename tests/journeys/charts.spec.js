import { readFile } from "node:fs/promises";
import { Results } from "../support/results.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

async function chart(page, site, sql) {
  const app = await Workbench.start(page, site, "Local", sql);
  await app.button("Chart").click();
  const figure = page.getByRole("figure");
  await expect(figure.locator("canvas")).toBeVisible();
  return { app, figure, tooltip: page.getByRole("tooltip"), coverage: page.getByRole("note", { name: "Chart coverage" }) };
}

async function downloaded(app, button) {
  const download = app.page.waitForEvent("download");
  await app.button(button).click();
  return readFile(await (await download).path());
}

/** The texts of the chart as it is saved, which must be well-formed XML. */
async function slideTexts(app) {
  const svg = String(await downloaded(app, "Download SVG"));
  return app.page.evaluate((source) => {
    const picture = new DOMParser().parseFromString(source, "image/svg+xml");
    if (picture.querySelector("parsererror, script")) throw new Error(source);
    return [...picture.querySelectorAll("text")].map((text) => text.textContent);
  }, svg);
}

test("a line covers all rows, keeps a spike and follows the filters", async ({ page, site }) => {
  const { app, figure, tooltip, coverage } = await chart(
    page,
    site,
    `SELECT TIMESTAMP '2024-01-01' + to_minutes(i) AS taken, if(i = 50000, 9007199254740993, i % 10) AS load
     FROM range(100001) t(i)`,
  );
  await expect(figure).toHaveAccessibleName("Line chart of load by taken");
  await expect(coverage).toHaveText("From 100,001 rows.");
  const { x, y, width } = await figure.boundingBox();
  await page.mouse.move(x + width / 2 + 20, y + 30);
  await expect(tooltip).toHaveText("2024-02-04 17:20:00 load 9007199254740993");

  await page.mouse.down();
  await page.mouse.move(x + width / 2 + 120, y + 30, { steps: 3 });
  await page.mouse.up();
  await expect(coverage).toHaveText(/^From \d{1,2},\d{3} rows. Zoomed in on a part.$/);
  await app.button("Reset zoom").click();
  await expect(coverage).toHaveText("From 100,001 rows.");

  await page.getByRole("searchbox", { name: "Search shown columns" }).fill("2024-03-");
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
  const png = await downloaded(app, "Download PNG");
  expect([png.toString("latin1", 1, 4), png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual(["PNG", 1920, 1080]);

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

test("a slide names every bar, and carries the title, the labels and what was left out", async ({ page, context, site }) => {
  const sql = "SELECT 'Customer account number ' || (10000 + i) AS customer, 1000 * i AS revenue FROM range(81) t(i) ORDER BY 2 DESC";
  const { app, figure } = await chart(page, site, sql);
  const title = "</text><script>alert(1)</script> {a|b} & \u0001co";
  await page.getByLabel("Title", { exact: true }).fill(title);
  await page.getByLabel("Y title").fill("Euros");
  await page.getByLabel("Value labels").check();
  const texts = await slideTexts(app);
  expect(new Set(texts.filter((text) => text.startsWith("Customer account number 100"))).size).toBe(50);
  const expected = [title.replace("\u0001", " "), "Euros", "79,000", "Only the 50 tallest of 81 bars are shown."];
  expect(texts).toEqual(expect.arrayContaining(expected));

  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  await app.button("Copy as a picture").click();
  await expect(page.getByText("Copied the chart")).toBeAttached();
  expect(await page.evaluate(async () => (await navigator.clipboard.read())[0].types)).toEqual(["image/png"]);

  await app.button("Fill the window").click();
  await expect(app.editor).toBeHidden();
  await figure.press("Escape");
  await app.run(sql);
  await expect(page.getByLabel("Y title")).toHaveValue("Euros");
});

test("grouped rows are not added up unasked, keep their series in every shape, and take their format", async ({ page, site }) => {
  const { app, figure, tooltip, coverage } = await chart(
    page,
    site,
    `SELECT make_date(2024, m::INT, 1) AS month, 'C' || c AS carrier, avg(c / 100) AS late
     FROM range(1, 4) t(m), range(11, 27) u(c) GROUP BY 1, 2 ORDER BY 1, 2`,
  );
  await expect(coverage).toHaveText("From 24 rows. Only the 8 largest of 16 series are shown.");
  await page.getByLabel("Chart type").selectOption("Bar");
  await expect(figure).toHaveAccessibleName("Bar chart of late by month");
  for (let carrier = 19; carrier < 26; carrier++) await page.getByRole("checkbox", { name: `C${carrier}` }).uncheck();
  await expect(coverage).toHaveText("From 3 rows. Only 1 of 16 series is shown.");
  expect(await slideTexts(app)).toEqual(expect.arrayContaining(["C26", "2024-02"]));

  await app.button("Show the largest").click();
  await page.getByLabel("Stacking").selectOption("100%");
  await expect(figure).toHaveAccessibleName("Bar chart of Sum of late (share) by month");
  await figure.press("Home");
  await expect(tooltip).toContainText("C26 8.8% 0.26");

  await page.getByLabel("Series by").selectOption("None");
  await expect(coverage).toContainText("Several rows share a value of month, so each is a dot.");
  await app.button("Average them").click();
  await expect(figure).toHaveAccessibleName("Bar chart of Average of late by month");

  await page.getByLabel("Value labels").check();
  await app.button("Chart").click();
  await new Results(app).columnMenu("late", "Format…");
  await page.getByRole("combobox", { name: "Style" }).selectOption("Percent");
  await page.keyboard.press("Escape");
  await app.button("Chart").click();
  await expect(figure.locator("canvas")).toBeVisible();
  await figure.press("Home");
  await expect(tooltip).toHaveText("2024-01-01 late 18.5% 0.185");
  expect(await slideTexts(app)).toEqual(expect.arrayContaining(["0%", "18.5%"]));
});
