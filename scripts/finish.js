// Trunk's last step, on the site before it becomes dist/.

import { addExtensions, REPOSITORY } from "./extensions.js";
import { addServiceWorker } from "./release.js";

const { TRUNK_STAGING_DIR: site, JOBDECK_EXTENSIONS: repository = REPOSITORY } = process.env;

if (repository !== "none") {
  const warning = await addExtensions(`${site}/bundles`, repository.replace(/\/$/, ""), "target/extensions");
  if (warning) console.warn(warning);
}
addServiceWorker(site);
// A look-up of the repository's name that hangs would keep the process alive.
process.exit();
