// How fast a real Trino's rows arrive.

import { Workbench } from "../support/workbench.js";
import { inNode, shared } from "./lib/figures.js";
import { allLoaded, timeToPaint } from "./lib/page.js";
import { ORDERS, connectTrino, stopTrino, warmTrino } from "./lib/trino.js";

/** The seconds that `work` takes, and the processor time of all the browser's processes. */
async function withCpu(page, work) {
  const browser = await page.context().browser().newBrowserCDPSession();
  const cpu = async () => (await browser.send("SystemInfo.getProcessInfo")).processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
  const before = await cpu();
  return { seconds: (await work()) / 1000, cpu: (await cpu()) - before };
}

const ours = shared(({ site, withPage }) =>
  withPage(async (page) => {
    await connectTrino(site);
    const app = await Workbench.start(page, site, "Cluster", "SELECT 1");
    await app.expectStatus("Completed");
    await app.write(ORDERS.sql);
    return withCpu(page, () => timeToPaint(app.runButton, allLoaded(ORDERS.rows)));
  }),
);

/** The least that any client in a browser can do: it takes each reply and reads only `nextUri`. */
const floor = shared(({ site, withPage }) =>
  withPage(async (page) => {
    await connectTrino(site);
    await page.goto(`${site.url}config.json`);
    const follow = async (body) => {
      const [began, headers] = [performance.now(), { "X-Trino-User": "bench" }];
      let reply = fetch("/trino/v1/statement", { method: "POST", headers, body });
      for (;;) {
        const start = new TextDecoder().decode((await (await reply).bytes()).subarray(0, 1000));
        const [, next] = /"nextUri":"\w+:\/\/[^/]+([^"]+)"/.exec(start) ?? [];
        if (!next) return performance.now() - began;
        reply = fetch(`/trino${next}?targetResultSize=8MB`, { headers });
      }
    };
    return withCpu(page, () => page.evaluate(follow, ORDERS.sql));
  }),
);

const peer = shared(async () => inNode("trino-client.js", (await warmTrino()).url, ORDERS.sql));

const row = (name, figure, times) => ({
  name,
  unit: "s",
  target: { times },
  ours: ours(figure),
  peer: { name: "`trino-client`", measure: peer(figure) },
});

export const stop = stopTrino;

export const rows = [
  row("`tpch.sf1.orders` from Trino", "seconds", 1),
  row("`tpch.sf1.orders`, client CPU", "cpu", 1.2),
  {
    name: "`tpch.sf1.orders`, client CPU beside the browser's floor",
    unit: "s",
    ours: ours("cpu"),
    peer: { name: "`fetch` that decodes nothing", measure: floor("cpu") },
  },
];
