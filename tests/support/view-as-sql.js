// Seeded random views of a result, each checked against the query that Open as SQL writes for it.

import { expect } from "@playwright/test";
import { seeded } from "./random.js";
import { Results } from "./results.js";

const ROWS = 24;
const ZONES = [null, "Asia/Tokyo", "America/New_York"];

/** Lets the test make calls to the page's worker, and notes the result that the page has open. */
function tapWorker() {
  const { postMessage } = Worker.prototype;
  let worker;
  let id = 1e9;
  Worker.prototype.postMessage = function (message, ...rest) {
    const request = typeof message === "string" && JSON.parse(message);
    if (request.name === "GetResult") {
      worker = this;
      window.shownResult = request.call.result;
    }
    postMessage.call(this, message, ...rest);
  };
  window.callWorker = (name, call) =>
    new Promise((resolve) => {
      const own = id++;
      worker.addEventListener("message", function listener({ data }) {
        const [replyId, reply] = JSON.parse(data).Reply ?? [];
        if (replyId !== own) return;
        worker.removeEventListener("message", listener);
        resolve(reply);
      });
      postMessage.call(worker, JSON.stringify({ id: own, name, call }));
    });
}

/**
 * Each of `columns` has the SQL of its `values`, and `typed` texts for filters that lie between them.
 * `ordered` and `spelt` say whether it takes a range, and whether the engine's text is the grid's.
 * `field` wraps it in a STRUCT. The first column of the query numbers the rows.
 */
export async function checkViewsAsSql(page, site, connection, columns, rounds) {
  const random = seeded("views as SQL");
  const row = (number) => `(${number}, ${columns.map(({ values }) => random.pick([...values, "NULL"])).join(", ")})`;
  const selected = columns.map(({ name, field }, at) => `${field ? field(`c${at}`) : `c${at}`} AS "${name}"`);
  const source = `SELECT n, ${selected.join(", ")}
FROM (VALUES ${Array.from({ length: ROWS }, (_, number) => row(number)).join(",\n")})
AS t (n, ${columns.map((_, at) => `c${at}`).join(", ")}); -- the end`;
  await page.addInitScript(tapWorker);
  const { app } = await Results.of(page, site, source, connection);
  await app.expectStatus("Completed");

  const result = await page.evaluate(() => window.shownResult);
  const call = async (name, fields) => {
    const reply = await page.evaluate(([name, fields]) => window.callWorker(name, { task: 1e6, ...fields }), [name, fields]);
    expect(reply.Err, `${name} ${JSON.stringify(fields).slice(-1500)}`).toBeUndefined();
    return reply.Ok;
  };
  const job = await call("GetJob", { job: result.job });
  const numbers = async (result, { rows }) => {
    if (rows === 0) return [];
    const { text } = await call("CopyCells", { result, rows: { start: 0, end: rows }, columns: [[0]], format: "Cells" });
    return text.trim().split(/\s+/).map(Number);
  };
  const run = async (sql) => {
    const { key } = await call("Run", { connection: job.connection, spec: { ...job.spec, sql } });
    const state = async () => JSON.stringify((await call("GetJob", { job: key })).status.state);
    await expect.poll(state, { intervals: [10, 20, 50] }).toMatch(/ended/i);
    expect(await state(), sql.replace(/SELECT n,.*AS t /s, "…")).toMatch(/succeeded/i);
    await call("GetResult", { result: { job: key } });
    return numbers({ job: key }, await call("LoadRows", { result: { job: key }, rows: ROWS + 1 }));
  };

  const paths = columns.map(({ field }, at) => (field ? [at + 1, 0] : [at + 1]));
  const picks = [];
  for (const column of paths) {
    const { values } = await call("ListValues", { result, column, search: "", limit: 50 });
    picks.push(values.map(({ value }) => value));
  }
  const filter = (at) => {
    const { ordered = true, spelt, typed = [] } = columns[at];
    const text = () => random.pick([...picks[at].map((pick) => pick.text).filter((text) => text !== null), ...typed]);
    const end = () => random.pick([text(), text(), null]);
    const tests = ["IsNull", { Equals: text() }, { OneOf: picks[at].filter(() => random.next() < 0.4) }];
    if (ordered) tests.push({ Range: { min: end(), max: end() } }, { Range: { min: text(), max: null } });
    if (spelt) tests.push({ Contains: [...text()].slice(random.below(2), 4).join("").toUpperCase() });
    return { column: paths[at], test: random.pick(tests), negated: random.next() < 0.4 };
  };

  let partial = 0;
  for (let round = 0; round < rounds; round++) {
    const other = () => random.below(columns.length);
    const key = (column) => ({ column, descending: random.next() < 0.5 });
    const sortable = paths.filter((_, at) => columns[at].sortable !== false);
    const view = {
      filters: [filter(round % columns.length), ...(random.next() < 0.25 ? [filter(other())] : [])],
      // The last key leaves no ties, whose order SQL does not keep.
      sort: [random.pick(sortable), random.pick(sortable), [0]].slice(random.below(3)).map(key),
      search: random.next() < 0.1 ? random.pick(["O'", "%", "Ö", "_", "\\", "RU"]) : "",
      zone: random.pick(ZONES),
    };
    const inGrid = await numbers(result, await call("SetView", { result, view }));
    const { sql } = await call("OpenAsSql", { result, view });
    expect(await run(sql), `${JSON.stringify(view)}\n${sql.slice(sql.indexOf(") AS result"))}`).toEqual(inGrid);
    if (inGrid.length > 0 && inGrid.length < ROWS) partial++;
  }
  expect(partial, "views that keep some rows and not all").toBeGreaterThan(rounds / 2);
}

/** Columns that Local and Trino both have, and spell alike. */
export const COMMON_COLUMNS = [
  { name: "order", spelt: true, values: ["-9223372036854775807", "-3", "0", "7", "17", "9007199254740993"], typed: ["6.5", "-2.5", "1e1", "9007199254740992"] },
  { name: "price", spelt: true, values: ["1.50", "-0.01", "100.00", "0.00", "1.51"], typed: ["1.505", "1.5", "-0.001"] },
  { name: "a b", spelt: true, values: ["''", "'O''Brien'", "'öl'", "'100%'", "'a_b'", "'C:\\'", "'x' || chr(10) || '@y'", "'😀'", "'Z'", "'NULL'"], typed: ["a", "o'brien", "-- /*"] },
  { name: "double", values: ["1e0 / 13", "0e0", "-0e0", "1e300", "-2.5e0", "CAST('NaN' AS DOUBLE)", "CAST('Infinity' AS DOUBLE)", "CAST('-Infinity' AS DOUBLE)"], typed: ["0.1", "-3"] },
  { name: "real", values: ["CAST(0.1 AS REAL)", "CAST(16777216 AS REAL)", "CAST('NaN' AS REAL)", "CAST(-1.5 AS REAL)"], typed: ["0.10000000001", "16777217"] },
  { name: "flag", spelt: true, ordered: false, values: ["true", "false"] },
  { name: "day", spelt: true, values: ["DATE '2025-01-01'", "DATE '1969-12-31'", "DATE '9999-12-31'"], typed: ["2000-02-29"] },
  { name: "clock", values: ["TIME '00:00:00'", "TIME '12:30:00.5'", "TIME '23:59:59.999999'"], typed: ["12:30", "12:30:00.5000001"] },
  { name: "wall", values: ["TIMESTAMP '2025-01-01 00:00:00'", "TIMESTAMP '2025-01-01 23:59:59.999'", "TIMESTAMP '2025-01-02 00:00:00'", "TIMESTAMP '1969-12-31 23:59:59.5'"], typed: ["2025-01-01", "1969-12-31", "2025-01-01 23:59:59.9985"] },
  { name: "id", spelt: true, ordered: false, values: ["UUID '80000000-0000-0000-0000-00000000002a'", "UUID '7fffffff-ffff-ffff-ffff-ffffffffffff'"], typed: ["7FFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF", "no id"] },
  { name: "bytes", ordered: false, values: ["from_base64('AP8=')", "from_base64('')", "from_base64('aGk=')"] },
  // A second column of one name.
  { name: "Price", spelt: true, values: ["1", "2", "3"] },
];
