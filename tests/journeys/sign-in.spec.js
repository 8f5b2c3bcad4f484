// Connections, sign-in, and where secrets may go.

import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

function googleConnection(site) {
  const warehouse = site.bigquery("Warehouse", { auth: "google", client_id: "fake-client" });
  site.config.connections.at(-1).authorization_url = `${warehouse.url}/o/oauth2/v2/auth`;
  return warehouse;
}

test("a connection is added, tested, renamed and removed", async ({ page, site, fakes }) => {
  const lake = fakes.create("dremio");
  await lake.settings({ require_token: true });
  const app = await Workbench.open(page, site, { connection: "Lake", sql: "SELECT 1" });
  await app.button("Add it").click();
  const dialog = app.dialog("Connections");
  await app.button("Save").click();
  await expect(dialog.getByRole("alert")).toContainText("is missing");

  await dialog.getByLabel("Engine").selectOption("Dremio");
  await dialog.getByLabel("URL").fill(site.proxy(lake.url));
  await dialog.getByLabel("User name", { exact: true }).fill("analyst");
  await dialog.getByLabel("Password").fill("wrong");
  await app.button("Test").click();
  await expect(dialog.getByRole("alert")).toContainText(/password/i);
  await dialog.getByLabel("Password").fill("secret");
  await app.button("Test").click();
  await expect(dialog).toContainText("The connection works.");
  await app.button("Save").click();
  await expect(app.button("Sign out")).toBeVisible();
  await page.keyboard.press("Escape");
  await app.run("SELECT 1");

  await app.reload();
  await app.button("Connections").click();
  await dialog.getByLabel("Name", { exact: true }).fill("Pond");
  await app.button("Save").click();
  await expect(app.connection).toHaveValue("Pond");
  await app.button("Remove…").click();
  await app.button("Remove it").click();
  await expect(dialog.getByRole("navigation").getByRole("button")).toHaveText([/^Local/, "New connection"]);
  expect(await page.evaluate(() => sessionStorage.getItem("jobdeck.sessions"))).toBe("[]");
});

test("Google sign-in checks the state, and leaves no token in any address", async ({ page, context, site }) => {
  const warehouse = googleConnection(site);
  await warehouse.settings({ require_token: true, consent: "wrong_state" });
  const app = await Workbench.start(page, site, "Warehouse", "SELECT 1");
  await app.button("Continue with Google").click();
  await expect(app.alert).toContainText("wrong state");
  await warehouse.settings({ consent: "deny" });
  await app.button("Continue with Google").click();
  await expect(app.alert).toContainText("access denied");
  expect((await warehouse.log()).filter((call) => call.authorization)).toEqual([]);

  await warehouse.settings({ consent: "grant" });
  await app.button("Continue with Google").click();
  await app.expectStatus("Completed");
  await expect.poll(() => context.pages().map((open) => open.url())).toEqual([site.url]);
  const requests = (await warehouse.log()).filter((call) => call.path.endsWith("/auth"));
  const states = requests.map((call) => new URLSearchParams(call.query).get("state"));
  expect(new Set(states).size).toBe(3);
});

test("a sign-in that nobody asked for is dropped", async ({ page, site }) => {
  const warehouse = googleConnection(site);
  await page.goto(`${site.url}#access_token=planted&state=x`);
  await expect(page.getByRole("alert")).toContainText("ignored");
  expect(page.url()).toBe(site.url);
  await page.getByRole("link", { name: "Open Jobdeck" }).click();
  await new Workbench(page).connection.selectOption("Warehouse");
  await expect(page.getByRole("button", { name: "Sign in" })).toBeVisible();
  expect(await warehouse.log()).toEqual([]);
});

test("secrets go to their own server and nowhere else", async ({ page, context, site }) => {
  const [token, password] = ["ya29.pasted-token", "hunter2-password"];
  const warehouse = site.bigquery("Warehouse", { auth: "token" });
  await warehouse.addToken(token);
  const lake = site.dremio("Lake", { auth: "password" });
  await lake.settings({ require_token: true, password });
  const seen = [];
  context.on("console", (message) => seen.push(message.text()));
  context.on("request", (request) => seen.push(request.url()));

  const app = await Workbench.start(page, site, "Warehouse", "SELECT 1");
  await app.signIn({ Token: token });
  await app.expectStatus("Completed");
  await app.connection.selectOption("Lake");
  await app.runButton.click();
  await app.signIn({ "User name": "analyst", Password: `${password}-mistyped` });
  seen.push(await app.alert.textContent());
  await app.signIn({ Password: password });
  await expect(app.history).toHaveText([/^Completed.*Lake/, /^Completed/]);
  await lake.fault({ effect: { html: 502 }, on: "POST /sql" });
  await app.runButton.click();
  await app.button("Details").click();
  await expect(app.alert).toBeVisible();

  const lakeCalls = await lake.log();
  const issued = lakeCalls.findLast((call) => call.authorization).authorization.replace(/^(_dremio|Bearer )/, "");
  seen.push(page.url(), await page.content(), await app.stored(), await app.exportWorkspace());
  for (const secret of [token, password, issued]) expect(seen.join("\n")).not.toContain(secret);
  expect(JSON.stringify(lakeCalls)).not.toContain(token);
  expect(JSON.stringify(await warehouse.log())).not.toContain(issued);
  const session = await page.evaluate(() => JSON.stringify({ ...sessionStorage }));
  expect(session).toContain(token);
  expect(session).not.toContain(password);

  const other = await Workbench.open(await context.newPage(), site);
  await expect(other.button("Sign in")).toBeVisible();
});
