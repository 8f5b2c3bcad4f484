//! Rows reach a database that is slower than their source, whole and in order.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
    sync::Arc,
    time::Duration,
};

use arrow_array::{ArrayRef, NullArray, RecordBatch, StringArray};
use async_trait::async_trait;
use jobdeck_core::{
    connection::{Connection, LOCAL},
    data::RowSink,
    engine::{IfExists, NewTable, RowProducer},
    job::{Client, Waited},
    port::{Clock, Database, DatabaseConnection, DatabaseError, Fetched, Platform},
    result::{Column, Kind},
};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::{HOUR, Recorder, World, database::without_files};

type Reply<T> = Result<T, DatabaseError>;

/// An insert ends a second after it was sent, and one of them may fail.
#[derive(Clone)]
struct Slow(Rc<State>);

struct State {
    recorder: Recorder,
    clock: Rc<dyn Clock>,
    failing: Option<usize>,
    inserts: Cell<usize>,
    waiting_bytes: Cell<usize>,
    most_waiting_bytes: Cell<usize>,
    statements: RefCell<Vec<String>>,
}

#[async_trait(?Send)]
impl Database for Slow {
    async fn connect(&self, _: Option<&str>) -> Reply<Rc<dyn DatabaseConnection>> {
        Ok(Rc::new(self.clone()))
    }
}

without_files!(Slow);

#[async_trait(?Send)]
impl DatabaseConnection for Slow {
    async fn run(&self, sql: &str) -> Reply<Vec<u8>> {
        assert!(sql != "COMMIT" || self.0.waiting_bytes.get() == 0);
        self.0.statements.borrow_mut().push(sql.into());
        self.0.recorder.run(sql).await
    }

    async fn insert(&self, table: &str, stream: Vec<u8>) -> Reply<()> {
        let State { inserts, waiting_bytes, most_waiting_bytes, .. } = &*self.0;
        let (number, bytes) = (inserts.replace(inserts.get() + 1), stream.len());
        waiting_bytes.set(waiting_bytes.get() + bytes);
        most_waiting_bytes.set(most_waiting_bytes.get().max(waiting_bytes.get()));
        self.0.recorder.insert(table, stream).await?;
        self.0.clock.sleep(Duration::from_secs(1)).await;
        waiting_bytes.set(waiting_bytes.get() - bytes);
        if self.0.failing == Some(number) {
            return Err(DatabaseError::Sql("Conversion Error: no".into()));
        }
        Ok(())
    }

    async fn run_with(&self, sql: &str, value: Option<&str>) -> Reply<()> {
        self.0.recorder.run_with(sql, value).await
    }

    async fn start(&self, sql: &str) -> Reply<Option<Vec<u8>>> {
        self.0.recorder.start(sql).await
    }

    async fn poll(&self) -> Reply<Option<Vec<u8>>> {
        self.0.recorder.poll().await
    }

    async fn fetch(&self) -> Reply<Fetched> {
        self.0.recorder.fetch().await
    }

    fn abandon(&self) {}

    fn is_lost(&self) -> bool {
        false
    }
}

struct Batches(Vec<ArrayRef>);

#[async_trait(?Send)]
impl RowProducer for Batches {
    async fn write_to(&self, sink: &mut dyn RowSink) -> jobdeck_core::Result<Vec<String>> {
        sink.start(&[Column::new("a", "VARCHAR", Kind::Text)]).await?;
        for array in &self.0 {
            let rows = RecordBatch::try_from_iter([("a", array.clone())]).unwrap();
            _ = sink.write(rows, None).await?;
        }
        Ok(Vec::new())
    }
}

/// About 50 MB, in batches of any size. Some have no type.
fn batches(seed: u64) -> Vec<ArrayRef> {
    let rng = &mut fastrand::Rng::with_seed(seed);
    let filler = "x".repeat(10_000);
    let batch = |number| -> ArrayRef {
        let rows = [0, 1, 5, 20, 200][rng.usize(..5)];
        if rng.u8(..20) == 0 {
            return Arc::new(NullArray::new(rows));
        }
        Arc::new(StringArray::from_iter_values((0..rows).map(|n| format!("{number} {n} {filler}"))))
    };
    (0..120).map(batch).collect()
}

/// Whether the job succeeded, and its database.
fn load(arrays: &[ArrayRef], failing: Option<usize>) -> (bool, Rc<State>) {
    let world = World::new();
    let state = Rc::new(State {
        recorder: Recorder::default(),
        clock: world.platform.clock.clone(),
        failing,
        inserts: Cell::default(),
        waiting_bytes: Cell::default(),
        most_waiting_bytes: Cell::default(),
        statements: RefCell::default(),
    });
    let database = Rc::new(Slow(state.clone()));
    let platform = Platform { database: Some(database), ..world.platform.clone() };
    let client = Client::new(&Connection::new(LOCAL, "local"), &platform).unwrap();
    let rows = Box::new(Batches(arrays.into()));
    let table = NewTable { name: "t".into(), if_exists: IfExists::Fail, rows };
    let job = client.load_table("keep", table).unwrap().handle;
    (matches!(world.run(client.wait(&job, HOUR)).unwrap(), Waited::Succeeded(_)), state)
}

#[wasm_bindgen_test(unsupported = test)]
fn every_row_arrives_in_order_and_only_so_many_wait() {
    for seed in 0..3 {
        let mut arrays = batches(seed);
        let (has_succeeded, database) = load(&arrays, None);
        assert!(has_succeeded);
        arrays.retain(|array| !array.is_empty());
        let loaded = database.recorder.0.take();
        assert!(loaded.batches.iter().map(|rows| rows.column(0)).eq(&arrays), "seed {seed}");
        assert!(database.inserts.get() < arrays.len() / 2);
        assert!((16 << 20..32 << 20).contains(&database.most_waiting_bytes.get()));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn nothing_is_committed_if_any_insert_fails() {
    let arrays = batches(0);
    let inserts = load(&arrays, None).1.inserts.get();
    for failing in [0, 1, inserts / 2, inserts - 2, inserts - 1] {
        let (has_succeeded, database) = load(&arrays, Some(failing));
        let ran = |sql: &str| database.statements.borrow().iter().any(|other| other == sql);
        assert!(!has_succeeded && ran("ROLLBACK") && !ran("COMMIT"), "insert {failing}");
    }
}
