//! The cases, which know no engine. DuckDB exists only in a browser, so `web/tests/worker` includes
//! this file to run them on Local.

use std::{any::Any, time::Duration};

use futures::TryStreamExt;
use jobdeck_core::{
    check::{Check, Grade, Probes, Step},
    connection::Connection,
    job::{Client, JobHandle, JobSpec, Success, Waited},
    port::Platform,
    result::{Results, cell_text},
};

/// Calls the macro `$test` with the name of each case, followed by the other arguments.
macro_rules! each_case {
    ($test:ident $($arguments:tt)*) => {
        $test!(values_arrive_exactly $($arguments)*);
        $test!(an_empty_result_has_its_columns $($arguments)*);
        $test!(a_long_result_is_whole_and_in_order $($arguments)*);
        $test!(a_stored_handle_works_in_a_new_client_or_is_refused $($arguments)*);
        $test!(a_failure_tells_its_cause $($arguments)*);
        $test!(a_slow_job_is_pending_and_can_be_canceled $($arguments)*);
        $test!(jobs_and_the_catalog_are_listed $($arguments)*);
        $test!(a_write_tells_its_count $($arguments)*);
    };
}
pub(crate) use each_case;

/// An engine under test, and how to say each case to it.
pub struct Server {
    pub platform: Platform,
    pub connection: Connection,
    pub probes: Probes,
    /// Statements of which the last inserts three rows.
    pub write_three_rows: &'static [&'static str],
    /// What must last as long as the case does.
    pub _running: Option<Box<dyn Any>>,
}

pub const LONG: Duration = Duration::from_secs(120);

fn client(server: &Server) -> Client {
    Client::new(&server.connection, &server.platform).unwrap()
}

pub fn success(waited: jobdeck_core::Result<Waited>) -> Success {
    match waited.unwrap() {
        Waited::Succeeded(success) => success,
        Waited::Failed(problem) => panic!("{problem:?}"),
        _ => panic!("the job did not complete"),
    }
}

/// Every row, with `∅` for NULL.
pub async fn texts(results: &Results) -> Vec<Vec<String>> {
    let batches: Vec<_> = results.stream(0).try_collect().await.unwrap();
    let mut rows = Vec::new();
    for batch in batches {
        rows.extend((0..batch.num_rows()).map(|row| {
            let cells = results.columns().iter().zip(batch.columns());
            cells
                .map(|(column, array)| cell_text(column, array, row).unwrap_or("∅".into()))
                .collect()
        }));
    }
    rows
}

/// Takes one step of the connection check.
async fn assert_passes(server: &Server, step: Step) {
    let finding = Check::with_probes(&client(server), server.probes.clone()).step(step).await;
    assert_eq!(finding.grade, Grade::Passed, "{}\n{:?}", finding.detail, finding.cause);
}

pub async fn values_arrive_exactly(server: &Server) {
    assert_passes(server, Step::SignIn).await;
    assert_passes(server, Step::Types).await;
}

pub async fn an_empty_result_has_its_columns(server: &Server) {
    assert_passes(server, Step::EmptyResult).await;
}

pub async fn a_long_result_is_whole_and_in_order(server: &Server) {
    assert_passes(server, Step::Paging).await;
}

pub async fn a_stored_handle_works_in_a_new_client_or_is_refused(server: &Server) {
    let handle = client(server).submit(&JobSpec::query((server.probes.count_to)(3))).await.unwrap();
    let stored = serde_json::to_string(&handle).unwrap();

    let (client, handle) = (client(server), serde_json::from_str::<JobHandle>(&stored).unwrap());
    if !client.capabilities().finds_jobs {
        return assert!(matches!(
            client.wait(&handle, LONG).await,
            Err(jobdeck_core::Error::Invalid(_))
        ));
    }
    let results = success(client.wait(&handle, LONG).await).results().await.unwrap();
    let rows = texts(&results).await;
    assert_eq!(rows.iter().map(|row| &row[0]).collect::<Vec<_>>(), ["0", "1", "2"]);
    assert_eq!(client.find(&handle.id).await.unwrap().unwrap().handle.id, handle.id);
    assert_eq!(client.find("00000000-0000-0000-0000-000000000000").await, Ok(None));
}

pub async fn a_failure_tells_its_cause(server: &Server) {
    assert_passes(server, Step::Failure).await;
}

pub async fn a_slow_job_is_pending_and_can_be_canceled(server: &Server) {
    assert_passes(server, Step::Cancel).await;
}

pub async fn jobs_and_the_catalog_are_listed(server: &Server) {
    let engine = client(server).capabilities();
    if engine.finds_jobs || engine.lists_jobs {
        assert_passes(server, Step::JobList).await;
    }
    assert_passes(server, Step::Catalog).await;
}

pub async fn a_write_tells_its_count(server: &Server) {
    let client = client(server);
    let mut affected = None;
    for sql in server.write_three_rows {
        let handle = success(client.query(sql, LONG).await).handle;
        affected = client.describe(&handle).await.unwrap().status.stats.rows_affected;
    }
    assert_eq!(affected, Some(3));
}
