//! Ctrl+C, SIGTERM, `--timeout` and a closed pipe.

use std::io::{BufRead, BufReader, Read};

use nix::sys::signal::Signal::{SIGINT, SIGTERM};

use crate::support::*;

const ENDLESS: &str = "SELECT n -- fake: rows=1000000000";

#[test]
fn a_signal_cancels_the_job_and_waits_for_the_confirmation() {
    for (engine, (sent, code)) in
        ENGINES.into_iter().zip([(SIGINT, 130), (SIGTERM, 143), (SIGINT, 130)])
    {
        let setup = Setup::new();
        let child = setup.start(&format!("run -c {engine} -o a.csv -e"), &[SLOW]);
        setup.until_running(engine);
        signal(&child, sent);
        ended(child).assert_ends(code, "has confirmed that the job is canceled");
        assert_eq!(setup.jobs(engine)[0]["outcome"], "canceled");
        assert!(setup.files().is_empty());
    }
}

#[test]
fn a_second_ctrl_c_leaves_with_an_unknown_outcome() {
    let setup = Setup::new();
    let mut child =
        setup.start("run -c dremio -o a.csv -e", &[&format!("{SLOW} cancel_ms=500000")]);
    setup.until_running("dremio");
    signal(&child, SIGINT);
    until(|| setup.jobs("dremio")[0]["cancel_received"] == true);
    until(|| {
        signal(&child, SIGINT);
        child.try_wait().unwrap().is_some()
    });
    ended(child).assert_ends(4, "has not confirmed the cancel");
    assert!(setup.files().is_empty());
}

#[test]
fn a_write_that_beats_the_cancel_is_a_success() {
    let write = "INSERT INTO t VALUES (1) -- fake: run_ms=4000 cancel_ms=60000";
    let script = format!("DELETE FROM t WHERE n = 1; {write}");
    let call = write.replace("INSERT INTO t VALUES", "CALL d.p");
    let runs = [("bigquery", write), ("bigquery", &script), ("bigquery", &call), ("dremio", write)]
        .map(|(engine, sql)| {
            let setup = Setup::new();
            let child = setup.start(&format!("run -c {engine} -e"), &[sql]);
            setup.until_running(engine);
            signal(&child, SIGINT);
            (setup, engine, child)
        });
    for (setup, engine, child) in runs {
        ended(child).assert_ends(0, "The cancel came too late");
        assert_eq!(setup.jobs(engine)[0]["outcome"], "succeeded");
    }
}

#[test]
fn a_timeout_cancels_the_job_and_stops_the_script() {
    let setup = Setup::new();
    let child = setup
        .start("run -c dremio --timeout 3 -e", &[&format!("{SLOW}\n; INSERT INTO t VALUES (1)")]);
    ended(child).assert_ends(1, "The timeout of 3.0 s has passed");
    let jobs = setup.jobs("dremio");
    assert!(jobs.len() <= 1 && jobs.iter().all(|job| job["outcome"] == "canceled"), "{jobs:?}");
}

#[test]
fn a_closed_pipe_is_quiet_and_stops_the_query() {
    let setup = Setup::new();
    for engine in ["bigquery", "trino"] {
        let mut child = setup.start(&format!("run -c {engine} -e"), &[ENDLESS]);
        close_pipe(&mut child);
        let ran = ended(child);
        assert_eq!((ran.code, &*ran.stderr), (141, ""));
    }
    assert_eq!(setup.jobs("trino")[0]["cancel_received"], true);
}

#[test]
fn ctrl_c_works_while_the_reader_stalls() {
    let setup = Setup::new();
    let mut child = setup.start("run -c trino -e", &[ENDLESS]);
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 100]).unwrap();
    signal(&child, SIGINT);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(setup.jobs("trino")[0]["cancel_received"], true);
}

#[test]
fn ctrl_c_leaves_a_job_that_is_only_waited_for() {
    let setup = Setup::new();
    let handle = setup.jobdeck("submit -c dremio -e", &[SLOW]).stdout;
    let mut child = setup.start("wait -v", &[&handle]);
    let mut stderr = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(stderr.next().unwrap().unwrap().starts_with("Waiting for dremio/"));
    signal(&child, SIGINT);
    assert!(stderr.any(|line| line.unwrap().contains("The job goes on")));
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(setup.jobs("dremio")[0]["cancel_received"], false);
}
