//! A page of a job's rows, how many there are in all, and whether Dremio cut them short.

use std::ops::Range;

use futures::future::OptionFuture;

use super::{api::Api, schema, wire::JobResults};
use crate::{
    Error, Result,
    data::decode::{parse, rows_from_json},
    model::{JobHandle, JobKind},
    result::{Page, PageRequest},
};

/// The range starts at Dremio's documented limit. The cut comes at the end of a batch, so a little
/// later.
const TRUNCATED_ROWS: Range<u64> = 1_000_000..1_100_000;

impl Api {
    pub(super) async fn page(&self, handle: &JobHandle, request: PageRequest<'_>) -> Result<Page> {
        let needs_summary = request.columns.is_none() && !handle.writes;
        let summary = OptionFuture::from(needs_summary.then(|| self.summary(&handle.id)));
        let (body, summary) =
            futures::join!(self.results(&handle.id, request.offset, request.limit), summary);
        let body = body.map_err(as_expiry)?;
        let is_limited = summary.transpose()?.and_then(|summary| summary.output_limited);
        let (columns, row_count) = match request.columns {
            Some(columns) => (columns.clone(), None),
            None => {
                let results: JobResults = parse(&body)?;
                (schema::columns(&results.schema).into(), results.row_count)
            }
        };
        let rows = rows_from_json(&body, "rows", &columns)?;
        let count = rows.num_rows() as u64;
        let ends_if = |is_last: bool| is_last.then_some(request.offset + count);
        // A write's `rowCount` is the rows written, and its own few rows end with the first short
        // page. SHOW, DESCRIBE and EXPLAIN count 0, whatever they give. Where we do not know the
        // statement, the count holds only if the first page agrees.
        let is_right = |rows: &u64| match handle.kind {
            JobKind::Query => count <= *rows,
            _ => count == request.limit.min(*rows),
        };
        let total_rows = if handle.writes {
            ends_if(count < request.limit)
        } else {
            row_count.filter(is_right).or(ends_if(count == 0))
        };
        let truncation = total_rows.and_then(|rows| truncation(rows, is_limited)).map(String::from);
        Ok(Page { columns, rows, total_rows, wire_bytes: body.len(), truncation })
    }
}

fn as_expiry(error: Error) -> Error {
    if error.status() == Some(404) || error.to_string().contains("output doesn't exist") {
        Error::ResultsGone("Dremio keeps them for a day by default".into())
    } else {
        error
    }
}

/// What to say of a result of `rows` rows, given the server's own word where there is one.
fn truncation(rows: u64, is_limited: Option<bool>) -> Option<&'static str> {
    let is_suspect = match is_limited {
        Some(true) => return Some("Dremio says that it cut this result short."),
        // Only the open-source server is known to report every cut.
        Some(false) => TRUNCATED_ROWS.contains(&rows),
        None => rows >= TRUNCATED_ROWS.start,
    };
    is_suspect.then_some(
        "Dremio can cut a result at about 1,000,000 rows without saying so. This one may be cut \
         short.",
    )
}
