// Files and results become Local tables.

import { readFile, truncate, writeFile } from "node:fs/promises";
import { Catalog } from "../support/catalog.js";
import { confirm, expectLoaded, expectValue, importFile, keep, pick } from "../support/local.js";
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
    "timestamp", timestamp_s, timestamp_ns, time_tz, timestamp_tz, "float", "double", dec38_10, uuid, "interval",
    "varchar", blob, "bit", nested_int_array, "struct", array_of_structs, "map" FROM test_all_types(); FROM source`);
  await keep(app, "copy");
  const differences = "FROM source EXCEPT ALL FROM copy";
  const retyped = "SELECT column_type FROM (DESCRIBE source) EXCEPT SELECT column_type FROM (DESCRIBE copy)";
  await expectValue(app, `SELECT (SELECT count(*) FROM (${differences})) + (SELECT count(*) FROM (${retyped}))`, "0");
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
