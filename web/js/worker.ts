import { runBinary } from "./lib/binary";
import { downloadRestSoon, loadStoredRest } from "./rest";

// The page hears only of `error` events, and a trap may surface as a rejection instead.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  reportError(event.reason);
});

// After a trap the binary's memory cannot be trusted. Closing also frees its locks.
addEventListener("error", () => close());

const held: unknown[] = [];
const hold = (event: MessageEvent) => held.push(event.data);
addEventListener("message", hold);

void runBinary("../worker.js", "../worker_bg.wasm", loadStoredRest()).then(() => {
  removeEventListener("message", hold);
  for (const data of held.splice(0)) dispatchEvent(new MessageEvent("message", { data }));
  return downloadRestSoon();
});
