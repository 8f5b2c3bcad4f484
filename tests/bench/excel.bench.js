// Half of workload W to an Excel file and from it, beside SheetJS and ExcelJS in Node.js. All read
// the file that Jobdeck wrote.

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { expectValue, pick } from "../support/local.js";
import { inNode, shared } from "./lib/figures.js";
import { withFolder } from "./lib/folder.js";
import { allLoaded, onFake, timeExport, timeLoad, timeToPaint, warmLocal } from "./lib/page.js";
import { loadWorkload, workloadSql } from "./lib/workload.js";

const ROWS = 500_000;

const ourExport = (tools, file) =>
  tools.withPage(async (page) => {
    const { app } = await onFake(page, tools, "bigquery");
    await app.write(workloadSql(ROWS));
    await timeToPaint(app.runButton, allLoaded(ROWS));
    // The rows are stored in the background, which would take a share of the processor.
    await expect(page.locator(".result-stored")).toHaveText("Stored", { timeout: 120_000 });
    const { ms, download } = await timeExport(app, "Excel");
    await download.saveAs(file);
    return ms;
  });

const ourImport = ({ site, withPage }, file) =>
  withPage(async (page) => {
    const app = await warmLocal(page, site);
    const ms = await timeLoad(await pick(app, file), "Import");
    await expectValue(app, "SELECT count(*) FROM loaded", String(ROWS));
    return ms;
  });

const contenders = { write: ["sheetjs", "exceljs"], read: ["sheetjs", "exceljs"] };

/** They take minutes, so only the winner of the first run takes part in later ones. */
async function fasterPeer(action, file) {
  const times = [];
  for (const peer of contenders[action]) {
    const { ms, rows } = await inNode("excel.js", peer, action, file, String(ROWS));
    expect(rows).toBe(ROWS);
    console.error(`  ${peer}, ${action}: ${Math.round(ms)} ms`);
    times.push({ peer, ms });
  }
  const [winner] = times.toSorted((a, b) => a.ms - b.ms);
  contenders[action] = [winner.peer];
  return winner.ms;
}

const sessions = shared((tools) =>
  withFolder(async (folder) => {
    const [workbook, columns] = [join(folder, "w.xlsx"), join(folder, "w.json")];
    await writeFile(columns, (await loadWorkload(tools.fakes)).json);
    return {
      write: await ourExport(tools, workbook),
      "peer write": await fasterPeer("write", columns),
      read: await ourImport(tools, workbook),
      "peer read": await fasterPeer("read", workbook),
    };
  }),
);

const race = (name, action) => ({
  name,
  unit: "ms",
  target: { times: 3 },
  ours: sessions(action),
  peer: { name: "faster of SheetJS and ExcelJS", measure: sessions(`peer ${action}`) },
});

export const rows = [race("500,000 rows of W to Excel", "write"), race("500,000 rows of W from Excel", "read")];
