// Bundles each entry of web/js into web/bundles, beside the files that DuckDB loads at run time.
// Trunk copies that folder into the site, and the wasm tests find it under the same address.

import { copyFile, readdir, rm } from "node:fs/promises";
import { basename } from "node:path";
import { build } from "esbuild";
import { writeIndex } from "./extensions.js";

const outdir = "web/bundles";
const copies = [
  "node_modules/@duckdb/duckdb-wasm/dist/duckdb-eh.wasm",
  "node_modules/vega-datasets/data/birdstrikes.csv",
];

const entries = (await readdir("web/js")).filter((name) => /(?<!\.d)\.ts$/.test(name));
await rm(outdir, { recursive: true, force: true });
await build({
  entryPoints: [...entries.map((name) => `web/js/${name}`), "web/styles/style.css"],
  entryNames: "[name]",
  outdir,
  bundle: true,
  // The package ships this build, which lets us supply the files, but leaves it out of its exports.
  alias: { "duckdb-blocking": "./node_modules/@duckdb/duckdb-wasm/dist/duckdb-browser-blocking.mjs" },
  splitting: true,
  format: "esm",
  target: "es2022",
  minify: true,
  logLevel: "warning",
});
await Promise.all(copies.map((path) => copyFile(path, `${outdir}/${basename(path)}`)));
await writeIndex(outdir);
