// Runs `cargo test` with these arguments, for tests in a browser.
//
// Their runner's server (tiny_http) leaves a connection unanswered if several come at once and the
// others stay open. So the browser reaches it through a proxy that closes each after its reply.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { createServer, request } from "node:http";
import { resolve } from "node:path";
import { launchOptions } from "./browser.js";

const proxy = createServer((call, reply) => {
  if (!call.url.startsWith("http://127.0.0.1:")) return reply.destroy();
  const options = { method: call.method, headers: { ...call.headers, connection: "close" }, agent: false };
  const onward = request(call.url, options, (answer) => answer.pipe(reply.writeHead(answer.statusCode, answer.headers)));
  call.pipe(onward.on("error", () => reply.destroy()));
});
await once(proxy.listen(0, "127.0.0.1"), "listening");

const args = [
  ...launchOptions.args.filter((arg) => arg !== "--no-proxy-server"),
  `--proxy-server=127.0.0.1:${proxy.address().port}`,
  "--proxy-bypass-list=<-loopback>",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];
const capabilities = resolve("target/webdriver.json");
await mkdir("target", { recursive: true });
await writeFile(capabilities, JSON.stringify({ "goog:chromeOptions": { binary: process.env.CHROMIUM, args } }));

const env = {
  ...process.env,
  WASM_BINDGEN_TEST_WEBDRIVER_JSON: capabilities,
  WASM_BINDGEN_USE_BROWSER: "1",
  WASM_BINDGEN_TEST_TIMEOUT: "300",
};
const [code] = await once(spawn("cargo", ["test", ...process.argv.slice(2)], { env, stdio: "inherit" }), "exit");
process.exit(code ?? 1);
