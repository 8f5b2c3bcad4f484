// The BigQuery emulator on loopback, with the project p1.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { freePort, startServer } from "./processes.js";

/** Starts the emulator that is installed beside the Python in PYTHON. */
export async function startEmulator() {
  const [python, port] = [process.env.PYTHON, await freePort()];
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "jobdeck-emulator-"));
  const url = `http://127.0.0.1:${port}`;
  execFileSync(python, [fileURLToPath(new URL("place_extensions.py", import.meta.url)), folder]);

  const addresses = ["--host", "127.0.0.1", "--port", port, "--grpc-port", await freePort()];
  const options = [...addresses, "--project", "p1", "--data-dir", path.join(folder, "data")];
  const stop = await startServer(path.join(path.dirname(python), "local-bigquery"), options, {
    env: { HOME: folder, GCS_LOCAL_ROOT: path.join(folder, "gcs") },
    isReady: async () => (await fetch(`${url}/bigquery/v2/projects/p1/datasets`)).ok,
  });
  return { url, stop: () => stop().then(() => fs.rmSync(folder, { recursive: true, force: true })) };
}
