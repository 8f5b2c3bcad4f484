// Exports from real DuckDB, read back with pyarrow, DuckDB, Polars and openpyxl.

import { execFileSync } from "node:child_process";
import { expect, test } from "../journeys/fixtures.js";
import { exactValues } from "../support/exact-values.js";
import { readBack } from "../support/read-back.js";
import { Results } from "../support/results.js";

test("Parquet and Excel hold every hard value exactly", async ({ page, site }) => {
  const results = await Results.of(page, site, "SELECT 1");
  for (const [name, right] of Object.entries(exactValues)) {
    await test.step(name, async () => {
      await results.app.run(right.sql);
      await results.expectRows([right.cells]);
      const names = right.csv.split("\n")[0].split(",");
      expect(await readBack(results, "Parquet")).toMatchObject({ names, rows: [right.parquet] });
      expect(await readBack(results, "Excel")).toMatchObject({ names, rows: [right.excel] });
    });
  }
});

test("Parquet keeps the types, and all of DuckDB's can be read", async ({ page, site }) => {
  const sql = "SELECT 1::TINYINT a, 1.50 b, DATE '2025-01-01' c, TIMESTAMPTZ '2025-01-01' d, {'x': [1]} e, sum(1) f, uuid() g";
  const results = await Results.of(page, site, sql);
  expect((await readBack(results, "Parquet")).types).toEqual([
    "int8",
    "decimal128(3, 2)",
    "date32[day]",
    "timestamp[us, tz=UTC]",
    "struct<x: list<element: int32>>",
    "decimal128(38, 0)",
    "extension<arrow.uuid>",
  ]);
  await results.app.run("FROM test_all_types()");
  await expect(results.header("bool")).toBeVisible();
  expect((await readBack(results, "Parquet", 2)).count).toBe(3);
  // The last row is all NULL, and a sheet ends with its last filled cell.
  expect((await readBack(results, "Excel", 2)).count).toBe(2);
});

test("every type in every container reads back the same in pyarrow, DuckDB and Polars", async ({ page, site }) => {
  const oracle = (...files) => execFileSync(process.env.PYTHON, ["tests/engines/export_oracle.py", ...files], { encoding: "utf8" });
  const results = await Results.of(page, site, oracle());
  const files = [];
  for (const format of ["Parquet", "CSV, exact", "JSON Lines"]) files.push(await results.export(format));
  expect(oracle(...files)).toBe("");
});

test("Excel shows each number and time with all its digits, however far down", async ({ page, site }) => {
  const sql = `SELECT TIMESTAMP '2025-01-01' + to_milliseconds(if(i = 49999, 250, 0)) AS moment,
    if(i = 49999, 0.1::DOUBLE + 0.2, 0.5) AS long, if(i = 49999, 0.123456789012::DOUBLE, 0.5) AS fine,
    if(i = 49999, 1.2345678e-20, 0.5) AS small FROM range(50000) t(i)`;
  const { rows, formats } = await readBack(await Results.of(page, site, sql), "Excel", 49_998);
  expect(rows).toEqual([
    [{ time: "2025-01-01 00:00:00" }, 0.5, 0.5, 0.5],
    [{ time: "2025-01-01 00:00:00.250000" }, "0.30000000000000004", 0.123456789012, 1.2345678e-20],
  ]);
  expect(formats).toEqual([
    ["yyyy-mm-dd hh:mm:ss", "General", "General", "General"],
    ["yyyy-mm-dd hh:mm:ss.000", "@", "0.000000000000", "0.0000000E+00"],
  ]);
});

test("a result of many pages arrives whole and in order in every format", async ({ page, site }) => {
  const fake = site.dremio("Lake");
  const results = await Results.of(page, site, "SELECT 1 -- fake: rows=20000 page_rows=333", "Lake");
  const rows = Array.from({ length: 20_000 }, (_, n) => `${n},row ${n}`);
  for (const format of ["CSV for spreadsheets", "CSV, exact", "JSON Lines", "Parquet", "Excel"]) {
    const file = await readBack(results, format);
    expect(file.names, format).toEqual(["n", "label"]);
    expect(file.rows.map(String), format).toEqual(rows);
  }
  expect(await fake.jobs()).toHaveLength(1);
});
