// The page as a user meets it: by roles and names.

import { expect } from "@playwright/test";

export class Workbench {
  constructor(page) {
    this.page = page;
    // For a moment after Run, the output may still show the job before.
    const settled = (locator) => locator.and(page.locator(":not([aria-label=Output][aria-busy=true] *)"));
    this.editor = page.getByRole("textbox", { name: "SQL editor" });
    this.runButton = page.getByRole("button", { name: "Run", exact: true });
    this.cancelButton = page.getByRole("button", { name: "Cancel" });
    this.connection = page.getByRole("combobox", { name: "Connection" });
    this.status = settled(page.getByRole("status", { name: "Job status" }));
    this.submittedSql = settled(page.getByRole("note", { name: "Submitted SQL" }));
    this.estimate = page.getByRole("note", { name: "Estimate" });
    this.alert = settled(page.getByRole("alert"));
    this.grid = settled(page.getByRole("grid", { name: "Results" }));
    this.tabs = page.getByRole("tablist", { name: "Editor tabs" }).getByRole("tab");
    this.history = page.getByRole("listbox", { name: "Job history" }).getByRole("option");
    this.underWay = page.getByRole("listbox", { name: "Jobs under way" }).getByRole("option");
    this.details = page.getByRole("complementary", { name: "Details" });
  }

  /** Loads the site, through a link if `sql` is given. */
  static async open(page, site, { connection = "Local", sql } = {}) {
    await page.goto(site.url + (sql === undefined ? "" : link(connection, sql)));
    const app = new Workbench(page);
    await app.editor.waitFor();
    return app;
  }

  /** Loads the site and submits `sql`. */
  static async start(page, site, connection, sql) {
    const app = await Workbench.open(page, site, { connection, sql });
    await app.runButton.click();
    return app;
  }

  /** Like `start`, but only once the rest of each binary has come, so that the network may then go. */
  static async startWhole(page, site, connection, sql) {
    const app = await Workbench.open(page, site, { connection, sql });
    const hasRest = () => performance.getEntriesByType("resource").some(({ name }) => name.endsWith("_rest.wasm"));
    for (const thread of [page, app.worker()]) await expect.poll(() => thread.evaluate(hasRest)).toBe(true);
    await app.runButton.click();
    return app;
  }

  async reload() {
    await this.page.reload();
    await expect(this.editor).toBeVisible();
  }

  /** Replaces the editor's text. */
  async write(sql) {
    // Behind a dialog that has yet to close, the editor cannot take the focus.
    await expect(this.page.locator("dialog:modal")).toHaveCount(0);
    await this.editor.focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(sql);
  }

  async submit(sql) {
    await this.write(sql);
    await this.runButton.click();
    await expect(this.page.locator("[aria-label=Output][aria-busy=true]")).toHaveCount(0);
  }

  /** Submits `sql` and waits for it to complete. */
  async run(sql) {
    await this.submit(sql);
    await this.expectStatus("Completed");
  }

  expectStatus(start) {
    return expect(this.status).toHaveText(new RegExp(`^${start}`));
  }

  cell(text) {
    return this.grid.getByRole("gridcell", { name: text, exact: true }).first();
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  dialog(name) {
    return this.page.getByRole("dialog", { name });
  }

  async choose(menu, item) {
    await this.button(menu).click();
    const named = (role) => this.page.getByRole(role, { name: item, exact: true });
    await named("menuitem").or(named("menuitemradio")).click();
  }

  /** The value beside `name` in the details pane. */
  fact(name) {
    return this.details.locator(`dt:text-is("${name}") + dd`);
  }

  /** Opens the sign-in dialog from the banner of jobs that wait for it. */
  answerSignInBanner() {
    return this.page.getByRole("note").filter({ hasText: "to go on with" }).getByRole("button", { name: "Sign in" }).click();
  }

  /** Fills in the open sign-in dialog, whose fields are given by label. */
  async signIn(fields) {
    const dialog = this.dialog("Sign in to");
    for (const [label, value] of Object.entries(fields)) {
      await dialog.getByLabel(label, { exact: true }).fill(value);
    }
    await dialog.getByRole("button", { name: "Sign in" }).click();
  }

  /** The text of an exported workspace. */
  async exportWorkspace() {
    const download = this.page.waitForEvent("download");
    await this.choose("Workspace", "Export workspace");
    const chunks = await (await (await download).createReadStream()).toArray();
    return Buffer.concat(chunks).toString();
  }

  importWorkspace(text) {
    const file = { name: "workspace.json", mimeType: "application/json", buffer: Buffer.from(text) };
    return this.page.getByLabel("Workspace file").setInputFiles(file);
  }

  /** Everything in IndexedDB and localStorage, as text. */
  stored() {
    return this.page.evaluate(async () => {
      const everything = [{ ...localStorage }];
      for (const { name } of await indexedDB.databases()) {
        const database = await done(indexedDB.open(name));
        for (const store of database.objectStoreNames) {
          everything.push(await done(database.transaction(store).objectStore(store).getAll()));
        }
        database.close();
      }
      return JSON.stringify(everything);

      function done(request) {
        return new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
      }
    });
  }

  /** Makes the worker's next writes fail, until its `freeSpace()` is called. */
  fillStorage() {
    return this.worker().evaluate(() => {
      const { put } = IDBObjectStore.prototype;
      globalThis.freeSpace = () => (IDBObjectStore.prototype.put = put);
      IDBObjectStore.prototype.put = () => {
        throw new DOMException("", "QuotaExceededError");
      };
    });
  }

  /** The page then reports the error "planted crash". */
  crashWorker() {
    return this.worker().evaluate(() => void setTimeout(() => reportError(new Error("planted crash"))));
  }

  /** The worker that runs the core. */
  worker() {
    return this.page.workers().findLast((worker) => worker.url().endsWith("/bundles/worker.js"));
  }
}

export function link(connection, sql) {
  return `#connection=${encodeURIComponent(connection)}&sql=${encodeURIComponent(sql)}`;
}
