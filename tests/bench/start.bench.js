// What the first load weighs, and how soon the smallest query is answered.

import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { brotli } from "../../scripts/release.js";
import { Workbench } from "../support/workbench.js";
import { median } from "./lib/figures.js";
import { timeToPaint, warmLocal } from "./lib/page.js";

const kilobytes = (files) => [...new Set(files)].reduce((bytes, file) => bytes + brotli(readFileSync(`dist/${file}`)).length, 0) / 1000;

/** What a first visit must fetch until `isReady`. The files that match `withheld` never arrive. */
const transferred = (withheld, isReady) => ({ site, withPage }) =>
  withPage(async (page) => {
    const files = [];
    await page.context().route("**", (route) => {
      const file = route.request().url().slice(site.url.length) || "index.html";
      if (withheld.test(file)) return;
      if (file !== "config.json") files.push(file);
      return route.continue();
    });
    await page.goto(site.url, { waitUntil: "commit" });
    await isReady(page);
    return kilobytes(files);
  });

async function takesInput(page) {
  await page.getByRole("textbox").pressSequentially("SELECT 1");
  await expect(page.getByRole("textbox")).toHaveText("SELECT 1");
}

const canSubmit = (page) => new Workbench(page).runButton.waitFor();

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
  { name: "Transferred before the editor takes input", unit: "kB", target: { atMost: 700 }, ours: transferred(/\.wasm$/, takesInput) },
  { name: "Transferred before a job can be submitted", unit: "kB", ours: transferred(/duckdb-|birdstrikes|^offline/, canSubmit) },
  { name: "`SELECT 1` on a warm Local", unit: "ms", target: { atMost: 33.4 }, ours: smallestQuery },
];
