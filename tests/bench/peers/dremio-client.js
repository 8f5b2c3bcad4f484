// The plain way to use Dremio's API: a poll every so often, then one page after another.

import { setTimeout } from "node:timers/promises";

/** Runs `sql`, and gives up to `limit` of its rows. */
export async function query(url, sql, { pollEvery, limit = Infinity }) {
  const call = async (path, init) => (await fetch(`${url}/api/v3/${path}`, init)).json();
  const headers = { "content-type": "application/json" };
  const { id } = await call("sql", { method: "POST", headers, body: JSON.stringify({ sql }) });
  let status;
  while ((status = await call(`job/${id}`)).jobState !== "COMPLETED") await setTimeout(pollEvery);
  const rows = [];
  while (rows.length < Math.min(status.rowCount, limit)) {
    rows.push(...(await call(`job/${id}/results?offset=${rows.length}&limit=500`)).rows);
  }
  return rows;
}
