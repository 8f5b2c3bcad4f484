// What the highlighter must know of each `Dialect`: its quotes, its comments and its words.

import { SQLDialect, type SQLDialectSpec } from "@codemirror/lang-sql";

const keywords = `all alter and any as asc begin between by call case cast check column commit
  constraint create cross cube current default delete desc describe distinct drop else end escape
  except exists explain extract fetch filter following for foreign from full function grant group
  grouping having if ilike in inner insert intersect interval into is join lateral left like limit
  matched merge natural not nulls offset on or order outer over partition pivot preceding primary
  qualify range recursive references replace revoke right rollback rollup rows schema select set
  show table tablesample temp temporary then to transaction truncate unbounded union unique unnest
  unpivot update using values view when where window with`;

const types = `array bigint binary bool boolean char date decimal double float int integer json
  numeric real smallint struct time timestamp tinyint varbinary varchar`;

function define(moreKeywords: string, moreTypes: string, spec: SQLDialectSpec = {}) {
  const words = (...lists: string[]) => lists.join(" ").replaceAll(/\s+/g, " ");
  return SQLDialect.define({
    keywords: words(keywords, moreKeywords),
    types: words(types, moreTypes),
    ...spec,
  });
}

export const dialects = {
  Standard: define("at branch copy optimize refresh snapshot use vacuum", "list map"),
  GoogleSql: define(
    `assert break cluster continue declare do elseif exception execute export immediate load loop
     options procedure raise repeat return safe_cast until while`,
    "bignumeric bytes datetime float64 geography int64 string",
    { backslashEscapes: true, doubleQuotedStrings: true, hashComments: true, identifierQuotes: "`" },
  ),
  DuckDb: define(
    `anti asof attach checkpoint copy exclude macro positional pragma returning sample semi
     sequence summarize try_cast use`,
    "blob enum hugeint map text timestamptz ubigint uhugeint uinteger uuid",
    { doubleDollarQuotedStrings: true },
  ),
};
