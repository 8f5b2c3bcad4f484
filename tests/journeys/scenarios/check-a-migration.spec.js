// Both planted faults are found, and a side that was cut is never reported as equal.

import { readFile } from "node:fs/promises";
import { Workbench } from "../../support/workbench.js";
import { expect, test } from "../fixtures.js";

const ORDERS = 400_000;
const orders = () =>
  Array.from({ length: ORDERS }, (_, id) => ({ id, amount: `${id}.5`, note: id % 400 ? "paid" : null }));

/** The old query's result, in Dremio's wire format. Order 5 occurs twice. */
const before = () => ({
  schema: [
    { name: "order_id", type: { name: "BIGINT" } },
    { name: "amount", type: { name: "DECIMAL", precision: 12, scale: 2 } },
    { name: "note", type: { name: "VARCHAR" } },
  ],
  rows: orders()
    .flatMap((order) => (order.id === 5 ? [order, order] : [order]))
    .map(({ id, amount, note }) => ({ order_id: id, amount: Number(amount), ...(note && { note }) })),
});

/** Its port, in BigQuery's: in another order, without order 1, and with two faults. */
const after = () => ({
  schema: [
    { name: "ORDER_ID", type: "INTEGER" },
    { name: "amount", type: "NUMERIC" },
    { name: "remark", type: "STRING" },
  ],
  rows: orders()
    .filter(({ id }) => id !== 1)
    .toReversed()
    .map(({ id, amount, note }) => ({
      f: [String(id), id === 333_333 ? "333333.500000001" : amount, note ?? ""].map((v) => ({ v })),
    })),
});

/** Runs a query on Lake and then one on Warehouse, and opens the dialog that compares them. */
async function runBoth(page, site, lake, warehouse) {
  const app = await Workbench.start(page, site, "Lake", lake);
  await expect(app.grid).toBeVisible();
  await app.connection.selectOption("Warehouse");
  await app.run(warehouse);
  await expect(app.submittedSql).toContainText("new");
  await app.button("Compare").click();
  return { app, dialog: app.dialog("Compare two results"), verdict: page.getByRole("status", { name: "Verdict" }) };
}

test("the faults among 400,000 rows a side are found, shown in the grid and exported", async ({ page, site }) => {
  await site.dremio("Lake").script("SELECT old", { data: { literal: before() } });
  await site.bigquery("Warehouse").script("SELECT new", { data: { literal: after() } });
  const { app, dialog, verdict } = await runBoth(page, site, "SELECT old", "SELECT new");
  await expect(dialog.getByLabel("Key order_id")).toBeChecked();
  await dialog.getByLabel("Counterpart of note").focus();
  await dialog.getByLabel("Counterpart of note").selectOption("2");
  await dialog.getByRole("button", { name: "Compare" }).click();

  await expect(verdict).toHaveText("The two sides differ.", { timeout: 120_000 });
  await expect(page.getByRole("group", { name: "Rows" }).getByRole("button")).toHaveText([
    "Changed 1,001",
    "Only left 1",
    "Only right 0",
    "Duplicate keys 1",
    "Same 398,997",
  ]);
  await expect(page.getByRole("group", { name: "Different types" })).toContainText("amount DECIMAL");
  await expect(app.grid.locator('[data-tint="right"]').first()).toHaveAccessibleName(/empty/i);

  const download = page.waitForEvent("download");
  await app.button("Export").click();
  await page.getByRole("menuitem", { name: "CSV, exact" }).click();
  const lines = (await readFile(await (await download).path(), "utf8")).split(/\r?\n/);
  expect(lines).toContain('changed,"[""amount""]",333333,333333.50,333333.500000001,paid,paid,333335,66667');
  expect(lines).toContain('changed,"[""note""]",400,400.50,400.5,,"",402,399600');

  await app.button("amount 1").click();
  await expect(app.grid).toHaveAttribute("aria-rowcount", "2");
  await expect(app.grid.locator('[data-tint="left"], [data-tint="right"]')).toHaveText(["333333.50", "333333.500000001"]);

  await app.button("Close comparison").click();
  await expect(app.cell("399999")).toBeVisible();
});

for (const [directives, expected] of [
  ["", "All values are equal."],
  ["limited", "No verdict: a side may be incomplete."],
]) {
  test(`the same rows on two engines: ${expected}`, async ({ page, site }) => {
    site.dremio("Lake");
    site.bigquery("Warehouse");
    const lake = `SELECT old -- fake: rows=900 ${directives}`;
    const { dialog, verdict } = await runBoth(page, site, lake, "SELECT new -- fake: rows=900");
    await dialog.getByRole("button", { name: "Compare" }).click();
    await expect(verdict).toHaveText(expected);
    await expect(page.getByText("No differences to list")).toBeVisible();
  });
}

test("a side that fails among its later rows is not compared", async ({ page, site }) => {
  site.bigquery("Warehouse");
  const lake = site.dremio("Lake");
  await lake.fault({ effect: { status: { status: 403 } }, on: "GET /results", skip: 1, times: 1000 });
  const rows = "-- fake: rows=900";
  const { dialog, verdict } = await runBoth(page, site, `SELECT old ${rows}`, `SELECT new ${rows}`);
  await dialog.getByRole("button", { name: "Compare" }).click();
  await expect(dialog.getByRole("alert")).toContainText("The left side could not be loaded, so nothing was compared.");
  await expect(verdict).toBeHidden();
});

test("an earlier job is found for a side by its SQL", async ({ page, site }) => {
  site.dremio("Lake");
  site.bigquery("Warehouse");
  const { app, dialog } = await runBoth(page, site, "SELECT old", "SELECT new");
  await page.keyboard.press("Escape");
  await app.run("SELECT newer");
  await app.run("SELECT newest");
  await app.button("Compare").click();
  const search = dialog.getByLabel("Find an earlier job");
  const offered = dialog.getByLabel("Left", { exact: true }).getByRole("option");
  await search.fill("old");
  await expect(offered).toHaveText([/newest$/, /newer$/, /old$/]);
  await search.fill("nothing");
  await expect(dialog).toContainText("No other job matches");
  await expect(offered).toHaveText([/newest$/, /newer$/]);
});
