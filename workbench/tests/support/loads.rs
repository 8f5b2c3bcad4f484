//! Whole imports, into a database that only keeps what it is sent.

use std::{cell::RefCell, rc::Rc};

use arrow_array::RecordBatch;
use arrow_ipc::reader::StreamReader;
use arrow_schema::DataType;
use async_trait::async_trait;
use jobdeck_core::{
    connection::{Connection, LOCAL},
    engine::{IfExists, NewTable},
    job::{Client, Waited},
    port::{Database, DatabaseConnection, DatabaseError, Fetched, FileRef, Platform},
    result::{Column, Kind, cell_text},
};
use jobdeck_workbench::import::{FileOptions, FileRows};

use super::{
    HOUR, World,
    database::{storage_reply, without_files},
};

/// The table that an import made.
#[derive(Debug, Default)]
pub struct Loaded {
    /// The columns as `CREATE TABLE` got them.
    pub columns: String,
    pub batches: Vec<RecordBatch>,
    pub notes: Vec<String>,
}

impl Loaded {
    pub fn row_count(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }

    /// The last row of a table of texts, numbers and dates, with `∅` for NULL.
    pub fn last_row(&self) -> String {
        let rows = self.batches.iter().rfind(|rows| rows.num_rows() > 0).unwrap();
        let cells = rows.columns().iter().map(|array| {
            let kind = match *array.data_type() {
                DataType::Utf8 => Kind::Text,
                DataType::Date32 => Kind::Date,
                _ => Kind::Integer,
            };
            cell_text(&Column::new("", "", kind), array, array.len() - 1).unwrap_or("∅".into())
        });
        cells.collect::<Vec<_>>().join("|")
    }
}

impl World {
    /// The table, or the message of the job's failure.
    pub fn import(&self, file: &FileRef, options: &FileOptions) -> Result<Loaded, String> {
        self.import_all(std::slice::from_ref(file), options)
    }

    pub fn import_all(&self, files: &[FileRef], options: &FileOptions) -> Result<Loaded, String> {
        let recorder = Recorder::default();
        let platform =
            Platform { database: Some(Rc::new(recorder.clone())), ..self.platform.clone() };
        let client = Client::new(&Connection::new(LOCAL, "local"), &platform).unwrap();
        let rows =
            FileRows { readers: Rc::new(platform), files: files.into(), options: options.clone() };
        let table = NewTable { name: "t".into(), if_exists: IfExists::Fail, rows: Box::new(rows) };
        let job = client.load_table("import", table).unwrap().handle;
        match self.run(client.wait(&job, HOUR)).unwrap() {
            Waited::Succeeded(success) => {
                let notes = success.status.warnings.into_iter().map(|note| note.message).collect();
                Ok(Loaded { notes, ..recorder.0.take() })
            }
            Waited::Failed(problem) => Err(problem.message),
            _ => panic!("the import has not ended by itself"),
        }
    }
}

#[derive(Clone, Default)]
pub struct Recorder(pub Rc<RefCell<Loaded>>);

#[async_trait(?Send)]
impl Database for Recorder {
    async fn connect(&self, _: Option<&str>) -> Result<Rc<dyn DatabaseConnection>, DatabaseError> {
        Ok(Rc::new(self.clone()))
    }
}

fn no_queries<T>() -> Result<T, DatabaseError> {
    Err(DatabaseError::Sql("this database answers no query".into()))
}

without_files!(Recorder);

#[async_trait(?Send)]
impl DatabaseConnection for Recorder {
    async fn run(&self, sql: &str) -> Result<Vec<u8>, DatabaseError> {
        if let Some((_, columns)) = sql.split_once("TABLE t (") {
            let columns = columns.strip_suffix(')').unwrap().into();
            self.0.replace(Loaded { columns, ..Loaded::default() });
        }
        Ok(storage_reply(sql))
    }

    async fn insert(&self, _: &str, stream: Vec<u8>) -> Result<(), DatabaseError> {
        let batches = StreamReader::try_new(&*stream, None).unwrap().map(Result::unwrap);
        self.0.borrow_mut().batches.extend(batches);
        Ok(())
    }

    async fn run_with(&self, _: &str, _: Option<&str>) -> Result<(), DatabaseError> {
        no_queries()
    }

    async fn start(&self, _: &str) -> Result<Option<Vec<u8>>, DatabaseError> {
        no_queries()
    }

    async fn poll(&self) -> Result<Option<Vec<u8>>, DatabaseError> {
        no_queries()
    }

    async fn fetch(&self) -> Result<Fetched, DatabaseError> {
        no_queries()
    }

    fn abandon(&self) {}

    fn is_lost(&self) -> bool {
        false
    }
}
