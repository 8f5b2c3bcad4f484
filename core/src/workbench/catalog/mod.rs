//! The catalog of each connection: fetched lazily, once, and again after a job has changed it.

mod browse;
mod cache;
mod manage;
mod projects;

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

pub(super) use self::{cache::Catalog, projects::Projects};
use super::Workbench;
use crate::{
    Result,
    job::{JobKey, JobKind, JobRecord},
    protocol::PreviewTable,
    sql,
};

#[derive(Default)]
pub(super) struct Catalogs {
    by_connection: RefCell<BTreeMap<String, Rc<Catalog>>>,
    /// The jobs whose writes have been taken into account.
    noted: RefCell<BTreeSet<JobKey>>,
    previews: RefCell<BTreeMap<JobKey, PreviewTable>>,
    projects: RefCell<BTreeMap<String, Projects>>,
}

impl Workbench {
    /// A connection's catalog. Other settings or another sign-in begin with an empty one.
    pub(super) fn catalog(&self, connection: &str) -> Result<Rc<Catalog>> {
        let client = self.client(connection)?;
        let mut all = self.catalogs.by_connection.borrow_mut();
        if let Some(catalog) = all.get(connection).filter(|catalog| catalog.is_seen_by(&client)) {
            return Ok(catalog.clone());
        }
        let catalog = Rc::new(Catalog::new(self, connection, client));
        all.insert(connection.into(), catalog.clone());
        Ok(catalog)
    }

    /// Lets go of what a job may have changed. One that failed may have done part of its work.
    pub(super) fn note_writes(&self, job: &JobRecord) {
        let catalog = self.catalogs.by_connection.borrow().get(&job.connection).cloned();
        let Some(catalog) = catalog.filter(|_| job.state().has_ended()) else { return };
        let client = &catalog.client;
        if !client.writes(&job.spec) || !self.catalogs.noted.borrow_mut().insert(job.key.clone()) {
            return;
        }
        let only_rows = job.spec.kind == JobKind::Query
            && !client.engine.settings_write(&job.spec)
            && !sql::may_define(&job.spec.sql, client.capabilities().dialect);
        if only_rows { catalog.expire_descriptions() } else { catalog.expire(&[]) }
    }
}
