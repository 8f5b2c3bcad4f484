import { Results } from "../support/results.js";
import { expect, test } from "./fixtures.js";

const ORDERS = `FROM (VALUES (1, 'Oslo', 10.10), (2, 'Lima', NULL), (3, 'Oslo', 9.20),
  (4, NULL, 100.00), (5, 'Lima', 0.05)) t(id, city, total)`;

const expectIds = (results, ids) =>
  expect.poll(async () => (await results.rows()).map((row) => row[0]).join("")).toBe(ids);

test("sorts by type over several columns, with NULLs last", async ({ page, site }) => {
  const results = await Results.of(page, site, ORDERS);
  for (const [order, ids] of [["ascending", "53142"], ["descending", "41352"], ["none", "12345"]]) {
    await results.header("total").click();
    await expect(results.header("total")).toHaveAttribute("aria-sort", order);
    await expectIds(results, ids);
  }
  await results.header("city").click();
  await expectIds(results, "25134");
  await results.header("total").click({ modifiers: ["Shift"] });
  await expectIds(results, "52314");
  await expect(results.footer).toContainText("5 rows · sorted over all rows");
});

test("filters fit the type, and the export follows the view or not", async ({ page, site }) => {
  const results = await Results.of(page, site, ORDERS);
  await results.filter("total", "is between", { From: "ten" });
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("ten");
  await page.getByRole("textbox", { name: "From" }).fill("9.2");
  await page.keyboard.press("Enter");
  await expectIds(results, "134");

  await results.columnMenu("city", "Filter…");
  await page.getByLabel("Condition").selectOption("is one of");
  await page.getByRole("checkbox", { name: "Oslo" }).check();
  await results.app.button("Apply").click();
  await expectIds(results, "13");
  await expect(results.footer).toContainText("2 of 5 rows · filtered over all rows");

  await results.columnMenu("city", "Hide");
  expect(await results.exportText("CSV, exact")).toBe("id,total\n1,10.10\n3,9.20\n");
  expect((await results.exportText("JSON Lines", "All rows")).match(/"city"/g)).toHaveLength(5);

  await results.app.button("Remove city is Oslo").click();
  await expectIds(results, "134");
  await results.search.fill("LIMA");
  await results.app.button("Clear filters").click();
  await expectIds(results, "12345");
  await expect(results.search).toHaveValue("");
  await results.app.cell("9.20").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Leave out rows with this value" }).click();
  await expectIds(results, "1245");
});

test("a filter keeps its line breaks, a search reads what shows, and a header stands for its values", async ({ page, site }) => {
  const results = await Results.of(page, site, "FROM (VALUES (E'a\\r\\nb', 'İstanbul'), (E'a\\r\\nbc', 'Oslo')) AS t(note, city)");
  const cities = () => expect.poll(async () => (await results.rows()).map((row) => row.at(-1)));
  await results.cells.first().click({ button: "right" });
  await page.getByRole("menuitem", { name: "Keep rows with this value" }).click();
  await cities().toEqual(["İstanbul"]);
  await results.columnMenu("note", "Filter…");
  const value = page.getByRole("textbox", { name: "Value", exact: true });
  await expect(value).toHaveValue("a\nb");
  await value.press("ControlOrMeta+End");
  await page.keyboard.type("c");
  await results.app.button("Apply").click();
  await cities().toEqual(["Oslo"]);
  await results.app.button("Reset view").click();

  await results.columnMenu("city", "Filter…");
  await page.getByLabel("Condition").selectOption("is one of");
  await page.getByLabel("Find value").fill("osl");
  await expect(page.getByRole("group", { name: "Values" }).getByRole("checkbox")).toHaveCount(1);
  await page.getByLabel("Find value").press("Enter");
  await expect(page.getByRole("checkbox", { name: "Oslo" })).toBeFocused();
  await page.keyboard.press("Escape");

  await results.header("city").click();
  await cities().toEqual(["Oslo", "İstanbul"]);
  expect((await results.copy("Copy as SQL IN list")).text).toBe("('Oslo', 'İstanbul')");

  await results.search.fill("istanbul");
  await cities().toEqual(["İstanbul"]);
  await results.columnMenu("city", "Hide");
  await expect(page.getByText("No rows match")).toBeVisible();
});

test("the keyboard alone selects, sums, copies, sorts and arranges", async ({ page, site }) => {
  const results = await Results.of(page, site, ORDERS);
  await results.press("End Shift+PageDown");
  await expect(results.selection).toHaveText("Count 5 Nulls 1 Sum 119.35 Min 0.05 Max 100.00 Average 29.8375");
  await expect(results.grid.locator("[aria-selected=true]")).toHaveCount(5);

  await results.press("ControlOrMeta+Home Shift+ArrowRight Shift+ArrowDown");
  expect((await results.copy()).text).toBe("1\tOslo\n2\tLima");
  await expect(results.footer).toContainText("Copied 4 cells");
  expect((await results.copy("Copy as Markdown")).text).toContain("| id | city |\n| --: | --- |\n| 1 | Oslo |");
  await results.press("Escape ControlOrMeta+Space");
  expect((await results.copy("Copy as SQL IN list")).text).toBe("('Oslo', 'Lima')");

  await results.press("ControlOrMeta+Home ArrowUp Enter Enter");
  await expectIds(results, "54321");
  await results.press("Shift+ArrowRight");
  await results.expectColumns(["city", "id", "total"]);
  await results.press("Alt+ArrowDown");
  await expect(page.getByRole("menuitem", { name: "Sort ascending" })).toBeFocused();
  await page.keyboard.press("Escape");
  await expect(results.grid).toBeFocused();
  await results.press("ControlOrMeta+g");
  await page.keyboard.type("4\n");
  await expect(results.active).toHaveText("2");
  await expect(results.grid).toBeFocused();
});

test("the pointer selects, resizes and reorders", async ({ page, site }) => {
  const results = await Results.of(page, site, ORDERS);
  await results.app.cell("1").dragTo(results.app.cell("9.20"));
  await expect(results.selection).toContainText("Count 9");

  const { x, y, width } = await results.header("city").boundingBox();
  await page.mouse.move(x + width - 2, y + 30);
  await page.mouse.down();
  await page.mouse.move(x + width + 98, y + 30);
  await page.mouse.up();
  await expect(results.header("city")).toHaveCSS("width", `${width + 100}px`);

  await results.header("total").dragTo(results.header("id"));
  await results.expectColumns(["total", "id", "city"]);
  await results.expectFirstRow(["10.10", "1", "Oslo"]);
  await expect(results.grid.locator("[aria-sort=none]")).toHaveCount(3);
});

test("STRUCTs are sub-columns that sort and collapse", async ({ page, site }) => {
  const sql = "SELECT {'city': 'c' || i, 'geo': {'lat': -i}} AS home FROM range(2) t(i)";
  const results = await Results.of(page, site, sql);
  await results.expectColumns(["home.city", "home.geo.lat"]);
  await results.header("home.geo.lat").click();
  await results.expectRows([["c1", "-1"], ["c0", "0"]]);
  await results.columnMenu("home.city", "Collapse home");
  await results.expectFirstRow(['{"city": "c1", "geo": {"lat": -1}}']);
});

test("a search reads a collapsed STRUCT as it is shown", async ({ page, site }) => {
  const results = await Results.of(page, site, "SELECT {a: 1 - i, b: i} AS s FROM range(2) t(i)");
  await results.search.fill('{"b": 1}');
  await results.expectRows([]);
  await results.columnMenu("s.a", "Hide");
  await results.columnMenu("s.b", "Collapse s");
  await results.expectRows([['{"b": 1}']]);
  await results.search.fill("0");
  await results.expectRows([['{"b": 0}']]);
});

test("a BIGNUM is summed at any size, and Parquet names an ENUM as text", async ({ page, site }) => {
  const big = 10n ** 80n;
  const values = [9n * big, -10n * big, 10n * big, -9n * big, 7n].map((n) => `'${n}'`);
  const sql = `SELECT unnest([${values}])::BIGNUM AS n, 'x'::ENUM('x', 'y') AS label`;
  const results = await Results.of(page, site, sql);
  await results.columnMenu("n", "Select column");
  await expect(results.selection).toHaveText(`Count 5 Sum 7 Min ${-10n * big} Max ${10n * big} Average 1.4`);
  await results.export("Parquet");
  await expect(page.getByText(/Written as exact text.*: n, label\./)).toBeVisible();
});

test("the inspector opens a 10 MB cell a part at a time", async ({ page, site }) => {
  const sql = `SELECT list({'n': i, 'pad': repeat('x', 100)}) AS big, repeat('long ', 2000000) AS words
    FROM range(100000) t(i)`;
  const results = await Results.of(page, site, sql);
  await results.cells.first().dblclick();
  const items = results.inspector.getByRole("treeitem");
  await expect(items).toHaveCount(201);
  await items.first().press("ArrowDown");
  await page.keyboard.press("ArrowRight");
  await expect(items.nth(2)).toHaveText(/^n 1/);
  await items.getByText("Show more").click();
  await expect(items).toHaveCount(403);

  await results.press("ArrowRight");
  await expect(results.inspector).toContainText("long long long");
  await results.app.button("Copy value").click();
  await expect(results.footer).toContainText("Copied the value");
  expect(await page.evaluate(async () => (await navigator.clipboard.readText()).length)).toBe(10_000_000);
});

test("a result's layout and view survive a tab switch and the worker's death", async ({ page, site, errors }) => {
  errors.allow(/on purpose/);
  site.bigquery("Warehouse");
  const results = await Results.of(page, site, "SELECT 1 -- fake: rows=3000", "Warehouse");
  await results.columnMenu("label", "Pin");
  await results.columnMenu("n", "Sort descending");
  await results.expectFirstRow(["row 2999", "2999"]);
  await results.goToRow(1000);
  await results.app.tabs.first().click();
  await results.app.tabs.last().click();
  await expect(results.app.cell("row 2000")).toBeInViewport();

  const restarted = page.waitForEvent("worker");
  await results.app.worker().evaluate(() => reportError(new Error("on purpose")));
  await restarted;
  await expect(results.header("n")).toHaveAttribute("aria-sort", "descending");
  await results.press("ControlOrMeta+Home");
  await results.expectFirstRow(["row 2999", "2999"]);
});

test("an export says what it changed, and Excel refuses what it cannot hold", async ({ page, site }) => {
  const results = await Results.of(page, site, "SELECT '=1+1' AS a, repeat('x', 40000) AS long");
  await results.export("CSV for spreadsheets");
  await expect(page.getByRole("note").filter({ hasText: "apostrophe" })).toBeVisible();

  const downloads = [];
  page.on("download", (download) => downloads.push(download));
  await results.app.choose("Export", "Excel");
  await expect(results.app.alert).toContainText("32,767 characters");
  await results.app.run("FROM range(1048576)");
  await results.app.choose("Export", "Excel");
  await expect(results.app.alert).toContainText("1,048,57");
  expect(downloads).toEqual([]);
});
