// Explain, and the plan view.

import { underlined } from "../support/editor.js";
import { Plan } from "../support/plan.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

test("Local estimates a plan, measures one, and never runs a write for it", async ({ page, site }) => {
  const app = await Workbench.open(page, site);
  const plan = new Plan(app);
  await app.run("CREATE TABLE t AS SELECT range AS n FROM range(123456)");
  await app.write("DELETE FROM t WHERE n > 5");
  await plan.explain();
  await expect(plan.step("DELETE")).toBeVisible();
  await expect(page.getByText("The statement has not run")).toBeVisible();
  await expect(page.getByText("Text has changed").or(app.button("Measure (executes the query)"))).toBeHidden();
  await plan.analyze();
  await expect(page.getByText("Nothing was run: measuring this statement")).toBeVisible();

  await app.run("SELECT n % 1234 AS bucket, count(*) FROM t GROUP BY 1");
  await app.button("Plan").click();
  await app.button("Measure (executes the query)").click();
  await expect(plan.step("GROUP_BY")).toContainText("1,234");
  await expect(plan.step("SCAN")).toContainText("123,456");
  await app.reload();
  await plan.step("GROUP_BY").getByRole("button").click();
  await expect(plan.view).toContainText("Aggregates: count_star()");
  await page.getByRole("tab", { name: "Text" }).click();
  await expect(plan.view).toContainText('"operator_timing"');

  await app.write("SELECT nope FROM t");
  await plan.explain();
  await app.expectStatus("Failed");
  await expect.poll(() => underlined(page)).toBe("nope");
});

test("BigQuery asks before it runs a query for its plan, and not for one that has just run", async ({ page, site }) => {
  const warehouse = site.bigquery("Warehouse");
  const app = await Workbench.start(page, site, "Warehouse", "SELECT 1; -- why");
  const plan = new Plan(app);
  await app.expectStatus("Completed");
  await plan.explain();
  await expect(plan.steps).toHaveText([/S02: Output/, /S01: Aggregate.*spilled 3 MiB.*skew 9×/, /S00: Input.*costliest/]);
  await expect(plan.step("S00")).toContainText("80%");
  await app.button("Plan").click();
  await expect(app.grid).toBeVisible();

  await app.write("SELECT 2");
  await plan.explain();
  await expect(app.dialog("Run the query to get its plan?")).toContainText("be billed for up to 50 MiB");
  expect(await warehouse.jobs()).toHaveLength(1);
  await app.button("Run and explain").click();
  await expect(app.submittedSql).toHaveText("SELECT 2");
  await expect(plan.steps).toHaveCount(3);
});

test("Dremio's plan stands beside its reflections", async ({ page, site }) => {
  site.dremio("Lake");
  const app = await Workbench.open(page, site, { connection: "Lake", sql: "SELECT 1 -- fake: reflections" });
  const plan = new Plan(app);
  await plan.explain();
  await expect(plan.step("TableFunction")).toContainText("15,000,000");
  await expect(page.getByRole("group", { name: "Chosen" })).toBeVisible();
});
