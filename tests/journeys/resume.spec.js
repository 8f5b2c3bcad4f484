// Jobs and text outlive reloads, outages, a second browser tab and a dead worker.

import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

test("an outage is shown at once, and the job goes on when it is over", async ({ page, context, site }) => {
  const lake = site.dremio("Lake");
  const app = await Workbench.startWhole(page, site, "Lake", "SELECT 1 -- fake: run_ms=4000 rows=3");
  await app.expectStatus("Running");
  await context.setOffline(true);
  await expect(app.alert).toContainText("Could not reach");
  await app.expectStatus("Running.*retrying");
  await context.setOffline(false);
  await app.expectStatus("Completed");
  await expect(app.alert).toBeHidden();

  await app.reload();
  await expect(app.cell("row 2")).toBeVisible();
  expect(await lake.jobs()).toHaveLength(1);
});

test("results that are gone say so and offer a re-run", async ({ page, site }) => {
  site.trino("Cluster", { store_results: false });
  const app = await Workbench.start(page, site, "Cluster", "SELECT 1 -- fake: rows=1 first=42");
  await app.expectStatus("Completed");
  await app.reload();
  await expect(page.getByText("no longer available")).toBeVisible();
  await page.getByRole("button", { name: "Submit again" }).last().click();
  await app.button("Submit as a new job").click();
  await expect(app.cell("42")).toBeVisible();
  await expect(app.history).toHaveCount(2);
});

test("tabs keep every keystroke, their names and their order", async ({ page, site }) => {
  const app = await Workbench.open(page, site);
  await app.button("New tab").click();
  await app.choose("Tab actions", "Rename tab…");
  await page.keyboard.type("Revenue\n");
  await app.editor.focus();
  for (const word of ["SELECT", " one", ", two"]) {
    await page.keyboard.press("End");
    await page.keyboard.type(word);
    await app.reload();
  }
  await expect(app.editor).toHaveText("SELECT one, two");
  await expect(app.tabs).toHaveText(["Example", "Revenue"]);

  await app.choose("Tab actions", "Close tab");
  await expect(app.editor).toContainText("birdstrikes");
  await app.button("Undo").click();
  await expect(app.editor).toHaveText("SELECT one, two");
  await app.tabs.first().click({ button: "middle" });
  // Only a tab's line in the list of closed ones has a number.
  await expect.poll(() => app.stored()).toMatch(/Example\W+number/);
  await app.reload();
  await expect(app.tabs).toHaveText(["Revenue"]);
});

test("two browser tabs follow each other and keep both texts of a conflict", async ({ page, context, site }) => {
  const first = await Workbench.open(page, site, { sql: "SELECT 0" });
  await expect.poll(() => first.stored()).toContain("SELECT 0");
  const second = await Workbench.open(await context.newPage(), site);
  await first.write("SELECT 1");
  await expect(second.editor).toHaveText("SELECT 1");

  // The second tab does not hear of this save, as if both had typed at once.
  await first.worker().evaluate(() => {
    BroadcastChannel.prototype.postMessage = () => {};
  });
  await first.write("SELECT 'first'");
  await expect.poll(() => first.stored()).toContain("SELECT 'first'");
  await second.write("SELECT 'second'");
  await expect(second.tabs).toHaveText(["Query 1", "Query 1 (other window)"]);
  await expect(second.editor).toHaveText("SELECT 'second'");
  await second.tabs.last().click();
  await expect(second.editor).toHaveText("SELECT 'first'");
});

test("a browser tab that nobody touches takes back nothing when a job ends", async ({ page, context, site }) => {
  site.dremio("Lake");
  const sql = "SELECT 1 -- fake: run_ms=4000";
  const active = await Workbench.start(page, site, "Lake", sql);
  await expect.poll(() => active.stored()).toContain("awaited_job");
  const idle = await Workbench.open(await context.newPage(), site);
  await idle.expectStatus("Running");
  // It hears of the job's end only after the edit below, as a frozen one would, and then not of that edit.
  await idle.worker().evaluate(() => {
    const post = postMessage.bind(globalThis);
    const held = [];
    globalThis.postMessage = (message) => held.push(message);
    globalThis.thaw = () => {
      globalThis.postMessage = post;
      for (const message of held.filter((it) => !it.includes("TabSaved"))) post(message);
    };
  });
  await active.expectStatus("Completed");
  await active.write("SELECT 'typed'");
  await expect.poll(() => active.stored()).toContain("SELECT 'typed'");
  await idle.worker().evaluate(() => globalThis.thaw());
  await idle.expectStatus("Completed");
  await idle.reload();
  for (const app of [idle, active]) {
    await expect(app.editor).toHaveText("SELECT 'typed'");
    await expect(app.tabs).toHaveCount(1);
  }
});

test("the last keys of a browser tab that closes reach the one that stays", async ({ page, context, site }) => {
  const staying = await Workbench.open(page, site, { sql: "SELECT 0" });
  await expect.poll(() => staying.stored()).toContain("SELECT 0");
  const closing = await Workbench.open(await context.newPage(), site);
  await closing.page.evaluate(() => (Worker.prototype.postMessage = () => {}));
  await closing.write("SELECT 'last'");
  await closing.page.goto("about:blank");
  await expect(staying.editor).toHaveText("SELECT 'last'");
  await expect.poll(() => staying.stored()).toContain("SELECT 'last'");
  await expect(staying.tabs).toHaveCount(1);
});

test("one browser tab polls for both, and the other takes over", async ({ page, context, site }) => {
  const lake = site.dremio("Lake");
  const first = await Workbench.start(page, site, "Lake", "SELECT 1 -- fake: run_ms=600000");
  await first.expectStatus("Running");
  const other = await context.newPage();
  const polls = { first: 0, second: 0 };
  const count = (who) => (request) => (polls[who] += request.url().includes("/api/v3/job/"));
  other.on("request", count("second"));
  const second = await Workbench.open(other, site);
  await second.expectStatus("Running");
  page.on("request", count("first"));
  await expect.poll(() => polls.first).toBeGreaterThan(3);
  expect(polls.second).toBe(0);

  await page.close();
  await expect.poll(() => polls.second).toBeGreaterThan(0);
  await second.cancelButton.click();
  await second.expectStatus("Canceled");
  expect(await lake.jobs()).toHaveLength(1);
});

test("a dead worker is replaced, with text, sign-in and jobs still there", async ({ page, site, errors }) => {
  errors.allow(/planted crash/);
  const lake = site.dremio("Lake", { auth: "token" });
  await lake.addToken("t");
  const app = await Workbench.start(page, site, "Lake", "SELECT 1 -- fake: run_ms=4000 rows=3");
  await app.signIn({ Token: "t" });
  await app.expectStatus("Running");
  await app.crashWorker();
  await app.write("SELECT 'typed meanwhile'");
  await expect(page.getByText("was started again")).toBeVisible();
  await expect(app.cell("row 2")).toBeVisible();

  const replaced = page.waitForEvent("worker");
  await app.crashWorker();
  await replaced;
  await expect(app.cell("row 2")).toBeVisible();
  await expect.poll(() => app.stored()).toContain("typed meanwhile");
  await expect(app.tabs).toHaveCount(1);
  expect(await lake.jobs()).toHaveLength(1);
});
