// Sorting, copying and keeping Trino's values, against what Trino itself says of them.

import { expect, test } from "../journeys/fixtures.js";
import { keep } from "../support/local.js";
import { Results } from "../support/results.js";
import { ask, connectCluster } from "../support/trino.js";

/** Three different values of each type, in no order. */
const COLUMNS = {
  double: ["1e0 / 13", "-infinity()", "24e0 / 13"],
  real: ["REAL '0.1'", "REAL '1e-7'", "REAL '16777216'"],
  wide: ["DECIMAL '99999999999999999999999999999999999999'", "9", "DECIMAL '99999999999999999999999999999999999998'"],
  text: ["'it''s'", "'a' || chr(13) || chr(10)", "'C:\\temp'"],
  bytes: ["X'ff'", "X''", "X'00'"],
  day: ["DATE '2025-01-01'", "DATE '-0001-12-31'", "DATE '1969-12-31'"],
  fine_time: ["TIME '10:00:00.000000000002'", "TIME '10:00:00.000000000001'", "TIME '09:00:00'"],
  zoned_time: ["TIME '00:30:00+01:00'", "TIME '23:00:00-02:00'", "TIME '02:00:00+00:00'"],
  picos: ["TIMESTAMP '2025-01-01 00:00:00.000000000002'", "TIMESTAMP '2025-01-01 00:00:00.000000000001'", "TIMESTAMP '1969-01-01'"],
  utc: ["TIMESTAMP '2025-01-01 00:00:00.5 UTC'", "TIMESTAMP '1969-01-01 00:00:00 UTC'", "TIMESTAMP '2025-01-01 00:00:00 UTC'"],
  zoned: ["TIMESTAMP '2024-12-31 20:00:00 -05:00'", "TIMESTAMP '2025-01-01 09:00:00 Asia/Tokyo'", "TIMESTAMP '2025-01-01 01:30:00 Europe/Berlin'"],
  months: ["INTERVAL '10' YEAR", "INTERVAL -'1-2' YEAR TO MONTH", "INTERVAL '9' YEAR"],
  days: ["INTERVAL '100' DAY", "INTERVAL -'3 04:05:06.789' DAY TO SECOND", "INTERVAL -'1' SECOND"],
  id: ["UUID '80000000-0000-0000-0000-00000000002a'", "UUID '7fffffff-ffff-ffff-ffff-ffffffffffff'", "UUID '00000000-0000-0000-8000-000000000000'"],
  address: ["IPADDRESS '10.0.0.10'", "IPADDRESS '2001:db8::1'", "IPADDRESS '10.0.0.9'"],
  list: ["ARRAY[1e0 / 13, 2]", "ARRAY[]", "ARRAY[1e0 / 13]"],
  rows: ["ARRAY[ROW(10, DATE '2025-01-01')]", "ARRAY[ROW(9, DATE '2025-01-02')]", "ARRAY[ROW(9, DATE '2025-01-01')]"],
};
/** Types that have no order. */
const UNORDERED = {
  map: ["MAP(ARRAY[true], ARRAY[1.5])", "MAP()", "MAP(ARRAY[false], ARRAY[1.5])"],
  json: ["JSON '{\"a\": 1}'", "JSON '2'", "JSON '\"2\"'"],
  jsons: ["ARRAY[JSON '{\"a\": 1}']", "ARRAY[JSON '2']", "ARRAY[JSON '\"2\"']"],
};

function table(columns) {
  const rows = [0, 1, 2, 3].map((row) => `(${row}, ${Object.values(columns).map((values) => values[row] ?? "NULL")})`);
  return `(VALUES ${rows}) t(n, ${Object.keys(columns)})`;
}

async function compareLastTwo({ app, page }) {
  await app.button("Compare").click();
  await app.dialog("Compare two results").getByRole("button", { name: "Compare" }).click();
  return page.getByRole("status", { name: "Verdict" });
}

test("a sort and a copied IN list agree with Trino", async ({ page, site }) => {
  connectCluster(site);
  const results = await Results.of(page, site, "SELECT 1", "Cluster");
  const answer = async (sql) => (await ask(process.env.TRINO_URL, sql)).map(([n]) => String(n));
  for (const [name, values] of Object.entries({ ...COLUMNS, ...UNORDERED })) {
    await test.step(name, async () => {
      const from = table({ [name]: values });
      await results.app.run(`SELECT ${name}, n FROM ${from}`);
      await results.expectColumns([name, "n"]);
      await results.cells.first().click();
      await results.press("Control+Space");
      const { text } = await results.copy("Copy as SQL IN list");
      expect(await answer(`SELECT n FROM ${from} WHERE ${name} IN ${text} ORDER BY n`), text).toEqual(["0", "1", "2"]);
      if (name in UNORDERED) return;
      await results.header(name).click();
      const order = await answer(`SELECT n FROM ${from} ORDER BY ${name}`);
      await expect.poll(async () => (await results.rows()).map(([, n]) => n)).toEqual(order);
    });
  }
});

test("a result equals its own kept copy", async ({ page, site }) => {
  connectCluster(site);
  const sql = `SELECT * FROM ${table({ ...COLUMNS, ...UNORDERED })}`;
  const results = await Results.of(page, site, sql, "Cluster");
  await keep(results.app, "kept");
  await results.app.connection.selectOption("Cluster");
  await results.app.run(sql);
  await results.app.connection.selectOption("Local");
  await results.app.run("FROM kept");
  await expect(await compareLastTwo(results)).toContainText("All values are equal.");
});

test("an instant in a named zone equals the same in UTC", async ({ page, site }) => {
  connectCluster(site);
  const query = (instant) => `SELECT ${instant} AS moment, ARRAY[${instant}] AS moments`;
  const results = await Results.of(page, site, query("TIMESTAMP '2025-01-01 01:00:00 Europe/Berlin'"), "Cluster");
  await results.app.connection.selectOption("Local");
  await results.app.run(query("TIMESTAMPTZ '2025-01-01 00:00:00+00'"));
  await expect(await compareLastTwo(results)).toContainText("All values are equal.");
});
