// Uses the built site as a user would, and stores what it wrote in the folder of its version.
// tests/journeys/stored-workspaces.spec.js expects what is done here of every such folder.

import fs from "node:fs/promises";
import path from "node:path";
import { expect, test } from "../journeys/fixtures.js";
import { Catalog, csv } from "../support/catalog.js";
import { value } from "../support/editor.js";
import { importFile, keep } from "../support/local.js";
import { saveAs } from "../support/queries.js";
import { Results } from "../support/results.js";
import { saveStorage, WORKSPACES } from "../support/stored-workspace.js";

test("this release's workspace is stored", async ({ page, context, site, fakes }) => {
  const warehouse = site.bigquery("Warehouse", { auth: "token", direct: false });
  await warehouse.addToken("token");
  const lake = fakes.create("dremio");
  const lakeUrl = site.proxy(lake.url);
  // The whole sample would be most of the stored bytes.
  await context.route("**/birdstrikes.csv", async (route) => {
    const lines = (await (await route.fetch()).text()).split("\n");
    await route.fulfill({ body: lines.slice(0, 3).join("\n") });
  });
  const catalog = await Catalog.open(page, site, "Lake");
  const { app } = catalog;
  const newTab = async (title, connection) => {
    await app.button("New tab").click();
    await app.choose("Tab actions", "Rename tab…");
    await page.keyboard.type(`${title}\n`);
    await app.connection.selectOption(connection);
  };
  const submit = async (sql, status) => {
    await app.submit(sql);
    await expect(app.submittedSql).toHaveText(sql);
    await app.expectStatus(status);
  };

  await test.step("a connection of the user's own, and jobs that end in each way", async () => {
    await app.button("Add it").click();
    await app.dialog("Connections").getByLabel("Engine").selectOption("Dremio");
    await catalog.fill({ URL: lakeUrl, "User name": "analyst", Password: "secret" });
    await app.button("Save").click();
    await expect(app.button("Sign out")).toBeVisible();
    await page.keyboard.press("Escape");
    await submit("SELECT 'canceled' -- fake: run_ms=600000", "Running");
    await app.cancelButton.click();
    await app.expectStatus("Canceled");
    await lake.fault({ effect: "lose_request", on: "POST /sql" });
    await submit("INSERT INTO unknown VALUES (1)", "Failed to confirm");
    await submit("SELECT 'kept' -- fake: rows=3", "Completed");
    await app.button("Pin result").click();
    await expect(app.button("Pin result")).toHaveAttribute("aria-pressed", "true");
    await app.choose("Tab actions", "Rename tab…");
    await page.keyboard.type("Query 1\n");
    await keep(app, "kept");
    // Otherwise the import would take over this tab.
    await app.write("FROM kept");
  });

  await test.step("an import with a filter and a pivot, a closed tab, and a saved script with a parameter that fails", async () => {
    await importFile(app, { name: "accounts.csv", content: "account,amount\n007,1.50\n042,-0.25\n" }, "accounts");
    const results = new Results(app);
    await results.filter("account", "equals", { Value: "042" });
    await results.pivot({ rows: ["account"], values: ["amount"] });
    await expect(app.cell("Total")).toBeVisible();
    await newTab("Closed", "Local");
    await app.write("SELECT 'closed'");
    await page.keyboard.press("Alt+w");
    await newTab("Script é", "Local");
    await app.write("SELECT @who; SELECT nope");
    await value(page, "who").fill("O'Brien");
    await app.runButton.click();
    await app.expectStatus("Failed");
    await saveAs(app, "Drafts/Script é");
    await app.editor.press("ControlOrMeta+End");
    await page.keyboard.insertText(" -- second version");
    await page.keyboard.press("ControlOrMeta+s");
    await expect(app.tabs.filter({ hasText: "Script é" })).not.toHaveAttribute("aria-description", /unsaved/);
  });

  await test.step("projects, a context, jobs of each kind, and two that have not ended", async () => {
    await newTab("Waiting", "Warehouse");
    await app.button("Sign in").first().click();
    await app.signIn({ Token: "token" });
    await catalog.go("sales");
    await catalog.runJob("sales", "Load data", { "File to upload": csv(2), "Into table": "loaded" }, "Load");
    await catalog.runJob("loaded", "Copy to another table", {}, "Copy");
    await catalog.runJob("loaded", "Extract to Cloud Storage", { "Bucket and folder": "gs://bucket/out" }, "Extract");
    await app.tabs.filter({ hasText: "Waiting" }).click();
    await catalog.command("sales", "Use as this tab’s context");
    await catalog.pin("public-data");
    await catalog.moveBilling("p1", "p2");
    await submit("SELECT 'queued' -- fake: queue_ms=600000", "Queued");
    await expect.poll(async () => (await warehouse.jobs()).at(-1).sql).toContain("queued");
    await submit("SELECT 'running' -- fake: run_ms=600000", "Running");
  });

  const exported = await app.exportWorkspace();
  // A tab is saved a moment after it changes.
  await expect.poll(() => app.stored()).toMatch(/Waiting[^}]*SELECT 'running'/);
  const [, version] = (await fs.readFile("Cargo.toml", "utf8")).match(/^version = "(.*)"/m);
  const folder = path.join(WORKSPACES, version);
  // This fails if the folder is there, since a released version's must never change.
  await fs.mkdir(folder);
  await fs.writeFile(path.join(folder, "workspace.json"), exported);
  await saveStorage(page, site, folder);
});
