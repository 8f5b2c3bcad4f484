// How tests and benchmarks start Chromium. Run by itself, it prints the same for WebDriver.

import { fileURLToPath } from "node:url";

/** Playwright's launch options. No name resolves, so the browser stays on loopback. */
export const launchOptions = {
  executablePath: process.env.HEADLESS_CHROMIUM,
  args: [
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
  ],
};

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const args = [...launchOptions.args, ...asRoot];
  console.log(JSON.stringify({ "goog:chromeOptions": { binary: process.env.CHROMIUM, args } }));
}
