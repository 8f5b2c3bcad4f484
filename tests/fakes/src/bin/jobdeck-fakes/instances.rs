//! The named servers, on the system clock.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, UNIX_EPOCH};

use jobdeck_fakes::{Fake, Millis, Reply, Request, Response};

#[derive(Default)]
pub struct Instances(Mutex<HashMap<String, Instance>>);

#[derive(Clone)]
pub struct Instance(Arc<Mutex<Fake>>);

impl Instances {
    /// The server of that kind and name, which is made on first use.
    pub fn get(&self, kind: &str, name: &str) -> Option<Instance> {
        let make = match kind {
            "bigquery" => Fake::bigquery,
            "dremio" => Fake::dremio,
            "dremio-cloud" => Fake::dremio_cloud,
            "trino" => Fake::trino,
            _ => return None,
        };
        let mut all = self.0.lock().expect("nothing panics under this lock");
        let entry = all.entry(format!("{kind}/{name}"));
        Some(entry.or_insert_with(|| Instance(Arc::new(make().into()))).clone())
    }
}

impl Instance {
    pub fn fake(&self) -> MutexGuard<'_, Fake> {
        self.0.lock().expect("an earlier call to this server panicked")
    }

    /// Sees a call through. There is no response if the connection is to drop.
    pub async fn call(self, request: Request) -> Option<Response> {
        let mut reply = self.fake().handle(request, now());
        loop {
            match reply {
                Reply::Respond(response) => return Some(response),
                Reply::Drop => return None,
                Reply::Hold(held) => {
                    pause(held.until.saturating_sub(now())).await;
                    reply = self.fake().resume(held, now());
                }
            }
        }
    }
}

pub fn now() -> Millis {
    UNIX_EPOCH.elapsed().expect("the clock is past 1970").as_millis() as Millis
}

pub async fn pause(duration: Millis) {
    if duration > 0 {
        tokio::time::sleep(Duration::from_millis(duration)).await;
    }
}
