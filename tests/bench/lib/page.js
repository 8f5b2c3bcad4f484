// Timing what a user does in the page.

import { expect } from "@playwright/test";
import { Workbench } from "../../support/workbench.js";

/**
 * Acts on `control`, and gives when that was and when the outcome had been painted, in epoch
 * milliseconds. The outcome is there once each selector of `outcome` finds text that matches its
 * pattern. The action is a click or, with `typed`, that text and Enter, or that option of a list.
 */
export const actAndWatch = (control, outcome, typed) =>
  control.evaluate(
    async (element, { wanted, text }) => {
      const now = () => performance.timeOrigin + performance.now();
      const shows = ([selector, pattern]) => {
        const found = document.querySelector(selector);
        return found && pattern.test(found.textContent);
      };
      if (wanted.every(shows)) throw new Error("The outcome is there before the action.");
      const shown = Promise.withResolvers();
      const observer = new MutationObserver(() => {
        const alert = document.querySelector("[role=alert]")?.textContent;
        if (alert) shown.reject(new Error(alert));
        if (wanted.every(shows)) shown.resolve();
      });
      observer.observe(document.body, { subtree: true, childList: true, characterData: true, attributes: true });
      const timeout = setTimeout(() => shown.reject(new Error(`Never shown: ${wanted}`)), 200_000);

      const acted = now();
      if (text === undefined) element.click();
      else if (element instanceof HTMLSelectElement) {
        element.value = [...element.options].find((option) => option.text === text).value;
        element.dispatchEvent(new Event("change", { bubbles: true }));
      } else {
        element.value = text;
        element.dispatchEvent(new Event("input", { bubbles: true }));
        element.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
      }
      await shown.promise.finally(() => (observer.disconnect(), clearTimeout(timeout)));
      // A task queued from within a frame runs once that frame is painted.
      await new Promise(requestAnimationFrame);
      await new Promise((resolve) => setTimeout(resolve));
      return { acted, painted: now() };
    },
    { wanted: Object.entries(outcome), text: typed },
  );

/** The milliseconds from the action until its outcome has been painted. */
export async function timeToPaint(control, outcome, typed) {
  const { acted, painted } = await actAndWatch(control, outcome, typed);
  return painted - acted;
}

/** The outcome that all `rows` are in memory. */
export const allLoaded = (rows) => ({
  ".result-coverage": new RegExp(`^${rows.toLocaleString("en")} rows? · `),
  "[role=gridcell]": /./,
});

/** The page on Local, with DuckDB running. */
export async function warmLocal(page, site) {
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  await timeToPaint(app.runButton, allLoaded(1));
  return app;
}

/** Runs `sql`, whose `mark` tells it from the job before, until all its `rows` are in memory. */
export async function loadMarked(app, sql, mark, rows) {
  await app.submit(sql);
  await expect(app.submittedSql).toContainText(mark);
  await expect(app.status).toHaveText(/^Completed/, { timeout: 120_000 });
  await expect(app.page.locator(".result-coverage")).toHaveText(allLoaded(rows)[".result-coverage"]);
}

/** The page on a connection to a new fake. Dremio is behind the site's proxy, as it has to be. */
export async function onFake(page, { site, fakes }, kind, settings = {}) {
  const fake = fakes.create(kind);
  await fake.settings(settings);
  const [name, isBigQuery] = [fake.url.split("/").at(-1), kind === "bigquery"];
  site.proxies[`/${name}`] = fake.url;
  site.config.connections = [
    {
      name,
      engine: isBigQuery ? "bigquery" : "dremio",
      url: isBigQuery ? fake.url : `/${name}`,
      project: kind === "dremio" ? undefined : "p1",
      auth: "none",
    },
  ];
  const app = await Workbench.open(page, site, { connection: name, sql: "" });
  await expect(app.connection).toHaveValue(name);
  return { app, fake };
}

/** The time from a press of the dialog's `button` until the load that it starts has completed. */
export async function timeLoad(dialog, button, table = "loaded") {
  await dialog.getByRole("textbox", { name: "Table name" }).fill(table);
  const press = dialog.getByRole("button", { name: button, exact: true });
  await press.click({ trial: true, timeout: 120_000 });
  return timeToPaint(press, {
    '[aria-label="Submitted SQL"]': new RegExp(`as ${table}$`),
    '[aria-label="Job status"]': /^Completed/,
  });
}

/** The time from choosing `format` until the browser has the file, and the download. */
export async function timeExport(app, format) {
  await app.button("Export").click();
  const item = app.page.getByRole("menuitem", { name: format, exact: true });
  await item.waitFor();
  const started = app.page.waitForEvent("download", { timeout: 300_000 });
  const began = await item.evaluate((element) => (element.click(), Date.now()));
  const download = await started;
  return { ms: Date.now() - began, download };
}

/** Gives a function that reads the main thread's processor time, in milliseconds. */
export async function mainThreadClock(page) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  return async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return metrics.find(({ name }) => name === "TaskDuration").value * 1000;
  };
}
