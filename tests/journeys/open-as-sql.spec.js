// A view's filters and sort as a query, against what DuckDB gives for that query.

import { Results } from "../support/results.js";
import { COMMON_COLUMNS, checkViewsAsSql } from "../support/view-as-sql.js";
import { expect, test } from "./fixtures.js";

const COLUMNS = [
  ...COMMON_COLUMNS,
  { name: "instant", values: ["TIMESTAMPTZ '2025-01-01 03:00:00.5+00'", "TIMESTAMPTZ '2024-12-31 15:00:00+00'", "TIMESTAMPTZ 'infinity'"], typed: ["2025-01-01", "2024-12-31", "2025-01-01 00:00"] },
  { name: "seconds", values: ["TIMESTAMP_S '2025-01-01 23:59:59'", "TIMESTAMP_S '2025-01-02 00:00:00'"], typed: ["2025-01-01", "2025-01-01 23:59:59.4"] },
  { name: "nanos", values: ["TIMESTAMP_NS '2025-01-01 23:59:59.999999999'", "TIMESTAMP_NS '2025-01-02 00:00:00.000000001'"], typed: ["2025-01-01"] },
  { name: "huge", spelt: true, values: ["170141183460469231731687303715884105727::HUGEINT", "170141183460469231731687303715884105726::HUGEINT", "-5::HUGEINT"] },
  { name: "size", spelt: true, ordered: false, values: ["small", "medium", "large"].map((label) => `'${label}'::ENUM('small', 'medium', 'large')`) },
  { name: "result", spelt: true, values: ["'Oslo'", "'Rome'"], field: (value) => `{'the city': ${value}}` },
];

test("DuckDB gives the rows of the grid's view, in its order", ({ page, site }) =>
  checkViewsAsSql(page, site, "Local", COLUMNS, 108));

test("the new tab has the query, its values and its columns, and runs nothing unasked", async ({ page, site }) => {
  const results = await Results.of(page, site, "SELECT 1");
  const { app } = results;
  await expect(app.button("Open as SQL")).toBeDisabled();
  await app.write("SELECT range * 2, range AS n, [range] AS list FROM range(@rows::INT);");
  await page.getByRole("textbox", { name: "@rows" }).fill("5");
  await app.runButton.click();
  await results.filter("list", "contains", { Value: "1" });
  await app.button("Open as SQL").click();
  await expect(app.alert).toContainText("column list cannot be written in SQL");
  await app.button("Reset view").click();

  await results.columnMenu("list", "Hide");
  await results.filter("n", "is between", { From: "3" });
  await results.headers.filter({ hasText: "* 2" }).click({ button: "right" });
  await page.getByRole("menuitem", { name: "Sort descending" }).click();
  await results.expectRows([["8", "4"], ["6", "3"]]);
  await app.button("Open as SQL").click();
  await expect(app.tabs).toHaveCount(2);
  await expect(app.editor).toContainText("WHERE n >= 3");
  await expect(app.status).toBeHidden();
  await app.runButton.click();
  await results.expectRows([["8", "4"], ["6", "3"]]);
  await expect(results.footer).not.toContainText("filtered");
});
