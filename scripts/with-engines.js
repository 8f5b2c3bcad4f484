// Runs a command while the BigQuery emulator and a real Trino are up. Their addresses are in the
// command's BIGQUERY_EMULATOR and TRINO_URL.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { startEmulator } from "../tests/support/emulator.js";
import { startTrino } from "../tests/support/trino.js";

const [command, ...args] = process.argv.slice(2);
const starts = [startEmulator(), startTrino()];
try {
  const [emulator, trino] = await Promise.all(starts);
  const env = { ...process.env, BIGQUERY_EMULATOR: emulator.url, TRINO_URL: trino.url };
  process.exitCode = (await once(spawn(command, args, { env, stdio: "inherit" }), "exit"))[0] ?? 1;
} finally {
  for (const { value: server } of await Promise.allSettled(starts)) await server?.stop();
}
