// DuckDB's extensions, from a stand-in for its repository. The stand-in's files are not signed, so
// DuckDB's refusal of one is the proof that it has reached DuckDB.

import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { addExtensions, FOLDER } from "../../scripts/extensions.js";
import { addServiceWorker } from "../../scripts/release.js";
import { serveSite } from "../../scripts/site.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

test.use({ serviceWorkers: "allow" });

const UNSIGNED = Buffer.concat([Buffer.from("\0asm\x01\0\0\0"), Buffer.alloc(1024)]);
const pathOf = (name) => `/${FOLDER}/${name}.duckdb_extension.wasm`;

async function standIn(names) {
  const requests = [];
  const server = createServer(({ url }, response) => {
    requests.push(url);
    const isThere = names.map(pathOf).includes(url);
    response.writeHead(isThere ? 200 : 404, { "access-control-allow-origin": "*" }).end(isThere ? UNSIGNED : "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => (server.close(), server.closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, names, requests, close };
}

test("the site serves the extensions that its build got, others come on consent, and all work offline", async ({ page }, info) => {
  const repository = await standIn(["parquet"]);
  const root = info.outputPath("site");
  fs.cpSync("dist", root, { recursive: true });
  const warning = await addExtensions(`${root}/bundles`, repository.url, info.outputPath("cache"));
  expect(warning).toContain("built without these extensions of DuckDB: icu, json.");
  addServiceWorker(root);
  const site = await serveSite({ root, prefix: "/tools/jobdeck/", config: { connections: [] } });
  repository.requests.length = 0;
  repository.names.push("json");

  const app = await Workbench.start(page, site, "Local", "LOAD parquet");
  const expectRefusal = (name) => expect(app.alert.first()).toContainText(`DuckDB refuses this copy of its ${name} extension`);
  await expectRefusal("parquet");
  await app.submit(`SELECT '{"a": 5}'->>'a'`);
  await expect(app.alert.first()).toContainText("needs DuckDB's json extension");
  expect(repository.requests).toEqual([]);
  await app.button("Download from DuckDB").click();
  await expect(page.getByText("DuckDB refuses this copy of its json extension")).toBeVisible();
  expect(repository.requests).toEqual([pathOf("json")]);

  const stored = () =>
    page.evaluate(async () => {
      const { scope } = await navigator.serviceWorker.ready;
      const requests = await (await caches.open(`jobdeck ${scope}`)).keys();
      return requests.filter(({ url }) => /duckdb-|birdstrikes|extensions\//.test(url.split("?")[0])).length;
    });
  await expect.poll(stored).toBe(5);
  repository.close();
  await site.close();
  await app.reload();
  for (const name of ["parquet", "json"]) {
    await app.submit(`LOAD ${name}`);
    await expectRefusal(name);
  }
  fs.rmSync(root, { recursive: true });
});

test("a build goes on without a repository, and uses what an earlier one got", async ({}, info) => {
  const repository = await standIn(["icu", "json"]);
  const build = (name) => addExtensions(info.outputPath(name), repository.url, info.outputPath("cache"));
  await build("first");
  repository.close();
  expect(await build("second")).toContain("of DuckDB: parquet.");
  expect(fs.readFileSync(info.outputPath(`second/extensions${pathOf("icu")}`))).toEqual(UNSIGNED);
});

test("Local names the cause when it lacks time zones or memory", async ({ page, site }) => {
  const app = await Workbench.start(page, site, "Local", "SELECT TIMESTAMPTZ '2025-01-01 00:00:00+00' + INTERVAL 1 DAY");
  await expect(app.alert.first()).toContainText("Cast the value to TIMESTAMP to work in UTC");
  await expect(app.button("Download from DuckDB")).toBeVisible();

  await app.submit("SET memory_limit = '20MB'; SELECT count(DISTINCT range) FROM range(20000000)");
  await expect(app.alert.first()).toContainText("Local ran out of memory");
  await expect(app.alert.first()).not.toContainText("temp_directory");
});
