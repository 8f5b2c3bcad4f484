// Decoding each engine's JSON, with the network left out. Both sides start from the same replies in
// memory, and end with every row held.

import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { inNode, shared } from "./lib/figures.js";
import { ORDERS, connectTrino, stopTrino } from "./lib/trino.js";
import { ROWS, workloadSql } from "./lib/workload.js";

const connectFake = (engine, project) => ({ site, fakes }) => {
  const { url } = fakes.create(engine);
  site.proxies["/fake"] = url;
  site.config.connections = [{ name: "Fake", engine, url: "/fake", project, auth: "none" }];
};

const ENGINES = {
  bigquery: { connect: connectFake("bigquery", "p1"), sql: workloadSql(), rows: ROWS, pattern: /startIndex=\d+&maxResults=[1-9]\d*/ },
  dremio: { connect: connectFake("dremio"), sql: workloadSql(), rows: ROWS, pattern: /results\?offset=\d+/ },
  trino: { connect: ({ site }) => connectTrino(site), ...ORDERS, pattern: /\/v1\/statement.*/ },
};

/** Loads a result in the site's own worker: once to record its replies, then in a new one from memory. */
async function loadTwice({ site, script, pattern, connection, sql }) {
  const load = (recorded) =>
    new Promise((resolve, reject) => {
      const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
      const call = (id, name, call) => worker.postMessage(JSON.stringify({ id, name, call }));
      let job, rows;
      worker.onerror = (event) => reject(new Error(event.message));
      worker.onmessage = ({ data }) => {
        if (data.recorded) return (worker.terminate(), resolve({ ...data, rows }));
        if (data.ready) return call(1, "Open", { site, sessions: [] });
        const { Reply: [id, reply] = [], Event: event } = JSON.parse(data);
        if (reply?.Err) reject(new Error(JSON.stringify(reply.Err)));
        if (id === 1) call(2, "Run", { connection, spec: { sql } });
        if (!job && event?.Job?.status.state.ended) call(3, "GetResult", { result: (job = { job: event.Job.key }) });
        if (id === 3) call(4, "LoadRows", { result: job, task: 1, rows: Number.MAX_SAFE_INTEGER });
        if (id === 4) {
          rows = reply.Ok.loaded_rows;
          worker.postMessage({ report: true });
        }
      };
      worker.postMessage({ site, pattern, recorded }, [...recorded.values()].map(({ body }) => body));
    });
  const { recorded, ...figures } = await load((await load(new Map())).recorded);
  globalThis.replies = [...recorded.values()].map(({ body }) => body);
  return { ...figures, addresses: [...recorded.values()].map(({ url }) => url) };
}

/** Turning the bytes into text is not counted. */
function timeJsonParse() {
  const texts = globalThis.replies.map((body) => new TextDecoder().decode(body));
  const began = performance.now();
  globalThis.held = texts.map((text) => JSON.parse(text));
  return performance.now() - began;
}

const session = (engine, settings = {}) =>
  shared((tools) =>
    tools.withPage(async (page) => {
      const { connect, sql, rows, pattern } = ENGINES[engine];
      await connect(tools);
      const { name: connection } = Object.assign(tools.site.config.connections[0], settings);
      const script = await readFile(new URL("lib/replaying-worker.js", import.meta.url), "utf8");
      await page.goto(`${tools.site.url}config.json`);
      const { addresses, ...ours } = await page.evaluate(loadTwice, { site: tools.site.url, script, pattern, connection, sql });
      expect(ours).toMatchObject({ rows, misses: 0 });
      const figures = { ...ours, "parse ms": await page.evaluate(timeJsonParse) };
      if (engine !== "bigquery") return figures;
      await page.close();
      const google = await inNode("google-decode.js", ...addresses);
      expect(google.rows).toBe(rows);
      return { ...figures, "google ms": google.ms, "google MB": google.MB };
    }),
  );

const PEERS = { google: "`@google-cloud/bigquery`", parse: "`JSON.parse`" };

const row = (name, sessions, unit, target, peer) => ({
  name,
  unit,
  target,
  ours: sessions(unit),
  peer: { name: PEERS[peer], measure: sessions(`${peer} ${unit}`) },
});

const bigquery = session("bigquery");
const UNSTORED = { store_results: false };

export const stop = stopTrino;

export const rows = [
  row("Decode W from BigQuery", bigquery, "ms", { times: 10 }, "google"),
  row("Decode W from BigQuery", bigquery, "ms", { times: 1 }, "parse"),
  row("The worker's memory, holding W", bigquery, "MB", { atMost: 130 }, "google"),
  row("Decode W from Dremio", session("dremio"), "ms", { times: 1.5 }, "parse"),
  row("Decode W from Dremio, without storing it", session("dremio", UNSTORED), "ms", undefined, "parse"),
  row("Decode `tpch.sf1.orders` from Trino", session("trino"), "ms", { times: 2.5 }, "parse"),
  row("Decode `tpch.sf1.orders` from Trino, without storing it", session("trino", UNSTORED), "ms", undefined, "parse"),
];
