import { exactValues } from "../support/exact-values.js";
import { Results } from "../support/results.js";
import { expect, test } from "./fixtures.js";

// 02:30 on 2025-03-09 never occurred here.
test.use({ timezoneId: "America/Los_Angeles" });

test("values are exact in the grid, on the clipboard and in text exports", async ({ page, site }) => {
  const results = await Results.of(page, site, "SELECT 1");
  for (const [name, right] of Object.entries(exactValues)) {
    await test.step(name, async () => {
      await results.app.run(right.sql);
      await results.expectRows([right.cells]);
      if (right.columns) await results.expectColumns(right.columns);

      const values = right.values ?? right.cells;
      await results.press("End");
      expect((await results.copy()).text).toBe(values.at(-1));
      if (values.length > 1) {
        await results.press("ControlOrMeta+a");
        const { table, markedAsText } = await results.copy();
        expect(table).toEqual([values]);
        if (right.markedAsText) expect(markedAsText).toEqual(right.markedAsText);
      }

      expect(await results.exportText("CSV, exact")).toBe(`${right.csv}\n`);
      const guarded = (right.spreadsheetCsv ?? right.csv).replace("\n", "\r\n");
      expect(await results.exportText("CSV for spreadsheets")).toBe(`\uFEFF${guarded}\r\n`);
      expect(await results.exportText("JSON Lines")).toBe(`${right.json}\n`);
    });
  }
});

test.describe("east of Greenwich", () => {
  test.use({ timezoneId: "Europe/Amsterdam" });

  test("a chosen zone moves instants on screen, and nothing else", async ({ page, site }) => {
    const sql = "SELECT DATE '2025-01-01' d, TIMESTAMP '2025-03-30 02:30' w, TIMESTAMPTZ '2025-01-01 00:00:00+00' i";
    const results = await Results.of(page, site, sql);
    await results.expectRows([["2025-01-01", "2025-03-30 02:30:00", "2025-01-01 00:00:00+00"]]);
    await results.chooseZone("Tokyo");
    await results.expectRows([["2025-01-01", "2025-03-30 02:30:00", "2025-01-01 09:00:00+09"]]);
    expect(await results.exportText("CSV, exact")).toContain(",2025-01-01 00:00:00+00");
  });
});

test("NULL, empty and the word NULL differ to the eye and to a screen reader", async ({ page, site }) => {
  const { cells } = await Results.of(page, site, exactValues["NULL, empty and the word NULL"].sql);
  for (const [index, name] of ["NULL (no value)", "empty text", "NULL"].entries()) {
    await expect(cells.nth(index)).toHaveAccessibleName(name);
  }
  await expect(cells.nth(0)).toHaveCSS("font-style", "italic");
  await expect(cells.nth(2)).toHaveCSS("font-style", "normal");
  expect(await cells.nth(1).evaluate((cell) => getComputedStyle(cell, "::before").content)).toBe('"\\""');
});

test("tooltips show markup as typed", async ({ page, site }) => {
  const results = await Results.of(page, site, `SELECT repeat('<b>&amp;', 12) AS "<i>a"`);
  await expect(results.header("<i>a")).toHaveAttribute("title", "<i>a\nVARCHAR");
  await results.cells.first().hover();
  await expect(results.cells.first()).toHaveAttribute("title", "<b>&amp;".repeat(12));
});

test("a copied IN list finds the floats that it was made of", async ({ page, site }) => {
  const floats = "(SELECT unnest(['1e-7', '0.1', 'NaN', '-Infinity'])::FLOAT AS f)";
  const results = await Results.of(page, site, `FROM ${floats}`);
  await results.press("ControlOrMeta+a");
  const { text } = await results.copy("Copy as SQL IN list");
  await results.app.run(`SELECT count(*) FROM ${floats} WHERE f IN ${text}`);
  await results.expectRows([["4"]]);
});

test("a filter tells neighbouring big integers apart", async ({ page, site }) => {
  const results = await Results.of(page, site, exactValues["big integers"].sql);
  await results.filter("id", "equals", { Value: "9007199254740992" });
  await expect(page.getByText("No rows match")).toBeVisible();
  await results.filter("id", "equals", { Value: "9007199254740993" });
  await results.expectFirstRow(["9007199254740993"]);
});

test("numbers stand at the right with their points in line", async ({ page, site }) => {
  const results = await Results.of(page, site, "SELECT unnest([1234.5, 0.125, -7.25]::DOUBLE[]) AS amount");
  await results.expectRows([["1234.5"], ["0.125"], ["-7.25"]]);
  const points = await results.cells.evaluateAll((cells) =>
    cells.map((cell) => {
      const range = document.createRange();
      range.setStart(cell.firstChild, cell.textContent.indexOf("."));
      range.setEnd(cell.firstChild, cell.textContent.length);
      return range.getBoundingClientRect().left;
    }),
  );
  expect(Math.max(...points) - Math.min(...points)).toBeLessThan(0.5);
  await expect(results.cells.first()).toHaveCSS("text-align", "right");
});

test("booleans are right in every row, also when nested", async ({ page, site }) => {
  const sql = `SELECT i, b, [b, NULL, NOT b] AS list, {'b': b} AS nested, false AS never
    FROM (SELECT i, CASE WHEN i % 7 > 0 THEN i % 5 = 0 END AS b FROM range(7500) t(i)) WHERE i % 3 > 0`;
  const results = await Results.of(page, site, sql);
  const rows = (await results.exportText("JSON Lines")).trim().split("\n").map((line) => JSON.parse(line));
  const right = ({ i }) => {
    const [b, not] = i % 7 > 0 ? [i % 5 === 0, i % 5 !== 0] : [null, null];
    return { i, b, list: [b, null, not], nested: { b }, never: false };
  };
  expect(rows).toHaveLength(5000);
  expect(rows).toEqual(rows.map(right));
});

test("every DuckDB type shows, sorts and exports", async ({ page, site }) => {
  const results = await Results.of(page, site, "FROM test_all_types()");
  await results.press("ControlOrMeta+a");
  const rows = JSON.parse((await results.copy("Copy as JSON")).text);
  expect(rows.map((row) => row.bool)).toEqual([false, true, null]);
  await results.findColumn("map");
  await results.press("ArrowUp Enter");
  await expect(results.header("map")).toHaveAttribute("aria-sort", "ascending");
  for (const format of ["CSV, exact", "Parquet", "Excel"]) await results.export(format);
  await expect(results.app.alert).toHaveCount(0);
});
