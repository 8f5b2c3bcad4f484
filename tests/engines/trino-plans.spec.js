// Plans and the list of queries, on a real Trino.

import { expect, test } from "../journeys/fixtures.js";
import { Plan } from "../support/plan.js";
import { connectCluster } from "../support/trino.js";
import { Workbench } from "../support/workbench.js";

const SQL = "SELECT c_mktsegment, count(*) FROM tpch.tiny.orders JOIN tpch.tiny.customer ON o_custkey = c_custkey GROUP BY 1";

test("a query has its stages, and Explain its operators with their rows", async ({ page, site }) => {
  connectCluster(site);
  const app = await Workbench.start(page, site, "Cluster", SQL);
  const plan = new Plan(app);
  await app.expectStatus("Completed");
  await app.button("Plan").click();
  await expect(plan.step("Stage 0")).toBeVisible();
  await expect(plan.view.getByRole("columnheader")).toContainText(["Rows in", "Bytes in", "CPU time"]);

  await plan.explain();
  await expect(plan.step("tpch:tiny:orders")).toContainText("15,000");
  await expect(plan.steps.filter({ hasText: "Level 1:" })).toHaveCount(1);
  await plan.analyze();
  await expect(plan.view.getByText("costliest")).toBeVisible();
  await expect(plan.step("InnerJoin").getByRole("cell").nth(1)).toHaveText("15,000");
  await expect(plan.step("Aggregate").getByRole("cell").nth(1)).toHaveText("5");
  await expect(plan.steps.filter({ hasText: "Level 1:" })).toHaveCount(1);
});

test("the server lists its queries, and ours opens with its rows", async ({ page, site }) => {
  connectCluster(site);
  const name = `listed_${Date.now()}`;
  const app = await Workbench.start(page, site, "Cluster", `SELECT '${name}'`);
  await app.expectStatus("Completed");
  await app.submit(`SELECT ${name}_missing`);
  await app.expectStatus("Failed");
  await page.getByRole("tab", { name: "Server" }).click();
  const listed = page.getByRole("listbox", { name: "Jobs on the server" }).getByRole("option").filter({ hasText: name });
  await expect(listed).toHaveText([/^Failed/, /^Completed/]);
  await listed.last().click();
  await expect(app.cell(name)).toBeVisible();
});
