// A walk past every pane, menu and dialog: empty, loading, full and failed. It suits any window size.

import { expect } from "@playwright/test";
import { Catalog } from "./catalog.js";
import { confirm, pick } from "./local.js";
import { item, saveAs, serveTeam, showQueries } from "./queries.js";
import { Results } from "./results.js";
import { Workbench } from "./workbench.js";

const NEVER = { delay_reply: 600_000 };
const DENIED = { status: { status: 403 } };

class Tour {
  /** `look` is called with the name of each stop. */
  constructor(page, look) {
    this.page = page;
    this.look = look;
    this.app = new Workbench(page);
    this.catalog = new Catalog(this.app);
    this.results = new Results(this.app);
    this.overlay = page.locator("dialog[open], :popover-open");
  }

  /** Stops once `sign`, a locator or a text, is on screen. */
  async stop(name, sign) {
    const shown = typeof sign === "string" ? this.page.getByText(sign) : sign;
    await expect(shown.filter({ visible: true }).first(), name).toBeVisible();
    await this.look(name);
  }

  /** Stops at the menu or dialog on top, which must have the focus, and leaves it. */
  async visit(name, sign = this.overlay) {
    await this.stop(name, sign);
    await expect(this.overlay.last().and(this.page.locator(":focus-within")), `${name} has the focus`).toHaveCount(1);
    await this.leave();
    await expect(this.page.locator("body :focus"), `${name} gives the focus back`).toHaveCount(1);
  }

  async leave() {
    const open = await this.overlay.count();
    await this.page.keyboard.press("Escape");
    await expect(this.overlay).toHaveCount(open - 1);
  }

  press(name) {
    return this.app.button(name).click();
  }

  /** Opens or closes a pane, unless it is so already. */
  async pane(name, open = true) {
    const toggle = this.app.button(`${name} pane`);
    if ((await toggle.getAttribute("aria-pressed")) !== String(open)) await toggle.click();
  }
}

const legs = {
  async "first use and the editor"(tour, site) {
    const { page, app } = tour;
    let proceed;
    const held = new Promise((resolve) => (proceed = resolve));
    await page.context().route("**/config.json", (route) => held.then(() => route.continue()));
    await page.goto(site.url);
    await tour.stop("opening", "Opening your workspace");
    proceed();
    await tour.stop("welcome", app.button("Try the example"));
    await tour.press("Try the example");
    await tour.stop("example", app.cell("Canada goose"));

    for (const menu of ["Theme", "Workspace", "Tab actions", "More ways to submit"]) {
      await tour.press(menu);
      await tour.visit(`menu ${menu}`);
    }
    await app.choose("Tab actions", "Rename tab…");
    await tour.visit("rename", app.dialog("Rename tab"));
    await tour.press("Commands");
    await tour.stop("palette", app.dialog("Commands"));
    await page.keyboard.insertText("zzz");
    await tour.visit("palette empty", "Nothing matches.");

    await app.write("SELECT 1 AS one;\nSELECT specie FROM birdstrikes WHERE state = @state;");
    await page.getByRole("textbox", { name: "@state" }).fill("Texas");
    await app.runButton.click();
    await tour.stop("script failed", page.getByRole("button", { name: "Line 2" }));
    await app.editor.press("Control+Space");
    await tour.stop("completions", page.getByRole("listbox", { name: "Completions" }));
    await page.keyboard.press("ControlOrMeta+f");
    await tour.stop("find", page.getByRole("textbox", { name: "Find" }));
    await page.keyboard.press("Alt+w");
    await tour.stop("closed tab", app.button("Undo"));
  },

  async "saved queries and guarded writes"(tour, site) {
    const { page, app } = tour;
    site.dremio("Production", { color: "red", default: true });
    const team = { "Weekly.sql": "-- conection: Production\n-- param ids: list of integer = 1, 2\nSELECT 1 WHERE id IN (@ids)" };
    await serveTeam(page.context(), site, team);
    await Workbench.open(page, site);
    await app.submit("DROP TABLE orders");
    await tour.visit("confirm a write", app.dialog("Change data"));
    await page.keyboard.press("ControlOrMeta+s");
    await tour.visit("save a query", app.dialog("Save query"));
    await saveAs(app, "Chores/Drop orders");
    await app.choose("Tab actions", "Earlier versions…");
    await tour.visit("versions", app.button("Restore"));
    await page.keyboard.press("F1");
    await tour.visit("shortcuts", app.dialog("Keyboard shortcuts"));
    await tour.pane("Jobs");
    await showQueries(page);
    await item(page, "Weekly").click();
    await tour.stop("a header with a typo", app.alert);
  },

  async "connections and sign-in"(tour, site) {
    const { page, app } = tour;
    const lake = site.dremio("Lake", { auth: "password" });
    await lake.settings({ require_token: true });
    await Workbench.open(page, site, { connection: "Elsewhere", sql: "SELECT 1" });
    await tour.stop("no such connection", app.alert);
    await tour.press("Add it");
    await tour.stop("new connection", app.dialog("Connections"));
    await tour.press("Save");
    await tour.stop("connection refused", app.dialog("Connections").getByRole("alert"));
    await page.getByRole("navigation").getByRole("button", { name: "Lake" }).click();
    await tour.visit("the site's connection", "comes from the site");

    await app.connection.selectOption("Lake");
    await tour.pane("Jobs");
    await page.getByRole("tab", { name: "Server" }).click();
    await tour.stop("signed out", "Not signed in");
    await page.keyboard.press("ControlOrMeta+Enter");
    await app.signIn({ "User name": "analyst", Password: "wrong" });
    await tour.visit("sign-in refused", app.alert);
    await tour.pane("Jobs", false);
    await app.write("SELECT * FROM orders -- fake: reflections");
    await app.runButton.click();
    await app.signIn({ "User name": "analyst", Password: "secret" });
    await tour.pane("Details");
    await tour.stop("reflections", "Considered");
    await tour.press("Hide details");
    await lake.fault({ effect: "lose_reply", on: "POST /sql" });
    await app.runButton.click();
    await tour.stop("outcome unknown", app.button("Recheck"));
    await app.submit("SELECT * FROM orders -- fake: run_ms=600000");
    await app.expectStatus("Running");
    await lake.expireTokens();
    await app.answerSignInBanner();
    await tour.visit("sign-in expired", "has expired");
    await app.importWorkspace("{}");
    await tour.stop("paused, and an error message", app.alert);
  },

  async "removing a connection"(tour, site) {
    const { page, app } = tour;
    const lake = site.dremio("Lake");
    await lake.addToken("token");
    await Workbench.open(page, site, { connection: "Prod", sql: "SELECT 1" });
    await tour.press("Add it");
    const form = app.dialog("Connections");
    await form.getByLabel("Engine").selectOption("Dremio");
    await form.getByLabel("URL").fill(site.config.connections[0].url);
    await form.getByLabel("Sign-in").selectOption("Token");
    await form.getByLabel("Store results in this browser").uncheck();
    await tour.press("Save");
    await expect(app.button("Remove…")).toBeVisible();
    await tour.leave();
    await app.runButton.click();
    await app.signIn({ Token: "mistyped" });
    await tour.stop("token rejected", "rejected the token");
    await app.signIn({ Token: "token" });
    await app.expectStatus("Completed");
    await lake.expireTokens();
    await app.reload();
    await tour.stop("signed-out result", "to see these rows");

    await lake.addToken("token");
    await app.submit("SELECT * FROM orders -- fake: run_ms=600000");
    await app.signIn({ Token: "token" });
    await app.expectStatus("Running");
    await lake.expireTokens();
    await tour.stop("job waits for a sign-in", "Waiting for a sign-in");
    await tour.press("Connections");
    await tour.press("Remove…");
    await tour.stop("remove with a job", "has not ended");
    await tour.press("Cancel the job and remove");
    await tour.stop("job not canceled", "was kept");
    await tour.press("Only remove");
    await expect(tour.overlay).toHaveCount(1);
    await tour.leave();
    await tour.stop("connection removed", "has been removed");
  },

  async jobs(tour, site) {
    const { page, app } = tour;
    const warehouse = site.bigquery("Warehouse");
    await Workbench.open(page, site, { connection: "Warehouse", sql: "SELECT * FROM events -- fake: bytes=4617948836659" });
    await tour.pane("Details");
    await tour.stop("no job", "No job to describe");
    await tour.pane("Details", false);
    await expect(app.estimate).toContainText("over the cap");
    await app.runButton.click();
    await tour.visit("over the cap");

    await app.submit("SELECT * FROM orders -- fake: run_ms=600000");
    await app.expectStatus("Running");
    await tour.press("Details");
    await tour.stop("running", app.details.getByText("Stages"));
    await tour.pane("Details", false);
    await app.button("Plan").click();
    await tour.stop("plan", "S00: Input");
    await app.button("Plan").click();
    await app.cancelButton.click();
    await tour.stop("canceled", "The job was stopped");
    await app.submit('SELECT nope -- fake: fail=invalidQuery message="Unrecognized name: nope" line=1 column=8');
    await tour.stop("failed", app.alert);
    await app.run('INSERT INTO orders SELECT * FROM staged -- fake: warn="One file was skipped"');
    await tour.stop("written", "This statement returns no rows");
    await tour.press("Submit again…");
    await tour.stop("re-run", app.button("Submit as a new job"));
    await tour.press("Submit as a new job");
    await tour.visit("re-run writes", app.button("Write again"));
    await tour.leave();

    await tour.pane("Jobs");
    await tour.press("Narrow the history");
    await tour.visit("history filters");
    await tour.press("Delete the listed jobs…");
    await tour.visit("delete history");
    await page.getByRole("tab", { name: "Server" }).click();
    await tour.stop("server list", page.getByRole("listbox", { name: "Jobs on the server" }));
    for (const [name, effect, sign] of [["failed", DENIED, app.alert], ["loading", NEVER, "Asking the server"]]) {
      await warehouse.fault({ effect, on: "GET /jobs" });
      await tour.press("Refresh the list");
      await tour.stop(`server list ${name}`, sign);
    }
  },

  async catalog(tour, site) {
    const { page, app, catalog } = tour;
    const warehouse = site.bigquery("Warehouse");
    const go = async (...names) => {
      await tour.pane("Jobs");
      await catalog.go(...names);
    };
    await Workbench.open(page, site, { connection: "Warehouse", sql: "" });
    await tour.press("Billing project p1");
    await tour.visit("billing project");
    await go("payroll");
    await tour.stop("denied dataset", catalog.problem);
    await go("analytics", "events");
    await tour.stop("schema", catalog.schema);
    await catalog.section("Preview");
    await tour.stop("preview", app.cell("9007199254740993"));
    await tour.press("Actions");
    await tour.visit("table actions");

    await tour.pane("Jobs");
    await catalog.command("sales", "Load data");
    await tour.visit("load form", app.button("Load"));
    await catalog.command("sales", "Delete the dataset");
    await tour.press("Delete");
    await tour.visit("delete form", app.alert);
    await catalog.command("sales", "Show details");
    await tour.stop("access", catalog.access);
    await warehouse.fault({ effect: DENIED, on: "GET /tables/orders" });
    await go("sales", "orders");
    await tour.stop("table failed", app.alert);
    await warehouse.fault({ effect: NEVER, on: "GET /tables/large_orders" });
    await go("large_orders");
    await tour.stop("table loading", "Asking the engine");
    await tour.pane("Jobs");
    await warehouse.fault({ effect: DENIED, on: "GET /tables/orders" });
    await catalog.search.fill("zzz");
    await tour.stop("catalog search empty", "Nothing matches");
    await catalog.search.fill("sku");
    await page.getByText("Columns of 1 table not searched").click();
    await tour.stop("column found", catalog.item("sku"));
  },

  async results(tour, site) {
    const { page, app, results } = tour;
    site.bigquery("Warehouse");
    const lake = site.dremio("Lake");
    await Workbench.start(page, site, "Warehouse", "SELECT * FROM t -- fake: data=types");
    await tour.press("Compare");
    await tour.visit("nothing to compare", "nothing to compare with");
    
    await tour.press("Inspector");
    await tour.stop("every type", results.inspector.getByRole("tabpanel"));
    await page.getByRole("tab", { name: "Record" }).click();
    await tour.stop("record", results.inspector.getByRole("definition"));

    await app.run("SELECT * FROM sales");
    await results.press("ArrowRight Shift+ArrowDown Shift+ArrowDown");
    await tour.stop("selection", results.selection.filter({ hasText: "Count 3 Sum" }));
    for (const button of ["Columns", "Go to row", "Time zone: UTC", "Copy selection", "Export"]) {
      await tour.press(button);
      await tour.visit(button);
    }
    await results.press("Shift+F10");
    await tour.visit("cell menu");
    await results.press("Alt+ArrowDown");
    await tour.visit("column menu");
    await results.columnMenu("orders", "Profile");
    await tour.visit("profile", "Distinct");
    await results.columnMenu("revenue", "Format…");
    await page.getByRole("combobox", { name: "Style" }).selectOption("Currency");
    await tour.visit("format", page.getByLabel("Symbol"));
    await tour.press("Overview");
    await tour.stop("overview", "5 distinct");
    await results.pivot({ rows: ["city", "updated"], values: ["revenue"] });
    await tour.stop("pivot", app.cell("Subtotal"));
    await results.press("Enter");
    await tour.stop("rows behind a cell", app.button("Back to the totals"));
    await tour.press("Back to the rows");
    await tour.press("Inspector");
    await results.columnMenu("city", "Filter…");
    await page.getByLabel("Condition").focus();
    await page.getByLabel("Condition").selectOption("is one of");
    await tour.visit("filter by values", page.getByRole("checkbox"));
    await results.filter("orders", "is between", { From: "ten" });
    await tour.visit("filter refused", app.alert);
    await tour.press("Chart");
    await tour.stop("chart", page.getByRole("figure").locator("canvas"));
    await tour.press("Chart");
    await results.filter("city", "equals", { Value: "Atlantis" });
    await tour.stop("no rows match", "No rows match");

    await app.run("SELECT * FROM old -- fake: rows=40");
    await tour.stop("filter not applied", app.button("Remove filter"));
    await tour.press("Earlier queries");
    await tour.visit("earlier queries", page.getByRole("button", { name: "FROM sales" }));
    await tour.press("Earlier queries");
    await page.getByRole("button", { name: "data=types" }).click();
    await tour.stop("an earlier result", app.button("Back to the latest"));
    await tour.press("Back to the latest");
    await tour.press("Reset view");
    await app.connection.selectOption("Lake");
    await app.run("SELECT * FROM new -- fake: rows=40 first=2 limited");
    await tour.press("Compare");
    await tour.stop("compare", page.getByLabel("Key n"));
    await app.dialog("Compare").getByRole("button", { name: "Compare" }).click();
    await tour.stop("differences", app.cell("row 0"));
    for (const [name, effect, sign] of [["failed", DENIED, app.alert], ["loading", NEVER, "Fetching the first rows"]]) {
      await lake.fault({ effect, on: "GET /results" });
      await app.submit(`SELECT '${name}'`);
      await tour.stop(`rows ${name}`, sign);
    }
  },

  async "local tables"(tour, site) {
    const { page, app, catalog } = tour;
    await Workbench.start(page, site, "Local", "SELECT 1 AS id, [{'sku': 'A-1'}] AS items");
    await tour.results.press("ArrowRight");
    await tour.press("Inspector");
    await tour.stop("nested value", tour.results.inspector.getByRole("treeitem"));
    const dataTransfer = await page.evaluateHandle(() => {
      const data = new DataTransfer();
      data.items.add(new File([], "orders.csv"));
      return data;
    });
    await app.editor.dispatchEvent("dragenter", { dataTransfer });
    await tour.stop("file held over the page", "Drop to make");
    await app.editor.dispatchEvent("dragleave");
    await pick(app, { name: "orders.csv", content: "day,city,total\n01/02/2024,Oslo,10.10\n03/04/2024,Lima,\n" });
    await tour.visit("import", page.getByLabel("Date order"));
    const content = "# exported today\ntown,share\nOslo,NA\nNA,7%\n";
    await pick(app, { name: "towns.csv", content }, { name: "regions.csv", content });
    await tour.visit("import of several files", page.getByText("began with #"));
    await pick(app, { name: "broken.parquet", content: "PAR1" });
    await tour.visit("import failed", app.alert);
    await app.choose("Workspace", "Local’s storage…");
    await tour.visit("local storage", app.button("Download jobdeck.duckdb"));
    await app.choose("Workspace", "Stored results…");
    await tour.visit("stored results", app.button("Delete stored rows").first());
    await tour.press("Keep as local table");
    await tour.stop("keep", page.getByRole("region", { name: "Columns of the table" }));
    await confirm(app.dialog("Keep"), "Keep", "kept");
    await expect(app.submittedSql).toContainText(" kept");
    await app.expectStatus("Completed");
    await tour.pane("Jobs");
    await catalog.go("kept");
    await tour.stop("kept table", catalog.about);
    await tour.press("Refresh table…");
    await tour.visit("refresh");
  },

  async "failures of the page itself"(tour, site) {
    const { page, app } = tour;
    await page.goto(`${site.url}#access_token=unasked&state=none`);
    await tour.stop("sign-in that nobody asked for", app.alert);
    await page.getByRole("link", { name: "Open Jobdeck" }).click();
    await app.write("SELECT 1");
    await app.fillStorage();
    await app.write("SELECT 2");
    await tour.stop("storage full", app.button("Download workspace"));
    const dying = { contentType: "text/javascript", body: 'throw new Error("planted crash")' };
    await page.context().route("**/bundles/worker.js", (route) => route.fulfill(dying));
    await app.crashWorker();
    await tour.stop("worker keeps stopping", "keeps stopping");
    await page.reload();
    await tour.stop("worker never starts", "keeps stopping");
  },
};

/** Each leg by its name, as a function of a page, a site and what to do at each stop. */
export const tour = Object.entries(legs).map(([name, walk]) => [name, (page, site, look) => walk(new Tour(page, look), site)]);
