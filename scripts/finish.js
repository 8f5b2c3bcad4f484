// Trunk's last step, on the site before it becomes dist/.

import { minifyGlue, optimiseBinaries, splitBinaries } from "./binaries.js";
import { addExtensions, REPOSITORY } from "./extensions.js";
import { addServiceWorker } from "./release.js";

const { TRUNK_STAGING_DIR: site, TRUNK_PROFILE: profile, JOBDECK_EXTENSIONS: repository = REPOSITORY } = process.env;

await splitBinaries(site, profile);
if (profile === "release") await Promise.all([optimiseBinaries(site), minifyGlue(site)]);
if (repository !== "none") {
  const warning = await addExtensions(`${site}/bundles`, repository.replace(/\/$/, ""), "target/extensions");
  if (warning) console.warn(warning);
}
addServiceWorker(site);
// A look-up of the repository's name that hangs would keep the process alive.
process.exit();
