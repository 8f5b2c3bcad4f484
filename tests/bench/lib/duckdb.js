// DuckDB-WASM with nothing of Jobdeck around it.

import { readFile } from "node:fs/promises";
import { bundle } from "./bundle.js";

/** Leaves a database in the page's `db`, stored at `path` if given, and a connection in `connection`. */
export async function bareDuckDb(page, site, path) {
  const worker = await readFile(new URL(import.meta.resolve("@duckdb/duckdb-wasm/dist/duckdb-browser-eh.worker.js")), "utf8");
  await page.goto(`${site.url}config.json`);
  await page.evaluate(await bundle(`import * as duckdb from "@duckdb/duckdb-wasm"; globalThis.duckdb = duckdb;`));
  const start = async ({ bundles, file, script }) => {
    const { AsyncDuckDB, VoidLogger, DuckDBAccessMode } = globalThis.duckdb;
    const db = new AsyncDuckDB(new VoidLogger(), new Worker(URL.createObjectURL(new Blob([script]))));
    await db.instantiate(`${bundles}duckdb-eh.wasm`);
    if (file) await db.open({ path: file, accessMode: DuckDBAccessMode.READ_WRITE });
    Object.assign(globalThis, { db, connection: await db.connect() });
    await globalThis.connection.query("CREATE TABLE warm AS FROM range(10000); CHECKPOINT");
  };
  await page.evaluate(start, { bundles: `${site.url}bundles/`, file: path, script: worker });
}
