// What follows wasm-bindgen: the split into starters and their rests, wasm-opt, and minifying the glue.

import { execFile } from "node:child_process";
import { devNull } from "node:os";
import { promisify } from "node:util";
import { build } from "esbuild";

const run = promisify(execFile);

const FEATURES = ["bulk-memory", "nontrapping-float-to-int", "sign-ext", "reference-types", "multivalue", "simd", "mutable-globals"];
/** Neighbours by name are alike, and so compress well, unless they are inlined into their callers. */
const COMPRESSIBLE = ["--reorder-functions-by-name", "--one-caller-inline-max-function-size=1", "--flexible-inline-max-function-size=0"];
/** The lowest addresses are the far end of Rust's stack. */
const ALWAYS = [...COMPRESSIBLE, "--low-memory-unused"];
const FOR_SIZE = ["-Oz", ...ALWAYS];
const FOR_SPEED = ["-O2", ...ALWAYS];

const LEVELS = {
  worker_rest: FOR_SPEED,
  importer_bg: FOR_SPEED,
  // This level is slow, but its output compresses better.
  worker_bg: ["-O3", ...ALWAYS],
  page_bg: FOR_SIZE,
  page_rest: FOR_SIZE,
};

export async function splitBinaries(site, profile) {
  const metadata = await run("cargo", ["metadata", "--no-deps", "--format-version=1"]);
  const linked = `${JSON.parse(metadata.stdout).target_directory}/wasm32-unknown-unknown/${profile}`;
  for (const name of ["page", "worker"]) {
    // A debug build's rest would be larger than a page may compile while it blocks.
    const list = profile === "release" ? `web/deferred/${name}.txt` : devNull;
    const files = [list, `${linked}/${name}.wasm`, `${site}/${name}_bg.wasm`, `${site}/${name}_rest.wasm`];
    await run("cargo", ["run", "--quiet", "--package", "jobdeck-split", "--", ...files]);
  }
}

/** Identifiers stay: `hashNames` tells wasm's import names by the `import0` that follows them. */
export function minifyGlue(site) {
  const entryPoints = ["page", "worker", "importer"].map((name) => `${site}/${name}.js`);
  return build({ entryPoints, outdir: site, allowOverwrite: true, minifyWhitespace: true, minifySyntax: true });
}

export async function optimiseBinaries(site) {
  const features = FEATURES.map((feature) => `--enable-${feature}`);
  const optimise = (file, level) => run("wasm-opt", [file, "--output", file, ...level, ...features]);
  await Promise.all(Object.entries(LEVELS).map(([name, level]) => optimise(`${site}/${name}.wasm`, level)));
}
