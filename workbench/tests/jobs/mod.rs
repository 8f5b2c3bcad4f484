//! Jobs on the fake servers, through the library and through the workbench.

mod bigquery;
mod cancel;
mod check;
#[cfg(not(target_arch = "wasm32"))]
mod config_schema;
mod connections;
mod cost;
mod crashes;
mod dremio;
mod duplicates;
mod exactly_once;
mod history;
mod identity;
mod migrations;
mod paging;
mod plans;
mod polling;
mod resume;
mod server_list;
mod sign_in;
mod spending;
mod statement_kinds;
mod statistics;
mod trino;
mod types;
mod workspace;
mod write_policy;

use jobdeck_core::{Error, job::*};
use jobdeck_fakes::{Data, Effect, Fault, Scenario};
use jobdeck_workbench::{id::JobKey, protocol::*, record::JobRecord};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::{Server::*, *};

/// Trino too, for what holds whether or not a job outlives its page.
const EVERY_SERVER: [Server; 4] = [BigQuery, Dremio, DremioCloud, Trino];

fn world_of_every_server() -> std::rc::Rc<World> {
    let world = World::new();
    world.network.config.replace(config_of(&EVERY_SERVER, "none"));
    world
}

/// The problem that a job ended with.
#[track_caller]
fn problem(record: &JobRecord) -> &Problem {
    match record.state() {
        JobState::Ended(Outcome::Failed(problem) | Outcome::Unknown(problem)) => problem,
        other => panic!("expected a problem, but the job is {other:?}"),
    }
}

/// The cells of a result that is given in the engine's own wire format.
fn decoded(server: Server, schema: &str, rows: &str) -> jobdeck_core::Result<Vec<Vec<String>>> {
    let world = World::new();
    world
        .fake(server)
        .script("q", Scenario { data: Some(Data::literal(schema, rows)), ..Scenario::default() });
    let results = world
        .run(async { succeeded(world.client(server).query("q", HOUR).await?).results().await })?;
    Ok(world.cells(&results))
}
