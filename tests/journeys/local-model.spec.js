// Random statements on Local, checked against a model: what showed Completed is there, and what
// showed Failed is not. Two browser tabs hold scans and transactions open, the quota is small, and
// DuckDB is killed in the middle of its writes. `SEED=7 STEPS=200 ./dev journeys local-model` runs others.

import { attempt, begin, complete, duckdbOf, ENDED, hangAfter, holdScan, launchOn, limitQuota, outcome } from "../support/local-storage.js";
import { seeded } from "../support/random.js";
import { Workbench } from "../support/workbench.js";
import { expect, test } from "./fixtures.js";

const SEEDS = process.env.SEED ? [Number(process.env.SEED)] : [1, 2];
const STEPS = Number(process.env.STEPS ?? 40);
const TABLES = ["t1", "t2", "t3", "x.t4"];
const DEFINITIONS = [
  "id BIGINT, pad UBIGINT",
  "id BIGINT CHECK (same(id) = id), pad UBIGINT DEFAULT hash(current_date)",
  "id BIGINT PRIMARY KEY, pad UBIGINT, twice AS (2 * id)",
];
const DEFAULTS = ["TIMESTAMP DEFAULT now()", "DOUBLE DEFAULT random()", "UUID DEFAULT uuid()", "INT DEFAULT 7"];

/** The model of a table is its number of columns and its ids. `undefined` is no table. */
const describe = (table) => (table ? `${table.columns} ${table.ids.length} ${table.ids.reduce((a, b) => a + b, 0)}` : "none");

/** Gives a statement on the table `name`, and what the table is after it. */
function statementMaker(random) {
  let last = 0;
  return (name, table) => {
    const kind = table ? random.pick(["insert", "insert", "insert", "alter", "alter", "update", "delete", "drop", "replace"]) : "replace";
    switch (kind) {
      case "replace": {
        const definition = random.pick(DEFINITIONS);
        return [`CREATE OR REPLACE TABLE ${name}(${definition})`, { columns: definition.includes("twice") ? 3 : 2, ids: [] }];
      }
      case "insert": {
        const added = Array.from({ length: random.pick([3, 20_000, 130_000]) }, () => ++last);
        const sql = `INSERT INTO ${name}(id, pad) SELECT range, hash(range) FROM range(${added[0]}, ${last + 1})`;
        return [sql, { ...table, ids: table.ids.concat(added) }];
      }
      case "alter":
        return [`ALTER TABLE ${name} ADD c${++last} ${random.pick(DEFAULTS)}`, { ...table, columns: table.columns + 1 }];
      case "update":
        return [`UPDATE ${name} SET id = -id WHERE id % 1000 = 1`, { ...table, ids: table.ids.map((id) => (id % 1000 === 1 ? -id : id)) }];
      case "delete":
        return [`DELETE FROM ${name} WHERE id % 3 = 0`, { ...table, ids: table.ids.filter((id) => id % 3 !== 0) }];
      case "drop":
        return [`DROP TABLE ${name}`, undefined];
    }
  };
}

/** A table as the model describes it, and a digest of all its values. */
async function observe(app, name) {
  const columns = `(SELECT count(*) FROM (DESCRIBE ${name}))`;
  const query = `SELECT concat_ws(' ', ${columns}, count(*), coalesce(sum(id), 0), '#', sum(hash(*COLUMNS(*))) % 1000000007) FROM ${name}`;
  if ((await attempt(app, query)) === "Failed") {
    await expect(app.alert).toContainText(/Table with name t\d does not exist/);
    return ["none"];
  }
  const cell = app.grid.getByRole("gridcell").first();
  await expect(cell).toContainText("#");
  return (await cell.textContent()).split(" #");
}

class Episode {
  model = {};
  /** For each browser tab: nothing, `"scan"`, or its open transaction. */
  holds = [];
  trace = [];

  constructor(apps, random) {
    Object.assign(this, { apps, random, makeStatement: statementMaker(random) });
  }

  async step() {
    const at = this.random.pick([0, 1]);
    const [app, held] = [this.apps[at], this.holds[at]];
    if (held === "scan") {
      if (this.random.next() > 0.3) return;
      await app.cancelButton.click();
      await app.expectStatus("Canceled");
      this.holds[at] = undefined;
    } else if (held) {
      await this.goOnInTransaction(at);
    } else {
      const name = this.random.pick(TABLES.filter((table) => table !== this.holds[1 - at]?.name));
      await this[this.random.pick(["write", "write", "write", "write", "write", "kill", "hold"])](at, name);
    }
  }

  async run(at, sql) {
    const ended = await attempt(this.apps[at], sql);
    this.trace.push(`${at} ${ended}: ${sql} ${await this.apps[at].page.locator(".job-notices").textContent()}`);
    return ended;
  }

  async write(at, name) {
    const [sql, after] = this.makeStatement(name, this.model[name]);
    if ((await this.run(at, sql)) === "Completed") this.model[name] = after;
    else await expect(this.apps[at].alert).toContainText(/is full|is in use/);
  }

  async hold(at, name) {
    if (this.holds[1 - at] !== "scan" && this.random.next() < 0.5) {
      await holdScan(this.apps[at]);
      this.holds[at] = "scan";
    } else {
      await this.run(at, "BEGIN");
      this.holds[at] = { name, table: this.model[name] };
    }
  }

  async goOnInTransaction(at) {
    const transaction = this.holds[at];
    const [sql, after] = this.random.next() < 0.6 ? this.makeStatement(transaction.name, transaction.table) : [this.random.pick(["COMMIT", "COMMIT", "ROLLBACK"])];
    const hasCompleted = (await this.run(at, sql)) === "Completed";
    if (sql === "COMMIT" && hasCompleted) this.model[transaction.name] = transaction.table;
    // A COMMIT that must wait for the other tab leaves its transaction open.
    if (sql === "COMMIT" && !hasCompleted && (await this.apps[at].alert.textContent()).includes("is in use")) return;
    if (sql === "COMMIT" || sql === "ROLLBACK") this.holds[at] = undefined;
    else if (hasCompleted) transaction.table = after;
  }

  /** A reload has ended all that was held, but a tab stays in its lost transaction until told. */
  async forgetHolds() {
    for (const [at, held] of this.holds.entries()) {
      if (held && held !== "scan") expect(await this.run(at, "ROLLBACK")).toBe("Completed");
    }
    this.holds = [];
  }

  /** Kills DuckDB during a write, and compares every table with the model. */
  async kill(at, name) {
    const app = this.apps[at];
    const others = TABLES.filter((table) => table !== name);
    const digests = {};
    for (const table of others.filter((other) => this.model[other])) digests[table] = await observe(app, table);

    const [sql, after] = this.makeStatement(name, this.model[name]);
    const owner = this.apps.find(({ page }) => duckdbOf(page));
    await hangAfter(duckdbOf(owner.page), this.random.below(10));
    const hanging = owner.page.waitForEvent("console", { predicate: (message) => message.text() === "hanging", timeout: 0 });
    await begin(app, sql);
    await Promise.any([hanging, expect(app.status).toHaveText(ENDED)]);
    await owner.reload();
    const ended = await outcome(app);
    this.trace.push(`${at} killed, ${ended}: ${sql}`);
    await this.apps.find((other) => other !== owner).reload();
    await this.forgetHolds();

    const possible = { Completed: [after], Failed: [this.model[name]], "Failed to confirm": [this.model[name], after] }[ended];
    const [found] = await observe(app, name);
    expect(possible.map(describe)).toContain(found);
    this.model[name] = possible.find((table) => describe(table) === found);
    for (const table of others) {
      const seen = await observe(app, table);
      expect(seen[0], table).toBe(describe(this.model[table]));
      expect(seen, table).toEqual(digests[table] ?? ["none"]);
    }
  }
}

for (const seed of SEEDS) {
  test(`Local agrees with its model, seed ${seed}`, async ({ site }, info) => {
    test.setTimeout(info.timeout * Math.ceil(STEPS / 20));
    const context = await launchOn(info.outputPath("profile"));
    const apps = [];
    for (const page of [context.pages()[0], await context.newPage()]) apps.push(await Workbench.open(page, site, { sql: "SELECT 1" }));
    const episode = new Episode(apps, seeded(seed));
    try {
      await limitQuota(await context.newPage(), site, 16 << 20);
      await complete(apps[0], "ATTACH 'x.duckdb'; CREATE MACRO same(n) AS n");
      for (let step = 0; step < STEPS; step++) await episode.step();
      await apps[0].reload();
      await apps[1].reload();
      await episode.forgetHolds();
      for (const name of TABLES) expect((await observe(apps[0], name))[0], name).toBe(describe(episode.model[name]));
    } finally {
      await info.attach("trace", { body: episode.trace.join("\n") });
      await context.close();
    }
  });
}
