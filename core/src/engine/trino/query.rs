//! One query: a chain of replies, each of which names the next and may carry rows.

use std::{cell::RefCell, rc::Rc};

use http::{Method, Response};
use serde::Deserialize;

use super::{schema, session, wire::*};
use crate::{
    Error, Result,
    data::{
        Column,
        decode::{JsonValues, parse, plain_rows},
    },
    engine::transport::{Transport, path_of},
    model::*,
    result::Page,
};

/// After the first rows, fewer and larger replies are quicker. Newer servers ignore this, and send
/// 1 MB at a time.
const LATER_PAGES: &str = "targetResultSize=8MB";

/// The errors of a query that was stopped from outside. A write commits before its query finishes,
/// so it can end with one of these and have written all the same.
pub(super) const STOPPED: [&str; 6] = [
    "USER_CANCELED",
    "ABANDONED_QUERY",
    "ADMINISTRATIVELY_KILLED",
    "ADMINISTRATIVELY_PREEMPTED",
    "EXCEEDED_TIME_LIMIT",
    "SERVER_SHUTTING_DOWN",
];

pub(super) struct Query {
    /// As its replies have changed it so far.
    pub session: SessionState,
    /// The path to fetch next. It can be fetched again until the one after it is.
    pub next: Option<String>,
    pub latest: Reply,
    columns: Option<Rc<[Column]>>,
    /// Rows that have come and not yet been handed on.
    pub page: Option<Page>,
    rows_read: u64,
    pub canceled: bool,
    /// By its SQL. Trino itself tells only once the query has left the queue.
    sql_writes: bool,
}

impl Query {
    pub(super) fn new(
        session: SessionState,
        sql_writes: bool,
        submitted: &Response<Vec<u8>>,
    ) -> Result<Self> {
        let (next, latest, columns, page) = Default::default();
        let mut query = Self {
            session,
            next,
            latest,
            columns,
            page,
            rows_read: 0,
            canceled: false,
            sql_writes,
        };
        query.take(submitted).map(|()| query)
    }

    /// Fetches the next reply. Nothing changes unless it can be read, so this can be tried again.
    pub(super) async fn advance(query: &RefCell<Self>, transport: &Transport) -> Result<()> {
        let Some(next) = query.borrow().next.clone() else { return Ok(()) };
        let is_first = query.borrow().rows_read == 0 || next.contains('?');
        let path = if is_first { next.clone() } else { format!("{next}?{LATER_PAGES}") };
        let reply = transport.call(Method::GET, &path).send().await;
        let is_gone = |error: &Error| matches!(error.status(), Some(404 | 410));
        let mut query = query.borrow_mut();
        match reply {
            Ok(reply) if query.next.as_ref() == Some(&next) => query.take(&reply),
            Err(error) if is_gone(&error) && query.canceled && !query.may_write() => {
                query.next = None;
                Ok(())
            }
            Err(error) if is_gone(&error) => Err(Error::Invalid(
                "Trino no longer knows the query. It was restarted, or gave the query up as abandoned.".into(),
            )),
            reply => reply.map(drop),
        }
    }

    /// The next rows, which are at least one unless they have ended.
    pub(super) async fn next_page(query: &RefCell<Self>, transport: &Transport) -> Result<Page> {
        loop {
            let state = query.borrow().state();
            let page = query.borrow_mut().page.take();
            match (state, page) {
                (JobState::Ended(Outcome::Failed(problem) | Outcome::Unknown(problem)), _) => {
                    return Err(Error::Failed(problem.into()));
                }
                (JobState::Ended(Outcome::Canceled(_)), _) => return Err(Error::Canceled),
                (_, Some(page)) => return Ok(page),
                _ if query.borrow().next.is_none() => {
                    return Err(Error::ResultsGone("Trino gives each row only once".into()));
                }
                _ => Self::advance(query, transport).await?,
            }
        }
    }

    fn take(&mut self, response: &Response<Vec<u8>>) -> Result<()> {
        let body = response.body();
        let columns = match &self.columns {
            Some(columns) => Some(columns.clone()),
            None => first_columns(body)?,
        };
        let known = columns.as_deref().unwrap_or_default();
        let (rows, rest) = plain_rows(body, "data", known, JsonValues::InsideStrings)?;
        let mut reply = Reply::deserialize(rest).map_err(Error::malformed)?;
        // Without this check any other JSON would pass for the last reply of a query.
        if reply.id.is_none() || reply.stats.is_none() {
            return Err(Error::malformed("it is not about a query"));
        }
        self.next = reply.next_uri.take().as_deref().map(path_of).transpose()?;
        session::apply_reply(&mut self.session, response.headers());
        // Its stack trace is long and tells a user nothing.
        reply.error.iter_mut().for_each(|error| _ = error.other.remove("failureInfo"));
        reply.update_count = reply.update_count.or(self.latest.update_count);
        (self.latest, self.columns) = (reply, columns.clone());

        let only_counts = self.is_write()
            && matches!(known, [only] if only.name == "rows" || only.name == "result");
        if let Some(earlier) = self.page.take().filter(|_| !only_counts) {
            let all = [&earlier.rows, &rows];
            let rows = arrow_select::concat::concat_batches(rows.schema_ref(), all)
                .map_err(Error::malformed)?;
            self.rows_read += (rows.num_rows() - earlier.rows.num_rows()) as u64;
            self.page = Some(Page { rows, ..earlier });
        } else if only_counts {
            self.page = self.next.is_none().then(Page::no_table);
        } else if rows.num_rows() > 0 || self.next.is_none() {
            self.rows_read += rows.num_rows() as u64;
            let columns = columns.unwrap_or_default();
            self.page = Some(Page {
                columns,
                rows,
                total_rows: None,
                wire_bytes: body.len(),
                truncation: None,
            });
        }
        if let Some(page) = &mut self.page {
            page.total_rows = self.next.is_none().then_some(self.rows_read);
        }
        Ok(())
    }

    /// A write gives its rows before it commits, so only its last reply tells of success.
    fn is_write(&self) -> bool {
        self.latest.update_type.is_some()
    }

    fn may_write(&self) -> bool {
        self.sql_writes || self.is_write()
    }

    /// A cancel that comes during planning can break that, and Trino then reports the breakage
    /// (trinodb/trino#20582).
    fn is_cancel(&self, failure: &Failure) -> bool {
        let name = failure.error_name.as_deref();
        name == Some("USER_CANCELED") || self.canceled && name == Some("GENERIC_INTERNAL_ERROR")
    }

    pub(super) fn state(&self) -> JobState {
        let is_queued = self.latest.stats.as_ref().is_some_and(|stats| stats.queued == Some(true));
        JobState::Ended(match &self.latest.error {
            Some(error) if self.may_write() && (is_stop(error) || self.is_cancel(error)) => {
                Outcome::Unknown(stopped_write(problem(error)))
            }
            Some(error) if self.is_cancel(error) => Outcome::Canceled(None),
            Some(error) => Outcome::Failed(problem(error)),
            // A cancel throws away the rows that wait on the server, also of a finished query.
            None if self.canceled && self.next.is_none() && !self.is_write() => {
                Outcome::Canceled(None)
            }
            None if self.next.is_none() || self.rows_read > 0 && !self.is_write() => {
                Outcome::Succeeded
            }
            None if is_queued => return JobState::Queued,
            None => return JobState::Running,
        })
    }

    pub(super) fn status(&self) -> JobStatus {
        let Reply { stats, warnings, update_type, update_count, .. } = &self.latest;
        let stats = stats.as_ref();
        JobStatus {
            state: self.state(),
            engine_state: stats.and_then(|stats| stats.state.clone()).unwrap_or_default(),
            warnings: warnings.iter().flatten().map(problem).collect(),
            stats: JobStats {
                rows_affected: *update_count,
                bytes_processed: stats.and_then(|stats| stats.processed_bytes),
                query_type: update_type.clone(),
                progress: stats
                    .and_then(|stats| stats.progress_percentage)
                    .map(|percent| (percent / 100.0).clamp(0.0, 1.0)),
                ..JobStats::default()
            },
        }
    }
}

/// The columns, once the first rows or the end have come.
fn first_columns(body: &[u8]) -> Result<Option<Rc<[Column]>>> {
    let Outline { columns, data, next_uri } = parse(body)?;
    if data.is_none_or(|rows| rows.is_empty()) && next_uri.is_some() {
        return Ok(None);
    }
    let wire = columns.unwrap_or_default();
    let mut columns = schema::columns(&wire);
    let (first, _) = plain_rows(body, "data", &columns, JsonValues::InsideStrings)?;
    schema::find_instants(&wire, &mut columns, &first);
    Ok(Some(columns.into()))
}

fn is_stop(failure: &Failure) -> bool {
    failure.error_name.as_deref().is_some_and(|name| STOPPED.contains(&name))
}

pub(super) fn stopped_write(cause: Problem) -> Problem {
    let message = format!(
        "{}. Trino does not tell whether the statement had already made its changes.",
        cause.message.trim_end_matches('.')
    );
    Problem { message, advice: Some("Check the data before you run it again.".into()), ..cause }
}

fn problem(failure: &Failure) -> Problem {
    let position = failure.error_location.as_ref().and_then(|at| {
        Some(Position {
            line: at.line_number?,
            column: at.column_number?,
            unit: ColumnUnit::CodePoint,
        })
    });
    let message = failure.message.as_ref().or(failure.error_name.as_ref());
    Problem {
        reason: failure.error_name.clone(),
        position,
        ..Problem::new(message.map_or("Trino gave no message.", String::as_str))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_internal_error_after_our_cancel_is_the_cancel() {
        let body = r#"{"id": "q", "stats": {}, "error": {"errorName": "GENERIC_INTERNAL_ERROR"}}"#;
        for (canceled, writes, phase) in [
            (false, false, Phase::Failed),
            (true, false, Phase::Canceled),
            (true, true, Phase::Unknown),
        ] {
            let query = Query::new(SessionState::default(), writes, &Response::new(body.into()));
            assert_eq!(Query { canceled, ..query.unwrap() }.state().phase(), phase);
        }
    }
}
