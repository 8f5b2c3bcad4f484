//! A query on Local may take less than a frame. Drawing each state that it passes through would
//! flicker, and would make its rows wait for a later frame.

use futures::future::LocalBoxFuture;
use jobdeck_core::{Result, sync::until};
use jobdeck_workbench::{protocol::GetResult, record::JobRecord};

use crate::ui::{
    kit::sleep,
    state::{App, Batch},
};

const QUICK_MILLIS: u32 = 50;

/// Ends `batch` and gives the `reply` to a Run once the job's first rows are at hand, or once
/// it has proved not to be a quick job.
pub async fn with_first_rows(
    app: App,
    batch: Batch,
    mut reply: LocalBoxFuture<'static, Result<JobRecord>>,
) -> Result<JobRecord> {
    let mut replied = None;
    let open = async {
        let record = replied.insert((&mut reply).await).as_ref().ok()?;
        let record = Some(record).filter(|record| !record.is_stepwise())?;
        app.jobs.learn(record.clone());
        let job = app.jobs.when(&record.key, |job| job.has_rows() || job.state().has_ended()).await;
        let result = job.filter(|job| job.has_rows())?.key.clone().into();
        let opened = app.backend.call(GetResult { result }).await.ok()?;
        app.results.offer_opened(record.key.clone(), opened);
        Some(())
    };
    until(sleep(QUICK_MILLIS), open).await;
    // It ends once the caller has put the job under its tab, or else while the reply is awaited.
    app.tasks.spawn(async move { drop(batch) });
    match replied {
        Some(replied) => replied,
        None => reply.await,
    }
}
