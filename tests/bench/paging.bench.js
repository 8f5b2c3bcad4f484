// All of a large result from a server that is far away, from Run until the last row is in memory.

import { expect } from "@playwright/test";
import { inNode, shared } from "./lib/figures.js";
import { allLoaded, onFake, timeToPaint } from "./lib/page.js";
import { workloadSql } from "./lib/workload.js";
import { query } from "./peers/dremio-client.js";

const BIGQUERY = { rows: 1_000_000, network: { latency_ms: 100, bytes_per_second: 20e6 } };
const DREMIO = { rows: 200_000, network: { latency_ms: 50 } };

const ours = (kind, { rows, network }) => (tools) =>
  tools.withPage(async (page) => {
    const { app, fake } = await onFake(page, tools, kind, network);
    await app.write(workloadSql(rows));
    const time = await timeToPaint(app.runButton, allLoaded(rows));
    expect((await fake.log()).filter(({ status }) => status === 429)).toEqual([]);
    return time;
  });

async function farServer(fakes, kind, network) {
  const fake = fakes.create(kind);
  await fake.settings(network);
  return fake.url;
}

async function googlesClient({ fakes }) {
  const url = await farServer(fakes, "bigquery", BIGQUERY.network);
  const { ms, rows } = await inNode("google-paging.js", url, workloadSql(BIGQUERY.rows));
  expect(rows).toBe(BIGQUERY.rows);
  return ms;
}

async function pageAfterPage({ fakes }) {
  const url = await farServer(fakes, "dremio", DREMIO.network);
  const began = performance.now();
  const { length } = await query(url, workloadSql(DREMIO.rows), { pollEvery: 0 });
  expect(length).toBe(DREMIO.rows);
  return performance.now() - began;
}

const sequential = shared(async (tools) => ({ ms: await pageAfterPage(tools) }));

export const rows = [
  {
    name: "All of W from BigQuery, at 100 ms and 20 MB/s",
    unit: "ms",
    target: { times: 5 },
    ours: ours("bigquery", BIGQUERY),
    peer: { name: "`@google-cloud/bigquery`", measure: googlesClient },
  },
  ...Object.entries({ Software: "dremio", Cloud: "dremio-cloud" }).map(([edition, kind]) => ({
    name: `200,000 rows from Dremio ${edition}, at 50 ms`,
    unit: "ms",
    target: { times: 5 },
    ours: ours(kind, DREMIO),
    peer: { name: "one page after another", measure: sequential("ms") },
  })),
];
