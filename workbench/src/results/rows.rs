//! Loading a result's rows, and releasing them.

use std::rc::Rc;

use jobdeck_core::Result;

use super::{OpenResults, tasks::Task};
use crate::protocol::*;

impl OpenResults {
    pub(crate) async fn release_result(self: &Rc<Self>, call: ReleaseResult) -> Result<()> {
        self.release(&call.result);
        Ok(())
    }

    pub(crate) async fn fetch_rows(self: &Rc<Self>, call: FetchRows) -> Result<()> {
        self.get(&call.result)?.fetch(self, call.rows);
        Ok(())
    }

    pub(crate) async fn retry_rows(self: &Rc<Self>, call: RetryRows) -> Result<()> {
        self.get(&call.result)?.retry(self);
        Ok(())
    }

    pub(crate) async fn load_rows(self: &Rc<Self>, call: LoadRows) -> Result<ResultState> {
        let load = async |task: &Task| {
            if !task.read_on(call.rows).await? {
                task.load(0..call.rows, |_| Ok(())).await?;
            }
            Ok(task.result.state())
        };
        self.task_on(&call.result, call.task, load).await
    }
}
