// Making a Local table, from a 100 MB CSV file and from workload W. Both sides start with DuckDB
// running on a stored database, and end once the table is checkpointed.

import { readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { pick } from "../support/local.js";
import { bareDuckDb } from "./lib/duckdb.js";
import { shared } from "./lib/figures.js";
import { ROWS, workloadSql } from "./lib/workload.js";
import { allLoaded, onFake, timeLoad, timeToPaint, warmLocal } from "./lib/page.js";

const STORED = "opfs://bare.duckdb";
const CSV = join(tmpdir(), "jobdeck-bench.csv");
let written;
let gzipped;

function csvFile() {
  const line = (n) => {
    const mixed = Math.imul(n, 2654435761) >>> 0;
    const at = new Date(1.6e12 + mixed * 20).toISOString();
    const amount = `${mixed % 100_000}.${String(mixed % 97).padStart(2, "0")}`;
    return `${n},${mixed},${amount},${at.slice(0, 10)},${at.slice(0, 19).replace("T", " ")},${n % 3 === 0},region ${mixed % 50},"Customer ${mixed.toString(36)}, order ${n}"\n`;
  };
  function* lines() {
    yield "id,account,amount,day,updated,paid,region,note\n";
    for (let n = 0, bytes = 0; bytes < 100e6; n += 1000) {
      const text = Array.from({ length: 1000 }, (_, at) => line(n + at)).join("");
      bytes += text.length;
      yield text;
    }
  }
  return (written ??= writeFile(CSV, lines()).then(() => CSV));
}

function gzippedFile() {
  const write = async () => writeFile(`${CSV}.gz`, gzipSync(await readFile(await csvFile())));
  return (gzipped ??= write().then(() => `${CSV}.gz`));
}

const importOf = (file) => ({ site, withPage }) =>
  withPage(async (page) => timeLoad(await pick(await warmLocal(page, site), await file()), "Import"));

async function bareImport({ site, withPage }) {
  return withPage(async (page) => {
    await bareDuckDb(page, site, STORED);
    await page.evaluate(() => document.body.append(Object.assign(document.createElement("input"), { type: "file", id: "file" })));
    await page.locator("#file").setInputFiles(await csvFile());
    return page.locator("#file").evaluate(async ({ files }) => {
      const { db, duckdb, connection } = globalThis;
      const start = performance.now();
      await db.registerFileHandle("a.csv", files[0], duckdb.DuckDBDataProtocol.BROWSER_FILEREADER, true);
      await connection.query("CREATE TABLE loaded AS FROM read_csv('a.csv'); CHECKPOINT");
      return performance.now() - start;
    });
  });
}

/** Keeps W, all of which is in memory, with DuckDB running. */
async function keepW(page, tools) {
  const { app } = await onFake(page, tools, "bigquery");
  const connection = await app.connection.inputValue();
  await app.connection.selectOption("Local");
  await app.write("SELECT 1");
  await timeToPaint(app.runButton, allLoaded(1));
  await app.connection.selectOption(connection);
  await app.write(workloadSql());
  await timeToPaint(app.runButton, allLoaded(ROWS));
  await app.button("Keep as local table").click();
  return timeLoad(app.dialog("Keep"), "Keep");
}

/**
 * W's Arrow comes out of the table that Jobdeck kept, so both sides insert the same types. In `parts`,
 * it goes into a table that exists, in one transaction, as progress and a cancel need.
 */
const bareInsert = (parts) => (tools) =>
  tools.withPage(async (page) => {
    await keepW(page, tools);
    await page.goto(`${tools.site.url}config.json`);
    // The worker that had the file open takes a moment to end.
    await page.waitForTimeout(3000);
    await bareDuckDb(page, tools.site, STORED);
    return page.evaluate(timeInserts, { parts, rows: ROWS });
  });

async function timeInserts({ parts, rows }) {
  const { db, connection } = globalThis;
  for (const name of ["jobdeck.duckdb", "jobdeck.duckdb.wal"]) await db.registerOPFSFileName(`opfs://${name}`);
  await connection.query("ATTACH 'opfs://jobdeck.duckdb' (READ_ONLY)");
  const streams = [];
  for (let first = 0; first < rows; first += rows / parts) {
    const file = await connection.useUnsafe((_, id) => db.runQuery(id, `FROM jobdeck.loaded LIMIT ${rows / parts} OFFSET ${first}`));
    // An IPC file is a stream between an 8-byte mark and an index.
    const index = new DataView(file.buffer, file.byteOffset).getUint32(file.length - 10, true);
    streams.push(file.slice(8, file.length - 10 - index));
  }
  const create = parts === 1;
  const start = performance.now();
  if (!create) await connection.query("BEGIN; CREATE TABLE inserted AS FROM jobdeck.loaded LIMIT 0");
  await Promise.all(streams.map((stream) => connection.insertArrowFromIPCStream(stream, { name: "inserted", create })));
  await connection.query(create ? "CHECKPOINT" : "COMMIT; CHECKPOINT");
  const elapsed = performance.now() - start;
  if ((await connection.query(`FROM inserted OFFSET ${rows - 1}`)).numRows !== 1) throw new Error("Rows are missing.");
  return elapsed;
}

const keep = shared(async (tools) => ({ ms: await tools.withPage((page) => keepW(page, tools)) }));

export const rows = [
  {
    name: "Import a 100 MB CSV",
    unit: "ms",
    target: { times: 1.2 },
    ours: importOf(csvFile),
    peer: { name: "DuckDB-WASM's `read_csv`", measure: bareImport },
  },
  {
    name: "Import that CSV gzipped",
    unit: "ms",
    target: { times: 1 / 1.3 },
    ours: importOf(gzippedFile),
    peer: { name: "The plain file", measure: importOf(csvFile) },
  },
  {
    name: "Keep W as a local table",
    unit: "ms",
    target: { times: 0.9 },
    ours: keep("ms"),
    peer: { name: "DuckDB-WASM's Arrow insert", measure: bareInsert(1) },
  },
  {
    name: "Keep W as a local table",
    unit: "ms",
    ours: keep("ms"),
    peer: { name: "the same insert in 16 parts", measure: bareInsert(16) },
  },
];
