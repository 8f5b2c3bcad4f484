//! What each step of a check asks, and what it must find.

use std::{pin::pin, time::Duration};

use futures::{StreamExt, TryStreamExt, stream};

use super::{
    Check, Finding, STEP_LIMIT, Sample, Step,
    report::{Fault, code},
};
use crate::{
    Error,
    display::{count, counted, one_line},
    job::{JobHandle, JobSpec, Success, Waited, locate},
    result::{Results, cell_text},
};

/// More than one page on every engine.
const LONG_RESULT_ROWS: u64 = 12_345;
/// How long the slow query runs before it is canceled.
const HEAD_START: Duration = Duration::from_millis(500);
/// A server's list may lag behind its jobs, so it is read this often, a second apart.
const LIST_TRIES: u32 = 5;

type Found<T = Finding> = Result<T, Fault>;

impl Check<'_> {
    pub(super) async fn take(&self, step: Step) -> Found {
        match step {
            Step::SignIn => self.sign_in().await,
            Step::Types => self.types().await,
            Step::EmptyResult => self.empty_result().await,
            Step::Paging => self.paging().await,
            Step::Failure => self.failure().await,
            Step::Cancel => self.cancel().await,
            Step::JobList => self.job_list().await,
            Step::Catalog => self.catalog().await,
        }
    }

    async fn sign_in(&self) -> Found {
        self.client.check().await?;
        Ok(Finding::passed(Step::SignIn, "The server answers."))
    }

    async fn types(&self) -> Found {
        let samples = &self.probes.samples;
        let faults = match self.wrong_values(samples).await {
            Ok(faults) => faults,
            // One query for each tells which types are at fault.
            Err(Error::Failed(_) | Error::Malformed(_)) => {
                let alone = stream::iter(samples).map(|sample| self.wrong_value(sample));
                alone.buffered(4).concat().await
            }
            Err(error) => return Err(error.into()),
        };
        if faults.is_empty() {
            let values = counted(samples.len() as u64, "value");
            return Ok(Finding::passed(Step::Types, format!("{values} arrived exactly.")));
        }
        let details: Vec<_> = faults.iter().map(|fault| fault.detail.as_str()).collect();
        let (wrong, all) = (faults.len(), samples.len());
        let detail = format!("{wrong} of {all} values are wrong.\n{}", details.join("\n"));
        Err(Fault { detail, cause: faults.into_iter().find_map(|fault| fault.cause) })
    }

    async fn wrong_value(&self, sample: &Sample) -> Vec<Fault> {
        self.wrong_values(std::slice::from_ref(sample)).await.unwrap_or_else(|error| {
            let Fault { detail, cause } = error.into();
            vec![Fault { detail: format!("{}: {detail}", sample.sql), cause }]
        })
    }

    /// Selects all of `samples` at once, and tells of each that arrives as something else.
    async fn wrong_values(&self, samples: &[Sample]) -> crate::Result<Vec<Fault>> {
        let column = |(at, sample): (usize, &Sample)| format!("{} AS v{at}", sample.sql);
        let columns: Vec<_> = samples.iter().enumerate().map(column).collect();
        let results = self.results(&format!("SELECT {}", columns.join(",\n  "))).await?;
        let batches: Vec<_> = results.stream(0).try_collect().await?;
        let row = batches.iter().find(|batch| batch.num_rows() > 0);
        let fault = |(at, Sample { sql, text }): (usize, &Sample)| {
            let (Some(row), Some(column)) = (row, results.columns().get(at)) else {
                return Some(Fault::new(format!("{sql}: no value came.")));
            };
            let found = cell_text(column, row.column(at), 0);
            (found.as_deref() != *text).then(|| {
                let (found, expected) = (shown(found.as_deref()), shown(*text));
                Fault::new(format!("{sql}: {found} in place of {expected}."))
            })
        };
        Ok(samples.iter().enumerate().filter_map(fault).collect())
    }

    async fn empty_result(&self) -> Found {
        self.count_to(0).await?;
        Ok(Finding::passed(Step::EmptyResult, "It has its columns."))
    }

    async fn paging(&self) -> Found {
        self.count_to(LONG_RESULT_ROWS).await?;
        let rows = count(LONG_RESULT_ROWS);
        Ok(Finding::passed(Step::Paging, format!("{rows} rows came whole and in order.")))
    }

    async fn count_to(&self, end: u64) -> Found<()> {
        let results = self.results(&(self.probes.count_to)(end)).await?;
        let column = results.columns().first().filter(|column| column.name == "n");
        let column = column.ok_or_else(|| Fault::new("The result lacks its column n."))?;
        let mut batches = pin!(results.stream(0));
        let mut rows = 0;
        while let Some(batch) = batches.try_next().await? {
            for row in 0..batch.num_rows() {
                if cell_text(column, batch.column(0), row) != Some(rows.to_string()) {
                    return Err(Fault::new(format!("Row {} is out of order.", count(rows + 1))));
                }
                rows += 1;
            }
        }
        if rows != end || results.progress().total_rows != Some(end) {
            let (rows, end) = (counted(rows, "row"), count(end));
            return Err(Fault::new(format!("{rows} came in place of {end}.")));
        }
        Ok(())
    }

    async fn failure(&self) -> Found {
        let spec = free(&self.probes.unknown_column);
        let problem = match self.succeed(&spec).await {
            Err(Error::Failed(problem)) => problem,
            Err(error) => return Err(error.into()),
            Ok(_) => return Err(Fault::new("A query of an unknown column succeeded.")),
        };
        let reason = code(&problem.reason);
        if !problem.message.contains("nope") {
            let detail = format!("It failed{reason}, but does not name the unknown column.");
            return Err(Fault { detail, cause: Some(problem) });
        }
        let place = problem.position.and_then(|at| locate(&spec, self.client.capabilities(), at));
        let place = match place.map(|bytes| &spec.sql[bytes]) {
            Some("nope") => "and its place",
            Some(_) => "but another place",
            None => "but no place",
        };
        Ok(Finding::passed(Step::Failure, format!("It tells its cause{reason}, {place}.")))
    }

    async fn cancel(&self) -> Found {
        let handle = self.client.submit(&free(&self.probes.slow)).await?;
        let waited = self.client.wait(&handle, HEAD_START).await;
        // Whatever the wait said, the query must not be left running.
        let canceled = self.client.cancel(&handle).await;
        let waited = match waited? {
            Waited::Pending(handle) => {
                canceled?;
                self.client.wait(&handle, STEP_LIMIT).await?
            }
            Waited::Canceled(_) => return Err(Error::Canceled.into()),
            ended => ended,
        };
        match waited {
            Waited::Canceled(_) => Ok(Finding::passed(Step::Cancel, "The server confirmed it.")),
            Waited::Succeeded(_) => {
                Ok(Finding::skipped(Step::Cancel, "The query ended before the cancel took hold."))
            }
            Waited::Failed(problem) => Err(Error::Failed(problem.into()).into()),
            Waited::Pending(_) => Err(Fault::new("The query ran on after the cancel.")),
        }
    }

    async fn job_list(&self) -> Found {
        let engine = self.client.capabilities();
        if !engine.finds_jobs && !engine.lists_jobs {
            return Ok(Finding::skipped(Step::JobList, "This engine keeps no list of jobs."));
        }
        let handle = self.succeed(&free(&(self.probes.count_to)(0))).await?.handle;
        let mut seen = Vec::new();
        if engine.lists_jobs {
            self.find_in_list(&handle).await?;
            seen.push("is in the server's list");
        }
        if engine.finds_jobs {
            let found = self.client.find(&handle.full_id()).await?;
            if found.is_none_or(|found| found.handle.id != handle.id) {
                return Err(Fault::new("A new job was not found by its id."));
            }
            seen.push("opens by its id");
        }
        Ok(Finding::passed(Step::JobList, format!("A new job {}.", seen.join(" and "))))
    }

    async fn find_in_list(&self, handle: &JobHandle) -> Found<()> {
        for _ in 0..LIST_TRIES {
            let listed = self.client.list(false, None).await?;
            if listed.jobs.iter().any(|job| job.is_job(handle)) {
                return Ok(());
            }
            self.client.sleep_until_woken(Duration::from_secs(1)).await;
        }
        Err(Fault::new("A new job is not on the first page of the server's list."))
    }

    async fn catalog(&self) -> Found {
        if self.client.engine.parts().catalog.is_none() {
            return Ok(Finding::skipped(Step::Catalog, "This engine has no catalog."));
        }
        self.client.children(&[], None).await?;
        let home = self.client.home();
        if home.is_empty() {
            return Ok(Finding::passed(Step::Catalog, "Its top level can be listed."));
        }
        self.client.children(&home, None).await?;
        Ok(Finding::passed(Step::Catalog, "Its top level and the default one can be listed."))
    }

    async fn results(&self, sql: &str) -> crate::Result<Results> {
        self.succeed(&free(sql)).await?.results().await
    }

    async fn succeed(&self, spec: &JobSpec) -> crate::Result<Success> {
        let submitted = self.client.submit_as(&self.client.new_job_id(), spec, &()).await?;
        // The step's own limit comes first.
        match self.client.waited(self.client.wait_from(submitted, 2 * STEP_LIMIT).await?) {
            Waited::Succeeded(success) => Ok(success),
            Waited::Failed(problem) => Err(Error::Failed(problem.into())),
            Waited::Canceled(_) | Waited::Pending(_) => Err(Error::Canceled),
        }
    }
}

/// A query that fails rather than bill anything.
fn free(sql: &str) -> JobSpec {
    JobSpec { max_bytes_billed: Some(1), ..JobSpec::query(sql) }
}

fn shown(text: Option<&str>) -> String {
    let Some(text) = text else { return "NULL".into() };
    format!("“{}”", one_line(text).chars().take(120).collect::<String>())
}
