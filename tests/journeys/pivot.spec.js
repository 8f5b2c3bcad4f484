import { Results } from "../support/results.js";
import { expect, test } from "./fixtures.js";

const FLIGHTS = `FROM (VALUES ('UA', 10, DATE '2024-01-31', 1000.50), ('AA', 2, DATE '2024-01-01', 2000.25),
  ('AA', 10, DATE '2024-02-29', 4000.00), ('UA', 2, DATE '2024-02-01', 0.25), ('AA', 2, DATE '2024-02-10', 3000.00)
  ) t(carrier, gate, day, fare)`;

test("a pivot follows the filters, opens its rows, leaves as a table, and is back after a reload", async ({ page, site }) => {
  const results = await Results.of(page, site, FLIGHTS);
  const { app } = results;
  await results.filter("fare", "is between", { From: "1" });
  await expect(results.footer).toContainText("4 of 5 rows");
  await results.pivot({ rows: ["carrier"], columns: ["gate"], values: ["fare"] });
  await results.expectColumns(["carrier", "2", "10", "Total"]);
  await results.expectRows([["AA", "5000.25", "4000.00", "9000.25"], ["UA", "NULL", "1000.50", "1000.50"], ["Total", "5000.25", "5000.50", "10000.75"]]);

  await app.button("Remove fare ≥ 1").click();
  await expect(app.cell("10001.00")).toBeVisible();
  await results.header("10").click();
  await results.expectFirstRow(["UA", "0.25"]);
  expect(await results.exportText("CSV, exact")).toBe(
    "carrier,2,10,Total\nUA,0.25,1000.50,1000.75\nAA,5000.25,4000.00,9000.25\nTotal,5000.50,5000.50,10001.00\n",
  );

  await app.cell("5000.25").dblclick();
  await expect(page.getByText("The rows where carrier = AA and gate = 2")).toBeVisible();
  await results.expectRows([["AA", "2", "2024-01-01", "2000.25"], ["AA", "2", "2024-02-10", "3000.00"]]);
  await expect(results.grid).toBeFocused();
  await app.button("Back to the totals").click();
  await expect(results.grid).toBeFocused();

  await app.button("Take out gate").click();
  await page.getByLabel("Pivot columns").selectOption("day");
  await page.getByLabel("Group day by").selectOption("month");
  await page.getByLabel("Show fare as").selectOption("share of row");
  await results.expectColumns(["carrier", "Jan 2024", "Feb 2024", "Total"]);
  await results.header("Jan 2024").click();
  await results.header("Jan 2024").click();
  const shares = [["UA", "100.0%", "0.0%", "100.0%"], ["AA", "22.2%", "77.8%", "100.0%"], ["Total", "30.0%", "70.0%", "100.0%"]];
  await results.expectRows(shares);
  await app.reload();
  await results.expectRows(shares);

  await app.button("Keep as local table").click();
  await app.dialog("Keep").getByRole("textbox", { name: "Table name" }).fill("shares");
  await app.dialog("Keep").getByRole("button", { name: "Keep", exact: true }).click();
  await expect(app.submittedSql).toContainText(" shares");
  await results.expectColumns(["carrier", "Jan 2024", "Feb 2024", "Total", "total_over"]);
  await expect.poll(async () => (await results.rows())[2]).toEqual(["NULL", "0.300044996", "0.699955004", "1.000000000", "carrier"]);
});

test("a filter that is still being applied does not pass to other figures", async ({ page, site }) => {
  const results = await Results.of(page, site, FLIGHTS);
  await results.pivot({ rows: ["carrier"], columns: ["gate"], values: ["fare"] });
  await results.expectColumns(["carrier", "2", "10", "Total"]);
  await results.app.worker().evaluate(() => {
    const post = postMessage.bind(globalThis);
    const held = [];
    globalThis.postMessage = (message) => held.push(message);
    globalThis.release = () => {
      globalThis.postMessage = post;
      for (const message of held) post(message);
    };
  });
  await results.filter("Total", "is between", { From: "2000" });
  await page.keyboard.press("Escape");
  await page.getByLabel("Show fare as").selectOption("share of row");
  await results.app.worker().evaluate(() => globalThis.release());
  await results.expectRows([["AA", "55.6%", "44.4%", "100.0%"], ["UA", "0.0%", "100.0%", "100.0%"], ["Total", "50.0%", "50.0%", "100.0%"]]);
});

test("a pivot of too many columns says what to do", async ({ page, site }) => {
  site.dremio("Lake");
  const results = await Results.of(page, site, "SELECT 1 -- fake: rows=3000", "Lake");
  await results.pivot({ columns: ["n"] });
  await expect(results.app.alert).toContainText("more than 1,000 columns. Move n to the rows");
  await results.app.button("Swap the axes").click();
  await expect(results.grid).toHaveAttribute("aria-rowcount", "3002");
  await results.app.button("Pivot").click();
  await results.expectColumns(["n", "label"]);
  await expect(results.grid).toBeFocused();
});

test("formats change only the display, and columns can be surveyed, picked and filtered twice", async ({ page, site }) => {
  const url = `https://example.com/${"caf\\u00e9/".repeat(12)}`;
  const sql = `SELECT i * 1000.005 AS amount, i * 1000 AS order_id, i * 2000 AS units, '{"url": "${url}"}' AS doc FROM range(1, 5) t(i)`;
  const results = await Results.of(page, site, sql);
  const { app } = results;
  await results.columnMenu("amount", "Format…");
  await page.getByRole("combobox", { name: "Style" }).selectOption("Number");
  await app.button("Use for all numbers").click();
  await page.getByRole("combobox", { name: "Style" }).selectOption("Currency");
  await page.keyboard.press("Escape");
  await results.expectFirstRow(["$1,000.01", "1000", "2,000"]);
  await app.reload();
  await results.expectFirstRow(["$1,000.01", "1000", "2,000"]);
  await app.cell("$1,000.01").click();
  await expect(results.active).toHaveAccessibleDescription("Rounded from 1000.005");
  await expect(app.cell("$2,000.01")).not.toHaveClass(/rounded/);
  expect((await results.copy()).text).toBe("1000.005");

  await results.cells.nth(3).dblclick();
  const value = results.inspector.getByRole("treeitem").locator(".value");
  await expect(value).toHaveText(`"https://example.com/${"café/".repeat(12)}"`);
  expect(await value.evaluate((it) => it.scrollWidth - it.clientWidth)).toBe(0);
  await app.button("Raw text").click();
  await expect(results.inspector.locator("pre")).toHaveText(`{"url": "${url}"}`);
  const { width } = await results.inspector.boundingBox();
  await page.getByRole("separator", { name: "Panel width" }).press("ArrowLeft");
  await expect(results.inspector).toHaveCSS("width", `${width + 24}px`);

  await app.button("Overview").click();
  const amount = results.inspector.getByRole("listitem").first();
  await expect(amount).toHaveText("amount 4 distinct · no nulls 1000.005 to 4000.020");
  await results.filter("amount", "is between", { From: "2000" });
  await results.columnMenu("amount", "Add a condition…");
  await page.getByRole("textbox", { name: "To", exact: true }).fill("4000");
  await app.button("Apply").click();
  await expect(amount).toContainText("2000.010 to 3000.015");
  await amount.click();
  await expect(app.dialog("Profile of amount")).toContainText("Median2500.0125");
  await page.keyboard.press("Escape");
  await app.button("Close inspector").click();

  await results.press("Home Shift+ArrowRight");
  await results.columnMenu("order_id", "Hide");
  await results.expectColumns(["units", "doc"]);
  await app.button("Columns (2 hidden)").click();
  await page.getByRole("checkbox", { name: "amount" }).check();
  await results.expectColumns(["amount", "units", "doc"]);
  await page.getByLabel("Find column").fill("d");
  await app.button("Only these").click();
  await results.expectColumns(["order_id", "doc"]);
});

test("a pivot's sum leaves its totals out, and its chart takes the largest columns", async ({ page, site }) => {
  const sql = "SELECT 'r' || i % 3 AS region, 'c' || chr(97 + (i % 11)::INT) AS carrier, i % 11 + 1 AS fare FROM range(33) t(i)";
  const results = await Results.of(page, site, sql, "Local");
  await results.app.button("Pivot").click();
  for (const [part, column] of [["rows", "region"], ["columns", "carrier"], ["values", "fare"]]) {
    await page.getByRole("combobox", { name: `Pivot ${part}` }).selectOption(column);
  }
  await results.app.cell("11").click();
  await page.keyboard.press("ControlOrMeta+a");
  await expect(results.footer).toContainText(/Sum without totals\s*198\D/);
  await results.app.button("Chart").click();
  await expect(page.getByText("Only 8 of 11 columns are shown")).toBeVisible();
  await expect(page.getByRole("figure")).toHaveAccessibleName("Bar chart of Sum of fare by region");
  await page.getByRole("figure").press("Home");
  await expect(page.getByRole("tooltip")).toHaveText(/^(?!.*c[abc]).*cd.*ck/s);
});

test("a column's format and filter go when its figures become others", async ({ page, site }) => {
  const results = await Results.of(page, site, FLIGHTS);
  await results.pivot({ rows: ["carrier"], columns: ["gate"], values: ["fare"] });
  await results.columnMenu("Total", "Format…");
  await page.getByRole("combobox", { name: "Style" }).selectOption("Currency");
  await page.keyboard.press("Escape");
  await results.filter("Total", "is between", { From: "2000" });
  await expect(results.footer).toContainText("2 of 3 rows");
  await expect(results.cells.filter({ hasText: "$9,000.25" })).toBeVisible();
  await page.getByRole("combobox", { name: "Summarize fare as" }).selectOption("Count");
  await results.expectFirstRow(["AA", "2", "1", "3"]);
});

test("a pivot shows the time zone that decides its periods, and follows it", async ({ page, site }) => {
  const results = await Results.of(page, site, "SELECT TIMESTAMPTZ '2024-01-31 20:00:00+00' AS at, 5 AS fare");
  await results.pivot({ rows: ["at"], values: ["fare"] });
  await expect(results.cells.first()).toHaveText(/Jan/);
  await results.chooseZone("Asia/Tokyo");
  await expect(results.cells.first()).toHaveText(/Feb/);
  await expect(results.app.button("Time zone: Asia/Tokyo")).toBeVisible();
});
