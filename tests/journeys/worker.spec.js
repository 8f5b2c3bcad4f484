// What the worker asks of the network: for engines, for DuckDB and for its extensions.

import { once } from "node:events";
import { createServer } from "node:http";
import { Workbench } from "../support/workbench.js";
import { expect, test as base } from "./fixtures.js";

const test = base.extend({
  /** Starts a server that answers with `handle`, and lists the requests that it gets. */
  serve: async ({}, use) => {
    const servers = [];
    await use(async (handle) => {
      const requests = [];
      const server = createServer((request, response) => {
        requests.push(request);
        handle(request, response);
      });
      servers.push(server);
      await once(server.listen(0, "127.0.0.1"), "listening");
      return { url: `http://127.0.0.1:${server.address().port}`, requests };
    });
    for (const server of servers) server.close().closeAllConnections();
  },
});

const openToAll = { "access-control-allow-origin": "*", "access-control-allow-headers": "*" };

function requestsOf(context) {
  const urls = [];
  context.on("request", (request) => urls.push(request.url()));
  return urls;
}

test("a redirect is reported and not followed", async ({ page, site, serve }) => {
  const elsewhere = await serve((_, response) => response.writeHead(200, openToAll).end("{}"));
  const moved = await serve((_, response) => response.writeHead(307, { location: elsewhere.url }).end());
  site.config.connections.push({ name: "Moved", engine: "dremio", url: site.proxy(moved.url), auth: "none" });

  const app = await Workbench.start(page, site, "Moved", "SELECT 1");
  await expect(app.alert.first()).toContainText("HTTP 302");
  expect(elsewhere.requests).toEqual([]);
});

test("the probe of a blocked server carries no token and no cookie", async ({ page, context, site, serve, errors }) => {
  errors.allow(/CORS policy/);
  const closed = await serve((_, response) => response.end("{}"));
  await context.addCookies([{ name: "id", value: "1", url: closed.url }]);
  site.config.connections.push({ name: "Closed", engine: "dremio", url: closed.url, auth: "token" });

  const app = await Workbench.start(page, site, "Closed", "SELECT 1");
  await app.signIn({ Token: "secret" });
  await expect(app.alert.first()).toContainText("CORS");
  expect(closed.requests.map(({ method }) => method)).toContain("HEAD");
  expect(closed.requests.filter(({ headers }) => headers.cookie || headers.authorization)).toEqual([]);
});

test("DuckDB is loaded for Local only, before its first job", async ({ page, context, site }) => {
  site.bigquery("Warehouse");
  const urls = requestsOf(context);
  const duckdb = () => urls.filter((url) => /duckdb-|birdstrikes/.test(url));

  const app = await Workbench.start(page, site, "Warehouse", "SELECT 1");
  await app.expectStatus("Completed");
  expect(duckdb()).toEqual([]);

  await Workbench.open(page, site, { sql: "SELECT 1" });
  await expect.poll(duckdb).toContain(`${site.url}bundles/birdstrikes.csv`);
});

test("a DuckDB that cannot be loaded is reported, and tried again", async ({ page, context, site, errors }) => {
  errors.allow(/Failed to load resource|WebAssembly/);
  await context.route("**/duckdb-eh.wasm", (route) => route.fulfill({ status: 404 }));
  const app = await Workbench.start(page, site, "Local", "SELECT count(*) FROM birdstrikes");
  await expect(app.alert.first()).toContainText("DuckDB could not be loaded");

  await context.unrouteAll();
  await app.runButton.click();
  await expect(app.cell("10000")).toBeVisible();
});

test("after DuckDB crashes, the next job starts it anew", async ({ page, site, errors }) => {
  errors.allow(/planted/);
  const app = await Workbench.start(page, site, "Local", "SELECT sum(hash(range)) FROM range(1000000000000)");
  await app.expectStatus("Running");
  const duckdb = page.workers().find((worker) => worker.url().includes("duckdb-worker"));
  await duckdb.evaluate(() => void setTimeout(() => reportError(new Error("planted"))));
  await expect(app.alert.first()).toContainText("DuckDB has stopped");

  await app.run("SELECT count(*) FROM birdstrikes");
  await expect(app.cell("10000")).toBeVisible();
});

test("an extension is downloaded from the site's repository only", async ({ page, context, site, serve }) => {
  const repository = await serve((_, response) => response.writeHead(404, openToAll).end());
  const other = await serve((_, response) => response.writeHead(404, openToAll).end());
  const urls = requestsOf(context);
  const loadFromOther = `SET custom_extension_repository = '${other.url}'; LOAD json`;

  const app = await Workbench.start(page, site, "Local", "SELECT '{}'::JSON");
  await expect(app.alert.first()).toContainText("Nothing is downloaded");
  expect(urls.filter((url) => url.includes("duckdb_extension"))).toEqual([]);

  site.config.extension_repository = false;
  await app.reload();
  await app.submit("SELECT '{}'::JSON AS forbidden");
  await expect(app.alert.first()).toContainText("forbids a download");
  await expect(app.button("Download from DuckDB")).toBeHidden();

  site.config.extension_repository = repository.url;
  await app.reload();
  await app.submit("SELECT '{}'::JSON AS again");
  await expect(app.alert.first()).toContainText("does not supply it");
  expect(repository.requests.at(-1).url).toMatch(/^\/v[\d.]+\/wasm_eh\/json\.duckdb_extension\.wasm$/);

  await app.run("SELECT 1");
  await app.submit(loadFromOther);
  await app.expectStatus("Failed");
  expect(other.requests).toEqual([]);
});
