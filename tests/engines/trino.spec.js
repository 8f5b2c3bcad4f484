// The page against a real Trino, through the site's proxy.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "../journeys/fixtures.js";
import { Catalog } from "../support/catalog.js";
import { result, results, underlined, value } from "../support/editor.js";
import { target } from "../support/fakes.js";
import { ask, connectCluster, startTrino } from "../support/trino.js";
import { Workbench } from "../support/workbench.js";

test("all 22 TPC-H queries agree with the Python client", async () => {
  test.slow();
  const { stdout } = await promisify(execFile)(process.env.PYTHON, ["tests/engines/tpch.py", `${target}/debug/examples/query`]);
  expect(stdout).toMatch(/^22 queries/);
});

test("all 1,500,000 orders load", async ({ page, site }) => {
  test.slow();
  connectCluster(site);
  const app = await Workbench.start(page, site, "Cluster", "SELECT * FROM tpch.sf1.orders ORDER BY o_orderkey;");
  await expect(app.status).toHaveText(/^(Completed|Failed)/, { timeout: 300_000 });
  await expect(app.grid).toHaveAttribute("aria-rowcount", "1500001");
  await app.grid.getByRole("gridcell").first().click();
  await page.keyboard.press("ControlOrMeta+ArrowDown");
  await expect(app.cell("6000000")).toBeVisible();
});

test("the catalog lists and describes tables and views, follows DDL, and gives a context", async ({ page, site }) => {
  connectCluster(site);
  const catalog = await Catalog.open(page, site, "Cluster");
  const { app } = catalog;
  await catalog.go("tpch", "tiny", "nation");
  await expect(catalog.about).toContainText("Rows25");
  await expect(catalog.schema.getByRole("row", { name: "n_name varchar(25)" })).toBeVisible();
  await catalog.command("tiny", "Use as this tab’s context");
  await app.run("SELECT n_name FROM nation ORDER BY 1");
  await expect(app.cell("ALGERIA")).toBeVisible();

  await catalog.go("tpch", "memory");
  const schema = `memory."o'clock é 日本"`;
  await ask(process.env.TRINO_URL, `DROP SCHEMA IF EXISTS ${schema} CASCADE`);
  await app.run(`CREATE SCHEMA ${schema};
    CREATE TABLE ${schema}."a.""b""" (id bigint COMMENT 'The key', parts array(row(sku varchar))) COMMENT 'Odd names';
    CREATE VIEW ${schema}.answer AS SELECT 6 * 7 AS n`);
  await catalog.go("o'clock é 日本", 'a."b"');
  await expect(catalog.about).toContainText("Odd names");
  await expect(catalog.schema.getByRole("row")).toHaveText([/Name/, /id.*bigint.*The key/, /parts/, /sku.*varchar/]);
  await catalog.go("answer");
  await catalog.section("SQL");
  await expect(page.getByRole("region", { name: "Output" })).toContainText("(6 * 7)");
  await app.button("Query this table").click();
  await app.runButton.click();
  await expect(app.cell("42")).toBeVisible();

  await catalog.search.fill("tpch.tiny.r_comment");
  await expect(catalog.matches).toContainText(/^0 found(?! so far)/);
  await expect(app.button("Read them, with a query each")).toBeVisible();
  await catalog.search.fill("tiny.region");
  await catalog.command("region", "Sample with a query");
  await expect(app.cell("AFRICA")).toBeVisible();
  await catalog.item("region").locator(".twisty").click();
  await expect(catalog.item("r_comment")).toBeVisible();
  await catalog.search.fill("r_comment");
  await expect(catalog.matches).toContainText(/^1 found/);
});

test("a script keeps its session, takes parameters whole, and is underlined where it fails", async ({ page, site }) => {
  connectCluster(site);
  const sql = `USE tpch.tiny;
    SET SESSION query_max_run_time = '17m';
    SET TIME ZONE 'Asia/Tokyo';
    PREPARE q FROM SELECT r_name, current_timezone(), 'a,b=c é' FROM region WHERE r_regionkey = ?;
    SHOW SESSION LIKE 'query_max_run_time';
    SELECT @who AS who;
    SELECT @who,\t'😀é' /* ; */, nope FROM region`;
  const app = await Workbench.open(page, site, { connection: "Cluster", sql });
  const name = String.raw`O'Brien\'; --\\`;
  await value(page, "who").fill(name);
  await app.runButton.click();
  await expect(app.alert).toContainText("Column 'nope' cannot be resolved");
  await expect(results(page)).toHaveCount(7);
  await expect.poll(() => underlined(page)).toBe("nope");
  await result(page, 6).click();
  await expect(app.cell(name)).toBeVisible();
  await result(page, 5).click();
  await expect(app.cell("17m")).toBeVisible();

  await app.submit("EXECUTE q USING 2");
  for (const cell of ["ASIA", "Asia/Tokyo", "a,b=c é"]) await expect(app.cell(cell)).toBeVisible();
});

test("a server that is killed midway fails the job, and its rows are not called whole", async ({ page, site }) => {
  test.slow();
  const trino = await startTrino();
  connectCluster(site, trino.url);
  try {
    const app = await Workbench.start(page, site, "Cluster", "SELECT l_orderkey FROM tpch.sf1000.lineitem WHERE l_orderkey % 20 = 0");
    await expect(app.grid.getByRole("gridcell").first()).toBeVisible({ timeout: 120_000 });
    await trino.stop();
    await expect(app.status).toHaveText(/^Failed/, { timeout: 60_000 });
    await expect(app.alert.first()).toContainText("could not reach the server");
  } finally {
    await trino.stop();
  }
});
