// A real single-node Trino on loopback, with the tpch and memory catalogs.

import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { freePort, startServer } from "./processes.js";

/** Starts the Trino of the conda environment in TRINO_PREFIX, and waits until it can scan. */
export async function startTrino() {
  const [prefix, port] = [process.env.TRINO_PREFIX, await freePort()];
  const home = path.join(prefix, "opt/trino-server");
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "jobdeck-trino-"));
  const url = `http://127.0.0.1:${port}`;
  const write = (name, lines) => fs.writeFileSync(path.join(folder, name), lines.join("\n"));
  fs.mkdirSync(path.join(folder, "etc/catalog"), { recursive: true });
  // With only these two plugins it starts in seconds.
  fs.mkdirSync(path.join(folder, "plugins"));
  for (const name of ["tpch", "memory"]) {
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
  write("etc/config.properties", [
    `http-server.http.port=${port}`,
    `discovery.uri=${url}`,
    `plugin.dir=${path.join(folder, "plugins")}`,
  ]);

  const options = ["run", "--etc-dir", path.join(folder, "etc"), "--data-dir", folder];
  const stop = await startServer("python3", [path.join(home, "bin/launcher.py"), ...options], {
    env: { PATH: [path.join(prefix, "bin"), process.env.PATH].join(path.delimiter) },
    // It calls itself started some seconds before it has a node to scan on.
    isReady: () => canScan(url),
  });
  return { url, stop: () => stop().then(() => fs.rmSync(folder, { recursive: true, force: true })) };
}

async function canScan(url) {
  const headers = { "X-Trino-User": "test" };
  const call = async (address, init) => (await fetch(address, { headers, ...init })).json();
  const body = "SELECT * FROM tpch.tiny.region";
  let reply = await call(`${url}/v1/statement`, { method: "POST", body });
  while (reply.nextUri) reply = await call(reply.nextUri);
  return !reply.error;
}
