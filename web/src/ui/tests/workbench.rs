use jobdeck_core::{
    Error,
    connection::Connection,
    job::{JobState, Outcome, Problem},
};
use jobdeck_workbench::{id::JobKey, protocol::*, record::JobRecord};
use leptos::prelude::*;
use serde_json::json;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::ui::{
    app::Workbench,
    browser::now,
    testing::{FakeWorker, Screen, settle},
};

fn record(revision: u32, state: JobState) -> JobRecord {
    let record = json!({
        "key": JobKey::new(0, 1), "revision": revision, "connection": "Lake", "target": "",
        "spec": { "sql": "SELECT 1" }, "submitted_at": now(), "submission": "sent", "restarts": 0,
        "status": { "state": state }, "timeline": [], "cancel_requested": false,
    });
    serde_json::from_value(record).unwrap()
}

fn failed() -> JobState {
    JobState::Ended(Outcome::Failed(Problem::new("No such table")))
}

/// One tab on one connection, which shows `job`.
async fn open(worker: &FakeWorker, job: Option<JobRecord>) -> Screen {
    let lake = ConnectionInfo {
        connection: Connection::new("Lake", "any"),
        defined_by: DefinedBy::Site,
        engine_title: "Any".into(),
        server: None,
        capabilities: jobdeck_core::engine::Capabilities::UNKNOWN,
        cost_guard: None,
        billing_project: None,
        needs_sign_in: false,
        token_rejected: false,
    };
    let tab = EditorTab {
        id: "tab".into(),
        connection: "Lake".into(),
        sql: "SELECT 1".into(),
        job: job.as_ref().map(|job| job.key.clone()),
        ..EditorTab::default()
    };
    let workspace =
        Workspace { connections: vec![lake], engines: vec![], tabs: vec![tab], problems: vec![] };
    worker.answer::<Open>(move |_| Ok(workspace.clone()));
    if job.is_some() {
        worker.answer::<GetJob>(move |_| Ok(job.clone()));
    }
    worker.mount(|| view! { <Workbench /> }).await
}

fn status(screen: &Screen) -> String {
    screen.texts("[role=status]").concat()
}

#[wasm_bindgen_test]
async fn the_old_job_leaves_before_the_worker_has_answered_run() {
    let worker = FakeWorker::default();
    let screen = open(&worker, Some(record(1, failed()))).await;
    assert_eq!(screen.texts("[role=alert]"), ["No such table"]);
    screen.click("Run").await;
    screen.click("Run").await;
    assert_eq!((status(&screen).as_str(), screen.all("[role=alert]").len()), ("Queued", 0));
    let runs = worker.calls::<Run>();
    assert_eq!((runs.len(), runs[0].spec.session.as_deref()), (1, Some("tab")));

    worker.inbox().died("crash");
    settle().await;
    assert!(screen.texts("[role=alert]").concat().contains("If the job is in the history"));
    assert_eq!(worker.calls::<Run>().len(), 1);
}

#[wasm_bindgen_test]
async fn a_cancel_before_the_reply_to_run_is_passed_on() {
    let worker = FakeWorker::default();
    let screen = open(&worker, None).await;
    screen.click("Run").await;
    screen.click("Cancel").await;
    assert_eq!(status(&screen), "Queued · stopping…");
    worker.reply::<Run>(record(1, JobState::Queued));
    settle().await;
    assert_eq!(worker.calls::<Cancel>().len(), 1);
}

#[wasm_bindgen_test]
async fn an_event_that_overtakes_the_reply_to_run_wins() {
    let worker = FakeWorker::default();
    let screen = open(&worker, None).await;
    screen.click("Run").await;
    worker.emit(Event::Job(record(2, failed()).into()));
    worker.reply::<Run>(record(1, JobState::Queued));
    settle().await;
    assert!(status(&screen).starts_with("Failed"), "{}", status(&screen));
}

#[wasm_bindgen_test]
async fn the_ticking_time_is_kept_from_screen_readers() {
    let worker = FakeWorker::default();
    let screen = open(&worker, Some(record(1, JobState::Running))).await;
    let silent = || screen.texts("[role=status] > [aria-hidden]").concat();
    assert!(silent().ends_with('s'), "{}", silent());
    worker.emit(Event::Job(record(2, failed()).into()));
    settle().await;
    assert_eq!(silent(), "");
}

#[wasm_bindgen_test]
async fn a_hold_and_a_refused_cancel_are_shown() {
    let mut job = record(1, JobState::Running);
    job.blocked_by = Some(Error::TimedOut { server: "lake".into() });
    job.cancel_refused = Some("Access denied.".into());
    let worker = FakeWorker::default();
    let screen = open(&worker, Some(job)).await;
    assert!(screen.texts("[role=alert]")[0].starts_with("lake did not answer in time."));
    assert_eq!(
        screen.texts(".notice.warning"),
        ["The engine did not cancel the job. Access denied."]
    );
    screen.click("Retry now").await;
    assert_eq!(worker.calls::<Wake>().len(), 1);
}
