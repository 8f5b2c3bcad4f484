// The file never leaves the browser, its zeros and IDs survive, Excel can sum the amounts, and
// refining the join starts no job on Trino.

import { readFile } from "node:fs/promises";
import { expect, test } from "../../journeys/fixtures.js";
import { confirm, expectLoaded, expectValue, importFile, keep } from "../../support/local.js";
import { readBack } from "../../support/read-back.js";
import { Results } from "../../support/results.js";
import { ask, connectCluster } from "../../support/trino.js";

const ORDERS = "SELECT o_custkey, o_orderdate, o_totalprice FROM tpch.tiny.orders";
const JOIN = "SELECT Konto, ID, o_orderdate AS day, o_totalprice AS amount FROM accounts JOIN orders ON Nr = o_custkey";

const account = (n) => [String(n).padStart(6, "0"), String(900000000000000000n + BigInt(n))];
const line = (_, n) => [...account(n), `1.000,${n % 10}5`, "31.12.2024", n].join(";");
const FILE = `Konten 2024\r\n\r\nKonto;ID;Betrag;Stand;Nr\r\n${Array.from({ length: 5000 }, line).join("\r\n")}`;

test("finance's file is joined to a Trino result, charted and sent back", async ({ page, context, site }) => {
  const [[total, january]] = await ask(
    process.env.TRINO_URL,
    `SELECT sum(o_totalprice), sum(o_totalprice) FILTER (WHERE o_orderdate < DATE '1992-02-01')
     FROM tpch.tiny.orders WHERE o_custkey <= 500`,
  );
  const onServer = connectCluster(site);
  const results = await Results.of(page, site, ORDERS, "Cluster");
  const { app } = results;
  await keep(app, "orders");
  const sent = [];
  context.on("request", (request) => (!request.url().includes(site.url) || request.postData()) && sent.push(request.url()));

  const dataTransfer = await page.evaluateHandle((text) => {
    const data = new DataTransfer();
    data.items.add(new File([text], "Konten 2024.csv"));
    return data;
  }, FILE);
  await app.editor.dispatchEvent("drop", { dataTransfer });
  const dialog = app.dialog("Import Konten 2024.csv");
  await expect(dialog.getByRole("textbox", { name: "Table name" })).toHaveValue("konten_2024");
  await expect(dialog.getByLabel("Separator")).toHaveValue(";");
  await dialog.getByLabel("Type of ID").selectOption("Text");
  await confirm(dialog, "Import", "accounts");
  await expectLoaded(app, "accounts");
  const types = "SELECT string_agg(column_type, ' ') FROM (DESCRIBE accounts)";
  await expectValue(app, types, "VARCHAR VARCHAR DECIMAL(38,2) DATE BIGINT");
  await expectValue(app, "SELECT sum(Betrag) FROM accounts", "5002500.00");

  await expectValue(app, `${JOIN} ORDER BY Nr DESC`, "001499");
  await expectValue(app, `${JOIN} WHERE Nr <= 500 ORDER BY Nr`, "000001");
  await app.button("Chart").click();
  await page.getByLabel("Group by").selectOption("Month");
  await page.getByLabel("Aggregation").selectOption("Sum");
  await expect(page.getByRole("figure")).toHaveAccessibleName("Line chart of Sum of amount by day by month");
  await page.getByRole("figure").press("Home");
  await expect(page.getByRole("tooltip")).toHaveText(`1992-01 amount ${january}`);

  const { path, rows } = await readBack(results, "Excel");
  expect(rows.filter(([konto, id]) => konto !== account(konto)[0] || id !== account(konto)[1])).toEqual([]);
  expect(rows.reduce((sum, row) => sum + row[3], 0)).toBeCloseTo(Number(total), 2);
  await importFile(app, { name: "back.xlsx", content: await readFile(path) }, "back");
  await expectValue(app, "SELECT concat_ws(' ', min(Konto), min(ID), sum(amount)) FROM back", `${account(1).join(" ")} ${total}`);

  expect(sent.filter((url) => !url.startsWith("blob:"))).toEqual([]);
  expect(await onServer()).toEqual(["FINISHED"]);
});
