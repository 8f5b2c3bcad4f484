// Open as SQL, against what Trino gives for the query.

import { test } from "../journeys/fixtures.js";
import { connectCluster } from "../support/trino.js";
import { COMMON_COLUMNS, checkViewsAsSql } from "../support/view-as-sql.js";

const DAYS = ["2025-01-01", "2024-12-31"];
const COLUMNS = [
  ...COMMON_COLUMNS,
  { name: "utc", values: ["TIMESTAMP '2025-01-01 03:00:00.5 UTC'", "TIMESTAMP '2024-12-31 15:00:00 UTC'"], typed: DAYS },
  { name: "zoned", values: ["TIMESTAMP '2024-12-31 20:00:00 -05:00'", "TIMESTAMP '2025-01-01 09:00:00 Asia/Tokyo'"], typed: DAYS },
  { name: "address", spelt: true, values: ["IPADDRESS '10.0.0.10'", "IPADDRESS '2001:db8::1'", "IPADDRESS '10.0.0.9'"] },
  { name: "doc", spelt: true, ordered: false, sortable: false, values: [`JSON '{"a":1}'`, `JSON '"text"'`] },
  { name: "home", spelt: true, values: ["'Oslo'", "'Rome'"], field: (value) => `CAST(ROW(${value}) AS ROW(city VARCHAR))` },
];

test("Trino gives the rows of the grid's view, in its order", ({ page, site }) => {
  test.slow();
  connectCluster(site);
  return checkViewsAsSql(page, site, "Cluster", COLUMNS, 34);
});
