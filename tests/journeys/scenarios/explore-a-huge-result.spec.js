// Every row is reachable; sort, filter and profile say what they cover; an engine's cap is stated;
// and an export can be stopped and does not run the query again.

import { readFile } from "node:fs/promises";
import { Results } from "../../support/results.js";
import { expect, test } from "../fixtures.js";

const ROWS = 2_000_000;
/** How many columns there are of each kind, and their values. All rows take about 900 MB. */
const KINDS = {
  region: [10, "['EU', 'US', 'APAC'][1 + i % 3]"],
  amount: [3, "(i % 100000 * 0.01)::DECIMAL(9, 2)"],
  ratio: [4, "i / 8"],
  day: [10, "DATE '2024-01-01' + (i % 366)::INTEGER"],
  visits: [40, "(i % 30000)::SMALLINT"],
  rating: [130, "(i % 5)::TINYINT"],
  flag: [100, "i % 2 = 0"],
};
const columns = Object.entries(KINDS).flatMap(([name, [count, value]]) =>
  Array.from({ length: count }, (_, n) => `${value} AS ${name}_${n}`),
);
const SQL = `SELECT i AS key, ${columns.join(", ")},
  CASE WHEN i % 500000 > 0 THEN i % 97 END AS score,
  CASE WHEN i = 500000 THEN '[' || repeat('{"n":7},', 25000) || '0]' END AS payload
  FROM range(${ROWS}) t(i)`;

test("two million rows of 300 columns are explored and exported", async ({ page, site }) => {
  test.setTimeout(400_000);
  const results = await Results.of(page, site, SQL);
  await results.expectFirstRow(["0", "EU"]);
  await expect(results.grid).toHaveAttribute("aria-colcount", "301");
  await expect(results.footer).toContainText(/^First [\d,]+ rows/);

  await results.press("ControlOrMeta+ArrowDown");
  await expect(results.active).toHaveText("1999999", { timeout: 150_000 });
  await results.columnMenu("key", "Pin");
  await results.findColumn("score");
  await expect(results.header("key")).toBeInViewport();

  await results.columnMenu("score", "Profile");
  const profile = results.app.dialog("Profile of score");
  await expect(profile).toContainText("Covers all 2,000,000 rows.");
  await expect(profile.getByRole("definition")).toHaveText([/^4 /, "97", "0", "24", "48", "72", "96", /^47\.999/]);
  await profile.getByRole("button", { name: "Show nulls" }).click();
  await expect(results.footer).toContainText("4 of 2,000,000 rows · filtered over all rows");

  await results.press("End ArrowDown Enter");
  await expect(results.inspector.getByRole("treeitem").nth(7)).toContainText('{"n":7}');
  await results.press("ControlOrMeta+Home Shift+ArrowDown Shift+ArrowRight");
  expect((await results.copy()).table).toEqual([["0", "EU"], ["500000", "APAC"]]);
  await results.columnMenu("key", "Sort descending");
  await expect(results.footer).toContainText("filtered and sorted over all rows");
  await results.expectFirstRow(["1500000"]);
  await results.header("key").click();
  await expect(results.header("key")).toHaveAttribute("aria-sort", "none");

  await results.app.button("Remove score is null").click();
  await expect(results.grid).toHaveAttribute("aria-rowcount", String(ROWS + 1));
  const downloads = [];
  page.on("download", (download) => downloads.push(download));
  await results.app.choose("Export", "CSV, exact");
  await results.app.button("Stop").click();
  await expect(results.footer.getByRole("progressbar")).toHaveCount(0);

  const file = await readFile(await results.export("Parquet"));
  expect(file.subarray(-4).toString()).toBe("PAR1");
  await expect(results.footer).toContainText("Saved 2,000,000 rows");
  expect(downloads).toHaveLength(1);
  await expect(results.app.history).toHaveCount(1);
});

test("an engine's cap is stated", async ({ page, site }) => {
  site.dremio("Lake");
  await Results.of(page, site, "SELECT 1 -- fake: rows=1000000", "Lake");
  await expect(page.locator(".result").getByRole("note")).toContainText("Dremio");
});
