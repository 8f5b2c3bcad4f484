//! The fake servers, reached by host name.

use std::{
    cell::{Cell, RefCell, RefMut},
    collections::BTreeMap,
    rc::Rc,
    time::Duration,
};

use async_trait::async_trait;
use jobdeck_core::{
    connection::Connection,
    port::{Clock, Http, NoReply},
};
use jobdeck_fakes::{Effect, Fake, Fault, JobReport, Logged, Reply, Request, Response};
use serde_json::json;

use super::{VirtualClock, World};

pub const SITE: &str = "https://site.test/app/";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Server {
    BigQuery,
    Dremio,
    DremioCloud,
    Trino,
}

impl Server {
    /// Those whose jobs outlive a page, and whose rows can be read in any order.
    pub const ALL: [Self; 3] = [Self::BigQuery, Self::Dremio, Self::DremioCloud];

    /// The name of its connection.
    pub fn name(self) -> String {
        format!("{self:?}")
    }

    pub fn url(self) -> String {
        format!("https://{}.test", self.name().to_lowercase())
    }

    pub fn connection(self) -> Connection {
        let (engine, has_project) = match self {
            Self::BigQuery => ("bigquery", true),
            Self::Dremio => ("dremio", false),
            Self::DremioCloud => ("dremio", true),
            Self::Trino => ("trino", false),
        };
        let connection = Connection::new(&self.name(), engine).with("url", &self.url());
        if has_project { connection.with("project", "p1") } else { connection }
    }

    /// The pattern of its submit call.
    pub fn submit(self) -> &'static str {
        match self {
            Self::BigQuery => "POST /jobs",
            Self::Dremio | Self::DremioCloud => "POST /sql",
            Self::Trino => "POST /statement",
        }
    }

    /// The pattern of the call that gives rows.
    pub fn pages(self) -> &'static str {
        match self {
            Self::BigQuery => "GET /queries/*",
            Self::Dremio | Self::DremioCloud => "GET /results",
            Self::Trino => "GET /executing/*/*/*",
        }
    }
}

pub struct Network {
    clock: Rc<VirtualClock>,
    fakes: [RefCell<Fake>; 4],
    /// The site's `config.json`, at first with one connection for each resumable server and no sign-in.
    pub config: RefCell<String>,
    /// The site's other files, by their addresses below it.
    pub files: RefCell<BTreeMap<String, String>>,
    pub offline: Cell<bool>,
}

impl Network {
    pub fn new(clock: Rc<VirtualClock>) -> Self {
        let fakes = [Fake::bigquery(), Fake::dremio(), Fake::dremio_cloud(), Fake::trino()]
            .map(RefCell::new);
        Self {
            clock,
            fakes,
            config: config("none").into(),
            files: RefCell::default(),
            offline: Cell::new(false),
        }
    }
}

/// A `config.json` with a connection for each resumable server, all of which sign in by `auth`.
pub fn config(auth: &str) -> String {
    config_of(&Server::ALL, auth)
}

pub fn config_of(servers: &[Server], auth: &str) -> String {
    let entries = servers.iter().map(|server| {
        let connection = server.connection();
        let mut entry = json!(connection.settings);
        (entry["name"], entry["engine"], entry["auth"]) =
            (json!(connection.name), json!(connection.engine), json!(auth));
        entry
    });
    json!({ "connections": entries.collect::<Vec<_>>() }).to_string()
}

#[async_trait(?Send)]
impl Http for Network {
    async fn send(&self, request: Request) -> Result<Response, NoReply> {
        let url = request.uri().to_string();
        if self.offline.get() {
            return Err(NoReply::Unreachable);
        }
        if url == format!("{SITE}config.json") {
            return Ok(Response::new(self.config.borrow().clone().into()));
        }
        if let Some(file) =
            url.strip_prefix(SITE).and_then(|it| self.files.borrow().get(it).cloned())
        {
            return Ok(Response::new(file.into()));
        }
        let mut servers = Server::ALL.into_iter().chain([Server::Trino]);
        let server = servers.find(|server| url.starts_with(&(server.url() + "/")));
        let fake = &self.fakes[server.ok_or(NoReply::Unreachable)? as usize];
        let now = || self.clock.now() as u64;
        let mut reply = fake.borrow_mut().handle(request, now());
        loop {
            match reply {
                Reply::Respond(response) if !self.offline.get() => return Ok(response),
                Reply::Respond(_) | Reply::Drop => return Err(NoReply::Unreachable),
                Reply::Hold(held) => {
                    self.clock.sleep(Duration::from_millis(held.until.saturating_sub(now()))).await;
                    reply = fake.borrow_mut().resume(held, now());
                }
            }
        }
    }
}

impl World {
    pub fn fake(&self, server: Server) -> RefMut<'_, Fake> {
        self.network.fakes[server as usize].borrow_mut()
    }

    /// Makes the next `times` calls that match `pattern` go wrong.
    pub fn fault(&self, server: Server, pattern: &str, times: u32, effect: Effect) {
        self.fake(server).add_fault(Fault::new(effect).on(pattern).times(times));
    }

    /// The calls so far that match `pattern`.
    pub fn calls(&self, server: Server, pattern: &str) -> Vec<Logged> {
        self.fake(server).log().iter().filter(|call| call.is(pattern)).cloned().collect()
    }

    /// The server's own account of its jobs.
    pub fn jobs(&self, server: Server) -> Vec<JobReport> {
        self.fake(server).jobs(self.now() as u64)
    }
}
