import { launchEarly } from "./launch";
import { runBinary } from "./lib/binary";
import { keepOffline } from "./lib/offline";

launchEarly();
await runBinary("../page.js", "../page_bg.wasm");
void keepOffline();
