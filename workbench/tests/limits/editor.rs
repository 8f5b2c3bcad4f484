//! The limits on SQL text.

use jobdeck_core::{catalog::Answers, job::*};
use jobdeck_workbench::protocol::*;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::{Server::*, *};

/// What is offered in place of the `¦` in `sql`.
fn offers(page: &Page, sql: &str) -> Vec<String> {
    let (at, sql) = (sql.find('¦').unwrap(), sql.replace('¦', ""));
    let place = Place { connection: BigQuery.name(), sql, at, ..Place::default() };
    let found = page.call(Complete { place, asked: true }).unwrap();
    found.into_iter().flat_map(|found| found.items).map(|item| item.label).collect()
}

fn joined(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (1..=count).map(item).collect::<Vec<_>>().join(separator)
}

/// Why a job with this parameter is refused, if it is.
fn refusal(sql: String, kind: ParameterType, value: &str) -> Option<String> {
    let (world, parameters) = (World::new(), vec![Parameter::new("p", kind, value)]);
    let spec = JobSpec { parameters, ..JobSpec::query(sql) };
    world.run(world.client(Dremio).submit(&spec)).err().map(|error| error.to_string())
}

#[wasm_bindgen_test(unsupported = test)]
fn a_job_has_16_mib_of_sql() {
    // The bad parameter is met next, which spares the sending of so much text.
    let refusal = |length| refusal("x".repeat(length), ParameterType::Integer, "").unwrap();
    assert!(refusal(16 << 20).starts_with("@p must be"));
    assert_eq!(refusal((16 << 20) + 1), "The SQL is longer than the limit of 16 MiB.");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_parameter_has_38_digits_or_microseconds() {
    for (kind, longest) in [
        (ParameterType::Decimal, format!("{0}.{0}", "9".repeat(19))),
        (ParameterType::Timestamp, "2024-02-29 10:00:00.123456".into()),
    ] {
        assert_eq!(refusal("SELECT @p".into(), kind, &longest), None);
        let refusal = refusal("SELECT @p".into(), kind, &(longest + "7")).unwrap();
        assert!(refusal.starts_with("@p must be"));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_script_has_2000_statements() {
    let world = World::new();
    let page = world.page();
    let run = |count| {
        page.call(Run {
            connection: Dremio.name(),
            spec: JobSpec::query("SELECT 1;".repeat(count)),
        })
    };
    assert!(run(2001).unwrap_err().to_string().contains("up to 2,000"));
    assert!(world.jobs(Dremio).is_empty());
    assert_eq!(run(2000).unwrap().script.unwrap().statements, 2000);
}

#[wasm_bindgen_test(unsupported = test)]
fn bigquery_shows_the_last_1000_child_jobs() {
    let page = World::new().page();
    let job = page.run(BigQuery, &joined(1001, ";\n", |n| format!("SELECT {n}")));
    let script = page.ended(&job).script.unwrap();
    assert_eq!(script.statements, 1000);
    assert!(script.note.unwrap().starts_with("The script ran 1001 jobs."));
    assert_eq!(page.job(&job.statement(0)).spec.sql, "SELECT 2");
}

#[wasm_bindgen_test(unsupported = test)]
fn completion_offers_100_names() {
    let page = World::new().page();
    let columns = joined(101, ", ", |n| format!("zz{n}"));
    let offers = |typed| offers(&page, &format!("WITH t({columns}) AS (x) SELECT {typed}¦ FROM t"));
    assert_eq!(offers("zz").last().unwrap(), "zz100");
    assert_eq!(offers("zz101"), ["zz101"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn completion_lists_25_containers_to_find_a_bare_name() {
    for (place, found) in [(25, &["large_orders"][..]), (26, &[])] {
        let page = World::new().page();
        // Three of the fake's own datasets come before `sales` too.
        for n in 4..place {
            let (connection, action, path) = (BigQuery.name(), "create".into(), vec!["p1".into()]);
            let mut answers = Answers::default();
            answers.values.insert("name".into(), format!("b{n}"));
            answers.values.insert("location".into(), "EU".into());
            page.call(ApplyForm { connection, action, path, answers }).unwrap();
        }
        assert_eq!(offers(&page, "FROM large¦"), found);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn completion_reads_48_nested_brackets() {
    let page = World::new().page();
    let offers = |depth| {
        let (open, close) =
            ("(SELECT * FROM ".repeat(depth - 1) + "(SELECT 1 AS zz1", ")".repeat(depth));
        offers(&page, &format!("SELECT zz¦ FROM {open}{close}"))
    };
    assert_eq!(offers(48), ["zz1"]);
    assert!(offers(49).is_empty() && offers(10_000).is_empty());
}

#[wasm_bindgen_test(unsupported = test)]
fn completion_reads_200_queries_and_500_with_names() {
    let page = World::new().page();
    let sources = joined(201, ", ", |n| format!("(SELECT 1 AS zz{n:03})"));
    assert_eq!(offers(&page, &format!("SELECT zz20¦ FROM {sources}")), ["zz200"]);

    let chain = joined(10_000, ", ", |n| format!("t{n:05} AS (FROM t{:05})", n - 1));
    assert_eq!(offers(&page, &format!("WITH {chain} SELECT 1 FROM t0050¦")), ["t00500"]);
}
