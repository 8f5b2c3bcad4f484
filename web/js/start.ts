import { launchEarly } from "./launch";
import { runBinary } from "./lib/binary";

launchEarly();
await runBinary("page");
