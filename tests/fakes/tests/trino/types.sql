SELECT
  "boolean",
  CAST("bigint" AS bigint) AS "bigint",
  CAST("decimal" AS decimal(38, 2)) AS "decimal",
  "double",
  CAST("varchar" AS varchar) AS "varchar",
  "varbinary",
  CAST("date" AS date) AS "date",
  CAST("timestamp" AS timestamp(12)) AS "timestamp"
FROM (
  VALUES
    (0, true, '9007199254740993', '1.5', 1e10, 'Zürich 東京 🦆', X'68656c6c6f', '2013-02-10', '2013-02-10 20:00:00'),
    (1, false, '-9223372036854775808', '-999999999999999999999999999999999999.99', -infinity(), '', X'', '0001-01-01', '0001-01-01 00:00:00'),
    (2, true, '9223372036854775807', '999999999999999999999999999999999999.99', infinity(), '=1+1 <b>"a"</b>', X'fffe', '9999-12-31', '9999-12-31 23:59:59.999999999999'),
    (3, false, '0', '0', nan(), 'NULL', X'00', '1969-12-31', '1969-12-31 23:59:59.000000000001'),
    (4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
) AS t (place, "boolean", "bigint", "decimal", "double", "varchar", "varbinary", "date", "timestamp")
ORDER BY place
