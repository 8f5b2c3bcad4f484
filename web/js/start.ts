import { offerDraft } from "./draft";
import { launchEarly } from "./launch";
import { runBinary } from "./lib/binary";
import { keepOffline } from "./lib/offline";

launchEarly();
// A link or a sign-in has come for something else.
if (!location.hash) offerDraft();
await runBinary("../page.js", "../page_bg.wasm");
void keepOffline();
