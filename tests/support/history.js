import { expect } from "@playwright/test";

/** Copies the one stored job, `SELECT 1`, until there are `count`. The copies read `SELECT n1x` and so on. */
export async function multiplyHistory(app, count) {
  await expect.poll(() => app.stored()).toContain("succeeded");
  await app.page.evaluate(async (total) => {
    const opening = indexedDB.open("jobdeck");
    await new Promise((resolve) => opening.addEventListener("success", resolve));
    const jobs = opening.result.transaction("jobs", "readwrite").objectStore("jobs");
    const [keys, values] = [jobs.getAllKeys(), jobs.getAll()];
    values.addEventListener("success", () => {
      for (let n = 1; n < total; n++) {
        const key = `f${String(n).padStart(26, "0")}`;
        jobs.put(values.result[0].replace(keys.result[0], key).replace("SELECT 1", `SELECT n${n}x`), key);
      }
    });
    await new Promise((resolve) => jobs.transaction.addEventListener("complete", resolve));
  }, count);
}
