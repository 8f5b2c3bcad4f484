//! Work and views that live exactly as long as they should.

use std::{hash::Hash, task::Poll};

use futures::{FutureExt, future::LocalBoxFuture};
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
    // One copy of the machinery serves every caller, which keeps the page small.
    fn erased(condition: Signal<bool>, view: ViewFn) -> AnyView {
        keyed(move || condition.get().then_some(()), move |()| view.run())
    }
    erased(Signal::derive(condition), ViewFn::from(move || view().into_any()))
}
