// The files that Local hands over: what SQL writes, and the stored databases themselves.

import { readFile } from "node:fs/promises";
import { inflateRawSync } from "node:zlib";
import { attempt, complete, valueOf } from "../support/local-storage.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

/** The name and bytes of the file that `action` downloads. */
async function downloaded(page, action) {
  const [download] = await Promise.all([page.waitForEvent("download"), action()]);
  return [download.suggestedFilename(), await readFile(await download.path())];
}

/** The texts in a ZIP archive by their names, read from its central directory. */
function unzip(archive) {
  const files = {};
  for (let at = 0; (at = archive.indexOf("PK\x01\x02", at + 1, "latin1")) > 0; ) {
    const header = archive.readUInt32LE(at + 42);
    const start = header + 30 + archive.readUInt16LE(header + 26) + archive.readUInt16LE(header + 28);
    const name = archive.toString("utf8", at + 46, at + 46 + archive.readUInt16LE(at + 28));
    files[name] = inflateRawSync(archive.subarray(start, start + archive.readUInt32LE(at + 20))).toString();
  }
  return files;
}

test("a COPY that fails leaves the file that was there, or none", async ({ page, site }) => {
  const app = await Workbench.open(page, site, { sql: "" });
  await complete(app, "COPY (FROM range(3)) TO 'old.csv'");
  const late = "SELECT CASE WHEN range = 200000 THEN error('late') ELSE range END FROM range(300000)";
  for (const [query, name] of [[late, "old"], ["FROM 'old.csv' WHERE range > 0", "old"], [late, "new"]]) {
    expect(await attempt(app, `COPY (${query}) TO '${name}.csv'`)).toBe("Failed");
    expect(await valueOf(app, "SELECT string_agg(range, ' ') FROM 'old.csv'")).toBe("0 1 2");
  }
  expect(await attempt(app, "FROM 'new.csv'")).toBe("Failed");
});

test("COPY TO downloads its file, which SQL can read too", async ({ page, site }) => {
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  const copy = (rows) => complete(app, `COPY (SELECT 9007199254740993 + range AS id FROM range(${rows})) TO 'out.csv'`);
  expect((await downloaded(page, () => copy(200_000)))[1]).toHaveLength(3 + 200_000 * 17);
  const expected = ["out.csv", Buffer.from("id\n9007199254740993\n")];
  expect(await downloaded(page, () => copy(1))).toEqual(expected);
  await expect(page.getByText("out.csv was sent to your downloads")).toBeVisible();
  expect(await downloaded(page, () => app.button("Download again").click())).toEqual(expected);
  expect(await valueOf(app, "FROM 'o*.csv'")).toBe("9007199254740993");
  await downloaded(page, () => copy(2));
  expect(await valueOf(app, "SELECT count(*) FROM 'out.csv'")).toBe("2");

  const parts = "COPY (SELECT range AS n, n % 2 AS odd FROM range(3)) TO '../parts' (FORMAT csv, PARTITION_BY odd); SELECT 1";
  const [name, archive] = await downloaded(page, () => complete(app, parts));
  expect([name, unzip(archive)]).toEqual(["parts.zip", { "parts/odd=0/data_0.csv": "n\n0\n2\n", "parts/odd=1/data_0.csv": "n\n1\n" }]);
  await complete(app, "COPY (SELECT 5 AS n, 0 AS odd) TO '../parts' (FORMAT csv, PARTITION_BY odd, OVERWRITE)");
  expect(await valueOf(app, "SELECT sum(n) FROM '../parts/*/*.csv'")).toBe("5");
});

test("the storage view shows each database, and deletes one", async ({ page, site }) => {
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  await complete(app, "ATTACH 'x.duckdb'; CREATE TABLE x.big AS SELECT hash(range) FROM range(400000)");
  await app.choose("Workspace", "Local’s storage…");
  const databases = app.dialog("Local’s storage").getByRole("listitem");
  await expect(databases).toHaveText([/^jobdeck\.duckdb.*birdstrikes/, /^x\.duckdbAttached as x3\.\d MiB.*big3\.\d MiB/]);
  await app.button("Free unused space").click();
  await expect(app.history.first()).toHaveText(/^Completed.*VACUUM/);
  await app.button("Delete x.duckdb").click();
  await app.button("Delete").click();
  await expect(databases).toHaveCount(1);
  await app.reload();
  await complete(app, "ATTACH 'x.duckdb'");
  expect(await valueOf(app, "SELECT list(table_name) FROM duckdb_tables()")).toBe('["birdstrikes"]');
});

test("a database that cannot be opened is said so, and is offered for download", async ({ page, site }) => {
  const damaged = "not a database ".repeat(2000);
  await page.goto(`${site.url}config.json`);
  await page.evaluate(async (text) => {
    const folder = await navigator.storage.getDirectory();
    const file = await (await folder.getFileHandle("jobdeck.duckdb", { create: true })).createWritable();
    await file.write(text);
    await file.close();
  }, damaged);
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  expect(await attempt(app, "CREATE TABLE t AS SELECT 7; FROM t")).toBe("Failed");
  await expect(app.alert).toContainText("stored tables cannot be opened");
  await app.alert.getByRole("button", { name: "Local’s storage…" }).click();
  expect(await downloaded(page, () => app.button("Download jobdeck.duckdb").click())).toEqual(["jobdeck.duckdb", Buffer.from(damaged)]);

  await app.button("Delete jobdeck.duckdb").click();
  await app.button("Delete").click();
  await expect(app.dialog("Local’s storage")).toContainText("birdstrikes");
  await app.button("Done").click();
  await complete(app, "CREATE TABLE t AS SELECT 7");
  await app.reload();
  expect(await valueOf(app, "FROM t")).toBe("7");
});
