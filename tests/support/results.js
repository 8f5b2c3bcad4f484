// The result pane as a user meets it.

import { readFile } from "node:fs/promises";
import { expect } from "@playwright/test";
import { Workbench } from "./workbench.js";

export class Results {
  constructor(app) {
    this.app = app;
    this.page = app.page;
    this.grid = app.grid;
    this.headers = app.grid.getByRole("columnheader");
    this.cells = app.grid.getByRole("gridcell");
    this.rowNumbers = app.grid.getByRole("rowheader");
    this.active = app.grid.locator("[role=gridcell][id]");
    this.search = app.page.getByRole("searchbox", { name: "Search shown columns" });
    this.selection = app.page.getByRole("group", { name: "Selection" });
    this.inspector = app.page.getByRole("complementary", { name: "Inspector" });
    this.footer = app.page.locator(".result-footer");
    this.storedLabel = app.page.locator(".result-stored");
  }

  /** Loads the site, submits `sql` and waits for the first rows. */
  static async of(page, site, sql, connection = "Local") {
    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    const results = new Results(await Workbench.start(page, site, connection, sql));
    await expect(results.headers.first()).toBeVisible({ timeout: 60_000 });
    return results;
  }

  header(name) {
    return this.grid.locator(`[role=columnheader][title^="${name}\\a "]`);
  }

  /** The names of the columns that are drawn. */
  expectColumns(names) {
    return expect(this.grid.locator(".grid-name")).toHaveText(names);
  }

  /** The exact text of the cells that are drawn, a list for each row. */
  rows() {
    return this.grid.evaluate((grid) =>
      [...grid.querySelectorAll("[role=row]:has([role=gridcell])")].map((row) =>
        [...row.querySelectorAll("[role=gridcell]")].map((cell) => cell.textContent),
      ),
    );
  }

  expectRows(rows) {
    return expect.poll(() => this.rows()).toEqual(rows);
  }

  expectFirstRow(cells) {
    return expect.poll(async () => (await this.rows())[0]?.slice(0, cells.length)).toEqual(cells);
  }

  /** Presses each of some keys, given with spaces between them, in the grid. */
  async press(keys) {
    await this.grid.focus();
    for (const key of keys.split(" ")) await this.page.keyboard.press(key);
  }

  async columnMenu(name, item) {
    await this.header(name).click({ button: "right" });
    await this.page.getByRole("menuitem", { name: item, exact: true }).click();
  }

  /** Filters a column. `fields` are given by label. */
  async filter(name, condition, fields = {}) {
    await this.columnMenu(name, "Filter…");
    await this.page.getByLabel("Condition").selectOption(condition);
    for (const [label, value] of Object.entries(fields)) {
      await this.page.getByRole("textbox", { name: label, exact: true }).fill(value);
    }
    await this.app.button("Apply").click();
  }

  /** Opens the pivot and adds columns to it by name. */
  async pivot(shelves) {
    await this.app.button("Pivot").click();
    for (const [shelf, names] of Object.entries(shelves)) {
      for (const label of names) await this.page.getByLabel(`Pivot ${shelf}`).selectOption({ label });
    }
  }

  async goToRow(number) {
    await this.#type("Go to row", "Row number", String(number));
  }

  async findColumn(name) {
    await this.#type(/^Columns/, "Find column", name);
  }

  async chooseZone(name) {
    await this.page.getByRole("button", { name: "Time zone" }).click();
    await this.page.getByLabel("Find time zone").fill(name);
    await this.page.getByRole("option", { name }).click();
  }

  async #type(button, label, text) {
    await this.page.getByRole("button", { name: button }).click();
    await this.page.getByLabel(label).fill(text);
    await this.page.keyboard.press("Enter");
  }

  /** Copies with Ctrl+C, or with an item of the copy menu, and reads the clipboard back. */
  async copy(item) {
    const stale = "nothing was copied";
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), stale);
    await (item ? this.app.choose("Copy selection", item) : this.press("ControlOrMeta+c"));
    // A read fails if the clipboard changes under it.
    await expect(async () => expect((await this.clipboard()).text).not.toBe(stale)).toPass({ timeout: 20_000 });
    return this.clipboard();
  }

  /** The plain text on the clipboard, and the cells of its HTML table as a spreadsheet reads them. */
  clipboard() {
    return this.page.evaluate(async () => {
      const read = async (type) => {
        const [item] = await navigator.clipboard.read();
        return item?.types.includes(type) ? (await item.getType(type)).text() : "";
      };
      const html = new DOMParser().parseFromString(await read("text/html"), "text/html");
      html.querySelectorAll("br").forEach((br) => br.replaceWith("\n"));
      const cellsOf = (row) => [...row.cells].map((cell) => cell.textContent);
      return {
        text: await read("text/plain"),
        table: [...html.querySelectorAll("tr")].map(cellsOf),
        markedAsText: [...html.querySelectorAll("td.t")].map((cell) => cell.textContent),
      };
    });
  }

  /** Exports the current view, or `scope`, and gives the path of the file. */
  async export(format, scope) {
    const download = this.page.waitForEvent("download", { timeout: 200_000 });
    await this.app.button("Export").click();
    if (scope) await this.page.getByRole("menuitemradio", { name: scope }).click();
    await this.page.getByRole("menuitem", { name: format, exact: true }).click();
    return (await download).path();
  }

  async exportText(format, scope) {
    return readFile(await this.export(format, scope), "utf8");
  }
}
