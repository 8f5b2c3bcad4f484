// Trino cannot resume a job, so the page says so and offers a re-run. Nothing is submitted twice,
// and the server confirms a cancel.

import { expect, test } from "../../journeys/fixtures.js";
import { connectCluster } from "../../support/trino.js";
import { Workbench } from "../../support/workbench.js";

const LONG = "SELECT count(*) FROM tpch.sf1000.lineitem WHERE l_comment LIKE '%never%ending%'";

test("trino: a long job that a reload lost says so, and is run again only when asked", async ({ page, context, site }) => {
  const onServer = connectCluster(site);
  const app = await Workbench.startWhole(page, site, "Cluster", LONG);
  await expect.poll(onServer).toEqual(["RUNNING"]);
  await app.button("New tab").click();
  await page.keyboard.type("SELECT 'other work'");
  await context.setOffline(true);
  await expect(app.underWay).toContainText(["held up"]);
  await context.setOffline(false);
  await app.reload();
  await expect(app.editor).toHaveText("SELECT 'other work'");

  await app.tabs.first().click();
  await expect(app.alert).toContainText("cannot resume");
  await expect(app.submittedSql).toHaveText(LONG);
  await expect.poll(onServer).toEqual(["USER_CANCELED"]);

  await app.button("Submit again…").last().click();
  await app.button("Submit as a new job").click();
  await expect.poll(onServer).toEqual(["USER_CANCELED", "RUNNING"]);
  await app.cancelButton.click();
  await app.expectStatus("Canceled");
  await expect.poll(onServer).toEqual(["USER_CANCELED", "USER_CANCELED"]);
});
