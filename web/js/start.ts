import { launchEarly } from "./launch";
import { runBinary } from "./lib/binary";
import { keepOffline } from "./lib/offline";
import { downloadRestSoon, loadStoredRest } from "./rest";

const splash = document.querySelector(".splash")!;
// The binary has stopped in the middle of a call, and cannot go on.
addEventListener("restfailed", () => {
  splash.querySelector("p")!.textContent = "A part of Jobdeck could not be loaded. Reload the page.";
  document.body.replaceChildren(splash);
  // A shortcut must not run SQL that nobody can see.
  addEventListener("keydown", (event) => event.stopImmediatePropagation(), true);
});

const workerLoaded = launchEarly();
await runBinary("../page.js", "../page_bg.wasm", loadStoredRest());
splash.remove();
// What can wait must not take the line from the worker.
await workerLoaded;
await downloadRestSoon();
void keepOffline();
