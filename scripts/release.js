// The steps from a built site to a release. Each works on a folder in place.

import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path/posix";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const NOT_ASSETS = /^(offline\.js|config(\.schema)?\.json|LICENSE.*|NOTICE.*)$|\.(br|gz)$/;
/** Files that only the Local engine needs. */
const LOCAL = /duckdb-eh|duckdb-worker|birdstrikes|^importer|extensions\//;
/** The sample keeps its name, which SQL uses too, and so do the extensions, which DuckDB asks for. */
const CODE = /(?<!\.duckdb_extension)\.(js|css|wasm|svg|woff2)$/;
const HASHED = /\.[0-9a-f]{12}\.\w+$/;
/** A string that could be a file's relative address, unless it is the name that wasm imports by. */
const ADDRESS = /(?<=["'`(])[\w./-]+\.\w+(?=["'`)?])(?!": ?import)/g;

function filesIn(folder) {
  const all = fs.readdirSync(folder, { recursive: true }).toSorted();
  return all.filter((file) => fs.statSync(path.join(folder, file)).isFile());
}

const assetsIn = (folder) => filesIn(folder).filter((file) => !NOT_ASSETS.test(file));
const sha256 = (...parts) => parts.reduce((hash, part) => hash.update(part), createHash("sha256"));

/** Writes the service worker, which lists the folder's files. */
export function addServiceWorker(folder) {
  const describe = (file) => ({
    integrity: `sha256-${sha256(fs.readFileSync(path.join(folder, file))).digest("base64")}`,
    immutable: HASHED.test(file),
    local: LOCAL.test(file),
  });
  const files = assetsIn(folder);
  buildSync({
    entryPoints: ["web/offline/offline.ts"],
    outfile: path.join(folder, "offline.js"),
    define: { FILES: JSON.stringify(Object.fromEntries(files.map((file) => [file, describe(file)]))) },
    bundle: true,
    minify: true,
  });
}

/** Puts a hash into each file's name, and rewrites the addresses by which files name each other. */
export function hashNames(folder) {
  const files = assetsIn(folder);
  const contents = new Map(files.map((file) => [file, fs.readFileSync(path.join(folder, file))]));
  const isText = (file) => /\.(js|css|html)$/.test(file);
  const resolve = (file, address) => path.join(path.dirname(file), address);
  const named = (file) => {
    const addresses = isText(file) ? (contents.get(file).toString().match(ADDRESS) ?? []) : [];
    return addresses.map((address) => resolve(file, address)).filter((other) => contents.has(other));
  };

  // A file changes when any that it leads to does, and they may lead in a circle.
  const own = new Map(files.map((file) => [file, sha256(contents.get(file)).digest()]));
  const withHash = (address, file) => {
    if (!contents.has(file) || !CODE.test(file)) return address;
    const reached = new Set([file]);
    for (const each of reached) for (const other of named(each)) reached.add(other);
    const hash = sha256(...[...reached].map((each) => own.get(each))).digest("hex").slice(0, 12);
    return address.replace(/\.\w+$/, `.${hash}$&`);
  };

  for (const [file, content] of contents) {
    const rewrite = (address) => withHash(address, resolve(file, address));
    fs.rmSync(path.join(folder, file));
    const rewritten = isText(file) ? content.toString().replace(ADDRESS, rewrite) : content;
    fs.writeFileSync(path.join(folder, withHash(file, file)), rewritten);
  }
}

/** Brotli's best level would take minutes on the worker and DuckDB, for a few percent. */
export function brotli(content) {
  const quality = content.length > 5_000_000 ? 7 : 11;
  return brotliCompressSync(content, { params: { [constants.BROTLI_PARAM_QUALITY]: quality } });
}

/** Adds a .br and a .gz beside each file. */
export function precompress(folder) {
  for (const file of filesIn(folder).filter((name) => !name.endsWith(".woff2"))) {
    const content = fs.readFileSync(path.join(folder, file));
    fs.writeFileSync(path.join(folder, `${file}.br`), brotli(content));
    fs.writeFileSync(path.join(folder, `${file}.gz`), gzipSync(content));
  }
}
