//! A browser tab that can die at any await, and in which every port takes a little time.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    future::poll_fn,
    rc::Rc,
    task::Poll,
    time::Duration,
};

use async_trait::async_trait;
use futures::{FutureExt, channel::oneshot};
use jobdeck_core::{Millis, Result, connection::AuthSession, port::*};
use jobdeck_fakes::{Request, Response};
use jobdeck_workbench::{
    host::{Claim, Collection, Host, Peers, Store, Write},
    protocol::Open,
    record::JobRecord,
};

use super::{
    bugs::Bug,
    support::{Page, SITE, World},
};

pub struct Tab {
    pub page: Page,
    /// How many more times its tasks are polled. With none left, they never run again.
    pub fuse: Rc<Cell<u64>>,
    pub calls: Rc<RefCell<Vec<Sent>>>,
    /// The newest record that it was told of each job, by the job's number.
    pub shown: BTreeMap<usize, JobRecord>,
    /// What the browser keeps for the tab across a reload.
    pub sessions: Vec<(String, AuthSession)>,
    /// The call that opens it.
    pub opening: u32,
    /// When the user will get round to signing in.
    pub sign_in_at: Option<Millis>,
    /// The sign-in call that awaits its reply.
    pub signing_in: Option<u32>,
}

/// A request as the tab made it.
pub struct Sent {
    pub at: Millis,
    pub path: String,
    /// Its address and body, which are the same in a retry.
    pub identity: (String, Vec<u8>),
    /// When a `Retry-After` came, and when it ran out.
    pub told_to_wait: Option<(Millis, Millis)>,
}

impl Sent {
    pub fn submits(&self, sql: &str) -> bool {
        String::from_utf8_lossy(&self.identity.1).contains(sql)
    }
}

impl Tab {
    pub fn open(
        world: &Rc<World>,
        sessions: Vec<(String, AuthSession)>,
        memory_limit: Option<u64>,
        bug: Option<Bug>,
    ) -> Self {
        let (fuse, calls) = (Rc::new(Cell::new(u64::MAX)), Rc::<RefCell<_>>::default());
        let page = Page::new(world, |host| {
            let (spawn, fuse) = (host.spawn.clone(), fuse.clone());
            let news_ms = host.platform.random.next_u64() % 4;
            let ports =
                Rc::new(Ports { world: world.clone(), host, calls: calls.clone(), news_ms });
            let host = Host {
                query_folder: None,
                platform: Platform { http: ports.clone(), ..world.platform.clone() },
                store: ports.clone(),
                result_storage: ports.host.result_storage.clone(),
                peers: ports.clone(),
                files: ports.host.files.clone(),
                file_readers: ports.host.file_readers.clone(),
                spawn: Rc::new(move |mut task| {
                    let fuse = fuse.clone();
                    let mortal = poll_fn(move |context| {
                        let Some(left) = fuse.get().checked_sub(1) else { return Poll::Pending };
                        fuse.set(left);
                        task.poll_unpin(context)
                    });
                    spawn(mortal.boxed_local());
                }),
            };
            bug.into_iter().fold(host, |host, bug| bug.plant(host))
        });
        if let Some(bytes) = memory_limit {
            page.bench.set_memory_limit(bytes);
        }
        let opening = page.send(Open { site: SITE.into(), sessions: sessions.clone() });
        let shown = BTreeMap::new();
        Self { page, fuse, calls, shown, sessions, opening, sign_in_at: None, signing_in: None }
    }

    pub fn is_dead(&self) -> bool {
        self.fuse.get() == 0
    }
}

struct Ports {
    world: Rc<World>,
    host: Host,
    calls: Rc<RefCell<Vec<Sent>>>,
    /// How long news takes to reach other tabs. It is fixed, since a channel keeps its order.
    news_ms: u64,
}

impl Ports {
    /// Does `work` between two pauses, in either of which the tab may die.
    async fn slowly<T>(&self, work: impl Future<Output = T>) -> T {
        let Platform { clock, random, .. } = &self.host.platform;
        let pause = || clock.sleep(Duration::from_millis(random.next_u64() % 4));
        pause().await;
        let value = work.await;
        pause().await;
        value
    }
}

#[async_trait(?Send)]
impl Http for Ports {
    async fn send(&self, request: Request) -> Result<Response, NoReply> {
        let index = self.calls.borrow().len();
        self.calls.borrow_mut().push(Sent {
            at: self.world.now(),
            path: request.uri().path().into(),
            identity: (request.uri().to_string(), request.body().clone()),
            told_to_wait: None,
        });
        // A request that has left reaches the server even if its tab dies.
        let (http, (sender, reply)) = (self.host.platform.http.clone(), oneshot::channel());
        self.world.spawn(async move { sender.send(http.send(request).await) });
        let response = reply.await.unwrap()?;
        if let Some(seconds) = response.headers().get(http::header::RETRY_AFTER) {
            let (now, seconds) = (self.world.now(), seconds.to_str().unwrap().parse::<Millis>());
            self.calls.borrow_mut()[index].told_to_wait =
                Some((now, now + 1000 * seconds.unwrap()));
        }
        Ok(response)
    }
}

#[async_trait(?Send)]
impl Store for Ports {
    async fn get(&self, collection: Collection, key: &str) -> Result<Option<String>> {
        self.slowly(self.host.store.get(collection, key)).await
    }

    async fn scan(
        &self,
        collection: Collection,
        after: Option<&str>,
        limit: u32,
    ) -> Result<Vec<(String, String)>> {
        self.slowly(self.host.store.scan(collection, after, limit)).await
    }

    async fn commit(&self, writes: Vec<Write>) -> Result<()> {
        self.slowly(self.host.store.commit(writes)).await
    }
}

#[async_trait(?Send)]
impl Peers for Ports {
    async fn claim(&self, name: &str) -> Claim {
        self.slowly(self.host.peers.claim(name)).await
    }

    fn announce(&self, message: &str) {
        let (peers, message) = (self.host.peers.clone(), message.to_owned());
        let delay = self.world.clock.sleep(Duration::from_millis(self.news_ms));
        self.world.spawn(delay.map(move |()| peers.announce(&message)));
    }
}
