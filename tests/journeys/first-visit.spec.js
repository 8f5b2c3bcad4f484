// Each binary comes as a starter and a rest, which a first visit does not wait for.

import { once } from "node:events";
import { createServer } from "node:http";
import sirv from "sirv";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

test.use({ serviceWorkers: "block" });

test("the page says that it is loading until its binary has come", async ({ page, context, site }) => {
  let arrive;
  const arrival = new Promise((resolve) => (arrive = resolve));
  await context.route("**/*.wasm", (route) => arrival.then(() => route.continue()));
  await page.goto(site.url, { waitUntil: "commit" });
  await expect(page.getByText("Loading Jobdeck…")).toBeVisible();
  arrive();
  await expect(new Workbench(page).editor).toBeVisible();
  await expect(page.getByText("Loading Jobdeck…")).toHaveCount(0);
});

test("what needs the rest before it has come fetches it", async ({ page, context, site }) => {
  await context.route("**/*_rest.wasm", (route) => route.request().resourceType() === "xhr" && route.continue());
  site.bigquery("Warehouse");
  const app = await Workbench.start(page, site, "Warehouse", "SELECT 1 -- fake: rows=3");
  await expect(app.cell("row 2")).toBeVisible();
  await app.button("Pivot").click();
  await page.getByRole("combobox", { name: "Pivot rows" }).selectOption("label");
  await expect(app.cell("Total")).toBeVisible();
});

// Routing would turn off the browser's cache, whose lock is the danger.
test("it gives up a download of the rest that is under way, which would hold it up", async ({ page }) => {
  const [files, events] = [sirv("dist", { dev: true, etag: true }), []];
  const host = createServer((request, reply) => {
    if (request.url === "/config.json") return reply.end("{}");
    if (request.url !== "/page_rest.wasm" || events.push("asked") > 1) return files(request, reply);
    reply.on("close", () => events.push("given up")).write("\0asm");
  });
  await once(host.listen(0, "127.0.0.1"), "listening");
  const app = await Workbench.open(page, { url: `http://127.0.0.1:${host.address().port}/` });
  await expect.poll(() => events).toEqual(["asked"]);
  await app.button("Connections").click();
  await expect(app.dialog("Connections")).toBeVisible();
  await expect.poll(() => events.toSorted()).toEqual(["asked", "asked", "given up"]);
  await page.close();
  host.close().closeAllConnections();
});

for (const kind of ["bigquery", "dremio"]) {
  test(`${kind}: an outage and a cancel need no rest, which comes after them`, async ({ page, context, site, errors }) => {
    errors.allow(/Failed to load resource/);
    await context.route("**/*_rest.wasm", (route) => route.abort());
    const workers = [];
    page.on("worker", (worker) => workers.push(worker));
    site[kind]("Warehouse");
    const app = await Workbench.start(page, site, "Warehouse", "SELECT 1 -- fake: run_ms=4000 rows=3");
    await app.expectStatus("Running");
    await context.setOffline(true);
    await expect(app.alert).toContainText("Could not reach");
    await context.setOffline(false);
    await expect(app.cell("row 2")).toBeVisible();
    await app.submit("SELECT 2 -- fake: run_ms=600000");
    await app.expectStatus("Running");
    await app.cancelButton.click();
    await app.expectStatus("Canceled");
    expect(workers).toHaveLength(1);

    const fetched = page.waitForResponse("**/page_rest.wasm");
    await context.unrouteAll({ behavior: "wait" });
    expect((await fetched).ok()).toBe(true);
  });
}

for (const kind of ["bigquery", "dremio", "trino"]) {
  test(`${kind}: a quick query needs no rest, also on a wide screen`, async ({ page, context, site }) => {
    const blocking = [];
    await context.route("**/*_rest.wasm", (route) => route.request().resourceType() === "xhr" && blocking.push(route.request().url()));
    await page.setViewportSize({ width: 1920, height: 1080 });
    site[kind]("Warehouse");
    const app = await Workbench.start(page, site, "Warehouse", "SELECT 1 -- fake: rows=100");
    await expect(app.history).toContainText("100 rows");
    await expect(page.locator(".result-footer")).toContainText("Stored");
    expect(blocking).toEqual([]);
  });
}

const failures = {
  "cannot be fetched": (route) => route.fulfill({ status: 404 }),
  "belongs to another binary": (route) => route.fulfill({ path: "dist/worker_rest.wasm" }),
};

for (const [name, answer] of Object.entries(failures)) {
  test(`a rest that ${name} stops the page, and a reload finds the tab`, async ({ page, context, site, errors }) => {
    errors.allow(/./);
    await context.route("**/page_rest.wasm", answer);
    site.bigquery("Warehouse");
    const app = await Workbench.open(page, site, { connection: "Warehouse", sql: "SELECT 42" });
    await app.button("Connections").click();
    await expect(page.getByText("A part of Jobdeck could not be loaded")).toBeVisible();
    await context.unrouteAll({ behavior: "wait" });
    await app.reload();
    await expect(app.editor).toHaveText("SELECT 42");
  });
}
