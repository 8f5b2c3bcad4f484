//! The projects that the user has pinned, and the one that they have chosen to pay for jobs.

use jobdeck_core::{Error, Result, connection::Connection};
use serde::{Deserialize, Serialize};

use super::Connections;
use crate::{
    host::Collection,
    protocol::{Event, PinProject, SetBillingProject},
    store::Record,
};

/// What the user has chosen for one connection, be it their own or the site's.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Projects {
    pub connection: String,
    pinned: Vec<String>,
    /// The project in the connection's settings, and the one that pays in its place. The choice
    /// lapses if those settings come to name another.
    billing: Option<(String, String)>,
}

impl Record for Projects {
    const COLLECTION: Collection = Collection::Projects;
}

impl Projects {
    /// Refuses what a user could not have entered.
    pub(crate) fn check(&self) -> Result<()> {
        let mut ids = self.pinned.iter().chain(self.billing.as_ref().map(|(_, chosen)| chosen));
        let bad = ids.find(|id| project_id(id) != Ok(id));
        bad.map_or(Ok(()), |id| Err(Error::Invalid(format!("\"{id}\" is not a project's id."))))
    }
}

impl Connections {
    pub(crate) async fn load_projects(&self) {
        let stored = self.store.all::<Projects>().await;
        let by_id = stored.into_iter().map(|projects| (projects.connection.clone(), projects));
        self.projects.replace(by_id.collect());
    }

    pub(crate) fn pinned(&self, connection: &str) -> Vec<String> {
        self.projects.borrow().get(connection).map(|it| it.pinned.clone()).unwrap_or_default()
    }

    /// The project that pays for a connection's jobs, where it has projects.
    pub(crate) fn billing_project(&self, connection: &Connection) -> Option<String> {
        let configured = connection.setting("project")?;
        let all = self.projects.borrow();
        let choice = all.get(&connection.id).and_then(|projects| projects.billing.as_ref());
        let chosen = choice.filter(|(replaced, _)| replaced == configured);
        Some(chosen.map_or(configured, |(_, chosen)| chosen).into())
    }

    /// Adds choices from elsewhere. A billing project that was chosen here stays.
    pub(crate) async fn add_projects(&self, more: Projects) {
        let add = |projects: &mut Projects| {
            let new = more.pinned.into_iter().filter(|id| !projects.pinned.contains(id));
            projects.pinned.extend(new.collect::<Vec<_>>());
            projects.billing = projects.billing.take().or(more.billing);
        };
        self.put_projects(&more.connection, add).await;
    }

    async fn put_projects(&self, connection: &str, change: impl FnOnce(&mut Projects)) {
        let stored = self.store.get::<Projects>(connection).await;
        let mut projects = Projects { connection: connection.into(), ..stored.unwrap_or_default() };
        change(&mut projects);
        self.store.put(connection, &projects);
    }

    async fn change_projects(
        &self,
        connection: &str,
        change: impl FnOnce(&mut Projects),
    ) -> Result<()> {
        if !self.client(connection)?.capabilities().has_projects {
            let name = self.name(connection);
            return Err(Error::Invalid(format!("\"{name}\" has no projects.")));
        }
        self.put_projects(connection, change).await;
        self.save_own().await;
        self.context.emit(Event::CatalogChanged(connection.into()));
        Ok(())
    }

    pub(crate) async fn pin_project(&self, call: PinProject) -> Result<()> {
        let project = project_id(&call.project)?;
        let change = |projects: &mut Projects| {
            projects.pinned.retain(|other| other != project);
            projects.pinned.extend(call.pinned.then(|| project.into()));
        };
        self.change_projects(&call.connection, change).await
    }

    pub(crate) async fn set_billing_project(&self, call: SetBillingProject) -> Result<()> {
        let (project, connection) =
            (project_id(&call.project)?, self.connection(&call.connection)?);
        let configured = connection.setting("project").unwrap_or_default();
        let change = |it: &mut Projects| it.billing = Some((configured.into(), project.into()));
        self.change_projects(&call.connection, change).await
    }
}

/// An id, perhaps with its domain, as in `example.com:analytics`.
fn project_id(text: &str) -> Result<&str> {
    let id = text.trim().trim_matches('`');
    let is_valid = id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c))
        && id.len() <= 256;
    is_valid.then_some(id).ok_or_else(|| {
        Error::Invalid("Enter the project's id, such as bigquery-public-data, not its name.".into())
    })
}
