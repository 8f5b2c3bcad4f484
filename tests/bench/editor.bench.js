// Typing in a long script, and completion among many tables.

import { expect } from "@playwright/test";
import { showCodeMirror } from "./lib/code-mirror.js";
import { median, shared } from "./lib/figures.js";
import { mainThreadClock, onFake } from "./lib/page.js";

const statement = (n) =>
  `-- Step ${n}\nSELECT id, sum(total) AS total_${n}\nFROM archive.snapshot_00001\nWHERE day = @day AND note <> 'a;b'\nGROUP BY id;\n`;
const SCRIPT = Array.from({ length: 2000 }, (_, n) => statement(n)).join("");
const TYPED = "SELECT customer, count(*) AS orders FROM sales.orders GROUP BY customer; ";

/** The main thread's processor time for each key, with layout and paint, at the end of the script. */
async function timeKeys(page) {
  await page.keyboard.type(TYPED, { delay: 60 });
  // The parser has reached the end once a keyword there is highlighted.
  await expect(page.locator(".cm-line").last().getByText("SELECT", { exact: true })).toBeVisible({ timeout: 60_000 });
  const busy = await mainThreadClock(page);
  const before = await busy();
  await page.keyboard.type(TYPED, { delay: 60 });
  return ((await busy()) - before) / TYPED.length;
}

/** Ours also saves, completes and estimates. */
const ourTyping = (tools) =>
  tools.withPage(async (page) => {
    const { app } = await onFake(page, tools, "bigquery");
    await page.getByLabel("SQL file").setInputFiles({ name: "long.sql", mimeType: "text/plain", buffer: Buffer.from(SCRIPT) });
    await expect(app.editor).toContainText("Step 0");
    await app.editor.press("ControlOrMeta+End");
    const ms = await timeKeys(page);
    const describe = (it) => ({ width: it.offsetWidth, height: it.offsetHeight, font: getComputedStyle(it).font });
    return { ms, pane: await page.locator(".cm-scroller").evaluate(describe) };
  });

const typing = shared(async (tools) => {
  const { ms, pane } = await ourTyping(tools);
  const inCodeMirror = (kind) =>
    tools.withPage(async (page) => {
      await showCodeMirror(page, kind, SCRIPT, pane);
      return timeKeys(page);
    });
  return { ours: ms, bare: await inCodeMirror("bare"), stock: await inCodeMirror("stock") };
});

/** The median time from a key to the list that answers it. */
const completion = (tools) =>
  tools.withPage(async (page) => {
    const { app } = await onFake(page, tools, "bigquery", { archived_tables: 50_000 });
    await app.write("SELECT * FROM archive.snapshot_4999");
    await expect(async () => {
      await page.keyboard.press("Control+Space");
      await expect(page.getByRole("option", { name: "snapshot_49999" })).toBeVisible({ timeout: 4000 });
    }).toPass({ timeout: 120_000 });

    const times = [];
    for (const digit of "123456789") {
      await app.write(`SELECT * FROM shot_4${digit}`);
      await page.evaluate((wanted) => {
        window.answered = new Promise((resolve) => {
          let pressed;
          document.addEventListener("keydown", () => (pressed = performance.now()), { capture: true, once: true });
          new MutationObserver(() => {
            if (document.querySelector(".cm-completionLabel")?.textContent === wanted) resolve(performance.now() - pressed);
          }).observe(document.body, { childList: true, subtree: true });
        });
      }, `snapshot_4${digit}700`);
      await page.keyboard.press("7");
      times.push(await page.evaluate(() => window.answered));
    }
    return median(times);
  });

export const rows = [
  {
    name: "Typing in a 10,000-line script, per key",
    unit: "ms",
    target: { times: 1 / 1.2 },
    ours: typing("ours"),
    peer: { name: "a bare CodeMirror with SQL highlighting", measure: typing("bare") },
  },
  {
    name: "Typing in a 10,000-line script, per key",
    unit: "ms",
    ours: typing("ours"),
    peer: { name: "CodeMirror with line numbers, undo and keyword completion", measure: typing("stock") },
  },
  { name: "Completion among 50,000 tables", unit: "ms", target: { atMost: 50 }, ours: completion },
];
