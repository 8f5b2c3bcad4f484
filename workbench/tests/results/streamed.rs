//! Results whose rows come once, in order, and whose count is unknown until the last.

use std::{cell::Cell as Shared, sync::Arc, time::Duration};

use arrow_array::{ArrayRef, Int64Array, RecordBatch};
use arrow_ipc::writer::StreamWriter;
use async_trait::async_trait;
use jobdeck_core::{job::JobSpec, port::*};

use super::*;
use crate::support::database::{storage_reply, without_files};

const BATCH_ROWS: i64 = 2048;

/// A database whose every query counts from 0. `SELECT 3` gives three batches, and `SELECT 3 fail`
/// then ends in an error.
#[derive(Clone)]
struct Counter {
    clock: Rc<VirtualClock>,
    rows: Shared<(i64, i64)>,
    fails: Shared<bool>,
}

/// The IPC messages of the schema, and of the batch that begins at `first`.
fn messages(first: i64) -> [Vec<u8>; 2] {
    let numbers: ArrayRef = Arc::new(Int64Array::from_iter_values(first..first + BATCH_ROWS));
    let batch = RecordBatch::try_from_iter([("n", numbers)]).unwrap();
    let mut writer = StreamWriter::try_new(Vec::new(), batch.schema_ref()).unwrap();
    let schema = std::mem::take(writer.get_mut());
    writer.write(&batch).unwrap();
    [schema, std::mem::take(writer.get_mut())]
}

#[async_trait(?Send)]
impl Database for Counter {
    async fn connect(&self, _: Option<&str>) -> Result<Rc<dyn DatabaseConnection>, DatabaseError> {
        Ok(Rc::new(self.clone()))
    }
}

without_files!(Counter);

#[async_trait(?Send)]
impl DatabaseConnection for Counter {
    async fn insert(&self, _table: &str, _stream: Vec<u8>) -> Result<(), DatabaseError> {
        Err(DatabaseError::Sql("it only counts".into()))
    }

    fn is_lost(&self) -> bool {
        false
    }

    async fn run_with(&self, _sql: &str, _value: Option<&str>) -> Result<(), DatabaseError> {
        unreachable!("these queries have no parameters")
    }

    async fn run(&self, sql: &str) -> Result<Vec<u8>, DatabaseError> {
        Ok(storage_reply(sql))
    }

    async fn start(&self, sql: &str) -> Result<Option<Vec<u8>>, DatabaseError> {
        let batches = sql.split(' ').nth(1).and_then(|count| count.parse().ok()).unwrap_or(0);
        self.rows.set((0, batches * BATCH_ROWS));
        self.fails.set(sql.ends_with("fail") && batches > 0);
        self.poll().await
    }

    async fn poll(&self) -> Result<Option<Vec<u8>>, DatabaseError> {
        Ok(messages(0).into_iter().next())
    }

    async fn fetch(&self) -> Result<Fetched, DatabaseError> {
        self.clock.sleep(Duration::from_millis(10)).await;
        let (next, end) = self.rows.get();
        self.rows.set((next + BATCH_ROWS, end));
        match messages(next) {
            [_, batch] if next < end => Ok(Fetched::Batch(batch)),
            _ if self.fails.get() => Err(DatabaseError::Sql("Conversion Error: no".into())),
            _ => Ok(Fetched::End),
        }
    }

    fn abandon(&self) {
        self.rows.take();
    }
}

/// A page whose results may take 1 MB, which is 64 batches, and are not stored.
fn counting_page(world: &Rc<World>) -> Page {
    let counter =
        Counter { clock: world.clock.clone(), rows: Shared::default(), fails: false.into() };
    let page = Page::new(world, |mut host| {
        host.platform.database = Some(Rc::new(counter));
        host.result_storage = None;
        host
    });
    page.open(Vec::new());
    page.bench.set_memory_limit(1 << 20);
    page
}

fn query<'a>(page: &'a Page, sql: &str) -> Grid<'a> {
    let spec = JobSpec { session: Some("tab".into()), ..JobSpec::query(sql) };
    Grid::of(page, page.call(Run { connection: "Local".into(), spec }).unwrap().key)
}

#[wasm_bindgen_test(unsupported = test)]
fn an_endless_result_stops_at_the_limit_and_says_so() {
    let world = World::new();
    let page = counting_page(&world);
    let grid = query(&page, "SELECT 1000000000");
    assert!(matches!(grid.set_view(descending()), Err(Error::MemoryLimit { .. })));
    let rows = grid.state().rows;
    grid.fetch(rows - 1..rows + 100);
    assert!(matches!(grid.state().failure, Some(Error::MemoryLimit { .. })));
    assert_eq!(grid.state().total_rows, None);
    assert_eq!(grid.cells(rows - 1..u64::MAX), [(rows - 1).to_string()]);
}

#[wasm_bindgen_test(unsupported = test)]
fn an_export_goes_past_the_limit_once() {
    let world = World::new();
    let page = counting_page(&world);
    let grid = query(&page, "SELECT 120");
    let export = || page.call(grid.export(ExportFormat::ExactCsv, ExportScope::All));
    let csv = String::from_utf8(world.site.file(&export().unwrap().address)).unwrap();
    assert!(csv.lines().skip(1).map(|line| line.parse::<i64>().unwrap()).eq(0..120 * BATCH_ROWS));
    assert!(matches!(export(), Err(Error::ResultsGone(_))), "a second file would lack rows");
    assert!(grid.set_view(descending()).is_err());
}

#[wasm_bindgen_test(unsupported = test)]
fn a_canceled_load_does_not_hold_up_the_next_query() {
    let world = World::new();
    let page = counting_page(&world);
    let grid = query(&page, "SELECT 1000000000");
    page.bench.set_memory_limit(1 << 30);
    page.send(LoadRows { result: grid.id(), task: TASK, rows: u64::MAX });
    world.advance(25);
    page.call(CancelTask { task: TASK }).unwrap();
    assert_eq!(query(&page, "SELECT 1").state().total_rows, Some(2048));
}

#[wasm_bindgen_test(unsupported = test)]
fn an_error_among_later_rows_stays_the_reason() {
    let world = World::new();
    let page = counting_page(&world);
    let grid = query(&page, "SELECT 100 fail");
    page.bench.set_memory_limit(1 << 30);
    for _ in 0..2 {
        let error = page.call(grid.export(ExportFormat::Parquet, ExportScope::All)).unwrap_err();
        assert!(error.to_string().contains("Conversion Error"), "{error}");
        page.call(RetryRows { result: grid.id() }).unwrap();
    }
    assert!(world.site.files.borrow().is_empty());
}

#[cfg(not(target_arch = "wasm32"))]
#[test]
fn an_endless_result_loads_256_mib_unasked_and_the_rest_on_demand() {
    let world = World::new();
    let page = counting_page(&world);
    page.bench.set_memory_limit(1 << 30);
    let grid = query(&page, "SELECT 1000000000");
    world.advance(600_000);
    let ResultState { bytes, rows, loading, .. } = grid.state();
    assert!((256 << 20..272 << 20).contains(&bytes) && !loading, "{bytes}");
    assert!(
        page.call(LoadRows { result: grid.id(), task: TASK, rows: rows + 1 }).unwrap().rows > rows
    );
}
