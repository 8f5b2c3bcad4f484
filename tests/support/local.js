// Importing files and keeping results, as a user does.

import { expect } from "@playwright/test";

const asInput = ({ name, content }) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });

/** Picks files, each given by its path or as `{ name, content }`, and gives the dialog. */
export async function pick(app, ...files) {
  await app.page.getByLabel("Import file").setInputFiles(files.map((file) => (file.name ? asInput(file) : file)));
  return app.dialog("Import");
}

/** Names the table and presses the dialog's `button`. */
export async function confirm(dialog, button, table) {
  await dialog.getByRole("textbox", { name: "Table name" }).fill(table);
  await dialog.getByRole("button", { name: button, exact: true }).click();
}

export async function importFile(app, file, table) {
  await confirm(await pick(app, file), "Import", table);
  await expectLoaded(app, table);
}

export async function keep(app, table) {
  await app.button("Keep as local table").click();
  await confirm(app.dialog("Keep"), "Keep", table);
  await expectLoaded(app, table);
}

export async function expectLoaded(app, table) {
  await expect(app.submittedSql).toContainText(` ${table}`);
  await expect(app.status).toHaveText(/^(Completed|Failed)/, { timeout: 90_000 });
  expect(await app.alert.allTextContents()).toEqual([]);
}

/** Expects the one value that `sql` gives. */
export async function expectValue(app, sql, value) {
  await app.submit(sql);
  await expect(app.submittedSql).toContainText(sql.replace(/\s+/g, " ").slice(0, 150));
  await app.expectStatus("Completed");
  await expect(app.grid.getByRole("gridcell").first()).toHaveText(value);
}
