//! Comparing two results. Their differences become a result like any other.

use std::rc::Rc;

use jobdeck_core::{
    Error, Result,
    job::{JobState, Outcome},
    result::{Pairing, Results, SIDE_NAMES, Side, check_comparable, check_pairing, compare},
};

use crate::{
    context::Context,
    id::ResultId,
    jobs::Jobs,
    protocol::{Compare, Compared, PairColumns, PairedColumns},
    results::{Content, OpenResult, OpenResults, Task},
};

pub(crate) struct Comparer {
    pub context: Rc<Context>,
    pub results: Rc<OpenResults>,
    pub jobs: Rc<Jobs>,
}

impl Comparer {
    pub(crate) async fn pair_columns(&self, call: PairColumns) -> Result<PairedColumns> {
        let (left, right) =
            futures::try_join!(self.open(&call.results, 0), self.open(&call.results, 1))?;
        let [left, right] = [left, right].map(|side| side.rows.columns().to_vec());
        let mut pairing = Pairing::by_name(&left, &right, &[]);
        if let Some(id) =
            pairing.pairs.iter_mut().find(|pair| left[pair.columns[0]].looks_like_id())
        {
            id.key = true;
        }
        Ok(PairedColumns { columns: [left, right], pairing })
    }

    pub(crate) async fn compare(&self, call: Compare) -> Result<Compared> {
        let Compare { results: ids, task, pairing } = &call;
        check_pairing(pairing)?;
        // A task on each side keeps either from being released to make room for the other.
        let on_left = async |left: &Task| {
            let on_right = async |right: &Task| self.compare_whole([left, right], pairing).await;
            self.results.task(&ids[1], *task, self.open(ids, 1), on_right).await
        };
        self.results.task(&ids[0], *task, self.open(ids, 0), on_left).await
    }

    async fn open(&self, ids: &[ResultId; 2], side: usize) -> Result<Rc<OpenResult>> {
        self.jobs.open_result(&ids[side]).await.map_err(|error| blame(side, error))
    }

    async fn compare_whole(&self, tasks: [&Task<'_>; 2], pairing: &Pairing) -> Result<Compared> {
        let load = async |side: usize| {
            self.whole_side(tasks[side]).await.map_err(|error| blame(side, error))
        };
        let sides = [load(0).await?, load(1).await?];
        let _turn = tasks[0].turn().await;
        let comparison = compare(&sides, pairing, &mut tasks[0].work()).await?;

        // Whatever qualifies the differences goes wherever they go, such as with an export.
        let caveats: Vec<_> =
            comparison.report.gaps.iter().cloned().chain(comparison.truncation).collect();
        let truncation = (!caveats.is_empty()).then(|| caveats.join(" "));
        let rows = Results::from_table(&comparison.differences, truncation);
        let content = Content::new(rows, tasks[0].result.dialect);
        let differences = ResultId::Differences(self.context.random());
        let result = self.results.insert(differences.clone(), content);
        result.highlighter.get_or_init(|| comparison.highlighter);
        Ok(Compared { report: comparison.report, differences })
    }

    async fn whole_side(&self, task: &Task<'_>) -> Result<Side> {
        task.whole(check_comparable).await?;
        let side = Side::load(&task.result.rows).await?;
        let Some(job) = task.result.id.job() else { return Ok(side) };
        let record = self.jobs.record(job).await?;
        let unfinished = match record.state() {
            JobState::Ended(Outcome::Succeeded) => None,
            JobState::Ended(_) => Some("Its job did not run to its end."),
            // A job whose rows have just ended is about to hear of it.
            _ => record.cancel_requested.then_some("Its job is being canceled."),
        };
        Ok(Side { gap: side.gap.or(unfinished.map(Into::into)), ..side })
    }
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
