//! Bugs planted between the workbench and its ports, to show that the rules can fail.

use std::rc::Rc;

use async_trait::async_trait;
use jobdeck_core::{Result, port::*};
use jobdeck_fakes::{Request, Response};
use jobdeck_workbench::host::{Collection, Host, Store, Write};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bug {
    ResendsLostSubmits,
    StoresNoActiveJobs,
    TakesFailureForSuccess,
    SwallowsCancels,
    DropsARow,
    PollsTwice,
    IgnoresRetryAfter,
    SeesNoMarks,
    StoresAllAsSent,
}

struct Planted(Bug, Host);

impl Bug {
    pub fn plant(self, host: Host) -> Host {
        let planted = Rc::new(Planted(self, host.clone()));
        Host {
            platform: Platform { http: planted.clone(), ..host.platform },
            store: planted,
            ..host
        }
    }
}

#[async_trait(?Send)]
impl Http for Planted {
    async fn send(&self, request: Request) -> Result<Response, NoReply> {
        let Self(bug, host) = self;
        let send = || host.platform.http.send(request.clone());
        let path = request.uri().path();
        let mut response = match bug {
            Bug::SwallowsCancels if path.ends_with("/cancel") => Response::default(),
            Bug::PollsTwice if request.method() == "GET" => futures::join!(send(), send()).0?,
            _ => match send().await {
                Err(_) if *bug == Bug::ResendsLostSubmits && path.ends_with("/sql") => {
                    send().await?
                }
                reply => reply?,
            },
        };
        let body = String::from_utf8_lossy(response.body());
        match bug {
            Bug::TakesFailureForSuccess => {
                *response.body_mut() = body.replace("FAILED", "COMPLETED").into();
            }
            Bug::DropsARow => {
                *response.body_mut() =
                    body.replace(r#"{"f":[{"v":"1"},{"v":"row 1"}]},"#, "").into();
            }
            Bug::SeesNoMarks => *response.body_mut() = body.replace("/* jobdeck_", "/* ").into(),
            Bug::IgnoresRetryAfter => _ = response.headers_mut().remove(http::header::RETRY_AFTER),
            _ => {}
        }
        Ok(response)
    }
}

#[async_trait(?Send)]
impl Store for Planted {
    async fn get(&self, collection: Collection, key: &str) -> Result<Option<String>> {
        self.1.store.get(collection, key).await
    }

    async fn scan(
        &self,
        collection: Collection,
        after: Option<&str>,
        limit: u32,
    ) -> Result<Vec<(String, String)>> {
        self.1.store.scan(collection, after, limit).await
    }

    async fn commit(&self, mut writes: Vec<Write>) -> Result<()> {
        writes.retain(|write| {
            (self.0, write.collection) != (Bug::StoresNoActiveJobs, Collection::Active)
        });
        if self.0 == Bug::StoresAllAsSent {
            for value in writes.iter_mut().filter_map(|write| write.value.as_mut()) {
                *value = value.replace(r#""submission":"unsent""#, r#""submission":"sent""#);
            }
        }
        self.1.store.commit(writes).await
    }
}
