// A password and OAuth2 on a real Trino, over HTTPS, through each proxy that we ship.

import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { OAuth2Server } from "oauth2-mock-server";
import { expect } from "../journeys/fixtures.js";
import { ACCOUNT, CLIENT_ID } from "../support/trino-sign-in.js";
import { Workbench } from "../support/workbench.js";
import { proxies, test as base } from "./host.js";

const test = base.extend({
  /** An identity provider that signs everyone in as "ada", with tokens that last `seconds`. */
  provider: [
    async ({}, use) => {
      const server = new OAuth2Server();
      await server.issuer.keys.generate("RS256");
      await server.start(Number(process.env.IDENTITY_PROVIDER_PORT), "127.0.0.1");
      server.issuer.url = `http://127.0.0.1:${process.env.IDENTITY_PROVIDER_PORT}`;
      const provider = { service: server.service, seconds: 3600, grants: [], expiresAt: 0 };
      server.service.on("beforeTokenSigning", ({ payload }) => {
        provider.expiresAt = Date.now() + provider.seconds * 1000;
        Object.assign(payload, { sub: "ada", aud: CLIENT_ID, exp: Math.floor(provider.expiresAt / 1000) });
      });
      server.service.on("beforeResponse", ({ body }, request) => {
        body.expires_in = provider.seconds;
        provider.grants.push(request.body.grant_type);
      });
      await use(provider);
      await server.stop();
    },
    // Trino keeps the provider's key.
    { scope: "worker" },
  ],
});
// The pop-up goes to Trino itself, whose certificate is its own.
test.use({ ignoreHTTPSErrors: true });

const SIGN_ON = "Continue with single sign-on";
const WHO = "SELECT 'I am ' || current_user";
const connections = (url) => [
  { name: "Password", engine: "trino", url, auth: "password" },
  { name: "Sign-on", engine: "trino", url, auth: "oauth2" },
];

for (const [name, start] of Object.entries(proxies)) {
  test(`a password and OAuth2 work through ${name}`, async ({ page, context, host, provider, errors }) => {
    errors.allow(/status of 401/);
    fs.writeFileSync(`${host.root}/config.json`, JSON.stringify({ connections: connections("/trino") }));
    await start(host, { trino: process.env.TRINO_HTTPS_URL });
    const addresses = [];
    context.on("request", (request) => addresses.push(request.url()));

    const app = await Workbench.start(page, { url: `${host.origin}/` }, "Password", WHO);
    await app.signIn({ "User name": ACCOUNT.user, Password: "wrong" });
    await expect(app.alert).toContainText("refused the user name or password");
    await app.signIn({ Password: ACCOUNT.password });
    await expect(app.cell(`I am ${ACCOUNT.user}`)).toBeVisible();

    await app.connection.selectOption("Sign-on");
    await app.runButton.click();
    await app.button(SIGN_ON).click();
    await expect(app.cell("I am ada")).toBeVisible();
    expect(provider.grants.at(-1)).toBe("authorization_code");
    const sessions = await page.evaluate(() => JSON.parse(sessionStorage.getItem("jobdeck.sessions")));
    expect(addresses.join() + (await app.stored())).not.toContain(Object.fromEntries(sessions)["Sign-on"].token);
    await app.reload();
    await app.submit(`${WHO} || ' still'`);
    await expect(app.cell("I am ada still")).toBeVisible();
  });
}

test("a refusal is told, and an expired token is refreshed without the user", async ({ page, site, provider }) => {
  site.config.connections.push(...connections(site.proxy(process.env.TRINO_HTTPS_URL)));
  const app = await Workbench.start(page, site, "Sign-on", WHO);
  provider.service.once("beforeAuthorizeRedirect", ({ url }) => {
    url.searchParams.delete("code");
    url.searchParams.set("error", "access_denied");
  });
  await app.button(SIGN_ON).click();
  await expect(app.alert).toContainText(/The sign-in failed: .*access.denied/i);

  provider.seconds = 4;
  await app.button(SIGN_ON).click();
  await expect(app.cell("I am ada")).toBeVisible();
  provider.seconds = 3600;
  await sleep(Math.min(provider.expiresAt - Date.now(), 4000) + 1000);
  await app.submit(`${WHO} || ' again'`);
  await expect(app.cell("I am ada again")).toBeVisible();
  expect(provider.grants.at(-1)).toBe("refresh_token");
});
