// Sign-in, and where secrets may go.

import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

function googleConnection(site) {
  const warehouse = site.bigquery("Warehouse", { auth: "google", client_id: "fake-client" });
  site.config.connections.at(-1).authorization_url = `${warehouse.url}/o/oauth2/v2/auth`;
  return warehouse;
}

test("a rejected token keeps the dialog open, and nothing runs", async ({ page, site }) => {
  const warehouse = site.bigquery("Warehouse", { auth: "token" });
  await warehouse.addToken("right");
  const app = await Workbench.start(page, site, "Warehouse", "SELECT 1");
  await app.signIn({ Token: "wrong" });
  const dialog = app.dialog("Sign in to Warehouse");
  await expect(dialog.getByRole("alert")).toContainText("The server rejected the token.");
  await expect(app.status).toBeHidden();
  expect(await page.evaluate(() => JSON.stringify({ ...sessionStorage }))).not.toContain("wrong");
  await expect(dialog.getByLabel("Token")).toBeFocused();
  await page.keyboard.type("right\n");
  await app.expectStatus("Completed");
});

test("a job that needs a sign-in takes no keys, outlasts a reload, and goes on in another browser tab", async ({ page, context, site }) => {
  const warehouse = site.bigquery("Warehouse", { auth: "token" });
  await warehouse.addToken("first");
  const app = await Workbench.start(page, site, "Warehouse", "SELECT 1");
  await app.signIn({ Token: "first" });
  await app.expectStatus("Completed");

  let proceed;
  const held = new Promise((resolve) => (proceed = resolve));
  await context.route(/\/(jobs|queries)(\?|$)/, async (route) => {
    if (!route.request().postData()?.includes("dryRun")) await held;
    await route.continue();
  });
  await app.submit("DELETE FROM t");
  await app.button("Confirm and run").click();
  await app.expectStatus("Queued");
  const search = page.getByRole("searchbox", { name: "Search history" });
  await search.pressSequentially("DEL");
  await warehouse.expireTokens();
  proceed();
  const banner = page.getByText("Sign in to Warehouse to go on with 1 job.");
  await expect(banner).toBeVisible();
  await page.keyboard.type("ETE");
  await expect(search).toHaveValue("DELETE");

  await app.reload();
  await expect(banner).toBeVisible();
  await app.expectStatus("Queued");
  const other = await Workbench.open(await context.newPage(), site);
  await warehouse.addToken("second");
  await other.answerSignInBanner();
  await other.signIn({ Token: "second" });
  await app.expectStatus("Completed");
  await expect(banner).toBeHidden();
  expect((await warehouse.jobs()).map((job) => job.sql)).toEqual(["SELECT 1", "DELETE FROM t"]);
  expect(await page.evaluate(() => sessionStorage.getItem("jobdeck.sessions"))).toBe("[]");
});

test("a signed-out result offers a sign-in, for its first rows and for the rest", async ({ page, site }) => {
  const warehouse = site.bigquery("Warehouse", { auth: "token", store_results: false });
  await warehouse.addToken("first");
  const app = await Workbench.start(page, site, "Warehouse", "SELECT 1 -- fake: rows=900 page_rows=300");
  await app.signIn({ Token: "first" });
  await expect(page.getByText("900 rows · 2 columns")).toBeVisible();
  // An open page could meet the expiry with a call of its own, and drop the token before the reload.
  await page.goto("about:blank");
  await warehouse.expireTokens();
  await page.goto(site.url);
  await expect(page.getByText("Sign in to Warehouse to see these rows")).toBeVisible();
  await expect(page.getByText("Fetching the first rows")).toBeHidden();

  await warehouse.addToken("second");
  await warehouse.fault({ effect: "expire_tokens", on: "GET /queries/*", skip: 1 });
  await app.button("Sign in").last().click();
  await expect(app.dialog("Sign in to")).toContainText("has expired");
  await app.signIn({ Token: "second" });
  await expect(app.cell("row 2")).toBeVisible();
  const notice = page.getByRole("note").filter({ hasText: "to load the rest of the rows" });
  await notice.getByRole("button", { name: "Sign in" }).click();
  await warehouse.addToken("third");
  await app.signIn({ Token: "third" });
  await expect(page.getByText("900 rows · 2 columns")).toBeVisible();
  await expect(notice).toBeHidden();
  expect(await warehouse.jobs()).toHaveLength(1);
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

for (const consent of ["grant", "grant_if_shown"]) {
  test(`Google's token is renewed before it expires, while a job runs (${consent})`, async ({ page, context, site }) => {
    const warehouse = googleConnection(site);
    // The page may frame only Google and itself.
    site.config.connections.at(-1).authorization_url = `${site.proxy(warehouse.url)}/o/oauth2/v2/auth`;
    await warehouse.settings({ require_token: true, consent });
    const app = await Workbench.start(page, site, "Warehouse", "SELECT 1 -- fake: run_ms=9e6");
    await app.button("Continue with Google").click();
    await app.expectStatus("Running");
    await expect.poll(() => context.pages()).toHaveLength(1);
    const session = () => page.evaluate(() => JSON.parse(sessionStorage.getItem("jobdeck.sessions"))[0][1]);
    const first = await session();
    expect(Math.round((first.renew_at - Date.now()) / 600_000)).toBe(5);

    // As if the page came back five minutes later than that.
    await page.evaluate(() => {
      const key = "jobdeck.sessions";
      sessionStorage.setItem(key, sessionStorage.getItem(key).replace(/"renew_at":\d+/, `"renew_at":${Date.now() - 300_000}`));
    });
    await app.reload();
    if (consent !== "grant") await app.button("Stay signed in").click();
    await expect.poll(async () => (await session()).token).not.toBe(first.token);
    await expect(app.button("Stay signed in")).toBeHidden();
    await expect(page.locator("iframe")).toHaveCount(0);

    await warehouse.addToken(first.token, 0);
    await app.cancelButton.click();
    await app.expectStatus("Canceled");
    const asked = (await warehouse.log()).filter((call) => call.path.endsWith("/auth")).map((call) => new URLSearchParams(call.query));
    expect(asked.slice(1).map((query) => [query.get("login_hint"), query.get("prompt")])).toEqual(
      (consent === "grant" ? ["none"] : ["none", null]).map((prompt) => ["analyst@example.com", prompt]),
    );
  });
}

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
