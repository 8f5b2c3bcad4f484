// Workload W: as a query to the fakes, as the peers take it, and the answers that all must give.

export const ROWS = 1_000_000;
export const workloadSql = (rows = ROWS) => `SELECT * FROM w -- fake: data=workload rows=${rows} queue_ms=0 run_ms=0`;

const parsers = {
  INTEGER: Number,
  FLOAT: Number,
  BOOLEAN: (text) => text === "true",
  STRING: String,
  TIMESTAMP: (seconds) => Math.round(seconds * 1000),
};

let loading;

/** `json` holds an array for each column. `top` is the id of the first row after each operation. */
export function loadWorkload(fakes) {
  return (loading ??= load(fakes.create("bigquery")));
}

async function load(fake) {
  const { id } = await fake.startJob({ sql: workloadSql(), project: "p1" });
  const columns = {};
  for (let start = 0; start < ROWS; start = columns.id.length) {
    const reply = await fetch(`${fake.url}/bigquery/v2/projects/p1/queries/${id}?startIndex=${start}`);
    const { schema, rows } = await reply.json();
    schema.fields.forEach(({ name, type }, at) => {
      const column = (columns[name] ??= []);
      for (const { f } of rows) column.push(f[at].v === null ? null : parsers[type](f[at].v));
    });
  }
  const least = (values) => values.reduce((best, value, row) => (value < values[best] ? row : best), 0);
  const top = {
    float: String(least(columns.score)),
    text: String(least(columns.sku)),
    contains: String(columns.sku.findIndex((sku) => sku.includes("123"))),
  };
  return { json: JSON.stringify(columns), top };
}
