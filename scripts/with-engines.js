// Runs a command while the BigQuery emulators and a real Trino are up. Its environment says where.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { startBqemulator, startEmulator } from "../tests/support/emulator.js";
import { startTrino } from "../tests/support/trino.js";

const [command, ...args] = process.argv.slice(2);
const starts = [startEmulator(), startBqemulator(), startTrino()];
try {
  const [emulator, bqemulator, trino] = await Promise.all(starts);
  const env = {
    ...process.env,
    BIGQUERY_EMULATOR: emulator.url,
    BQEMULATOR: bqemulator.url,
    TRINO_URL: trino.url,
    TRINO_HTTPS_URL: trino.httpsUrl,
    TRINO_CERTIFICATE: trino.certificate,
    IDENTITY_PROVIDER_PORT: trino.providerPort,
    NODE_EXTRA_CA_CERTS: trino.certificate,
  };
  process.exitCode = (await once(spawn(command, args, { env, stdio: "inherit" }), "exit"))[0] ?? 1;
} finally {
  for (const { value: server } of await Promise.allSettled(starts)) await server?.stop();
}
