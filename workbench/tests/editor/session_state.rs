//! What a query runs under, on Dremio and BigQuery. Local and Trino have journeys on the real engines.

use jobdeck_core::engine::Capabilities;
use jobdeck_workbench::editor::{ResumePoint, RunRequest, result_numbers};
use serde_json::{Value, json};

use super::*;

/// An editor tab, driven as the page drives one.
struct Editor {
    world: std::rc::Rc<World>,
    server: Server,
    page: Page,
    tab: EditorTab,
}

impl Editor {
    fn new(server: Server) -> Self {
        let world = World::new();
        let tab = EditorTab { id: "a".into(), connection: server.name(), ..Default::default() };
        Self { page: world.page(), world, server, tab }
    }

    fn engine(&self) -> Capabilities {
        self.world.client(self.server).capabilities()
    }

    fn submit(&mut self, request: RunRequest) -> JobRecord {
        self.tab.restore_state(&request);
        let dialect = self.engine().dialect;
        self.tab.excerpt = self.tab.find_excerpt(&request.spec.sql, request.origin, dialect);
        self.tab.earlier_jobs = request.earlier_jobs;
        let key =
            self.page.call(Run { connection: request.connection, spec: request.spec }).unwrap().key;
        let job = self.page.ended(&key);
        self.tab.job = Some(key);
        self.tab.take_state(&job);
        job
    }

    fn run(&mut self, sql: &str) -> JobRecord {
        self.tab.sql = sql.into();
        self.submit(RunRequest::of_tab(&self.tab, 0..sql.len(), self.engine().dialect))
    }

    /// Runs the `part` of the tab's text, as if it were selected.
    fn run_part(&mut self, part: &str) -> JobRecord {
        let start = self.tab.sql.find(part).unwrap();
        self.submit(RunRequest::of_tab(&self.tab, start..start + part.len(), self.engine().dialect))
    }

    fn last(&self) -> Option<JobRecord> {
        self.tab.job.as_ref().map(|key| self.page.job(key))
    }

    fn statements(&self) -> Vec<JobRecord> {
        let job = self.tab.job.clone();
        job.map(|job| self.page.call(GetStatements { job }).unwrap()).unwrap_or_default()
    }

    fn results(&self) -> Vec<JobRecord> {
        let earlier = self.tab.earlier_jobs.iter().map(|key| self.page.job(key));
        earlier.chain(self.statements()).collect()
    }

    fn run_from(&mut self, text: &str) -> jobdeck_core::Result<JobRecord> {
        let start = self.tab.sql.find(text).unwrap();
        let results = self.results();
        let request = RunRequest::from_here(
            &self.tab,
            start..self.tab.sql.len(),
            self.engine(),
            self.last().as_ref(),
            &Vec::from_iter(&results),
        )?;
        Ok(self.submit(request))
    }

    /// The text from which the error offers to run on.
    fn resume_text(&self) -> Option<&str> {
        let statements = self.statements();
        let point =
            ResumePoint::of(&self.tab, &self.last()?, &Vec::from_iter(&statements), self.engine())?;
        Some(self.tab.sql[point.bytes].trim_start())
    }

    /// What the server was sent for the latest job whose SQL holds `text`.
    fn sent(&self, text: &str) -> Option<Value> {
        let mut jobs = self.world.jobs(self.server).into_iter();
        jobs.rfind(|job| job.sql.contains(text)).map(|job| job.configuration)
    }
}

#[track_caller]
fn refusal(job: &JobRecord) -> String {
    match job.state() {
        JobState::Ended(Outcome::Failed(problem)) => {
            format!("{} {}", problem.message, problem.advice.as_deref().unwrap_or_default())
        }
        state => panic!("it is {state:?}"),
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn dremio_gets_the_branch_with_every_later_job() {
    let mut editor = Editor::new(Dremio);
    editor.run("USE BRANCH dev IN Nessie; DELETE FROM nessie.t");
    let dev = json!({ "type": "BRANCH", "value": "dev" });
    assert_eq!(editor.sent("DELETE").unwrap()["references"], json!({ "nessie": dev }));

    editor.run("USE other; USE TAG \"v1.0\"");
    editor.page = editor.world.page();
    editor.run("SELECT 1");
    let tag = json!({ "type": "TAG", "value": "v1.0" });
    assert_eq!(
        editor.sent("SELECT 1").unwrap()["references"],
        json!({ "nessie": dev, "other": tag })
    );

    editor.run("USE BRANCH gone IN nessie -- fake: fail=validation");
    assert_eq!(editor.tab.state.references["nessie"].name, "dev");
}

#[wasm_bindgen_test(unsupported = test)]
fn dremio_is_not_sent_a_change_that_would_not_last() {
    for sql in [
        "ALTER SESSION SET a = 1",
        "SET a = 1",
        "RESET a",
        "USE REF main IN n",
        "USE BRANCH b AS OF '2026-01-01'",
    ] {
        let mut editor = Editor::new(Dremio);
        refusal(&editor.run(&format!("{sql}; DELETE FROM t")));
        assert_eq!(editor.world.jobs(Dremio).len(), 0, "{sql}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_state_that_an_engine_would_ignore_is_refused() {
    let mut editor = Editor::new(Dremio);
    editor.tab.state.time_zone = Some("Asia/Tokyo".into());
    assert!(refusal(&editor.run("SELECT 1")).contains("a time zone"));
}

#[wasm_bindgen_test(unsupported = test)]
fn dremio_s_use_looks_below_the_context_first() {
    let mut editor = Editor::new(Dremio);
    let client = editor.world.client(Dremio);
    let containers = |path: &[String]| {
        let entries = editor.world.run(client.children(path, None)).unwrap().entries.into_iter();
        entries.filter(|it| it.kind.is_container()).map(|it| it.name).collect::<Vec<_>>()
    };
    let roots = containers(&[]);
    let with_folder =
        |root: &String| Some([root.clone(), containers(std::slice::from_ref(root)).pop()?]);
    let [root, folder] = roots.iter().find_map(with_folder).unwrap();

    editor.run(&format!("USE \"{root}\"; USE \"{folder}\""));
    assert_eq!(editor.tab.state.context, [root.clone(), folder]);
    editor.run(&format!("USE \"{root}\""));
    assert_eq!(editor.tab.state.context, [root]);
    editor.run("USE");
    assert_eq!(editor.tab.state, SessionState::default());
}

#[wasm_bindgen_test(unsupported = test)]
fn in_a_copy_of_a_tab_a_temporary_table_does_not_pass_for_a_permanent_one() {
    let mut editor = Editor::new(BigQuery);
    editor.tab.state.server_session = Some(ServerSession::Requested);
    editor.run("CREATE TEMP TABLE orders AS SELECT 1");
    editor.tab = editor.tab.clone().duplicate();
    assert!(refusal(&editor.run("DELETE FROM orders WHERE true")).contains("another session"));
    assert_eq!(editor.run("SELECT 1").state().phase(), Phase::Completed);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_statement_that_a_reload_loses_leaves_no_transaction_to_commit() {
    use jobdeck_core::job::Transaction;
    let transaction = |has_failed| Some(Transaction { id: "t".into(), has_failed });
    for (sql, left) in [("COMMIT", None), ("INSERT INTO t VALUES (1)", transaction(true))] {
        let world = World::new();
        world.network.config.replace(config_of(&[Server::Trino], "none"));
        let state = SessionState { transaction: transaction(false), ..SessionState::default() };
        let spec = JobSpec { state, ..JobSpec::query(format!("{sql} -- fake: run_ms=600000")) };
        let job = world.page().call(Run { connection: Server::Trino.name(), spec }).unwrap().key;
        assert_eq!(world.page().ended(&job).final_state().transaction, left, "{sql}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_use_that_was_edited_since_it_ran_cannot_be_skipped() {
    let mut editor = Editor::new(Dremio);
    editor.run("USE Sales; SELECT 1; SELECT 2 -- fake: fail=validation\n; DELETE FROM t");
    editor.tab.sql = "USE Sales_dev; SELECT 1; SELECT 2; DELETE FROM t".into();
    assert!(editor.run_from("SELECT 2").unwrap_err().to_string().contains("statement 1 changes"));

    let script = "USE BRANCH Dev IN nessie; SELECT 1 -- fake: fail=validation\n; DELETE FROM t";
    editor.run(script);
    editor.tab.sql = script.replace("Dev", "dev");
    assert!(editor.run_from("SELECT 1").unwrap_err().to_string().contains("statement 1 changes"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_script_that_was_run_in_parts_can_go_on() {
    let mut editor = Editor::new(Dremio);
    let (first, rest) =
        ("USE BRANCH dev IN nessie;", "SELECT 1; SELECT 2 -- fake: fail=validation");
    editor.tab.sql = format!("{first} {rest}");
    editor.run_part(first);
    editor.run_part(rest);
    editor.tab.sql = format!("{first} SELECT 1; SELECT 2");
    assert_eq!(editor.run_from("SELECT 2").unwrap().spec.state.references.len(), 1);
}

#[wasm_bindgen_test(unsupported = test)]
fn going_on_runs_nothing_that_was_not_submitted_nor_anywhere_else() {
    let selected = "SELECT 1; SELECT nope -- fake: fail=validation\n; SELECT 3;";
    let mut editor = Editor::new(Dremio);
    editor.tab.sql = format!("{selected} DELETE FROM t; DROP TABLE t");
    editor.run_part(selected);
    for (edited, rest) in [
        ("SELECT 1; SELECT 2; SELECT 3; DELETE FROM t; DROP TABLE t", Some("SELECT 2; SELECT 3;")),
        ("SELECT 1; SELECT 3; delete from t; DROP TABLE t", Some("SELECT 3;")),
        ("SELECT 1; DELETE FROM t; DROP TABLE t", None),
        ("SELECT 1; SELECT 2; SELECT 3; DELETE FROM u; DROP TABLE t", None),
    ] {
        editor.tab.sql = edited.into();
        assert_eq!(editor.resume_text().map(str::trim_end), rest, "{edited}");
    }

    editor.run(selected);
    assert!(editor.resume_text().is_some());
    editor.tab.connection = BigQuery.name();
    assert_eq!(editor.resume_text(), None);

    editor.tab.connection = Dremio.name();
    let edited_elsewhere = JobSpec::query(selected.replace(" SELECT 3;", " SELECT 4;"));
    editor.submit(RunRequest::again(&editor.tab, Dremio.name(), edited_elsewhere));
    assert_eq!(editor.resume_text(), None);
}

#[wasm_bindgen_test(unsupported = test)]
fn an_edit_above_a_failed_statement_neither_repeats_nor_skips_one() {
    let script = "-- Loads t\nINSERT INTO t VALUES (1);\nINSERT INTO t VALUES (1);\n\
                  SELECT nope -- fake: fail=validation\n;\nSELECT 4";
    for is_resumed in [false, true] {
        let mut editor = Editor::new(Dremio);
        editor.run(script);
        if is_resumed {
            editor.run_from("SELECT nope").unwrap();
        }
        let mut resumes_after = |old, new| {
            editor.tab.sql = script.replacen(old, new, 1);
            editor.resume_text().map(|rest| rest.starts_with("SELECT nope"))
        };
        assert_eq!(resumes_after("-- Loads t\n", ""), Some(true));
        assert_eq!(
            resumes_after("-- Loads", "-- connection: Lake\n-- context: a.b\n-- Loads"),
            Some(true)
        );
        assert_eq!(resumes_after("INSERT INTO t", "insert into\n  t"), Some(true));
        assert_eq!(resumes_after("INSERT INTO t VALUES (1);", ""), None);
        assert_ne!(resumes_after("INSERT", "SELECT 0; INSERT"), Some(false));

        editor.tab.sql = script.replace("INSERT INTO t", "insert into\n  t");
        editor.run_from("SELECT nope").unwrap();
        assert_eq!(editor.tab.earlier_jobs.len(), 2, "their results stay");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_rest_of_a_script_runs_where_the_whole_would() {
    let mut editor = Editor::new(Dremio);
    let script =
        "USE Sales;\nSELECT 2;\nSELECT 3 -- fake: fail=validation\n;\nDELETE FROM t;\nUSE Other";
    assert!(refusal(&editor.run(script)).contains("statement 3 of 5"));
    assert!(editor.resume_text().unwrap().starts_with("SELECT 3"));
    assert!(refusal(&editor.run_from("SELECT 3").unwrap()).contains("statement 3 of 5"));

    editor.tab.sql = script.replace("-- fake: fail=validation", "+ 0");
    assert!(editor.resume_text().unwrap().starts_with("SELECT 3 + 0"));
    editor.run_from("SELECT 3").unwrap();
    assert_eq!(editor.sent("DELETE").unwrap()["context"], json!(["Sales"]));
    assert_eq!(Vec::from_iter(result_numbers(editor.results().iter())), [1, 2, 3, 4, 5]);
    assert_eq!(editor.tab.state.context, ["Other"]);

    // The script's end has moved the tab, but not its fourth statement.
    editor.run_from("DELETE").unwrap();
    assert_eq!(editor.sent("DELETE").unwrap()["context"], json!(["Sales"]));
    // A choice of the user's counts.
    editor.tab.state.context = vec!["Chosen".into()];
    editor.run_from("DELETE").unwrap();
    assert_eq!(editor.sent("DELETE").unwrap()["context"], json!(["Chosen"]));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_tab_that_comes_back_to_a_connection_has_its_state_again() {
    let mut editor = Editor::new(Dremio);
    editor.run("USE Sales; SELECT 2 -- fake: fail=validation\n; DELETE FROM t");
    editor.tab.move_to(&BigQuery.connection());
    assert_eq!(editor.tab.state, SessionState::default());
    editor.tab.move_to(&Dremio.connection());
    editor.run_from("DELETE").unwrap();
    assert_eq!(editor.sent("DELETE").unwrap()["context"], json!(["Sales"]));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_temporary_table_of_a_session_that_was_left_never_passes_for_a_permanent_one() {
    for next in [None, Some(ServerSession::Requested)] {
        let mut editor = Editor::new(BigQuery);
        editor.tab.state.server_session = Some(ServerSession::Requested);
        editor.run("CREATE TEMP TABLE orders AS SELECT 1");
        editor.tab.state.leave_server_session();
        editor.tab.state.server_session = next;
        assert_eq!(editor.run("SELECT 1").state().phase(), Phase::Completed);
        let refused = editor.run("DELETE FROM orders WHERE true");
        assert!(refusal(&refused).contains("orders belongs to another session"));
        editor.tab.sql = "SELECT 2; DELETE FROM orders WHERE true".into();
        refusal(&editor.run_from("DELETE").unwrap());
        assert_eq!((editor.sent("DELETE"), editor.resume_text()), (None, None));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn running_on_never_passes_over_a_change_that_has_not_run() {
    let mut editor = Editor::new(Dremio);
    editor.run("SELECT 1 -- fake: fail=validation\n; USE Sales; DELETE FROM t");
    assert!(editor.run_from("DELETE").unwrap_err().to_string().contains("statement 2"));
    assert_eq!(editor.sent("DELETE"), None);
}

#[wasm_bindgen_test(unsupported = test)]
fn submitting_again_restores_the_job_s_own_state() {
    let mut editor = Editor::new(Dremio);
    editor.run("USE Sales; USE BRANCH dev");
    let job = editor.run("SELECT 7");
    editor.run("USE BRANCH main; USE");
    let spec = editor.page.call(PrepareRerun { job: job.key }).unwrap();
    editor.submit(RunRequest::again(&editor.tab, job.connection, spec));
    let sent = editor.sent("SELECT 7").unwrap();
    assert_eq!(
        (&sent["context"], &sent["references"]["sales"]["value"]),
        (&json!(["Sales"]), &json!("dev"))
    );
    assert_eq!(editor.tab.state, job.spec.state);
}

fn property(sent: &Value, key: &str) -> Value {
    let all = sent["query"]["connectionProperties"].as_array().into_iter().flatten();
    all.into_iter().find(|it| it["key"] == key).map(|it| it["value"].clone()).unwrap_or_default()
}

#[wasm_bindgen_test(unsupported = test)]
fn a_bigquery_session_lasts_over_runs_and_reloads_until_it_expires() {
    let mut editor = Editor::new(BigQuery);
    editor.tab.state.server_session = Some(ServerSession::Requested);
    editor.run("CREATE TEMP TABLE t AS SELECT 1 -- fake: location=EU");
    let Some(ServerSession::Open { id, .. }) = editor.tab.state.server_session.clone() else {
        panic!("no session was started");
    };
    assert_eq!(editor.tab.state.objects, [SessionObject::temporary("t", false)]);

    editor.page = editor.world.page();
    assert_eq!(editor.run("SELECT * FROM t").state().phase(), Phase::Completed);
    assert_eq!(property(&editor.sent("FROM t").unwrap(), "session_id"), id);
    editor.run("BEGIN TRANSACTION");
    assert!(editor.tab.state.transaction.is_some());
    editor.run("COMMIT");
    assert_eq!(editor.tab.state.transaction, None);

    editor.world.advance(25 * 3_600_000);
    assert!(refusal(&editor.run("SELECT * FROM t")).contains("Turn Session off and on"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_bigquery_session_has_the_transaction_that_a_scripts_jobs_have_left() {
    let mut editor = Editor::new(BigQuery);
    editor.tab.state.server_session = Some(ServerSession::Requested);
    editor.run("BEGIN SELECT 1; BEGIN TRANSACTION; DELETE t WHERE n = 1; END");
    assert!(editor.tab.state.can_commit());
    editor.run("BEGIN SELECT 1; COMMIT; END");
    assert_eq!(editor.tab.state.transaction, None);

    for (end, has_failed) in [("COMMIT;", None), ("", Some(true))] {
        let sql = format!("BEGIN; DELETE t WHERE n = 1; {end} SELECT 1 -- fake: run_ms=99000");
        let spec = JobSpec { state: editor.tab.state.clone(), ..JobSpec::query(sql) };
        let job = editor.page.call(Run { connection: BigQuery.name(), spec }).unwrap().key;
        editor.world.advance(5_000);
        editor.page.call(Cancel { job: job.clone() }).unwrap();
        let ended = editor.page.ended(&job);
        assert_eq!(ended.state().phase(), Phase::Canceled);
        assert_eq!(ended.final_state().transaction.as_ref().map(|it| it.has_failed), has_failed);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_temporary_table_of_a_failed_script_is_guarded_also_in_execute_immediate() {
    let mut editor = Editor::new(BigQuery);
    editor.tab.state.server_session = Some(ServerSession::Requested);
    editor.run("BEGIN CREATE TEMP TABLE t (n INT64); SELECT 2 -- fake: fail=invalidQuery\n; END");
    editor.tab.state.leave_server_session();
    for sql in ["DELETE t WHERE n = 1", "EXECUTE IMMEDIATE 'DELETE t WHERE n = 1'"] {
        assert!(refusal(&editor.run(sql)).contains("temporary table t"), "{sql}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn going_on_repeats_nothing_that_a_block_has_saved() {
    let (write, fail) = ("INSERT t VALUES (1);", "SELECT 2 -- fake: fail=invalidQuery\n;");
    for (sql, from) in [
        (format!("BEGIN; {write} BEGIN SELECT 1; COMMIT; {fail} END"), None),
        (format!("BEGIN; {write} BEGIN SELECT 1; COMMIT; BEGIN; END; {fail} COMMIT"), None),
        (format!("SELECT 0; BEGIN SELECT 1; {write} {fail} END"), None),
        (format!("BEGIN; {write} BEGIN SELECT 1; COMMIT; END; {fail}"), Some("SELECT 2")),
        (format!("BEGIN; BEGIN SELECT 1; {write} {fail} END; COMMIT"), Some("BEGIN;")),
        (format!("{write} BEGIN SELECT 1; {fail} END"), Some("BEGIN SELECT")),
    ] {
        let mut editor = Editor::new(BigQuery);
        let (job, statements) = (editor.run(&sql), editor.statements());
        let point =
            ResumePoint::of(&editor.tab, &job, &Vec::from_iter(&statements), editor.engine());
        assert_eq!(point.map(|it| it.bytes.start), from.and_then(|it| sql.find(it)), "{sql}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_statements_of_a_bigquery_script_keep_the_values_that_they_used() {
    let mut editor = Editor::new(BigQuery);
    editor.tab.parameters = vec![Parameter::new("x", ParameterType::Integer, "4")];
    editor.run("SELECT 1; SELECT @x");
    let used = editor.statements().into_iter().map(|statement| statement.spec.parameters);
    assert_eq!(Vec::from_iter(used), [Vec::new(), editor.tab.parameters]);
}

#[wasm_bindgen_test(unsupported = test)]
fn without_a_session_the_rest_of_a_bigquery_script_gets_its_settings_or_is_refused() {
    let mut editor = Editor::new(BigQuery);
    editor.tab.sql =
        "SET @@dataset_id = 'shop'; SET @@time_zone = 'Asia/Tokyo'; DELETE FROM t WHERE true"
            .into();
    editor.run_from("DELETE").unwrap();
    let sent = editor.sent("DELETE").unwrap();
    assert_eq!(sent["query"]["defaultDataset"], json!({ "datasetId": "shop" }));
    assert_eq!(property(&sent, "time_zone"), "Asia/Tokyo");
    assert_eq!(editor.tab.state.context, ["p1", "shop"]);

    for (before, why) in [
        ("CREATE TEMP TABLE t AS SELECT 1", "temporary table t"),
        ("IF true THEN SELECT 1; CREATE TEMP TABLE t AS SELECT 1; END IF", "temporary table t"),
        ("EXECUTE IMMEDIATE 'CREATE TEMP TABLE t AS SELECT 1'", "temporary table t"),
        ("BEGIN SELECT 1; SET @@dataset_id = 'stage'; END", "@@dataset_id"),
        (
            "BEGIN SELECT 1; BEGIN TRANSACTION; EXCEPTION WHEN ERROR THEN ROLLBACK; END",
            "transaction",
        ),
        ("DECLARE t INT64", "variable t"),
        ("SET @@dataset_id = CONCAT('a', 'b')", "@@dataset_id"),
        ("BEGIN TRANSACTION", "transaction"),
    ] {
        let mut editor = Editor::new(BigQuery);
        let end = if why == "transaction" { "COMMIT" } else { "" };
        editor.tab.sql = format!("{before}; DELETE FROM t WHERE true; {end}");
        assert!(refusal(&editor.run_from("DELETE").unwrap()).contains(why), "{before}");
        assert_eq!(editor.sent("DELETE"), None);
        // The whole script makes what it needs, and leaves nothing in the tab.
        assert_eq!(editor.run(&editor.tab.sql.clone()).state().phase(), Phase::Completed);
        assert_eq!(editor.tab.state, SessionState::default());
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_result_is_marked_once_its_parameter_has_another_value() {
    let mut editor = Editor::new(Dremio);
    let value = |text| vec![Parameter::new("n", ParameterType::Integer, text)];
    editor.tab.parameters = value("1");
    editor.run("SELECT @n; SELECT 2");
    editor.tab.parameters = value("2");
    let marks = editor
        .results()
        .iter()
        .map(|job| editor.tab.changed_parameter(job).is_some())
        .collect::<Vec<_>>();
    assert_eq!(marks, [true, false]);
}
