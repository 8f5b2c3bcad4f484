// The page against a real Trino, through the site's proxy.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "../journeys/fixtures.js";
import { startTrino } from "../support/trino.js";
import { Workbench } from "../support/workbench.js";

const ENDLESS = "SELECT count(*) FROM tpch.sf1000.lineitem WHERE l_comment LIKE '%never%ending%'";

function connect(site, server = process.env.TRINO_URL) {
  site.config.connections.push({ name: "Cluster", engine: "trino", url: site.proxy(server), user: "analyst" });
}

/** The server's own account of the query whose text ends in `mark`. */
async function onServer(mark) {
  const reply = await fetch(`${process.env.TRINO_URL}/v1/query`, { headers: { "X-Trino-User": "analyst" } });
  const query = (await reply.json()).find((each) => each.query.endsWith(mark));
  return query?.errorCode?.name ?? query?.state;
}

test("all 22 TPC-H queries agree with the Python client", async () => {
  test.slow();
  const { stdout } = await promisify(execFile)(process.env.PYTHON, ["tests/engines/tpch.py", "target/debug/examples/query"]);
  expect(stdout).toMatch(/^22 queries/);
});

test("all 1,500,000 orders load", async ({ page, site }) => {
  test.slow();
  connect(site);
  const app = await Workbench.start(page, site, "Cluster", "SELECT * FROM tpch.sf1.orders ORDER BY o_orderkey;");
  await expect(app.status).toHaveText(/^(Completed|Failed)/, { timeout: 300_000 });
  await expect(app.grid).toHaveAttribute("aria-rowcount", "1500001");
  await app.grid.getByRole("gridcell").first().click();
  await page.keyboard.press("ControlOrMeta+ArrowDown");
  await expect(app.cell("6000000")).toBeVisible();
});

test("USE and SET SESSION hold for the tab, and a failure has Trino's words", async ({ page, site }) => {
  connect(site);
  const app = await Workbench.open(page, site, { connection: "Cluster", sql: "" });
  for (const sql of ["USE tpch.tiny", "SET TIME ZONE 'Asia/Tokyo'", "PREPARE q FROM SELECT r_name, current_timezone() FROM region WHERE r_regionkey = ?"]) {
    await app.run(sql);
  }
  await app.run("EXECUTE q USING 2");
  await expect(app.cell("ASIA")).toBeVisible();
  await expect(app.cell("Asia/Tokyo")).toBeVisible();
  await app.submit("SELECT nope FROM region");
  await expect(app.alert.first()).toContainText("Column 'nope' cannot be resolved");
});

test("Cancel is confirmed on the server, and so is the end of a query that a reload lost", async ({ page, site }) => {
  connect(site);
  const app = await Workbench.start(page, site, "Cluster", `${ENDLESS} -- canceled`);
  await expect.poll(() => onServer("-- canceled")).toBe("RUNNING");
  await app.cancelButton.click();
  await app.expectStatus("Canceled");
  await expect.poll(() => onServer("-- canceled")).toBe("USER_CANCELED");

  await app.submit(`${ENDLESS} -- reloaded`);
  await expect.poll(() => onServer("-- reloaded")).toBe("RUNNING");
  await app.reload();
  await expect(app.alert.first()).toContainText("cannot resume");
  await expect.poll(() => onServer("-- reloaded")).toBe("USER_CANCELED");
});

test("a server that is killed midway fails the job, and its rows are not called whole", async ({ page, site }) => {
  test.slow();
  const trino = await startTrino();
  connect(site, trino.url);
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
