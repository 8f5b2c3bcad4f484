//! All that a workbench stores, as one file.

mod file;
mod import;
mod json_reader;

use std::rc::Rc;

use crate::{
    connections::Connections, context::Context, jobs::Jobs, queries::Mine, store::RecordStore,
    tabs::Tabs,
};

/// Exports and imports the workspace file.
pub(crate) struct Transfer {
    pub context: Rc<Context>,
    pub store: Rc<RecordStore>,
    pub connections: Rc<Connections>,
    pub tabs: Rc<Tabs>,
    pub jobs: Rc<Jobs>,
    pub queries: Rc<Mine>,
}
