// Writes or reads a workbook, with each library's fastest settings that keep the types:
//
//   excel.js LIBRARY write COLUMNS.json ROWS
//   excel.js LIBRARY read WORKBOOK.xlsx
//
// Writing goes from rows in memory to a compressed file in memory, and reading the other way.

import { readFile } from "node:fs/promises";
import { PassThrough } from "node:stream";
import ExcelJS from "exceljs";
import XLSX from "xlsx";

const libraries = {
  sheetjs: {
    write(table) {
      const workbook = XLSX.utils.book_new();
      XLSX.utils.book_append_sheet(workbook, XLSX.utils.aoa_to_sheet(table, { dense: true }));
      return XLSX.write(workbook, { type: "buffer", compression: true });
    },
    async read(file) {
      const options = { dense: true, cellDates: true, cellText: false, cellHTML: false, cellFormula: false };
      const { Sheets, SheetNames } = XLSX.read(await readFile(file), options);
      return Sheets[SheetNames[0]];
    },
  },
  exceljs: {
    async write(table) {
      const stream = new PassThrough();
      const written = stream.toArray();
      // Without styles, a date would be a bare number.
      const workbook = new ExcelJS.stream.xlsx.WorkbookWriter({ stream, useStyles: true, useSharedStrings: false });
      const sheet = workbook.addWorksheet();
      for (const row of table) sheet.addRow(row).commit();
      await workbook.commit();
      return written;
    },
    async read(file) {
      const table = [];
      for await (const sheet of new ExcelJS.stream.xlsx.WorkbookReader(file, { styles: "cache" })) {
        for await (const row of sheet) table.push(row.values);
      }
      return table;
    },
  },
};

/** A header, then `count` rows. */
async function loadTable(file, count) {
  const columns = JSON.parse(await readFile(file, "utf8"));
  columns.created_at = columns.created_at.slice(0, count).map((millis) => new Date(millis));
  const values = Object.values(columns);
  return [Object.keys(columns), ...Array.from({ length: count }, (_, row) => values.map((column) => column[row]))];
}

const [library, action, file, count] = process.argv.slice(2);
const input = action === "write" ? await loadTable(file, Number(count)) : file;
globalThis.gc();
const began = performance.now();
const output = await libraries[library][action](input);
const ms = performance.now() - began;
console.log(JSON.stringify({ ms, rows: (action === "write" ? input : output).length - 1 }));
