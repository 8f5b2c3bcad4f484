//! `jobs` and `show`.

use jobdeck_core::job::*;

use super::steps::find;
use crate::{
    args::{ConnectionArg, JobArgs, OutputArgs},
    context::Context,
    failure::{Exit, Failure, Result},
    output::{Cell, Listing, Output, print},
    server::Server,
};

/// What a job's state, time and duration take of a terminal's line, with the gaps.
const FIXED_WIDTH: usize = 49;

pub async fn list(
    context: &Context,
    on: &ConnectionArg,
    all_users: bool,
    limit: usize,
    output: &OutputArgs,
) -> Result {
    let output = Output::open(context, output)?;
    let server = Server::connect(context, on.connection.as_deref()).await?;
    if !server.client.capabilities().lists_jobs {
        return Err(Failure::usage(format!("{} keeps no list of jobs.", server.connection.name)));
    }
    let mut listed = ServerJobList::default();
    loop {
        let page = server.client.list(all_users, listed.next_page());
        let page = server.call(context, page).await?;
        listed.extend(page);
        if listed.next_page().is_none() || listed.jobs().len() >= limit {
            break;
        }
    }
    let lines = listed.into_jobs().into_iter().take(limit).map(|job| Line {
        handle: (!job.id.is_empty()).then(|| server.handle_of_id(&job.id)),
        user: job.user,
        summary: job.summary,
    });
    let lines: Vec<_> = lines.collect();
    let blank = JobSummary::new(&JobSpec::default(), &JobStatus::default(), None);
    let blank = Line { handle: None, user: None, summary: blank };
    let listing = match output.width().filter(|_| output.is_for_people()) {
        Some(width) => {
            let widest = |text: fn(&Line) -> &Option<String>| {
                lines
                    .iter()
                    .filter_map(|line| Some(text(line).as_ref()?.len() + 2))
                    .max()
                    .unwrap_or(0)
            };
            let users = if all_users { widest(|line| &line.user) } else { 0 };
            let room = width.saturating_sub(FIXED_WIDTH + widest(|line| &line.handle) + users);
            // Where no SQL would fit, each job gets several lines anyway.
            let room = if room < 12 { width.saturating_sub(12) } else { room };
            Listing::new(blank, lines, |line| line.for_terminal(all_users, room))
        }
        None => Listing::new(blank, lines, Line::in_full),
    };
    output.write_listing(listing).await
}

struct Line {
    handle: Option<String>,
    user: Option<String>,
    summary: JobSummary,
}

impl Line {
    fn in_full(self) -> Vec<(&'static str, Cell)> {
        let Self { handle, user, summary } = self;
        vec![
            ("handle", Cell::Text(handle)),
            ("state", state(summary.phase)),
            ("submitted", Cell::Moment(summary.submitted_at)),
            ("duration_ms", Cell::Duration(summary.duration)),
            ("rows", Cell::Count(summary.rows)),
            ("bytes_billed", Cell::Bytes(summary.bytes_billed)),
            ("user", Cell::Text(user)),
            ("title", Cell::text(summary.title)),
        ]
    }

    fn for_terminal(self, shows_user: bool, room: usize) -> Vec<(&'static str, Cell)> {
        let Self { handle, user, summary } = self;
        vec![
            ("handle", Cell::Text(handle)),
            ("state", state(summary.phase)),
            ("submitted", Cell::Moment(summary.submitted_at)),
            ("took", Cell::Duration(summary.duration)),
            ("user", Cell::Text(user.filter(|_| shows_user))),
            ("title", Cell::text(console::truncate_str(&summary.title, room.max(12), "…"))),
        ]
    }
}

fn state(phase: Phase) -> Cell {
    Cell::text(format!("{phase:?}"))
}

pub async fn show(context: &Context, args: &JobArgs, raw: bool, output: &OutputArgs) -> Result {
    let mut output = Output::open(context, output)?;
    let (server, details) = find(context, args).await?;
    if raw {
        let none = || Failure::new(Exit::Failed, "The engine gave no JSON for this job.");
        return print(&(details.raw.ok_or_else(none)? + "\n")).await;
    }
    let JobDetails { handle, status, spec, .. } = details;
    let error = match &status.state {
        JobState::Ended(Outcome::Failed(problem) | Outcome::Unknown(problem)) => {
            Some(problem.message.clone())
        }
        JobState::Ended(Outcome::Canceled(reason)) => reason.clone(),
        _ => None,
    };
    let (stats, guard) = (&status.stats, server.client.config().cost_guard);
    let sql = spec.map(|spec| if spec.sql.is_empty() { spec.title } else { spec.sql });
    let mut cells = vec![
        ("handle", Cell::text(server.handle_text(&handle))),
        ("state", state(status.state.phase())),
        ("engine_state", Cell::text(&status.engine_state)),
        ("user", Cell::Text(stats.user.clone())),
        ("error", Cell::Text(error)),
        ("started", Cell::Moment(stats.started_at)),
        ("ended", Cell::Moment(stats.ended_at)),
        ("duration_ms", Cell::Duration(status.duration())),
        ("rows", Cell::Count(stats.rows_returned)),
        ("rows_affected", Cell::Count(stats.rows_affected)),
        ("bytes_processed", Cell::Bytes(stats.bytes_processed)),
        ("bytes_billed", Cell::Bytes(stats.bytes_billed)),
        ("usd", Cell::Usd(guard.zip(stats.bytes_billed).map(|(guard, it)| guard.cost(it).usd))),
        ("cache_hit", Cell::Flag(stats.cache_hit)),
    ];
    if !output.is_for_people() {
        cells.push(("sql", Cell::Text(sql)));
        return output.write_listing(Listing::of_one(cells)).await;
    }
    let line = |(name, cell): &(&str, Cell)| {
        Some(format!("{:<17}{}\n", name.trim_end_matches("_ms"), cell.for_people()?))
    };
    let sql = sql.map(|sql| format!("\n{}\n", sql.trim_end()));
    output.write_text(&cells.iter().filter_map(line).chain(sql).collect::<String>()).await?;
    output.finish()
}
