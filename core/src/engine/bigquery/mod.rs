//! BigQuery, through its REST API v2.

mod access;
mod admin;
mod api;
mod catalog;
mod configuration;
mod cost;
mod csv_header;
mod datasets;
mod models;
mod parameters;
mod plan;
mod routines;
mod rows;
mod schema;
mod script;
mod session;
mod settings;
mod status;
mod transfers;
mod upload;
mod wire;

use std::{pin::pin, rc::Rc, time::Duration};

use async_trait::async_trait;
use futures::{future::join_all, join};

use self::{
    api::Api,
    settings::info,
    status::as_job_failure,
    upload::{Load, Uploads},
    wire::{Int64, QueryReply},
};
use super::{transport::unless_missing, *};
use crate::{
    Error, Millis, Refusal, Result,
    catalog::{Description, EntryPage},
    data::decode::parse,
    model::*,
    port::Clock,
    result::{Page, PageRequest, Paging},
    sql::Dialect,
    sync::until,
};

pub(super) const DRIVER: Driver = Driver { info, open };

const PAGING: Paging = Paging { first_rows: 200, max_rows: 100_000, parallel: 6 };
/// Each poll is held for its whole interval, so this only sets how often progress is read.
const POLL_SCHEDULE: PollSchedule = PollSchedule {
    shortest: Duration::from_secs(1),
    at_one_second: Duration::from_secs(2),
    longest: Duration::from_secs(10),
};

struct BigQuery {
    api: Api,
    clock: Rc<dyn Clock>,
    cost_guard: CostGuard,
    job_options: settings::JobOptions,
    uploads: Uploads,
}

fn open(setup: Setup) -> Result<Rc<dyn Engine>> {
    settings::check_drive_scope(&setup)?;
    Ok(Rc::new(BigQuery {
        api: Api::new(&setup)?,
        clock: setup.platform.clock.clone(),
        cost_guard: settings::cost_guard(&setup)?,
        job_options: settings::JobOptions::new(&setup)?,
        uploads: Uploads::new(setup.platform),
    }))
}

#[async_trait(?Send)]
impl Engine for BigQuery {
    fn config(&self) -> EngineConfig {
        EngineConfig {
            capabilities: Capabilities {
                finds_jobs: true,
                session: SessionCapabilities {
                    time_zone: true,
                    server_session: true,
                    ..SessionCapabilities::NONE
                },
                own_job_ids: true,
                lists_jobs: true,
                lists_all_users: true,
                estimates_plans: false,
                analyzes_plans: true,
                has_projects: true,
                has_free_columns: true,
                offers_samples: false,
                runs_scripts: true,
                binds_parameters: true,
                dialect: Dialect::GoogleSql,
            },
            poll_schedule: POLL_SCHEDULE,
            rows: RowDelivery::ByRange(PAGING),
            cost_guard: Some(self.cost_guard),
            project: Some(self.api.project.clone()),
            server: Some(self.api.transport.root.clone()),
        }
    }

    /// Always by jobs.insert. jobs.query would save a request, but takes no job id, so repeating it
    /// after a lost reply can bill a read twice.
    async fn submit(&self, id: &str, spec: &JobSpec) -> Result<JobUpdate> {
        session::check(spec)?;
        let configuration = self.configuration(spec)?;
        let inserted = match self.load(id, spec)? {
            Some(load) => self.uploads.finish(&load).await,
            None => {
                let configuration = self.api.with_columns(configuration).await;
                self.api.insert(Some(id), session::location(&spec.state), configuration).await
            }
        };
        match inserted {
            Err(Error::Refused(conflict)) if conflict.status == 409 => {
                self.adopt(id, conflict).await
            }
            Ok(job) => job.update(),
            Err(error) => Err(session::explain_refusal(as_job_failure(error), &spec.state)),
        }
    }

    async fn poll(&self, handle: &JobHandle, long_poll: Duration) -> Result<JobUpdate> {
        let (mut fault, mut job) = (None, None);
        if handle.kind == JobKind::Query && !long_poll.is_zero() {
            let mut held = pin!(self.api.results(handle, 0..PAGING.first_rows, long_poll, false));
            let body = match until(self.clock.sleep(long_poll), &mut held).await {
                Some(body) => body,
                // Progress is read while the reply travels, so that the next poll can follow at once.
                None => join!(held, async { job = Some(self.api.job_with_total(handle).await) }).0,
            };
            match body.and_then(|body| Ok((parse::<QueryReply>(&body)?, body))) {
                Ok((reply, body)) if reply.job_complete => {
                    return self.update_with_rows(handle, reply, &body).await;
                }
                Ok(_) => {}
                Err(error @ (Error::Refused(_) | Error::Malformed(_))) => fault = Some(error),
                Err(error) => return Err(error),
            }
        }
        // Only the job itself tells its progress, and whether an error was the call's or its own.
        let job = match job {
            Some(job) => job,
            None => self.api.job_with_total(handle).await,
        }?;
        let update = job.update()?;
        if job.is_script_over_cap() && !update.status.state.has_ended() {
            // If this fails, the next poll tries again.
            _ = self.api.cancel(handle).await;
        }
        match fault {
            Some(fault) if fault.is_transient() && !update.status.state.has_ended() => Err(fault),
            _ => Ok(update),
        }
    }

    async fn cancel(&self, handle: &JobHandle) -> Result<()> {
        self.api.cancel(handle).await
    }

    async fn page(&self, handle: &JobHandle, request: PageRequest<'_>) -> Result<Page> {
        if handle.kind != JobKind::Query {
            return Ok(Page::no_table());
        }
        let fetch = async |iso_timestamps| {
            let rows = request.offset..request.offset + request.limit;
            let body = unless_missing(
                self.api.results(handle, rows, POLL_SCHEDULE.longest, iso_timestamps).await,
            )?;
            body.ok_or_else(|| Error::ResultsGone("BigQuery keeps them for about 24 hours".into()))
        };
        if let Some(columns) = request.columns {
            return page(columns.clone(), &fetch(schema::has_picoseconds(columns)).await?, None);
        }
        let mut body = fetch(false).await?;
        let (columns, total_rows) = shape(&self.only_results(handle, parse(&body)?).await?)?;
        if schema::has_picoseconds(&columns) {
            body = fetch(true).await?;
        }
        page(columns, &body, Some(total_rows))
    }

    async fn describe(&self, handle: &JobHandle) -> Result<JobDetails> {
        self.api.job_with_total(handle).await?.details()
    }

    async fn check(&self) -> Result<()> {
        self.estimate(&JobSpec::query("SELECT 1")).await.map(drop)
    }

    async fn account(&self) -> Result<Option<String>> {
        let job = self.api.dry_run(&JobSpec::query("SELECT 1")).await?;
        Ok(job.other.get("user_email").and_then(|email| email.as_str()).map(String::from))
    }

    fn parts(&self) -> Parts<'_> {
        Parts {
            throttle: Some(self),
            session_tracker: Some(self),
            job_directory: Some(self),
            job_inspector: Some(self),
            explainer: Some(self),
            uploader: Some(self),
            catalog: Some(self),
            catalog_admin: Some(&self.api),
            ..Parts::default()
        }
    }
}

#[async_trait(?Send)]
impl Throttle for BigQuery {
    async fn wait_for_turn(&self) {
        self.api.transport.wait_out_throttle().await;
    }

    fn is_throttled(&self) -> bool {
        self.api.transport.throttled_for().is_some()
    }
}

#[async_trait(?Send)]
impl JobDirectory for BigQuery {
    async fn find(&self, id: &str, since: Option<Millis>) -> Result<Option<JobDetails>> {
        let Some(job) = self.api.find(id, since).await? else { return Ok(None) };
        let mut details = self.api.with_total(job).await.details()?;
        if let Some(spec) = &mut details.spec
            && details.handle.project.as_ref() != Some(&self.api.project)
        {
            spec.keep_project_of(&details.handle);
        }
        Ok(Some(details))
    }

    async fn list(&self, all_users: bool, page: Option<&str>) -> Result<ServerJobs> {
        let list = self
            .api
            .list(None, &format!("projection=full&maxResults=100&allUsers={all_users}"), page)
            .await?;
        let totaled = list.jobs.into_iter().flatten().map(|job| self.api.with_total(job));
        let jobs = join_all(totaled).await.iter().map(wire::Job::listed).collect();
        Ok(ServerJobs { jobs, next: list.next_page_token })
    }

    async fn statements(&self, script: &JobHandle) -> Result<ScriptJobs> {
        self.api.statements(script).await
    }
}

#[async_trait(?Send)]
impl JobInspector for BigQuery {
    async fn estimate(&self, spec: &JobSpec) -> Result<(u64, Accuracy)> {
        self.api.estimate(spec).await
    }

    async fn check_cost(&self, spec: &JobSpec) -> Result<()> {
        // Nobody is to confirm the cost of a script that would then be refused.
        session::check(spec)?;
        self.api.check_script_cost(spec, self.byte_cap(spec)).await
    }

    fn settings_write(&self, spec: &JobSpec) -> bool {
        configuration::writes(spec)
    }
}

#[async_trait(?Send)]
impl Uploader for BigQuery {
    async fn upload_part(&self, id: &str, spec: &JobSpec) -> Result<Option<u64>> {
        let Some(load) = self.load(id, spec)? else { return Ok(None) };
        self.uploads.advance(&load).await
    }
}

#[async_trait(?Send)]
impl CatalogReader for BigQuery {
    async fn children(&self, path: &[String], page: Option<&str>) -> Result<EntryPage> {
        self.api.children(path, page).await
    }

    async fn describe_entry(&self, path: &[String]) -> Result<Description> {
        self.api.describe_entry(path).await
    }

    fn home(&self) -> Vec<String> {
        vec![self.api.project.clone()]
    }

    async fn preview(&self, path: &[String], limit: u64) -> Result<Page> {
        self.api.preview(path, limit).await
    }
}

impl BigQuery {
    fn byte_cap(&self, spec: &JobSpec) -> u64 {
        self.cost_guard.byte_cap(spec).clamp(1, i64::MAX as u64)
    }

    fn configuration(&self, spec: &JobSpec) -> Result<wire::Object> {
        let mut configuration = configuration::from_spec(spec, Some(self.byte_cap(spec)))?;
        self.job_options.apply(&mut configuration);
        Ok(configuration)
    }

    /// The job and its file, if it has one.
    fn load<'a>(&'a self, id: &'a str, spec: &'a JobSpec) -> Result<Option<Load<'a>>> {
        let Some(file) = &spec.upload else { return Ok(None) };
        let configuration = self.configuration(spec)?;
        Ok(Some(Load { api: &self.api, id, configuration, file }))
    }

    /// `reply` without the schema of a table or view that the statement made. That looks like a
    /// result without rows, and only the job tells them apart.
    async fn only_results(&self, handle: &JobHandle, mut reply: QueryReply) -> Result<QueryReply> {
        let is_empty = reply.total_rows.is_none_or(|rows| rows.count() == 0);
        if is_empty && reply.schema.is_some() && reply.num_dml_affected_rows.is_none() {
            let statement = self.api.job(handle).await?.stats().query_type;
            if !matches!(statement.as_deref(), None | Some("SELECT" | "SCRIPT" | "CALL")) {
                reply.schema = None;
                reply.total_rows = None;
            }
        }
        Ok(reply)
    }

    /// The news in a reply, with its rows if they can be used. If not, `page` fetches them again
    /// and reports why: the job has succeeded either way.
    async fn update_with_rows(
        &self,
        handle: &JobHandle,
        reply: QueryReply,
        body: &[u8],
    ) -> Result<JobUpdate> {
        let reply = self.only_results(handle, reply).await?;
        let shape = shape(&reply).ok().filter(|(columns, _)| !schema::has_picoseconds(columns));
        let first_page = shape.and_then(|(columns, total)| page(columns, body, Some(total)).ok());
        Ok(JobUpdate {
            handle: handle.clone(),
            status: reply.job_status(),
            first_page,
            stuck: None,
        })
    }

    /// An earlier attempt got through, so the job that the server calls a duplicate is ours.
    async fn adopt(&self, id: &str, conflict: Refusal) -> Result<JobUpdate> {
        // The message names the job as `project:location.id`, though nothing promises that.
        let named =
            conflict.message.split_whitespace().find(|word| word.ends_with(&format!(".{id}")));
        match self.api.find(named.unwrap_or(id), None).await {
            Ok(Some(job)) => job.update(),
            Err(Error::Refused(Refusal { retry_after, .. })) => {
                Err(Error::Refused(Refusal { transient: true, retry_after, ..conflict }))
            }
            // A new job can stay invisible for minutes.
            _ => Err(Error::Refused(Refusal { transient: true, ..conflict })),
        }
    }
}

/// The columns and row count of a result. DML answers with its table's schema, which is no result.
fn shape(reply: &QueryReply) -> Result<(Rc<[crate::data::Column]>, u64)> {
    let total_rows = reply.total_rows.map_or(0, Int64::count);
    match &reply.schema {
        _ if !reply.job_complete => {
            Err(Error::malformed("it has no rows, although the job has ended"))
        }
        Some(schema) if reply.num_dml_affected_rows.is_none() => {
            Ok((schema::columns(&schema.fields).into(), total_rows))
        }
        None if total_rows > 0 && reply.num_dml_affected_rows.is_none() => {
            Err(Error::malformed("its rows have no schema"))
        }
        _ => Ok((Rc::new([]), 0)),
    }
}

fn page(columns: Rc<[crate::data::Column]>, body: &[u8], total_rows: Option<u64>) -> Result<Page> {
    let rows = rows::from_reply(body, &columns)?;
    Ok(Page { columns, rows, total_rows, wire_bytes: body.len(), truncation: None })
}
