//! The one protocol between the page and the worker: calls with typed replies, and events.
//!
//! Messages are JSON text. Nothing here holds Arrow, so a page that uses only this module stays
//! small. Wherever a `connection` is text, it is the connection's id.

use std::collections::BTreeMap;

use jobdeck_core::{Error, Result, catalog::Path, json::to_json};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use crate::{
    id::{JobKey, ResultId},
    record::JobRecord,
};

/// Declares calls: a struct of arguments for each, and the type of its reply.
macro_rules! calls {
    ($($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty),* $(,)? } -> $reply:ty;)*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
            #[allow(missing_docs, reason = "the call's text explains its arguments")]
            pub struct $name { $(pub $field: $type),* }

            impl $crate::protocol::Call for $name {
                const NAME: &'static str = stringify!($name);
                type Reply = $reply;
            }
        )*

        /// Serves the calls of this module.
        pub(crate) trait Routes: $($crate::protocol::Serve<$name> +)* Sized {
            fn route(&self, request: &$crate::protocol::Request<&serde_json::value::RawValue>) -> bool {
                match request.name {
                    $(stringify!($name) => $crate::protocol::Serve::<$name>::serve(self, request.id, request.call),)*
                    _ => return false,
                }
                true
            }
        }

        impl<S: $($crate::protocol::Serve<$name> +)* Sized> Routes for S {}
    };
}

/// Exports the modules' calls, and makes a function that hands a request to the server of its call
/// and tells whether it is one of theirs. A server that lacks any does not compile.
macro_rules! routes {
    ($route:ident: $($module:ident),*) => {
        pub use self::{$($module::*),*};

        pub(crate) fn $route<S: $($module::Routes +)*>(server: &S, request: &Request<&RawValue>) -> bool {
            $($module::Routes::route(server, request))||*
        }
    };
}

mod analysis;
mod catalog;
mod editor;
mod import;
mod jobs;
mod pivot;
mod queries;
mod results;
mod storage;
mod stored;
mod tree;
mod workspace;

routes!(route_records: catalog, editor, import, jobs, queries, storage, stored, workspace);
routes!(route_rows: analysis, pivot, results);
pub use self::tree::*;

/// Takes requests for the call `C`.
pub(crate) trait Serve<C> {
    fn serve(&self, id: u32, call: &RawValue);
}

/// Something that the page asks of the worker.
pub trait Call: Serialize + DeserializeOwned + 'static {
    /// Tells the calls apart on the wire.
    const NAME: &'static str;
    /// What the worker answers.
    type Reply: Serialize + DeserializeOwned;
}

/// Something that the worker tells the page unasked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event {
    /// A job changed, in this browser tab or another.
    Job(Box<JobRecord>),
    /// A search of the history may now give another answer.
    HistoryChanged,
    /// Another browser tab, or an import, saved this editor tab.
    TabSaved(Box<EditorTab>),
    /// Another browser tab closed the editor tab with this id.
    TabClosed(String),
    /// The tabs that can be reopened are now these, the latest first.
    ClosedTabs(Vec<ClosedTab>),
    /// The connections, or who is signed in to them, changed.
    Connections(Vec<ConnectionInfo>),
    /// The last names of the connections that are gone are now these, by id.
    FormerConnections(BTreeMap<String, String>),
    /// Saving began to fail, or with `None`, works again. Work goes on from memory meanwhile.
    Storage(Option<Error>),
    /// Rows of an open result came, failed or were released.
    Result(ResultId, ResultState),
    /// The stored rows of these jobs have changed, in this browser tab or another. A result that
    /// could not be opened, or only in part, is worth opening again.
    StoredResults(Vec<JobKey>),
    /// More is known of the catalog of the connection with this id, or some of it has expired.
    CatalogChanged(String),
    /// The rows and settings at and below this path of the connection with this id may have
    /// changed, or the user has asked to see them anew.
    CatalogExpired(String, Path),
    /// A saved query was added, changed or removed, or its source's state is another.
    QueriesChanged,
    /// A long call got further.
    Progress(TaskProgress),
}

/// A message to the worker.
#[derive(Serialize, Deserialize)]
pub(crate) struct Request<'a, T> {
    pub id: u32,
    pub name: &'a str,
    pub call: T,
}

/// A message from the worker.
#[derive(Serialize, Deserialize)]
pub enum Message {
    /// The answer to the request with this id, for [`decode_reply`].
    Reply(u32, Result<Box<RawValue>>),
    /// News.
    Event(Event),
}

impl Message {
    /// The text to post to the page.
    pub fn encode(&self) -> String {
        to_json(self)
    }

    /// Reads what the worker posted.
    // Inlined, it is compiled with the page, for size, and shares its readers with the replies.
    #[inline]
    pub fn decode(text: &str) -> Result<Self> {
        serde_json::from_str(text).map_err(Error::malformed)
    }
}

/// The text to post to the worker. The reply carries the same `id`.
pub fn encode_request<C: Call>(id: u32, call: &C) -> String {
    to_json(&Request { id, name: C::NAME, call })
}

/// Reads the reply to a call of type `C`.
pub fn decode_reply<C: Call>(reply: &RawValue) -> Result<C::Reply> {
    serde_json::from_str(reply.get()).map_err(Error::malformed)
}
