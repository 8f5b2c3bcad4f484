//! Comparing two results. Their differences become a result like any other.

use super::tasks::Task;
use crate::{
    Error, Result,
    job::{JobKey, JobState, Outcome},
    protocol::*,
    result::{
        Pairing, Side, compare,
        compare::{SIDE_NAMES, check_comparable, check_pairing},
    },
    workbench::{Answer, Workbench},
};

impl Answer for PairColumns {
    async fn answer(self, bench: &Workbench) -> Result<PairedColumns> {
        let columns = async |side: usize| {
            let shown = bench.open_result(&self.jobs[side]).await;
            shown.map(|shown| shown.results.columns().to_vec()).map_err(|error| blame(side, error))
        };
        let (left, right) = futures::try_join!(columns(0), columns(1))?;
        let mut pairing = Pairing::by_name(&left, &right, &[]);
        let ids = pairing.pairs.iter_mut().filter(|pair| left[pair.columns[0]].looks_like_id());
        ids.take(1).for_each(|pair| pair.key = true);
        Ok(PairedColumns { columns: [left, right], pairing })
    }
}

impl Answer for Compare {
    async fn answer(self, bench: &Workbench) -> Result<Compared> {
        check_pairing(&self.pairing)?;
        let open = async |side: usize| {
            bench.open_result(&self.jobs[side]).await.map_err(|error| blame(side, error))
        };
        // A task on each side keeps either from being released to make room for the other.
        let on_left = async |left: &Task| {
            let on_right = async |right: &Task| compare_whole([left, right], &self.pairing).await;
            bench.task((&self.jobs[1], self.task), open(1), on_right).await
        };
        bench.task((&self.jobs[0], self.task), open(0), on_left).await
    }
}

async fn compare_whole(tasks: [&Task<'_>; 2], pairing: &Pairing) -> Result<Compared> {
    let load = async |side: usize| whole_side(tasks[side]).await.map_err(|e| blame(side, e));
    let sides = [load(0).await?, load(1).await?];
    let Task { bench, shown: left, .. } = tasks[0];
    let _turn = bench.tasks.turn.lock().await;
    let comparison = compare(&sides, pairing, &mut tasks[0].work()).await?;

    // Whatever qualifies the differences goes wherever they go, such as with an export.
    let caveats: Vec<_> = comparison.report.gaps.iter().cloned().chain(comparison.cap).collect();
    let cap = (!caveats.is_empty()).then(|| caveats.join(" "));
    let differences = JobKey::of_differences(bench.random());
    let shown = bench.keep_results(&differences, left.results.derive(&comparison.differences, cap));
    shown.tinter.get_or_init(|| comparison.tinter);
    Ok(Compared { report: comparison.report, differences })
}

async fn whole_side(task: &Task<'_>) -> Result<Side> {
    task.whole(check_comparable).await?;
    let Side { table, gap } = Side::load(&task.shown.results).await?;
    let record = task.bench.record(&task.shown.job).await?;
    let unfinished = match record.state() {
        JobState::Ended(Outcome::Succeeded) => None,
        JobState::Ended(_) => Some("Its job did not run to its end."),
        // A job whose rows have just ended is about to hear of it.
        _ => record.cancel_requested.then_some("Its job is being canceled."),
    };
    Ok(Side { table, gap: gap.or(unfinished.map(Into::into)) })
}

fn blame(side: usize, error: Error) -> Error {
    let advice = match error {
        Error::MemoryLimit { .. } => Some("Compare fewer rows or columns at a time."),
        _ => error.advice(),
    };
    let advice = advice.map(|advice| format!(" {advice}")).unwrap_or_default();
    let side = SIDE_NAMES[side];
    Error::Invalid(format!(
        "The {side} side could not be loaded, so nothing was compared. {error}{advice}"
    ))
}
