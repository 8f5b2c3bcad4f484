//! SQL text, scripts, parameters, completion and closed tabs.

mod closed_tabs;
mod completion;
mod format;
mod parameters;
#[cfg(not(target_arch = "wasm32"))]
mod properties;
mod run_requests;
mod scripts;
mod session_state;
mod text;

use jobdeck_core::{
    job::*,
    sql::{self, Dialect},
};
use jobdeck_workbench::{id::JobKey, protocol::*, record::JobRecord};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::{
    Server::{BigQuery, Dremio},
    *,
};

/// The text that a job's error points at.
#[track_caller]
fn blamed_text(world: &World, server: Server, record: &JobRecord) -> String {
    let JobState::Ended(Outcome::Failed(problem)) = record.state() else {
        panic!("the job is {:?}", record.state())
    };
    let engine = world.client(server).capabilities();
    let bytes = jobdeck_core::job::locate(&record.spec, engine, problem.position.unwrap()).unwrap();
    record.spec.sql[bytes].into()
}
