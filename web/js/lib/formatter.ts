// Loaded on first use. Without a dialect of its own, Dremio's SQL reads best as Trino's.

import { bigquery, duckdb, formatDialect, trino } from "sql-formatter";
import type { Dialect } from "./dialects";

const dialects = { Dremio: trino, GoogleSql: bigquery, DuckDb: duckdb, Trino: trino };

/** Ours are `@name`. DuckDB also has `$name`, `$1` and `#1`. */
const paramTypes = { named: ["@" as const], custom: [{ regex: String.raw`[$#]\w+` }] };

/** Nothing if the formatter cannot parse `sql`. */
export function format(sql: string, dialect: Dialect): string | undefined {
  try {
    return formatDialect(sql, { dialect: dialects[dialect], keywordCase: "upper", paramTypes });
  } catch {
    return undefined;
  }
}
