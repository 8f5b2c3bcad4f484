-- Orders of the day
-- connection: 'Warehouse, EU'
-- context: "My Space".sales
-- time_zone: Europe/Paris
-- session_property query_max_run_time: 10m
-- source_version nessie: branch dev
/* since when */
-- param since: date = 2026-01-01
-- param ids: list of integer = 1, 2
-- param note: text
SELECT * FROM orders WHERE day >= @since
