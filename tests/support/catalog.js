// The catalog as a user meets it: by roles and names.

import { expect } from "@playwright/test";
import { Workbench } from "./workbench.js";

export class Catalog {
  constructor(app) {
    this.app = app;
    this.page = app.page;
    this.tree = app.page.getByRole("tree", { name: "Catalog" });
    this.items = this.tree.getByRole("treeitem");
    this.search = app.page.getByRole("searchbox", { name: "Search the catalog" });
    this.matches = app.page.getByRole("note", { name: "Matches" });
    this.problem = app.page.getByRole("note", { name: "Why it is not listed" });
    this.about = app.page.getByRole("group", { name: "About" });
    this.schema = app.page.getByRole("table", { name: "Schema" });
    this.access = app.page.getByRole("table", { name: "Access" });
    this.dialog = app.page.getByRole("dialog");
  }

  /** Loads the site with a tab on `connection`. */
  static async open(page, site, connection, sql = "SELECT 1") {
    return new Catalog(await Workbench.open(page, site, { connection, sql }));
  }

  item(name) {
    return this.tree.getByRole("treeitem", { name, exact: true });
  }

  /** Clicks each of `names` in turn. */
  async go(...names) {
    for (const name of names) await this.item(name).click();
  }

  section(name) {
    return this.page.getByRole("tablist", { name: "Sections" }).getByRole("tab", { name }).click();
  }

  /** Chooses `command` from the menu of the row `name`. */
  async command(name, command) {
    await this.item(name).click({ button: "right" });
    await this.page.getByRole("menuitem", { name: command }).click();
  }

  /** Fills in the open dialog's fields, which are given by label. An object is a file. */
  async fill(fields) {
    for (const [label, value] of Object.entries(fields)) {
      const field = this.dialog.getByLabel(label, { exact: true });
      if (typeof value === "object") await field.setInputFiles(value);
      else if (await field.evaluate((it) => it.matches("select"))) await field.selectOption(value);
      else await field.fill(value);
    }
  }

  async confirm(verb) {
    await this.dialog.getByRole("button", { name: verb, exact: true }).click();
    await expect(this.dialog).toBeHidden();
  }

  async pin(project) {
    await this.app.button("Pin a project").click();
    await this.fill({ "Project id": project });
    await this.confirm("Pin");
  }

  async moveBilling(from, to) {
    await this.app.button(`Billing project ${from}`).click();
    await this.fill({ "Project id": to });
    await this.confirm("Bill here");
  }

  /** Carries out `command` on the row `name`. */
  async act(name, command, fields, verb) {
    await this.command(name, command);
    await this.fill(fields);
    await this.confirm(verb);
  }

  /** Like `act`, for a command that is a job, which is expected to complete. */
  async runJob(...steps) {
    await this.act(...steps);
    await this.app.expectStatus("Completed");
  }

  /** Takes a new BigQuery dataset through all that can be done with one. */
  async tourDataset(project, dataset) {
    await this.act(project, "Create a dataset", { "Dataset name": dataset, Description: "New" }, "Create");
    await this.search.fill(dataset);
    await this.act(dataset, "Edit the description", { Description: "For a while" }, "Save");
    await this.command(dataset, "Show details");
    await expect(this.about).toContainText("For a while");
    await this.page.getByRole("textbox", { name: "Who gets access" }).fill("ann@example.com");
    await this.app.button("Add").click();
    await this.app.button("Save access").click();
    await expect(this.page.getByText("The access list is saved.")).toBeVisible();
    await expect(this.access).toContainText("ann@example.com");

    await this.go(dataset);
    const columns = { Columns: "n:INT64, label:STRING" };
    for (const [table, rows] of [["small", 3], ["large", 5000]]) {
      await this.runJob(dataset, "Load data", { "File to upload": csv(rows), "Into table": table, ...columns }, "Load");
      await this.go(table);
      await expect(this.about).toContainText(`Rows${rows.toLocaleString("en")}`);
    }
    await this.section("Preview");
    // The emulator keeps what was loaded, where the fake only counts it.
    await expect(this.app.grid.getByRole("gridcell", { name: /^(x{20}|row \d)/ }).first()).toBeVisible();

    await this.runJob("small", "Copy to another table", {}, "Copy");
    const file = { "Bucket and folder": `gs://bucket/${dataset}`, "File name": "rows", Format: "CSV" };
    await this.runJob("small_copy", "Extract to Cloud Storage", file, "Extract");
    const source = { From: "Cloud Storage", "gs:// URIs": `gs://bucket/${dataset}/rows.csv` };
    await this.runJob(dataset, "Load data", { ...source, "Into table": "back" }, "Load");
    const query = { "Query to save": `SELECT * FROM ${dataset}.back`, "Into table": "saved" };
    await this.runJob(dataset, "Save a query as a table", query, "Save");
    await expect(this.app.tabs.last()).toHaveText(/back/);
    await this.go("saved");
    await this.section("Schema");
    await expect(this.about).toContainText("Rows3");

    await this.act(dataset, "Delete the dataset", { "Type the dataset's name": dataset }, "Delete");
    await expect(this.matches).toContainText(/^0 found(?! so far)/);
  }
}

/** A CSV file with a header and rows of about a kilobyte. */
export function csv(rows, tail = "") {
  const lines = Array.from({ length: rows }, (_, n) => `${n},${"x".repeat(1000)}\n`);
  return { name: "rows.csv", mimeType: "text/csv", buffer: Buffer.from(`n,label\n${lines.join("")}${tail}`) };
}
