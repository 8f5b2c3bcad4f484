// The `jobdeck` command beside the Python clients, each as a whole process.

import { execFile } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect } from "@playwright/test";
import { target } from "../support/fakes.js";
import { shared } from "./lib/figures.js";
import { withFolder } from "./lib/folder.js";
import { ORDERS, stopTrino, warmTrino } from "./lib/trino.js";
import { ROWS, workloadSql } from "./lib/workload.js";

const peer = (name) => fileURLToPath(new URL(`peers/${name}`, import.meta.url));
const python = async (...args) => (await promisify(execFile)(process.env.PYTHON, args)).stdout;
const COUNT_ROWS = {
  parquet: "import sys, pyarrow.parquet as p; print(p.read_metadata(sys.argv[1]).num_rows)",
  csv: "import sys; print(sum(1 for _ in open(sys.argv[1])) - 1)",
};

const BIGQUERY = {
  url: async ({ fakes }) => fakes.create("bigquery").url,
  settings: { engine: "bigquery", project: "p1" },
  script: "google_export.py",
  client: "`google-cloud-bigquery`",
};
const TRINO = {
  url: async () => (await warmTrino()).url,
  settings: { engine: "trino" },
  script: "trino_export.py",
  client: "`trino` for Python",
};

function ourCommand({ server, sql }, url, folder, file) {
  const config = path.join(folder, "config.json");
  fs.writeFileSync(config, JSON.stringify({ connections: [{ name: "Bench", url, ...server.settings }] }));
  return [`${target}/release/jobdeck`, "run", "--config", config, "-e", sql, ...(file ? ["-o", file] : [])];
}

const peerCommand = ({ server, sql }, url, _folder, file) => [process.env.PYTHON, peer(server.script), url, sql, ...(file ? [file] : [])];

/** Runs one side, and checks that its file has every row. */
const measure = (command, work) =>
  shared((tools) =>
    withFolder(async (folder) => {
      const file = work.format && path.join(folder, `rows.${work.format}`);
      const figures = await python(peer("measured.py"), ...command(work, await work.server.url(tools), folder, file));
      if (file) expect(Number(await python("-c", COUNT_ROWS[work.format], file))).toBe(work.rows);
      return JSON.parse(figures);
    }),
  );

/** Gives the rows of one piece of work, which share their runs. */
function race(work) {
  const [ours, theirs] = [measure(ourCommand, work), measure(peerCommand, work)];
  return (name, figure, goal) => ({
    name: `Command: ${name}`,
    unit: figure === "mb" ? "MB" : "s",
    target: goal,
    ours: ours(figure),
    peer: { name: work.server.client, measure: theirs(figure) },
  });
}

const toParquet = (rows) => ({ server: BIGQUERY, sql: workloadSql(rows), format: "parquet", rows });
const parquet = race(toParquet(ROWS));
const csv = race({ server: TRINO, ...ORDERS, format: "csv" });
const oneOnBigQuery = race({ server: BIGQUERY, sql: "SELECT 1 -- fake: rows=1 queue_ms=0 run_ms=0" });
const oneOnTrino = race({ server: TRINO, sql: "SELECT 1" });

export const stop = stopTrino;
export const rows = [
  parquet("W from BigQuery to Parquet", "seconds", { times: 10 }),
  parquet("W from BigQuery to Parquet, CPU", "cpu"),
  parquet("W from BigQuery to Parquet, memory", "mb", { atMost: 200 }),
  { name: "Command: ten times W from BigQuery to Parquet, memory", unit: "MB", target: { atMost: 200 }, ours: measure(ourCommand, toParquet(10 * ROWS))("mb") },
  oneOnBigQuery("`SELECT 1` on BigQuery", "seconds", { times: 10 }),
  oneOnBigQuery("`SELECT 1` on BigQuery, CPU", "cpu"),
  csv("`tpch.sf1.orders` from Trino to CSV", "seconds"),
  csv("`tpch.sf1.orders` from Trino to CSV, CPU", "cpu", { times: 5 }),
  csv("`tpch.sf1.orders` from Trino to CSV, memory", "mb", { atMost: 200 }),
  oneOnTrino("`SELECT 1` on Trino", "seconds", { times: 10 }),
  oneOnTrino("`SELECT 1` on Trino, CPU", "cpu"),
];
