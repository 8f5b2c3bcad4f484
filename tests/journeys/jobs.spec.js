// Running a query, and what the page says of it.

import { serveSite } from "../../scripts/site.js";
import { link, Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

const servers = { BigQuery: "bigquery", Dremio: "dremio" };

test("a first visit offers an example that runs on Local", async ({ page, site }) => {
  const app = await Workbench.open(page, site);
  await expect(app.connection).toHaveValue("Local");
  await expect(app.editor).toContainText("FROM birdstrikes");
  await page.keyboard.press("ControlOrMeta+Enter");
  await app.expectStatus("Completed");
  await expect(app.cell("Canada goose")).toBeVisible();
  await expect(app.history).toHaveCount(1);

  await test.step("the public names stay unambiguous", async () => {
    for (const name of ["Run", "Cancel", "Export"]) {
      await expect(page.getByRole("button", { name })).toHaveCount(1);
    }
    await expect(page.getByRole("status")).toHaveCount(1);
    await expect(page.getByRole("textbox")).toHaveCount(1);
    await expect(page.getByLabel("Results")).toHaveCount(1);
    await expect(app.alert).toHaveCount(0);
  });
});

test("Local runs the selection, reports writes and errors, and cancels", async ({ page, site }) => {
  const app = await Workbench.open(page, site, { sql: "SELECT 'first';\nSELECT 'second'" });
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.press("Shift+Home");
  await app.runButton.click();
  await expect(app.cell("second")).toBeVisible();
  await expect(app.submittedSql).toHaveText("SELECT 'second'");
  await app.reload();
  await app.expectStatus("Completed");
  await expect(page.getByText("Text has changed")).toBeHidden();
  await app.write("CREATE TEMP TABLE t (n INT)");
  await expect(page.getByText("Text has changed")).toBeVisible();

  await app.run("CREATE TEMP TABLE t (n INT)");
  await app.run("INSERT INTO t VALUES (1), (2)");
  await expect(app.status).toContainText("2 rows affected");

  await app.submit("SELECT nope FROM t");
  await app.expectStatus("Failed");
  await expect(app.alert).toContainText('"nope" not found');
  await expect(app.grid).toBeHidden();

  await app.submit("SELECT sum(hash(range)) FROM range(1000000000000)");
  await app.expectStatus("Running");
  await app.cancelButton.click();
  await app.expectStatus("Canceled");

  await app.submit("FROM range(10000000000)");
  await expect(app.cell("3")).toBeVisible();
  await app.run("SELECT count(*) + 40 FROM t");
  await expect(app.cell("42")).toBeVisible();
  await expect(app.underWay).toHaveCount(0);
});

for (const [engine, kind] of Object.entries(servers)) {
  test(`${engine} runs a job, never shows an old result under a new one, and cancels`, async ({ page, site }) => {
    const server = site[kind]("Server");
    const app = await Workbench.start(page, site, "Server", "SELECT 1 -- fake: rows=1200");
    await app.expectStatus("Completed");
    await expect(app.cell("row 0")).toBeVisible();
    await expect(app.grid).toHaveAttribute("aria-rowcount", "1201");

    await app.write("SELECT 2 -- fake: run_ms=600000");
    await app.runButton.dblclick();
    expect(await app.grid.count()).toBe(0);
    expect(await app.status.textContent()).toMatch(/^(Queued|Running)/);
    await app.expectStatus("Running");
    await page.keyboard.press("ControlOrMeta+Enter");
    await app.cancelButton.click();
    await app.expectStatus("Canceled");
    expect((await server.jobs()).map((job) => job.cancel_received)).toEqual([false, true]);

    await app.submit('SELECT nope -- fake: fail=invalidQuery message="Unrecognized name: <b>nope</b>"');
    await app.expectStatus("Failed");
    await expect(app.alert).toContainText("Unrecognized name: <b>nope</b>");
  });

  test(`${engine} gets a cancel that was pressed before the submit answered`, async ({ page, site }) => {
    const server = site[kind]("Server");
    const app = await Workbench.open(page, site, { connection: "Server", sql: "SELECT 1 -- fake: run_ms=600000" });
    const on = kind === "dremio" ? "POST /sql" : "POST /jobs";
    await server.fault({ effect: { delay_reply: 3000 }, on, times: 5 });
    await app.runButton.click();
    await expect.poll(server.jobs).toHaveLength(1);
    await app.expectStatus("Queued");
    await app.cancelButton.click();
    await app.expectStatus("Canceled");
    expect(await server.jobs()).toMatchObject([{ cancel_received: true }]);
  });
}

test("a script whose statement outruns the cancel says where it stopped", async ({ page, site }) => {
  const lake = site.dremio("Lake");
  const app = await Workbench.start(page, site, "Lake", "INSERT INTO t VALUES (1) -- fake: run_ms=4000 cancel_ms=600000\n; INSERT INTO t VALUES (2)");
  await expect.poll(() => lake.jobs()).toHaveLength(1);
  await app.cancelButton.click();
  await app.expectStatus("Canceled");
  await expect(page.getByText("This statement completed before the request to cancel")).toBeVisible();
  await expect(page.getByText("The script stopped before statement 2 of 2.")).toBeVisible();
});

test("warnings and a cancel that came too late are no errors", async ({ page, site }) => {
  site.bigquery("Warehouse");
  const sql = 'SELECT 1 -- fake: run_ms=4000 cancel_ms=600000 warn="One file was skipped"';
  const app = await Workbench.start(page, site, "Warehouse", sql);
  await app.expectStatus("Running");
  await app.cancelButton.click();
  await app.expectStatus("Completed");
  await expect(page.getByText("completed before the request to cancel")).toBeVisible();
  await expect(page.getByText("One file was skipped", { exact: true })).toBeVisible();
  await expect(app.grid).toBeVisible();
  await expect(app.alert).toHaveCount(0);
});

test("a server that cannot be used gets a message naming the cause", async ({ page, site, errors }) => {
  errors.allow(/CORS/);
  const closed = await serveSite();
  await closed.close();
  site.dremio("Down", { url: closed.url });
  site.dremio("Foreign", { direct: true });
  await site.dremio("Portal").fault({ effect: { html: 200 }, times: 100 });
  await site.dremio("Cut").fault({ effect: "malformed_page", on: "GET /results", times: 100 });

  const app = await Workbench.open(page, site, { sql: "SELECT 'kept'" });
  const causes = { Down: "Could not reach", Foreign: "CORS", Portal: "HTML page", Cut: "malformed" };
  for (const [connection, cause] of Object.entries(causes)) {
    await app.connection.selectOption(connection);
    await app.runButton.click();
    await expect(app.alert).toContainText(cause);
    await expect(app.editor).toHaveText("SELECT 'kept'");
  }
});

test("a submit whose reply was lost is unknown, and is never sent again", async ({ page, site }) => {
  const lake = site.dremio("Lake");
  await lake.fault({ effect: "lose_reply", on: "POST /sql" });
  const app = await Workbench.start(page, site, "Lake", "SELECT 1");
  await app.expectStatus("Failed to confirm: outcome unknown");
  await expect(app.alert).toContainText("may or may not have started");
  await app.button("Recheck").click();
  await expect(app.alert).toHaveCount(2);
  await app.reload();
  await app.expectStatus("Failed to confirm");
  expect(await lake.jobs()).toHaveLength(1);
});

test("a write that the browser resent has its duplicate canceled", async ({ page, site }) => {
  const lake = site.dremio("Lake");
  await lake.fault({ effect: "resend", on: "POST /sql" });
  const app = await Workbench.start(page, site, "Lake", "INSERT INTO t VALUES (1) -- fake: run_ms=600000");
  await expect(page.getByText("was canceled before it completed")).toBeVisible();
  await app.expectStatus("Running");
  expect((await lake.jobs()).map((job) => job.outcome)).toEqual(["canceled", "running"]);
});

test("a link opens a tab once, runs nothing and defines nothing", async ({ page, site }) => {
  const lake = site.dremio("My Lake");
  const sql = "DROP TABLE \"a+b & é\" -- <img src=x>";
  const app = await Workbench.open(page, site, { connection: "My Lake", sql });
  await expect(app.editor).toHaveText(sql);
  await expect(app.connection).toHaveValue("My Lake");
  await app.reload();
  await expect(app.tabs).toHaveCount(1);

  await page.goto(`${site.url}${link("Nowhere", "SELECT 2")}&engine=dremio&url=/x&token=t`);
  await expect(app.tabs).toHaveCount(2);
  await expect(app.alert).toContainText("There is no connection named “Nowhere”");
  await expect(app.runButton).toBeDisabled();
  await expect(app.status).toBeHidden();
  expect(page.url()).toBe(site.url);
  expect(await lake.jobs()).toEqual([]);
});

test("the tab's title and a notification tell that a long job has ended", async ({ page, site }) => {
  site.dremio("Lake");
  await page.addInitScript(() => {
    document.hasFocus = () => false;
    window.notified = [];
    window.Notification = Object.assign(
      function (title, { body }) {
        window.notified.push(`${title}: ${body}`);
      },
      { permission: "granted" },
    );
  });
  const app = await Workbench.start(page, site, "Lake", "SELECT 1 -- fake: run_ms=4000");
  await expect(page).toHaveTitle("(1) Jobdeck");
  await page.evaluate((later) => void (Date.now = () => later), Date.now() + 60_000);
  await expect(page).toHaveTitle("Completed · Jobdeck");
  expect(await page.evaluate(() => window.notified)).toEqual([expect.stringMatching(/^Job completed: Lake/)]);
  await app.editor.click();
  await expect(page).toHaveTitle("Jobdeck");
});
