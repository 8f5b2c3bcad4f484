// Making a Local table, from a 100 MB CSV file and from workload W. Both sides start with DuckDB
// running on a stored database, and end once the table is checkpointed.

import { writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { expectValue, pick } from "../support/local.js";
import { Workbench } from "../support/workbench.js";

const W = "SELECT * FROM w -- fake: data=workload rows=1000000 queue_ms=0 run_ms=0";
const CSV = join(tmpdir(), "jobdeck-bench.csv");
let written;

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

/** The time from a press of the dialog's `button` until the job that it starts has completed. */
async function timeLoad(dialog, button) {
  await dialog.getByRole("textbox", { name: "Table name" }).fill("loaded");
  const press = dialog.getByRole("button", { name: button, exact: true });
  await press.click({ trial: true });
  return press.evaluate(async (element) => {
    const text = (label) => document.querySelector(`[aria-label="${label}"]`)?.textContent ?? "";
    const start = performance.now();
    element.click();
    while (!(text("Submitted SQL").endsWith("as loaded") && /^(Completed|Failed)/.test(text("Job status")))) {
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
    if (text("Job status").startsWith("Failed")) throw new Error("The load failed.");
    return performance.now() - start;
  });
}

async function started(page, site) {
  const app = await Workbench.open(page, site, { sql: "SELECT 0" });
  await expectValue(app, "SELECT 1", "1");
  return app;
}

/** Shows W on the page, with all its rows in memory, which an export makes sure of. */
async function loadW(page, { site, fakes }) {
  site.config.connections = [{ name: "W", engine: "bigquery", url: fakes.create("bigquery").url, project: "p1", auth: "none" }];
  await started(page, site);
  const app = await Workbench.start(page, site, "W", W);
  const download = page.waitForEvent("download", { timeout: 300_000 });
  await app.button("Export").click();
  await page.getByRole("menuitem", { name: "Parquet" }).click();
  await download;
  return app;
}

/** Leaves a bare DuckDB in `db` and a connection in `connection`. */
async function bareDuckDb(page, site) {
  const contents = `import * as duckdb from "@duckdb/duckdb-wasm"; globalThis.duckdb = duckdb;`;
  const resolveDir = fileURLToPath(new URL("../..", import.meta.url));
  const { outputFiles } = await build({ stdin: { contents, resolveDir }, bundle: true, write: false });
  await page.goto(`${site.url}config.json`);
  await page.evaluate(outputFiles[0].text);
  await page.evaluate(async (bundles) => {
    const { AsyncDuckDB, VoidLogger, DuckDBAccessMode } = globalThis.duckdb;
    const db = new AsyncDuckDB(new VoidLogger(), new Worker(`${bundles}duckdb-browser-eh.worker.js`));
    await db.instantiate(`${bundles}duckdb-eh.wasm`);
    await db.open({ path: "opfs://jobdeck.duckdb", accessMode: DuckDBAccessMode.READ_WRITE });
    Object.assign(globalThis, { db, connection: await db.connect() });
    await globalThis.connection.query("CREATE TABLE warm AS FROM range(10000); CHECKPOINT");
  }, `${site.url}bundles/`);
}

async function bareImport({ site, withPage }) {
  return withPage(async (page) => {
    await bareDuckDb(page, site);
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

async function keepW(page, tools) {
  const app = await loadW(page, tools);
  await app.button("Keep as local table").click();
  return timeLoad(app.dialog("Keep"), "Keep");
}

/** W's Arrow comes out of the table that Jobdeck kept, so both sides insert the same types. */
async function bareInsert(tools) {
  return tools.withPage(async (page) => {
    await keepW(page, tools);
    await page.goto(`${tools.site.url}config.json`);
    // The worker that had the file open takes a moment to end.
    await page.waitForTimeout(3000);
    await bareDuckDb(page, tools.site);
    return page.evaluate(async () => {
      const { db, connection } = globalThis;
      const file = await connection.useUnsafe((_, id) => db.runQuery(id, "FROM loaded"));
      // An IPC file is a stream between an 8-byte mark and an index.
      const index = new DataView(file.buffer, file.byteOffset).getUint32(file.length - 10, true);
      const stream = file.slice(8, file.length - 10 - index);
      const start = performance.now();
      await connection.insertArrowFromIPCStream(stream, { name: "bare" });
      await connection.query("CHECKPOINT");
      const elapsed = performance.now() - start;
      if ((await connection.query("FROM bare OFFSET 999999")).numRows !== 1) throw new Error("Rows are missing.");
      return elapsed;
    });
  });
}

const target = { times: 0.84 };

export const rows = [
  {
    name: "Import a 100 MB CSV",
    unit: "ms",
    target,
    ours: ({ site, withPage }) =>
      withPage(async (page) => timeLoad(await pick(await started(page, site), await csvFile()), "Import")),
    peer: { name: "DuckDB-WASM's read_csv", measure: bareImport },
  },
  {
    name: "Keep W",
    unit: "ms",
    target,
    ours: (tools) => tools.withPage((page) => keepW(page, tools)),
    peer: { name: "DuckDB-WASM's Arrow insert", measure: bareInsert },
  },
];
