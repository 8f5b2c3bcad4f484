// The release archive, unpacked outside the checkout, on a plain server, Caddy and nginx.

import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { addServiceWorker } from "../../scripts/release.js";
import { serveSite } from "../../scripts/site.js";
import { expect } from "../journeys/fixtures.js";
import { Workbench } from "../support/workbench.js";
import { proxies, test } from "./host.js";

test.use({ serviceWorkers: "allow" });

const storedFiles = (page) =>
  page.evaluate(async () => {
    const stored = await Promise.all((await caches.keys()).map(async (name) => (await caches.open(name)).keys()));
    return stored.flat().map(({ url }) => url).join(" ");
  });

test("it runs under a prefix of a plain server, contacts nothing else, and then works offline", async ({ page, context, host }) => {
  await host.startPlain();
  const addresses = [];
  context.on("request", (request) => addresses.push(request.url()));
  const app = await Workbench.open(page, { url: `${host.origin}/site/` });
  await app.runButton.click();
  await expect(app.cell("Unknown bird - small")).toBeVisible();
  expect(addresses.filter((address) => !address.startsWith(`${host.origin}/site/`))).toEqual([]);
  const unhashed = fs.readdirSync(host.root, { recursive: true }).filter((file) => /(?<!\.[0-9a-f]{12})\.(js|css|wasm)$/.test(file));
  expect(unhashed).toEqual(["offline.js"]);

  await expect.poll(() => storedFiles(page)).toMatch(/^(?=.*duckdb-eh)(?=.*birdstrikes)(?=.*duckdb-worker)/);
  await host.stop();
  await (await context.newCDPSession(page)).send("Network.clearBrowserCache");
  await app.reload();
  await app.run("SELECT count(*) + 1 FROM birdstrikes");
  await expect(app.cell("10001")).toBeVisible();
});

test("a new release shows at the next load, and the old one's files go", async ({ page, context, host }) => {
  await host.startPlain();
  const site = { url: `${host.origin}/site/` };
  await Workbench.open(page, site);
  await page.evaluate(() => navigator.serviceWorker.ready);

  const index = fs.readFileSync(`${host.root}/index.html`, "utf8");
  const [old] = index.match(/bundles\/style\.\w+\.css/);
  const renewed = "bundles/style.000000000000.css";
  fs.renameSync(`${host.root}/${old}`, `${host.root}/${renewed}`);
  fs.writeFileSync(`${host.root}/index.html`, index.replace(old, renewed));
  addServiceWorker(host.root);
  // The plain server compares whole seconds.
  for (const file of ["index.html", "offline.js"]) fs.utimesSync(`${host.root}/${file}`, 4e9, 4e9);

  await page.reload();
  await expect(page.locator(`link[href="${renewed}"]`)).toHaveCount(1);
  await page.evaluate(async () => (await navigator.serviceWorker.ready).update());
  await page.waitForFunction(async () => (await navigator.serviceWorker.ready).waiting);
  await expect.poll(() => storedFiles(page)).toContain(renewed);
  await page.close();
  const later = await context.newPage();
  await later.goto(`${site.url}bundles/`);
  await expect.poll(() => storedFiles(later)).not.toContain(old);
  await host.stop();
  await Workbench.open(later, site);
});

test("the page refuses inline script", async ({ page, site, errors }) => {
  errors.allow(/Content Security Policy/);
  await Workbench.open(page, site);
  const ran = await page.evaluate(() => {
    document.head.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
    return window.ran;
  });
  expect(ran).toBeUndefined();
});

for (const [name, start] of Object.entries(proxies)) {
  test(`${name} serves the site, and proxies only the engines' APIs`, async ({ page, host, fakes, request }) => {
    // The configurations expect Dremio at a server's root, and the fake is under a path.
    const fake = fakes.create("dremio");
    const dremio = await serveSite({ proxies: { "": fake.url } });
    const connections = [
      { name: "Lake", engine: "dremio", url: "/dremio", auth: "password" },
      { name: "Cluster", engine: "trino", url: "/trino" },
    ];
    fs.writeFileSync(`${host.root}/config.json`, JSON.stringify({ connections }));
    await start(host, { dremio: new URL(dremio.url).origin, trino: process.env.TRINO_URL });

    const site = { url: `${host.origin}/` };
    const app = await Workbench.start(page, site, "Cluster", "SELECT n_name FROM tpch.tiny.nation ORDER BY 1");
    await expect(app.cell("ALGERIA")).toBeVisible();
    await app.connection.selectOption("Lake");
    await app.submit("SELECT 1 -- fake: rows=1200");
    await app.signIn({ "User name": "analyst", Password: "secret" });
    await expect(app.cell("row 0")).toBeVisible();

    await request.get(`${site.url}dremio/api/v3/catalog/a%2Fb`);
    expect((await fake.log()).at(-1).path).toMatch(/a%2Fb$/);
    for (const closed of ["trino/ui/", "trino/v1/node", "dremio/control/log"]) {
      expect((await request.get(site.url + closed)).status(), closed).toBe(404);
    }
    const wasm = fs.readdirSync(host.root).find((file) => /^page_bg.*wasm$/.test(file));
    const headers = (await request.get(site.url + wasm)).headers();
    expect(headers).toMatchObject({ "content-type": "application/wasm", "content-encoding": expect.stringMatching(/br|gzip/) });
    expect(headers["cache-control"]).toContain("immutable");
    await dremio.close();
  });

  test(`${name} passes on Dremio Cloud's calls, and no header that Trino refuses or that prompts`, async ({ host, request }) => {
    const echo = createServer(({ url, headers }, response) => {
      response.writeHead(401, { "www-authenticate": ['Basic realm="Trino"', "Negotiate"] });
      response.end(JSON.stringify({ url, names: Object.keys(headers) }));
    });
    await once(echo.listen(0, "127.0.0.1"), "listening");
    await start(host, { trino: `http://127.0.0.1:${echo.address().port}` });

    const cloud = await request.get(`${host.origin}/dremio/v0/projects/p1/catalog/a%2Fb`);
    expect((await cloud.json()).url).toBe("/v0/projects/p1/catalog/a%2Fb");
    const headers = { Forwarded: "for=a", "X-Forwarded-For": "a", "X-Forwarded-Proto": "https", "X-Forwarded-Port": "443" };
    const trino = await request.get(`${host.origin}/trino/v1/statement/a?b=c`, { headers });
    const { url, names } = await trino.json();
    expect([url, names.filter((header) => header.includes("forwarded"))]).toEqual(["/v1/statement/a?b=c", []]);
    expect(trino.headers()["www-authenticate"] ?? "").not.toMatch(/\w/);
    for (const reply of [cloud, trino]) expect(reply.headers()["content-security-policy"]).toBe("sandbox");
    echo.close();
  });
}
