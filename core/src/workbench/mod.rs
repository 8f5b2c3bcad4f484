//! The program behind the page: it answers the [`protocol`](crate::protocol)'s calls, follows jobs
//! and keeps the workspace. Several workbenches can share one store.

mod catalog;
mod completion;
mod connections;
mod import;
mod jobs;
mod news;
mod results;
mod storage;
mod workspace;

use std::{cell::Cell, ops::Deref, rc::Rc};

use futures::FutureExt;
use serde_json::value::{RawValue, to_raw_value};

use crate::{Error, Millis, Result, port::Host, protocol::*, race::Signal};

/// One user's workbench. Clones are the same workbench.
#[derive(Clone)]
pub struct Workbench(Rc<Parts>);

#[doc(hidden)]
pub struct Parts {
    host: Host,
    post: Box<dyn Fn(String)>,
    vault: workspace::Vault,
    connections: connections::Connections,
    catalogs: catalog::Catalogs,
    followed: jobs::Followed,
    history: jobs::History,
    open_results: results::OpenResults,
    tasks: results::Tasks,
    is_open: Cell<bool>,
    opened: Signal,
}

impl Deref for Workbench {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

/// How the workbench answers one kind of call.
trait Answer: Call {
    async fn answer(self, bench: &Workbench) -> Result<Self::Reply>;
}

/// Routes a request to the answer for its name.
macro_rules! route {
    ($bench:expr, $request:expr; $($call:ident),* $(,)?) => {
        match $request.name {
            $($call::NAME => $bench.answer::<$call>($request.id, $request.call),)*
            name => $bench.reply($request.id, Err(Error::malformed(format!("there is no call {name}")))),
        }
    };
}

impl Workbench {
    /// A workbench that sends its replies and events, as [`Message`] text, to `post`.
    pub fn new(host: Host, post: impl Fn(String) + 'static) -> Self {
        Self(Rc::new(Parts {
            host,
            post: Box::new(post),
            vault: Default::default(),
            connections: Default::default(),
            catalogs: Default::default(),
            followed: Default::default(),
            history: Default::default(),
            open_results: Default::default(),
            tasks: Default::default(),
            is_open: Cell::new(false),
            opened: Signal::default(),
        }))
    }

    /// Starts on a request made by [`encode_request`]. Anything else has no id to answer to, and
    /// is ignored.
    pub fn handle(&self, request: &str) {
        let Ok(request) = serde_json::from_str::<Request<&RawValue>>(request) else { return };
        route!(self, request;
            Open, SaveTab, CloseTab, ExportWorkspace, ImportWorkspace,
            KeepClosedTabs, ListClosedTabs, ReopenTab,
            SaveConnection, RemoveConnection, TestConnection, WarmUp, SignIn, SignOut,
            Run, Cancel, GetJob, Recheck, Describe, PrepareRerun, Writes, Estimate, Wake,
            GetStatements, Complete, DescribeName,
            SearchHistory, DeleteJob, RestoreJobs, DeleteHistory, ListServerJobs, OpenJob,
            GetTree, FindTables, ListChildren, DescribeEntry, RefreshCatalog, PreviewTable,
            PinProject, SetBillingProject, ListActions, GetForm, PlanForm, ApplyForm,
            GetAccess, SetAccess,
            OpenResult, ReleaseResult, GetWindow, FetchRows, RetryRows, LoadRows, Inspect, CopyNode,
            SetView, HideFields, ListTimeZones, ProfileColumn, ListValues,
            PreviewFile, PreviewKeep, ListLocalTables,
            GetLocalStorage, DownloadDatabase, DeleteDatabase, DownloadJobFiles,
            PairColumns, Compare, DrawChart,
            Summarize, CopyCells, Export, CancelTask,
        );
    }

    fn answer<C: Answer>(&self, id: u32, call: &RawValue) {
        // serde's own message could quote a secret from the call.
        let call = serde_json::from_str::<C>(call.get()).map_err(|_| Error::malformed(C::NAME));
        self.spawn(async move |bench| {
            if C::NAME != Open::NAME {
                bench.until_open().await;
            }
            let reply =
                async { to_raw_value(&call?.answer(&bench).await?).map_err(Error::malformed) };
            bench.reply(id, reply.await);
        });
    }

    async fn until_open(&self) {
        self.opened.when(|| self.is_open.get().then_some(())).await;
    }

    fn reply(&self, id: u32, reply: Result<Box<RawValue>>) {
        (self.post)(Message::Reply(id, reply).encode());
    }

    fn emit(&self, event: Event) {
        (self.post)(Message::Event(event).encode());
    }

    fn spawn(&self, task: impl AsyncFnOnce(Workbench) + 'static) {
        let bench = self.clone();
        (self.host.spawn)(async move { task(bench).await }.boxed_local());
    }

    fn now(&self) -> Millis {
        self.host.platform.clock.now()
    }

    fn random(&self) -> u64 {
        self.host.platform.random.next_u64()
    }
}
