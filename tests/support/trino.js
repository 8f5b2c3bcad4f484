// A real single-node Trino on loopback, with the tpch and memory catalogs. Over HTTP it takes
// anyone. Over HTTPS it wants a password or OAuth2.

import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { freePort, startServer } from "./processes.js";
import { configureSignIn } from "./trino-sign-in.js";

/** Starts the Trino of the conda environment in TRINO_PREFIX, and waits until it can scan. */
export async function startTrino() {
  const [prefix, port] = [process.env.TRINO_PREFIX, await freePort()];
  const home = path.join(prefix, "opt/trino-server");
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "jobdeck-trino-"));
  const url = `http://127.0.0.1:${port}`;
  const write = (name, lines) => fs.writeFileSync(path.join(folder, name), lines.join("\n"));
  fs.mkdirSync(path.join(folder, "etc/catalog"), { recursive: true });
  // With only these plugins it starts in seconds.
  fs.mkdirSync(path.join(folder, "plugins"));
  for (const name of ["tpch", "memory", "password-authenticators"]) {
    fs.symlinkSync(path.join(home, "plugin", name), path.join(folder, "plugins", name));
  }
  // Sums of doubles differ from run to run, so two clients could not be compared on them.
  write("etc/catalog/tpch.properties", [
    "connector.name=tpch",
    "tpch.column-naming=STANDARD",
    "tpch.double-type-mapping=DECIMAL",
  ]);
  write("etc/catalog/memory.properties", ["connector.name=memory"]);
  write("etc/jvm.config", ["-Xmx3G", "-XX:TieredStopAtLevel=1", "-Djdk.attach.allowAttachSelf=true"]);
  write("etc/node.properties", [
    "node.environment=test",
    "node.bind-ip=127.0.0.1",
    "node.internal-address=127.0.0.1",
  ]);
  const { properties, ...secured } = await configureSignIn(prefix, folder, write);
  write("etc/config.properties", [
    ...properties,
    `http-server.http.port=${port}`,
    `discovery.uri=${url}`,
    `plugin.dir=${path.join(folder, "plugins")}`,
  ]);

  const options = ["run", "--etc-dir", path.join(folder, "etc"), "--data-dir", folder];
  const stop = await startServer("python3", [path.join(home, "bin/launcher.py"), ...options], {
    env: { PATH: [path.join(prefix, "bin"), process.env.PATH].join(path.delimiter) },
    // It calls itself started some seconds before it has a node to scan on.
    isReady: () => ask(url, "SELECT * FROM tpch.tiny.region"),
  });
  return { url, ...secured, stop: () => stop().then(() => fs.rmSync(folder, { recursive: true, force: true })) };
}

/** The rows of `sql`, read without Jobdeck. */
export async function ask(url, sql) {
  const rows = [];
  let reply = await call(`${url}/v1/statement`, { method: "POST", body: sql });
  while (reply.nextUri) {
    reply = await call(reply.nextUri);
    rows.push(...(reply.data ?? []));
  }
  if (reply.error) throw new Error(reply.error.message);
  return rows;
}

/**
 * Adds the connection "Cluster" to a site, with a user of its own. The function that it gives lists
 * the server's word on each of that user's queries, oldest first. Those for the catalog are left out.
 */
export function connectCluster(site, url = process.env.TRINO_URL) {
  const user = `analyst-${randomUUID()}`;
  site.config.connections.push({ name: "Cluster", engine: "trino", url: site.proxy(url), user });
  return async () =>
    (await call(`${url}/v1/query`))
      .filter(({ session, query }) => session.user === user && !/^SHOW |information_schema/.test(query))
      .toSorted((a, b) => a.queryId.localeCompare(b.queryId))
      .map(({ errorCode, state }) => errorCode?.name ?? state);
}

async function call(url, init) {
  return (await fetch(url, { headers: { "X-Trino-User": "test" }, ...init })).json();
}
