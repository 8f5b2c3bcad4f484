import { defineConfig } from "@playwright/test";
import { launchOptions } from "../scripts/browser.js";

export default defineConfig({
  outputDir: "../test-results",
  fullyParallel: true,
  // Journeys wait as much as they work, so one for each core is quicker than the default half.
  workers: "100%",
  forbidOnly: Boolean(process.env.CI),
  timeout: 240_000,
  expect: { timeout: 45_000 },
  reporter: "list",
  use: {
    launchOptions,
    viewport: { width: 1440, height: 900 },
    screenshot: "only-on-failure",
    // Storing the site for offline use would double each test's downloads. Its own tests allow it.
    serviceWorkers: "block",
  },
  projects: [
    { name: "journeys", testDir: "journeys" },
    // The servers need the other cores.
    { name: "engines", testDir: "engines", workers: 1 },
    { name: "store-workspace", testDir: "workspaces", testMatch: "store.js" },
  ],
});
