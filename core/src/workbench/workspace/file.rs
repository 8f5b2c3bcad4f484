//! The workspace as a file: tabs, the user's connections and the history. None holds a secret.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::vault::FORMAT_VERSION;
use crate::{
    Error, Result,
    connection::Connection,
    job::{JobRecord, Outcome, Problem},
    port::Shelf,
    protocol::{EditorTab, Event, ExportWorkspace, ImportWorkspace, Imported, to_json},
    workbench::{Answer, Workbench, news::News},
};

const FORMAT: &str = "jobdeck-workspace";

#[derive(Deserialize)]
struct Head {
    format: String,
    version: u32,
}

#[derive(Deserialize)]
struct Content {
    tabs: Vec<EditorTab>,
    connections: Vec<Connection>,
    jobs: Vec<JobRecord>,
}

impl Answer for ExportWorkspace {
    async fn answer(self, bench: &Workbench) -> Result<String> {
        let mut file = bench.host.files.create("application/json").await?;
        let (tabs, connections) =
            (to_json(&self.tabs), to_json(&bench.all::<Connection>(Shelf::Connections).await));
        let head = format!(
            "{{\"format\":\"{FORMAT}\",\"version\":{FORMAT_VERSION},\n\"tabs\":{tabs},\n\"connections\":{connections},\n\"jobs\":["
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

impl Answer for ImportWorkspace {
    async fn answer(self, bench: &Workbench) -> Result<Imported> {
        let Content { mut tabs, connections, mut jobs } = read(&self.text)?;
        for connection in &connections {
            bench.check_connection(connection)?;
        }
        bench.read_all_history().await;
        let stored_tabs = bench.all::<EditorTab>(Shelf::Tabs).await;

        let mut known: Vec<_> =
            bench.connection_infos().into_iter().map(|info| info.connection).collect();
        let known_before = known.len();
        let mut names = BTreeMap::new();
        for connection in connections {
            names.insert(connection.name.clone(), add_connection(bench, &mut known, &connection));
        }
        let of_jobs = jobs.iter_mut().map(|job| &mut job.connection);
        for name in tabs.iter_mut().map(|tab| &mut tab.connection).chain(of_jobs) {
            if let Some(new) = names.get(name) {
                name.clone_from(new);
            }
        }

        jobs.retain(|job| !bench.history.contains(&job.key));
        for job in &mut jobs {
            // Importing must never be what sends a job.
            if !job.state().has_ended() {
                let unfinished =
                    Problem::new("The job had not ended when the workspace was exported.");
                job.conclude(Outcome::Unknown(unfinished), job.submitted_at);
            }
            (job.unsettled, job.cancel_requested) = (false, false);
            bench.put_job(job);
        }

        tabs.retain(|tab| {
            !stored_tabs.iter().any(|stored| (&stored.title, &stored.sql) == (&tab.title, &tab.sql))
        });
        let last = stored_tabs.iter().map(|tab| tab.position).max().unwrap_or_default();
        let place =
            |(step, tab)| bench.put_copy(EditorTab { position: last.saturating_add(step), ..tab });
        let tabs: Vec<_> = (1..).zip(tabs).map(place).collect();

        bench.save_own_connections().await;
        bench.reindex();
        bench.announce(&News::JobsImported);
        for tab in &tabs {
            bench.emit(Event::TabSaved(tab.clone()));
            bench.announce(&News::TabSaved(tab.clone()));
        }
        Ok(Imported {
            tabs: tabs.len() as u32,
            connections: (known.len() - known_before) as u32,
            jobs: jobs.len() as u32,
        })
    }
}

fn read(text: &str) -> Result<Content> {
    let text = text.trim_start_matches('\u{feff}');
    let invalid = |why: String| Error::Invalid(format!("The file cannot be imported: {why}."));
    match serde_json::from_str::<Head>(text) {
        Ok(head) if head.format == FORMAT && head.version == FORMAT_VERSION => {
            serde_json::from_str(text).map_err(|error| invalid(format!("it is damaged ({error})")))
        }
        Ok(head) if head.format == FORMAT => Err(invalid(format!(
            "it has version {}, and this Jobdeck reads version {FORMAT_VERSION}",
            head.version
        ))),
        Err(error) if text.contains(FORMAT) => Err(invalid(format!("it is damaged ({error})"))),
        _ => Err(invalid("it is not a Jobdeck workspace".into())),
    }
}

/// Adds a connection unless the same is there, and gives its name, which is new if it was taken.
fn add_connection(
    bench: &Workbench,
    known: &mut Vec<Connection>,
    connection: &Connection,
) -> String {
    let mut candidate = connection.clone();
    for copy in 2.. {
        match known.iter().find(|known| known.name == candidate.name) {
            Some(namesake) if *namesake == candidate => break,
            Some(_) => candidate.name = format!("{} ({copy})", connection.name),
            None => {
                bench.put(Shelf::Connections, &candidate.name, Some(&candidate));
                known.push(candidate.clone());
                break;
            }
        }
    }
    candidate.name
}
