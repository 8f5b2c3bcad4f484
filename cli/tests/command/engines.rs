//! On the BigQuery emulator and a real Trino.

use std::env;

use nix::sys::signal::Signal::SIGINT;

use crate::support::*;

fn address(variable: &str) -> String {
    env::var(variable).expect("./dev test-engines sets it")
}

fn real() -> Setup {
    Setup::new().with("bigquery", "url", address("BIGQUERY_EMULATOR")).with(
        "trino",
        "url",
        address("TRINO_URL"),
    )
}

/// Trino's own word on the query that has `mark` in it: its error, or else its state.
fn trino_state(mark: &str) -> String {
    let queries = get(&format!("{}/v1/query", address("TRINO_URL")));
    let mut marked = queries
        .as_array()
        .unwrap()
        .iter()
        .filter(|it| it["query"].as_str().unwrap().contains(mark));
    let state =
        marked.next().and_then(|it| it["errorCode"]["name"].as_str().or(it["state"].as_str()));
    state.unwrap_or_default().into()
}

#[test]
#[ignore = "./dev test-engines starts the engines"]
fn the_check_passes() {
    let setup = real();
    for engine in ["bigquery", "trino"] {
        setup.jobdeck("check", &[engine]).assert_ends(0, " 0 failed");
    }
}

#[test]
#[ignore = "./dev test-engines starts the engines"]
fn a_script_on_trino_keeps_its_session_and_its_parameters() {
    let setup = real();
    let script = "USE tpch.tiny; SET TIME ZONE 'Asia/Tokyo';
        SELECT n_name, current_timezone() AS zone FROM nation WHERE n_nationkey IN (@keys) ORDER BY 1";
    let ran = setup.run("trino -p keys=0,2", script);
    assert_eq!(ran.quiet_success(), "n_name,zone\nALGERIA,Asia/Tokyo\nBRAZIL,Asia/Tokyo\n");
    setup.run("trino", "USE tpch.tiny;\nSELECT nope FROM nation").assert_ends(1, "at -e:2:8");
    setup.run("trino", "START TRANSACTION; SELECT 1").assert_ends(1, "rolled back");
    assert_eq!(
        setup.run("trino", "START TRANSACTION; SELECT 1 AS a; COMMIT").quiet_success(),
        "a\n1\n"
    );
    assert_eq!(
        setup.run("trino", "TABLE tpch.tiny.orders").quiet_success().lines().count(),
        15_001
    );
    setup.jobdeck("ls -c trino tpch.nope", &[]).assert_ends(1, "has no tpch.nope");
    setup.jobdeck("describe -c trino nation", &[]).assert_ends(1, "nation");
    setup.jobdeck("ls -c trino tpch.tiny", &[]).assert_ends(0, "\nnation,table\n");
    setup
        .jobdeck("describe -c trino tpch.tiny.nation", &[])
        .assert_ends(0, "\nn_name,varchar(25),");
}

#[test]
#[ignore = "./dev test-engines starts the engines"]
fn trino_is_left_with_no_running_query() {
    let setup = real();
    let mark = |name| format!("{name} {}", std::process::id());
    let sql = format!("SELECT max(l_comment) FROM tpch.sf1000.lineitem -- {}", mark("signal"));
    let child = setup.start("run -c trino -e", &[&sql]);
    until(|| trino_state(&mark("signal")) == "RUNNING");
    signal(&child, SIGINT);
    ended(child).assert_ends(130, "confirmed");
    assert_eq!(trino_state(&mark("signal")), "USER_CANCELED");

    let mut child = setup
        .start("run -c trino -e", &[&format!("TABLE tpch.sf1000.lineitem -- {}", mark("pipe"))]);
    close_pipe(&mut child);
    assert_eq!(ended(child).code, 141);
    until(|| trino_state(&mark("pipe")) == "USER_CANCELED");
}

#[test]
#[ignore = "./dev test-engines starts the engines"]
fn a_job_on_the_emulator_is_fetched_and_compared_with_trino() {
    let setup = real();
    let left = "SELECT n, NUMERIC '0.5' AS half FROM UNNEST(GENERATE_ARRAY(1, @last)) n ORDER BY n";
    setup.write("a.sql", &format!("-- connection: bigquery\n{left}"));
    let handle = setup.jobdeck("submit a.sql -p last=2", &[]).stdout;
    assert_eq!(setup.jobdeck("fetch", &[&handle]).quiet_success(), "n,half\n1,0.5\n2,0.5\n");

    let right =
        "SELECT n, IF(n = @odd, 0.51, 0.50) AS half FROM UNNEST(sequence(1, @last)) AS t (n)";
    setup.write("b.sql", &format!("-- connection: trino\n{right}"));
    let compare = |odd| setup.jobdeck("compare a.sql b.sql -k n -f csv -p last=3000 -p", &[odd]);
    compare("odd=0").assert_ends(0, "All values are equal");
    compare("odd=77").assert_ends(3, ",77,0.5,0.51,");
}

#[test]
#[ignore = "./dev test-engines starts the engines"]
fn a_password_goes_to_trino_only_over_https_that_the_system_trusts() {
    let setup = real().with("trino", "url", address("TRINO_HTTPS_URL"));
    let setup = setup.with("trino", "auth", "password").with("trino", "user", "analyst");
    let (setup, who) = (setup.env("JOBDECK_PASSWORD", "wrong"), "SELECT current_user AS who");
    setup.run("trino", who).assert_ends(1, "certificate");
    let setup = setup.env("SSL_CERT_FILE", &address("TRINO_CERTIFICATE"));
    setup.run("trino", who).assert_ends(1, "refused the user name or password");
    let setup = setup.env("JOBDECK_TRINO_PASSWORD", "correct: hörse");
    assert_eq!(setup.run("trino", who).quiet_success(), "who\nanalyst\n");
}
