//! Lets long work yield to other tasks on the same thread.

use futures::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};

/// A part of a long call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum WorkStage {
    Loading,
    Filtering,
    Sorting,
    Reading,
    Matching,
    Comparing,
    Writing,
}

/// The effort between two pauses, counted in cells or in 16 bytes of text: some milliseconds.
const EFFORT_PER_TURN: usize = 1 << 19;

type Pause<'a> = dyn FnMut(WorkStage, u64, Option<u64>) -> LocalBoxFuture<'static, ()> + 'a;

/// Yields and reports progress during one long call. To cancel the call, drop its future.
#[derive(Default)]
pub struct Work<'a> {
    pause: Option<Box<Pause<'a>>>,
    effort: usize,
}

impl<'a> Work<'a> {
    /// Work that now and then tells `pause` its stage and how much of it is done, of what total,
    /// and waits for it. The default never pauses.
    pub fn new(
        pause: impl FnMut(WorkStage, u64, Option<u64>) -> LocalBoxFuture<'static, ()> + 'a,
    ) -> Self {
        Self { pause: Some(Box::new(pause)), effort: 0 }
    }

    /// Work on one step of this, which reports the given progress in place of its own.
    pub(crate) fn at(&mut self, stage: WorkStage, done: u64, total: u64) -> Work<'_> {
        match &mut self.pause {
            Some(pause) => Work::new(move |_, _, _| pause(stage, done, Some(total))),
            None => Work::default(),
        }
    }

    /// Counts effort, and tells whether it is time to pause.
    #[inline]
    pub(crate) fn spend(&mut self, effort: usize) -> bool {
        self.effort = self.effort.saturating_add(effort);
        self.effort >= EFFORT_PER_TURN
    }

    pub(crate) async fn pause(&mut self, stage: WorkStage, done: u64, total: Option<u64>) {
        self.effort = 0;
        if let Some(pause) = &mut self.pause {
            pause(stage, done, total).await;
        }
    }

    /// Counts effort, and pauses if it is time.
    pub(crate) async fn step(
        &mut self,
        effort: usize,
        stage: WorkStage,
        done: usize,
        total: usize,
    ) {
        if self.spend(effort) {
            self.pause(stage, done as u64, Some(total as u64)).await;
        }
    }
}
