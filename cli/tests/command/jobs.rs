//! A job's life in steps, the server's jobs, the catalog and the check.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn one_process_submits_and_others_wait_fetch_show_and_rerun() {
    let setup = Setup::new();
    for (engine, more) in [("bigquery", "location=europe-north1 hidden_ms=1500"), ("dremio", "")] {
        let sql = format!("{TWO_ROWS} run_ms=300 {more}");
        let handle = setup.jobdeck(&format!("submit -c {engine} -e"), &[&sql]);
        let handle = handle.quiet_success().trim_end();
        assert_eq!(setup.jobdeck("wait", &[handle]).quiet_success(), "");
        assert_eq!(setup.jobdeck("fetch", &[handle]).quiet_success(), TWO_ROWS_CSV);
        let shown: Value =
            serde_json::from_str(&setup.jobdeck("show -f jsonl", &[handle]).stdout).unwrap();
        assert_eq!([&shown["handle"], &shown["state"], &shown["sql"]], [handle, "Completed", &sql]);
        setup.jobdeck("cancel", &[handle]).assert_ends(1, "too late");
        assert_eq!(setup.jobs(engine).len(), 1);

        let id = setup.jobs(engine)[0]["id"].as_str().unwrap().to_owned();
        let rerun = setup.jobdeck("rerun -c", &[engine, &id]);
        assert_eq!((rerun.code, &*rerun.stdout), (0, TWO_ROWS_CSV));
        assert_eq!(rerun.stderr.contains("context or branches"), engine == "dremio");
        assert_eq!(setup.jobs(engine).len(), 2);
        setup.jobdeck("jobs -c", &[engine]).assert_ends(0, &format!("\n{handle},Completed,"));
        assert_eq!(setup.jobdeck("jobs -n 1 -c", &[engine]).stdout.lines().count(), 2);
    }
}

#[test]
fn exit_codes_tell_what_became_of_a_job() {
    let setup = Setup::new();
    for engine in ["bigquery", "dremio"] {
        let submit = |sql| setup.jobdeck(&format!("submit -c {engine} -e"), &[sql]).stdout;
        let slow = submit(SLOW);
        setup.jobdeck("wait --timeout 0.2", &[&slow]).assert_ends(5, "still running");
        setup.jobdeck("cancel", &[&slow]).quiet_success();
        assert_eq!(setup.jobs(engine)[0]["outcome"], "canceled");
        setup.jobdeck("wait", &[&slow]).assert_ends(1, "canceled");
        let failing = submit("SELECT 1 -- fake: fail=invalidQuery message=Oops");
        setup.jobdeck("fetch", &[&failing]).assert_ends(1, "Oops");
        setup.jobdeck("show -c", &[engine, "0000"]).assert_ends(1, "has no job");
        setup.jobdeck("cancel -c", &[engine, ""]).assert_ends(2, "not a job's handle");
    }
}

#[test]
fn what_no_other_process_could_take_up_is_not_submitted() {
    let setup = Setup::new();
    setup.jobdeck("submit -c trino -e", &[TWO_ROWS]).assert_ends(2, "jobdeck run");
    setup.jobdeck("submit -c dremio -e", &["SELECT 1; SELECT 2"]).assert_ends(2, "jobdeck run");
    assert!(setup.jobs("trino").is_empty() && setup.jobs("dremio").is_empty());
}

#[test]
fn a_write_is_rerun_only_when_agreed_to() {
    let setup = Setup::new();
    let script = format!("SELECT '{}'; INSERT INTO t VALUES (1)", "long".repeat(60));
    let handle = setup.jobdeck("submit -c bigquery -e", &[&script]).stdout;
    setup.jobdeck("rerun", &[&handle]).assert_ends(2, "INSERT INTO t VALUES (1)\nNothing was sent");
    assert_eq!(setup.jobs("bigquery").len(), 1);
    assert_eq!(setup.jobdeck("rerun --yes", &[&handle]).code, 0);
    assert_eq!(setup.jobs("bigquery").len(), 2);
}

#[test]
fn a_job_is_rerun_on_the_same_data_or_not_at_all() {
    let setup = Setup::new().with("bigquery", "project", "p2");
    let on_branch = "-- source_version nessie: branch dev\nSELECT 1";
    let handle = setup.jobdeck("submit -c dremio -e", &[on_branch]).stdout;
    setup.jobdeck("rerun", &[&handle]).assert_ends(2, "its header asks for some");

    let handle = setup.jobdeck("submit -c bigquery -e", &["SELECT * FROM sales.orders"]).stdout;
    let setup = setup.with("bigquery", "project", "p1");
    setup.jobdeck("rerun", &[&handle]).quiet_success();
    let query = &setup.jobs("bigquery")[1]["configuration"]["query"];
    assert_eq!(
        query["connectionProperties"],
        json!([{"key": "dataset_project_id", "value": "p2"}])
    );
}

#[test]
fn a_write_that_another_process_cancels_on_trino_may_have_been_made() {
    let setup = Setup::new();
    let running =
        setup.start("run -c trino -e", &["INSERT INTO t VALUES (1) -- fake: run_ms=600000"]);
    setup.until_running("trino");
    let id = setup.jobs("trino")[0]["id"].as_str().unwrap().to_owned();
    setup.jobdeck("cancel -c trino", &[&id]).assert_ends(4, "came in time");
    assert_eq!(ended(running).code, 4);
}

#[test]
fn the_catalog_is_listed_whole() {
    let setup = Setup::new();
    setup.control("bigquery", "settings", json!({ "list_page": 7, "archived_tables": 30 }));
    setup.jobdeck("ls -c bigquery p1", &[]).assert_ends(0, "\nsales,dataset\n");
    assert_eq!(setup.jobdeck("ls -c bigquery p1.archive", &[]).stdout.lines().count(), 31);
    setup.jobdeck("ls -c bigquery p1.sales.orders", &[]).assert_ends(1, "is a table");
    setup.jobdeck("ls -c dremio", &[]).assert_ends(0, "\nSales,space\n");
    let described = setup.jobdeck("describe -c bigquery p1.analytics.events", &[]);
    assert!(described.quiet_success().starts_with("name,type,required,comment\n"));
    assert!(described.stdout.lines().any(|line| line.split(',').next().unwrap().contains('.')));
    setup.jobdeck("describe -c bigquery p1.sales.nope", &[]).assert_ends(1, "Not found");
}

#[test]
fn the_check_prints_its_report_and_fails_with_it() {
    let setup = Setup::new();
    setup.control("bigquery", "settings", json!({ "directives": "bytes=0" }));
    // The fake runs no SQL, so its values are not those that were asked for.
    let ran = setup.jobdeck("check bigquery", &[]);
    ran.assert_ends(1, "passed  Sign-in");
    ran.assert_ends(1, "FAILED  Types");
    assert!(!ran.stdout.contains("127.0.0.1") && !ran.stdout.contains("p1"), "{ran:?}");
}

#[test]
fn another_process_cancels_a_query_that_it_finds_in_the_list_of_trino() {
    let setup = Setup::new();
    let running = setup.start("run -c trino -e", &[SLOW]);
    setup.until_running("trino");
    let listed = setup.jobdeck("jobs -c trino", &[]).stdout;
    let (handle, _) = listed.lines().find_map(|line| line.split_once(",Running,")).unwrap();
    setup.jobdeck("cancel", &[handle]).quiet_success();
    ended(running).assert_ends(1, "The job was canceled");
}
