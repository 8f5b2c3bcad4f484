//! Adding what a workspace file holds. Nothing is replaced, and nothing runs.

use std::collections::BTreeMap;

use jobdeck_core::{
    Error, Result,
    connection::Connection,
    job::{Outcome, Problem},
};

use super::{
    Transfer,
    file::{self, Content},
};
use crate::{
    connections::Projects,
    peers::PeerMessage,
    protocol::{Event, ImportWorkspace, Imported},
    record::JobRecord,
};

impl Transfer {
    pub(crate) async fn import_workspace(&self, call: ImportWorkspace) -> Result<Imported> {
        // The first reading only checks the jobs, so that a damaged file adds nothing.
        let Content { mut tabs, connections, projects } =
            file::read(&self.context.host.platform, &call.file, async |_| Ok(())).await?;
        connections.iter().try_for_each(|it| self.connections.check(it).map(drop))?;
        projects.iter().try_for_each(Projects::check)?;

        let mut known: Vec<_> =
            self.connections.infos().into_iter().map(|info| info.connection).collect();
        let known_before = known.len();
        let add =
            |it: &Connection| (it.name.clone(), self.connections.add_unless_known(&mut known, it));
        let names: BTreeMap<_, _> = connections.iter().map(add).collect();
        let rename = |name: &mut String| {
            if let Some(new) = names.get(name) {
                name.clone_from(new);
            }
        };
        for mut projects in projects {
            rename(&mut projects.connection);
            self.connections.add_projects(projects).await;
        }
        self.connections.save_own().await;
        for connection in &known {
            self.context.emit(Event::CatalogChanged(connection.name.clone()));
        }

        tabs.iter_mut().for_each(|tab| rename(&mut tab.connection));
        let tabs = self.tabs.add_missing(tabs).await;

        self.jobs.history.read_all().await;
        let mut count = 0;
        let add_jobs = async |mut jobs: Vec<JobRecord>| {
            // What the store does not take stays in memory, which must not fill up.
            if let Some(problem) = self.store.problem().filter(|_| count > 0) {
                return Err(Error::Invalid(format!(
                    "{problem} Importing the file again adds the rest of its history."
                )));
            }
            jobs.retain(|job| !self.jobs.history.contains(&job.key));
            for job in &mut jobs {
                rename(&mut job.connection);
                make_inactive(job);
                self.jobs.put(job);
            }
            count += jobs.len() as u32;
            self.store.save().await;
            Ok(())
        };
        let added = file::read(&self.context.host.platform, &call.file, add_jobs).await;
        self.jobs.history.reindex();
        self.context.announce(&PeerMessage::JobsImported);
        // Only now, since a tab shows its job.
        for tab in &tabs {
            self.context.emit(Event::TabSaved(tab.clone()));
            self.context.announce(&PeerMessage::TabSaved(tab.clone().into()));
        }
        let connections = (known.len() - known_before) as u32;
        added.map(|_| Imported { tabs: tabs.len() as u32, connections, jobs: count })
    }
}

/// Importing must never be what sends or cancels a job.
fn make_inactive(job: &mut JobRecord) {
    if !job.state().has_ended() {
        let unfinished = Problem::new("The job had not ended when the workspace was exported.");
        job.conclude(Outcome::Unknown(unfinished), job.submitted_at);
    }
    job.submission.settle();
    job.cancel_requested = false;
}
