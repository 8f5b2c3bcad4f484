//! Adding what a workspace file holds. Nothing is replaced, and nothing runs.

use jobdeck_core::{
    Error, Result,
    connection::Connection,
    job::{Outcome, Problem},
    saved_query::Header,
};

use super::{
    Transfer,
    file::{self, Content},
};
use crate::{
    connections::{Projects, StoredConnection},
    peers::PeerMessage,
    protocol::{Event, ImportWorkspace, Imported, QueryLink, QuerySource},
    record::JobRecord,
};

impl Transfer {
    pub(crate) async fn import_workspace(&self, call: ImportWorkspace) -> Result<Imported> {
        // The first reading only checks the jobs, so that a damaged file adds nothing.
        let Content { mut tabs, connections, projects, mut queries, mut query_versions } =
            file::read(&self.context.host.platform, &call.file, async |_| Ok(())).await?;
        for connection in connections.iter().filter_map(StoredConnection::own) {
            self.connections.check(connection)?;
        }
        projects.iter().try_for_each(Projects::check)?;

        self.queries.check(&mut queries).await?;
        let mut own = Vec::from_iter(connections.iter().filter_map(StoredConnection::own).cloned());
        for site in connections.iter().filter(|it| !it.is_users()) {
            for connection in &mut own {
                connection.former_names.retain(|name| name != site.name());
            }
        }
        let connections = self.connections.import(connections);
        let map_id = |id: &mut String| {
            if let Some(here) = connections.ids.get(id) {
                id.clone_from(here);
            }
        };
        for mut projects in projects {
            map_id(&mut projects.connection);
            self.connections.add_projects(projects).await;
        }
        self.connections.save_own().await;
        for info in self.connections.infos() {
            self.context.emit(Event::CatalogChanged(info.connection.id));
        }

        // A connection whose name was taken here has another now, and its queries must follow it.
        let follow_connection = |text: &mut String| {
            let name = Header::parse_leniently(text).connection;
            let meant = name.and_then(|name| Connection::find(own.iter(), &name));
            if let Some(id) = meant.and_then(|meant| connections.ids.get(&meant.id)) {
                *text = Header::with_connection(text, &self.connections.name(id));
            }
        };
        let earlier = query_versions.iter_mut().flat_map(|versions| &mut versions.earlier);
        for text in queries.iter_mut().map(|it| &mut it.text).chain(earlier.map(|it| &mut it.text))
        {
            follow_connection(text);
        }
        let queries = self.queries.import(queries, query_versions).await;
        for tab in &mut tabs {
            map_id(&mut tab.connection);
            tab.state = tab.state.for_another_session();
            if tab.has_header {
                let saved = tab.query.clone().filter(|_| !tab.differs_from_saved());
                follow_connection(&mut tab.sql);
                tab.query =
                    saved.map(|link| QueryLink::new(link.id, &tab.sql)).or(tab.query.take());
            }
            if let Some(link) = tab.query.as_mut().filter(|it| it.id.source == QuerySource::Mine)
                && let Some(here) = queries.ids.get(&link.id.key)
            {
                link.id.key.clone_from(here);
            }
        }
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
                map_id(&mut job.connection);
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
            self.context.emit(Event::TabSaved(tab.clone().into()));
            self.context.announce(&PeerMessage::TabSaved(tab.clone().into()));
        }
        added.map(|_| Imported {
            tabs: tabs.len() as u32,
            connections: connections.added,
            jobs: count,
            queries: queries.added,
        })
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
