// Scripts, errors in place, parameters, completion, formatting, tabs and the palette.

import { command, completions, result, results, text, underlined, value } from "../support/editor.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

test("Local binds values whole, and places a syntax error behind them", async ({ page, site }) => {
  const app = await Workbench.open(page, site, { sql: "SELECT @who AS who, @n + 1 AS n, typeof(@none) AS t" });
  const hostile = String.raw`O'Brien\'; DROP TABLE birdstrikes; --`;
  await value(page, "who").fill(hostile);
  await value(page, "n").fill("9007199254740992x");
  await page.getByRole("group", { name: "Parameter n", exact: true }).getByRole("combobox").selectOption("Integer");
  const none = page.getByRole("group", { name: "Parameter none" });
  await none.getByRole("combobox").selectOption("Date");
  await none.getByRole("button", { name: "NULL" }).click();
  await app.runButton.click();
  await expect(app.alert).toContainText("@n must be a whole number");
  await value(page, "n").fill("9007199254740992");
  await app.runButton.click();
  for (const cell of [hostile, "9007199254740993", "DATE"]) await expect(app.cell(cell)).toBeVisible();

  await app.submit("SELECT 1;\nSELECT '😀é', @who,\t'日本' WHERE WHERE 1");
  await expect(app.button("Line 2, column 31")).toBeVisible();
  await expect(app.alert).toContainText('Parser Error: syntax error at or near "WHERE"');
});

test("the statement at the cursor runs alone, and Dremio's error is one key away", async ({ page, site }) => {
  const lake = site.dremio("Lake");
  const bad = "/* 😀; */ SELECT nope -- fake: fail=x line=1 column=18";
  const app = await Workbench.open(page, site, { connection: "Lake", sql: `SELECT 1;\n${bad}\n;\nSELECT 3;` });
  await app.editor.press("ArrowDown");
  await page.keyboard.press("ControlOrMeta+Shift+Enter");
  await expect.poll(() => underlined(page)).toBe("nope");
  expect((await lake.jobs()).map((job) => job.sql)).toEqual([bad]);
  await page.keyboard.press("ControlOrMeta+Home");
  await page.keyboard.type("-- note\n");
  await expect(app.button("Line 3, column 17")).toBeVisible();
  await page.keyboard.press("F8");
  await page.keyboard.type("t.");
  expect(await text(app)).toContain("SELECT t.nope");
});

test("a script goes on after a reload, and each statement runs once", async ({ page, site }) => {
  const lake = site.dremio("Lake");
  const sql = "SELECT 1 -- fake: rows=1 first=11\n; SELECT 2 -- fake: run_ms=4000\n; SELECT 3 -- fake: rows=1 first=33";
  const app = await Workbench.start(page, site, "Lake", sql);
  await expect(app.status).toContainText("statement 2 of 3");
  await expect(result(page, 2)).toHaveAttribute("aria-description", "Running");
  await app.reload();
  await expect(app.cell("row 33")).toBeVisible();
  await result(page, 1).click();
  await expect(app.cell("row 11")).toBeVisible();
  expect(await lake.jobs()).toHaveLength(3);
});

test("a reload ends a script on Local, whose session is gone", async ({ page, site }) => {
  const sql = "SELECT 1; SELECT sum(hash(range)) FROM range(1e12::BIGINT); SELECT 3";
  const app = await Workbench.start(page, site, "Local", sql);
  await expect(app.status).toContainText("statement 2 of 3");
  await app.reload();
  await expect(app.alert).toContainText("stopped at statement 2 of 3");
  await expect(results(page)).toHaveCount(2);
});

test("BigQuery checks while typing, and runs a script as one job", async ({ page, site }) => {
  const warehouse = site.bigquery("Warehouse");
  const sql = "SELECT\tnope -- fake: fail=invalidQuery line=1 column=9";
  const app = await Workbench.open(page, site, { connection: "Warehouse", sql });
  await expect.poll(() => underlined(page)).toBe("nope");
  await expect(app.alert).toBeHidden();

  await app.run("DECLARE n INT64; SELECT 1 -- fake: rows=1 first=11\n; SELECT 2 -- fake: rows=1 first=22\n;");
  await expect(app.cell("row 22")).toBeVisible();
  await result(page, 1).click();
  await expect(app.cell("row 11")).toBeVisible();
  expect(await warehouse.jobs()).toHaveLength(1);
});

test("what completion inserts runs, and a column tells its type", async ({ page, site }) => {
  const table = `CREATE TABLE "Order Lines" AS SELECT 7 AS "group", {'zip code': 'x1'} AS address`;
  const app = await Workbench.start(page, site, "Local", table);
  await app.expectStatus("Completed");
  const pick = async (typed, label) => {
    await page.keyboard.type(typed);
    await expect(completions(page).first()).toContainText(label);
    await completions(page).first().click();
  };
  await app.write("");
  await pick("FROM ord", "Order Lines");
  await pick(" AS o SELECT o.gr", "group");
  await pick(", zip", "address.zip code");
  expect(await text(app)).toBe(`FROM "Order Lines" AS o SELECT o."group", address."zip code"`);
  await app.runButton.click();
  await expect(app.cell("x1")).toBeVisible();

  await app.editor.getByText('"group"').hover();
  await expect(page.getByRole("tooltip")).toHaveText("group INTEGER");
});

test("a temporary table is completed, and the palette offers the result's export first", async ({ page, site }) => {
  const app = await Workbench.start(page, site, "Local", "CREATE TEMP TABLE staged AS SELECT 1 AS n; FROM staged");
  await expect(app.cell("1")).toBeVisible();
  await app.write("FROM sta");
  await page.keyboard.type("g");
  await expect(completions(page).first()).toHaveText(/staged.*temporary/);
  await page.keyboard.press("Escape");

  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox", { name: "Search commands" }).fill("export");
  await expect(app.dialog("Commands").getByRole("option").first()).toHaveText("Export");
});

test("Format keeps names, strings and what it cannot read, and can be undone", async ({ page, site }) => {
  const sql = "select a,'x  y' as Key from t where b=@p; select ((;";
  const app = await Workbench.open(page, site, { sql });
  await app.editor.press("Shift+Alt+f");
  await expect.poll(() => text(app)).toBe("SELECT\n  a,\n  'x  y' AS Key\nFROM\n  t\nWHERE\n  b = @p;\n\nselect ((;");
  await expect(page.getByText("1 statement could not be formatted")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+z");
  expect(await text(app)).toBe(sql);
});

test("tabs are opened from files, reordered, downloaded, closed and reopened", async ({ page, site }) => {
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  const file = (name, bytes) => ({ name, mimeType: "text/plain", buffer: Buffer.from(bytes) });
  const files = [file("latin1.sql", [0x27, 0xe9, 0x27]), file("a.sql", "SELECT '\ufffd'"), file("b.sql", "SELECT\r\n'é'")];
  await page.getByLabel("SQL file").setInputFiles(files);
  await expect(app.alert).toContainText("is not UTF-8 text");
  await expect(app.tabs).toHaveText(["Query 1", "a.sql", "b.sql"]);
  await page.keyboard.press("Shift+Alt+PageUp");
  await app.tabs.last().dragTo(app.tabs.first());
  await expect(app.tabs).toHaveText(["a.sql", "Query 1", "b.sql"]);

  await command(page, "b.sql");
  await expect(app.editor).toBeFocused();
  const saving = page.waitForEvent("download");
  await app.choose("Tab actions", "Download as SQL file");
  const saved = await saving;
  expect(saved.suggestedFilename()).toBe("b.sql");
  expect(Buffer.concat(await (await saved.createReadStream()).toArray())).toEqual(files[2].buffer);

  await page.keyboard.press("Alt+w");
  await expect(app.tabs).toHaveCount(2);
  await app.reload();
  await expect(app.tabs).toHaveText(["a.sql", "Query 1"]);
  await page.keyboard.press("Shift+Alt+t");
  await expect.poll(() => text(app)).toBe("SELECT\n'é'");
});

test("the palette reaches tables, and the buttons of other panes", async ({ page, site }) => {
  const app = await Workbench.start(page, site, "Local", "SELECT 1");
  await expect(page.getByRole("treeitem", { name: "birdstrikes" })).toBeVisible();
  await command(page, "birdstrikes");
  await expect(page.getByRole("region", { name: "Output" })).toContainText("speed_knots");
  await command(page, "Connections");
  await expect(app.dialog("Connections")).toBeVisible();
});

test("a quick query on Local is drawn once, with its rows", async ({ page, site }) => {
  await page.clock.install();
  const app = await Workbench.open(page, site, { sql: "" });
  await app.run("SELECT 1");
  await app.write("SELECT 42");
  // However long it takes, it is quick by this clock.
  await page.clock.pauseAt(Date.now() + 60_000);
  const drawn = await page.evaluateHandle(() => {
    const drawn = new Set();
    const note = () => drawn.add(document.querySelector(".output-body").firstElementChild?.firstElementChild?.className);
    new MutationObserver(note).observe(document.querySelector(".output-body"), { subtree: true, childList: true });
    return drawn;
  });
  await app.runButton.click();
  await expect(app.cell("42")).toBeVisible();
  expect(await drawn.evaluate((all) => [...all].filter(Boolean))).toEqual(["toolbar result-toolbar"]);

  await app.submit("SELECT 1, nope, 3");
  await expect(app.alert).toContainText("nope");
  await expect(app.editor).toBeFocused();
});
