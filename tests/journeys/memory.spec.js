// A page that stays open all day does not grow.

import { launchOptions } from "../../scripts/browser.js";
import { EXPOSE_GC, measureMemory } from "../support/memory.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

test.use({ launchOptions: { ...launchOptions, args: [...launchOptions.args, EXPOSE_GC] } });

/** Runs queries `from` to `to`, on Local and Warehouse in turn. It acts inside the page, for speed. */
async function runQueries(app, from, to) {
  const controls = [app.editor, app.connection, app.runButton];
  const [editor, connection, run] = await Promise.all(controls.map((control) => control.elementHandle()));
  await app.page.evaluate(
    async ({ editor, connection, run, from, to }) => {
      let onChange;
      const observer = new MutationObserver(() => onChange?.());
      observer.observe(document.body, { subtree: true, childList: true, characterData: true });
      const until = async (isDone) => {
        while (!isDone()) await new Promise((resolve) => (onChange = resolve));
      };
      const text = (selector) => document.querySelector(selector)?.textContent;
      for (let n = from; n < to; n++) {
        const [name, sql] = n % 2
          ? ["Warehouse", `SELECT 1 -- fake: queue_ms=0 run_ms=0 rows=50 first=${n}`]
          : ["Local", `SELECT range AS n, md5(n::TEXT) AS label FROM range(${n}, ${n + 2000})`];
        connection.value = name;
        connection.dispatchEvent(new Event("change", { bubbles: true }));
        editor.dispatchEvent(new KeyboardEvent("keydown", { key: "a", ctrlKey: true }));
        const clipboardData = new DataTransfer();
        clipboardData.setData("text/plain", sql);
        editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
        await until(() => editor.textContent === sql);
        run.click();
        await until(() => text("[role=gridcell]") === String(n) && text("[role=status]").startsWith("Completed"));
      }
      observer.disconnect();
    },
    { editor, connection, run, from, to },
  );
}

/** What is redrawn between a collection and the count would pass for a leak, so it waits for two alike. */
async function settledMemory(app) {
  let memory = await measureMemory(app);
  await expect(async () => {
    const before = memory;
    await app.page.waitForTimeout(500);
    memory = await measureMemory(app);
    expect(memory.nodes).toBe(before.nodes);
  }).toPass({ timeout: 60_000 });
  return memory;
}

/**
 * What each measure may gain in 350 queries. Every job leaves its record, of about 2 kB, and the
 * worker's memory grows in steps of 4 MiB. Their rows alone would take 15 MB.
 */
const SLACK = {
  nodes: 50,
  listeners: 10,
  pageHeap: 1.5e6,
  workerHeap: 0.5e6,
  duckdbHeap: 0.5e6,
  pageWasm: 1.5e6,
  workerWasm: 5e6,
  duckdbWasm: 0,
};

test("500 queries leave memory flat", async ({ page, site }) => {
  test.slow();
  site.bigquery("Warehouse");
  const app = await Workbench.open(page, site, { sql: "" });
  // By now the page keeps as many results as it ever will.
  await runQueries(app, 0, 150);
  const early = await settledMemory(app);
  await runQueries(app, 150, 500);
  await expect(page.getByText(/^500 jobs ·/)).toBeVisible();
  const late = await settledMemory(app);
  for (const [measure, slack] of Object.entries(SLACK)) {
    expect.soft(late[measure] - early[measure], measure).toBeLessThanOrEqual(slack);
  }
});
