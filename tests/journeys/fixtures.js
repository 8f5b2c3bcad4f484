// What every journey gets. Each test has a site and fake servers of its own:
//
//   test("…", async ({ page, site }) => {
//     const warehouse = site.bigquery("Warehouse", { auth: "token" });
//     await warehouse.addToken("secret");
//     await page.goto(site.url);
//   });
//
// `site.config` is its config.json. An error in any page or worker fails the test, unless the
// test expects it: `errors.allow(/pattern/)`.

import { test as base, expect } from "@playwright/test";
import { serveSite } from "../../scripts/site.js";
import { startFakes } from "../support/fakes.js";

export { expect };

export const test = base.extend({
  fakes: [
    async ({}, use) => {
      const fakes = await startFakes();
      await use(fakes);
      fakes.stop();
    },
    { scope: "worker" },
  ],

  site: async ({ fakes }, use) => {
    // Every journey thus shows that the site works under a path prefix.
    const site = await serveSite({ prefix: "/tools/jobdeck/", config: { connections: [] } });

    /** Puts `server` behind the site's proxy, and gives the `url` for a connection to it. */
    const proxy = (server) => {
      const path = `/engine-${Object.keys(site.proxies).length}`;
      site.proxies[path] = server;
      return path;
    };

    /** Adds a connection to a new fake and gives the fake. `direct` leaves out the proxy. */
    const connect =
      (kind, defaults) =>
      (name, { direct = defaults.engine === "bigquery", ...settings } = {}) => {
        const fake = fakes.create(kind);
        const url = direct ? fake.url : proxy(fake.url);
        site.config.connections.push({ name, url, auth: "none", ...defaults, ...settings });
        return fake;
      };

    await use(
      Object.assign(site, {
        proxy,
        bigquery: connect("bigquery", { engine: "bigquery", project: "p1" }),
        dremio: connect("dremio", { engine: "dremio" }),
        dremioCloud: connect("dremio-cloud", { engine: "dremio", project: "p1" }),
        trino: connect("trino", { engine: "trino" }),
      }),
    );
    await site.close();
  },

  errors: [
    async ({ context, site }, use) => {
      const seen = [];
      const allowed = [];
      context.on("weberror", (error) => seen.push(String(error.error().stack ?? error.error())));
      context.on("console", (message) => {
        const { url } = message.location();
        // The browser itself logs each call that an engine refuses, which is no fault of ours.
        const fromEngine = message.text().startsWith("Failed to load resource") && !url.startsWith(site.url);
        if (message.type() === "error" && !fromEngine) seen.push(`${message.text()} (${url})`);
      });
      await use({ allow: (pattern) => allowed.push(pattern) });
      const unexpected = seen.filter((text) => !allowed.some((pattern) => pattern.test(text)));
      expect(unexpected, "errors in the browser").toEqual([]);
    },
    { auto: true },
  ],
});
