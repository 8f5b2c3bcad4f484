//! The workspace as a JSON file, which holds no secret. The history can be larger than memory, so
//! it is written and read a batch at a time.

use super::{json_reader::JsonReader, vault::FORMAT_VERSION};
use crate::{
    Error, Result,
    connection::Connection,
    job::JobRecord,
    port::{FileRef, Platform, Shelf},
    protocol::{EditorTab, ExportWorkspace, to_json},
    workbench::{Answer, Workbench, catalog::Projects},
};

const FORMAT: &str = "jobdeck-workspace";
/// Of one tab or job. That is more than a job's SQL can grow to by escaping.
const LARGEST_ENTRY: u64 = 256 << 20;

/// What a file holds besides its jobs.
#[derive(Default)]
pub(super) struct Content {
    pub tabs: Vec<EditorTab>,
    pub connections: Vec<Connection>,
    pub projects: Vec<Projects>,
}

impl Answer for ExportWorkspace {
    async fn answer(self, bench: &Workbench) -> Result<String> {
        let mut file = bench.host.files.create("application/json").await?;
        let head = format!(
            "{{\"format\":\"{FORMAT}\",\"version\":{FORMAT_VERSION},\n\
             \"tabs\":{},\n\"connections\":{},\n\"projects\":{},\n\"jobs\":[",
            to_json(&self.tabs),
            to_json(&bench.all::<Connection>(Shelf::Connections).await),
            to_json(&bench.all::<Projects>(Shelf::Projects).await),
        );
        file.write(head.as_bytes()).await?;
        let mut separator = "\n";
        let write = async |records: Vec<JobRecord>| {
            let lines = records.iter().map(|record| {
                std::mem::replace(&mut separator, ",\n").to_owned() + &to_json(record)
            });
            file.write(lines.collect::<String>().as_bytes()).await
        };
        bench.scan(Shelf::Jobs, write).await?;
        file.write(b"\n]}\n").await?;
        file.finish().await
    }
}

/// Reads a whole file, and hands its jobs to `take_jobs` on the way.
pub(super) async fn read(
    platform: &Platform,
    file: &FileRef,
    mut take_jobs: impl AsyncFnMut(Vec<JobRecord>) -> Result<()>,
) -> Result<Content> {
    let mut json = JsonReader::open(platform.open_file(file)?, LARGEST_ENTRY).await?;
    let (mut content, mut format, mut version) = (Content::default(), String::new(), None);
    let walk = async {
        json.expect(b'{').await?;
        loop {
            let key: String = json.value().await?;
            json.expect(b':').await?;
            match key.as_str() {
                "format" => format = json.value().await?,
                "version" => match *version.insert(json.value().await?) {
                    FORMAT_VERSION => {}
                    _ => return Ok(()),
                },
                "tabs" => content.tabs = json.list().await?,
                "connections" => content.connections = json.list().await?,
                "projects" => content.projects = json.list().await?,
                "jobs" => json.batches(&mut take_jobs).await?,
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
        (Ok(()), Some(FORMAT_VERSION)) => return Ok(content),
        (Ok(()), Some(other)) => {
            format!("it has version {other}, and this Jobdeck reads version {FORMAT_VERSION}")
        }
        (Ok(()), None) => "it is damaged (it has no version)".into(),
    };
    Err(Error::Invalid(format!("The file cannot be imported: {why}.")))
}
