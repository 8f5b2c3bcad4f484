//! A list of jobs as a result, so that sort, pivot and chart can say what was slow or costly.

use std::{rc::Rc, sync::Arc};

use arrow_array::{
    ArrayRef, BooleanArray, Decimal128Array, Int64Array, RecordBatch, StringArray,
    TimestampMicrosecondArray, UInt64Array,
};
use jobdeck_core::{
    Error, Millis, Result,
    data::{Column, Kind, arrays::batch_of},
    job::{JobSummary, ServerJob, ServerJobList},
    result::Results,
    sql::Dialect,
};

use super::Jobs;
use crate::{
    id::ResultId,
    protocol::{HistoryFilter, JobSource, TabulateJobs},
    record::JobRecord,
    results::Content,
};

const MOST_SERVER_JOBS: usize = 10_000;
/// A batch of the longest SQL still fits Arrow's offsets.
const BATCH_ROWS: usize = 100;
const DAY: Millis = 24 * 3600 * 1000;
/// The least that BigQuery bills costs $0.00006.
const PRICE_SCALE: u8 = 6;
const PRICE_PRECISION: u8 = 18;

struct Row {
    connection: String,
    usd: Option<f64>,
    job: ServerJob,
}

impl Jobs {
    pub(crate) async fn tabulate(self: &Rc<Self>, call: TabulateJobs) -> Result<ResultId> {
        let (rows, truncation) = match call.source {
            JobSource::History(filter) => (self.history_rows(&filter).await?, None),
            JobSource::Server { connection, all_users, days } => {
                self.server_rows(&connection, all_users, days).await?
            }
        };
        let chunks = rows.chunks(BATCH_ROWS).chain(rows.is_empty().then_some(&rows[..]));
        let batches = chunks.map(batch).collect::<Result<Vec<_>>>()?;
        let rows = Results::in_memory(columns(), batches, truncation);
        let id = ResultId::JobList(self.context.random());
        self.results.insert(id.clone(), Content::new(rows, Dialect::DuckDb));
        Ok(id)
    }

    async fn history_rows(&self, filter: &HistoryFilter) -> Result<Vec<Row>> {
        self.history.read_all().await;
        let wanted = self.history.matching(filter);
        let mut rows = Vec::new();
        let add = async |records: Vec<JobRecord>| {
            for mut record in records.into_iter().filter(|record| wanted.contains(&record.key)) {
                self.connections.adopt_if_orphaned(&mut record);
                let id = record.handle().map(|handle| handle.id.clone()).unwrap_or_default();
                let summary = record.summary();
                let job =
                    ServerJob { id, user: record.status.stats.user, sql: record.spec.sql, summary };
                rows.push(self.row(&record.connection, job));
            }
            Ok(())
        };
        self.store.scan(add).await?;
        rows.sort_by_key(|row| std::cmp::Reverse(row.job.summary.submitted_at));
        Ok(rows)
    }

    /// Also says what the rows leave out, if anything.
    async fn server_rows(
        &self,
        connection: &str,
        all_users: bool,
        days: u32,
    ) -> Result<(Vec<Row>, Option<String>)> {
        let client = self.connections.client(connection)?;
        let since = self.context.now() - Millis::from(days) * DAY;
        let is_older = |job: &ServerJob| job.summary.submitted_at.is_some_and(|at| at < since);
        let mut list = ServerJobList::default();
        let is_whole = loop {
            list.extend(client.list(all_users, list.next_page()).await?);
            let is_whole = list.next_page().is_none() || list.jobs().last().is_some_and(is_older);
            if is_whole || list.jobs().len() >= MOST_SERVER_JOBS {
                break is_whole;
            }
        };
        let mut jobs = list.into_jobs();
        jobs.retain(|job| !is_older(job));
        let truncation = format!("These are only the latest {} jobs of that time.", jobs.len());
        let rows = jobs.into_iter().map(|job| self.row(connection, job));
        Ok((rows.collect(), (!is_whole).then_some(truncation)))
    }

    fn row(&self, connection: &str, job: ServerJob) -> Row {
        let usd =
            job.summary.bytes_billed.and_then(|bytes| self.connections.price(connection, bytes));
        Row { connection: self.connections.name(connection), usd, job }
    }
}

fn columns() -> Rc<[Column]> {
    let text = |name| Column::new(name, "VARCHAR", Kind::Text);
    let integer = |name| Column::new(name, "BIGINT", Kind::Integer);
    let price = Kind::Decimal { precision: PRICE_PRECISION, scale: PRICE_SCALE, padded: true };
    Rc::new([
        Column::new("submitted", "TIMESTAMPTZ", Kind::Instant { digits: 3 }),
        text("user"),
        text("connection"),
        text("state"),
        integer("duration_ms"),
        integer("rows"),
        integer("bytes_billed"),
        Column::new("price_usd", format!("DECIMAL({PRICE_PRECISION},{PRICE_SCALE})"), price),
        Column::new("cache_hit", "BOOLEAN", Kind::Boolean),
        text("sql"),
        text("job_id"),
    ])
}

fn batch(rows: &[Row]) -> Result<RecordBatch> {
    let text = |cell: fn(&Row) -> Option<String>| -> ArrayRef {
        Arc::new(rows.iter().map(cell).collect::<StringArray>())
    };
    let summaries = || rows.iter().map(|row| &row.job.summary);
    let count = |cell: fn(&JobSummary) -> Option<u64>| -> ArrayRef {
        Arc::new(summaries().map(cell).collect::<UInt64Array>())
    };
    let submitted = summaries().map(|it| it.submitted_at?.checked_mul(1000));
    let unit = 10_f64.powi(PRICE_SCALE.into());
    let prices: Decimal128Array =
        rows.iter().map(|row| Some((row.usd? * unit).round() as i128)).collect();
    let prices = prices.with_precision_and_scale(PRICE_PRECISION, PRICE_SCALE as i8);
    let arrays: [ArrayRef; _] = [
        Arc::new(submitted.collect::<TimestampMicrosecondArray>().with_timezone("UTC")),
        text(|row| row.job.user.clone()),
        text(|row| Some(row.connection.clone())),
        text(|row| Some(format!("{:?}", row.job.summary.phase))),
        Arc::new(summaries().map(|it| it.duration).collect::<Int64Array>()),
        count(|it| it.rows),
        count(|it| it.bytes_billed),
        Arc::new(prices.map_err(Error::malformed)?),
        Arc::new(summaries().map(|it| it.cache_hit).collect::<BooleanArray>()),
        text(|Row { job, .. }| {
            Some(if job.sql.is_empty() { &job.summary.title } else { &job.sql }.clone())
        }),
        text(|row| Some(row.job.id.clone()).filter(|id| !id.is_empty())),
    ];
    batch_of(arrays.into_iter().map(Ok))
}
