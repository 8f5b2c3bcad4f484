//! Adding what a workspace file holds. Nothing is replaced, and nothing runs.

use std::collections::BTreeMap;

use super::file::{self, Content};
use crate::{
    Error, Result,
    connection::Connection,
    job::{JobRecord, Outcome, Problem},
    port::Shelf,
    protocol::{EditorTab, Event, ImportWorkspace, Imported},
    workbench::{Answer, Workbench, catalog::Projects, news::News},
};

impl Answer for ImportWorkspace {
    async fn answer(self, bench: &Workbench) -> Result<Imported> {
        // The first reading only checks the jobs, so that a damaged file adds nothing.
        let Content { mut tabs, connections, projects } =
            file::read(&bench.host.platform, &self.file, async |_| Ok(())).await?;
        connections.iter().try_for_each(|it| bench.check_connection(it).map(drop))?;
        projects.iter().try_for_each(Projects::check)?;

        let mut known: Vec<_> =
            bench.connection_infos().into_iter().map(|info| info.connection).collect();
        let known_before = known.len();
        let add = |it: &Connection| (it.name.clone(), add_connection(bench, &mut known, it));
        let names: BTreeMap<_, _> = connections.iter().map(add).collect();
        let rename = |name: &mut String| {
            if let Some(new) = names.get(name) {
                name.clone_from(new);
            }
        };
        for mut projects in projects {
            rename(&mut projects.connection);
            bench.add_projects(projects).await;
        }
        bench.save_own_connections().await;
        known.iter().for_each(|it| bench.emit(Event::CatalogChanged(it.name.clone())));

        tabs.iter_mut().for_each(|tab| rename(&mut tab.connection));
        let tabs = add_tabs(bench, tabs).await;

        bench.read_all_history().await;
        let mut count = 0;
        let add_jobs = async |mut jobs: Vec<JobRecord>| {
            // What the store does not take stays in memory, which must not fill up.
            if let Some(problem) = bench.storage_problem().filter(|_| count > 0) {
                return Err(Error::Invalid(format!(
                    "{problem} Importing the file again adds the rest of its history."
                )));
            }
            jobs.retain(|job| !bench.history.contains(&job.key));
            for job in &mut jobs {
                rename(&mut job.connection);
                put_to_rest(job);
                bench.put_job(job);
            }
            count += jobs.len() as u32;
            bench.save().await;
            Ok(())
        };
        let added = file::read(&bench.host.platform, &self.file, add_jobs).await;
        bench.reindex();
        bench.announce(&News::JobsImported);
        // Only now, since a tab shows its job.
        for tab in &tabs {
            bench.emit(Event::TabSaved(tab.clone()));
            bench.announce(&News::TabSaved(tab.clone().into()));
        }
        let connections = (known.len() - known_before) as u32;
        added.map(|_| Imported { tabs: tabs.len() as u32, connections, jobs: count })
    }
}

/// Importing must never be what sends or cancels a job.
fn put_to_rest(job: &mut JobRecord) {
    if !job.state().has_ended() {
        let unfinished = Problem::new("The job had not ended when the workspace was exported.");
        job.conclude(Outcome::Unknown(unfinished), job.submitted_at);
    }
    (job.unsettled, job.cancel_requested) = (false, false);
}

/// Stores the tabs that are not there yet, behind the others, and gives them.
async fn add_tabs(bench: &Workbench, mut tabs: Vec<EditorTab>) -> Vec<EditorTab> {
    let stored = bench.open_tabs().await;
    tabs.retain(|tab| !stored.iter().any(|it| (&it.title, &it.sql) == (&tab.title, &tab.sql)));
    let last = stored.iter().map(|tab| tab.position).max().unwrap_or_default();
    let place =
        |(step, tab)| bench.put_copy(EditorTab { position: last.saturating_add(step), ..tab });
    let tabs = (1..).zip(tabs).map(place).collect();
    bench.save().await;
    tabs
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
