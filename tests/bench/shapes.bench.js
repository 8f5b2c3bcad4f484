// Every feature on inputs that nothing was tuned for, through the page and through the native core.
// The core gets the files that the page exported.

import { join } from "node:path";
import { pick } from "../support/local.js";
import { Results } from "../support/results.js";
import { natively, sideBySide } from "./lib/figures.js";
import { withFolder } from "./lib/folder.js";
import { MEASURED, ourMegabytes } from "./lib/memory.js";
import { allLoaded, timeExport, timeLoad, timeToPaint, warmLocal } from "./lib/page.js";
import { SHAPES } from "./lib/shapes.js";

const FORMATS = { csv: "CSV, exact", jsonl: "JSON Lines", parquet: "Parquet", xlsx: "Excel" };
const EXCEL_ROWS = 1_048_575;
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

const inPage = ({ site, withPage }, shape, folder) =>
  withPage(async (page) => {
    const app = await warmLocal(page, site);
    const empty = await ourMegabytes(app);
    await app.write(shape.sql);
    const figures = { query: await timeToPaint(app.runButton, allLoaded(shape.rows)), ...(await explore(new Results(app), shape)) };
    figures.MB = (await ourMegabytes(app)) - empty;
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
  const columns = ["query", "MB", "sort", "profile", "search", ...files];
  const table = [["Shape", ...columns]];
  for (const shape of SHAPES.filter(({ name }) => name.includes(process.env.SHAPE ?? ""))) {
    const sides = await withFolder(async (folder) => [await inPage(tools, shape, folder), await natively("rows", folder, shape.key, SEARCHED)]);
    table.push([shape.name, ...columns.map((column) => sideBySide(sides, column))]);
    console.error(`  ${table.at(-1).join(" | ")}`);
  }
  return table;
}

export const tables = [{ name: "Shapes: milliseconds in the page / in the native core", measure: shapes }];
