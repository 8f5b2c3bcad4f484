//! Every DuckDB type in every container, two deep. What we show, keep, sort, filter, count and copy
//! must be what DuckDB's own SQL says.

mod bench;
mod pivot;
mod samples;

use std::fmt::Debug;

use fastrand::Rng;
use futures::stream;
use jobdeck_core::{
    result::{PivotField, PivotFunction, PivotSpec, PivotValue, *},
    sql::Dialect,
};
use wasm_bindgen_test::wasm_bindgen_test;

use self::{bench::Bench, samples::*};
use crate::tab::Tab;

const SEED: u64 = 1;
const ROWS: usize = 10;

/// The table `oracle`: a column for each shape of one type, then the row's number as `id`.
struct Case<'a> {
    tab: &'a Tab,
    table: Table,
    /// Column by column.
    samples: Vec<Vec<Option<Sample>>>,
    faults: &'a mut Vec<String>,
}

#[wasm_bindgen_test]
async fn every_type_in_every_container_agrees_with_sql() {
    let (tab, mut bench) = (Tab::new(), Bench::open().await);
    let (mut random, mut faults) = (Rng::with_seed(SEED), Vec::new());
    for leaf in every_type(&tab).await {
        let mut case = Case::new(&tab, &leaf, &mut random, &mut faults).await;
        case.check_texts(&case.table.clone(), "text");
        case.check_returned_rows(&leaf).await;
        case.check_by_rank(&leaf).await;
        case.check_search(&mut random).await;
        case.check_keep(&mut bench).await;
    }
    tab.run("DROP TABLE oracle; DROP TABLE oracle_kept").await;
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

async fn table_of(tab: &Tab, sql: &str) -> Table {
    Side::load(&tab.results(sql).await).await.unwrap().table
}

fn texts_of(table: &Table, position: usize) -> Vec<Option<String>> {
    let (column, paths) = (&table.columns()[position], [ColumnPath::top(position)]);
    let texts = table.batches(0..u64::MAX, &paths).map(Result::unwrap).flat_map(|batch| {
        (0..batch.num_rows()).map(move |row| cell_text(column, batch.column(0), row))
    });
    texts.collect()
}

fn numbers<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<usize> {
    texts.into_iter().map(|text| text.parse().unwrap()).collect()
}

fn ids(table: &Table) -> Vec<usize> {
    numbers(texts_of(table, table.columns().len() - 1).iter().flatten().map(String::as_str))
}

async fn sql_list(table: &Table, positions: &[usize], rows: u64) -> Option<String> {
    let columns: Vec<_> = positions.iter().map(|at| table.columns()[*at].clone()).collect();
    let paths: Vec<_> = positions.iter().copied().map(ColumnPath::top).collect();
    let (batches, work) = (stream::iter(table.batches(0..rows, &paths)), &mut Work::default());
    let list =
        copy(CopyFormat::SqlList, &columns, batches, None, &Zone::UTC, Dialect::DuckDb, work);
    list.await.ok().map(|list| list.text)
}

impl<'a> Case<'a> {
    async fn new(tab: &'a Tab, leaf: &Leaf, random: &mut Rng, faults: &'a mut Vec<String>) -> Self {
        let shapes = shapes();
        let mut samples: Vec<Vec<_>> = shapes
            .iter()
            .map(|shape| (0..ROWS).map(|_| leaf.maybe(shape, random)).collect())
            .collect();
        // The plain column has each value at least once, as far as there are rows.
        for (sample, value) in samples[0].iter_mut().zip(&leaf.values) {
            *sample = Some(value.clone());
        }
        let column = |(at, shape): (usize, &Vec<_>)| format!("c{at} {}", leaf.type_in(shape));
        let columns = shapes.iter().enumerate().map(column).collect::<Vec<_>>().join(", ");
        let row = |row: usize| {
            let cells = samples.iter().map(|cells| cells[row].as_ref().map_or("NULL", |s| &*s.sql));
            format!("({}, {row})", cells.collect::<Vec<_>>().join(", "))
        };
        let rows = (0..ROWS).map(row).collect::<Vec<_>>().join(", ");
        tab.run(&format!(
            "CREATE OR REPLACE TABLE oracle ({columns}, id INTEGER); INSERT INTO oracle VALUES {rows}"
        ))
        .await;
        Self { tab, table: table_of(tab, "FROM oracle ORDER BY id").await, samples, faults }
    }

    fn expect<T: PartialEq + Debug>(&mut self, what: &str, column: usize, ours: T, right: T) {
        if ours != right {
            let type_name = &self.table.columns()[column].type_name;
            self.faults.push(format!("{what} of {type_name}: {ours:?}, not {right:?}"));
        }
    }

    /// For each column, DuckDB's value of an expression about it, from each row of `from`.
    async fn ask(&self, expression: impl Fn(usize) -> String, from: &str) -> Vec<Vec<String>> {
        let list = (0..self.samples.len()).map(expression).collect::<Vec<_>>().join(", ");
        let rows = self.tab.rows(&format!("SELECT {list} FROM {from}")).await;
        (0..self.samples.len()).map(|at| rows.iter().map(|row| row[at].clone()).collect()).collect()
    }

    async fn filtered(&self, column: usize, test: Test) -> Vec<usize> {
        let filters = vec![Filter { column: ColumnPath::top(column), test, negated: false }];
        let view = View { filters, ..View::default() };
        ids(&self.table.filtered(&view, &mut Work::default()).await.unwrap())
    }

    fn check_texts(&mut self, table: &Table, what: &str) {
        for column in 0..self.samples.len() {
            let right = self.samples[column].iter().map(|s| s.as_ref().map(|s| s.text.clone()));
            self.expect(what, column, texts_of(table, column), right.collect());
        }
    }

    /// A write's rows come by a way of their own.
    async fn check_returned_rows(&mut self, leaf: &Leaf) {
        // DuckDB has no Arrow type for it, and a write cannot be wrapped in a cast.
        if leaf.type_name != "TIME_NS" {
            let sql = "CREATE OR REPLACE TEMP TABLE returned AS FROM oracle LIMIT 0;
                INSERT INTO returned FROM oracle ORDER BY id RETURNING *";
            self.check_texts(&table_of(self.tab, sql).await, "returned text");
        }
    }

    /// Sort, filter, profile and a copied list all follow from how SQL ranks the values.
    async fn check_by_rank(&mut self, leaf: &Leaf) {
        let rank = |at| {
            format!(
                "count(*) FILTER (b.c{at} < a.c{at} OR a.c{at} IS NULL AND b.c{at} IS NOT NULL)"
            )
        };
        let ranks = self.ask(rank, "oracle a, oracle b GROUP BY a.id ORDER BY a.id").await;
        let ranks: Vec<_> = ranks.iter().map(|of| numbers(of.iter().map(String::as_str))).collect();
        // Only inside a container does DuckDB order these by their clocks and not in UTC.
        let ordered = if leaf.type_name == "TIME WITH TIME ZONE" { 1 } else { ranks.len() };
        for (column, ranks) in ranks.iter().enumerate() {
            self.check_filters(column, ranks).await;
            if column < ordered {
                self.check_sort(column, ranks).await;
                self.check_profile(column, ranks).await;
                self.check_pivot(column, ranks).await;
            }
        }
        self.check_lists(&ranks).await;
    }

    fn rows_with_values(&self, column: usize) -> Vec<usize> {
        (0..ROWS).filter(|row| self.samples[column][*row].is_some()).collect()
    }

    async fn check_sort(&mut self, column: usize, ranks: &[usize]) {
        for descending in [false, true] {
            let mut right = Vec::from_iter(0..ROWS);
            right.sort_by_key(|row| {
                let place = if descending { ROWS - ranks[*row] } else { ranks[*row] };
                (self.samples[column][*row].is_none(), place)
            });
            let key = SortKey { column: ColumnPath::top(column), descending };
            let sorted = self.table.sorted(&[key], &mut Work::default()).await.unwrap();
            self.expect("sort", column, ids(&sorted), right);
        }
    }

    async fn check_filters(&mut self, column: usize, ranks: &[usize]) {
        let rows = self.rows_with_values(column);
        let ranked = |wanted: &dyn Fn(usize) -> bool| {
            Vec::from_iter(rows.iter().copied().filter(|row| wanted(ranks[*row])))
        };
        for &row in &rows {
            let text = self.samples[column][row].clone().unwrap().text;
            let equal = self.filtered(column, Test::Equals(text.clone())).await;
            self.expect("equals", column, equal, ranked(&|rank| rank == ranks[row]));
            if self.table.columns()[column].has_range() {
                let below = self.filtered(column, Test::Range { min: None, max: Some(text) }).await;
                self.expect("range", column, below, ranked(&|rank| rank <= ranks[row]));
            }
        }
        let not_null = self.filtered(column, Test::IsNull).await.len();
        self.expect("is null", column, not_null, ROWS - rows.len());
    }

    async fn check_profile(&mut self, column: usize, ranks: &[usize]) {
        let path = ColumnPath::top(column);
        let profile = self.table.profile(&path, &Zone::UTC, &mut Work::default()).await.unwrap();
        let overview = self.table.overview(&path, &Zone::UTC, &mut Work::default()).await.unwrap();
        self.expect("overview", column, overview, profile.clone().into());
        let mut rows = self.rows_with_values(column);
        rows.sort_by_key(|row| ranks[*row]);
        let groups: Vec<_> = rows.chunk_by(|a, b| ranks[*a] == ranks[*b]).collect();
        let counts = [ROWS - rows.len(), groups.len()].map(|count| count as u64);
        self.expect("nulls and distinct", column, [profile.nulls, profile.distinct], counts);
        for (end, group) in
            [profile.min, profile.max].into_iter().zip([groups.first(), groups.last()])
        {
            let found = self.filtered(column, Test::OneOf(Vec::from_iter(end))).await;
            self.expect("min or max", column, &found[..], group.copied().unwrap_or_default());
        }
        for ValueCount { value, count } in profile.top {
            let found = self.filtered(column, Test::OneOf(vec![value])).await;
            self.expect("a top value's count", column, count, found.len() as u64);
        }
        for Bin { min, max, count } in profile.histogram.into_iter().filter(|bin| bin.count > 0) {
            let found = self.filtered(column, Test::Range { min: Some(min), max: Some(max) }).await;
            self.expect("a bin's count", column, count, found.len() as u64);
        }
    }

    /// Grouped by the column, each group's least `id` tells which it is.
    async fn check_pivot(&mut self, column: usize, ranks: &[usize]) {
        let value = |function, position| PivotValue {
            column: Some(ColumnPath::top(position)),
            function,
            share: None,
        };
        let spec = PivotSpec {
            rows: vec![PivotField { column: ColumnPath::top(column), part: None }],
            values: vec![
                value(PivotFunction::Count, column),
                value(PivotFunction::Min, self.samples.len()),
            ],
            has_totals: false,
            ..PivotSpec::default()
        };
        let ours = pivot::pivot_of(&self.table, &spec).await;
        let mut rows = Vec::from_iter(0..ROWS);
        rows.sort_by_key(|row| ranks[*row]);
        let groups = rows.chunk_by(|a, b| ranks[*a] == ranks[*b]);
        self.expect("pivot's groups", column, ids(&ours), groups.map(|group| group[0]).collect());
        let counts = numbers(texts_of(&ours, 1).iter().flatten().map(String::as_str));
        self.expect(
            "pivot's counts",
            column,
            counts.iter().sum(),
            self.rows_with_values(column).len(),
        );
    }

    async fn check_search(&mut self, random: &mut Rng) {
        for column in 0..self.samples.len() {
            let row = random.usize(..ROWS);
            let texts =
                self.samples[column][row].clone().map_or(Vec::new(), |sample| sample.leaves);
            if let Some(text) = random.choice(texts) {
                let found = self.filtered(column, Test::Contains(text)).await;
                self.expect("search", column, found.contains(&row), true);
            }
            let by_name = self.filtered(column, Test::Contains("field".into())).await;
            self.expect("search for a field's name", column, by_name, Vec::new());
        }
    }

    /// The first rows as a list, alone and beside another column, must find the rows that equal one.
    async fn check_lists(&mut self, ranks: &[Vec<usize>]) {
        const COPIED: usize = ROWS / 2;
        let mut conditions = Vec::new();
        for at in 0..self.samples.len() {
            // There is no list of NULLs alone.
            let alone = sql_list(&self.table, &[at], COPIED as u64).await;
            let alone = alone.map_or(format!("c{at} IS NOT NULL OR NULL"), |list| {
                format!("c{at} NOT IN {list}")
            });
            let pairs =
                sql_list(&self.table, &[self.samples.len(), at], COPIED as u64).await.unwrap();
            conditions.push(format!("[{alone}, (id, c{at}) IN {pairs}]"));
        }
        let answers = self.ask(|at| conditions[at].clone(), "oracle ORDER BY id").await;
        for (column, answers) in answers.into_iter().enumerate() {
            let (ranks, values) = (&ranks[column], self.rows_with_values(column));
            let right = |row: usize| {
                let is_other =
                    values.contains(&row).then(|| !ranks[..COPIED].contains(&ranks[row]));
                format!("[{}, {}]", serde_json::json!(is_other), row < COPIED)
            };
            let right = (0..ROWS).map(right).collect();
            self.expect("IN list", column, answers, right);
        }
    }

    async fn check_keep(&mut self, bench: &mut Bench) {
        bench.keep("FROM oracle ORDER BY id", "oracle_kept").await;
        let kept = table_of(self.tab, "FROM oracle_kept ORDER BY id").await;
        // Without ICU, instants are kept in UTC without a zone.
        const INSTANT: &str = "TIMESTAMP WITH TIME ZONE";
        let has_instants = self.table.columns()[0].type_name == INSTANT;
        let offset = if has_instants { "+00" } else { "" };
        let is_same = |at| {
            format!(
                "bool_and(replace(a.c{at}::VARCHAR, '{offset}', '') IS NOT DISTINCT FROM b.c{at}::VARCHAR)"
            )
        };
        let answers = self.ask(is_same, "oracle a FULL JOIN oracle_kept b USING (id)").await;
        for (column, answer) in answers.iter().enumerate() {
            let [own, kept_as] = [&self.table, &kept].map(|t| &t.columns()[column].type_name);
            // A union of some nested values is kept as its text.
            if own.starts_with("UNION") && kept_as == "VARCHAR" {
                self.expect(
                    "kept text",
                    column,
                    texts_of(&kept, column),
                    texts_of(&self.table, column),
                );
            } else {
                self.expect(
                    "kept type",
                    column,
                    kept_as.clone(),
                    own.replace(INSTANT, "TIMESTAMP"),
                );
                self.expect("kept value", column, &*answer[0], "true");
            }
        }
        let pairing = Pairing::by_name(self.table.columns(), kept.columns(), &["id"]);
        let sides = [self.table.clone(), kept].map(Side::from);
        let comparison = compare(&sides, &pairing, &mut Work::default()).await.unwrap();
        self.expect(
            "comparison with the kept copy",
            0,
            comparison.report.verdict(),
            Verdict::Equal,
        );
    }
}

/// DuckDB takes in rows 2,048 at a time, and some of its readers forget their place after those.
#[wasm_bindgen_test]
async fn a_long_result_is_kept_whole() {
    let (tab, mut bench) = (Tab::new(), Bench::open().await);
    let sql = "SELECT i, nullif(i % 3, 2) = 0 AS flag, MAP {i % 2 = 0: [flag], i % 2 = 1: NULL} AS map,
            [MAP {i::HUGEINT: flag}, NULL] AS maps, {a: [{b: flag}], c: to_days(i::INT)} AS fields,
            if(i % 7 = 0, i::UNION(n BIGINT, t VARCHAR), i::VARCHAR::UNION(n BIGINT, t VARCHAR)) AS either,
            [either, NULL] AS unions
        FROM range(7000) t(i)";
    bench.keep(sql, "long_kept").await;
    let differing = format!("SELECT count(*) FROM (({sql}) EXCEPT ALL FROM long_kept)");
    assert_eq!(tab.value(&differing).await, "0");
    tab.run("DROP TABLE long_kept").await;
}

/// DuckDB reads a long list in another way than a short one.
#[wasm_bindgen_test]
async fn a_long_list_of_floats_finds_each_of_them() {
    let tab = Tab::new();
    let floats = "SELECT i / 13 AS x FROM range(1, 101) t(i) UNION ALL SELECT NULL";
    let list = sql_list(&table_of(&tab, floats).await, &[0], u64::MAX).await.unwrap();
    let counts = format!("SELECT count_if(x IN {list}), 0.5e0 NOT IN {list} FROM ({floats})");
    assert_eq!(tab.value(&counts).await, "100|true");
}
