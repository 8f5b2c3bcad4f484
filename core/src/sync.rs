//! Waiting for one of two things, for a change, and for a turn.

use std::pin::pin;

use async_lock::{Semaphore, SemaphoreGuard};
use event_listener::Event;
use futures::future::{Either, select};

/// The result of `work`, or `None` if `stop` ends first. The loser is dropped.
pub async fn until<T>(stop: impl Future, work: impl Future<Output = T>) -> Option<T> {
    match select(pin!(work), pin!(stop)).await {
        Either::Left((value, _)) => Some(value),
        Either::Right(_) => None,
    }
}

/// Wakes everyone who waits for some state to change.
#[derive(Default)]
pub struct Signal(Event);

impl Signal {
    /// Wakes all who wait now.
    pub fn raise(&self) {
        self.0.notify(usize::MAX);
    }

    /// Ends at the next raise after this call.
    pub fn next(&self) -> impl Future<Output = ()> + use<> {
        self.0.listen()
    }

    /// Ends as soon as `look` finds something, looking now and after each raise.
    pub async fn when<T>(&self, mut look: impl FnMut() -> Option<T>) -> T {
        loop {
            match look() {
                Some(found) => return found,
                None => self.next().await,
            }
        }
    }
}

/// Lets one task through at a time. Unlike `async_lock::Mutex` it reads no system clock, so the
/// order of turns is the same on every run.
pub struct Lock(Semaphore);

/// A turn at a [`Lock`].
pub type LockGuard<'a> = SemaphoreGuard<'a>;

impl Default for Lock {
    fn default() -> Self {
        Self(Semaphore::new(1))
    }
}

impl Lock {
    /// Waits for a turn, which lasts until the guard is dropped.
    pub async fn lock(&self) -> LockGuard<'_> {
        self.0.acquire().await
    }
}
