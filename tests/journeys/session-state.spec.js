// A query means the same thing every time it runs.

import { Catalog } from "../support/catalog.js";
import { command, result, results, underlined, value } from "../support/editor.js";
import { expectLoaded, expectValue, keep } from "../support/local.js";
import { checkRandomScript } from "../support/session-scripts.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

const SCHEMAS = ["main", "a", '"b c"'];
const SETUP = SCHEMAS.map((schema, n) => `CREATE SCHEMA IF NOT EXISTS ${schema}; CREATE TABLE ${schema}.t AS SELECT ${n} AS n`).join(";");
/** Values as SQL, and as text. */
const VALUES = [
  ["12345678901234567890123::HUGEINT", "12345678901234567890123"],
  ["0.1::DOUBLE + 0.2", "0.30000000000000004"],
  ["'NULL'", "NULL"],
  ["NULL::DATE", "none"],
  ["['a, b', 'NULL', NULL]", "['a, b', 'NULL', NULL]"],
  ["(SELECT count(*) FROM birdstrikes) > 0", "true"],
];

const LOCAL = {
  connection: "Local",
  initial: {},
  failure: "SELECT error('not yet')",
  changes: [
    (random) => {
      const n = random.below(SCHEMAS.length);
      return [random.pick([`USE ${SCHEMAS[n]}`, `SET search_path = '${SCHEMAS[n]}'`]), (model) => (model.n = n)];
    },
    (random) => {
      const [sql, text] = random.pick(VALUES);
      return [`SET VARIABLE v = ${sql}`, (model) => (model.v = text)];
    },
    (random) => random.pick([
      ["SET integer_division = true", (model) => (model.quotient = "3")],
      ["RESET integer_division", (model) => (model.quotient = "3.5")],
    ]),
    (random) => random.pick([
      ["SET default_order = 'desc'", (model) => (model.first = "2")],
      ["RESET default_order", (model) => (model.first = "0")],
    ]),
  ],
  query: "SELECT concat_ws('|', n, coalesce(getvariable('v')::VARCHAR, 'none'), 7 / 2, (FROM range(3) ORDER BY 1 LIMIT 1)) FROM t",
  expected: ({ n, v, quotient, first }) => [n, v, quotient, first].join("|"),
};

const context = (page) => page.getByRole("group", { name: "Context", exact: true });
const transaction = (page) => page.getByRole("group", { name: "Transaction" });

async function withTables(page, site) {
  const app = await Workbench.start(page, site, "Local", SETUP);
  await app.expectStatus("Completed");
  return app;
}

for (const seed of [1, 2, 3]) {
  test(`a random script gives the same rows however it is run, seed ${seed}`, async ({ page, site }) => {
    test.slow();
    await checkRandomScript(await withTables(page, site), LOCAL, seed);
  });
}

test("USE moves the toolbar's context, which a reload and a link keep, and the user can choose again", async ({ page, site }) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const app = await withTables(page, site);
  const catalog = new Catalog(app);
  await catalog.command("a", "Use as this tab’s context");
  await expectValue(app, "FROM t", "1");
  await app.run('USE "b c"');
  await expect(context(page)).toHaveText("b c");
  await catalog.command("a", "Use as this tab’s context");
  await expectValue(app, "SELECT n FROM t", "1");

  await app.run("SET VARIABLE secret = 40");
  await app.write("SELECT n + @more + getvariable('secret') FROM t");
  await page.getByRole("combobox", { name: "Type" }).selectOption("Integer");
  await value(page, "more").fill("100");
  const follow = async (words) => {
    await page.evaluate(() => navigator.clipboard.writeText(""));
    await command(page, words);
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toContain("sql=");
    const count = await app.tabs.count();
    await page.goto(await page.evaluate(() => navigator.clipboard.readText()));
    await expect(app.tabs).toHaveCount(count + 1);
  };
  await follow("Copy link with values");
  await app.runButton.click();
  await expect(app.cell("141")).toBeVisible();

  await page.keyboard.press("Shift+Alt+C");
  await expect(page.getByText("but no value of a parameter or variable")).toBeVisible();
  await page.goto(await page.evaluate(() => navigator.clipboard.readText()));
  await expect(value(page, "more")).toHaveValue("");
  await expect(page.getByRole("combobox", { name: "Type" })).toHaveValue("Integer");
  await value(page, "more").fill("1");
  await app.runButton.click();
  await expect(app.alert).toContainText("The variable secret belongs to another session");

  await app.write("-- param more: integer = 7\nSELECT @more");
  await follow("Copy link");
  await expect(page.getByRole("combobox", { name: "Type" })).toHaveValue("Integer");
  await app.write("-- connection: Local\n-- param more: integer = 7\nSELECT @more");
  await value(page, "more").fill("100");
  await follow("Copy link");
  await expect(value(page, "more")).toHaveValue("7");
});

test("a context that is gone is named, and stops only what needs it", async ({ page, site }) => {
  const app = await withTables(page, site);
  await app.run("USE a; DROP SCHEMA a CASCADE");
  await expectValue(app, "SELECT 5", "5");
  await app.submit("DELETE FROM t");
  await expect(app.alert).toContainText("its context a does not exist");
  await app.alert.getByRole("button", { name: "Session state…" }).click();
  await app.button("Take out Context a").click();
  await app.button("Apply").click();
  await expectValue(app, "SELECT count(*) FROM t", "1");
});

test("a temporary table that is gone never passes for its permanent namesake", async ({ page, site }) => {
  const app = await withTables(page, site);
  await app.run("CREATE TEMP TABLE t AS SELECT 9 AS n; CREATE TEMP TABLE other AS SELECT 1");
  await expectValue(app, "FROM t", "9");
  await keep(app, "kept");
  await new Catalog(app).go("kept");
  await app.button("Refresh table…").click();
  await app.dialog("Refresh").getByRole("button", { name: "Refresh", exact: true }).click();
  await expect(app.alert).toContainText("The temporary table t belongs to another session");
  await expectValue(app, "FROM kept", "9");

  await app.tabs.first().click();
  await app.reload();
  await app.submit("DELETE FROM t");
  await expect(app.alert).toContainText("The temporary table t belongs to another session");
  await app.run("DROP TABLE t");
  await expectValue(app, "SELECT n FROM t", "0");
});

for (const [how, sql] of Object.entries({
  "a rename": "CREATE TEMP TABLE staged AS SELECT 9 AS n; SELECT count(*) FROM range(30000000); ALTER TABLE staged RENAME TO t",
  "a rollback": "CREATE TEMP TABLE t AS SELECT 9 AS n; BEGIN; DROP TABLE t; ROLLBACK",
})) {
  test(`nor does one that got its name by ${how}`, async ({ page, site }) => {
    const app = await withTables(page, site);
    await app.run(sql);
    await expectValue(app, "FROM t", "9");
    await app.reload();
    await app.submit("DELETE FROM t");
    await expect(app.alert).toContainText("The temporary table t belongs to another session");
  });
}

test("nor does a temporary macro that a rollback brought back", async ({ page, site }) => {
  const app = await Workbench.open(page, site);
  await app.run("CREATE MACRO rate() AS 1; CREATE TEMP MACRO rate() AS 9; BEGIN; DROP MACRO rate; ROLLBACK");
  await expectValue(app, "SELECT rate()", "9");
  await app.reload();
  await app.submit("SELECT rate()");
  await expect(app.alert).toContainText("rate belongs to another session");
});

test("an old refresh spares a table that was kept with another value of a variable", async ({ page, site }) => {
  const app = await Workbench.open(page, site, { sql: "" });
  const keepFor = async (year) => {
    await expectValue(app, `SET VARIABLE y = ${year}; DROP TABLE IF EXISTS kept; SELECT getvariable('y') AS y`, year);
    await keep(app, "kept");
  };
  const refresh = () => app.dialog("Refresh").getByRole("button", { name: "Refresh", exact: true }).click();
  await keepFor("2024");
  await new Catalog(app).go("kept");
  await app.button("Refresh table…").click();
  await refresh();
  await expectLoaded(app, "kept from Local");
  await keepFor("2025");
  await app.history.filter({ hasText: "Refresh kept" }).click();
  await app.button("Submit again…").first().click();
  await refresh();
  await expect(app.alert).toContainText("was not kept from this query");
  await expectValue(app, "FROM kept", "2025");
});

test("a table that is kept over the one that it reads warns before a refresh", async ({ page, site }) => {
  const app = await withTables(page, site);
  await expectValue(app, "SELECT n + 1 AS n FROM t", "1");
  await app.button("Keep as local table").click();
  await app.dialog("Keep").getByRole("textbox", { name: "Table name" }).fill("t");
  await app.dialog("Keep").getByRole("checkbox").check();
  await app.button("Keep").click();
  await expect(app.submittedSql).toContainText("Keep a result as t");
  await app.expectStatus("Completed");
  await new Catalog(app).go("t");
  await app.button("Refresh table…").click();
  await expect(app.dialog("Refresh")).toContainText("This SQL reads t itself");
});

test("an open transaction shows, asks before its tab closes, and is not outlived by a reload in silence", async ({ page, site }) => {
  const app = await withTables(page, site);
  await app.run("BEGIN; UPDATE t SET n = 5");
  await expect(transaction(page)).toContainText("open transaction");
  await expect(app.connection).toBeDisabled();
  await app.button("Commit").click();
  await expect(transaction(page)).toBeHidden();

  await app.run("BEGIN; UPDATE t SET n = 6");
  await command(page, "Close tab");
  await app.button("Roll back and close").click();
  await expect(transaction(page)).toBeHidden();
  await expect(app.editor).not.toContainText("UPDATE");
  await app.run("UPDATE t SET n = n + 2");
  await expectValue(app, "FROM t", "7");

  await app.run("BEGIN; UPDATE t SET n = 8");
  await expect(transaction(page)).toBeVisible();
  const questions = [];
  page.once("dialog", (dialog) => {
    questions.push(dialog.type());
    return dialog.accept();
  });
  await app.reload();
  expect(questions).toEqual(["beforeunload"]);
  await expect(transaction(page)).toContainText("cannot be saved");
  await expect(app.button("Commit")).toHaveCount(0);
  await app.submit("DELETE FROM t");
  await expect(app.alert).toContainText("its transaction has failed or ended");
  await app.button("Roll back").click();
  await expect(transaction(page)).toBeHidden();
  await expectValue(app, "SELECT n FROM t", "7");
});

test("a script that fails without a position marks its statement and shows the way on", async ({ page, site }) => {
  const script = (key) => `CREATE TABLE k (n INT PRIMARY KEY);\nINSERT INTO k VALUES (@first);\nINSERT INTO k VALUES (${key});\nSELECT sum(n) FROM k`;
  const app = await Workbench.open(page, site, { sql: script(1) });
  await value(page, "first").fill("1");
  await app.runButton.click();
  await expect(app.alert).toContainText("statement 3 of 4");
  await expect.poll(() => underlined(page)).toBe("INSERT INTO k VALUES (1)");
  await page.keyboard.press("ControlOrMeta+Alt+Enter");
  await expect(app.submittedSql).toContainText("INSERT INTO k VALUES (1); SELECT");
  await expect(app.alert).toContainText("statement 3 of 4");
  await app.write(script(2));
  await app.button("Run from here").click();
  await expect(app.cell("3")).toBeVisible();
  await expect(results(page)).toHaveCount(4);

  await value(page, "first").fill("5");
  await expect(result(page, 2)).toHaveAttribute("aria-description", "Completed, with another @first");

  const inTransaction = (key) => `BEGIN;\nINSERT INTO k VALUES (10);\nINSERT INTO k VALUES (${key});\nCOMMIT;\nSELECT sum(n) FROM k`;
  await app.submit(inTransaction(1));
  await expect(transaction(page)).toContainText("cannot be saved");
  await app.write(inTransaction(20));
  await app.button("Run from BEGIN").click();
  await expect(app.cell("33")).toBeVisible();
  await expect(transaction(page)).toBeHidden();
});

test("a failed selection offers no way on that would run what was left out", async ({ page, site }) => {
  const app = await withTables(page, site);
  const runLines = async (first, count) => {
    await app.editor.press("ControlOrMeta+Home");
    for (let line = 1; line < first + count; line++) await page.keyboard.press(line < first ? "ArrowDown" : "Shift+ArrowDown");
    await app.runButton.click();
  };
  await app.write("BEGIN;\nDELETE FROM t;\nSELECT 1;\nSELECT error('no');\nCOMMIT;\n");
  await runLines(1, 1);
  await expect(transaction(page)).toBeVisible();
  await runLines(3, 3);
  await expect(transaction(page)).toContainText("cannot be saved");
  await expect(app.alert).toContainText("stopped at statement 2 of 3");
  await expect(app.alert.getByRole("button", { name: /^Run from/ })).toHaveCount(0);
});

test("a Dremio tab shows its branch, and the user can choose another", async ({ page, site }) => {
  const lake = site.dremio("Lake");
  const app = await Workbench.start(page, site, "Lake", "USE BRANCH dev IN nessie");
  await expect(page.getByRole("group", { name: "Branch of nessie" })).toHaveText("dev");
  await app.button("Session state").click();
  await app.button("List branches and tags").click();
  await page.getByRole("group", { name: "Branches and tags" }).getByRole("button", { name: "tag v1" }).click();
  await app.button("Apply").click();
  await expect(page.getByRole("group", { name: "Tag of nessie" })).toHaveText("v1");
  await app.run("SELECT 1");
  expect((await lake.jobs()).at(-1).configuration.references).toEqual({ nessie: { type: "TAG", value: "v1" } });
});

test("a BigQuery tab has a switch for a session", async ({ page, site }) => {
  const warehouse = site.bigquery("Warehouse");
  await warehouse.settings({ projects: ["p1", "p2"] });
  const app = await Workbench.open(page, site, { connection: "Warehouse", sql: "DECLARE n INT64" });
  await page.getByRole("switch", { name: "Session" }).click();
  await app.runButton.click();
  await expect(app.button("Session state")).toHaveAttribute("title", /Variable: n/);
  await app.reload();
  await app.run("SELECT n");
  const [first, second] = await warehouse.jobs();
  expect(second.configuration.query.connectionProperties).toEqual([{ key: "session_id", value: `session-${first.id}` }]);

  await app.run("BEGIN TRANSACTION");
  await app.history.filter({ hasText: "SELECT n" }).click();
  await expect(app.editor).toHaveText("SELECT n");
  await app.runButton.click();
  await expect(page.getByText("has a transaction open in the same session")).toBeVisible();
  expect(await warehouse.jobs()).toHaveLength(3);
  const refusal = page.getByText(/^Commit or roll back the transaction in/).first();
  await new Catalog(app).command("Project P2", "Bill my jobs here");
  await expect(refusal).toBeVisible();
  await app.button("Billing project p1").click();
  await expect(app.dialog("Choose the billing project")).toHaveCount(0);
});

test("a transaction or a temporary table on Local is left to the browser tab that has it, until that has gone", async ({ page, context, site }) => {
  const owner = await Workbench.open(page, site, { sql: "" });
  await expectValue(owner, "CREATE TEMP TABLE scratch AS SELECT 42; SELECT 'made'", "made");
  const other = await Workbench.open(await context.newPage(), site);
  await other.submit("DROP TABLE scratch");
  await expect(other.alert).toContainText("the temporary table scratch is in another browser tab");
  await expect(owner.editor).toHaveText("DROP TABLE scratch");

  await expectValue(owner, "CREATE TABLE t AS FROM range(5); BEGIN; DELETE FROM t; SELECT 'open'", "open");
  await other.button("Roll back").click();
  await expect(other.alert).toContainText("open in another browser tab");
  await expectValue(owner, "SELECT count(*) FROM t", "0");
  await expect(owner.button("Commit")).toBeVisible();

  await page.close();
  // DuckDB goes with the browser tab that ran it, and the other learns of that a moment later.
  await expect(async () => {
    if (await other.button("Roll back").isVisible()) await other.button("Roll back").click({ timeout: 1000 });
    await expect(other.button("Roll back")).toHaveCount(0, { timeout: 10_000 });
  }).toPass();
  await expectValue(other, "SELECT count(*) AS kept FROM t", "5");
});
