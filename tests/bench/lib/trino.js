// One Trino for all runs, which has done the scan before.

import { startTrino } from "../../support/trino.js";
import { inNode } from "./figures.js";

export const ORDERS = { sql: "SELECT * FROM tpch.sf1.orders", rows: 1_500_000 };

let starting;

export const warmTrino = () =>
  (starting ??= startTrino().then(async (trino) => {
    await inNode("trino-client.js", trino.url, ORDERS.sql);
    return trino;
  }));

export async function stopTrino() {
  const started = starting;
  starting = undefined;
  await (await started)?.stop();
}

/** Makes it the site's connection `Cluster`. */
export async function connectTrino(site) {
  site.proxies["/trino"] = (await warmTrino()).url;
  site.config.connections = [{ name: "Cluster", engine: "trino", url: "/trino" }];
}
