// Servers that a test starts on loopback, and stops again.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts a program, waits until `isReady` gives true, and gives the function that stops it. */
export async function startServer(command, args, { env, isReady }) {
  const server = spawn(command, args, { env: { ...process.env, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  let log = "";
  for (const output of [server.stdout, server.stderr]) output.on("data", (text) => (log = (log + text).slice(-3000)));
  const exited = once(server, "exit");
  const stop = async () => {
    server.kill("SIGKILL");
    await exited;
  };
  for (let tries = 0; !(await isReady().catch(() => false)); tries++) {
    if (server.exitCode !== null || tries > 600) {
      await stop();
      throw new Error(`${command} did not start:\n${log}`);
    }
    await sleep(400);
  }
  return stop;
}
