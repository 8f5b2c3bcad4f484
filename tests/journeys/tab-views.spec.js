// A tab keeps its view and its earlier runs, and any result can be compared and kept.

import { Catalog } from "../support/catalog.js";
import { expectValue, keep } from "../support/local.js";
import { Results } from "../support/results.js";
import { expect, test } from "./fixtures.js";

const FROM = "FROM (VALUES (1, 'Oslo', 10, 'x'), (2, 'Rome', 9, 'y'), (3, 'Oslo', 30, 'z')) AS t (id, city, total, note)";
const badge = (page) => page.getByRole("group", { name: "Filters and order" }).getByText("Filtered:");
const notApplied = (page) => page.getByRole("note").filter({ hasText: "not applied" });
const verdict = (page) => page.getByRole("status", { name: "Verdict" });

test("the view follows columns by name across runs and reloads, and one action resets it", async ({ page, site }) => {
  const results = await Results.of(page, site, `SELECT * ${FROM}`);
  const { app } = results;
  await results.filter("city", "equals", { Value: "Oslo" });
  await results.columnMenu("total", "Sort descending");
  await results.columnMenu("note", "Hide");
  await results.columnMenu("total", "Pin");
  const width = async () => (await results.header("city").boundingBox()).width;
  const fitted = await width();
  await results.findColumn("city");
  await results.press("ArrowUp Alt+ArrowRight Alt+ArrowRight");
  await expect.poll(width).toBeGreaterThan(fitted);
  const widened = await width();

  const expectView = async () => {
    await results.expectRows([["30", "new", "Oslo", "3"], ["10", "new", "Oslo", "1"]]);
    await expect(badge(page)).toHaveText("Filtered: 2 of 3");
    expect(await width()).toBe(widened);
  };
  await app.run(`SELECT note, 'new' AS extra, city, id, total ${FROM}`);
  await expectView();
  await app.reload();
  await app.runButton.click();
  await expectView();

  await app.button("Reset view").click();
  await results.expectColumns(["note", "extra", "city", "id", "total"]);
  await expect(badge(page)).toBeHidden();
  await app.run(`SELECT city, note ${FROM}`);
  await results.expectRows([["Oslo", "x"], ["Rome", "y"], ["Oslo", "z"]]);
  await expect(app.button("Reset view")).toBeDisabled();
});

test("a filter that does not fit says so, and holds again once it does", async ({ page, site }) => {
  const results = await Results.of(page, site, `SELECT total ${FROM}`);
  const { app } = results;
  await results.filter("total", "is between", { From: "10" });
  await results.expectRows([["10"], ["30"]]);

  await app.run(`SELECT total::VARCHAR AS total ${FROM}`);
  await expect(notApplied(page)).toContainText("“total ≥ 10” is not applied: total has another type now");
  await results.expectRows([["10"], ["9"], ["30"]]);
  await expect(badge(page)).toBeHidden();
  await app.run(`SELECT id ${FROM}`);
  await expect(notApplied(page)).toContainText("this result has no column total");
  await results.columnMenu("id", "Sort descending");
  await results.expectFirstRow(["3"]);

  await app.run(`SELECT id, total ${FROM}`);
  await results.expectRows([["3", "30"], ["1", "10"]]);
  await expect(notApplied(page)).toBeHidden();
  await app.run(`SELECT id ${FROM}`);
  await app.button("Remove filter").click();
  await app.run(`SELECT id, total ${FROM}`);
  await results.expectRows([["3", "30"], ["2", "9"], ["1", "10"]]);
});

test("rows wait for their filter, and say so if the wait is stopped", async ({ page, site }) => {
  const lake = site.dremio("Lake");
  const results = await Results.of(page, site, "SELECT * FROM t -- fake: rows=5", "Lake");
  const { app } = results;
  await results.filter("n", "is between", { From: "3", To: "4" });
  await expect(badge(page)).toHaveText("Filtered: 2 of 5");

  let proceed;
  const held = new Promise((resolve) => (proceed = resolve));
  await page.context().route(/results\?offset=[1-9]/, (route) => held.then(() => route.continue()));
  await app.run("SELECT * FROM t -- fake: rows=5000");
  await expect(page.getByText("Applying this tab’s filters")).toBeVisible();
  await expect(app.grid).toBeHidden();
  await app.button("Stop").click();
  await expect(notApplied(page)).toContainText("This tab’s filters are not applied to these rows.");
  await results.expectFirstRow(["0"]);
  await expect(badge(page)).toBeHidden();

  proceed();
  await app.button("Apply now").click();
  await expect(badge(page)).toHaveText("Filtered: 2 of 5,000");
  await expect(notApplied(page)).toBeHidden();
  expect(await lake.jobs()).toHaveLength(2);
});

test("each tab and each result of a script has its own view, and all share the time zone", async ({ page, site }) => {
  const moment = "TIMESTAMPTZ '2025-01-01 00:00:00+00' AS moment";
  const results = await Results.of(page, site, `SELECT city, total ${FROM}; SELECT id, total, ${moment} ${FROM};`);
  const { app } = results;
  await results.columnMenu("id", "Sort descending");
  await results.chooseZone("Asia/Tokyo");
  await results.expectFirstRow(["3", "30", "2025-01-01 09:00:00+09"]);
  await page.getByRole("tab", { name: "Result 1" }).click();
  await app.button("Chart").click();
  await page.getByLabel("Aggregation").selectOption({ label: "Maximum" });

  await app.run(`SELECT id, total, city ${FROM}; SELECT total, id ${FROM};`);
  await results.expectFirstRow(["30", "3"]);
  await page.getByRole("tab", { name: "Result 1" }).click();
  const chosen = (label) => page.getByLabel(label).locator(":checked");
  await expect(chosen("X axis")).toHaveText("city");
  await expect(chosen("Aggregation")).toHaveText("Maximum");

  await app.reload();
  await page.keyboard.press("Alt+t");
  await app.run(`SELECT id, ${moment} ${FROM}`);
  await results.expectFirstRow(["1", "2025-01-01 09:00:00+09"]);
});

test("one click shows an earlier result, or what has changed since", async ({ page, site }) => {
  const warehouse = site.bigquery("Warehouse");
  const results = await Results.of(page, site, "SELECT old -- fake: rows=3", "Warehouse");
  const { app } = results;
  await expect(app.button("Earlier queries")).toBeDisabled();
  await app.submit("SELECT broken -- fake: fail=invalidQuery");
  await app.expectStatus("Failed");
  await app.run("SELECT new -- fake: rows=5");
  await app.reload();

  const runs = app.dialog("Earlier queries").getByRole("listitem");
  await app.button("Earlier queries").click();
  await expect(runs).toHaveText([/Failed.*SELECT broken/, /3 rows.*SELECT old/]);
  await expect(runs.first().getByRole("button", { name: "Changes" })).toBeDisabled();
  await runs.getByRole("button", { name: "SELECT old" }).click();
  await expect(results.footer).toContainText("3 rows");
  await expect(app.submittedSql).toContainText("SELECT old");
  await expect(app.editor).toContainText("SELECT new");
  await app.button("Back to the latest").click();
  await expect(results.footer).toContainText("5 rows");

  await app.button("Earlier queries").click();
  await runs.last().getByRole("button", { name: "Changes" }).click();
  await expect(verdict(page)).toHaveText("The two sides differ.");
  await expect(page.getByRole("group", { name: "Rows" })).toContainText("Only right 2");
  expect(await warehouse.jobs()).toHaveLength(3);

  await app.button("Earlier queries").click();
  await runs.getByRole("button", { name: "SELECT old" }).click();
  await app.run("SELECT newest -- fake: rows=7");
  await expect(results.footer).toContainText("7 rows");
  await expect(app.button("Back to the latest")).toBeHidden();
  await app.button("Earlier queries").click();
  await expect(runs).toHaveText([/SELECT new/, /SELECT broken/, /SELECT old/]);
});

test("two results of one script are compared, and their differences kept", async ({ page, site }) => {
  const results = await Results.of(page, site, `SELECT id ${FROM}; CREATE TABLE other (a INT); SELECT id ${FROM} WHERE id > 1;`);
  const { app } = results;
  await expect(results.footer).toContainText("2 rows");
  await app.button("Compare").click();
  const dialog = app.dialog("Compare two results");
  await expect(dialog.getByLabel("Left", { exact: true }).locator(":checked")).toContainText("Result 1");
  await expect(dialog.getByLabel("Key id")).toBeChecked();
  await dialog.getByRole("button", { name: "Compare" }).click();
  await expect(page.getByRole("group", { name: "Rows" })).toContainText("Only left 1");
  await keep(app, "gone");
  await expectValue(app, "SELECT count(*) || ' of id ' || min(id) FROM gone", "1 of id 1");
});

test("a table's preview is compared and kept", async ({ page, site }) => {
  const { app } = await Results.of(page, site, `CREATE TABLE sales AS SELECT id ${FROM}; SELECT * FROM sales WHERE id < 3`);
  const catalog = new Catalog(app);
  await catalog.go("sales");
  await catalog.section("Preview");
  const preview = page.locator(".entry-page");
  await preview.getByRole("button", { name: "Compare" }).click();
  const dialog = app.dialog("Compare two results");
  await expect(dialog.getByLabel("Left", { exact: true }).locator(":checked")).toContainText("Preview of");
  await expect(dialog.getByLabel("Key id")).toBeChecked();
  await dialog.getByRole("button", { name: "Compare" }).click();
  await expect(page.getByRole("group", { name: "Rows" })).toContainText("Only left 1");
  await app.button("Close comparison").click();
  await keep(app, "previewed");
  await expectValue(app, "SELECT sum(id) FROM previewed", "6");
});
