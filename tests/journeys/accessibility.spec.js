// Every screen passes axe-core in both themes, and the page works by keyboard and by ear.

import axe from "axe-core";
import { tour } from "../support/tour.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

// Colours are then never caught in the middle of a transition.
test.use({ reducedMotion: "reduce" });

/** What axe-core finds serious or critical in the menu or dialog on top, else on the page. */
async function violations(page, options) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  return page.evaluate(async (options) => {
    const scope = [...document.querySelectorAll("dialog[open], :popover-open")].at(-1) ?? document;
    const { violations } = await window.axe.run(scope, { resultTypes: ["violations"], ...options });
    const grave = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    return grave.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html.slice(0, 120)} ${node.failureSummary}`));
  }, options);
}

for (const [leg, walk] of tour) {
  test(`axe-core finds nothing serious in either theme: ${leg}`, async ({ page, site, errors }) => {
    errors.allow(/planted crash/);
    const found = [];
    await walk(page, site, async (stop) => {
      // The themes differ in colour alone.
      for (const [colorScheme, options] of [["dark", { runOnly: "color-contrast" }], ["light", {}]]) {
        await page.emulateMedia({ colorScheme });
        found.push(...(await violations(page, options)).map((text) => `${stop}, ${colorScheme}: ${text}`));
      }
    });
    expect(found).toEqual([]);
  });
}

test("Tab reaches every pane, and the focus always shows", async ({ page, site }) => {
  site.bigquery("Warehouse");
  const app = await Workbench.start(page, site, "Warehouse", "SELECT 1");
  await app.button("Inspector").click();
  await app.button("Details").click();
  await expect(app.details.getByText("Raw job JSON")).toBeVisible();
  await expect(page.getByRole("treeitem", { name: "sales" })).toBeVisible();
  await app.button("Commands").focus();

  const stops = [];
  for (;;) {
    // Escape lets Tab out of the editor.
    if (stops.at(-1)?.name === "SQL editor") await page.keyboard.press("Escape");
    await page.keyboard.press("Tab");
    const stop = await page.evaluate(async () => {
      const focused = document.activeElement;
      if (focused === document.body || focused.matches(".palette-button")) return undefined;
      const editor = focused.closest(".cm-editor");
      // The editor marks its focus a moment late.
      const isBehind = () => editor && editor.matches(".cm-focused") !== editor.matches(":focus-within");
      const look = async () => {
        do await new Promise(requestAnimationFrame);
        while (isBehind());
        const parts = [focused.parentElement, focused, ...focused.querySelectorAll("*")];
        const styles = parts.flatMap((part) => [getComputedStyle(part), getComputedStyle(part, "::after")]);
        return styles.map((style) => [style.outlineStyle, style.boxShadow, style.backgroundColor]).join();
      };
      focused.blur();
      const without = await look();
      focused.focus();
      return { name: focused.ariaLabel ?? focused.textContent.slice(0, 40), shows: (await look()) !== without };
    });
    if (!stop) break;
    stops.push(stop);
  }
  expect(stops.filter(({ shows }) => !shows)).toEqual([]);
  const landmarks = ["Connections", "Catalog", "Job history", "Run", "SQL editor", "Export", "Results", "Copy value", "Raw job JSON"];
  const names = stops.map(({ name }) => name);
  expect(landmarks.map((name) => names.lastIndexOf(name))).not.toContain(-1);
});

test("the focus goes back to where a dialog was asked for", async ({ page, site }) => {
  site.bigquery("Warehouse");
  const app = await Workbench.start(page, site, "Warehouse", "SELECT 1");
  const tree = page.getByRole("tree", { name: "Catalog" });
  await expect(tree.getByRole("treeitem", { name: "sales" })).toBeVisible();
  for (const [opener, keys, dialog] of [
    [app.button("Connections"), "Enter", "Connections"],
    [app.editor, "ControlOrMeta+k", "Commands"],
    [app.button("Tab actions"), "Enter ArrowDown Enter", "Save"],
    [app.grid, "Alt+ArrowDown ArrowDown ArrowDown Enter", "Filter city"],
    [tree, "Shift+F10 End Enter", "Create a dataset"],
  ]) {
    await opener.focus();
    for (const key of keys.split(" ")) await page.keyboard.press(key);
    await expect(app.dialog(dialog).locator(":focus")).toBeVisible();
    await page.keyboard.press("Escape");
    await expect(opener, dialog).toBeFocused();
  }
});

test("a job's changes are announced in a few words, also from another tab", async ({ page, site }) => {
  site.dremio("Lake");
  const app = await Workbench.open(page, site, { connection: "Lake", sql: "SELECT 1 -- fake: run_ms=1000" });
  const heard = await page.evaluateHandle(() => {
    const heard = [];
    const listen = () => {
      const status = document.querySelector("[role=status]")?.cloneNode(true);
      status?.querySelectorAll("[aria-hidden]").forEach((silent) => silent.remove());
      if (status && status.textContent !== heard.at(-1)) heard.push(status.textContent);
    };
    new MutationObserver(listen).observe(document.body, { subtree: true, childList: true, characterData: true });
    return heard;
  });
  await app.runButton.click();
  await app.expectStatus("Completed");
  expect((await heard.jsonValue()).join("|")).toMatch(/^Queued\|(Running\|)?Completed · [\d.]+ m?s$/);

  await app.submit("SELECT 2 -- fake: run_ms=2000");
  await page.keyboard.press("Alt+t");
  await expect(page.locator("[aria-live]", { hasText: "Job on Lake" })).toHaveText(/^Job on Lake: completed, after [\d.]+ s$/);
});
