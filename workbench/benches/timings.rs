//! Times the core natively, for `./dev bench`, and prints the milliseconds as JSON.
//!
//! - `rows FOLDER KEY TEXT` imports the folder's files, sorts, profiles and pivots by the column
//!   KEY of `rows.parquet`, searches for TEXT, charts, compares and exports.
//! - `pivots` pivots and describes a million rows like those of workload W.
//! - `tables COUNT TEXT…` and `jobs COUNT TEXT…` read a catalog or a history, and search it.

#![allow(clippy::disallowed_methods, reason = "a benchmark needs the real clock")]

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/support/mod.rs"]
mod support;

use std::{collections::BTreeMap, ops::ControlFlow, path::Path, time::Instant};

use arrow_array::RecordBatch;
use async_trait::async_trait;
use jobdeck_core::{
    Result,
    data::RowSink,
    result::{DatePart, Pivot, PivotField, PivotFunction, PivotSpec, PivotValue, *},
};
use jobdeck_workbench::{
    host::Collection,
    import::{FileOptions, read_files},
    protocol::{GetTree, HistoryFilter, Outline, SearchHistory},
};
use support::{Server, World};

/// More groups than this would be refused.
const PIVOT_ROWS: usize = 2_500_000;

#[derive(Default)]
struct Figures(BTreeMap<String, f64>);

impl Figures {
    fn time<T>(&mut self, name: &str, work: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let outcome = work();
        self.0.insert(name.into(), began.elapsed().as_secs_f64() * 1000.0);
        outcome
    }

    /// Times a first search, which reads the list, and then the mean of `searches`.
    fn time_list(&mut self, first: &str, searches: &[String], search: impl Fn(&str)) {
        self.time("read", || search(first));
        self.time("search", || searches.iter().for_each(|text| search(text)));
        *self.0.get_mut("search").unwrap() /= searches.len() as f64;
    }
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let mut figures = Figures::default();
    match &arguments[..] {
        [what, folder, key, text] if what == "rows" => {
            rows(&mut figures, folder.as_ref(), key, text)
        }
        [what] if what == "pivots" => pivots(&mut figures),
        [what, count, texts @ ..] if what == "tables" => tables(&mut figures, count, texts),
        [what, count, texts @ ..] if what == "jobs" => jobs(&mut figures, count, texts),
        _ => return eprintln!("Run this through ./dev bench."),
    }
    println!("{}", serde_json::json!(figures.0));
}

#[derive(Default)]
struct Held(Vec<Column>, Vec<RecordBatch>);

#[async_trait(?Send)]
impl RowSink for Held {
    async fn start(&mut self, columns: &[Column]) -> Result<()> {
        *self = Self(columns.into(), Vec::new());
        Ok(())
    }

    async fn write(&mut self, rows: RecordBatch, _: Option<f32>) -> Result<ControlFlow<()>> {
        self.1.push(rows);
        Ok(ControlFlow::Continue(()))
    }
}

fn rows(figures: &mut Figures, folder: &Path, key: &str, text: &str) {
    let formats = [
        ("xlsx", ExportFormat::Excel),
        ("csv", ExportFormat::ExactCsv),
        ("jsonl", ExportFormat::JsonLines),
        ("parquet", ExportFormat::Parquet),
    ];
    let path = |extension| folder.join("rows").with_extension(extension);
    let formats: Vec<_> = formats.into_iter().filter(|(end, _)| path(*end).exists()).collect();
    let (world, mut held, options) = (World::new(), Held::default(), FileOptions::default());
    for &(extension, _) in &formats {
        held = Held::default();
        let bytes = std::fs::read(path(extension)).unwrap();
        let files = [world.files.add(&format!("rows.{extension}"), bytes)];
        let read = read_files(&world.platform, &files, &options, &mut held);
        figures.time(&format!("from {extension}"), || world.run(read).unwrap());
    }

    let Held(columns, batches) = held;
    let column = ColumnPath::top(columns.iter().position(|column| column.name == key).unwrap());
    let table = Table::new(columns.clone().into(), batches.clone()).unwrap();
    let keys = [SortKey { column: column.clone(), descending: false }];
    let (view, work) = (View { search: text.into(), ..View::default() }, &mut Work::default());
    figures.time("sort", || world.run(table.sorted(&keys, work)).unwrap());
    figures.time("profile", || world.run(table.profile(&column, &Zone::UTC, work)).unwrap());
    figures.time("search", || world.run(table.filtered(&view, work)).unwrap());
    analyse(figures, &world, &table, column);
    for (extension, format) in formats {
        let rows = futures::stream::iter(batches.iter().cloned().map(Ok));
        let write = export(format, &columns, rows, None, &*world.site, work);
        figures.time(&format!("to {extension}"), || world.run(write).unwrap());
    }
}

fn analyse(figures: &mut Figures, world: &World, table: &Table, key: ColumnPath) {
    let work = &mut Work::default();
    figures.time("overview", || {
        for path in support::tables::paths(table) {
            world.run(table.overview(&path, &Zone::UTC, work)).unwrap();
        }
    });
    figures.time("chart", || support::tables::charted(table, &support::tables::suggested(table)));
    if table.row_count() <= PIVOT_ROWS {
        let rows = vec![PivotField { column: key, part: None }];
        let spec = PivotSpec { rows, ..PivotSpec::default() };
        figures.time("pivot", || pivot(world, table, &spec));
    }
    let sides = [table.clone(), table.clone()].map(Side::from);
    let pairing = Pairing::by_name(table.columns(), table.columns(), &[]);
    figures.time("compare", || world.run(compare(&sides, &pairing, work)).unwrap());
}

fn pivot(world: &World, table: &Table, spec: &PivotSpec) -> Pivot {
    let paths = spec.paths();
    let columns = table.hidden().columns(table.columns(), &paths).unwrap();
    let batches = futures::stream::iter(table.unsorted_batches(&paths));
    world.run(Pivot::of(spec, &columns, batches, None, &Zone::UTC, &mut Work::default())).unwrap()
}

fn pivots(figures: &mut Figures) {
    use support::tables::{date_times, floats, integers, strings, table};

    const ROWS: usize = 1_000_000;
    let rng = &mut fastrand::Rng::with_seed(1);
    let mut below = |limit: i64| (0..ROWS).map(|_| rng.i64(0..limit)).collect::<Vec<_>>();
    let texts = |numbers: Vec<i64>| {
        let texts: Vec<_> = numbers.iter().map(|number| format!("amber-{number}")).collect();
        strings(texts.iter().map(String::as_str))
    };
    let rows = table(&[
        texts(below(20)).named("20 texts"),
        integers(below(12)).named("12 integers"),
        integers(below(100_000)).named("100,000 integers"),
        floats(below(100_000).into_iter().map(|cents| cents as f64 / 100.0)).named("prices"),
        date_times(below(365 * 86_400_000_000)).named("timestamps"),
        texts(below(9_000_000)).named("rare texts"),
    ]);
    let world = World::new();
    let work = &mut Work::default();
    let by = |position, part| vec![PivotField { column: ColumnPath::top(position), part }];
    let shapes = [
        ("20 by 12", by(0, None), by(1, None)),
        ("20 by month", by(0, None), by(4, Some(DatePart::Month))),
        ("100,000 groups", by(2, None), Vec::new()),
    ];
    for (name, fields, columns) in shapes {
        for function in PivotFunction::ALL {
            let values =
                vec![PivotValue { column: Some(ColumnPath::top(3)), function, share: None }];
            let spec = PivotSpec {
                rows: fields.clone(),
                columns: columns.clone(),
                values,
                ..PivotSpec::default()
            };
            figures.time(&format!("{}, {name}", function.title()), || pivot(&world, &rows, &spec));
        }
    }
    for (position, column) in rows.columns().iter().enumerate() {
        let path = ColumnPath::top(position);
        let overview = rows.overview(&path, &Zone::UTC, work);
        figures.time(&format!("Overview, {}", column.name), || world.run(overview).unwrap());
    }
}

fn tables(figures: &mut Figures, count: &str, searches: &[String]) {
    let world = World::new();
    world.fake(Server::BigQuery).settings.archived_tables = count.parse().unwrap();
    let page = world.page();
    let ask = |text: &str| {
        let outline = Outline { search: text.into(), ..Outline::default() };
        let connection = Server::BigQuery.name();
        page.call(GetTree { connection, outline, offset: 0, limit: 50 }).unwrap()
    };
    figures.time_list("snapshot", searches, |text| {
        while ask(text).busy {
            world.advance(60_000);
        }
    });
}

fn jobs(figures: &mut Figures, count: &str, searches: &[String]) {
    let (world, count) = (World::new(), count.parse::<u32>().unwrap());
    let page = world.page();
    page.ended(&page.run(Server::Dremio, "SELECT 1"));
    drop(page);
    world.site.collections.borrow_mut().entry(Collection::Jobs).and_modify(|jobs| {
        let (first, record) = jobs.pop_first().unwrap();
        jobs.extend((0..count).map(|n| {
            let key = format!("f{n:026}");
            let copy = record.replace(&first, &key).replace("SELECT 1", &format!("SELECT n{n}x"));
            (key, copy)
        }));
    });
    let page = std::cell::LazyCell::new(|| world.page());
    let ask = |text: &str| {
        let filter = HistoryFilter { text: text.into(), ..HistoryFilter::default() };
        page.call(SearchHistory { filter, offset: 0, limit: 50 }).unwrap()
    };
    figures.time_list("", searches, |text| {
        while !ask(text).complete {
            world.advance(60_000);
        }
    });
}
