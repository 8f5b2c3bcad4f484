import { Results } from "../support/results.js";
import { expect, test } from "./fixtures.js";

const ROW = 28;
const topRow = async (results) => Number((await results.rows())[0][0]);

test("every one of 10,000,000 rows is reachable", async ({ page, site }) => {
  const results = await Results.of(page, site, "SELECT i FROM range(10000000) t(i)");
  await results.press("ControlOrMeta+End");
  await expect(results.active).toHaveText("9999999", { timeout: 60_000 });
  await expect(results.grid).toHaveAttribute("aria-rowcount", "10000001");
  await results.press("ArrowUp");
  await expect(results.active).toHaveText("9999998");

  await results.grid.evaluate((grid) => grid.scrollTo(0, 0));
  await results.expectFirstRow(["0"]);
  await results.grid.evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
  await expect(results.app.cell("9999999")).toBeInViewport({ ratio: 0.9 });

  await results.goToRow("7,654,322");
  await expect(results.active).toHaveText("7654321");
  await results.press("ArrowDown");
  await expect(results.active).toHaveText("7654322");
  await expect(results.active).toBeInViewport();

  await test.step("the wheel moves by rows and touches only those that enter", async () => {
    const before = await topRow(results);
    const touched = await results.grid.evaluateHandle((grid) => {
      const rows = new Set();
      const note = ({ target }) => rows.add((target.closest ? target : target.parentElement).closest("[role=row]"));
      const everything = { subtree: true, attributes: true, characterData: true, childList: true };
      new MutationObserver((changes) => changes.forEach(note)).observe(grid, everything);
      return rows;
    });
    await results.grid.hover();
    await page.mouse.wheel(0, 3 * ROW);
    await expect.poll(() => topRow(results)).toBe(before + 3);
    expect(await touched.evaluate((rows) => [...rows].filter(Boolean).length)).toBe(3);
  });

  await results.goToRow(10_000_001);
  await expect(results.app.alert).toHaveText("Enter a row number: 1 to 10,000,000.");
});

test("10,000 columns can be crossed, searched, read as a record and surveyed", async ({ page, site }) => {
  const columns = Array.from({ length: 10_000 }, (_, n) => ({ name: `c${n}`, type: "INTEGER" }));
  const row = { f: columns.map((_, n) => ({ v: String(n) })) };
  await site.bigquery("Wide").script("SELECT 1", { data: { literal: { schema: columns, rows: [row, row] } } });
  const results = await Results.of(page, site, "SELECT 1", "Wide");
  await expect(results.grid).toHaveAttribute("aria-colcount", "10001");
  await results.press("End");
  await expect(results.active).toHaveText("9999");
  await expect(results.active).toBeInViewport({ ratio: 0.9 });
  await results.findColumn("c5000");
  await expect(results.active).toHaveText("5000");
  await expect(results.header("c5000")).toBeInViewport({ ratio: 0.9 });
  expect(await results.headers.count()).toBeLessThan(40);

  await results.press("Enter");
  await results.inspector.getByRole("tab", { name: "Record" }).click();
  await results.inspector.getByLabel("Find field").fill("c7777");
  await expect(results.inspector.getByRole("definition")).toHaveText(["7777"]);

  await results.inspector.getByRole("tab", { name: "Overview" }).click();
  const lines = results.inspector.getByRole("listitem");
  await expect(lines.first()).toHaveText("c0 1 distinct · no nulls 0 to 0");
  await results.inspector.locator(".overview-lines").evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await expect(lines.last()).toHaveText("c9999 1 distinct · no nulls 9999 to 9999");
  expect(await lines.count()).toBeLessThan(40);
});

for (const [engine, start] of [["bigquery", "startIndex"], ["dremio", "offset"]]) {
  const starts = async (fake) =>
    (await fake.log()).map((call) => Number(new URLSearchParams(call.query).get(start)));

  test(`a jump on ${engine} fetches only the pages it needs`, async ({ page, site }) => {
    const fake = site[engine]("Far");
    await fake.settings({ latency_ms: 50 });
    const results = await Results.of(page, site, "SELECT 1 -- fake: rows=100000000", "Far");
    await results.goToRow(80_000_001);
    await expect(results.active).toHaveText("80000000");
    const far = (await starts(fake)).filter((row) => row > 50_000_000);
    expect(far.length).toBeLessThanOrEqual(3);
    expect(far.filter((row) => Math.abs(row - 80_000_000) > 100_000)).toEqual([]);
  });
}

test("a page that failed says so and can be retried", async ({ page, site }) => {
  const fake = site.dremio("Lake");
  const results = await Results.of(page, site, "SELECT 1 -- fake: rows=100000000", "Lake");
  await fake.fault({ effect: { status: { status: 403 } }, on: "GET /results", times: 1_000_000 });
  await results.press("ControlOrMeta+End");
  await expect(results.active).toHaveAccessibleName("failed to load");
  await fake.clearFaults();
  await results.app.alert.getByRole("button", { name: "Retry" }).click();
  await expect(results.active).toHaveText("row 99999999");
  await expect(results.app.alert).toHaveCount(0);
});

test("a sort loads the rest with progress, and stopping it changes nothing", async ({ page, site }) => {
  const fake = site.dremio("Lake");
  await fake.settings({ latency_ms: 100 });
  const results = await Results.of(page, site, "SELECT 1 -- fake: rows=5000000", "Lake");
  await results.columnMenu("n", "Sort descending");
  await expect(results.footer).toContainText(/of 5,000,000 rows loaded/);
  await results.app.button("Stop").click();
  await expect(results.footer.getByRole("progressbar")).toHaveCount(0);
  await expect(results.header("n")).toHaveAttribute("aria-sort", "none");
  await expect(results.app.alert).toHaveCount(0);
  await results.expectFirstRow(["0"]);
});

test("an endless result shows its first rows and more on demand", async ({ page, site }) => {
  const results = await Results.of(page, site, "FROM range(10000000000)");
  await results.expectFirstRow(["0"]);
  await expect(results.grid).toHaveAttribute("aria-rowcount", "-1");
  await expect(results.footer).toContainText(/^First [\d,]+ rows/);
  await results.goToRow(1_000_000);
  await expect(results.active).toHaveText("999999");
});
