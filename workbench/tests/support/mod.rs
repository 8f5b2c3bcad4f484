//! A world on a virtual clock: fake servers, one store, and any number of pages.

mod clock;
pub mod database;
mod disk;
mod folder;
mod loads;
mod network;
mod page;
mod query_folder;
mod site;
pub mod tables;

use std::{cell::RefCell, rc::Rc, time::Duration};

use futures::{
    FutureExt,
    executor::{LocalPool, LocalSpawner},
    task::LocalSpawnExt,
};
use jobdeck_core::{
    Millis,
    connection::Connection,
    job::{Client, Success, Waited},
    port::{Clock, Platform, Random},
    result::{Results, cell_text},
};

pub use self::{
    clock::VirtualClock,
    disk::Disk,
    folder::Folder,
    loads::{Loaded, Recorder},
    network::*,
    page::Page,
    site::Site,
};

pub const HOUR: Duration = Duration::from_secs(3600);

pub struct World {
    pub clock: Rc<VirtualClock>,
    pub network: Rc<Network>,
    pub files: Rc<Folder>,
    pub site: Rc<Site>,
    pub disk: Rc<Disk>,
    pub query_folder: Rc<query_folder::Checkout>,
    pub platform: Platform,
    pub spawner: LocalSpawner,
    pool: RefCell<LocalPool>,
}

struct Seeded(RefCell<fastrand::Rng>);

impl Random for Seeded {
    fn next_u64(&self) -> u64 {
        self.0.borrow_mut().u64(..)
    }
}

impl World {
    pub fn new() -> Rc<Self> {
        Self::seeded(1)
    }

    pub fn seeded(seed: u64) -> Rc<Self> {
        let clock = Rc::new(VirtualClock::new());
        let network = Rc::new(Network::new(clock.clone()));
        let random = Rc::new(Seeded(fastrand::Rng::with_seed(seed).into()));
        let files = Rc::new(Folder::default());
        let platform = Platform {
            http: network.clone(),
            clock: clock.clone(),
            random,
            database: None,
            user_files: Some(files.clone()),
        };
        let pool = LocalPool::new();
        Rc::new(Self {
            disk: Rc::new(Disk::new(clock.clone())),
            clock,
            network,
            files,
            site: Rc::default(),
            query_folder: Rc::default(),
            platform,
            spawner: pool.spawner(),
            pool: pool.into(),
        })
    }

    pub fn now(&self) -> Millis {
        self.clock.now()
    }

    /// Runs everything, jumping the clock from timer to timer, until `look` finds something.
    pub fn until<T>(&self, mut look: impl FnMut() -> Option<T>) -> T {
        let give_up = self.now() + 30 * 24 * 3_600_000;
        loop {
            self.pool.borrow_mut().run_until_stalled();
            if let Some(found) = look() {
                return found;
            }
            assert!(self.clock.jump() && self.now() < give_up, "what was waited for never happens");
        }
    }

    pub fn run<T>(&self, future: impl Future<Output = T>) -> T {
        let mut future = std::pin::pin!(future);
        // The future borrows, so it is polled from here, again whenever it wakes itself.
        let woken = std::sync::Arc::new(clock::Flag::default());
        let waker = woken.clone().into();
        self.until(|| {
            loop {
                let poll = future.as_mut().poll(&mut std::task::Context::from_waker(&waker));
                self.pool.borrow_mut().run_until_stalled();
                match poll {
                    std::task::Poll::Ready(value) => return Some(value),
                    std::task::Poll::Pending if woken.take() => {}
                    std::task::Poll::Pending => return None,
                }
            }
        })
    }

    pub fn advance(&self, millis: u64) {
        self.run(self.clock.sleep(Duration::from_millis(millis)));
    }

    pub fn spawn(&self, task: impl Future + 'static) {
        self.spawner.spawn_local(task.map(drop)).unwrap();
    }

    pub fn client(&self, server: Server) -> Client {
        self.client_of(&server.connection())
    }

    pub fn client_of(&self, connection: &Connection) -> Client {
        Client::new(connection, &self.platform).unwrap()
    }

    /// The results of a query that is expected to succeed.
    pub fn results(&self, server: Server, sql: &str) -> Results {
        self.run(async {
            succeeded(self.client(server).query(sql, HOUR).await.unwrap()).results().await.unwrap()
        })
    }

    /// Every cell of every row as text, with NULL as `∅`.
    pub fn cells(&self, results: &Results) -> Vec<Vec<String>> {
        let batches: Vec<_> =
            self.run(futures::TryStreamExt::try_collect(results.stream(usize::MAX))).unwrap();
        let row = |batch: &arrow_array::RecordBatch, row| {
            let cells = results.columns().iter().zip(batch.columns());
            cells
                .map(|(column, array)| cell_text(column, array, row).unwrap_or("∅".into()))
                .collect()
        };
        batches.iter().flat_map(|batch| (0..batch.num_rows()).map(move |n| row(batch, n))).collect()
    }
}

#[track_caller]
pub fn succeeded(waited: Waited) -> Success {
    match waited {
        Waited::Succeeded(success) => success,
        Waited::Failed(problem) => panic!("failed: {problem:?}"),
        Waited::Canceled(reason) => panic!("canceled: {reason:?}"),
        Waited::Pending(handle) => panic!("still running: {handle:?}"),
    }
}
