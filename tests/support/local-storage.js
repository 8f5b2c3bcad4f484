// Local under strain: scans that stay open, a small quota, and a DuckDB that dies at a chosen write.

import { chromium, expect } from "@playwright/test";
import { launchOptions } from "../../scripts/browser.js";

export const ENDLESS_SCAN = "SELECT count(*) FROM birdstrikes a, birdstrikes b, range(1000000) WHERE random() > a.cost_total";

/** A browser that keeps its files on disk, where it counts the quota in another way than in memory. */
export const launchOn = (profile, args = [], options = {}) =>
  chromium.launchPersistentContext(profile, { ...launchOptions, args: [...launchOptions.args, ...args], serviceWorkers: "block", ...options });

let submitted = 0;

/** Submits `sql` under a mark of its own, and waits until that job is the one that is shown. */
export async function begin(app, sql) {
  const mark = `/*${++submitted}*/`;
  await app.submit(sql.replace(/^\w+/, `$& ${mark}`));
  await expect(app.submittedSql).toContainText(mark);
}

export const ENDED = /^(Completed|Failed to confirm|Failed|Canceled)/;

/** How the shown job ended. */
export async function outcome(app) {
  await expect(app.status).toHaveText(ENDED);
  return (await app.status.textContent()).match(ENDED)[0];
}

export async function attempt(app, sql) {
  await begin(app, sql);
  return outcome(app);
}

/** Runs statements that must complete with no warning. */
export async function complete(app, sql) {
  const ended = await attempt(app, sql);
  expect([ended, ...(await app.page.locator(".job-notices .error, .job-notices .warning").allTextContents())], sql).toEqual(["Completed"]);
}

/** The one value that a query gives. */
export async function valueOf(app, query) {
  await complete(app, query);
  const cell = app.grid.getByRole("gridcell").first();
  await expect(cell).not.toBeEmpty();
  return cell.textContent();
}

export async function holdScan(app) {
  await begin(app, ENDLESS_SCAN);
  await app.expectStatus("Running");
}

/** It holds while `page` is open. */
export async function limitQuota(page, site, quotaSize) {
  const session = await page.context().newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", { origin: new URL(site.url).origin, quotaSize });
}

/** The bytes of the site's files that the browser counts against the quota. */
export async function storedBytes(page, site) {
  const session = await page.context().newCDPSession(page);
  const { usageBreakdown } = await session.send("Storage.getUsageAndQuota", { origin: new URL(site.url).origin });
  return usageBreakdown.find(({ storageType }) => storageType === "file_systems").usage;
}

export const duckdbOf = (page) => page.workers().findLast((worker) => worker.url().includes("duckdb-worker"));

/**
 * Lets DuckDB change its files `count` more times. At the next change it is as good as dead: it
 * gets halfway if that appends, says "hanging" in the console, and changes and answers nothing more.
 */
export function hangAfter(worker, count) {
  return worker.evaluate((left) => {
    const changes = [
      [FileSystemSyncAccessHandle, ["write", "truncate"]],
      [FileSystemFileHandle, ["move"]],
      [FileSystemDirectoryHandle, ["removeEntry"]],
    ];
    for (const [{ prototype }, names] of changes) {
      for (const name of names) {
        const change = prototype[name];
        prototype[name] = function (bytes, place) {
          if (left-- > 0) return change.apply(this, arguments);
          if (left < -1) return bytes.length;
          if (name === "write" && place.at === this.getSize()) change.call(this, bytes.subarray(0, bytes.length / 2), place);
          console.info("hanging");
          globalThis.postMessage = () => {};
          return bytes.length;
        };
      }
    }
  }, count);
}
