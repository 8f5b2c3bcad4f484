// Panes, themes and small screens.

import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

test("panes resize by pointer and keyboard, collapse, and are remembered with the theme", async ({ page, site }) => {
  const app = await Workbench.open(page, site);
  const jobs = page.getByRole("complementary", { name: "Jobs" });
  const divider = page.getByRole("separator", { name: "Jobs pane size" });
  const { x, y } = await divider.boundingBox();
  await page.mouse.move(x + 3, y + 200);
  await page.mouse.down();
  await page.mouse.move(x + 103, y + 200);
  await page.mouse.up();
  await divider.press("ArrowLeft");
  await app.button("Output pane").click();
  await app.choose("Theme", "Dark");

  await app.reload();
  await expect(jobs).toHaveCSS("width", `${272 + 100 - 24}px`);
  await expect(page.getByRole("region", { name: "Output" })).toBeHidden();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
  await app.runButton.click();
  await expect(app.status).toBeVisible();
});

test("a phone can run a query and open it from the history", async ({ page, site }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  site.bigquery("Warehouse");
  const app = await Workbench.start(page, site, "Warehouse", "SELECT 1 -- fake: rows=3");
  await expect(app.cell("row 0")).toBeInViewport();
  for (const control of [app.status, app.connection, app.estimate, app.button("Workspace")]) {
    await expect(control).toBeInViewport({ ratio: 0.99 });
  }
  await app.button("New tab").click();
  await app.button("Jobs pane").click();
  await app.history.click();
  await expect(app.history).toBeHidden();
  await expect(app.cell("row 0")).toBeInViewport();
});

test("at 1024 px a long name leaves the status in sight, and Details the active tab", async ({ page, site }) => {
  const name = "The production lakehouse of the finance department in Frankfurt (2)";
  site.dremio(name);
  await page.setViewportSize({ width: 1024, height: 720 });
  const app = await Workbench.open(page, site, { connection: name, sql: "" });
  await app.button("New tab").click({ clickCount: 3 });
  await app.run("SELECT 1");
  await app.button("Details").click();
  await expect(app.details).toBeVisible();
  await expect(app.status.getByText("Completed")).toBeInViewport({ ratio: 0.99 });
  await expect(app.tabs.last()).toBeInViewport({ ratio: 0.99 });
});
