// Runs a command while a real Trino is up. Its address is in the command's TRINO_URL.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { startTrino } from "../tests/support/trino.js";

const [command, ...args] = process.argv.slice(2);
const trino = await startTrino();
try {
  const child = spawn(command, args, { env: { ...process.env, TRINO_URL: trino.url }, stdio: "inherit" });
  process.exitCode = (await once(child, "exit"))[0] ?? 1;
} finally {
  await trino.stop();
}
