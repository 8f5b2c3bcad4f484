// Finding, describing and re-running earlier jobs.

import { multiplyHistory } from "../support/history.js";
import { hold } from "../support/network.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

test("the history is searched by text, state, connection and date", async ({ page, site }) => {
  site.dremio("Lake");
  site.bigquery("Warehouse");
  const app = await Workbench.open(page, site, { connection: "Lake", sql: "" });
  await app.run("SELECT * FROM orders");
  await app.connection.selectOption("Warehouse");
  await app.run("SELECT * FROM events");
  await app.submit("SELECT x FROM orders -- fake: fail=invalidQuery");
  await app.expectStatus("Failed");

  const search = page.getByRole("searchbox", { name: "Search history" });
  await search.fill("ORDERS select");
  await expect(app.history).toHaveText([/^Failed.*Warehouse/, /^Completed.*Lake/]);
  await search.clear();
  await app.button("Narrow the history").click();
  const filters = app.dialog("History filters");
  await filters.getByLabel("State").selectOption("Completed");
  await filters.getByLabel("Submitted to").selectOption("Warehouse");
  await filters.getByLabel("From").fill("2020-01-01");
  await expect(app.history).toHaveText([/events/]);
  await filters.getByLabel("To", { exact: true }).fill("2020-01-02");
  await expect(page.getByText("No job matches")).toBeVisible();
  await app.button("Clear filters").click();
  await page.keyboard.press("Escape");

  await app.history.nth(2).click();
  await expect(app.connection).toHaveValue("Lake");
  await app.history.nth(1).click();
  await expect(app.editor).toHaveText("SELECT * FROM events");
  await expect(app.tabs).toHaveCount(2);
  await page.keyboard.press("Delete");
  await expect(app.history).toHaveCount(2);
  await expect(page.getByText("This job is not in the history")).toBeVisible();
  await app.button("Delete the listed jobs…").click();
  await app.button("Delete").click();
  await expect(page.getByText("No jobs yet")).toBeVisible();
});

test("100,000 entries are all reachable through a few rows", async ({ page, site }) => {
  site.dremio("Lake");
  const app = await Workbench.start(page, site, "Lake", "SELECT 1");
  await app.expectStatus("Completed");
  await multiplyHistory(app, 100_000);
  await app.reload();
  await expect(page.getByText("100,000 jobs", { exact: true })).toBeVisible({ timeout: 60_000 });
  await page.getByRole("listbox", { name: "Job history" }).press("End");
  await expect(app.history.last()).toContainText("n99999x");
  await expect(app.history.last()).toBeInViewport();
  expect(await app.history.count()).toBeLessThan(30);
  await page.getByRole("searchbox", { name: "Search history" }).fill("n54321x");
  await expect(app.history).toHaveText([/n54321x/]);
});

test("the server's list shows mine or everyone's, and any job opens by id", async ({ page, site }) => {
  const warehouse = site.bigquery("Warehouse");
  await warehouse.settings({ owner: true });
  await warehouse.startJob({ sql: "SELECT 'mine'", project: "p1" });
  await warehouse.startJob({ sql: "SELECT 'theirs'", project: "p1", user: "colleague" });
  const lake = site.dremio("Lake");
  const { id } = await lake.startJob({ sql: "SELECT 'by id' -- fake: rows=3" });

  const app = await Workbench.open(page, site);
  await page.getByRole("tab", { name: "Server" }).click();
  const listed = page.getByRole("listbox", { name: "Jobs on the server" }).getByRole("option");
  await expect(listed).toHaveText([/mine/]);
  await page.getByLabel("All users").check();
  await expect(listed).toHaveCount(2);
  await listed.filter({ hasText: "colleague" }).click();
  await expect(app.editor).toHaveText("SELECT 'theirs'");
  await expect(app.grid).toBeVisible();

  await page.getByLabel("Server to list").selectOption("Lake");
  await expect(listed).toHaveText([/by id/]);
  await page.getByLabel("Job id").fill(id);
  await app.button("Open").click();
  await expect(app.cell("row 2")).toBeVisible();
  expect([(await warehouse.jobs()).length, (await lake.jobs()).length]).toEqual([2, 1]);
});

test("a job that the server is slow to open shows the wait, and takes no tab that is in use", async ({ page, context, site }) => {
  const lake = site.dremio("Lake");
  const { id } = await lake.startJob({ sql: "SELECT 'slow'" });
  const app = await Workbench.open(page, site, { connection: "Lake", sql: "" });
  await page.getByRole("tab", { name: "Server" }).click();
  await page.getByLabel("Job id").fill(id);
  const release = await hold(context, `**/job/${id}`);
  await app.button("Open").click();
  await expect(page.getByText(`Asking the server for the job ${id}`)).toBeVisible();
  await app.write("SELECT 'meanwhile'");
  release();
  await expect(page.getByText(`Found the job ${id}`)).toBeVisible();
  await expect(app.editor).toHaveText("SELECT 'meanwhile'");
  await app.button("Show").click();
  await expect(app.submittedSql).toBeVisible();
  await expect(app.tabs).toHaveCount(2);
});

test("a re-run is edited first, and asks before it writes", async ({ page, site }) => {
  const warehouse = site.bigquery("Warehouse");
  const app = await Workbench.start(page, site, "Warehouse", "INSERT INTO t VALUES (1)");
  await app.expectStatus("Completed.*3 rows affected");
  await app.button("Submit again…").click();
  await page.getByRole("textbox", { name: "SQL to submit" }).fill("INSERT INTO t VALUES (2)");
  await page.getByText("Job settings").click();
  await page.getByLabel("Job settings as JSON").fill('{"labels": {"team": "data"}}');
  await app.button("Submit as a new job").click();
  await app.dialog("This job may change data").getByRole("button", { name: "Not now" }).click();
  expect(await warehouse.jobs()).toHaveLength(1);

  await app.button("Submit as a new job").click();
  await app.button("Write again").click();
  await app.expectStatus("Completed");
  await expect(app.editor).toHaveText("INSERT INTO t VALUES (2)");
  const again = { sql: "INSERT INTO t VALUES (2)", configuration: { labels: { team: "data" } } };
  expect(await warehouse.jobs()).toMatchObject([{}, again]);
});

test("details show each engine's own account", async ({ page, site }) => {
  site.bigquery("Warehouse");
  site.dremio("Lake");
  const app = await Workbench.start(page, site, "Warehouse", 'SELECT 1 -- fake: run_ms=8000 warn="Slow shard"');
  await app.button("Details").click();
  await expect(app.details.locator(".stages")).toContainText(/running · \d+%/);
  await app.expectStatus("Completed");
  await expect(app.details.locator(".stages")).not.toContainText("running");
  await expect(app.fact("Billing project")).toHaveText("p1");
  await expect(app.fact("Bytes billed")).toHaveText("50 MiB · < $0.01");
  await expect(app.fact("Cache hit")).toHaveText("No");
  await expect(app.details).toContainText(/Non-fatal errors.*Slow shard/);
  await expect(app.details.locator(".timeline")).toHaveText(/^Submitted.*Running.*Completed/);
  await app.details.getByText("Raw job JSON").click();
  await expect(app.details).toContainText('"jobReference"');

  await app.connection.selectOption("Lake");
  await app.run("SELECT 1 -- fake: reflections");
  await expect(app.details.getByRole("group", { name: "Chosen" })).toContainText("in place of the source");
  await expect(app.details.getByRole("heading", { level: 4 })).toHaveText(["Chosen", "Matched", "Considered"]);
  await app.submit('SELECT 1 -- fake: fail=invalidQuery message="No such table"');
  await expect(app.details).toContainText(/Fatal error.*No such table/);
});
