// The BigQuery emulators on loopback, each with the project p1.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { freePort, startServer } from "./processes.js";

/** Starts `local-bigquery`, which is installed beside the Python in PYTHON. */
export function startEmulator() {
  return start(process.env.PYTHON, "local-bigquery", ({ folder, port, grpcPort }) => ({
    args: ["--host", "127.0.0.1", "--port", port, "--grpc-port", grpcPort, "--data-dir", path.join(folder, "data")],
    env: { GCS_LOCAL_ROOT: path.join(folder, "gcs") },
  }));
}

/** Starts `bqemulator`, which is installed beside the Python in BQEMULATOR_PYTHON. */
export function startBqemulator() {
  return start(process.env.BQEMULATOR_PYTHON, "bqemulator", ({ folder, port, grpcPort }) => ({
    args: ["start", "--ephemeral", "--rest-host", "127.0.0.1", "--rest-port", port, "--grpc-host", "127.0.0.1", "--grpc-port", grpcPort],
    // It would download DuckDB's extensions for more file formats.
    env: { BQEMU_GCS_LOCAL_ROOT: path.join(folder, "gcs"), BQEMU_ENABLE_FORMAT_EXTENSIONS: "false" },
  }));
}

async function start(python, program, options) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "jobdeck-emulator-"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  execFileSync(python, [fileURLToPath(new URL("place_extensions.py", import.meta.url)), folder]);

  const { args, env } = options({ folder, port, grpcPort: await freePort() });
  const stop = await startServer(path.join(path.dirname(python), program), [...args, "--project", "p1"], {
    env: { HOME: folder, ...env },
    isReady: async () => (await fetch(`${url}/bigquery/v2/projects/p1/datasets`)).ok,
  });
  return { url, stop: () => stop().then(() => fs.rmSync(folder, { recursive: true, force: true })) };
}
