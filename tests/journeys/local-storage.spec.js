// Local's tables outlive the browser, and all its tabs see the same ones.

import { attempt, begin, complete, duckdbOf, ENDLESS_SCAN, hangAfter, holdScan, launchOn, limitQuota, outcome, valueOf } from "../support/local-storage.js";
import { expectValue } from "../support/local.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

const TABLES = "SELECT string_agg(table_name, ' ' ORDER BY table_name) FROM duckdb_tables()";

/** Gives `use` the site in a browser on `profile`, and then kills each process of that browser. */
async function untilKilled(profile, site, use) {
  const context = await launchOn(profile);
  try {
    await use(await Workbench.open(context.pages()[0], site, { sql: "SELECT 1" }));
    const session = await context.browser().newBrowserCDPSession();
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    const closed = context.waitForEvent("close");
    const last = (type) => Number(type === "browser");
    for (const { id } of processInfo.toSorted((a, b) => last(a.type) - last(b.type))) process.kill(id, "SIGKILL");
    await closed;
  } finally {
    await context.close();
  }
}

test("a completed write survives a killed browser, also while a scan rules out a checkpoint", async ({ site }, info) => {
  test.slow();
  const profile = info.outputPath("profile");
  await untilKilled(profile, site, async (app) => {
    await expectValue(app, "CREATE TABLE a AS FROM range(5); FROM a SELECT count(*)", "5");
    await app.submit(ENDLESS_SCAN);
    await app.expectStatus("Running");
    await Workbench.open(app.page, site, { sql: "SELECT 2" });
    await expectValue(app, "CREATE TABLE b AS FROM range(300000); CHECKPOINT; FROM b SELECT count(*)", "300000");
  });
  await untilKilled(profile, site, async (app) => {
    await expectValue(app, TABLES, "a b birdstrikes");
    await expectValue(app, "SELECT count(*) FROM birdstrikes", "10000");
    await app.submit(ENDLESS_SCAN);
    await app.expectStatus("Running");
    await Workbench.open(app.page, site, { sql: "SELECT 3" });
    await expectValue(app, "INSERT INTO a VALUES (90); DROP TABLE birdstrikes; SELECT 'done'", "done");
  });
  await untilKilled(profile, site, async (app) => {
    await expectValue(app, TABLES, "a b");
    await expectValue(app, "SELECT (SELECT sum(range) FROM a) + (SELECT sum(range) FROM b)", "44999850100");
  });
});

test("a second tab shares the tables, is not held up by the first, and takes over from it", async ({ page, context, site }) => {
  const first = await Workbench.open(page, site, { sql: "SELECT 1" });
  await expectValue(first, "CREATE TABLE one AS SELECT 1 AS n; SELECT 'made'", "made");
  await first.submit(ENDLESS_SCAN);
  await first.expectStatus("Running");

  const second = await Workbench.open(await context.newPage(), site, { sql: "SELECT 2" });
  await expectValue(second, "CREATE TABLE two AS SELECT n + 1 AS n FROM one; FROM two", "2");
  await first.cancelButton.click();
  await first.expectStatus("Canceled");
  await expectValue(first, "SELECT n * 10 FROM two", "20");

  await page.close();
  const third = await Workbench.open(await context.newPage(), site, { sql: "SELECT 3" });
  await expectValue(third, "INSERT INTO two VALUES (5); SELECT count(*) FROM two", "2");
  await expectValue(second, "SELECT sum(n) FROM two", "7");
});

test("a database of a newer format is left alone", async ({ page, site }) => {
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  await app.run("CREATE OR REPLACE MACRO jobdeck_format() AS 2");
  await app.reload();
  await app.submit("SELECT 1");
  await expect(app.alert).toContainText("saved by a newer Jobdeck");
});

test("where nothing is stored and nothing can be, Local works from memory and says so", async ({ page, site }) => {
  await limitQuota(page, site, 1);
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  await expectValue(app, "CREATE TABLE t AS SELECT 7; ATTACH 'x.duckdb'; CREATE TABLE x.t AS FROM t; DROP TABLE t; VACUUM; FROM x.t", "7");
  await expect(page.getByText("last only until this page closes")).toBeVisible();
});

/** Each makes a table `t`, and changes it in a way that a log holds as a statement. */
const ALTERED = {
  "the time": ["CREATE TABLE t AS FROM range(3)", "ALTER TABLE t ADD COLUMN c TIMESTAMP DEFAULT now()"],
  "random values": ["CREATE TABLE t AS FROM range(3)", "ALTER TABLE t ADD u UUID DEFAULT uuid(); ALTER TABLE t ADD l DOUBLE[] DEFAULT [random()]"],
  "a sequence": ["CREATE SEQUENCE s; CREATE TABLE t AS FROM range(3)", "ALTER TABLE t ADD n INT DEFAULT nextval('s'); ALTER TABLE t ADD IF NOT EXISTS n INT DEFAULT nextval('s')"],
  "a variable": ["CREATE TABLE t AS FROM range(3)", "SET VARIABLE v = 7; ALTER TABLE t ADD c INT DEFAULT getvariable('v')"],
  "macros, a type and today": [
    "CREATE MACRO f(x) AS x + 1; CREATE TABLE t(a INT CHECK (f(a) > 0), g AS (f(a)), m TEXT, d DATE DEFAULT current_date - 1)",
    "CREATE TYPE mood AS ENUM ('ok'); INSERT INTO t(a, m) VALUES (1, 'ok'); ALTER TABLE t ADD o mood DEFAULT 'ok'::mood; ALTER TABLE t RENAME m TO n",
  ],
  "a temporary macro": ["CREATE TEMP MACRO g(x) AS x; CREATE TABLE t(a INT DEFAULT g(1) CHECK (g(a) > 0))", "INSERT INTO t DEFAULT VALUES; ALTER TABLE t ADD b INT DEFAULT g(2)"],
  "an attached database": [
    "ATTACH 'x.duckdb'; USE x; CREATE MACRO f(x) AS x; CREATE TABLE t(a INT CHECK (f(a) > 0)); INSERT INTO t VALUES (1)",
    "ALTER TABLE t ADD r DOUBLE DEFAULT random()",
    "x.t",
  ],
};

for (const [name, [create, alter, table = "t"]] of Object.entries(ALTERED)) {
  test(`a table that was altered without a checkpoint comes back the same: ${name}`, async ({ page, site }) => {
    const rows = `SELECT string_agg(concat_ws(' ', *COLUMNS(*)), ', ') FROM ${table}`;
    const app = await Workbench.open(page, site, { sql: "SELECT 1" });
    await complete(app, create);
    const other = await Workbench.open(await page.context().newPage(), site, { sql: "SELECT 2" });
    await complete(other, "BEGIN");
    await complete(app, alter);
    const before = await valueOf(app, rows);
    await app.reload();
    expect(await valueOf(app, rows)).toBe(before);
  });
}

test("a change that no log can hold waits for a checkpoint, and is refused without one", async ({ page, context, site }) => {
  const rows = "SELECT string_agg(concat_ws(' ', *COLUMNS(*)), ', ') FROM s.u";
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  await complete(app, "CREATE SCHEMA s; USE s; CREATE TYPE mood AS ENUM ('a'); CREATE TABLE t(e TEXT, n TEXT NOT NULL); INSERT INTO t VALUES ('a', '')");
  const other = await Workbench.open(await context.newPage(), site, { sql: "SELECT 2" });
  await complete(other, "BEGIN");
  const alter = "ALTER TABLE t ALTER e TYPE mood";
  for (const sql of [alter, "BEGIN; ALTER TABLE t ALTER n TYPE TEXT USING uuid(); ALTER TABLE t RENAME TO u; COMMIT"]) {
    expect(await attempt(app, sql)).toBe("Failed");
    await expect(app.alert).toContainText("Local is in use");
  }
  await complete(other, "ROLLBACK");
  await complete(app, `COMMIT; ${alter.replace(" t ", " u ")}`);
  const before = await valueOf(app, rows);
  expect(before).toMatch(/^a [\da-f-]{36}$/);
  await app.reload();
  expect(await valueOf(app, rows)).toBe(before);
});

test("a write is unknown, not failed, if the tab that runs DuckDB goes while it commits", async ({ page, context, site }) => {
  const owner = await Workbench.open(page, site, { sql: "SELECT 1" });
  await complete(owner, "CREATE TABLE t(n INT)");
  const guest = await Workbench.open(await context.newPage(), site, { sql: "SELECT 2" });
  await complete(guest, "SELECT 3");
  await hangAfter(duckdbOf(page), 1);
  const hanging = page.waitForEvent("console", (message) => message.text() === "hanging");
  await begin(guest, "INSERT INTO t VALUES (1)");
  await hanging;
  await page.close();
  expect(await outcome(guest)).toBe("Failed to confirm");
  await complete(guest, "INSERT INTO t VALUES (2)");
  await guest.reload();
  expect(await valueOf(guest, "SELECT list(n) FROM t")).toBe("[2]");
});

test("the COMMIT of a transaction that has failed does not complete", async ({ page, site }) => {
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  await complete(app, "CREATE TABLE t(n INT PRIMARY KEY); BEGIN; INSERT INTO t VALUES (1)");
  expect(await attempt(app, "INSERT INTO t VALUES (1)")).toBe("Failed");
  expect(await attempt(app, "COMMIT")).toBe("Failed");
  await expect(app.alert).toContainText("Nothing was saved");
  expect(await valueOf(app, "SELECT count(*) FROM t")).toBe("0");
});

test("an attached database is kept, and stays attached until it is detached", async ({ page, site }) => {
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  await complete(app, "ATTACH 'my data/x.duckdb' AS x; CREATE TABLE x.t AS SELECT 1 AS n");
  const other = await Workbench.open(await page.context().newPage(), site, { sql: "SELECT 2" });
  await holdScan(other);
  await complete(app, "INSERT INTO x.t VALUES (2)");
  await app.reload();
  expect(await valueOf(app, "SELECT sum(n) FROM x.t")).toBe("3");
  await complete(app, "ATTACH 'my data/x.duckdb' AS x; DETACH x");
  await app.reload();
  expect(await attempt(app, "FROM x.t")).toBe("Failed");
  await complete(app, "ATTACH 'my data/x.duckdb' AS y (READ_ONLY)");
  await app.reload();
  expect(await attempt(app, "DELETE FROM y.t")).toBe("Failed");
  expect(await valueOf(app, "SELECT sum(n) FROM y.t")).toBe("3");
});

test("no statement takes the stored database away", async ({ page, site }) => {
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  await complete(app, "ATTACH ':memory:'; USE memory");
  for (const sql of ["DETACH jobdeck", "ATTACH OR REPLACE ':memory:' AS jobdeck", "ATTACH 'jobdeck.copy' AS c", "SET wal_autocheckpoint = '1KB'"]) {
    expect(await attempt(app, sql), sql).toBe("Failed");
  }
  await complete(app, "RESET search_path; CREATE TABLE t AS SELECT 1 AS n");
  for (const file of ["jobdeck.duckdb", "jobdeck.duckdb.wal"]) {
    expect(await attempt(app, `COPY t TO '${file}' (FORMAT csv)`)).toBe("Failed");
    expect(await attempt(app, `COPY t TO '${file}' (FORMAT csv, USE_TMP_FILE false)`)).toBe("Failed");
    await complete(app, "INSERT INTO t VALUES (1)");
  }
  await app.reload();
  expect(await valueOf(app, "SELECT count(*) FROM t")).toBe("3");
});
