//! What a workbench needs of its platform, besides what a client does.

mod query_folder;
mod result_storage;
mod store;

use std::rc::Rc;

use async_trait::async_trait;
use futures::future::LocalBoxFuture;
use jobdeck_core::port::{Files, Platform};

pub use self::{query_folder::*, result_storage::*, store::*};
use crate::import::FileReaders;

/// A platform, somewhere to keep things, and the other workbenches.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct Host {
    pub platform: Platform,
    pub store: Rc<dyn Store>,
    /// Where results are stored. Without it they last only while they are in memory.
    pub result_storage: Option<ResultStorage>,
    /// The folder of saved queries that the user may have chosen.
    pub query_folder: Option<Rc<dyn QueryFolder>>,
    pub peers: Rc<dyn Peers>,
    pub files: Rc<dyn Files>,
    pub file_readers: Rc<dyn FileReaders>,
    /// Runs a task in the background, on the same thread.
    pub spawn: Rc<dyn Fn(LocalBoxFuture<'static, ()>)>,
}

/// The other workbenches that share one [`Store`]: in a browser, the site's other tabs.
#[async_trait(?Send)]
pub trait Peers {
    /// Waits until nobody else holds `name`. It is held until the claim drops or its holder dies.
    async fn claim(&self, name: &str) -> Claim;
    /// Hands `message` to every other workbench's `handle_peer_message`.
    fn announce(&self, message: &str);
}

/// A held name, released on drop.
pub type Claim = Box<dyn std::any::Any>;
