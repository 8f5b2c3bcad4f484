//! The projects that the user has pinned, and the one that they have chosen to pay for jobs.

use serde::{Deserialize, Serialize};

use crate::{
    Error, Result,
    connection::Connection,
    port::Shelf,
    protocol::{Event, PinProject, SetBillingProject},
    workbench::{Answer, Workbench},
};

/// What the user has chosen for one connection, be it their own or the site's.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Projects {
    connection: String,
    pinned: Vec<String>,
    /// The project in the connection's settings, and the one that pays in its place. The choice
    /// lapses if those settings come to name another.
    billing: Option<(String, String)>,
}

impl Workbench {
    pub(in crate::workbench) async fn load_projects(&self) {
        let stored = self.all::<Projects>(Shelf::Projects).await;
        let by_name = stored.into_iter().map(|projects| (projects.connection.clone(), projects));
        self.catalogs.projects.replace(by_name.collect());
    }

    pub(super) fn pinned(&self, connection: &str) -> Vec<String> {
        self.catalogs
            .projects
            .borrow()
            .get(connection)
            .map(|it| it.pinned.clone())
            .unwrap_or_default()
    }

    /// The project that pays for a connection's jobs, where it has projects.
    pub(in crate::workbench) fn billing_project(&self, connection: &Connection) -> Option<String> {
        let configured = connection.setting("project")?;
        let all = self.catalogs.projects.borrow();
        let choice = all.get(&connection.name).and_then(|projects| projects.billing.as_ref());
        let chosen = choice.filter(|(replaced, _)| replaced == configured);
        Some(chosen.map_or(configured, |(_, chosen)| chosen).into())
    }

    async fn change_projects(
        &self,
        connection: &str,
        change: impl FnOnce(&mut Projects),
    ) -> Result<()> {
        if !self.client(connection)?.capabilities().has_projects {
            return Err(Error::Invalid(format!("\"{connection}\" has no projects.")));
        }
        let stored = self.get::<Projects>(Shelf::Projects, connection).await;
        let mut projects = Projects { connection: connection.into(), ..stored.unwrap_or_default() };
        change(&mut projects);
        self.put(Shelf::Projects, connection, Some(&projects));
        self.save_own_connections().await;
        self.emit(Event::CatalogChanged(connection.into()));
        Ok(())
    }
}

impl Answer for PinProject {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        let project = project_id(&self.project)?;
        let change = |projects: &mut Projects| {
            projects.pinned.retain(|other| other != project);
            projects.pinned.extend(self.pinned.then(|| project.into()));
        };
        bench.change_projects(&self.connection, change).await
    }
}

impl Answer for SetBillingProject {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        let (project, connection) =
            (project_id(&self.project)?, bench.connection(&self.connection)?);
        let configured = connection.setting("project").unwrap_or_default();
        let change = |it: &mut Projects| it.billing = Some((configured.into(), project.into()));
        bench.change_projects(&self.connection, change).await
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
