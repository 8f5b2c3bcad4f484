//! The child jobs of a script.

use super::{api::Api, wire::Job};
use crate::{
    Error, Result,
    engine::{ScriptJobs, transport::escaped},
    model::{ColumnUnit, JobHandle, Position},
};

/// A loop can make any number of children. The list gives the newest first.
const MAX_CHILDREN: u64 = 1000;

impl Api {
    pub(super) async fn statements(&self, script: &JobHandle) -> Result<ScriptJobs> {
        let job = self.job(script).await?;
        let count = job.statistics.as_ref().and_then(|statistics| statistics.num_child_jobs);
        let count = count.map_or(0, |count| count.count());
        let query = format!(
            "projection=full&maxResults={MAX_CHILDREN}&parentJobId={}",
            escaped(&script.id)
        );
        let mut children = Vec::new();
        let mut page = None;
        while (children.len() as u64) < count.min(MAX_CHILDREN) {
            let list = self.list(script.project.as_deref(), &query, page.as_deref()).await?;
            let jobs = list.jobs.unwrap_or_default();
            page = list.next_page_token.filter(|_| !jobs.is_empty());
            children.extend(jobs);
            if page.is_none() && (children.len() as u64) < count.min(MAX_CHILDREN) {
                return Err(Error::malformed("it lacks some of the script's jobs"));
            }
        }
        children.reverse();
        children.sort_by_key(|job| job.statistics.as_ref()?.creation_time.map(|at| at.0));
        // The conditions and variables of a script are worked out by jobs too.
        let statement = |job: &Job| {
            let script = job.statistics.clone()?.script_statistics.unwrap_or_default();
            if script.evaluation_kind.as_deref() == Some("EXPRESSION") {
                return None;
            }
            // The last frame is the script itself. Any before it are procedures.
            let position = script.stack_frames.unwrap_or_default().pop().and_then(|frame| {
                let line = frame.start_line?;
                let column = frame.start_column?;
                Some(Position { line, column, unit: ColumnUnit::TabStops })
            });
            Some(job.details().map(|details| (details, position)))
        };
        let left_out = (count > MAX_CHILDREN).then(|| {
            format!("The script ran {count} jobs. Only the last {MAX_CHILDREN} are shown.")
        });
        let over_cap = job.cap_warning().map(|warning| warning.message);
        Ok(ScriptJobs {
            is_complete: left_out.is_none(),
            jobs: children.iter().filter_map(statement).collect::<Result<_>>()?,
            note: over_cap
                .into_iter()
                .chain(left_out)
                .reduce(|first, next| format!("{first} {next}")),
        })
    }
}
