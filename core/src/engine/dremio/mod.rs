//! Dremio Software and Dremio Cloud, through their REST APIs.

mod api;
mod catalog;

mod schema;
mod status;
mod steward;
mod wire;

use std::{rc::Rc, time::Duration};

use async_trait::async_trait;
use futures::{StreamExt, stream};

use self::api::{Api, LIST_PAGE};
use super::{
    transport::{escaped, unless_missing},
    *,
};
use crate::{
    Error, Millis, Result,
    catalog::{Description, EntryPage},
    connection::{Auth, Secret},
    job::*,
    result::decode::{JsonValues, parse, plain_rows},
    sql::{self, Effect},
};

/// The server refuses a larger `limit`.
const PAGING: Paging =
    Paging { first_rows: 500, max_rows: 500, parallel: 6, abandoned_after: None };
/// About 85 polls in the first minute.
const PACE: Pace = Pace {
    shortest: Duration::from_millis(50),
    at_one_second: Duration::from_millis(185),
    longest: Duration::from_secs(5),
};
/// Dremio's documentation caps results here, and nothing in the API tells whether it did.
const ROW_CAP: u64 = 1_000_000;

pub(super) fn info() -> EngineInfo {
    EngineInfo {
        id: "dremio".into(),
        title: "Dremio".into(),
        auth: vec![Auth::Password, Auth::Token, Auth::None],
        settings: vec![
            Setting::new(
                "url",
                "URL",
                "The server's root, such as /dremio behind a proxy. For Cloud, https://api.dremio.cloud if blank.",
            ),
            Setting::new("project", "Cloud project id", "Only for Dremio Cloud."),
            Setting::new("user", "User name", "Offered when you sign in.")
                .only_with(Auth::Password),
        ],
    }
}

pub(super) fn open(setup: Setup) -> Result<Rc<dyn Engine>> {
    Ok(Rc::new(Dremio { api: Api::new(&setup)? }))
}

struct Dremio {
    api: Api,
}

#[async_trait(?Send)]
impl Engine for Dremio {
    fn traits(&self) -> Traits {
        Traits {
            capabilities: Capabilities {
                resumable: true,
                lists_jobs: self.api.project.is_none(),
                ..Capabilities::default()
            },
            pace: PACE,
            paging: PAGING,
            cost_guard: None,
            project: self.api.project.clone(),
            server: Some(self.api.transport.root.clone()),
        }
    }

    async fn submit(&self, _id: &str, spec: &JobSpec) -> Result<Update> {
        let mut body = spec.settings_object()?;
        body.insert("sql".into(), spec.sql.as_str().into());
        if !spec.context.is_empty() {
            body.insert("context".into(), spec.context.clone().into());
        }
        let handle = handle(self.api.submit(&body).await?, &spec.sql);
        Ok(Update { handle, ..Update::default() })
    }

    async fn poll(&self, handle: &JobHandle, _hold: Duration) -> Result<Update> {
        let mut update = self.api.status(&handle.id).await?.update(handle)?;
        if let JobState::Ended(Outcome::Failed(problem)) = &mut update.status.state {
            // The job has failed whether or not the place can be learnt.
            let summary = self.api.summary(&handle.id).await;
            problem.position = summary.and_then(wire::JobSummary::position).or(problem.position);
        }
        Ok(update)
    }

    async fn cancel(&self, handle: &JobHandle) -> Result<()> {
        match self.api.cancel(&handle.id).await {
            // That is how it says that the job has already ended.
            Err(error) if matches!(error.status(), Some(400 | 404)) => Ok(()),
            result => result,
        }
    }

    async fn page(&self, handle: &JobHandle, request: PageRequest<'_>) -> Result<Page> {
        let body =
            self.api.results(&handle.id, request.offset, request.limit).await.map_err(|error| {
                let expired = error.status() == Some(404)
                    || error.to_string().contains("output doesn't exist");
                if expired {
                    Error::ResultsGone("Dremio keeps them for a day by default".into())
                } else {
                    error
                }
            })?;
        let (columns, row_count) = match request.columns {
            Some(columns) => (columns.clone(), None),
            None => {
                let results: wire::JobResults = parse(&body)?;
                (schema::columns(&results.schema).into(), Some(results.row_count))
            }
        };
        let (rows, _) = plain_rows(&body, "rows", &columns, JsonValues::AsTheyAre)?;
        let count = rows.num_rows() as u64;
        // A write's `rowCount` is the rows written. Its own few rows end with the first short page.
        let total_rows = if handle.writes {
            (count < request.limit).then_some(request.offset + count)
        } else {
            row_count
        };
        let cap = total_rows.filter(|total| *total >= ROW_CAP).map(|_| {
            "Dremio can cut a result at about 1,000,000 rows without saying so. This one may be cut short.".into()
        });
        Ok(Page { columns, rows, total_rows, wire_bytes: body.len(), cap })
    }

    async fn was_cut(&self, handle: &JobHandle) -> bool {
        // Where there is no summary to be had, the count of rows is all there is to go by.
        self.api.summary(&handle.id).await.and_then(|summary| summary.output_limited) == Some(true)
    }

    async fn describe(&self, handle: &JobHandle) -> Result<JobDetails> {
        let status = self.api.status(&handle.id).await?;
        let related =
            status.acceleration.iter().flat_map(|a| a.reflection_relationships.iter().flatten());
        let mut reflections: Vec<_> =
            stream::iter(related).map(|r| self.reflection(r)).buffered(4).collect().await;
        reflections.sort_by_key(|reflection| reflection.role);
        Ok(JobDetails {
            handle: handle.clone(),
            status: status.update(handle)?.status,
            reflections,
            raw: serde_json::to_string_pretty(&status).ok(),
            ..JobDetails::default()
        })
    }

    async fn check(&self) -> Result<()> {
        self.api.get::<wire::Named>("/catalog").await.map(drop)
    }

    async fn children(&self, path: &[String], page: Option<&str>) -> Result<EntryPage> {
        self.api.children(path, page).await
    }

    async fn describe_entry(&self, path: &[String]) -> Result<Description> {
        self.api.describe_entry(path).await
    }

    fn steward(&self) -> Option<&dyn Steward> {
        Some(&self.api)
    }

    async fn find(&self, id: &str, _since: Option<Millis>) -> Result<Option<JobDetails>> {
        // The status holds no SQL. Where the listing does not give it either, the job opens without.
        let listed = self
            .api
            .listing::<wire::ListedJob>(&format!("/{}/jobDetails?detailLevel=1", escaped(id)))
            .await;
        let spec = listed.ok().and_then(|job| job.query_text).map(JobSpec::query);
        let handle = handle(id.into(), spec.as_ref().map_or("", |spec| &spec.sql));
        Ok(unless_missing(self.describe(&handle).await)?
            .map(|details| JobDetails { spec, ..details }))
    }

    async fn list(&self, _all_users: bool, page: Option<&str>) -> Result<ServerJobs> {
        let offset = page.and_then(|page| page.parse::<u32>().ok()).map_or(0, u64::from);
        let query = format!("?sort=st&order=DESCENDING&offset={offset}&limit={LIST_PAGE}");
        let listing: wire::JobListing = self.api.listing(&query).await?;
        Ok(ServerJobs {
            jobs: listing.jobs.into_iter().flatten().filter_map(wire::ListedJob::listed).collect(),
            next: listing.next.map(|_| (offset + LIST_PAGE).to_string()),
        })
    }

    async fn log_in(&self, user: &str, password: &Secret) -> Result<(&'static str, Secret)> {
        Ok(("_dremio", self.api.log_in(user, password).await?))
    }
}

impl Dremio {
    /// A reflection by name, or by id where we may not read the name.
    async fn reflection(&self, related: &wire::Relationship) -> Reflection {
        let name = async |collection, id: &Option<String>| {
            let id = id.clone().unwrap_or_default();
            let found = self
                .api
                .get::<wire::Named>(&format!("/{collection}/{}", escaped(&id)))
                .await
                .unwrap_or_default();
            found.path.map(|path| path.join(".")).or(found.name).unwrap_or(id)
        };
        Reflection {
            name: name("reflection", &related.reflection_id).await,
            dataset: name("catalog", &related.dataset_id).await,
            role: related.role(),
        }
    }
}

fn handle(id: String, sql: &str) -> JobHandle {
    let writes = sql::effect(sql, Dialect::Standard) == Effect::ChangesRows;
    JobHandle { id, writes, ..JobHandle::default() }
}
