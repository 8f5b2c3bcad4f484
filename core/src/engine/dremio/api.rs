//! The REST calls that we make, on Software or Cloud, each inside its request budget.

use std::{cell::RefCell, collections::BTreeMap};

use http::Method;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{status, wire::*};
use crate::{
    Error, Result,
    connection::{Auth, Secret},
    data::decode::parse,
    engine::{
        Setup,
        budget::Budget,
        transport::{Transport, escaped},
    },
};

pub(super) const LIST_PAGE: u64 = 100;
const UI_CALL_RETRIES: u32 = 3;
const LISTING: &str = "/apiv2/jobs-listing/v1.0";

pub(super) struct Api {
    pub transport: Transport,
    /// Present on Cloud.
    pub project: Option<String>,
    /// How often an optional call has failed in a row, by its path.
    failed_ui_calls: RefCell<BTreeMap<String, u32>>,
    base: String,
    statuses: Budget,
    pages: Budget,
    others: Budget,
}

impl Api {
    pub(super) fn new(setup: &Setup) -> Result<Self> {
        let project = setup.connection.setting("project");
        let transport =
            Transport::new(setup, project.map(|_| "https://api.dremio.cloud"), status::explain)?;
        let console = transport.root.split('/').nth(2).and_then(|host| host.strip_prefix("app."));
        if let Some(domain) = console.filter(|domain| domain.ends_with("dremio.cloud")) {
            return Err(setup.invalid(
                "url",
                &format!("is Dremio Cloud's console; its API is at https://api.{domain}"),
            ));
        }
        if project.is_some() && setup.connection.auth == Auth::Password {
            return Err(
                setup.invalid("auth", "cannot be password on Dremio Cloud, which takes a token")
            );
        }
        // In a minute Cloud allows one address 100 status calls, 1,000 result calls, 100 cancels
        // and 1,200 calls in all. Software has no limits, so ours only keep many jobs polite.
        let (base, budgets) = match project {
            Some(project) => {
                (format!("/v0/projects/{}", escaped(project)), [(20, 70), (450, 500), (30, 60)])
            }
            None => ("/api/v3".into(), [(60, 1200), (2000, 60_000), (200, 6000)]),
        };
        let [statuses, pages, others] =
            budgets.map(|(burst, rate)| Budget::new(&setup.platform.clock, burst, rate));
        let (project, failed_ui_calls) = (project.map(String::from), RefCell::default());
        Ok(Self { transport, project, failed_ui_calls, base, statuses, pages, others })
    }

    pub(super) async fn wait_for_turn(&self) {
        self.others.spend().await;
        self.transport.wait_out_throttle().await;
    }

    /// Comes after [`wait_for_turn`](Self::wait_for_turn).
    pub(super) async fn submit(&self, body: &impl serde::Serialize) -> Result<String> {
        let reply: Submitted =
            parse(&self.transport.post(&format!("{}/sql", self.base), body).await?)?;
        reply.id.ok_or_else(|| Error::malformed("the job has no id"))
    }

    pub(super) async fn status(&self, id: &str) -> Result<JobStatus> {
        self.statuses.spend().await;
        parse(&self.transport.get(&self.job_path(id)).await?)
    }

    pub(super) async fn cancel(&self, id: &str) -> Result<()> {
        self.others.spend().await;
        self.transport
            .call(Method::POST, &format!("{}/cancel", self.job_path(id)))
            .send()
            .await
            .map(drop)
    }

    pub(super) async fn results(&self, id: &str, offset: u64, limit: u64) -> Result<Vec<u8>> {
        self.pages.spend().await;
        self.transport
            .get(&format!("{}/results?offset={offset}&limit={limit}", self.job_path(id)))
            .await
    }

    /// A resource below the API's base, such as `/catalog`.
    pub(super) async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.others.spend().await;
        parse(&self.transport.get(&format!("{}{path}", self.base)).await?)
    }

    /// A page of the listing that serves Dremio's own UI, which only Software is known to have.
    pub(super) async fn jobs(&self, offset: u64) -> Result<JobListing> {
        if self.project.is_some() {
            return Err(Error::Invalid("Dremio Cloud has no list of jobs in its API.".into()));
        }
        parse(&self.transport.get(&listing(offset)).await?)
    }

    /// The latest jobs that came through the REST API.
    pub(super) async fn rest_jobs(&self) -> Result<Vec<ListedJob>> {
        let path = format!("{}&filter={}", listing(0), escaped("qt==REST"));
        Ok(self.undocumented::<JobListing>(&path).await?.jobs.unwrap_or_default())
    }

    pub(super) async fn origin(&self, id: &str) -> Result<JobOrigin> {
        let path = format!("{LISTING}/{}/jobDetails?detailLevel=1", escaped(id));
        self.optional_ui_call(&path).await
    }

    pub(super) async fn summary(&self, id: &str) -> Result<JobSummary> {
        self.optional_ui_call(&format!("/apiv2/job/{}/summary", escaped(id))).await
    }

    /// What Software tells its own UI. That is undocumented, so we must be able to do without. A
    /// passing fault is an error, so that it is tried again, until it has proved to last.
    async fn optional_ui_call<T: DeserializeOwned + Default>(&self, path: &str) -> Result<T> {
        if self.project.is_some() {
            return Ok(T::default());
        }
        let reply = self.undocumented(path).await;
        let failures = self.failed_ui_calls.borrow_mut().remove(path).unwrap_or(0);
        match reply {
            // A proxy does not pass the call on.
            Err(Error::Blocked { .. } | Error::HtmlReply { status: 200, .. }) => Ok(T::default()),
            Err(error) if error.is_transient() && failures < UI_CALL_RETRIES => {
                self.failed_ui_calls.borrow_mut().insert(path.into(), failures + 1);
                Err(error)
            }
            reply => Ok(reply.unwrap_or_default()),
        }
    }

    async fn undocumented<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        parse(self.transport.call(Method::GET, path).keeping_session().send().await?.body())
    }

    pub(super) async fn log_in(&self, user: &str, password: &Secret) -> Result<Secret> {
        let body = json!({"userName": user, "password": password.expose()});
        let call = self.transport.call(Method::POST, "/apiv2/login").json(&body).unsigned();
        let login: Login = parse(call.send().await?.body())?;
        login.token.map(Secret::new).ok_or_else(|| Error::malformed("the sign-in has no token"))
    }

    fn job_path(&self, id: &str) -> String {
        format!("{}/job/{}", self.base, escaped(id))
    }
}

fn listing(offset: u64) -> String {
    format!("{LISTING}?sort=st&order=DESCENDING&offset={offset}&limit={LIST_PAGE}")
}
