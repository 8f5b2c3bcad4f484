// Decodes the pages at the given addresses as Google's client does. It makes no client object, so
// it looks for no credentials and calls no service.

import { BigQuery } from "@google-cloud/bigquery";

const pages = [];
for (const url of process.argv.slice(2)) pages.push(Buffer.from(await (await fetch(url)).arrayBuffer()));

const heap = () => (globalThis.gc(), process.memoryUsage().heapUsed);
const options = { wrapIntegers: false, listParams: { "formatOptions.useInt64Timestamp": true } };

const before = heap();
const began = performance.now();
const held = pages.map((page) => {
  const { schema, rows } = JSON.parse(page.toString());
  return BigQuery.mergeSchemaWithRows_(schema, rows, options);
});
const ms = performance.now() - began;
console.log(JSON.stringify({ ms, MB: (heap() - before) / 1e6, rows: held.flat().length }));
