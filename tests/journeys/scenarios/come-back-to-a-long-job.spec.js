// Nothing is submitted twice, and the engine confirms a cancel. Trino, which cannot resume a job,
// has its own part in tests/engines/scenarios.

import { Workbench } from "../../support/workbench.js";
import { expect, test } from "../fixtures.js";

for (const kind of ["bigquery", "dremio"]) {
  test(`${kind}: a long job outlives an outage, its token and a reload`, async ({ page, context, site }) => {
    const server = site[kind]("Server", { auth: "token" });
    await server.addToken("first");
    const long = "SELECT 'long' -- fake: run_ms=8000 rows=3";
    const app = await Workbench.startWhole(page, site, "Server", long);
    await app.signIn({ Token: "first" });
    await app.expectStatus("Running");
    await context.setOffline(true);
    await app.button("New tab").click();
    await page.keyboard.type("SELECT 'other work'");
    await expect(app.underWay).toContainText(["held up"]);

    await server.expireTokens();
    await context.setOffline(false);
    await app.reload();
    await expect(app.editor).toHaveText("SELECT 'other work'");
    await expect(app.underWay).toContainText([long]);
    await expect(page.getByText("Sign in to Server to go on with 1 job.")).toBeVisible();
    await server.addToken("second");
    await app.answerSignInBanner();
    await app.signIn({ Token: "second" });

    await app.tabs.first().click();
    await app.expectStatus("Completed");
    await expect(app.cell("row 2")).toBeVisible();
    await expect(app.submittedSql).toHaveText(long);

    await app.submit("SELECT 'mistake' -- fake: run_ms=600000");
    await app.expectStatus("Running");
    await app.cancelButton.click();
    await app.expectStatus("Canceled");
    expect(await server.jobs()).toMatchObject([{ sql: long }, { cancel_received: true }]);
  });
}
