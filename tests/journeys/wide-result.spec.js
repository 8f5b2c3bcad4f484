import { readFile } from "node:fs/promises";
import { Results } from "../support/results.js";
import { expect, test } from "./fixtures.js";

const ROWS = 2_000_000;
const flags = Array.from({ length: 297 }, (_, n) => `i % ${n + 2} = 0 AS flag_${n}`);
const SQL = `SELECT i AS key, ${flags.join(", ")},
  CASE WHEN i % 500000 > 0 THEN i % 97 END AS score,
  CASE WHEN i = 500000 THEN '[' || repeat('{"n":7},', 25000) || '0]' END AS payload
  FROM range(${ROWS}) t(i)`;

test("two million rows of 300 columns are explored and exported", async ({ page, site }) => {
  test.setTimeout(300_000);
  const results = await Results.of(page, site, SQL);
  await results.expectFirstRow(["0", "true"]);
  await expect(results.footer).toContainText(/^First [\d,]+ rows/);

  await results.press("ControlOrMeta+ArrowDown");
  await expect(results.active).toHaveText("1999999", { timeout: 150_000 });
  await results.columnMenu("key", "Pin");
  await results.findColumn("score");
  await expect(results.header("key")).toBeInViewport();

  await results.columnMenu("score", "Profile");
  const profile = results.app.dialog("Profile of score");
  await expect(profile).toContainText("Covers all 2,000,000 rows.");
  await expect(profile.getByRole("definition")).toHaveText([/^4 /, "97", "0", "96"]);
  await profile.getByRole("button", { name: "Show nulls" }).click();
  await expect(results.footer).toContainText("4 of 2,000,000 rows · filtered over all rows");

  await results.press("End ArrowDown Enter");
  await expect(results.inspector.getByRole("treeitem").nth(7)).toContainText('{"n":7}');
  await results.press("ControlOrMeta+Home Shift+ArrowDown Shift+ArrowRight");
  expect((await results.copy()).table).toEqual([["0", "true"], ["500000", "true"]]);

  await results.app.button("Remove score is null").click();
  await expect(results.grid).toHaveAttribute("aria-rowcount", String(ROWS + 1));
  const downloads = [];
  page.on("download", (download) => downloads.push(download));
  await results.app.choose("Export", "CSV, exact");
  await results.app.button("Stop").click();
  await expect(results.footer.getByRole("progressbar")).toHaveCount(0);

  const file = await readFile(await results.export("Parquet"));
  expect(file.subarray(-4).toString()).toBe("PAR1");
  await expect(results.footer).toContainText("Saved 2,000,000 rows");
  expect(downloads).toHaveLength(1);
  await expect(results.app.history).toHaveCount(1);
});
