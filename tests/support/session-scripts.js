// Random scripts that change their session, with a model of what they give. Each is run whole, run on
// after a failure, submitted again, and refreshed as a kept table.

import { expect } from "@playwright/test";
import { Catalog } from "./catalog.js";
import { result } from "./editor.js";
import { expectLoaded, expectValue, keep } from "./local.js";
import { seeded } from "./random.js";
import { link } from "./workbench.js";

/**
 * An `engine` has its `connection`, the `initial` model, a `failure` that has no position, and
 * `changes`: functions of the random choices that give a statement and what it does to the model.
 * `query` gives one value, and `expected` works that out from the model.
 */
function randomScript(engine, random) {
  const model = structuredClone(engine.initial);
  const change = (make) => {
    const [sql, apply] = make(random);
    apply(model);
    return sql;
  };
  const some = () => Array.from({ length: 1 + random.below(3) }, () => change(random.pick(engine.changes)));
  const before = [...engine.changes.map(change), ...some()];
  const after = [...some(), engine.query];
  return { before, after, value: engine.expected(model) };
}

const joined = (statements) => statements.join(";\n");

export async function checkRandomScript(app, engine, seed) {
  const { page } = app;
  const random = seeded(seed);
  const { before, after, value } = randomScript(engine, random);
  const last = before.length + 1 + after.length;
  const expectRows = async (how) => {
    await expect(result(page, last), how).toBeVisible();
    await app.expectStatus("Completed");
    await expect(app.grid.getByRole("gridcell").first(), how).toHaveText(value);
  };
  const openTab = async (sql) => {
    const count = await app.tabs.count();
    await page.evaluate((fragment) => (location.hash = fragment), link(engine.connection, sql));
    await expect(app.tabs).toHaveCount(count + 1);
    await app.runButton.click();
  };

  const whole = joined([...before, "SELECT 1", ...after]);
  await openTab(whole);
  await expectRows("whole");

  await openTab(joined([...before, engine.failure, ...after]));
  await expect(app.alert).toContainText(`statement ${before.length + 1} of ${last}`);
  if (random.below(2)) await app.reload();
  await app.write(whole);
  await app.button("Run from here").click();
  await expectRows("run on");

  // The tab goes to another state, and the job of the rest takes it back.
  await app.button("Clear the context").click();
  await app.reload();
  await app.button("Submit again…").click();
  await app.button("Submit as a new job").click();
  await app.button("Write again").click();
  await expect(app.button("Clear the context")).toBeVisible();
  await expectRows("submitted again");

  const table = `kept_${seed}`;
  await keep(app, table);
  await app.run(`DELETE FROM ${table}`);
  await app.reload();
  await new Catalog(app).go(table);
  await app.button("Refresh table…").click();
  await app.dialog("Refresh").getByRole("button", { name: "Refresh", exact: true }).click();
  await expect(app.submittedSql).toContainText("Refresh");
  await expectLoaded(app, table);
  await expectValue(app, `FROM ${table}`, value);
}
