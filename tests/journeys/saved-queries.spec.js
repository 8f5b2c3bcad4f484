// Saved queries in each of their places, and the tabs that edit them.

import { command, text, value } from "../support/editor.js";
import { importFile } from "../support/local.js";
import { activeTab, expectUnsaved, item, saveAs, serveTeam, showQueries, standInFolder, tree } from "../support/queries.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

const append = async (app, more) => {
  await app.editor.press("ControlOrMeta+End");
  await app.page.keyboard.insertText(more);
};

test("a query of mine keeps its connection, parameters and versions, in every browser tab", async ({ page, context, site }) => {
  const lake = site.dremio("Lake", { context: "sales" });
  const app = await Workbench.open(page, site, { connection: "Lake", sql: "SELECT 1 FROM orders WHERE day >= @since" });
  await value(page, "since").fill("2026-01-01");
  await saveAs(app, "Finance/Revenue");
  const header = "-- connection: Lake\n-- context: sales\n-- param since: date = 2026-01-01\n";
  await expect.poll(() => text(app)).toBe(`${header}SELECT 1 FROM orders WHERE day >= @since`);
  await value(page, "since").fill("2026-06-01");
  await expectUnsaved(app, false);
  await app.connection.selectOption("Local");
  await expect(app.editor).toContainText("-- connection: Local");
  await app.editor.press("ControlOrMeta+z");
  await expect(app.connection).toHaveValue("Lake");
  await expectUnsaved(app, false);
  await append(app, " LIMIT 5");
  await expectUnsaved(app, true);
  await page.keyboard.press("ControlOrMeta+s");
  await expectUnsaved(app, false);
  await page.keyboard.press("Alt+w");

  const other = await Workbench.open(await context.newPage(), site);
  await other.page.keyboard.press("ControlOrMeta+k");
  await other.page.keyboard.type("limit 5");
  await other.page.getByRole("option", { name: "Saved query" }).click();
  await expect(value(other.page, "since")).toHaveValue("2026-01-01");
  await expect(other.connection).toHaveValue("Lake");

  await showQueries(page);
  await item(page, "Revenue").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Earlier versions…" }).click();
  await app.button("Restore").click();
  await expect(other.editor).not.toContainText("LIMIT 5");
  await item(page, "Revenue").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Rename or move…" }).click();
  await page.keyboard.type("Sales/Income\n");
  await expect(tree(page).getByRole("treeitem")).toContainText(["Mine", "Sales", "Income"]);
  await expect(activeTab(other)).toHaveText("Income");
  expect(await lake.jobs()).toEqual([]);
});

test("a folder on disk is written only for an edit, and keeps both texts of a conflict", async ({ page, site }) => {
  const disk = await standInFolder(page);
  const app = await Workbench.open(page, site);
  const first = await disk.write("reports/daily.sql", "SELECT\r\n1\r\n");
  await command(page, "Open a folder of queries");
  await item(page, "daily").click();
  await expect(activeTab(app)).toHaveText("daily");
  await page.keyboard.press("ControlOrMeta+s");
  await expect(page.getByText("has no changes to save")).toBeVisible();
  expect(await disk.read("reports/daily.sql")).toEqual(first);
  await append(app, "+ 1");
  await page.keyboard.press("ControlOrMeta+s");
  await expectUnsaved(app, false);
  expect((await disk.read("reports/daily.sql")).text).toBe("-- connection: Local\r\nSELECT\r\n1\r\n+ 1");

  await app.reload();
  await expect(item(page, "daily")).toBeVisible();
  await disk.write("reports/daily.sql", "SELECT 'pulled'");
  await expect(app.editor).toHaveText("SELECT 'pulled'");
  await append(app, ", 'mine'");
  await disk.write("reports/daily.sql", "SELECT 'pulled again'");
  await page.keyboard.press("ControlOrMeta+s");
  await expect(page.getByText("was not saved")).toBeVisible();
  await app.button("Save mine over it").click();
  await expectUnsaved(app, false);
  expect((await disk.read("reports/daily.sql")).text).toMatch(/SELECT 'pulled', 'mine'$/);
  await app.tabs.filter({ hasText: "daily (replaced)" }).click();
  await expect(app.editor).toHaveText("SELECT 'pulled again'");
  await saveAs(app, "reports/old", "repo, on disk");
  expect((await disk.read("reports/old.sql")).text).toBe("-- connection: Local\nSELECT 'pulled again'");
});

test("the team's queries and dropped files open without running, and a bad header stops them", async ({ page, context, site, errors }) => {
  errors.allow(/team\//);
  site.trino("Cluster");
  await serveTeam(context, site, {
    "kpi/Weekly.sql": "-- connection: Local\n-- param ids: list of integer = 1, 3\nSELECT sum(range) AS total FROM range(5) WHERE range IN (@ids)",
    "Lost.sql": "-- connection: Nowhere\nSELECT 1",
    "Typo.sql": "-- conection: Cluster\nSELECT 1",
  });
  const app = await Workbench.open(page, site);
  await showQueries(page);
  await item(page, "Lost").click();
  await expect(app.alert).toContainText("There is no connection named “Nowhere”");
  await expect(app.runButton).toBeDisabled();
  await item(page, "Typo").click();
  await expect(app.alert).toContainText("Line 1: “conection” is no key of a header");
  await expect(app.runButton).toBeDisabled();
  await app.write("-- connection: Cluster\nSELECT 1");
  await expect(app.runButton).toBeEnabled();

  await expect.poll(() => app.stored()).toContain("sum(range)");
  await context.route(`${site.url}team/**`, (route) => route.abort());
  await app.reload();
  await page.getByRole("searchbox", { name: "Search queries" }).fill("sum(");
  await expect(tree(page).getByRole("treeitem")).toHaveCount(1);
  await page.keyboard.press("Enter");
  await expect(value(page, "ids")).toHaveValue("1, 3");
  await expect(app.status).toBeHidden();
  await app.runButton.click();
  await expect(app.cell("4")).toBeVisible();

  for (const sql of ["SELECT 'before'", "SELECT 'after a pull'"]) {
    const dataTransfer = await page.evaluateHandle((sql) => {
      const data = new DataTransfer();
      data.items.add(new File([sql], "Dropped.SQL"));
      return data;
    }, sql);
    await page.dispatchEvent(".frame", "drop", { dataTransfer });
    await expect(app.editor).toHaveText(sql);
  }
  await expect(app.tabs).toHaveText(["Example", "Lost", "Typo", "Weekly", "Dropped.SQL"]);
});

test("a parameter takes its type from its value, and a pasted column is a list", async ({ page, context, site }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const sql = "SELECT @a, string_agg(who, '|' ORDER BY who) FROM (VALUES (10.50, '007'), (10.49, 'x'), (11, 'Smith, J'), (11, '7')) t(amount, who) WHERE amount > @a AND who IN (@names)";
  const app = await Workbench.open(page, site, { sql });
  await value(page, "a").fill("10.495");
  const toggle = page.getByRole("group", { name: "Parameter a" }).getByRole("button", { name: "NULL" });
  await toggle.click();
  await toggle.click();
  await page.evaluate(() => navigator.clipboard.writeText("007\r\nx\r\nSmith, J\r\n"));
  await value(page, "names").press("ControlOrMeta+v");
  await expect(page.getByRole("group", { name: "Parameter names" })).toContainText("3 values");
  await app.runButton.click();
  await expect(app.cell("007|Smith, J")).toBeVisible();
  await expect(app.grid).not.toContainText("getvariable");

  await app.run("CREATE TABLE t(n DECIMAL(5,3) DEFAULT @a)");
  await app.reload();
  await app.run("INSERT INTO t DEFAULT VALUES; FROM t");
  await expect(app.cell("10.495")).toBeVisible();
});

test("tabs are named, pinned, copied and closed together, and the active one comes back in sight", async ({ page, context, site }) => {
  const app = await Workbench.start(page, site, "Local", "SELECT 1");
  await app.expectStatus("Completed");
  await app.run("CREATE TABLE orders AS SELECT 1 AS n; FROM orders");
  await expect(app.tabs).toHaveText(["orders"]);
  const download = page.waitForEvent("download");
  await app.choose("Export", "CSV, exact");
  expect((await download).suggestedFilename()).toMatch(/^orders-\d/);

  for (const table of ["one", "two"]) await importFile(app, { name: "a.csv", content: "n\n1\n" }, table);
  await expect(app.tabs).toHaveText(["orders", "two"]);
  await app.tabs.last().click({ button: "right" });
  await page.getByRole("menuitem", { name: "Pin tab" }).click();
  await app.tabs.last().click();
  for (let copy = 0; copy < 9; copy++) await command(page, "Duplicate tab");
  await expect(app.tabs).toHaveCount(11);
  const title = await activeTab(app).textContent();
  await page.setViewportSize({ width: 1024, height: 700 });
  await expect(activeTab(app)).toBeInViewport({ ratio: 0.95 });

  await expect.poll(() => app.stored()).toContain(title);
  const later = await Workbench.open(await context.newPage(), site);
  await expect(activeTab(later)).toHaveText(title);
  await expect(activeTab(later)).toBeInViewport({ ratio: 0.95 });
  await later.page.close();
  await app.choose("Tab actions", "Close other tabs");
  await expect(app.tabs).toHaveText(["two", title]);
  await app.button("Undo").click();
  await expect(app.tabs).toHaveCount(11);

  await app.write(`SELECT ${"1 + ".repeat(100)}1`);
  const height = async () => (await app.editor.locator(".cm-line").boundingBox()).height;
  const unwrapped = await height();
  await page.keyboard.press("Alt+=");
  await expect.poll(height).toBe(unwrapped + 1);
  await page.keyboard.press("Alt+z");
  await app.reload();
  await expect.poll(height).toBeGreaterThan(2 * unwrapped);
});
