// Format changes the look of SQL, and neither what it means nor what the next Run takes.

import { text } from "../support/editor.js";
import { expectValue } from "../support/local.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

async function format(app) {
  const before = await text(app);
  await app.page.keyboard.press("Shift+Alt+f");
  await expect.poll(() => text(app)).not.toBe(before);
}

test("the selection and the cursor mean the same SQL afterwards", async ({ page, site }) => {
  const lake = site.dremio("Lake");
  const app = await Workbench.open(page, site, { connection: "Lake", sql: "select 1;\nselect 2;\nselect 3" });
  const sent = async () => (await lake.jobs()).map((job) => job.sql.replace(/\s+/g, " ")).toSorted();
  await app.editor.press("ArrowDown");
  await page.keyboard.press("Shift+End");
  await format(app);
  expect(await text(app)).toBe("select 1;\nSELECT\n  2;\nselect 3");
  await app.runButton.click();
  await expect.poll(sent).toEqual([expect.stringContaining("SELECT 2")]);
  await app.expectStatus("Completed");

  await app.write("select 4; select 5");
  for (const _ of "select 5") await page.keyboard.press("ArrowLeft");
  await format(app);
  await page.keyboard.press("ControlOrMeta+Alt+Enter");
  await expect.poll(async () => (await sent()).slice(1)).toEqual(["SELECT 5"]);
  await app.expectStatus("Completed");

  await test.step("the blank line under a statement means that statement", async () => {
    await page.keyboard.press("ArrowLeft");
    await page.keyboard.press("ControlOrMeta+Shift+Enter");
    await expect.poll(async () => (await sent()).slice(1)).toEqual(["SELECT 4", "SELECT 5"]);
  });
});

const SCRIPT = "delete from a;\nselect 2;\ndelete from c;";

/** Opens the script with the cursor at its second line, and gives a reader of what was run. */
async function openScript(page, site) {
  const lake = site.dremio("Lake");
  const app = await Workbench.open(page, site, { connection: "Lake", sql: SCRIPT });
  await app.editor.press("ArrowDown");
  await expect.poll(() => app.stored()).toContain("select 2");
  const sent = async () => (await lake.jobs()).map((job) => job.sql.replace(/[\s;]+/g, " ").trim());
  return { app, sent };
}

for (const [what, select, run] of [
  ["selection", "Shift+End", "ControlOrMeta+Enter"],
  ["cursor", "Home", "ControlOrMeta+Shift+Enter"],
]) {
  test(`the ${what} stays with its statement when another window formats`, async ({ page, context, site }) => {
    const { app, sent } = await openScript(page, site);
    await page.keyboard.press(select);
    const other = await Workbench.open(await context.newPage(), site);
    await other.editor.focus();
    await format(other);
    await expect.poll(() => text(app)).toBe(await text(other));
    await page.keyboard.press(run);
    await expect.poll(sent).toEqual(["SELECT 2"]);
  });

  test(`the ${what} stays with its statement through Undo and Redo`, async ({ page, site }) => {
    const { app, sent } = await openScript(page, site);
    await page.keyboard.press(select);
    await format(app);
    const formatted = await text(app);
    await page.keyboard.press("ControlOrMeta+z");
    expect(await text(app)).toBe(SCRIPT);
    await page.keyboard.press("ControlOrMeta+y");
    expect(await text(app)).toBe(formatted);
    await page.keyboard.press(run);
    await expect.poll(sent).toEqual(["SELECT 2"]);
  });
}

test("undoing a format leaves what another window typed in its place", async ({ page, context, site }) => {
  const app = await Workbench.open(page, site, { sql: "select a from t" });
  await app.editor.focus();
  await format(app);
  await expect.poll(() => app.stored()).toContain("SELECT");
  const other = await Workbench.open(await context.newPage(), site);
  await other.editor.press("ArrowDown");
  await other.page.keyboard.press("End");
  // Each part reaches the first window as a change of its own.
  for (const part of [",", " other", "_col"]) {
    await other.page.keyboard.type(part);
    await expect.poll(() => text(app)).toContain(part);
  }
  await page.keyboard.press("ControlOrMeta+z");
  for (const window of [app, other]) await expect.poll(() => text(window)).toBe("select a, other_col from t");
});

test("Run from here on runs nothing under the last statement, and says so", async ({ page, site }) => {
  const { app, sent } = await openScript(page, site);
  await app.editor.press("ControlOrMeta+End");
  await page.keyboard.press("Enter");
  await format(app);
  await page.keyboard.press("ControlOrMeta+Alt+Enter");
  await expect(page.getByText("Nothing was run")).toBeVisible();
  await app.run("SELECT 1");
  expect(await sent()).toEqual(["SELECT 1"]);
});

test("BigQuery's bare names stay whole", async ({ page, site }) => {
  site.bigquery("Warehouse");
  const sql = "select a-1,b*c from my-project-123456.sales.orders join sales.events_* using(id)";
  const app = await Workbench.open(page, site, { connection: "Warehouse", sql });
  await app.editor.focus();
  await format(app);
  expect(await text(app)).toBe(
    "SELECT\n  a - 1,\n  b * c\nFROM\n  my-project-123456.sales.orders\n  JOIN sales.events_* USING (id)",
  );
});

/** Expressions with as little space as DuckDB allows. The same seed gives the same ones. */
function expressions(seed, count) {
  const pick = (list) => list[(seed = (seed * 48_271) % 2_147_483_647) % list.length];
  const leaves = ["n", "1_000", "1.5e-1", ".5", "2.", "1.e+1", "t.n", "length($q$a  b$q$)", String.raw`length(e'\'  ')`];
  const forms = [
    (a, b) => `${a}${pick(["+", "-", "*", "/", "//", "%", "*-", "+-", "- -"])}(${b})`,
    (a, b) => `(${a}${pick(["<", "<=", "<>", "!=", "==", "<-", ">=-"])}(${b}))::int`,
    (a, b) => `([${a}]<->[${b}])`,
    (a) => `(${a})**2`,
    (a) => `(${a}-1)`,
    (a, b) => `{'x':${a},rows:${b}}.rows`,
    (a, b) => `[${a},${b}][-1:][1]`,
    (a) => `((${a})::text${pick(["^@", "~~", "!~~*"])}'1%')::int`,
    (a) => `length('a'\n'b'||(${a})::text) -- c ;\n`,
    (a, b) => `case when ${a}>1 then ${b} else-1 end`,
  ];
  const make = (depth) => (depth === 0 ? pick(leaves) : `(${pick(forms)(make(depth - 1), make(depth - 1))})`);
  return Array.from({ length: count }, () => make(pick([1, 2])));
}

test("DuckDB gets the same values from random expressions before and after", async ({ page, site }) => {
  const app = await Workbench.start(page, site, "Local", "CREATE TABLE answers (id INT, answer TEXT)");
  await app.expectStatus("Completed");
  const all = expressions(13, 120);
  const list = all.map((expression, id) => `{id:${id},answer:(${expression})::text}`);
  await app.run(`insert into answers select unnest([${list}],recursive:=true) from (values(3)) t(n)`);
  await app.editor.press("ControlOrMeta+Home");
  await format(app);
  await app.runButton.click();
  await expect(app.submittedSql).toContainText("INSERT INTO");
  await app.expectStatus("Completed");
  const agreeing = "SELECT count(*) FROM (SELECT id FROM answers GROUP BY id, answer HAVING count(*) = 2)";
  await expectValue(app, agreeing, String(all.length));
});
