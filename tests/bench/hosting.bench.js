// What the first load weighs, and how fast Trino's rows arrive.

import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { brotli } from "../../scripts/release.js";
import { startTrino } from "../support/trino.js";
import { Workbench } from "../support/workbench.js";

const ORDERS = "SELECT * FROM tpch.sf1.orders";

/** What the page itself fetches. The worker loads alongside, and the editor does not wait for it. */
const firstLoad = ({ site, withPage }) =>
  withPage(async (page) => {
    await Workbench.open(page, site);
    const addresses = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
    const files = new Set(["index.html", ...addresses.map((address) => address.slice(site.url.length))]);
    return [...files].reduce((bytes, file) => bytes + brotli(readFileSync(`dist/${file}`)).length, 0) / 1000;
  });

/** The CPU time is that of all the browser's processes, so it includes drawing the grid. */
const inPage = ({ site, withPage }, url) =>
  withPage(async (page) => {
    site.proxies["/trino"] = url;
    site.config = { connections: [{ name: "Cluster", engine: "trino", url: "/trino" }] };
    const app = await Workbench.start(page, site, "Cluster", "SELECT 1");
    await app.expectStatus("Completed");
    await app.write(ORDERS);
    const browser = await page.context().browser().newBrowserCDPSession();
    const cpu = async () => (await browser.send("SystemInfo.getProcessInfo")).processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
    const [cpuBefore, began] = [await cpu(), performance.now()];
    await app.runButton.click();
    const isDone = () => document.querySelector('[role="grid"][aria-rowcount="1500001"]');
    await page.waitForFunction(isDone, null, { polling: 50, timeout: 300_000 });
    const figures = { seconds: (performance.now() - began) / 1000, cpu: (await cpu()) - cpuBefore };
    await app.expectStatus("Completed");
    return figures;
  });

async function inTrinoClient(_tools, url) {
  const script = fileURLToPath(new URL("trino-client.js", import.meta.url));
  return JSON.parse((await promisify(execFile)(process.execPath, [script, url, ORDERS])).stdout);
}

let trino;

/** One figure of a side, on a server that all runs share and that has done the scan before. */
const figure = (side, name) => async (tools) => {
  if (!trino) {
    trino = await startTrino();
    await inTrinoClient(tools, trino.url);
  }
  return (await side(tools, trino.url))[name];
};

export const stop = () => trino?.stop();

export const rows = [
  { name: "Transferred before the editor takes input (brotli)", unit: "kB", target: { atMost: 700 }, ours: firstLoad },
  ...[
    ["tpch.sf1.orders from Trino", "seconds", 1],
    ["tpch.sf1.orders from Trino, client CPU", "cpu", 2],
  ].map(([name, which, times]) => ({
    name,
    unit: "s",
    target: { times },
    ours: figure(inPage, which),
    peer: { name: "trino-client", measure: figure(inTrinoClient, which) },
  })),
];
