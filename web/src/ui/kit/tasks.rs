//! Work and views that live exactly as long as they should.
//!
//! In Leptos 0.8 an effect or view that reads a memo after another that is derived from it can miss
//! its change, if the derived one stays the same. Read the source first, or join both in a memo.

use std::{hash::Hash, task::Poll};

use futures::{
    FutureExt,
    future::{AbortHandle, LocalBoxFuture, OptionFuture, abortable},
};
use leptos::prelude::*;

/// Spawns futures that never go on after their component is gone. Reading a disposed signal
/// panics, so anything that awaits and then reads one must be spawned here.
#[derive(Clone, Copy)]
pub struct Tasks(StoredValue<()>);

impl Tasks {
    /// Tasks of the component that is being built.
    pub fn here() -> Self {
        Self(StoredValue::new(()))
    }

    pub fn spawn(self, task: impl Future<Output = ()> + 'static) {
        self.spawn_boxed(task.boxed_local());
    }

    fn spawn_boxed(self, mut task: LocalBoxFuture<'static, ()>) {
        wasm_bindgen_futures::spawn_local(std::future::poll_fn(move |context| {
            if self.0.is_disposed() { Poll::Ready(()) } else { task.poll_unpin(context) }
        }));
    }
}

/// One task at a time, so that a slow, old answer never replaces a newer one.
#[derive(Clone, Copy)]
pub struct LatestTask(Tasks, StoredValue<Option<Abort>>);

/// Drops a task at once, with all that it holds.
struct Abort(AbortHandle);

impl Drop for Abort {
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl LatestTask {
    pub fn here() -> Self {
        Self(Tasks::here(), StoredValue::new(None))
    }

    pub fn replace(self, task: impl Future<Output = ()> + 'static) {
        let (task, handle) = abortable(task.boxed_local());
        self.1.set_value(Some(Abort(handle)));
        self.0.spawn(task.map(drop));
    }
}

/// Starts the task that `start` gives, in place of the last, whenever a signal that `start` reads
/// has changed.
pub fn restarting<T: Future<Output = ()> + 'static>(start: impl Fn() -> Option<T> + 'static) {
    let latest = LatestTask::here();
    watch(move || latest.replace(OptionFuture::from(start()).map(drop)));
}

/// Runs `effect` soon, and again whenever a signal that it read has changed.
pub fn watch(effect: impl Fn() + 'static) {
    // One copy of the machinery serves every caller, which keeps the page small.
    fn erased(effect: Box<dyn Fn()>) {
        Effect::new(effect);
    }
    erased(Box::new(effect));
}

/// Makes the running effect follow `memo`. Its `track` would not: a memo hears of no change until
/// it has been read.
pub fn depend_on<T: Send + Sync + 'static>(memo: Memo<T>) {
    drop(memo.read());
}

pub async fn sleep(millis: u32) {
    gloo_timers::future::TimeoutFuture::new(millis).await;
}

/// Builds `view` anew, with fresh elements and state, whenever `key` changes; nothing for `None`.
/// A plain closure would reuse the old elements.
pub fn keyed<K, V>(
    key: impl Fn() -> Option<K> + Clone + Send + 'static,
    view: impl Fn(K) -> V + Clone + Send + 'static,
) -> AnyView
where
    K: Clone + Eq + Hash + Send + 'static,
    V: IntoView + 'static,
{
    view! { <For each=key key=K::clone children=move |key| view(key).into_any() /> }.into_any()
}

/// Shows `view` while `condition` holds.
pub fn when<V: IntoView + 'static>(
    condition: impl Fn() -> bool + Send + Sync + 'static,
    view: impl Fn() -> V + Send + Sync + 'static,
) -> AnyView {
    fn erased(condition: Signal<bool>, view: ViewFn) -> AnyView {
        let condition = Memo::new(move |_| condition.get());
        keyed(move || condition.get().then_some(()), move |()| view.run())
    }
    erased(Signal::derive(condition), ViewFn::from(move || view().into_any()))
}
