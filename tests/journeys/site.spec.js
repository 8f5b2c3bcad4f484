import { get } from "node:http";
import { expect, test } from "./fixtures.js";

test("the page has no inline script and loads only from its own folder", async ({ page, site }) => {
  const requests = [];
  page.context().on("request", (request) => requests.push(request.url()));
  await page.goto(site.url);
  await expect.poll(() => requests).toContain(`${site.url}worker_bg.wasm`);

  await expect(page.locator("script:not([src])")).toHaveCount(0);
  expect(requests.filter((url) => !url.startsWith(site.url))).toEqual([]);
  expect(requests.filter((url) => url.includes("importer"))).toEqual([]);
  expect(requests.filter((url) => url.endsWith("page_bg.wasm"))).toHaveLength(1);
});

test("the proxy passes a call on under the server's own root", async ({ site }) => {
  const lake = site.dremio("Lake");
  const url = new URL(`${site.config.connections[0].url}/api/v3/job/nope?x=%2F`, site.url);
  expect((await fetch(url)).status).toBeGreaterThanOrEqual(400);
  expect(await lake.log()).toMatchObject([{ method: "GET", path: "/api/v3/job/nope" }]);
});

test("the server answers only under a loopback name", async ({ site }) => {
  const status = (host) =>
    new Promise((resolve) => {
      get(site.url, { headers: { host } }, (reply) => resolve(reply.resume().statusCode));
    });
  expect([await status("localhost"), await status("other.test")]).toEqual([200, 403]);
});
