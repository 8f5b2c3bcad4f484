// Local at the storage quota, and the space that it gives back.

import { attempt, complete, holdScan, launchOn, limitQuota, storedBytes, valueOf } from "../support/local-storage.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

const MB = 1 << 20;
/** About 1.6 MB for each 100,000, which no compression shrinks. */
const noise = (rows) => `SELECT hash(range) AS a, hash(range, 1) AS b FROM range(${rows})`;

async function fillAndFree(page, site) {
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  await limitQuota(page, site, 20 * MB);
  await complete(app, `CREATE TABLE t AS ${noise(0)}; SET VARIABLE kept = 'kept'`);
  let rows = 0;
  while ((await attempt(app, `INSERT INTO t ${noise(100_000)}`)) === "Completed") rows += 100_000;
  await expect(app.alert).toContainText("storage for this site is full");
  expect(rows).toBeGreaterThanOrEqual(400_000);
  const count = "SELECT count(*) FROM t";
  expect(await valueOf(app, count)).toBe(`${rows}`);
  expect(await valueOf(app, "SELECT getvariable('kept')")).toBe("kept");

  await app.reload();
  expect(await valueOf(app, count)).toBe(`${rows}`);
  expect(await attempt(app, `CREATE TABLE u AS ${noise(1_000_000)}`)).toBe("Failed");
  expect(await attempt(app, "ALTER TABLE t ADD u UUID DEFAULT uuid()")).toBe("Failed");
  await expect(app.alert).toContainText("storage for this site is full");
  expect(await valueOf(app, "SELECT count(*) FROM (DESCRIBE t)")).toBe("2");
  await complete(app, "DROP TABLE t");
  expect(await storedBytes(page, site)).toBeLessThan(5 * MB);
  await complete(app, `CREATE TABLE u AS ${noise(200_000)}`);
  await app.reload();
  expect(await valueOf(app, "SELECT count(*) FROM u")).toBe("200000");
  await expect(page.getByText("changes are not saved")).toBeHidden();
}

test("at the quota a write fails whole, and tables can still be read and dropped", async ({ site }, info) => {
  const context = await launchOn(info.outputPath("profile"));
  await fillAndFree(context.pages()[0], site).finally(() => context.close());
});

test("so it is in a private window", ({ page, site }) => fillAndFree(page, site));

const EVERYTHING = `
  CREATE SCHEMA s; CREATE TYPE mood AS ENUM ('b', 'a'); CREATE SEQUENCE s.ids; CREATE MACRO twice(x) AS 2 * x;
  CREATE TABLE s.parent(id INT PRIMARY KEY DEFAULT nextval('s.ids'), m mood, g AS (twice(id)), day DATE DEFAULT current_date);
  CREATE TABLE s.child(parent INT REFERENCES s.parent(id), n INT CHECK (twice(n) > 0), l STRUCT(a TEXT)[]);
  INSERT INTO s.parent(m) VALUES ('a'), ('b'); INSERT INTO s.child VALUES (2, 5, [{a: 'x'}]);
  CREATE INDEX by_n ON s.child(n); CREATE VIEW v AS FROM s.child JOIN s.parent ON parent = id;
  COMMENT ON TABLE s.child IS 'about it'; COMMENT ON COLUMN s.child.n IS 'a number'`;

test("dropping a table gives its space back, and leaves all else as it was", async ({ page, site }) => {
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  await complete(app, `CREATE TABLE big AS ${noise(2_000_000)}; CREATE TABLE small AS ${noise(150_000)}`);
  await complete(app, `${EVERYTHING.trim()}; CREATE TEMP TABLE scratch AS SELECT 9 AS n`);
  expect(await storedBytes(page, site)).toBeGreaterThan(30 * MB);
  await complete(app, "DROP TABLE big");
  expect(await storedBytes(page, site)).toBeLessThan(9 * MB);
  expect(await valueOf(app, "FROM scratch")).toBe("9");

  await complete(app, "DROP TABLE scratch");
  await app.reload();
  await complete(app, "INSERT INTO s.parent(m) VALUES ('a')");
  const comments = "(SELECT comment FROM duckdb_tables() WHERE table_name = 'child')";
  const facts = `SELECT concat_ws(' ', m, g, l[1].a, (SELECT max(id) FROM s.parent), (SELECT count(*) FROM small), ${comments}) FROM v`;
  expect(await valueOf(app, facts)).toBe("b 4 x 3 150000 about it");
  expect(await attempt(app, "INSERT INTO s.child VALUES (99, 1, NULL)")).toBe("Failed");
});

test("space that could not be given back at once is shown, and VACUUM frees it", async ({ page, context, site }) => {
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  await complete(app, `CREATE TABLE big AS ${noise(2_000_000)}; CREATE TABLE small AS ${noise(150_000)}`);
  const other = await Workbench.open(await context.newPage(), site, { sql: "SELECT 2" });
  await holdScan(other);
  await complete(app, "DROP TABLE big");
  expect(await attempt(app, "VACUUM")).toBe("Failed");
  await expect(app.alert).toContainText("Local is in use");
  await other.cancelButton.click();
  await other.expectStatus("Canceled");
  await complete(app, "VACUUM");
  expect(await storedBytes(page, site)).toBeLessThan(9 * MB);
  expect(await valueOf(other, "SELECT count(*) FROM small")).toBe("150000");
});
