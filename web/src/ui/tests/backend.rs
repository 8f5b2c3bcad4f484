use std::{cell::Cell, rc::Rc};

use futures::FutureExt;
use jobdeck_core::Error;
use jobdeck_workbench::protocol::{Open, Wake};
use leptos::prelude::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::ui::{
    backend::Backend,
    testing::{FakeWorker, Screen, settle},
};

async fn start(worker: &FakeWorker) -> (Backend, Screen) {
    let found = Rc::new(Cell::new(None));
    let slot = found.clone();
    let screen = worker.mount(move || slot.set(use_context::<Backend>())).await;
    (found.get().unwrap(), screen)
}

#[wasm_bindgen_test]
async fn a_death_fails_pending_calls_and_holds_new_ones_until_open_answers() {
    let worker = FakeWorker::default();
    let (backend, _screen) = start(&worker).await;
    worker.answer::<Open>(|_| Err(Error::Canceled));
    let open = move || backend.call(Open { site: String::new(), sessions: Vec::new() });
    backend.open_with(move || open().map(drop).boxed_local());
    settle().await;

    let pending = backend.call(Wake {});
    let dead = worker.inbox();
    dead.died("crash");
    dead.died("an echo of the same crash");
    backend.send(Wake {});
    assert_eq!((worker.calls::<Open>().len(), worker.calls::<Wake>().len()), (2, 1));
    assert!(matches!(pending.await, Err(Error::Stopped(_))));
    settle().await;
    assert_eq!((worker.calls::<Wake>().len(), untrack(|| backend.restarts())), (2, 1));
}

#[wasm_bindgen_test]
async fn a_worker_that_keeps_dying_is_given_up() {
    let worker = FakeWorker::default();
    let (backend, _screen) = start(&worker).await;
    for _ in 0..5 {
        worker.inbox().died("out of memory");
    }
    let error = backend.call(Wake {}).await.unwrap_err();
    assert!(error.to_string().contains("keeps stopping (out of memory)"), "{error}");
}
