import { expect } from "@playwright/test";
import { Catalog } from "../support/catalog.js";

const TWO_FRAMES = 33;

/** The mean time from a change of the search box until the page holds the answer. */
async function searchTime({ site, fakes, withPage }) {
  const warehouse = fakes.create("bigquery");
  await warehouse.settings({ archived_tables: 50_000 });
  site.config.connections = [{ name: "Warehouse", engine: "bigquery", url: warehouse.url, project: "p1", auth: "none" }];
  return withPage(async (page) => {
    const catalog = await Catalog.open(page, site, "Warehouse");
    await catalog.search.fill("snapshot");
    await expect(catalog.matches).toContainText(/^50,000 found(?! so far)/, { timeout: 120_000 });
    return catalog.search.evaluate(async (box, matches) => {
      // Each has another count of matches than the one before, from none to nearly all.
      const searches = ["snapshot_4", "snapshot_49999", "s", "zebra", "archive 123", "events", "0", "shot_012"];
      let total = 0;
      for (const text of searches) {
        await new Promise((resolve) => setTimeout(resolve, 100));
        const answered = Promise.withResolvers();
        const observer = new MutationObserver(answered.resolve);
        observer.observe(matches, { subtree: true, characterData: true, childList: true });
        const start = performance.now();
        box.value = text;
        box.dispatchEvent(new Event("input", { bubbles: true }));
        await answered.promise;
        total += performance.now() - start;
        observer.disconnect();
      }
      return total / searches.length;
    }, await catalog.matches.elementHandle());
  });
}

export const rows = [
  { name: "Catalog search over 50,000 tables", unit: "ms", target: { atMost: TWO_FRAMES }, ours: searchTime },
];
