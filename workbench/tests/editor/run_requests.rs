//! What a press of Run submits.

use jobdeck_workbench::editor::{Extent, RunRequest};

use super::*;

const DIALECT: Dialect = Dialect::DuckDb;

/// What `extent` runs of `marked`, in which `«` and `»` enclose the selection.
fn runs(extent: Extent, marked: &str) -> Option<String> {
    let (before, rest) = marked.split_once('«').unwrap();
    let (selected, after) = rest.split_once('»').unwrap();
    let text = [before, selected, after].concat();
    let bytes = extent.bytes(&text, before.len()..before.len() + selected.len(), DIALECT)?;
    Some(text[bytes].into())
}

fn tab(sql: &str) -> EditorTab {
    EditorTab { id: "a".into(), connection: BigQuery.name(), sql: sql.into(), ..Default::default() }
}

fn whole(tab: &EditorTab) -> RunRequest {
    RunRequest::of_tab(tab, 0..tab.sql.len(), DIALECT)
}

/// A completed job of `sql`.
fn completed(page: &Page, sql: &str) -> JobRecord {
    let mut job = page.ended(&page.run(BigQuery, "SELECT 1"));
    job.spec.sql = sql.into();
    job.status.state = JobState::Ended(Outcome::Succeeded);
    job
}

#[wasm_bindgen_test(unsupported = test)]
fn each_extent_runs_its_part_of_the_text() {
    for (extent, marked, expected) in [
        (Extent::SelectionOrAll, "SELECT 'é'; «SELECT 2»;", Some("SELECT 2")),
        (Extent::SelectionOrAll, "SELECT 1;« \n»SELECT 2", Some("SELECT 1; \nSELECT 2")),
        (Extent::All, "SELECT 1; «SELECT 2»", Some("SELECT 1; SELECT 2")),
        (Extent::Statement, "SELECT 1;\nSEL«»ECT ';';\nSELECT 3", Some("SELECT ';'")),
        (Extent::Statement, "SELECT 1;«\nSELECT» 2;", Some("SELECT 2")),
        (Extent::FromHere, "SELECT 1;\nSELECT «»2;\nSELECT 3", Some("SELECT 2;\nSELECT 3")),
        (Extent::FromHere, "SELECT 1;\n\n-- the end«»", None),
    ] {
        assert_eq!(runs(extent, marked).as_deref(), expected, "{extent:?} of {marked:?}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_request_takes_only_the_values_that_its_part_uses() {
    let value = |name| Parameter::new(name, ParameterType::Text, "x");
    let tab =
        EditorTab { parameters: vec![value("a"), value("b")], ..tab("SELECT @a; SELECT @b, @c") };
    let first = RunRequest::of_tab(&tab, 0..9, DIALECT);
    assert_eq!(first.spec.parameters, [value("a")]);
    assert_eq!(first.missing_parameter(DIALECT), None);
    assert_eq!(whole(&tab).missing_parameter(DIALECT), Some("c"));
}

#[wasm_bindgen_test(unsupported = test)]
fn earlier_results_stay_while_their_statements_stand_in_order() {
    let page = World::new().page();
    let mut jobs = ["SELECT 1", "SELECT 2", "SELECT 3"].map(|sql| completed(&page, sql));
    let kept = |jobs: &[JobRecord], sql: &str| {
        let start = sql.rfind("SELECT").unwrap();
        let engine = jobdeck_core::engine::Capabilities::new(DIALECT);
        let request =
            RunRequest::from_here(&tab(sql), start..sql.len(), engine, None, &Vec::from_iter(jobs))
                .unwrap();
        let number = |key| jobs.iter().position(|job| job.key == key).unwrap() + 1;
        request.earlier_jobs.into_iter().map(number).collect::<Vec<_>>()
    };
    assert_eq!(kept(&jobs, "SELECT 1; SELECT 2; SELECT 3"), [1, 2]);
    assert_eq!(kept(&jobs, "SELECT 0; SELECT 2; SELECT 3"), [2]);
    assert_eq!(kept(&jobs, "SELECT 2; SELECT 1; SELECT 3"), [1]);

    jobs[0].connection = "Another".into();
    jobs[1].status.state = JobState::Ended(Outcome::Canceled(None));
    assert_eq!(kept(&jobs, "SELECT 1; SELECT 2; SELECT 3; SELECT 4"), [3]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_second_press_is_a_slip_only_while_the_same_query_is_awaited() {
    let page = World::new().page();
    let awaited = JobRecord { status: JobStatus::default(), ..completed(&page, "SELECT 1") };
    let request = whole(&tab("SELECT 1"));
    assert!(request.repeats(&awaited));

    let changes: [fn(&mut JobRecord); 6] = [
        |job| job.spec.sql.push('0'),
        |job| job.spec.parameters.push(Parameter::new("a", ParameterType::Text, "")),
        |job| job.connection.push('2'),
        |job| job.cancel_requested = true,
        |job| job.status.stats.rows_returned = Some(1),
        |job| job.status.state = JobState::Ended(Outcome::Succeeded),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        let mut job = awaited.clone();
        change(&mut job);
        assert!(!request.repeats(&job), "change {index}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_tab_remembers_its_latest_twenty_runs() {
    let key = |number| JobKey::new(number, 0);
    let mut tab = tab("");
    for number in 0..30 {
        // A press that the worker refuses leaves no job, and so no run.
        tab.begin_run(Vec::new());
        tab.begin_run(vec![key(100 + number)]);
        tab.job = Some(key(number));
    }
    let run = |number| EarlierRun { job: key(number), earlier_jobs: vec![key(100 + number)] };
    assert_eq!(tab.earlier_runs, (9..29).rev().map(run).collect::<Vec<_>>());
}
