// The site as a distant host serves it: compressed, and over a slow line. The browser's own
// throttle would miss what workers fetch.

import { once } from "node:events";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import http from "node:http";
import net from "node:net";
import { pipeline } from "node:stream";
import { setTimeout } from "node:timers/promises";
import sirv from "sirv";
import { precompress } from "../../../scripts/release.js";

const PIECE_BYTES = 16_384;
/** A timer that fires this late is made up for, so that the line keeps its rate. */
const SLACK_MS = 10;
const FOLDER = "target/bench-site";

let isCompressed = false;

/** Compressing is slow, so all hosts share one copy of the site. */
function compressSite() {
  if (isCompressed) return;
  rmSync(FOLDER, { recursive: true, force: true });
  cpSync("dist", FOLDER, { recursive: true });
  precompress(FOLDER);
  isCompressed = true;
}

/** Serves the site on loopback. All connections share the line, and `sentBytes` counts what has crossed it. */
export async function serveSlowly(config, bitsPerSecond) {
  compressSite();
  writeFileSync(`${FOLDER}/config.json`, JSON.stringify(config));
  const files = http.createServer(sirv(FOLDER, { brotli: true, etag: true }));
  const port = await listen(files);
  let freeAt = 0;

  async function* throttle(chunks) {
    for await (const chunk of chunks) {
      for (let at = 0; at < chunk.length; at += PIECE_BYTES) {
        const piece = chunk.subarray(at, at + PIECE_BYTES);
        freeAt = Math.max(freeAt, performance.now() - SLACK_MS) + (piece.length * 8000) / bitsPerSecond;
        if (freeAt > performance.now()) await setTimeout(freeAt - performance.now());
        host.sentBytes += piece.length;
        yield piece;
      }
    }
  }

  // A browser may drop a connection at any time, which is no error here.
  const line = net.createServer({ noDelay: true }, (browser) => {
    const server = net.connect(port, "127.0.0.1");
    pipeline(browser, server, () => {});
    pipeline(server, throttle, browser, () => {});
  });

  const host = {
    url: `http://127.0.0.1:${await listen(line)}/`,
    sentBytes: 0,
    close() {
      line.close();
      files.close();
      files.closeAllConnections();
    },
  };
  return host;
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}
