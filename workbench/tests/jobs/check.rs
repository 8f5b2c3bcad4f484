//! The connection check: what it sends, what it notices, and what its report leaves out.

use jobdeck_core::{
    check::{Check, Grade, Probes, Report, Sample, Step},
    connection::{Auth, Credential, Secret},
    sql::{self, Dialect},
};
use serde_json::json;

use super::*;

/// The fakes run no SQL, so these say what to answer.
fn probes() -> Probes {
    Probes {
        samples: vec![Sample { sql: "0 -- fake: rows=1 first=7\n", text: Some("7") }],
        count_to: |end| format!("SELECT n -- fake: rows={end}"),
        unknown_column:
            r#"SELECT nope -- fake: fail=invalidQuery message="No nope" line=1 column=8"#.into(),
        slow: "SELECT 1 -- fake: run_ms=600000".into(),
    }
}

fn check(world: &World, server: Server, probes: Probes) -> Report {
    world.fake(server).settings.directives = "bytes=0".into();
    let client = world.client(server);
    world.run(Check::with_probes(&client, probes).run(&server.connection(), |_| true))
}

fn failed(report: &Report) -> Vec<Step> {
    report.findings.iter().filter(|it| it.grade == Grade::Failed).map(|it| it.step).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn a_sound_server_passes_and_is_left_with_no_running_job() {
    for server in EVERY_SERVER {
        let world = World::new();
        let report = check(&world, server, probes());
        assert!(failed(&report).is_empty() && report.count(Grade::Passed) >= 7, "{report}");
        assert!(
            world.jobs(server).iter().all(|job| job.ends_at <= world.now() as u64),
            "{server:?}"
        );
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn each_step_notices_its_own_fault() {
    let wrong_value = vec![Sample { sql: "0 -- fake: rows=1 first=8\n", text: Some("7") }];
    let cases: [(Probes, &[Step], &str); 5] = [
        (Probes { samples: wrong_value, ..probes() }, &[Step::Types], "“8” in place of “7”"),
        (
            Probes { count_to: |end| format!("SELECT n -- fake: rows={end} first=1"), ..probes() },
            &[Step::Paging],
            "Row 1 is out of order",
        ),
        (
            Probes { count_to: |_| "SELECT n -- fake: rows=500".into(), ..probes() },
            &[Step::EmptyResult, Step::Paging],
            "500 rows came in place of 12,345",
        ),
        (
            Probes { unknown_column: "SELECT nope".into(), ..probes() },
            &[Step::Failure],
            "succeeded",
        ),
        (
            Probes { slow: "SELECT 1 -- fake: run_ms=900000 cancel_ms=800000".into(), ..probes() },
            &[Step::Cancel],
            "three minutes",
        ),
    ];
    for (probes, steps, words) in cases {
        let report = check(&World::new(), BigQuery, probes);
        assert_eq!(failed(&report), steps, "{report}");
        assert!(report.to_string().contains(words), "{report}");
    }

    let world = World::new();
    world.fault(
        BigQuery,
        "GET /jobs",
        99,
        Effect::Replace { member: "jobs".into(), value: json!([]) },
    );
    world.fault(BigQuery, "GET /datasets", 99, Effect::status(403, "accessDenied"));
    let report = check(&world, BigQuery, probes());
    assert_eq!(failed(&report), [Step::JobList, Step::Catalog], "{report}");
    assert!(report.to_string().contains("HTTP 403 (accessDenied)"), "{report}");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_type_that_fails_the_query_is_named_alone() {
    let mut probes = probes();
    probes.samples.push(Sample { sql: "ODD -- fake: fail=invalidQuery\n", text: None });
    let report = check(&World::new(), BigQuery, probes);
    let detail = &report.findings[1].detail;
    assert!(detail.starts_with("1 of 2 values are wrong.\nODD"), "{detail}");
}

#[wasm_bindgen_test(unsupported = test)]
fn the_report_has_no_secret_address_or_name() {
    let world = World::new();
    world.fake(BigQuery).add_token("ya29.secret", u64::MAX);
    world.fake(BigQuery).settings.directives =
        r#"bytes=0 fail=accessDenied message="ann@acme.test may not use p1""#.into();
    let connection =
        jobdeck_core::connection::Connection { auth: Auth::Token, ..BigQuery.connection() };
    let client = world.client_of(&connection);
    world.run(client.sign_in(Credential::Token(Secret::new("ya29.secret")))).unwrap();
    let denied = world.run(Check::new(&client).run(&connection, |_| true));
    assert!(denied.findings.iter().flat_map(|it| &it.cause).any(|it| it.message.contains("ann@")));

    world.fake(BigQuery).settings.directives = "bytes=0".into();
    let listed = world.run(Check::with_probes(&client, probes()).run(&connection, |_| true));
    world.network.offline.set(true);
    let offline = world.run(Check::new(&client).run(&connection, |_| true));
    assert_eq!((failed(&offline), offline.count(Grade::Skipped)), (vec![Step::SignIn], 7));

    for text in [denied, listed, offline].map(|report| report.to_string()) {
        for private in ["ya29", "ann@", "p1", ".test", "analyst", "sales", "jobdeck_"] {
            assert!(!text.contains(private), "{private} in {text}");
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn no_probe_writes_or_can_bill() {
    for dialect in Dialect::ALL {
        let Probes { samples, count_to, unknown_column, slow } = Probes::of(dialect);
        let values = samples.iter().map(|sample| format!("SELECT {}", sample.sql));
        for query in values.chain([count_to(0), count_to(12_345), unknown_column, slow]) {
            assert_eq!(sql::effect(&query, dialect), sql::Effect::Reads, "{query}");
        }
    }
    // This server would bill 50 MiB for any query.
    let world = World::new();
    let client = world.client(BigQuery);
    world.run(Check::new(&client).run(&BigQuery.connection(), |_| true));
    let jobs = world.jobs(BigQuery);
    assert!(!jobs.is_empty());
    assert!(jobs.iter().all(|job| job.configuration["query"]["maximumBytesBilled"] == "1"));
}
