// The mouse is never needed, and the link carries no credential and runs nothing by itself.

import { command, result, results, text, underlined, value } from "../../support/editor.js";
import { Workbench } from "../../support/workbench.js";
import { expect, test } from "../fixtures.js";

test.use({ permissions: ["clipboard-read", "clipboard-write"] });

const INCIDENT = `CREATE OR REPLACE TEMP TABLE incident_orders AS
  FROM (VALUES (1, 'O''Brien', 40), (2, 'O''Brien', 2), (3, 'Smith', 7)) AS t(id, customer, total);
SELECT 'orders: ' || count(*) AS n FROM incident_orders WHERE customer = @customer;
INSERT INTO incident_orders VALUES (4, @customer, 100);
/* 🔥 paged at 2 a.m.; sum it up */ SELECT 'sum: ' || sum(totl) FROM incident_orders WHERE customer = @customer;
DELETE FROM incident_orders WHERE id = 3;
SELECT 'left: ' || count(*) FROM incident_orders;
`;

test("a failing script is found, fixed and shared by keyboard alone", async ({ page, site, context }) => {
  const app = await Workbench.open(page, site, { sql: INCIDENT });
  const press = (keys) => page.keyboard.press(keys);
  await expect(value(page, "customer")).toBeVisible();
  await press("ControlOrMeta+Enter");
  await expect(value(page, "customer")).toBeFocused();
  await page.keyboard.type("Smith");
  await press("ControlOrMeta+Enter");
  await app.expectStatus("Failed");
  await press("Alt+w");
  await expect(app.tabs).toHaveCount(1);
  await app.reload();

  await press("Alt+h");
  await expect(page.getByRole("searchbox", { name: "Search history" })).toBeFocused();
  await page.keyboard.type("incident_orders");
  await expect(app.history).toHaveCount(1);
  await press("ArrowDown");
  await press("Enter");
  await expect(value(page, "customer")).toHaveValue("Smith");
  await press("Alt+p");
  await expect(value(page, "customer")).toBeFocused();
  await press("ControlOrMeta+a");
  await page.keyboard.type("O'Brien");
  await press("ControlOrMeta+Enter");

  await expect(app.editor).toBeFocused();
  await app.expectStatus("Failed");
  await expect(app.alert).toContainText("stopped at statement 4 of 6");
  await expect(results(page)).toHaveCount(4);
  await expect.poll(() => underlined(page)).toBe("totl");
  await press("Alt+k");
  await press("Alt+k");
  await expect(app.cell("orders: 2")).toBeVisible();

  for (const key of ["ArrowRight", "ArrowRight", "ArrowRight", "a"]) await press(key);
  await expect.poll(() => underlined(page)).toBe("");
  await press("ControlOrMeta+Alt+Enter");
  await expect(app.cell("left: 3")).toBeVisible();
  await expect(results(page)).toHaveCount(6);
  await press("Alt+k");
  await press("Alt+k");
  await expect(result(page, 4)).toHaveAttribute("aria-selected", "true");
  await expect(app.cell("sum: 142")).toBeVisible();
  await press("Alt+i");
  await expect(app.fact("Rows returned")).toHaveText("1");

  await command(page, "Copy link");
  await expect(page.getByText("Link copied")).toBeVisible();
  const link = await page.evaluate(() => navigator.clipboard.readText());
  const fixed = INCIDENT.replace("totl", "total");
  expect(Object.fromEntries(new URLSearchParams(new URL(link).hash.slice(1)))).toEqual({ connection: "Local", state: expect.stringContaining("incident_orders"), sql: fixed });
  const colleague = new Workbench(await context.newPage());
  await colleague.page.goto(link);
  await expect.poll(() => text(colleague)).toBe(fixed);
  await expect(colleague.history).toHaveCount(3);
  await expect(colleague.status).toBeHidden();
});
