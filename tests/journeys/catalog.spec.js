import { Catalog, csv } from "../support/catalog.js";
import { keep } from "../support/local.js";
import { hold } from "../support/network.js";
import { expect, test } from "./fixtures.js";

test("50,000 tables are all reachable by keyboard, with few rows drawn", async ({ page, site }) => {
  await site.bigquery("Warehouse").settings({ archived_tables: 50_000 });
  const catalog = await Catalog.open(page, site, "Warehouse");
  await catalog.search.fill("snapshot");
  await expect(catalog.matches).toContainText(/^50,000 found(?! so far)/, { timeout: 90_000 });
  await catalog.search.press("ArrowDown");
  await page.keyboard.press("End");
  await expect(catalog.item("snapshot_49999")).toBeInViewport();
  expect(await catalog.items.count()).toBeLessThan(40);

  await page.keyboard.press("Shift+F10");
  await page.getByRole("menuitem", { name: "Query this table" }).press("Enter");
  await expect(catalog.app.editor).toContainText("p1.archive.snapshot_49999");
});

test("a denied dataset names the permission and leaves the rest usable", async ({ page, site }) => {
  site.bigquery("Warehouse");
  const catalog = await Catalog.open(page, site, "Warehouse");
  await catalog.go("payroll");
  await expect(catalog.problem).toContainText("bigquery.tables.list");
  await catalog.go("sales", "large_orders");
  await expect(catalog.problem).toBeHidden();
  await catalog.section("SQL");
  await expect(page.getByText("WHERE n > 1000")).toBeVisible();
  await catalog.command("order lines-2024", "Query this table");
  await expect(catalog.app.editor).toContainText("FROM p1.sales.`order lines-2024`");
});

test("pins and the billing project are apart, and outlast a reload", async ({ page, site }) => {
  const warehouse = site.bigquery("Warehouse");
  await warehouse.settings({ projects: ["p1", "p2", "public-data"] });
  const catalog = await Catalog.open(page, site, "Warehouse");
  const { app } = catalog;
  await catalog.pin("public-data");
  await catalog.moveBilling("p1", "p2");

  await app.reload();
  await catalog.go("Project P2", "public-data");
  await catalog.command("sales", "Use as this tab’s context");
  await expect(app.button("Billing project p2")).toBeVisible();
  await app.run("SELECT * FROM orders");
  const [job] = await warehouse.jobs();
  expect(job.configuration.query.defaultDataset).toEqual({ projectId: "public-data", datasetId: "sales" });
  expect((await warehouse.log()).some(({ path }) => path.endsWith(`/p2/jobs/${job.id}`))).toBe(true);
});

test("a dataset is created, shared, loaded, copied and deleted", async ({ page, site }) => {
  site.bigquery("Warehouse");
  await (await Catalog.open(page, site, "Warehouse")).tourDataset("p1", "drafts");
});

test("a form opens at once while its server is slow, and tells its outcome even if it is closed", async ({ page, context, site }) => {
  site.bigquery("Warehouse");
  const catalog = await Catalog.open(page, site, "Warehouse");
  await expect(catalog.item("sales")).toBeVisible();
  const release = await hold(context, "**/datasets/sales**");
  await catalog.command("sales", "Delete the dataset");
  await expect(catalog.dialog).toContainText("Asking the server…");
  release();
  await expect(catalog.dialog.getByLabel("Type the dataset's name")).toBeFocused();

  const answer = await hold(context, "**/datasets/sales**");
  await page.keyboard.type("sales\n");
  await expect(catalog.app.button("Not now")).toBeDisabled();
  await page.keyboard.press("Escape");
  await expect(catalog.dialog).toHaveCount(0);
  answer();
  await expect(page.getByText("Done: Delete sales.")).toBeVisible();
});

test("a load stops at existing rows, and shows bad ones as warnings", async ({ page, site }) => {
  site.bigquery("Warehouse");
  const catalog = await Catalog.open(page, site, "Warehouse");
  const fields = { "File to upload": csv(2, "short\n"), "Bad rows to allow": "1" };
  await catalog.go("sales");
  await catalog.act("orders", "Load data", fields, "Load");
  await expect(catalog.app.alert).toContainText("Already Exists");

  await catalog.app.button("Back to the form…").click();
  await expect(catalog.dialog.getByLabel("Bad rows to allow")).toHaveValue("1");
  await catalog.fill({ ...fields, "If that table has rows": "Add to them" });
  await expect(catalog.dialog).toContainText("This adds rows to p1.sales.orders.");
  await catalog.confirm("Load");
  await expect(page.getByText("1 bad row was not loaded.").first()).toBeVisible();
  await expect(catalog.app.history.first()).toContainText("Load rows.csv into orders");
});

test("Dremio shows a job's SQL before it runs, and takes a context", async ({ page, site }) => {
  const lake = site.dremio("Lake");
  const catalog = await Catalog.open(page, site, "Lake", "SELECT * FROM orders;");
  await catalog.command("Sales", "Use as this tab’s context");
  await catalog.app.button("Save a query as a table").click();
  await catalog.fill({ "Into source or folder": "Samples", "Into table": "order" });
  const sql = 'CREATE TABLE Samples."order" AS\nSELECT * FROM orders';
  await expect(catalog.dialog.getByRole("note", { name: "SQL that will run" })).toHaveText(sql);
  expect(await lake.jobs()).toEqual([]);

  await catalog.confirm("Save");
  await catalog.app.expectStatus("Completed");
  expect((await lake.jobs()).map((job) => [job.sql, job.configuration.context])).toEqual([[sql, ["Sales"]]]);
});

test("Local's tree follows DDL, whatever the names hold", async ({ page, site }) => {
  const catalog = await Catalog.open(page, site, "Local");
  const { app } = catalog;
  await expect(catalog.item("birdstrikes")).toBeVisible({ timeout: 60_000 });
  await app.run(`CREATE SCHEMA "o'clock";
    CREATE TABLE "o'clock"."a.""b""" (id BIGINT NOT NULL, parts STRUCT(sku TEXT)[]);
    COMMENT ON COLUMN "o'clock"."a.""b""".id IS 'The key';
    INSERT INTO "o'clock"."a.""b""" VALUES (9007199254740993, [])`);
  await catalog.go("o'clock", 'a."b"');
  await expect(catalog.schema.getByRole("row")).toHaveText([/Name/, /id.*not null.*The key/, /parts.*STRUCT\[\]/, /sku/]);
  await catalog.section("Preview");
  await expect(app.cell("9007199254740993")).toBeVisible();
  await app.button("Query this table").click();
  await app.runButton.click();
  await app.expectStatus("Completed");

  await catalog.command("o'clock", "Use as this tab’s context");
  await app.submit('DROP TABLE "a.""b"""');
  await expect(catalog.item("Empty")).toBeVisible();
  await app.button("Clear the context").click();
  await app.submit("SELECT current_schema() AS here");
  await expect(app.cell("main")).toBeVisible();
});

test("columns are browsed and found, and a table's page lies beside the result", async ({ page, site }) => {
  const catalog = await Catalog.open(page, site, "Local");
  const { app } = catalog;
  await app.run(`CREATE TABLE flights (day DATE, carrier TEXT); CREATE VIEW fleet AS SELECT {'carrier': 'AA'} AS owner;
    SELECT 'still here' AS note`);
  await catalog.go("flights");
  await expect(catalog.schema).toContainText("carrier");
  await expect(app.cell("still here")).toBeVisible();
  await expect(app.button("Show a sample")).toBeHidden();
  await catalog.tree.press("ArrowRight");
  await expect(catalog.item("day")).toHaveAccessibleDescription("column, DATE");

  await catalog.search.fill("carrier");
  await expect(catalog.matches).toHaveText("2 found");
  await expect(catalog.items).toHaveText(["main", "fleet", /^owner/, /^carrier/, "flights", /^carrier/]);
});

test("Dremio samples a table with one click, and a search names the tables that it could not read", async ({ page, site }) => {
  const lake = site.dremio("Lake");
  await lake.fault({ effect: { status: { status: 403 } }, on: "GET /2024/returns" });
  const catalog = await Catalog.open(page, site, "Lake");
  await catalog.go("Sales", "orders");
  await expect(page.getByText("This runs a query for 100 rows")).toBeVisible();
  expect(await lake.jobs()).toEqual([]);
  await catalog.app.button("Show a sample").click();
  await expect(catalog.app.grid).toBeVisible();
  expect((await lake.jobs()).map((job) => job.sql)).toEqual(["SELECT *\nFROM Sales.orders\nLIMIT 100"]);

  await catalog.search.fill("id");
  await page.getByText("Columns of 1 table not searched").click();
  await expect(page.getByRole("note", { name: "Not searched" })).toContainText("Sales.2024.returns");
});

test("a dataset's routines and models are in the tree, and each has a page", async ({ page, site }) => {
  site.bigquery("Warehouse");
  const catalog = await Catalog.open(page, site, "Warehouse");
  await catalog.go("archive");
  await catalog.app.run("CREATE FUNCTION archive.total(n INT64) AS (n)");
  await catalog.go("total()");
  await expect(catalog.about).toContainText("prices ARRAY<NUMERIC>");
  await expect(page.getByText("SELECT SUM(price)")).toBeVisible();
  await expect(catalog.app.button("Query this table")).toBeHidden();

  await catalog.app.run("CREATE MODEL archive.churn");
  await catalog.go("churn");
  await expect(catalog.schema).toContainText("predicted_label");
});

test("a refresh reads the project that its table came from, whichever is billed by then", async ({ page, site }) => {
  const warehouse = site.bigquery("Warehouse");
  const catalog = await Catalog.open(page, site, "Warehouse");
  const { app } = catalog;
  await app.run("SELECT * FROM sales.orders -- fake: rows=2");
  await keep(app, "orders");
  await app.connection.selectOption("Warehouse");
  await catalog.moveBilling("p1", "p2");
  await app.connection.selectOption("Local");
  await catalog.go("orders");
  await app.button("Refresh table…").click();
  await catalog.confirm("Refresh");
  await expect.poll(async () => (await warehouse.jobs())[1]?.configuration.query.connectionProperties).toEqual([{ key: "dataset_project_id", value: "p1" }]);
});

test("so do Run from here, a job that is opened from the history, and its plan", async ({ page, site }) => {
  const warehouse = site.bigquery("Warehouse");
  const script = (end) => `SELECT * FROM sales.orders;\nSELECT * FROM sales.customers${end}`;
  const catalog = await Catalog.open(page, site, "Warehouse");
  const { app } = catalog;
  const expectSentForP1 = (sql) =>
    expect
      .poll(async () => (await warehouse.jobs()).findLast((job) => job.sql === sql)?.configuration.query.connectionProperties)
      .toEqual([{ key: "dataset_project_id", value: "p1" }]);
  const [opened, cached] = ["SELECT 'opened' FROM sales.orders", "SELECT 'cached' FROM sales.orders -- fake: cache_hit"];
  await app.run(opened);
  await app.run(cached);
  await app.submit(script(" -- fake: fail=invalidQuery"));
  await app.expectStatus("Failed");
  await catalog.moveBilling("p1", "p2");

  await app.write(script(""));
  await app.button("Run from here").click();
  await expectSentForP1("SELECT * FROM sales.customers");

  await app.history.filter({ hasText: "cached" }).click();
  await expect(app.submittedSql).toContainText("cached");
  await app.button("Plan").click();
  await app.button("Measure (executes the query)").click();
  await app.button("Run and explain").click();
  await expectSentForP1(cached);

  await app.history.filter({ hasText: "opened" }).click();
  await expect(app.editor).toHaveText(opened);
  await app.runButton.click();
  await expectSentForP1(opened);
});

test("a form that is opened again keeps its job's project, and closes if its connection leads elsewhere", async ({ page, context, site }) => {
  const warehouse = site.bigquery("Warehouse");
  const catalog = await Catalog.open(page, site, "Warehouse", "SELECT * FROM sales.customers");
  const { app } = catalog;
  await page.getByRole("tab", { name: "Server" }).click();
  await app.button("Save a query as a table").click();
  await catalog.fill({ "Into dataset": "p1.sales", "Into table": "orders" });
  await catalog.confirm("Save");
  await app.expectStatus("Failed");
  await catalog.moveBilling("p1", "p2");
  const listsP2 = ({ method, path }) => method === "GET" && path.endsWith("/p2/jobs");
  await expect.poll(async () => (await warehouse.log()).some(listsP2)).toBe(true);

  await app.button("Back to the form…").click();
  await catalog.fill({ "Into table": "other" });
  await catalog.confirm("Save");
  await expect.poll(async () => (await warehouse.jobs())[1]?.configuration.query.connectionProperties).toEqual([{ key: "dataset_project_id", value: "p1" }]);

  await app.button("Save a query as a table").click();
  await expect(catalog.dialog).toBeVisible();
  await (await Catalog.open(await context.newPage(), site, "Warehouse")).moveBilling("p2", "p1");
  await expect(page.getByText("The dialog was closed, because “Warehouse” has been changed.")).toBeVisible();
  await expect(catalog.dialog).toHaveCount(0);
});

test("a refresh whose token expires while its rows come asks for a sign-in", async ({ page, site }) => {
  const lake = site.dremio("Lake", { auth: "token", store_results: false });
  await lake.addToken("token");
  const catalog = await Catalog.open(page, site, "Lake", "SELECT * FROM orders -- fake: rows=20000");
  const { app } = catalog;
  await app.runButton.click();
  await app.signIn({ Token: "token" });
  await keep(app, "orders");
  await catalog.go("orders");
  await lake.fault({ effect: "expire_tokens", on: "GET /results", skip: 5 });
  await app.button("Refresh table…").click();
  await catalog.confirm("Refresh");
  await app.answerSignInBanner();
  await lake.addToken("new");
  await app.signIn({ Token: "new" });
  await expect(app.history.filter({ hasText: "Refresh orders" })).toHaveText(/^Completed/);
});
