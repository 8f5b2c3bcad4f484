//! Getting the rows of a job that has succeeded to whatever takes them.

use std::pin::pin;

use futures::TryStreamExt;
use jobdeck_core::{
    engine::JobUpdate,
    job::{JobDetails, JobKind, JobSpec, Phase, Success},
    result::Results,
    sql::{self, Dialect, Effect},
};

use crate::{
    context::Context,
    failure::{Exit, Failure, Result},
    job::Job,
};

/// Takes the results of a run.
pub trait Reader {
    /// Whether it takes each result of a script, and not only that of the last query.
    fn takes_all(&self) -> bool;

    /// Whether it takes the rows by which an engine only tells what a statement has changed.
    fn takes_receipts(&self) -> bool {
        false
    }

    /// Reads a result that has columns, to its end.
    async fn read(&mut self, results: &Results) -> Result;
}

/// Which statements' rows are read: all, or those of the last query, or else of the last statement.
pub fn chosen(context: &Context, is_query: Vec<bool>, takes_all: bool) -> Vec<bool> {
    let last = is_query.iter().rposition(|is_query| *is_query).or(is_query.len().checked_sub(1));
    let queries = is_query.iter().filter(|is_query| **is_query).count();
    if queries > 1 && !takes_all {
        let text = format!("The script has {queries} queries. Only the last one's rows are used.");
        context.terminal.warn(&text);
    }
    (0..is_query.len()).map(|at| takes_all || Some(at) == last).collect()
}

/// Hands the rows of a job that has succeeded to `reader`, and tells how many there were. Without
/// a reader, rows that come only once are still read, since their job runs until then.
pub async fn read(
    job: &Job<'_>,
    success: Success,
    spec: Option<&JobSpec>,
    reader: Option<&mut impl Reader>,
) -> Result<Option<u64>> {
    let server = job.server;
    let (client, handle) = (&job.client, success.handle.clone());
    let comes_once = client.check_reopenable().is_err();
    let engine = client.capabilities();
    let is_receipt = !comes_once
        && !is_known_query(&success)
        && spec.is_some_and(|it| gives_only_a_receipt(&it.sql, engine.dialect));
    // A receipt is for people to see. It takes no file's place, and its loss fails no write.
    let Some(reader) = reader.filter(|it| !is_receipt || it.takes_receipts()) else {
        return match comes_once {
            true => read_result(job, success, &mut Discard).await,
            false => Ok(None),
        };
    };
    let outcome = match spec.is_some_and(|it| job.is_script(it)) {
        true => read_statements(job, success, reader).await,
        false => read_result(job, success, reader).await,
    };
    let has_written = spec.is_some_and(|it| !sql::writes(&it.sql, engine.dialect).is_empty());
    match outcome {
        Err(_) if is_receipt => Ok(None),
        Err(failure) if !comes_once && !matches!(failure.exit, Exit::ClosedPipe | Exit::Usage) => {
            let changes = if has_written { ", and keeps any changes that it made" } else { "" };
            Err(failure.note(format!(
                "The job itself has succeeded{changes}. While the server has its rows, `jobdeck fetch` gets them: {}",
                server.handle_text(&handle)
            )))
        }
        outcome => outcome,
    }
}

/// Whether a statement is there for its rows.
pub fn is_query(text: &str, dialect: Dialect) -> bool {
    let first_word = sql::without_leading_comments(text).split_whitespace().next();
    sql::effect(text, dialect) == Effect::Reads
        || first_word.is_some_and(|word| word.eq_ignore_ascii_case("execute"))
}

/// Whether the engine says that a job gives a table, which outweighs a guess from its SQL.
fn is_known_query(Success { handle, status, .. }: &Success) -> bool {
    status.stats.query_type.as_deref() == Some("SELECT")
        || handle.kind == JobKind::Query && status.stats.rows_returned.is_some()
}

/// Whether any rows of `sql` could only tell what it has changed. A call or a block may hold a query.
fn gives_only_a_receipt(sql: &str, dialect: Dialect) -> bool {
    let statements = sql::statements(sql, dialect);
    let mut texts = statements.iter().map(|statement| &sql[statement.code.clone()]);
    !statements.is_empty()
        && texts.all(|text| !is_query(text, dialect) && !sql::is_script(text, dialect))
}

/// Reads the results of a script that its engine ran as one job.
async fn read_statements(
    job: &Job<'_>,
    script: Success,
    reader: &mut impl Reader,
) -> Result<Option<u64>> {
    let (context, server) = (job.context, job.server);
    let listed = server.call(context, job.client.statements(&script.handle)).await?;
    let is_select = |details: &JobDetails| {
        details.status.state.phase() == Phase::Completed
            && details.status.stats.query_type.as_deref() == Some("SELECT")
    };
    let queries: Vec<_> = listed.jobs.into_iter().map(|(it, _)| it).filter(is_select).collect();
    if !listed.is_complete {
        let note = listed.note.unwrap_or_default();
        if queries.is_empty() {
            return Err(
                Failure::new(Exit::Failed, "The script's last query cannot be found.").note(note)
            );
        }
        context.terminal.warn(&note);
    }
    if queries.is_empty() {
        return read_result(job, script, reader).await;
    }
    let is_read = chosen(context, vec![true; queries.len()], reader.takes_all());
    let mut rows = None;
    for (query, _) in queries.into_iter().zip(is_read).filter(|(_, is_read)| *is_read) {
        let JobDetails { handle, status, .. } = query;
        let success = job.success(JobUpdate { handle, status, ..JobUpdate::default() })?;
        rows = read_result(job, success, reader).await?;
    }
    Ok(rows)
}

async fn read_result(
    job: &Job<'_>,
    success: Success,
    reader: &mut impl Reader,
) -> Result<Option<u64>> {
    let (context, server) = (job.context, job.server);
    let handle = success.handle.clone();
    let results = server.call(context, success.results()).await?;
    if results.columns().is_empty() {
        return Ok(None);
    }
    let read = context.interrupt.unless_stopped(reader.read(&results)).await.flatten();
    let progress = results.progress();
    let Err(failure) = read else { return Ok(progress.total_rows) };
    let mut failure = progress.failure.map_or(failure, |error| server.explain(error));
    if progress.total_rows.is_none() && job.client.check_reopenable().is_err() {
        let is_canceled = job.release(&handle).await;
        if context.interrupt.check().is_err() {
            failure = match is_canceled {
                true => failure.note("The server has confirmed that the job is canceled."),
                false => job.may_go_on(failure, &handle),
            };
        }
    }
    Err(failure)
}

struct Discard;

impl Reader for Discard {
    fn takes_all(&self) -> bool {
        true
    }

    async fn read(&mut self, results: &Results) -> Result {
        let mut batches = pin!(results.stream(0));
        while batches.try_next().await?.is_some() {}
        Ok(())
    }
}
