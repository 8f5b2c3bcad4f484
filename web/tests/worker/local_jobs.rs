//! How jobs run on Local: sessions, scripts, paging, cancel and errors.

use jobdeck_core::{Error, job::*};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::{
    cases::{LONG, texts},
    tab::Tab,
};

const ENDLESS: &str = "FROM range(10000000000)";
const SLOW: &str = "SELECT sum(hash(range)) FROM range(1000000000000)";

#[wasm_bindgen_test]
async fn the_sample_is_there() {
    let sql = "SELECT count(*), min(flight_date), typeof(max(speed_knots)) FROM birdstrikes";
    assert_eq!(Tab::new().value(sql).await, "10000|1990-01-08|INTEGER");
}

#[wasm_bindgen_test]
async fn a_result_that_fits_the_first_page_says_so() {
    let tab = Tab::new();
    for rows in [1, 2048] {
        let results = tab.results(&format!("FROM range({rows})")).await;
        assert_eq!((results.progress().total_rows, results.columns().len()), (Some(rows), 1));
    }
}

#[wasm_bindgen_test]
async fn an_error_midway_is_no_clean_end() {
    let sql = "SELECT if(range = 900000, error('boom'), range) FROM range(1000000)";
    let results = Tab::new().results(sql).await;
    let error = results.load(0..u64::MAX).await.unwrap_err();
    assert!(
        matches!(&error, Error::Failed(problem) if problem.message == "Invalid Input Error: boom"),
        "{error}"
    );
    assert!(results.load(0..u64::MAX).await.is_err());
    assert_eq!(results.progress().total_rows, None);
}

#[wasm_bindgen_test]
async fn a_newer_job_ends_an_unread_result_of_its_own_tab_only() {
    let tab = Tab::new();
    let endless = tab.results(ENDLESS).await;
    assert_eq!(tab.neighbour().value("SELECT 1").await, "1");
    endless.load(0..10_000).await.unwrap();

    let newer = tab.results("FROM range(200000)").await;
    assert!(matches!(endless.load(0..u64::MAX).await, Err(Error::ResultsGone(_))));
    drop(endless);
    assert_eq!(texts(&newer).await.len(), 200_000);
}

#[wasm_bindgen_test]
async fn a_canceled_stream_is_no_clean_end() {
    let tab = Tab::new();
    let success = tab.run("FROM range(1000000000000) WHERE range < 500000").await;
    let job = success.handle.clone();
    let results = success.results().await.unwrap();
    let cancel = async {
        results.load(0..100_000).await.unwrap();
        tab.client.cancel(&job).await.unwrap();
    };
    assert!(futures::join!(results.load(0..u64::MAX), cancel).0.is_err());
    assert_eq!(results.progress().total_rows, None);
    assert_eq!(tab.value("SELECT 1").await, "1");
}

#[wasm_bindgen_test]
async fn a_job_waits_for_its_tab_and_a_canceled_write_leaves_nothing() {
    let tab = Tab::new();
    tab.run("CREATE TEMP TABLE t (n BIGINT)").await;
    let insert = "INSERT INTO t FROM range(1000000000000) WHERE hash(range) % 1000 = 0";
    let (slow, next) = (tab.submit(insert).await, tab.submit("SELECT count(*) FROM t").await);
    for _ in 0..3 {
        assert_eq!(tab.nudge(&slow).await, Phase::Running);
        assert_eq!(tab.nudge(&next).await, Phase::Queued);
    }
    assert_eq!(tab.neighbour().value("SELECT 1").await, "1");

    tab.client.cancel(&slow).await.unwrap();
    assert!(matches!(tab.client.wait(&slow, LONG).await, Ok(Waited::Canceled(_))));
    assert_eq!(texts(&tab.finish(&next).await.results().await.unwrap()).await, [["0"]]);
}

#[wasm_bindgen_test]
async fn a_queued_job_can_be_canceled() {
    let tab = Tab::new();
    tab.run("SELECT 1").await;
    let (slow, next) = (tab.submit(SLOW).await, tab.submit("SELECT 1").await);
    assert_eq!([tab.nudge(&slow).await, tab.nudge(&next).await], [Phase::Running, Phase::Queued]);
    tab.client.cancel(&next).await.unwrap();
    assert_eq!([tab.nudge(&slow).await, tab.nudge(&next).await], [Phase::Running, Phase::Canceled]);
}

#[wasm_bindgen_test]
async fn temporary_tables_and_variables_last_within_a_tab() {
    let tab = Tab::new();
    tab.run("CREATE TEMP TABLE t AS SELECT 2 AS n; SET VARIABLE v = 3").await;
    assert_eq!(tab.value("SELECT n * getvariable('v') FROM t").await, "6");
    assert!(tab.neighbour().problem("FROM t").await.message.contains("does not exist"));
}

#[wasm_bindgen_test]
async fn a_write_gives_its_count_and_no_table() {
    let tab = Tab::new();
    for (sql, affected) in [
        ("CREATE TEMP TABLE t (n INT)", None),
        ("INSERT INTO t FROM range(5)", Some(5)),
        ("UPDATE t SET n = 0 WHERE n > 2", Some(2)),
        ("DELETE FROM t WHERE false", Some(0)),
        ("CREATE TEMP TABLE u AS FROM t", Some(5)),
        ("DROP TABLE u", None),
    ] {
        let success = tab.run(sql).await;
        assert_eq!(success.status.stats.rows_affected, affected, "{sql}");
        assert!(success.results().await.unwrap().columns().is_empty(), "{sql}");
    }
    assert_eq!(tab.value(r#"SELECT 7::BIGINT AS "Count""#).await, "7");
    assert_eq!(tab.value(r#"INSERT INTO t VALUES (8) RETURNING n::BIGINT AS "Count""#).await, "8");
}

#[wasm_bindgen_test]
async fn a_script_stops_at_its_first_error_and_says_where() {
    let tab = Tab::new();
    let lines = "\n".repeat(9);
    let sql = format!("CREATE TEMP TABLE t AS SELECT 1;\nFROM t;{lines}SELEC 2; DROP TABLE t");
    let problem = tab.problem(&sql).await;
    assert_eq!(problem.message, "Parser Error: syntax error at or near \"SELEC\"");
    assert_eq!(problem.position.and_then(|place| place.byte_in(&sql)), sql.find("SELEC 2"));
    assert_eq!(problem.advice.unwrap(), "The 2 statements before this one have run.");
    assert_eq!(tab.value("FROM t;; -- the end").await, "1");
}

#[wasm_bindgen_test]
async fn a_plan_is_estimated_without_running_and_measured_only_for_a_read() {
    use jobdeck_core::job::{ExplainMode::*, JobSpec};
    let tab = Tab::new();
    tab.run("CREATE TEMP TABLE t AS SELECT range AS n FROM range(1000)").await;
    let explain = |sql, mode| tab.client.explain(&JobSpec::query(sql), mode);
    let plan = async |sql, mode| {
        let results = tab.run(&explain(sql, mode).unwrap().sql).await.results().await.unwrap();
        tab.client.read_plan(&results).await.unwrap().nodes
    };
    let insert = "INSERT INTO t SELECT n FROM t";
    let estimated = plan(insert, Estimate).await;
    let scan = estimated.last().unwrap();
    assert_eq!(
        (&*estimated[0].name, scan.estimated_rows, scan.micros),
        ("INSERT", Some(1000), None)
    );
    assert!(explain(insert, Analyze).is_err() && explain("SELECT nextval('s')", Analyze).is_err());
    assert_eq!(tab.value("SELECT count(*) FROM t").await, "1000");

    let measured = plan("SELECT n % 7, count(*) FROM t WHERE n < 500 GROUP BY 1", Analyze).await;
    let (root, scan) = (&measured[0], measured.last().unwrap());
    assert_eq!((root.depth, root.rows_out, scan.rows_out), (0, Some(7), Some(500)));
    assert!(scan.micros.is_some() && scan.summary.ends_with('t'), "{scan:?}");
}

#[wasm_bindgen_test]
async fn sql_that_would_overrun_the_stack_is_refused() {
    let tab = Tab::new();
    let unions =
        |count| format!("SELECT count(*) FROM (SELECT 1{})", " UNION ALL SELECT 1".repeat(count));
    assert!(tab.problem(&unions(950)).await.message.contains("nested too deeply"));
    assert_eq!(tab.value(&unions(590)).await, "591");
}

#[wasm_bindgen_test]
async fn an_error_in_a_transaction_names_its_cause() {
    let problem = Tab::new().problem("BEGIN; FROM read_csv('missing.csv')").await;
    assert!(problem.message.contains("missing.csv"), "{problem:?}");
}

#[wasm_bindgen_test]
async fn the_clock_works_without_icu() {
    let tab = Tab::new();
    for truth in [
        "current_date - 1 < today()",
        "now()::DATE = current_date",
        "now() - INTERVAL 1 DAY < current_timestamp",
        "year(current_timestamp + INTERVAL 1 YEAR) = year(localtimestamp) + 1",
        "current_time::TIME = localtime",
    ] {
        assert_eq!(tab.value(&format!("SELECT {truth}")).await, "true", "{truth}");
    }
    let defaults =
        "CREATE TABLE stamped (at_ TIMESTAMP DEFAULT now(), day DATE DEFAULT current_date);
        INSERT INTO stamped DEFAULT VALUES RETURNING at_::DATE = day";
    assert_eq!(tab.value(defaults).await, "true");
}

#[wasm_bindgen_test]
async fn sql_that_needs_an_extension_says_so() {
    let tab = Tab::new();
    for (sql, extension) in [
        ("SELECT '{}'::JSON", "json"),
        ("FROM 'sales.parquet'", "parquet"),
        ("INSTALL spatial; LOAD spatial", "spatial"),
        ("SELECT year(TIMESTAMPTZ '2020-01-01 00:00:00+00')", "icu"),
    ] {
        let problem = tab.problem(sql).await;
        let message =
            format!("This SQL needs DuckDB's {extension} extension, which is not built in.");
        assert_eq!(problem.message, message);
        assert_eq!(problem.missing_extension.unwrap(), extension);
    }
}
