// Adding, testing, renaming and removing connections.

import { Catalog } from "../support/catalog.js";
import { link, Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

const LONG = "SELECT 'long' -- fake: run_ms=600000";

/** Follows a link to "Prod", adds that connection to `lake` and signs in. */
async function addProd(page, site, lake) {
  await lake.settings({ require_token: true });
  const app = await Workbench.open(page, site, { connection: "Prod", sql: "SELECT 1" });
  await app.button("Add it").click();
  await fillIn(app, site.proxy(lake.url));
  await app.button("Save").click();
  await expect(app.button("Sign out")).toBeVisible();
  await page.keyboard.press("Escape");
  return app;
}

async function fillIn(app, url, password = "secret") {
  const dialog = app.dialog("Connections");
  await dialog.getByLabel("Engine").selectOption("Dremio");
  await dialog.getByLabel("URL").fill(url);
  await dialog.getByLabel("User name", { exact: true }).fill("analyst");
  await dialog.getByLabel("Password").fill(password);
}

const chosen = (app) => app.connection.locator("option:checked");
const sessions = (page) => page.evaluate(() => sessionStorage.getItem("jobdeck.sessions"));

test("dismissing a message above a dialog gives the focus back", async ({ page, site }) => {
  const app = await Workbench.open(page, site, { connection: "Lake", sql: "SELECT 1" });
  await app.button("Add it").click();
  const dialog = app.dialog("Connections");
  const name = dialog.getByLabel("Name", { exact: true });
  await name.focus();
  await app.importWorkspace("not a workspace");
  await dialog.getByRole("button", { name: "Dismiss" }).click();
  await expect(name).toBeFocused();
});

test("Test and Save go by what the form says", async ({ page, site, fakes }) => {
  const lake = fakes.create("dremio");
  await lake.settings({ require_token: true });
  const app = await Workbench.open(page, site, { connection: "Lake", sql: "SELECT 1" });
  await app.button("Add it").click();
  const dialog = app.dialog("Connections");
  await app.button("Save").click();
  await expect(dialog.getByRole("alert")).toContainText("is missing");

  await fillIn(app, site.proxy(lake.url), "wrong");
  await app.button("Test").click();
  await expect(dialog.getByRole("alert")).toContainText(/password/i);
  await app.button("Save").click();
  await expect(dialog.getByRole("alert")).toContainText("Saved, but the sign-in failed.");
  await dialog.getByLabel("Password").fill("secret");
  await expect(dialog.getByRole("alert")).toBeHidden();
  await app.button("Save").click();
  // Outside the dialog it would be dimmed, and out of reach.
  await dialog.getByRole("note").filter({ hasText: "Saved “Lake”." }).getByRole("button", { name: "Dismiss" }).click();
  await expect(page.locator("dialog:focus-within")).toBeVisible();
  await app.button("Test").click();
  await expect(dialog).toContainText("The connection works.");

  await dialog.getByLabel("User name", { exact: true }).fill("admin");
  await app.button("Test").click();
  await expect(dialog.getByRole("alert")).toContainText("Enter the password");
  await app.button("Save").click();
  await expect(dialog.getByRole("button", { name: "Sign in" })).toBeVisible();
  expect(await sessions(page)).toBe("[]");
});

test("the form names settings by their labels, and keeps none out of sight", async ({ page, site }) => {
  const app = await Workbench.open(page, site, { connection: "New", sql: "SELECT 1" });
  await app.button("Add it").click();
  const dialog = app.dialog("Connections");
  await dialog.getByLabel("Engine").selectOption("Dremio");
  await app.button("Save").click();
  await expect(dialog.getByRole("alert")).toHaveText("“URL” is missing.");
  await dialog.getByLabel("URL", { exact: true }).fill("/dremio");

  await dialog.getByLabel("Engine").selectOption("BigQuery");
  await expect(dialog.getByLabel("URL, optional")).toHaveValue("");
  await dialog.getByLabel("Sign-in", { exact: true }).selectOption("None");
  await dialog.getByLabel("Billing project").fill("p1");
  await dialog.getByLabel("Cap per query").fill("lots");
  await app.button("Save").click();
  await expect(dialog.getByRole("alert")).toContainText('"Cap per query (GiB)" must be a number');
});

test("a good Test is a sign-in, before and after the first Save", async ({ page, context, site, fakes }) => {
  const warehouse = fakes.create("bigquery");
  await warehouse.settings({ require_token: true });
  const app = await Workbench.open(page, site, { connection: "Warehouse", sql: "SELECT 1" });
  await app.button("Add it").click();
  const dialog = app.dialog("Connections");
  await dialog.getByLabel("Engine").selectOption("BigQuery");
  await dialog.getByText("Advanced").click();
  const fields = {
    "Billing project": "p1",
    "OAuth client id": "fake-client",
    "URL, optional": warehouse.url,
    "Sign-in page": `${warehouse.url}/o/oauth2/v2/auth`,
  };
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label).fill(value);

  await test.step("a window that is closed leaves no test under way", async () => {
    await context.route("**/oauth2/v2/auth?*", (route) => route.fulfill({ body: "Choose an account" }), { times: 1 });
    const opened = context.waitForEvent("page");
    await app.button("Test").click();
    const popup = await opened;
    await popup.getByText("Choose an account").waitFor();
    await popup.close();
    await expect(dialog).toContainText("If you closed it, try again.");
    await expect(dialog).not.toContainText("Testing…");
  });

  await app.button("Test").click();
  await expect(dialog).toContainText("The connection works.");
  await app.button("Save").click();
  await app.button("Sign out").click();
  await expect(dialog.getByRole("button", { name: "Sign in" })).toBeVisible();
  await app.button("Test").click();
  await expect(app.button("Sign out")).toBeVisible();
  expect((await warehouse.log()).filter((call) => call.path.endsWith("/auth"))).toHaveLength(2);
});

test("a rename keeps the sign-in, the running job, the history and a kept table", async ({ page, context, site, fakes }) => {
  const lake = fakes.create("dremio");
  const app = await addProd(page, site, lake);
  await app.run("SELECT 1");
  await app.button("Keep as local table").click();
  await page.getByRole("textbox", { name: "Table name" }).fill("kept");
  await app.button("Keep").click();
  await expect(app.history.first()).toHaveText(/^Completed.*Keep/);
  await app.tabs.first().click();
  await app.submit(LONG);
  await app.expectStatus("Running");
  const other = await Workbench.open(await context.newPage(), site);

  await app.button("Connections").click();
  await app.dialog("Connections").getByLabel("Name", { exact: true }).fill("Live");
  await app.button("Save").click();
  await expect(page.getByText("Saved “Live”.")).toBeVisible();
  for (const each of [app, other]) await expect(each.history).toContainText(["Live", "Local", "Live"]);
  await other.page.close();
  await app.reload();
  await expect(chosen(app)).toHaveText("Live");
  await app.cancelButton.click();
  await app.expectStatus("Canceled");

  await page.goto(site.url + link("Live", "SELECT 2"));
  await expect(app.editor).toHaveText("SELECT 2");
  await expect(chosen(app)).toHaveText("Live");
  await app.connection.selectOption("Local");
  const catalog = new Catalog(app);
  await catalog.go("kept");
  await expect(catalog.about).toContainText("Kept from a query on Live");
  await app.button("Refresh table…").click();
  await app.dialog("Refresh kept").getByRole("button", { name: "Refresh" }).click();
  await expect(app.history.filter({ hasText: "Refresh kept from Live" })).toHaveText(/^Completed/);
});

test("removing a connection offers to cancel its jobs, and a namesake inherits nothing", async ({ page, site, fakes }) => {
  const lake = fakes.create("dremio");
  const app = await addProd(page, site, lake);
  await app.submit(LONG);
  await app.expectStatus("Running");
  await app.button("Connections").click();
  await app.button("Remove…").click();
  const question = app.dialog("Remove “Prod”?");
  await expect(question).toContainText("1 job has not ended.");
  await expect(question.getByRole("listitem")).toContainText(["SELECT 'long'"]);
  await lake.expireTokens();
  await app.button("Cancel the job and remove").click();
  await expect(question.getByRole("alert")).toContainText("was kept");
  await question.getByRole("button", { name: "Sign in" }).click();
  await app.signIn({ Password: "secret" });
  const dialog = app.dialog("Connections");
  await expect(dialog.getByRole("navigation").getByRole("button")).toHaveText([/^Local/, "New connection"]);
  await expect(question).toBeHidden();
  expect(await lake.jobs()).toMatchObject([{ outcome: "canceled" }]);
  expect(await sessions(page)).toBe("[]");

  await dialog.getByLabel("Name", { exact: true }).fill("Prod");
  await fillIn(app, site.proxy(lake.url), "");
  await app.button("Save").click();
  await expect(dialog.getByRole("button", { name: "Sign in" })).toBeVisible();
  await app.reload();
  await expect(app.history).toHaveText([/^Canceled.*Prod \(removed\)/]);
  await expect(app.alert).toContainText("The connection “Prod” has been removed.");
  await expect(app.runButton).toBeDisabled();
});

test("a site renames a connection under its id", async ({ page, site }) => {
  site.dremio("Lake");
  const app = await Workbench.start(page, site, "Lake", "SELECT 1");
  await app.expectStatus("Completed");
  Object.assign(site.config.connections[0], { id: "Lake", name: "Lakehouse" });
  await app.reload();
  await expect(app.history).toContainText(["Lakehouse"]);
  for (const name of ["Lake", "Lakehouse"]) {
    await page.goto(site.url + link(name, `SELECT '${name}'`));
    await expect(app.editor).toHaveText(`SELECT '${name}'`);
    await expect(chosen(app)).toHaveText("Lakehouse");
  }
});

test("Check connection passes on Local, and says what a server gets wrong", async ({ page, context, site }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const warehouse = site.bigquery("Warehouse", { auth: "token" });
  await warehouse.addToken("ya29.private");
  await warehouse.settings({ directives: "bytes=0" });
  await warehouse.fault({ effect: { status: { status: 403, reason: "accessDenied" } }, on: "GET /datasets", rate: 1 });
  const app = await Workbench.open(page, site);
  await app.button("Connections").click();
  const dialog = app.dialog("Connections");
  const report = dialog.getByRole("region", { name: "Connection check" });
  const step = (title) => report.getByRole("listitem").filter({ hasText: title });

  await dialog.getByRole("button", { name: /^Local/ }).click();
  await app.button("Check connection").click();
  await expect(report).toContainText("7 passed, 0 failed, 1 skipped.", { timeout: 60_000 });

  // The fake runs no SQL, so its answers are not those of the queries.
  await dialog.getByRole("button", { name: /^Warehouse/ }).click();
  await expect(report).toBeHidden();
  await app.button("Check connection").click();
  await app.signIn({ Token: "ya29.private" });
  await expect(step("Sign-in").getByRole("img")).toHaveAccessibleName("passed", { timeout: 60_000 });
  await expect(step("Types")).toContainText("in place of “9007199254740993”");
  await expect(step("Catalog").getByRole("img")).toHaveAccessibleName("failed");
  await expect(app.button("Copy report")).toBeInViewport();

  await app.button("Copy report").click();
  const copied = () => page.evaluate(() => navigator.clipboard.readText());
  await expect.poll(copied).toMatch(/FAILED +Catalog .* HTTP 403 \(accessDenied\)/);
  expect(await copied()).not.toMatch(/ya29|127\.0\.0\.1|p1|Warehouse/);
  await page.keyboard.press("Escape");
  await expect(app.history).toHaveCount(0);
});
