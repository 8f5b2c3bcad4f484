// What the highlighter must know of each `Dialect`'s quotes and comments. The words are the core's.

import { SQLDialect, type SQLDialectSpec } from "@codemirror/lang-sql";
import type { Extension } from "@codemirror/state";

const syntax = {
  Dremio: { slashComments: true },
  GoogleSql: { backslashEscapes: true, doubleQuotedStrings: true, hashComments: true, identifierQuotes: "`" },
  DuckDb: { doubleDollarQuotedStrings: true },
  Trino: {},
} satisfies Record<string, SQLDialectSpec>;

export type Dialect = keyof typeof syntax;

const defined: Partial<Record<Dialect, Extension>> = {};

export function highlighter(dialect: Dialect, keywords: string, types: string): Extension {
  return (defined[dialect] ??= SQLDialect.define({ keywords, types, specialVar: "@", ...syntax[dialect] }).language);
}
