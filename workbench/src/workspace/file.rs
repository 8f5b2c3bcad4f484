//! The workspace as a JSON file, which holds no secret. The history can be larger than memory, so
//! it is written and read a batch at a time.

use jobdeck_core::{
    Error, Result,
    port::{FileRef, Platform},
};
use serde_json::value::RawValue;

use super::{Transfer, json_reader::JsonReader};
use crate::{
    connections::{Projects, StoredConnection},
    protocol::{EditorTab, ExportWorkspace},
    queries::{OwnQuery, Versions},
    record::JobRecord,
    store::{self, Record, Unreadable, Versioned},
};

const FORMAT: &str = "jobdeck-workspace";
/// In version 1 an entry was a bare record of version 1. Now each carries its own version.
const FORMAT_VERSION: u32 = 2;
/// Of one tab or job. That is more than a job's SQL can grow to by escaping.
const LARGEST_ENTRY: u64 = 256 << 20;

/// What a file holds besides its jobs.
#[derive(Default)]
pub(super) struct Content {
    pub tabs: Vec<EditorTab>,
    pub connections: Vec<StoredConnection>,
    pub projects: Vec<Projects>,
    pub queries: Vec<OwnQuery>,
    pub query_versions: Vec<Versions>,
}

impl Transfer {
    pub(crate) async fn export_workspace(&self, call: ExportWorkspace) -> Result<String> {
        let mut file = self.context.host.files.create("application/json").await?;
        let head = format!(
            "{{\"format\":\"{FORMAT}\",\"version\":{FORMAT_VERSION},\n\
             \"tabs\":{},\n\"connections\":{},\n\"projects\":{},\n\
             \"queries\":{},\n\"query_versions\":{},\n\"jobs\":[",
            list(&call.tabs),
            list(&self.store.all::<StoredConnection>().await),
            list(&self.store.all::<Projects>().await),
            list(&self.store.all::<OwnQuery>().await),
            list(&self.store.all::<Versions>().await),
        );
        file.write(head.as_bytes()).await?;
        let mut separator = "\n";
        let write = async |records: Vec<JobRecord>| {
            let lines = records.iter().map(|record| {
                std::mem::replace(&mut separator, ",\n").to_owned() + &store::encode(record)
            });
            file.write(lines.collect::<String>().as_bytes()).await
        };
        self.store.scan(write).await?;
        file.write(b"\n]}\n").await?;
        file.finish().await
    }
}

fn list<T: Record>(records: &[T]) -> String {
    format!("[{}]", records.iter().map(store::encode).collect::<Vec<_>>().join(","))
}

fn records<T: Record>(entries: Vec<Box<RawValue>>) -> Result<Vec<T>> {
    let read = |entry: &RawValue| {
        let stored =
            serde_json::from_str(entry.get()).unwrap_or(Versioned { version: 1, data: entry });
        store::upgrade(stored).map_err(|why| match why {
            Unreadable::Damaged(fault) => {
                Error::malformed(format!("{fault} of an entry in \"{}\"", T::COLLECTION.name()))
            }
            Unreadable::Newer => {
                Error::Invalid("The file cannot be imported: a newer Jobdeck wrote it.".into())
            }
        })
    };
    entries.iter().map(|entry| read(entry)).collect()
}

/// Reads a whole file, and hands its jobs to `take_jobs` on the way.
pub(super) async fn read(
    platform: &Platform,
    file: &FileRef,
    mut take_jobs: impl AsyncFnMut(Vec<JobRecord>) -> Result<()>,
) -> Result<Content> {
    let mut json = JsonReader::open(platform.open_file(file)?, LARGEST_ENTRY).await?;
    let mut content = Content::default();
    let mut format = String::new();
    let mut version = None;
    let walk = async {
        json.expect(b'{').await?;
        loop {
            let key: String = json.value().await?;
            json.expect(b':').await?;
            match key.as_str() {
                "format" => format = json.value().await?,
                "version" => match *version.insert(json.value().await?) {
                    1..=FORMAT_VERSION => {}
                    _ => return Ok(()),
                },
                "tabs" => content.tabs = records(json.list().await?)?,
                "connections" => content.connections = records(json.list().await?)?,
                "projects" => content.projects = records(json.list().await?)?,
                "queries" => content.queries = records(json.list().await?)?,
                "query_versions" => content.query_versions = records(json.list().await?)?,
                "jobs" => json.batches(&mut async |batch| take_jobs(records(batch)?).await).await?,
                _ => return Err(json.fault("an unknown member")),
            }
            if !json.skip(b',').await? {
                json.expect(b'}').await?;
                return json.end().await;
            }
        }
    };
    let why = match (walk.await, version) {
        (Ok(()) | Err(Error::Malformed(_)), _) if format != FORMAT => {
            "it is not a Jobdeck workspace".into()
        }
        (Err(Error::Malformed(fault)), _) => format!("it is damaged ({fault})"),
        (Err(error), _) => return Err(error),
        (Ok(()), Some(1..=FORMAT_VERSION)) => return Ok(content),
        (Ok(()), Some(other)) => {
            format!("it has version {other}, and this Jobdeck reads up to version {FORMAT_VERSION}")
        }
        (Ok(()), None) => "it is damaged (it has no version)".into(),
    };
    Err(Error::Invalid(format!("The file cannot be imported: {why}.")))
}
