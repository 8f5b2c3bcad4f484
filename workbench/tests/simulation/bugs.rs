//! Bugs planted between the workbench and its ports, to show that the rules can fail.

use std::{rc::Rc, time::Duration};

use async_trait::async_trait;
use futures::FutureExt;
use jobdeck_core::{Result, port::*};
use jobdeck_fakes::{Request, Response};
use jobdeck_workbench::host::{Collection, Host, Store, Write};
use serde_json::Value;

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
    StartsQueriesTwice,
    TakesStopForRollback,
    SwapsRows,
    TakesRowsForTheEnd,
    PollsPastTheEnd,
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
            Bug::SwallowsCancels if path.ends_with("/cancel") || request.method() == "DELETE" => {
                Response::default()
            }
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
            _ => {
                if let Ok(reply) = serde_json::from_slice(response.body()) {
                    self.mishandle_stream(&request, reply, &mut response).await?;
                }
            }
        }
        Ok(response)
    }
}

impl Planted {
    async fn mishandle_stream(
        &self,
        request: &Request,
        mut reply: Value,
        response: &mut Response,
    ) -> Result<(), NoReply> {
        let Self(bug, host) = self;
        let Platform { http, clock, .. } = host.platform.clone();
        match bug {
            Bug::StartsQueriesTwice if request.method() == "POST" => {
                let Some(link) = reply["nextUri"].as_str() else { return Ok(()) };
                let mut poll = Request::default();
                *poll.uri_mut() = link.replace("http:", "https:").parse().unwrap();
                http.send(poll).await?;
                *response = http.send(request.clone()).await?;
                return Ok(());
            }
            Bug::TakesStopForRollback if reply["error"].is_object() => {
                reply["error"]["errorName"] = "GENERIC_USER_ERROR".into();
            }
            Bug::SwapsRows if reply["data"][1].is_array() => {
                reply["data"].as_array_mut().unwrap().swap(0, 1);
            }
            Bug::TakesRowsForTheEnd if reply["data"].is_array() => reply["nextUri"] = Value::Null,
            Bug::PollsPastTheEnd if reply["stats"]["state"] == "FINISHED" => {
                let request = request.clone();
                let poll_on = async move {
                    loop {
                        clock.sleep(Duration::from_secs(50)).await;
                        _ = http.send(request.clone()).await;
                    }
                };
                (host.spawn)(poll_on.boxed_local());
            }
            _ => return Ok(()),
        }
        *response.body_mut() = reply.to_string().into();
        Ok(())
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
