//! Time that moves only when nothing else can.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::Wake,
    time::Duration,
};

use futures::{FutureExt, channel::oneshot, future::LocalBoxFuture};
use jobdeck_core::{Millis, port::Clock};

pub struct VirtualClock {
    now: Cell<Millis>,
    timers: RefCell<BTreeMap<Millis, Vec<oneshot::Sender<()>>>>,
}

impl VirtualClock {
    pub fn new() -> Self {
        Self { now: Cell::new(1_800_000_000_000), timers: RefCell::default() }
    }

    /// Moves to the next timer that anyone waits for. False if there is none.
    pub fn jump(&self) -> bool {
        loop {
            let Some((at, timers)) = self.timers.borrow_mut().pop_first() else { return false };
            if timers.into_iter().filter_map(|timer| timer.send(()).ok()).count() > 0 {
                self.now.set(at);
                return true;
            }
        }
    }
}

impl Clock for VirtualClock {
    fn now(&self) -> Millis {
        self.now.get()
    }

    fn sleep(&self, duration: Duration) -> LocalBoxFuture<'static, ()> {
        let (timer, fired) = oneshot::channel();
        let at = self.now() + duration.as_micros().div_ceil(1000) as Millis;
        self.timers.borrow_mut().entry(at).or_default().push(timer);
        fired.map(drop).boxed_local()
    }
}

/// A waker that only remembers that it was woken.
#[derive(Default)]
pub struct Flag(AtomicBool);

impl Flag {
    pub fn take(&self) -> bool {
        self.0.swap(false, Ordering::Relaxed)
    }
}

impl Wake for Flag {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}
