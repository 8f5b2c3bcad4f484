// Every feature on inputs that nothing was tuned for, through the page and through the native core.
// The core gets the files that the page exported.

import { join } from "node:path";
import { pick } from "../support/local.js";
import { Results } from "../support/results.js";
import { natively, sideBySide } from "./lib/figures.js";
import { withFolder } from "./lib/folder.js";
import { MEASURED, ourMegabytes } from "./lib/memory.js";
import { allLoaded, loadMarked, timeExport, timeLoad, timeToPaint, warmLocal } from "./lib/page.js";
import { SHAPES } from "./lib/shapes.js";

const FORMATS = { csv: "CSV, exact", jsonl: "JSON Lines", parquet: "Parquet", xlsx: "Excel" };
const EXCEL_ROWS = 1_048_575;
const PIVOT_ROWS = 2_500_000;
const SEARCHED = "123";
const UNARRANGED = { ".result-coverage": /^[\d,]+ rows · [\d,]+ col/ };

async function explore(results, { key }) {
  const { app, page } = results;
  const figures = {};
  figures.sort = await timeToPaint(results.header(key), { "[aria-sort=ascending]": /./, ".result-coverage": /sorted/ });
  await timeToPaint(app.button(`Remove ${key} ↑`), UNARRANGED);
  await results.header(key).click({ button: "right" });
  figures.profile = await timeToPaint(page.getByRole("menuitem", { name: "Profile" }), { '[aria-label^="Profile of"]': /Covers/ });
  await page.keyboard.press("Escape");
  figures.search = await timeToPaint(results.search, { ".result-coverage": /filtered/ }, SEARCHED);
  await timeToPaint(results.search, UNARRANGED, "");
  return figures;
}

/** The chart is the suggested one. The pivot counts the rows of each value of the key. */
async function analyse({ app, page }, { key, rows }) {
  const figures = {};
  figures.overview = await timeToPaint(app.button("Overview"), { ".overview [aria-busy=false]": /distinct/ });
  await app.button("Overview").click();
  figures.chart = await timeToPaint(app.button("Chart"), { ".chart canvas": /^/ });
  await app.button("Chart").click();
  if (rows > PIVOT_ROWS) return figures;
  await app.button("Pivot").click();
  figures.pivot = await timeToPaint(page.getByLabel("Pivot rows"), { '[role=columnheader][title^="Count of rows"]': /./, "[role=gridcell]": /./ }, key);
  await app.button("Pivot").click();
  return figures;
}

/** With a second run of the query, by the key that is suggested. */
async function compare(app, { sql, rows }) {
  await loadMarked(app, sql.replace("SELECT", "SELECT /* again */"), "again", rows);
  await app.button("Compare").click();
  const press = app.dialog("Compare two results").getByRole("button", { name: "Compare" });
  await press.click({ trial: true });
  const ms = await timeToPaint(press, { "[aria-label=Verdict]": /./ });
  await app.button("Close comparison").click();
  return ms;
}

const inPage = ({ site, withPage }, shape, folder) =>
  withPage(async (page) => {
    const app = await warmLocal(page, site);
    const empty = await ourMegabytes(app);
    await app.write(shape.sql);
    const figures = { query: await timeToPaint(app.runButton, allLoaded(shape.rows)), ...(await explore(new Results(app), shape)) };
    figures.MB = (await ourMegabytes(app)) - empty;
    Object.assign(figures, await analyse(new Results(app), shape), { compare: await compare(app, shape) });
    const formats = Object.entries(FORMATS).filter(([extension]) => extension !== "xlsx" || shape.rows <= EXCEL_ROWS);
    for (const [extension, format] of formats) {
      const { ms, download } = await timeExport(app, format);
      await download.saveAs(join(folder, `rows.${extension}`));
      figures[`to ${extension}`] = ms;
    }
    for (const [extension] of formats) {
      figures[`from ${extension}`] = await timeLoad(await pick(app, join(folder, `rows.${extension}`)), "Import", extension);
    }
    return figures;
  }, MEASURED);

async function shapes(tools) {
  const files = ["to", "from"].flatMap((way) => Object.keys(FORMATS).map((extension) => `${way} ${extension}`));
  const columns = ["query", "MB", "sort", "profile", "search", "overview", "chart", "pivot", "compare", ...files];
  const table = [["Shape", ...columns]];
  for (const shape of SHAPES.filter(({ name }) => name.includes(process.env.SHAPE ?? ""))) {
    const sides = await withFolder(async (folder) => [await inPage(tools, shape, folder), await natively("rows", folder, shape.key, SEARCHED)]);
    table.push([shape.name, ...columns.map((column) => sideBySide(sides, column))]);
    console.error(`  ${table.at(-1).join(" | ")}`);
  }
  return table;
}

export const tables = [{ name: "Shapes: milliseconds in the page / in the native core", measure: shapes }];
