// How tests and benchmarks start Chromium.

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
