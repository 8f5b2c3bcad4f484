//! A browser tab: a workbench, driven through the same messages that the page sends.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use futures::future::{AbortHandle, abortable};
use jobdeck_core::{
    Result,
    connection::{AuthSession, Connection, Credential, Secret},
    job::JobSpec,
};
use jobdeck_workbench::{
    Workbench,
    host::{Host, ResultStorage},
    id::JobKey,
    protocol::*,
    record::JobRecord,
};
use serde_json::value::RawValue;

use super::{SITE, Server, World, site::Peer};

/// Dropping it kills its tasks wherever they are, as closing a browser tab does.
pub struct Page {
    world: Rc<World>,
    server: jobdeck_workbench::Server,
    pub bench: Rc<Workbench>,
    index: usize,
    next_id: Cell<u32>,
    tasks: Rc<RefCell<Vec<AbortHandle>>>,
    pub inbox: Rc<RefCell<Inbox>>,
}

#[derive(Default)]
pub struct Inbox {
    replies: BTreeMap<u32, Result<Box<RawValue>>>,
    pub events: Vec<Event>,
}

impl World {
    /// A page that has been opened.
    pub fn page(self: &Rc<Self>) -> Page {
        let page = Page::new(self, |host| host);
        page.open(Vec::new());
        page
    }
}

impl Page {
    /// A page that has been opened, and has nowhere to store results.
    pub fn without_result_storage(world: &Rc<World>) -> Self {
        let page = Self::new(world, |host| Host { result_storage: None, ..host });
        page.open(Vec::new());
        page
    }

    /// A page that is yet to be opened, on a host that `adapt` may change.
    pub fn new(world: &Rc<World>, adapt: impl FnOnce(Host) -> Host) -> Self {
        let (site, index) = (world.site.clone(), world.site.listeners.borrow().len());
        let (tasks, inbox) = (Rc::<RefCell<Vec<_>>>::default(), Rc::<RefCell<Inbox>>::default());
        let (spawning_world, spawned, received) = (world.clone(), tasks.clone(), inbox.clone());
        let host = Host {
            file_readers: Rc::new(world.platform.clone()),
            platform: world.platform.clone(),
            store: site.clone(),
            result_storage: Some(ResultStorage {
                index: world.disk.clone(),
                files: world.disk.clone(),
            }),
            query_folder: Some(world.query_folder.clone()),
            peers: Rc::new(Peer { site: site.clone(), index }),
            files: site.clone(),
            spawn: Rc::new(move |task| {
                let (task, handle) = abortable(task);
                spawned.borrow_mut().push(handle);
                spawning_world.spawn(task);
            }),
        };
        let server =
            jobdeck_workbench::Server::new(adapt(host), move |text| {
                match Message::decode(&text).unwrap() {
                    Message::Reply(id, reply) => {
                        _ = received.borrow_mut().replies.insert(id, reply)
                    }
                    Message::Event(event) => received.borrow_mut().events.push(event),
                }
            });
        let bench = server.workbench.clone();
        site.listeners.borrow_mut().push(Some(bench.clone()));
        Self { world: world.clone(), server, bench, index, next_id: Cell::new(0), tasks, inbox }
    }

    pub fn open(&self, sessions: Vec<(String, AuthSession)>) -> Workspace {
        self.call(Open { site: SITE.into(), sessions }).unwrap()
    }

    /// Sends a call, and gives the id under which [`reply`](Self::reply) finds its answer.
    pub fn send<C: Call>(&self, call: C) -> u32 {
        let id = self.next_id.replace(self.next_id.get() + 1);
        self.server.handle(&encode_request(id, &call));
        id
    }

    pub fn reply<C: Call>(&self, id: u32) -> Option<Result<C::Reply>> {
        let reply = self.inbox.borrow_mut().replies.remove(&id)?;
        Some(reply.and_then(|reply| decode_reply::<C>(&reply)))
    }

    /// Runs the world until the call is answered.
    pub fn call<C: Call>(&self, call: C) -> Result<C::Reply> {
        let id = self.send(call);
        self.world.until(|| self.reply::<C>(id))
    }

    pub fn run(&self, server: Server, sql: &str) -> JobKey {
        self.call(Run { connection: server.name(), spec: JobSpec::query(sql) }).unwrap().key
    }

    /// Adds a connection of the user's own, and gives it with its id.
    pub fn add_connection(&self, connection: Connection) -> Connection {
        let id = self.call(AddConnection { connection: connection.clone() }).unwrap();
        Connection { id, ..connection }
    }

    pub fn job(&self, job: &JobKey) -> JobRecord {
        self.call(GetJob { job: job.clone() }).unwrap().expect("the job is in the history")
    }

    /// Runs the world until the latest event about `job` is as `wanted`.
    pub fn until(&self, job: &JobKey, wanted: impl Fn(&JobRecord) -> bool) -> JobRecord {
        let latest = || {
            self.inbox.borrow().events.iter().rev().find_map(|event| match event {
                Event::Job(record) if record.key == *job => Some((**record).clone()),
                _ => None,
            })
        };
        self.world.until(|| latest().filter(&wanted))
    }

    /// Runs the world until `job` has ended and nothing more is being asked about it.
    pub fn ended(&self, job: &JobKey) -> JobRecord {
        self.until(job, |record| record.state().has_ended());
        self.world.advance(60_000);
        self.job(job)
    }

    /// The workspace file, with `tabs` on screen.
    pub fn export_workspace(&self, tabs: Vec<EditorTab>) -> String {
        let address = self.call(ExportWorkspace { tabs }).unwrap();
        String::from_utf8(self.world.site.file(&address)).unwrap()
    }

    pub fn import_workspace(&self, file: impl Into<Vec<u8>>) -> Result<Imported> {
        self.call(ImportWorkspace { file: self.world.files.add("workspace.json", file) })
    }

    /// Makes the server take `token`, and signs in with it.
    pub fn sign_in(&self, server: Server, token: &str) -> (String, AuthSession) {
        self.world.fake(server).add_token(token, u64::MAX);
        let credential = Credential::Token(Secret::new(token));
        (server.name(), self.call(SignIn { connection: server.name(), credential }).unwrap())
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        self.world.site.listeners.borrow_mut()[self.index] = None;
        self.tasks.take().iter().for_each(AbortHandle::abort);
        self.world.site.release_locks_of(self.index);
    }
}
