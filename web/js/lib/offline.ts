// The page's and the worker's side of web/offline/offline.ts.

const CHANNEL = "jobdeck offline";

/** Has the site kept for use without a network. Insecure origins and private windows cannot. */
export async function keepOffline(): Promise<void> {
  if (!("serviceWorker" in navigator)) return;
  new BroadcastChannel(CHANNEL).addEventListener("message", () => {
    void navigator.serviceWorker.ready.then(({ active }) => active?.postMessage("keep Local", []));
  });
  await navigator.serviceWorker.register("offline.js").catch(() => undefined);
}

/** DuckDB is large, so it is kept only for those who use it. A worker must ask through its page. */
export function keepLocalOffline(): void {
  // oxlint-disable-next-line unicorn/require-post-message-target-origin
  new BroadcastChannel(CHANNEL).postMessage(null);
}
