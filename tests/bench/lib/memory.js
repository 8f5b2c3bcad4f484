// The memory of a page and all its workers, which a page can ask for only if it is isolated.

import { serveSite } from "../../../scripts/site.js";

const headers = { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" };

/** Gives `use` a page, and a site with these options on which `megabytes` works. */
export async function withMeasuredPage({ withPage }, options, use) {
  const site = await serveSite({ config: {}, ...options, headers });
  const args = ["--enable-blink-features=ForceEagerMeasureMemory"];
  return withPage((page) => use(page, site), { args }).finally(() => site.close());
}

/** What is in use after a garbage collection. Wasm memory never shrinks, so for that it is the peak. */
export const megabytes = (page) => page.evaluate(async () => (await performance.measureUserAgentSpecificMemory()).bytes / 1e6);
