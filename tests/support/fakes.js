// The fake servers' binary, and its control API. See tests/fakes/README.md.

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const target = process.env.CARGO_TARGET_DIR ?? fileURLToPath(new URL("../../target", import.meta.url));

/** Starts the binary that Cargo built with `profile`. */
export async function startFakes(profile = "debug") {
  const child = spawn(`${target}/${profile}/jobdeck-fakes`, ["--port", "0"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  await once(child, "spawn");
  for await (const url of createInterface(child.stdout)) {
    return {
      /** A server that nobody else uses. `kind` is `bigquery`, `dremio`, `dremio-cloud` or `trino`. */
      create: (kind) => new Fake(`${url}/${kind}/${randomUUID()}`),
      stop: () => child.kill(),
    };
  }
  throw new Error("The fake servers ended before they printed their address.");
}

class Fake {
  constructor(url) {
    this.url = url;
  }

  settings = (settings) => this.control("POST", "settings", settings);
  fault = (fault) => this.control("POST", "faults", fault);
  clearFaults = () => this.control("DELETE", "faults");
  script = (sql, scenario) => this.control("POST", "scripts", { sql, scenario });
  addToken = (token, expires_in_ms) => this.control("POST", "tokens", { token, expires_in_ms });
  expireTokens = () => this.control("DELETE", "tokens");
  startJob = (job) => this.control("POST", "jobs", job);
  jobs = () => this.control("GET", "jobs");
  log = () => this.control("GET", "log");

  async control(method, path, body) {
    const reply = await fetch(`${this.url}/control/${path}`, { method, body: JSON.stringify(body) });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`The fake refused ${method} ${path}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }
}
