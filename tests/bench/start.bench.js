// What the first load weighs, and how soon the smallest query is answered.

import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { brotli } from "../../scripts/release.js";
import { Workbench } from "../support/workbench.js";
import { median } from "./lib/figures.js";
import { timeToPaint, warmLocal } from "./lib/page.js";

/** What the page itself fetches. The worker loads alongside, and the editor does not wait for it. */
const firstLoad = ({ site, withPage }) =>
  withPage(async (page) => {
    // Highlighting and completion come later, so they are held back to show that typing works without.
    await page.route("**/editor-extras*", () => {});
    const app = await Workbench.open(page, site);
    await app.write("SELECT 1");
    await expect(app.editor).toHaveText("SELECT 1");
    const addresses = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
    const files = new Set(["index.html", ...addresses.map((address) => address.slice(site.url.length))]);
    return [...files].reduce((bytes, file) => bytes + brotli(readFileSync(`dist/${file}`)).length, 0) / 1000;
  });

/** Each query selects another number, so that its cell cannot be taken for the one before. */
const smallestQuery = ({ site, withPage }) =>
  withPage(async (page) => {
    const app = await warmLocal(page, site);
    const times = [];
    for (let number = 2; number < 23; number++) {
      await app.write(`SELECT ${number}`);
      await page.waitForTimeout(400);
      times.push(await timeToPaint(app.runButton, { "[role=gridcell]": new RegExp(`^${number}$`) }));
    }
    return median(times);
  });

export const rows = [
  { name: "Transferred before the editor takes input", unit: "kB", target: { atMost: 700 }, ours: firstLoad },
  { name: "`SELECT 1` on a warm Local", unit: "ms", target: { atMost: 33.4 }, ours: smallestQuery },
];
