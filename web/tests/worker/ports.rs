//! The ports that need no server. Journeys cover HTTP.

use std::{cell::Cell, rc::Rc, time::Duration};

use futures::{FutureExt, future::select};
use gloo_net::http::Request;
use jobdeck_web::worker::host;
use jobdeck_workbench::host::{Collection, Host, Write};
use wasm_bindgen_futures::JsFuture;
use wasm_bindgen_test::wasm_bindgen_test;

fn put(key: &str, value: Option<&str>) -> Write {
    Write { collection: Collection::Tabs, key: key.into(), value: value.map(String::from) }
}

async fn script(code: &str) {
    JsFuture::from(js_sys::Promise::resolve(&js_sys::eval(code).unwrap())).await.unwrap();
}

#[wasm_bindgen_test]
async fn the_store_keeps_order_and_outlives_its_user() {
    let store = host("order").0.store;
    let writes = ["c", "a", "b", "d"].map(|key| put(key, Some(&format!("{key}\0🦆"))));
    store.commit([&writes[..], &[put("d", None), put("a", Some(""))]].concat()).await.unwrap();

    let store = host("order").0.store;
    assert_eq!(store.get(Collection::Tabs, "a").await, Ok(Some(String::new())));
    assert_eq!(store.get(Collection::Jobs, "a").await, Ok(None));
    let entry = |key: &str| (key.to_owned(), format!("{key}\0🦆"));
    assert_eq!(store.scan(Collection::Tabs, Some("a"), 9).await, Ok(vec![entry("b"), entry("c")]));
    assert_eq!(store.scan(Collection::Tabs, Some("a"), 1).await, Ok(vec![entry("b")]));
    assert_eq!(store.scan(Collection::Tabs, None, 0).await, Ok(vec![]));
}

#[wasm_bindgen_test]
async fn the_store_reopens_after_its_database_is_deleted() {
    let store = host("deleted").0.store;
    store.commit(vec![put("old", Some("1"))]).await.unwrap();
    script("new Promise((done) => (indexedDB.deleteDatabase('deleted').onsuccess = done))").await;
    store.commit(vec![put("new", Some("2"))]).await.unwrap();
    assert_eq!(store.scan(Collection::Tabs, None, 9).await, Ok(vec![("new".into(), "2".into())]));
}

#[wasm_bindgen_test]
async fn a_store_of_a_newer_release_is_unavailable() {
    script("new Promise((done) => (indexedDB.open('newer', 99).onsuccess = done))").await;
    let read = host("newer").0.store.get(Collection::Tabs, "a").await;
    assert!(matches!(read, Err(jobdeck_core::Error::Storage(_))), "{read:?}");
}

async fn assert_claims_exclude(one: &Host, other: &Host) {
    let held = one.peers.claim("job").await;
    let _unrelated = other.peers.claim("other job").await;
    // A later claim of a free name overtakes this waiter. It then gives up, and must not keep the
    // next from its turn.
    let waited = select(other.peers.claim("job"), other.peers.claim("free job")).await;
    assert!(matches!(waited, futures::future::Either::Right(_)));
    drop((waited, held));
    other.peers.claim("job").await;
}

#[wasm_bindgen_test]
async fn a_name_has_one_holder_with_web_locks_and_without() {
    let (one, other) = (host("claims").0, host("claims").0);
    assert_claims_exclude(&one, &other).await;
    script("Object.defineProperty(navigator, 'locks', { configurable: true })").await;
    assert_claims_exclude(&one, &other).await;
    script("delete navigator.locks").await;
}

#[wasm_bindgen_test]
async fn sleeping_for_no_time_lets_other_tasks_run() {
    let clock = host("clock").0.platform.clock;
    let fired = Rc::new(Cell::new(false));
    let flag = fired.clone();
    let _timer = gloo_timers::callback::Timeout::new(5, move || flag.set(true));
    let forever = clock.sleep(Duration::MAX);
    while !fired.get() {
        clock.sleep(Duration::ZERO).await;
    }
    assert_eq!(forever.now_or_never(), None);
}

#[wasm_bindgen_test]
async fn a_file_is_its_parts_in_order() {
    for (parts, text) in [(&["a,", "", "é"][..], "a,é"), (&[], "")] {
        let mut file = host("files").0.files.create("text/csv").await.unwrap();
        for part in parts {
            file.write(part.as_bytes()).await.unwrap();
        }
        let reply = Request::get(&file.finish().await.unwrap()).send().await.unwrap();
        assert_eq!(reply.headers().get("content-type").unwrap(), "text/csv");
        assert_eq!(reply.text().await.unwrap(), text);
    }
}
