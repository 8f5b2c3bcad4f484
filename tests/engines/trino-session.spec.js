// A tab's state on a real Trino.

import { expect, test } from "../journeys/fixtures.js";
import { expectValue } from "../support/local.js";
import { checkRandomScript } from "../support/session-scripts.js";
import { connectCluster } from "../support/trino.js";
import { Workbench } from "../support/workbench.js";

const TRINO = {
  connection: "Cluster",
  initial: {},
  failure: "SELECT fail('not yet')",
  changes: [
    (random) => {
      const [schema, suppliers] = random.pick([["tiny", 100], ["sf1", 10_000]]);
      return [`USE tpch.${schema}`, (model) => (model.suppliers = suppliers)];
    },
    (random) => {
      const [zone, hour] = random.pick([["'Asia/Tokyo'", 9], ["'+05:30'", 5], ["LOCAL", 0]]);
      return [`SET TIME ZONE ${zone}`, (model) => (model.hour = hour)];
    },
    (random) => {
      const text = random.pick(["a+b, c=d", "100%", "é"]);
      const query = `SELECT concat_ws('|', CAST(count(*) AS varchar), CAST(hour(from_unixtime(0)) AS varchar), '${text}') FROM supplier`;
      return [`PREPARE answer FROM ${query}`, (model) => (model.text = text)];
    },
    (random) => [random.pick(["SET SESSION query_max_run_time = '9m'", "RESET SESSION query_max_run_time"]), () => {}],
  ],
  query: "EXECUTE answer",
  expected: ({ suppliers, hour, text }) => [suppliers, hour, text].join("|"),
};

for (const seed of [1, 2, 3]) {
  test(`a random script gives the same rows however it is run, seed ${seed}`, async ({ page, site }) => {
    test.slow();
    connectCluster(site);
    await checkRandomScript(await Workbench.open(page, site), TRINO, seed);
  });
}

test("the toolbar follows USE and SET, and a transaction shows until it ends", async ({ page, site }) => {
  connectCluster(site);
  const app = await Workbench.start(page, site, "Cluster", "USE tpch.tiny; USE sf1; SET TIME ZONE 'Asia/Tokyo'; SET SESSION query_max_run_time = '9m'");
  await expect(page.getByRole("group", { name: "Context", exact: true })).toHaveText("tpch.sf1");
  await expect(page.getByRole("group", { name: "Time zone" })).toHaveText("Asia/Tokyo");
  await app.reload();
  await app.run("SHOW SESSION LIKE 'query_max_run_time'");
  await expect(app.cell("9m")).toBeVisible();

  const transaction = page.getByRole("group", { name: "Transaction" });
  await app.run("START TRANSACTION");
  await app.reload();
  await expectValue(app, "SELECT count(*) FROM supplier", "10000");
  await app.button("Commit").click();
  await expect(transaction).toBeHidden();
  await app.expectStatus("Completed");

  await app.submit("START TRANSACTION; SELECT fail('no'); COMMIT");
  await expect(transaction).toContainText("cannot be saved");
  await app.submit("SELECT 1");
  await expect(app.alert).toContainText("its transaction has failed or ended");
  await app.button("Roll back").click();
  await expect(transaction).toBeHidden();
});

test("statements run as the user of SET SESSION AUTHORIZATION until it is reset", async ({ page, site }) => {
  connectCluster(site);
  const app = await Workbench.open(page, site, { connection: "Cluster", sql: "" });
  await app.run("SET SESSION AUTHORIZATION bob");
  await expectValue(app, "SELECT current_user", "bob");
  await app.submit("RESET SESSION AUTHORIZATION; SELECT substr(current_user, 1, 7)");
  await expect(app.cell("analyst")).toBeVisible();
});
