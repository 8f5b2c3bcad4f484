// What each release wrote still opens. tests/workspaces/store.js says what is in each.

import fs from "node:fs";
import path from "node:path";
import { Catalog } from "../support/catalog.js";
import { result, value } from "../support/editor.js";
import { expectValue } from "../support/local.js";
import { hasStoredResults, restoreStorage, WORKSPACES } from "../support/stored-workspace.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

const TABS = ["Query 1", "kept", "accounts", "Script é", "Waiting", /^Load/, /^Copy/, /^Extract/];
/** The jobs that had ended, newest first. */
const ENDED = [
  /^Completed.*Extract/,
  /^Completed.*Copy/,
  /^Completed.*Load rows.csv into loaded/,
  /^Failed.*SELECT @who; SELECT nope/,
  /^Completed.*Import accounts.csv/,
  /^Completed.*Keep/,
  /^Completed.*'kept'.*Lake/,
  /unknown.*INSERT INTO unknown/,
  /^Canceled.*'canceled'/,
];

/** Tall enough to draw the whole history. */
test.use({ viewport: { width: 1440, height: 1800 } });

async function expectScript(app, release) {
  await app.tabs.filter({ hasText: "Script é" }).click();
  await expect(value(app.page, "who")).toHaveValue("O'Brien");
  await expect(app.alert.first()).toContainText("stopped at statement 2 of 2");
  await expect(result(app.page, 1)).toHaveAttribute("aria-description", "Completed");
  await expect(app.connection.getByRole("option")).toContainText(["Lake"]);
  if (release === "0.1.0") return;
  await app.choose("Tab actions", "Earlier versions…");
  await expect(app.dialog("Versions").getByRole("navigation").getByRole("button")).toHaveCount(2);
  await app.page.keyboard.press("Escape");
}

for (const release of fs.readdirSync(WORKSPACES).filter((name) => /^\d/.test(name))) {
  const folder = path.join(WORKSPACES, release);

  test(`the browser's storage of ${release} opens`, async ({ page, site }) => {
    const warehouse = site.bigquery("Warehouse", { auth: "token", direct: false });
    const { jobs } = await restoreStorage(page, site, folder);
    const app = await Workbench.open(page, site);
    await expect(app.tabs).toHaveText(TABS);
    await expect(app.history).toHaveText([/^Running.*'running'/, /^Queued.*'queued'/, ...ENDED]);
    const catalog = new Catalog(app);

    await test.step("the job that was running is picked up, in its project", async () => {
      const [jobId] = Object.values(jobs).find((job) => job.includes("'running'")).match(/jobdeck_\w+/);
      const query = { query: "SELECT 1 -- fake: rows=1 first=77", useLegacySql: false };
      const body = JSON.stringify({ jobReference: { projectId: "p2", jobId }, configuration: { query } });
      const headers = { "content-type": "application/json" };
      await fetch(`${warehouse.url}/bigquery/v2/projects/p2/jobs`, { method: "POST", headers, body });
      await warehouse.addToken("token");
      await app.answerSignInBanner();
      await app.signIn({ Token: "token" });
      await app.tabs.filter({ hasText: "Waiting" }).click();
      await expect(app.cell("row 77")).toBeVisible();
      expect(await warehouse.jobs()).toHaveLength(1);
      await expect(app.button("Billing project p2")).toBeVisible();
      await expect(catalog.item("public-data")).toBeVisible();
      await expect(app.button("Clear the context")).toBeVisible();
    });

    await expectScript(app, release);
    await catalog.go("kept");
    await expect(catalog.about).toContainText(/Kept from a query on Lake.*SELECT 'kept'/);
    const rows = "SELECT string_agg(concat_ws(' ', account, amount, label), ', ') FROM accounts POSITIONAL JOIN kept";
    await expectValue(app, rows, "007 1.50 row 0, 042 -0.25 row 1, row 2");

    if (hasStoredResults(folder)) {
      await app.history.filter({ hasText: /'kept'.*Lake/ }).click();
      await expect(app.cell("row 2")).toBeVisible();
      await expect(app.button("Pin result")).toHaveAttribute("aria-pressed", "true");
      await app.tabs.filter({ hasText: "accounts" }).click();
      await expect(app.grid.getByRole("gridcell")).toHaveText(["042", "-0.25", "Total", "-0.25"]);
      await page.keyboard.press("Shift+Alt+T");
      await expect(app.editor).toHaveText("SELECT 'closed'");
    }
  });

  test(`the workspace file of ${release} is imported`, async ({ page, site }) => {
    const app = await Workbench.open(page, site);
    await app.importWorkspace(fs.readFileSync(path.join(folder, "workspace.json"), "utf8"));
    await expect(app.tabs).toHaveText(["Example", ...TABS]);
    await expect(app.history).toHaveText([/unknown.*'running'/, /unknown.*'queued'/, ...ENDED]);
    await expectScript(app, release);
  });
}

// 0.1.0 wrote this after `ALTER TABLE` beside an open scan, and could not open it again.
test("a database with a log that 0.1.0 could not replay opens whole", async ({ page, site }) => {
  await restoreStorage(page, site, path.join(WORKSPACES, "unreplayed-0.1.0"));
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  await expectValue(app, "SELECT concat_ws(' ', sum(id), count(c), (SELECT concat_ws(' ', n, g, added) FROM u)) FROM t", "6 3 4 8 2027-01-02");
  await app.run("INSERT INTO t(id) VALUES (4)");
  await app.reload();
  await expectValue(app, "SELECT sum(id) FROM t", "10");
});
