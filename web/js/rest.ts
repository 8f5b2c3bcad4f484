// The part of this thread's binary that a first visit does not wait for. `jobdeck-split` makes it.

const isPage = "document" in globalThis;
const address = new URL(isPage ? "../page_rest.wasm" : "../worker_rest.wasm", import.meta.url);

/** The first requests to an engine have the line to themselves for this long. */
const HEAD_START_MS = 1000;
const LONGEST_WAIT_MS = 30_000;

let compiled: WebAssembly.Module | undefined;
let download: AbortController | undefined;
const hasRest = () => compiled !== undefined;

/** Takes the rest in if the service worker has it. */
export async function loadStoredRest(): Promise<void> {
  if (await globalThis.caches?.match(address, { ignoreSearch: true }).catch(() => undefined)) await compile();
}

/** Tries until it has come. */
export async function downloadRestSoon(): Promise<void> {
  for (let wait = HEAD_START_MS; !hasRest(); wait = Math.min(2 * wait, LONGEST_WAIT_MS)) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    if (!hasRest()) await compile();
  }
}

/** It does not stream, which would need the host to know the media type of wasm. */
async function compile(): Promise<void> {
  download = new AbortController();
  compiled = await fetch(address, { signal: download.signal })
    .then(async (reply) => WebAssembly.compile(await reply.arrayBuffer()))
    .catch(() => compiled);
}

/** The binary is in the middle of a call and cannot await, so a part that has not come blocks the thread. */
export function linkRest(starter: WebAssembly.Exports): WebAssembly.Instance {
  try {
    return new WebAssembly.Instance((compiled ??= new WebAssembly.Module(fetchBlocking())), { starter });
  } catch (error) {
    dispatchEvent(new Event("restfailed"));
    throw error;
  }
}

function fetchBlocking(): Uint8Array<ArrayBuffer> {
  // A download that this thread cannot read on would hold the browser's cache entry, for 20 s in Chromium.
  download?.abort();
  const request = new XMLHttpRequest();
  request.open("GET", address, false);
  // A page may block only for text. In this encoding the low byte of each character is the file's.
  if (isPage) request.overrideMimeType("text/plain; charset=x-user-defined");
  else request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw new Error(`${address} could not be loaded: HTTP ${request.status}`);
  if (!isPage) return new Uint8Array(request.response as ArrayBuffer);
  const text = request.responseText;
  return new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
}
