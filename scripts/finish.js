// Trunk's last step, on the site before it becomes dist/.

import { addServiceWorker } from "./release.js";

addServiceWorker(process.env.TRUNK_STAGING_DIR);
