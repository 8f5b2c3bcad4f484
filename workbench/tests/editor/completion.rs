//! Completion and hover, on the fakes' catalogs.

use super::*;

/// The place of the `¦` in `sql`.
fn place(server: Server, context: &[&str], sql: &str) -> Place {
    let at = sql::editor_offset(sql, sql.find('¦').unwrap());
    let context = context.iter().map(|part| (*part).into()).collect();
    Place { connection: server.name(), context, sql: sql.replace('¦', ""), at, ..Place::default() }
}

/// The text once the best completion is taken, if any is offered while typing.
fn completed(page: &Page, place: Place) -> Option<String> {
    let mut sql = place.sql.clone();
    let Completions { range, items, .. } = page.call(Complete { place, asked: false }).unwrap()?;
    let bytes = sql::byte_offset(&sql, range.start)..sql::byte_offset(&sql, range.end);
    sql.replace_range(bytes, &items[0].insert);
    Some(sql)
}

#[wasm_bindgen_test(unsupported = test)]
fn the_best_completion_is_the_name_in_reach() {
    // Each has what is typed, and what it becomes, between `«»` and apart by `¦`.
    for case in [
        "FROM «ana¦analytics»",
        "/* 😀; */ FROM «eve¦analytics.events»",
        "FROM sales.«lines¦`order lines-2024`»",
        "FROM «`p1.sales.lar¦p1.sales.large_orders»",
        "SELECT «occ¦occurred_at» FROM analytics.events; SELECT 1",
        "SELECT e.«¦event_id» FROM `p1.analytics.events` AS e",
        "SELECT «occ¦occurred_at» FROM my-public-1.analytics.events",
        "SELECT EXTRACT(DAY FROM «occ¦occurred_at») FROM analytics.events",
        "SELECT i.«p¦price» FROM analytics.events e, UNNEST(e.items) i",
        "SELECT «sk¦sku» FROM analytics.events e, e.items",
        "SELECT «lab¦a.label» FROM sales.orders a JOIN sales.orders b USING (n)",
        "WITH recent AS (SELECT 1) SELECT * FROM «rec¦recent»",
        "WITH r AS (SELECT max(n) AS top, e.* FROM analytics.events e) SELECT «r.¦r.top» FROM r",
        "INSERT INTO t WITH a AS (SELECT 1), recent AS (SELECT 2) SELECT * FROM «rec¦recent»",
        "SELECT «occ¦occurred_at» FROM (SELECT * FROM analytics.events)",
        "SELECT 1 FROM analytics.events e WHERE EXISTS (SELECT 1 FROM sales.orders WHERE n = e.«na¦name»)",
        "SELECT 1 FROM sales.orders UNION ALL SELECT «na¦name» FROM analytics.events",
        "SELECT count(*) AS visits FROM sales.orders ORDER BY «vis¦visits»",
        "CREATE TEMP TABLE staged AS SELECT 1; FROM «stag¦staged»",
        "CREATE TEMP TABLE s (amount NUMERIC(9, 2), note STRING); SELECT s.«no¦note» FROM s",
        "CREATE TEMP TABLE s AS (SELECT * FROM analytics.events); SELECT «occ¦occurred_at» FROM s",
        "CREATE TEMP TABLE a AS SELECT 1 AS top; CREATE TEMP TABLE b OPTIONS (x = 1) AS FROM a; SELECT b.«¦top» FROM b",
        "SELECT * FROM sales.orders «whe¦WHERE»",
    ] {
        let [before, typed, becomes, after] = case.split(['«', '¦', '»']).collect::<Vec<_>>()[..]
        else {
            unreachable!()
        };
        let place = place(BigQuery, &[], &format!("{before}{typed}¦{after}"));
        let expected = format!("{before}{becomes}{after}");
        assert_eq!(completed(&World::new().page(), place), Some(expected));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn names_start_from_the_context_and_no_job_runs() {
    let world = World::new();
    let page = world.page();
    let complete = |context, sql| completed(&page, place(BigQuery, context, sql)).unwrap();
    assert_eq!(complete(&["p1", "sales"], "FROM lar¦"), "FROM large_orders");
    assert_eq!(complete(&["p1", "sales"], "SELECT lab¦ FROM orders"), "SELECT label FROM orders");
    assert_eq!(completed(&page, place(Dremio, &[], "FROM sal¦")).unwrap(), "FROM Sales");
    assert!(world.jobs(BigQuery).is_empty() && world.jobs(Dremio).is_empty());
}

#[wasm_bindgen_test(unsupported = test)]
fn the_sessions_temporary_tables_are_offered_and_hide_their_namesakes() {
    let page = World::new().page();
    let complete = |sql| {
        let temporary_tables = vec!["staged".into(), "orders".into()];
        completed(&page, Place { temporary_tables, ..place(BigQuery, &["p1", "sales"], sql) })
    };
    assert_eq!(complete("FROM stag¦").unwrap(), "FROM staged");
    assert_eq!(complete("DROP TABLE staged; FROM stag¦"), None);
    assert_eq!(complete("SELECT o.lab¦ FROM orders o"), None);
}

#[wasm_bindgen_test(unsupported = test)]
fn no_list_intrudes() {
    let page = World::new().page();
    for sql in [
        "SELECT 'sel¦",
        "-- sel¦",
        "SELECT 1¦",
        "SELECT ¦",
        "SELECT * FROM sales.orders¦",
        "SELECT * FROM sales.orders o¦",
        "SELECT items.¦ FROM analytics.events",
    ] {
        assert_eq!(completed(&page, place(BigQuery, &[], sql)), None, "{sql}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn enter_takes_no_completion_where_the_name_may_be_the_users_own() {
    let page = World::new().page();
    let preselects = |sql, asked| {
        let place = place(BigQuery, &["p1", "sales"], sql);
        page.call(Complete { place, asked }).unwrap().expect(sql).preselect
    };
    for sql in [
        "SELECT n AS num¦ FROM orders",
        "SELECT n num¦ FROM orders",
        "SELECT * FROM orders ord¦",
        "SELECT CAST(n AS INT64) AS num¦ FROM orders",
        "CREATE OR REPLACE TABLE large¦",
        "CREATE VIEW IF NOT EXISTS cou¦",
        "CREATE TABLE t (a INT64, dat¦",
        "ALTER TABLE orders RENAME TO val¦",
        "ALTER TABLE orders ADD COLUMN val¦",
        "WITH a AS (SELECT 1), lab¦ SELECT * FROM orders",
        "SELECT * FROM orders WINDOW lab¦",
        "SELECT * FROM orders, (SELECT 1) AS t(lab¦",
        "DECLARE a, cou¦",
        "CREATE TABLE large (a INT64); INSERT INTO large¦",
        "SELECT cou¦",
    ] {
        assert!(!preselects(sql, false) && preselects(sql, true), "{sql}");
    }
    for sql in [
        "sel¦",
        "SELECT * FROM large¦",
        "SELECT lab¦ FROM orders",
        "SELECT cou¦ FROM orders",
        "SELECT CAST(n AS num¦) FROM orders",
        "CREATE TABLE t AS SELECT * FROM large¦",
        "WITH a AS (SELECT lab¦ FROM orders) SELECT 1",
    ] {
        assert!(preselects(sql, false), "{sql}");
    }
}

/// Reading a bracket twice on each level would take 2⁴⁰ steps.
#[wasm_bindgen_test(unsupported = test)]
fn nested_queries_are_read_once() {
    let sql = "SELECT 1 FROM t x y AS (".repeat(40) + "SELECT occ¦ FROM analytics.events";
    let text = completed(&World::new().page(), place(BigQuery, &[], &sql)).unwrap();
    assert!(text.contains("occurred_at"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_column_tells_its_type_and_comment() {
    let place = place(BigQuery, &[], "SELECT i.s¦ku FROM analytics.events, UNNEST(items) i");
    let found = World::new().page().call(DescribeName { place }).unwrap().unwrap();
    assert_eq!((found.range, &*found.items[0].detail), (9..12, "STRING"));
    assert_eq!(found.items[0].comment.as_deref(), Some("The stock number."));
}
