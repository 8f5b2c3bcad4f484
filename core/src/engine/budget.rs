//! A request budget that all of a connection's jobs share.

use std::{cell::Cell, rc::Rc, time::Duration};

use crate::{Millis, port::Clock};

/// Lets at most `burst + per_minute` calls through in any minute, in the order that they ask.
pub(crate) struct Budget {
    clock: Rc<dyn Clock>,
    spacing: Millis,
    burst: Millis,
    /// When the budget was last asked, and how far ahead of the steady rate we were then.
    debt: Cell<(Millis, Millis)>,
}

impl Budget {
    pub(super) fn new(clock: &Rc<dyn Clock>, burst: u32, per_minute: u32) -> Self {
        let spacing = Millis::from(60_000u32.div_ceil(per_minute));
        let burst = spacing * Millis::from(burst);
        Self { clock: clock.clone(), spacing, burst, debt: Cell::default() }
    }

    /// Waits for a turn.
    pub(super) async fn spend(&self) {
        let now = self.clock.now();
        let (then, debt) = self.debt.get();
        // A clock that is set back must not look like a long queue.
        let debt = (debt - (now - then).max(0)).max(0) + self.spacing;
        self.debt.set((now, debt));
        if debt > self.burst {
            self.clock.sleep(Duration::from_millis((debt - self.burst) as u64)).await;
        }
    }
}
