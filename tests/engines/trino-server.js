// A real single-node Trino on loopback, with the tpch and memory catalogs.
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Starts the Trino of the conda environment `prefix` on `port`, and waits until it can scan. */
export async function startTrino(prefix, port) {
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
  write("etc/catalog/tpch.properties", ["connector.name=tpch", "tpch.column-naming=STANDARD"]);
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

  const logFile = path.join(folder, "server.log");
  const log = fs.openSync(logFile, "w");
  const options = ["run", "--etc-dir", path.join(folder, "etc"), "--data-dir", folder];
  const PATH = [path.join(prefix, "bin"), process.env.PATH].join(path.delimiter);
  const server = spawn("python3", [path.join(home, "bin/launcher.py"), ...options], {
    env: { ...process.env, PATH },
    stdio: ["ignore", log, log],
  });
  const exited = once(server, "exit");
  const kill = async () => {
    server.kill("SIGKILL");
    await exited;
    fs.rmSync(folder, { recursive: true, force: true });
  };

  // It calls itself started some seconds before it has a node to scan on.
  for (let second = 0; !(await canScan(url)); second++) {
    if (server.exitCode !== null || second > 240) {
      const tail = fs.readFileSync(logFile, "utf8").slice(-3000);
      await kill();
      throw new Error(`Trino did not start:\n${tail}`);
    }
    await sleep(1000);
  }
  return { url, kill };
}

async function canScan(url) {
  const headers = { "X-Trino-User": "test" };
  const call = async (address, init) => (await fetch(address, { headers, ...init })).json();
  try {
    const body = "SELECT * FROM tpch.tiny.region";
    let reply = await call(`${url}/v1/statement`, { method: "POST", body });
    while (reply.nextUri) reply = await call(reply.nextUri);
    return !reply.error;
  } catch {
    return false;
  }
}
