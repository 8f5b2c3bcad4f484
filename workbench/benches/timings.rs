//! Times the core natively, for `./dev bench`, and prints the milliseconds as JSON.
//!
//! - `rows FOLDER KEY TEXT` imports the folder's files, sorts and profiles the column KEY of
//!   `rows.parquet`, searches for TEXT, and exports.
//! - `tables COUNT TEXT…` and `jobs COUNT TEXT…` read a catalog or a history, and search it.

#![allow(clippy::disallowed_methods, reason = "a benchmark needs the real clock")]

#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../tests/support/mod.rs"]
mod support;

use std::{collections::BTreeMap, ops::ControlFlow, path::Path, time::Instant};

use arrow_array::RecordBatch;
use async_trait::async_trait;
use jobdeck_core::{Result, data::RowSink, result::*};
use jobdeck_workbench::{
    host::Collection,
    import::{FileOptions, read_file},
    protocol::{GetTree, HistoryFilter, Outline, SearchHistory},
};
use support::{Server, World};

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
        let file = world.files.add(&format!("rows.{extension}"), bytes);
        let read = read_file(&world.platform, &file, &options, &mut held);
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
    for (extension, format) in formats {
        let rows = futures::stream::iter(batches.iter().cloned().map(Ok));
        let write = export(format, &columns, rows, None, &*world.site, work);
        figures.time(&format!("to {extension}"), || world.run(write).unwrap());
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
