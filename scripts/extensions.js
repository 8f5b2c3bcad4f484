// DuckDB's signed extensions, which the site serves itself so that Local needs no other server.

import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";

export const REPOSITORY = "https://extensions.duckdb.org";
/** The version of DuckDB within `@duckdb/duckdb-wasm`, and its build. */
export const FOLDER = "v1.4.3/wasm_eh";
const NAMES = ["icu", "json", "parquet"];
/** A repository that has not begun to answer by then is out of reach. */
const ANSWER_MS = 5000;
const DOWNLOAD_MS = 300_000;

const pathOf = (name) => `${FOLDER}/${name}.duckdb_extension.wasm`;

async function save(path, content) {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(`${path}.part`, content);
  await rename(`${path}.part`, path);
}

/** Tells Local which extensions the site has, and where a user may get others. */
export function writeIndex(bundles, repository = REPOSITORY, names = []) {
  return save(join(bundles, "extensions/index.json"), JSON.stringify({ repository, folder: FOLDER, names }));
}

async function download(url) {
  const unanswered = new AbortController();
  const timer = setTimeout(() => unanswered.abort(new Error("no answer")), ANSWER_MS);
  const signal = AbortSignal.any([unanswered.signal, AbortSignal.timeout(DOWNLOAD_MS)]);
  const response = await fetch(url, { signal }).finally(() => clearTimeout(timer));
  const content = Buffer.from(await response.arrayBuffer());
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  // A proxy may answer with a page of its own. DuckDB checks the signature when it loads the file.
  if (content.toString("latin1", 0, 4) !== "\0asm") throw new Error("the reply is no WebAssembly");
  return content;
}

/** Adds those that `cache` or else `repository` has, and gives a message about any others. */
export async function addExtensions(bundles, repository, cache) {
  const add = async (name) => {
    const cached = join(cache, encodeURIComponent(repository), pathOf(name));
    const content = await readFile(cached).catch(() => download(`${repository}/${pathOf(name)}`));
    await Promise.all([save(cached, content), save(join(bundles, "extensions", pathOf(name)), content)]);
  };
  const outcomes = await Promise.allSettled(NAMES.map(add));
  const named = (status) => NAMES.filter((_, at) => outcomes[at].status === status);
  await writeIndex(bundles, repository, named("fulfilled"));
  const failure = outcomes.find(({ reason }) => reason)?.reason;
  if (!failure) return undefined;
  const cause = failure.cause?.code ?? failure.message;
  return `The site is built without these extensions of DuckDB: ${named("rejected").join(", ")}. ${repository} did not send them (${cause}).`;
}
