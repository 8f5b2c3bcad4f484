// A key that is held, a double click or a stale form never destroys text or does a thing twice.

import { command, completions, text } from "../support/editor.js";
import { expectValue } from "../support/local.js";
import { link, Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

async function openTabs(app, texts) {
  const files = texts.map((sql, at) => ({ name: `${at}.sql`, mimeType: "text/plain", buffer: Buffer.from(sql) }));
  await app.page.getByLabel("SQL file").setInputFiles(files);
  await expect(app.tabs.last()).toHaveText(files.at(-1).name);
}

/** Presses a key until it repeats, and does `meanwhile` after its first stroke. */
async function hold(page, key, meanwhile) {
  await page.keyboard.down(key);
  await meanwhile();
  await page.keyboard.down(key);
  await page.keyboard.down(key);
  await page.keyboard.up(key);
}

test("a key that a control takes never reaches the text", async ({ page, site }) => {
  const app = await Workbench.open(page, site, { sql: "SELECT 1000" });
  await app.editor.press("ControlOrMeta+a");
  await openTabs(app, ["SELECT 0", "SELECT 1"]);
  await app.tabs.last().focus();
  await hold(page, "Delete", () => expect(app.tabs.nth(1)).toHaveAttribute("aria-selected", "true"));
  await expect(app.tabs).toHaveText(["Query 1", "0.sql"]);
  await expect(app.tabs.last()).toBeFocused();
  await page.keyboard.press("Delete");
  await expect(app.tabs).toHaveText(["Query 1"]);
  expect(await text(app)).toBe("SELECT 1000");

  await app.editor.press("F2");
  await expect(app.dialog("Rename tab").getByLabel("Name")).toBeFocused();
  await hold(page, "Enter", () => expect(app.editor).toBeFocused());
  expect(await text(app)).toBe("SELECT 1000");

  await test.step("a key that is pressed in the editor repeats", async () => {
    await page.keyboard.press("End");
    await hold(page, "Backspace", () => {});
    expect(await text(app)).toBe("SELECT 1");
  });
});

test("a double click removes one thing, and a deleted job can be brought back", async ({ page, site }) => {
  site.dremio("Lake");
  const app = await Workbench.open(page, site, { connection: "Lake", sql: "" });
  for (const n of [1, 2, 3]) {
    await app.submit(`SELECT ${n}`);
    await expect(app.history.first()).toHaveText(new RegExp(`^Completed.*SELECT ${n}`));
  }
  await app.history.first().hover();
  await app.history.first().getByTitle("Delete from history").hover();
  await page.mouse.down();
  await page.mouse.up();
  await expect(app.history).toHaveCount(2);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await command(page, "Undo");
  await expect(app.history).toHaveText([/SELECT 3/, /SELECT 2/, /SELECT 1/]);
  await expect(app.grid).toBeVisible();

  await openTabs(app, ["SELECT 'a'", "SELECT 'b'", "SELECT 'c'"]);
  await app.tabs.nth(1).hover();
  await app.tabs.nth(1).getByTitle("Close tab").click();
  await expect(app.tabs).toHaveCount(3);
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await expect(app.tabs).toHaveText(["Query 1", "1.sql", "2.sql"]);
  await app.tabs.nth(1).dblclick();
  await expect(app.dialog("Rename tab").getByLabel("Name")).toHaveValue("1.sql");
  await app.reload();
  await expect(app.history).toHaveCount(3);
});

test("a shortcut right after Escape counts", async ({ page, site }) => {
  const app = await Workbench.open(page, site);
  await app.editor.press("F2");
  await expect(app.dialog("Rename tab")).toBeVisible();
  // In one task, the shortcut comes before the dialog's `close` event.
  await app.dialog("Rename tab").evaluate((dialog) => {
    dialog.requestClose();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "k", code: "KeyK", ctrlKey: true, bubbles: true }));
  });
  await expect(page.getByRole("combobox", { name: "Search commands" })).toBeFocused();
});

test("a held Enter presses Run once", async ({ page, site }) => {
  const app = await Workbench.start(page, site, "Local", "CREATE TABLE t (n INT)");
  await app.expectStatus("Completed");
  await app.write("INSERT INTO t VALUES (1)");
  await app.runButton.focus();
  await hold(page, "Enter", () => expect(app.history.first()).toHaveText(/^Completed.*INSERT/));
  await expectValue(app, "SELECT count(*) FROM t", "1");
});

test("every quick click on New tab counts, and only the latest closed tabs offer Undo", async ({ page, site }) => {
  const app = await Workbench.open(page, site);
  // The button stays in place once the tabs fill their strip.
  await openTabs(app, Array.from({ length: 15 }, (_, n) => `SELECT ${n}`));
  await app.button("New tab").click({ clickCount: 3 });
  await expect(app.tabs).toHaveCount(19);
  for (let open = 19; open > 10; open--) {
    await page.keyboard.press("Alt+w");
    await expect(app.tabs).toHaveCount(open - 1);
  }
  expect(await page.getByText(/^Closed “/).allTextContents()).toEqual([11, 10, 9].map((n) => `Closed “${n}.sql”.`));
});

test("what is typed while a tab is being reopened leaves the other tabs alone", async ({ page, site }) => {
  const app = await Workbench.open(page, site, { sql: "SELECT 'first'" });
  await app.editor.press("ControlOrMeta+a");
  await openTabs(app, ["SELECT 'closed'"]);
  await page.keyboard.press("Alt+w");
  await expect(app.tabs).toHaveCount(1);
  // To the page, this is a worker that is busy.
  await page.evaluate(() => {
    const [post, held] = [Worker.prototype.postMessage, []];
    Worker.prototype.postMessage = function (...message) {
      held.push(() => post.apply(this, message));
    };
    window.release = () => {
      Worker.prototype.postMessage = post;
      for (const send of held) send();
    };
  });
  await page.keyboard.press("Shift+Alt+t");
  await page.keyboard.type("-- typed");
  await page.evaluate(() => window.release());
  await expect(app.tabs).toHaveText(["Query 1", "Query 2", "0.sql"]);
  expect(await text(app)).toBe("-- typed");
  const stored = JSON.parse(await app.exportWorkspace()).tabs.map((tab) => tab.data.sql);
  expect(stored.toSorted()).toEqual(["-- typed", "SELECT 'closed'", "SELECT 'first'"]);
});

test("Enter keeps a name that is being made up, and Tab still completes", async ({ page, site }) => {
  const app = await Workbench.start(page, site, "Local", "CREATE TABLE sales_2025 AS SELECT 1 AS amount");
  await app.expectStatus("Completed");
  const finish = async (typed, offered, ...keys) => {
    await app.write(typed.slice(0, -1));
    await page.keyboard.type(typed.at(-1));
    await expect(completions(page).first()).toContainText(offered);
    // A list ignores keys for its first moment, as if they were meant for the text.
    await page.clock.setSystemTime((await page.evaluate(() => Date.now())) + 1000);
    for (const key of keys) await page.keyboard.press(key);
    return text(app);
  };
  expect(await finish("SELECT 1 AS num", "NUMERIC", "Enter")).toBe("SELECT 1 AS num\n");
  expect(await finish("CREATE OR REPLACE TABLE sales", "sales_2025", "Enter")).toBe("CREATE OR REPLACE TABLE sales\n");
  expect(await finish("FROM sales_2025 whe", "WHERE", "Tab")).toBe("FROM sales_2025 WHERE");
  expect(await finish("FROM sales_2025 qua", "QUALIFY", "ArrowDown", "Enter")).toBe("FROM sales_2025 QUALIFY");
  expect(await finish("FROM sales", "sales_2025", "Enter")).toBe("FROM sales_2025");
});

test("Undo takes back only what was typed in this window", async ({ page, context, site }) => {
  const app = await Workbench.open(page, site, { sql: "SELECT 1\nFROM t" });
  await app.editor.press("End");
  await page.keyboard.insertText(", 2");
  await expect.poll(() => app.stored()).toContain(", 2");
  const other = await Workbench.open(await context.newPage(), site);
  await other.editor.press("ControlOrMeta+End");
  await other.page.keyboard.insertText(" WHERE 😀");
  await expect.poll(() => text(app)).toBe("SELECT 1, 2\nFROM t WHERE 😀");
  for (const _ of [1, 2, 3]) await app.editor.press("ControlOrMeta+z");
  for (const window of [app, other]) await expect.poll(() => text(window)).toBe("SELECT 1\nFROM t WHERE 😀");
});

test("closed tabs come back whole: long ones, old ones and those of 0.1.0", async ({ page, site }) => {
  const old = (id) => ({ id, revision: 3, position: 0, title: id, connection: "Local", sql: `SELECT '${id}'`, job: null });
  await page.goto(`${site.url}config.json`);
  await page.evaluate((tabs) => localStorage.setItem("jobdeck.closed-tabs", JSON.stringify(tabs)), [old("newer"), old("older")]);
  await page.goto(site.url + link("Local", "SELECT 1"));
  const app = new Workbench(page);
  await app.editor.waitFor();
  const long = "SELECT 'é';\n".repeat(500_000);
  await openTabs(app, [...Array.from({ length: 22 }, (_, n) => `SELECT ${n}`), long]);
  for (let open = 24; open > 1; open--) {
    await page.keyboard.press("Alt+w");
    await expect(app.tabs).toHaveCount(open - 1);
  }
  await app.button("Undo").last().click();
  await expect.poll(() => text(app)).toBe("SELECT 0");
  await expect(app.tabs).toHaveText(["Query 1", "0.sql"]);
  expect(await page.evaluate(() => localStorage.getItem("jobdeck.closed-tabs"))).toBeNull();

  await app.reload();
  await command(page, "22.sql");
  await expect(app.tabs.last()).toHaveText("22.sql");
  await expect(app.editor).toContainText("SELECT 'é'");
  expect(JSON.parse(await app.exportWorkspace()).tabs.at(-1).data.sql === long).toBe(true);
  await command(page, "older");
  await expect.poll(() => text(app)).toBe("SELECT 'older'");
  await page.keyboard.press("Shift+Alt+t");
  await expect.poll(() => text(app)).toBe("SELECT 1");
});

test("a tab that is closed while storage is full outlasts a reload", async ({ page, site }) => {
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  await app.fillStorage();
  await openTabs(app, ["SELECT 'never stored'"]);
  await expect(app.alert).toBeVisible();
  await page.keyboard.press("Alt+w");
  await expect(app.tabs).toHaveCount(1);
  await app.reload();
  await page.keyboard.press("Shift+Alt+t");
  await expect.poll(() => text(app)).toBe("SELECT 'never stored'");
});

test("a connection that was saved with a wrong password is not overwritten by the next", async ({ page, site, fakes }) => {
  const app = await Workbench.open(page, site);
  const dialog = app.dialog("Connections");
  const [name, listed] = [dialog.getByLabel("Name", { exact: true }), dialog.getByRole("navigation").getByRole("button")];
  await app.button("Connections").click();
  for (const wanted of ["First", "Second"]) {
    await app.button("New connection").click();
    await expect(name).toHaveValue("");
    await name.fill(wanted);
    await dialog.getByLabel("Engine").selectOption("Dremio");
    await dialog.getByLabel("URL").fill(site.proxy(fakes.create("dremio").url));
    await dialog.getByLabel("User name", { exact: true }).fill("analyst");
    await dialog.getByLabel("Password").fill("wrong");
    await app.button("Save").click();
    await expect(dialog.getByRole("alert")).toContainText(/password/i);
    await expect(listed.filter({ hasText: wanted })).toHaveAttribute("aria-current", "true");
  }
  await dialog.getByLabel("Password").fill("secret");
  await app.button("Save").click();
  await expect(app.button("Sign out")).toBeVisible();
  await expect(listed).toHaveText([/^Local/, /^First/, /^Second/, "New connection"]);
});

test("a tab takes the keys after a click, comes back to its place, and shares its theme", async ({ page, context, site }) => {
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  await openTabs(app, ["SELECT 'a'", "SELECT 'b'"]);
  await app.tabs.nth(1).click();
  await expect(app.editor).toBeFocused();
  await page.keyboard.press("Alt+w");
  await expect(app.tabs).toHaveCount(2);
  await page.keyboard.press("Shift+Alt+t");
  await expect(app.tabs).toHaveText(["Query 1", "0.sql", "1.sql"]);

  const search = page.getByRole("searchbox", { name: "Search history" });
  await search.fill("orders");
  for (const name of ["Server", "History"]) await page.getByRole("tab", { name }).click();
  await expect(search).toHaveValue("orders");

  const other = await Workbench.open(await context.newPage(), site);
  await other.choose("Theme", "Dark");
  await expect(page.locator("html")).toHaveAttribute("data-theme", "dark");
});

test("a dialog that was open before another window's change does not undo it", async ({ page, context, site, fakes }) => {
  const app = await Workbench.open(page, site, { sql: "SELECT 1" });
  await app.button("Connections").click();
  await app.button("New connection").click();
  await app.dialog("Connections").getByLabel("Name", { exact: true }).fill("Prod");
  await app.dialog("Connections").getByLabel("Engine").selectOption("Dremio");
  await app.dialog("Connections").getByLabel("URL").fill(site.proxy(fakes.create("dremio").url));
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Saved “Prod”")).toBeVisible();

  const other = await Workbench.open(await context.newPage(), site);
  await other.button("Connections").click();
  const listed = ({ page }) => page.getByRole("navigation").getByRole("button", { name: /^Prod/ });
  await listed(other).click();
  await other.dialog("Connections").getByLabel("Name", { exact: true }).fill("Prod, moved");
  await other.dialog("Connections").getByLabel("URL").fill(site.proxy(fakes.create("dremio").url));
  await other.button("Save").click();
  await expect(listed(app)).toHaveText([/^Prod, moved/]);
  await app.button("Save").click();
  await expect(app.dialog("Connections").getByRole("alert")).toContainText("another browser tab has changed this connection");
  for (const window of [app, other]) await window.dialog("Connections").getByRole("button", { name: "Close" }).first().click();

  await app.choose("Tab actions", "Save query as…");
  await other.write("SELECT 'newer'");
  await expect(app.editor).toHaveText("SELECT 'newer'");
  await app.dialog("Save query").getByRole("button", { name: "Save", exact: true }).click();
  await expect.poll(() => text(other)).toBe("-- connection: Local\nSELECT 'newer'");
});

test("an edit of the header in Submit again counts", async ({ page, site }) => {
  const sql = "-- connection: Local\n-- param n: integer = 5\nSELECT @n * 2 AS n";
  const app = await Workbench.open(page, site, { sql });
  await app.runButton.click();
  await expect(app.cell("10")).toBeVisible();
  await app.button("Submit again…").first().click();
  const retype = (typed) => page.getByRole("textbox", { name: "SQL to submit" }).fill(sql.replace("5", typed));
  await retype("5,000");
  await app.button("Submit as a new job").click();
  await expect(app.dialog("Re-run").getByRole("alert")).toContainText("Line 2");
  await retype("7");
  await app.button("Submit as a new job").click();
  await expect(app.cell("14")).toBeVisible();
});
