// Serves dist/ on loopback, with a proxied connection for each engine named in the arguments.

import { parseArgs } from "node:util";
import { serveSite } from "./site.js";

const USUAL_PORT = 8080;

/** The connection that each `--ENGINE URL` adds. */
const engines = {
  dremio: { name: "Dremio", auth: "password" },
  trino: { name: "Trino", auth: "none" },
};

async function serve() {
  const options = ["port", ...Object.keys(engines)].map((name) => [name, { type: "string" }]);
  const { port, ...targets } = parseArgs({ options: Object.fromEntries(options) }).values;

  const site = { config: { connections: [] }, proxies: {} };
  for (const [engine, target] of Object.entries(targets)) {
    if (!/^https?:\/\//.test(target) || !URL.canParse(target)) {
      throw new Error(`--${engine} takes the server's URL, which starts with http:// or https://.`);
    }
    site.proxies[`/${engine}`] = target;
    site.config.connections.push({ ...engines[engine], engine, url: `/${engine}` });
  }

  if (port !== undefined) return serveSite({ ...site, port: Number(port) });
  // The browser keeps the workspace by origin, so the same port is used whenever it is free.
  return serveSite({ ...site, port: USUAL_PORT }).catch(() => {
    console.error(`Port ${USUAL_PORT} is taken. Another port has a workspace of its own.`);
    return serveSite(site);
  });
}

try {
  console.log(`Jobdeck is at ${(await serve()).url}`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
