//! The catalog of each connection: fetched lazily, once, and again after a job has changed it.

mod browse;
mod cache;
mod known;
mod manage;
mod outline;
mod search;

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

use jobdeck_core::Result;

pub(crate) use self::{cache::Catalog, known::Freshness};
use crate::{connections::Connections, context::Context, id::JobKey, record::JobRecord};

pub(crate) struct Catalogs {
    context: Rc<Context>,
    connections: Rc<Connections>,
    by_connection: RefCell<BTreeMap<String, Rc<Catalog>>>,
    /// The jobs whose writes have been taken into account.
    noted: RefCell<BTreeSet<JobKey>>,
}

impl Catalogs {
    pub(crate) fn new(context: Rc<Context>, connections: Rc<Connections>) -> Self {
        Self { context, connections, by_connection: RefCell::default(), noted: RefCell::default() }
    }

    /// A connection's catalog. Other settings or another sign-in begin with an empty one.
    pub(crate) fn catalog(&self, connection: &str) -> Result<Rc<Catalog>> {
        let client = self.connections.client(connection)?;
        let mut all = self.by_connection.borrow_mut();
        if let Some(catalog) = all.get(connection).filter(|catalog| catalog.is_seen_by(&client)) {
            return Ok(catalog.clone());
        }
        let catalog = Rc::new(Catalog::new(self.context.clone(), connection, client));
        all.insert(connection.into(), catalog.clone());
        Ok(catalog)
    }

    /// Lets go of what a job may have changed. One that failed may have done part of its work.
    pub(crate) fn note_writes(&self, job: &JobRecord) {
        let catalog = self.by_connection.borrow().get(&job.connection).cloned();
        let Some(catalog) = catalog.filter(|_| job.state().has_ended()) else { return };
        if !catalog.client.writes(&job.spec) || !self.noted.borrow_mut().insert(job.key.clone()) {
            return;
        }
        if catalog.client.may_define(&job.spec) {
            catalog.expire(&[]);
        } else {
            catalog.expire_descriptions();
        }
    }
}
