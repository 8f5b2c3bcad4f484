// Files and results become Local tables.

import { readFile, truncate, writeFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { Catalog } from "../support/catalog.js";
import { confirm, expectLoaded, expectValue, importFile, keep, pick } from "../support/local.js";
import { Results } from "../support/results.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

const TABLES = "SELECT string_agg(table_name, ' ' ORDER BY table_name) FROM duckdb_tables()";
const vega = (name) => `node_modules/vega-datasets/data/${name}`;
const lines = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("\n");
const open = (page, site) => Workbench.open(page, site, { sql: "SELECT 1" });

test("public files of each kind come in whole", async ({ page, site }) => {
  const app = await open(page, site);
  await importFile(app, vega("zipcodes.csv"), "zips");
  await expectValue(app, "SELECT count(*) || ' ' || min(zip_code) FROM zips", "42049 00501");
  await importFile(app, vega("movies.json"), "movies");
  const movies = JSON.parse(await readFile(vega("movies.json"), "utf8"));
  const gross = movies.reduce((sum, movie) => sum + movie["US Gross"], 0);
  await expectValue(app, `SELECT count(*) || ' ' || sum("US Gross") FROM movies`, `${movies.length} ${gross}`);
  await importFile(app, vega("flights-200k.arrow"), "arrow");
  await expectValue(app, "SELECT count(*) FROM arrow", "200000");
  await importFile(app, vega("flights-3m.parquet"), "flights");
  await expectValue(app, "SELECT count(*) FROM flights", "3000000");
});

test("a column that changes its nature far down loses nothing, and a failure leaves nothing", async ({ page, site }) => {
  const app = await open(page, site);
  const content = `id,amount\n${lines(200_000, (n) => `${n},${n === 190_000 ? "unknown" : "1.25"}`)}`;
  await importFile(app, { name: "late.csv", content }, "late");
  await expect(page.getByText("line 190002 has “unknown”")).toBeVisible();
  await expectValue(app, "SELECT count(amount) FROM late", "200000");

  const dialog = await pick(app, { name: "late.csv", content });
  await dialog.getByLabel("Type of amount").selectOption("Floating point");
  await expect(dialog.getByLabel("Replace the existing table")).toBeVisible();
  await confirm(dialog, "Import", "late");
  await expect(dialog.getByRole("alert")).toContainText("late already exists");
  await dialog.getByLabel("Replace the existing table").check();
  await dialog.getByRole("button", { name: "Import" }).click();
  await expect(app.status).toHaveText(/^Failed/, { timeout: 90_000 });
  await expect(app.alert).toContainText("Line 190002: “unknown” in amount");

  await app.alert.getByRole("button", { name: "Submit again" }).click();
  await dialog.getByLabel("Leave out bad rows").check();
  await confirm(dialog, "Import", "good");
  await expectLoaded(app, "good");
  await expect(page.getByText("Line 190002")).toBeVisible();
  await expectValue(app, "SELECT (SELECT count(*) FROM late) || ' ' || count(*) FROM good", "200000 199999");
});

test("an unclear date is asked about, a canceled import leaves nothing, and a huge file is refused", async ({ page, site }, info) => {
  const app = await open(page, site);
  const dialog = await pick(app, { name: "dates.csv", content: "day,n\n01/02/2024,1\n" });
  await confirm(dialog, "Import", "dates");
  await expect(dialog.getByRole("alert")).toContainText("“01/02/2024” in day (line 2)");
  await dialog.getByLabel("Date order").selectOption("Day first");
  await confirm(dialog, "Import", "dates");
  await expectLoaded(app, "dates");
  await expectValue(app, "FROM dates", "2024-02-01");

  const path = info.outputPath("long.csv");
  await writeFile(path, `a,b\n${"1,2\n".repeat(25_000_000)}`);
  await confirm(await pick(app, path), "Import", "long");
  await expect(page.getByRole("progressbar", { name: "Job progress" })).toHaveAttribute("aria-valuenow");
  await app.cancelButton.click();
  await app.expectStatus("Canceled");
  await expectValue(app, TABLES, "birdstrikes dates");

  await truncate(path, 2 ** 30 + 1);
  await pick(app, path);
  await expect(app.alert).toContainText("the limit for a file is 1024 MiB");
});

for (const engine of ["bigquery", "dremio"]) {
  test(`every type of ${engine} is kept`, async ({ page, site }) => {
    site[engine]("Remote");
    const app = await Workbench.start(page, site, "Remote", "SELECT * FROM t -- fake: data=types");
    await app.button("Keep as local table").click();
    if (engine === "bigquery") await expect(app.dialog("Keep")).toContainText("exact text, because BIGNUMERIC is too wide");
    await confirm(app.dialog("Keep"), "Keep", "kept");
    await expectLoaded(app, "kept");
    await expectValue(app, "SELECT count(*) FROM kept WHERE kept::VARCHAR LIKE '%9223372036854775807%'", "1");
  });
}

test("a Local result is kept with the same types and values", async ({ page, site }) => {
  const app = await open(page, site);
  await app.run(`CREATE TABLE source AS SELECT bool, tinyint, "int", hugeint, uhugeint, ubigint, bignum, "date", "time",
    "timestamp", timestamp_s, timestamp_ns, time_tz, "float", "double", dec38_10, uuid, "interval",
    "varchar", blob, "bit", nested_int_array, "struct", array_of_structs, "map" FROM test_all_types(); FROM source`);
  await keep(app, "copy");
  const differences = "FROM source EXCEPT ALL FROM copy";
  const retyped = "SELECT column_type FROM (DESCRIBE source) EXCEPT SELECT column_type FROM (DESCRIBE copy)";
  await expectValue(app, `SELECT (SELECT count(*) FROM (${differences})) + (SELECT count(*) FROM (${retyped}))`, "0");
});

test("a view is not offered for replacing", async ({ page, site }) => {
  const app = await open(page, site);
  await expectValue(app, "CREATE TABLE t AS SELECT 1 AS n; CREATE VIEW v AS FROM t; FROM v", "1");
  await app.button("Keep as local table").click();
  const [name, replace] = [page.getByLabel("Table name"), page.getByLabel("Replace the existing table")];
  await name.fill("t");
  await expect(replace).toBeVisible();
  await name.fill("v");
  await expect(replace).toBeHidden();
  await app.button("Keep").click();
  await expect(app.alert).toContainText("already exists");
});

test("a kept table knows its origin, and a refresh replaces its rows unless it fails", async ({ page, site }) => {
  const app = await open(page, site);
  const sql = "SELECT n::INTEGER AS n FROM source";
  await expectValue(app, `CREATE TABLE source AS SELECT '1' AS n; SELECT 'made'`, "made");
  await expectValue(app, sql, "1");
  await keep(app, "kept");
  const catalog = new Catalog(app);
  const refresh = async () => {
    await catalog.search.fill("kept");
    await catalog.go("kept");
    await expect(catalog.about).toContainText("Kept from a query on Local");
    await expect(catalog.about).toContainText(sql);
    await app.button("Refresh table…").click();
    await app.dialog("Refresh kept").getByRole("button", { name: "Refresh" }).click();
  };

  await expectValue(app, "INSERT INTO source VALUES ('2'); SELECT 'two'", "two");
  await refresh();
  await expectLoaded(app, "kept from Local");
  await expectValue(app, "INSERT INTO source VALUES ('x'); SELECT sum(n) FROM kept", "3");
  await refresh();
  await expect(app.alert).toContainText("The table keeps its old rows.");
  await expectValue(app, "SELECT count(*) FROM kept", "2");

  await test.step("it drops no column of the user's", async () => {
    await expectValue(app, "DELETE FROM source WHERE n = 'x'; ALTER TABLE kept ADD note TEXT DEFAULT 'mine'; SELECT 'added'", "added");
    await refresh();
    await expect(app.alert).toContainText("If you can do without note");
    await expectValue(app, "SELECT min(note) FROM kept", "mine");
  });

  await test.step("it spares another table that has taken the name", async () => {
    await expectValue(app, "DROP TABLE kept; CREATE TABLE KEPT AS SELECT 7 AS n; SELECT 'other'", "other");
    await app.history.filter({ hasText: "Refresh kept" }).first().click();
    await app.button("Submit again…").first().click();
    await app.dialog("Refresh kept").getByRole("button", { name: "Refresh" }).click();
    await expect(app.alert).toContainText("was not kept from this query");
    await expectValue(app, "SELECT n FROM kept", "7");
  });
});

test("an import takes the tab of the one before, unless that has a view", async ({ page, site }) => {
  const app = await open(page, site);
  const file = { name: "n.csv", content: "n\n1\n2\n" };
  for (const table of ["one", "two"]) await importFile(app, file, table);
  await new Results(app).filter("n", "equals", { Value: "2" });
  await expect(app.grid.getByRole("gridcell")).toHaveText(["2"]);
  await importFile(app, file, "three");
  await expect(app.tabs).toHaveText([/./, "two", "three"]);
});

test("an encoding or a key that shows only far down is taken in", async ({ page, site }) => {
  const app = await open(page, site);
  const filler = "x".repeat(1000);
  const content = Buffer.from(`name,n\n${lines(3000, (n) => `${filler},${n}`)}\nMüller,3000`, "latin1");
  await importFile(app, { name: "late.csv", content }, "latin");
  await expectValue(app, "SELECT count(*) || min(name) FROM latin", "3001Müller");
  const rows = `${lines(3000, (n) => JSON.stringify({ filler, n }))}\n{"n": 0.5, "late": true}`;
  await importFile(app, { name: "late.jsonl", content: rows }, "keyed");
  await expectValue(app, "SELECT count(*) || ' ' || count(late) || ' ' || sum(n) FROM keyed", "3001 1 4498500.5");
});

test("imported and kept values work in everyday SQL", async ({ page, site }) => {
  const app = await open(page, site);
  const row = { seen: "2025-06-30T23:30:00-02:00", lat: 1234.567891, items: [{ n: 2 }, { n: 3 }], to: { city: "Oslo" } };
  const dialog = await pick(app, { name: "orders.jsonl.gz", content: gzipSync(JSON.stringify(row)) });
  await expect(dialog.getByRole("note")).toContainText("seen enter as TIMESTAMP in UTC");
  await confirm(dialog, "Import", "orders");
  await expectLoaded(app, "orders");
  const parts = `(seen + INTERVAL 1 DAY)::DATE, hour(seen), floor(lat * lat * lat), "to".city, (SELECT sum(i.n) FROM unnest(items) t(i))`;
  await expectValue(app, `SELECT concat_ws(' ', ${parts}) FROM orders`, "2025-07-02 1 1881676376 Oslo 5");

  await expectValue(app, "SELECT TIMESTAMPTZ '2025-01-01 09:00:00+02' AS moment", "2025-01-01 07:00:00+00");
  await keep(app, "kept");
  await expectValue(app, "SELECT hour(moment) FROM kept", "7");
});

test("several files make one table or a table each, and pasted cells are appended by name", async ({ page, site }) => {
  const app = await open(page, site);
  const months = [
    { name: "sales-01.csv", content: "code,amount\n007,1.25\n" },
    { name: "sales-02.csv", content: "amount,code\n2.50,12\n" },
  ];
  const dialog = await pick(app, ...months);
  await expect(dialog.getByRole("textbox", { name: "Table name" })).toHaveValue("sales");
  await confirm(dialog, "Import", "sales");
  await expectLoaded(app, "sales");

  const append = async (text) => {
    await app.runButton.evaluate((button, cells) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", cells);
      button.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    }, text);
    await dialog.getByRole("textbox", { name: "Table name" }).fill("Sales");
    await dialog.getByLabel("Append to it").check();
    await expect(dialog.getByLabel("Type of code")).toHaveValue("Text");
    await dialog.getByRole("button", { name: "Import", exact: true }).click();
  };
  await append("amount\tcode\r\n0.1255\t1\r\n");
  await expect(app.alert).toContainText("The column amount is DECIMAL(38,2), which cannot hold “0.1255” exactly.");
  await append("code\tother\r\n1\t2\r\n");
  await expect(app.alert).toContainText("Sales has no column called other.");
  await append("AMOUNT\tcode\r\n4.5\t1.5\r\n4.50\t1.5\r\n5\t1.25\r\n");
  await app.expectStatus("Completed");
  await expectValue(app, "SELECT string_agg(code, ' ' ORDER BY amount) || ' ' || sum(amount) FROM sales", "007 12 1.5 1.5 1.25 17.75");
  await append("code\r\nDoe, Jane\r\nRoe, Rick\r\n");
  await app.expectStatus("Completed");
  await expectValue(app, "SELECT max(code) FROM sales", "Roe, Rick");

  await pick(app, { name: "towns.csv", content: "town\nOslo\n" }, { name: "days.csv", content: "day,n\n01/02/2024,1\n" });
  await confirm(dialog, "Import", "places");
  await expect(dialog.getByRole("alert")).toContainText("“01/02/2024” in day");
  await dialog.getByLabel("Date order").selectOption("Day first");
  await confirm(dialog, "Import", "days");
  await expectLoaded(app, "days");
  await expectValue(app, "SELECT town || ' ' || day FROM places, days", "Oslo 2024-02-01");
});
