//! Trino's protocol on scripted replies, for what a real server cannot be made to do at will.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
};

use jobdeck_core::{
    connection::{Connection, Credential, Secret},
    data::Subtype,
    port::{Http, NoReply, Platform},
};
use jobdeck_fakes::{Request, Response};
use serde_json::{Value, json};

use super::*;

/// Answers each POST or GET with the next reply. Once they run out, the server is unreachable.
struct Script {
    replies: RefCell<VecDeque<Response>>,
    requests: RefCell<Vec<Request>>,
    site: Rc<dyn Http>,
    heartbeat_status: Cell<u16>,
}

#[async_trait::async_trait(?Send)]
impl Http for Script {
    async fn send(&self, request: Request) -> Result<Response, NoReply> {
        if !request.uri().path().starts_with("/trino/") {
            return self.site.send(request).await;
        }
        let method = request.method().clone();
        self.requests.borrow_mut().push(request);
        match method.as_str() {
            "DELETE" => Ok(status(204)),
            "HEAD" => Ok(status(self.heartbeat_status.get())),
            _ => self.replies.borrow_mut().pop_front().ok_or(NoReply::Unreachable),
        }
    }
}

impl Script {
    fn lines(&self) -> Vec<String> {
        self.requests
            .borrow()
            .iter()
            .map(|request| format!("{} {}", request.method(), request.uri()))
            .collect()
    }
}

fn status(status: u16) -> Response {
    http::Response::builder().status(status).body(Vec::new()).unwrap()
}

/// A reply with these members, which leads on to the reply numbered `next`.
fn reply(next: Option<u32>, mut members: Value) -> Response {
    (members["id"], members["stats"]) = (json!("q1"), json!({"state": "RUNNING"}));
    if let Some(next) = next {
        members["nextUri"] = json!(format!("http://10.0.0.1:8080/v1/statement/q1/{next}"));
    }
    Response::new(members.to_string().into())
}

fn rows(next: Option<u32>, data: Value) -> Response {
    let columns = json!([{"name": "n", "type": "bigint", "typeSignature": {"rawType": "bigint"}}]);
    reply(next, json!({"columns": columns, "data": data}))
}

fn setup(auth: &str, replies: impl IntoIterator<Item = Response>) -> (Rc<World>, Rc<Script>) {
    let world = World::new();
    let config =
        json!({"connections": [{"name": "T", "engine": "trino", "url": "/trino", "auth": auth}]});
    world.network.config.replace(config.to_string());
    let replies = RefCell::new(replies.into_iter().collect());
    let script = Rc::new(Script {
        replies,
        requests: RefCell::default(),
        site: world.network.clone(),
        heartbeat_status: Cell::new(200),
    });
    (world, script)
}

fn open(world: &Rc<World>, script: &Rc<Script>) -> Page {
    let page = Page::new(world, |mut host| {
        host.platform.http = script.clone();
        host
    });
    page.open(Vec::new());
    page
}

fn run(page: &Page, sql: &str) -> JobKey {
    page.call(Run { connection: "T".into(), spec: JobSpec::query(sql) }).unwrap().key
}

#[wasm_bindgen_test(unsupported = test)]
fn a_reply_that_fails_is_fetched_again_from_our_own_server_and_no_row_repeats() {
    let mut cut = rows(Some(3), json!([[3]]));
    cut.body_mut().truncate(90);
    let replies = [
        reply(Some(1), json!({})),
        status(503),
        rows(Some(2), json!([[1], [2]])),
        cut,
        rows(None, json!([[3]])),
    ];
    let (world, script) = setup("none", replies);
    let page = open(&world, &script);
    let done = page.ended(&run(&page, "SELECT n"));
    assert_eq!(
        (done.state().phase(), done.status.stats.rows_returned),
        (Phase::Completed, Some(3))
    );
    let lines = script.lines();
    assert!(
        lines.iter().all(|line| line.contains(" https://site.test/trino/v1/statement")),
        "{lines:?}"
    );
    assert_eq!((&lines[1], &lines[3]), (&lines[2], &lines[4]));
}

#[wasm_bindgen_test(unsupported = test)]
fn rows_that_stop_early_are_never_a_completed_job() {
    let failure = reply(None, json!({"error": {"message": "Division by zero"}}));
    for (last, expected) in [
        (Some(failure), "Division by zero"),
        (Some(status(410)), "no longer knows the query"),
        (Some(Response::new("{}".into())), "Could not reach"),
        (None, "Could not reach"),
    ] {
        let (world, script) = setup("none", [rows(Some(1), json!([[1]]))].into_iter().chain(last));
        let page = open(&world, &script);
        let ended = page.ended(&run(&page, "SELECT n"));
        assert!(
            ended.state().phase() == Phase::Failed && problem(&ended).message.contains(expected),
            "{ended:?}"
        );
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_write_has_succeeded_only_with_its_last_reply() {
    let columns =
        json!([{"name": "rows", "type": "bigint", "typeSignature": {"rawType": "bigint"}}]);
    let counted = || {
        reply(
            Some(1),
            json!({"updateType": "INSERT", "updateCount": 7, "columns": columns, "data": [[7]]}),
        )
    };
    for (last, phase, affected) in [
        (Some(json!({"updateType": "INSERT"})), Phase::Completed, Some(7)),
        (Some(json!({"error": {"message": "Commit failed"}})), Phase::Failed, Some(7)),
        (None, Phase::Unknown, Some(7)),
    ] {
        let (world, script) =
            setup("none", [counted()].into_iter().chain(last.map(|last| reply(None, last))));
        let page = open(&world, &script);
        let ended = page.ended(&run(&page, "INSERT INTO t SELECT 1"));
        assert_eq!((ended.state().phase(), ended.status.stats.rows_affected), (phase, affected));
        assert_eq!(script.lines().iter().filter(|line| line.starts_with("POST")).count(), 1);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_write_that_was_stopped_from_outside_may_have_committed() {
    for (sql, error, phase) in [
        ("INSERT INTO t VALUES 1", "USER_CANCELED", Phase::Unknown),
        ("INSERT INTO t VALUES 1", "ABANDONED_QUERY", Phase::Unknown),
        ("DROP TABLE t", "ADMINISTRATIVELY_KILLED", Phase::Unknown),
        ("INSERT INTO t VALUES 1", "TABLE_NOT_FOUND", Phase::Failed),
        ("SELECT n", "USER_CANCELED", Phase::Canceled),
        ("SELECT n", "ABANDONED_QUERY", Phase::Failed),
    ] {
        // A reply from the queue has no `updateType`, even if the write has long been done.
        let last = reply(None, json!({"error": {"errorName": error}}));
        let (world, script) = setup("none", [reply(Some(1), json!({})), last]);
        let page = open(&world, &script);
        assert_eq!(page.ended(&run(&page, sql)).state().phase(), phase, "{sql}: {error}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_name_that_the_session_would_lose_is_refused() {
    let (world, script) = setup("none", [rows(None, json!([[1]]))]);
    let page = open(&world, &script);
    for (sql, context) in
        [(r#"/**/ use c."é""#, "s"), (r#"SET PATH c."a日本""#, "s"), ("SELECT 1", "é")]
    {
        let spec = JobSpec {
            state: SessionState::in_context(["c".into(), context.into()]),
            ..JobSpec::query(sql)
        };
        let job = page.ended(&page.call(Run { connection: "T".into(), spec }).unwrap().key);
        assert!(format!("{:?}", job.state()).contains("only ASCII names"), "{sql}: {job:?}");
    }
    assert!(script.lines().is_empty());
    assert_eq!(page.ended(&run(&page, "USE c.s -- é")).state().phase(), Phase::Completed);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_reload_says_that_it_cannot_resume_and_frees_the_cluster() {
    let (world, script) = setup("none", [reply(Some(1), json!({}))]);
    let job = run(&open(&world, &script), "SELECT n");
    let ended = open(&world, &script).ended(&job);
    assert!(problem(&ended).message.contains("cannot resume"));
    assert_eq!(script.lines().last().unwrap(), "DELETE https://site.test/trino/v1/query/q1");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_write_that_a_reload_lost_is_not_to_be_repeated_blindly() {
    let (world, script) = setup("none", [reply(Some(1), json!({}))]);
    let job = run(&open(&world, &script), "INSERT INTO t VALUES (1)");
    let ended = open(&world, &script).ended(&job);
    assert_eq!(ended.state().phase(), Phase::Unknown);
    assert!(format!("{:?}", ended.state()).contains("Look at the data before you submit it again"));
}

#[wasm_bindgen_test(unsupported = test)]
fn an_expired_token_pauses_the_query_and_a_sign_in_resumes_it() {
    let token_taken = || reply(None, json!({}));
    let replies = [
        token_taken(),
        reply(Some(1), json!({})),
        status(401),
        token_taken(),
        rows(Some(2), json!([[1]])),
        status(401),
        token_taken(),
        rows(None, json!([[2]])),
    ];
    let (world, script) = setup("token", replies);
    let page = open(&world, &script);
    let job = run(&page, "SELECT n");
    for token in ["first", "second", "third"] {
        page.until(&job, |record| record.blocked_by == Some(Error::SignInNeeded));
        page.call(SignIn {
            connection: "T".into(),
            credential: Credential::Token(Secret::new(token)),
        })
        .unwrap();
        world.advance(1000);
    }
    assert_eq!(page.ended(&job).status.stats.rows_returned, Some(2));
    assert_eq!(script.requests.borrow().last().unwrap().headers()["authorization"], "Bearer third");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_password_is_checked_and_used_but_never_handed_to_the_page() {
    let (world, script) =
        setup("password", [status(401), reply(Some(1), json!({})), rows(None, json!([[1]]))]);
    let page = open(&world, &script);
    let sign_in = |password| {
        let credential =
            Credential::Password { user: "ada".into(), password: Secret::new(password) };
        page.call(SignIn { connection: "T".into(), credential })
    };
    assert!(sign_in("wrong").unwrap_err().to_string().contains("user name or password"));
    let session = serde_json::to_string(&sign_in("pw").unwrap()).unwrap();
    assert_eq!(page.ended(&run(&page, "SELECT n")).state().phase(), Phase::Completed);
    assert_eq!(
        script.requests.borrow().last().unwrap().headers()["authorization"],
        "Basic YWRhOnB3"
    );
    assert!(!session.contains("YWRhOnB3"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_query_that_fills_the_memory_and_is_not_stored_waits_and_is_then_stopped_rather_than_called_complete()
 {
    for (heartbeat_status, minutes, heartbeats) in [(200, 30, 30..32), (405, 5, 1..2)] {
        let many = || rows(Some(1), (0..20_000).map(|n| json!([n])).collect());
        let (world, script) = setup("none", [many(), many(), many()]);
        script.heartbeat_status.set(heartbeat_status);
        let config = world.network.config.take();
        world
            .network
            .config
            .replace(config.replace(r#""auth""#, r#""store_results":false,"auth""#));
        let page = open(&world, &script);
        page.bench.set_memory_limit(200_000);
        let job = run(&page, "SELECT n");
        let paused = page.until(&job, |record| !record.status.warnings.is_empty());
        assert_eq!(paused.state().phase(), Phase::Running);
        let JobState::Ended(Outcome::Canceled(Some(reason))) = page.ended(&job).status.state else {
            panic!("not canceled")
        };
        assert!(reason.contains(&format!("not read within {minutes} minutes")), "{reason}");
        let lines = script.lines();
        assert!(lines.last().unwrap().starts_with("DELETE"));
        assert!(heartbeats.contains(&lines.iter().filter(|line| line.starts_with("HEAD")).count()));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_outage_is_sat_out_for_30_seconds() {
    for (failures, phase) in [(7, Phase::Completed), (99, Phase::Failed)] {
        let outage = std::iter::repeat_with(|| status(503)).take(failures);
        let (first, last) = (rows(Some(1), json!([[1]])), rows(None, json!([[2]])));
        let (world, script) = setup("none", [first].into_iter().chain(outage).chain([last]));
        let page = open(&world, &script);
        let ended = page.ended(&run(&page, "SELECT n"));
        assert_eq!(ended.state().phase(), phase);
        assert!(phase == Phase::Completed || ended.elapsed(0) / 1000 == 30, "{ended:?}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn no_statistic_fails_a_write() {
    let members = [
        "/stats/progressPercentage",
        "/stats/processedBytes",
        "/stats/queued",
        "/stats/rootStage",
        "/stats/rootStage/totalSplits",
        "/stats/rootStage/stageId",
        "/updateCount",
        "/warnings",
    ];
    // A plan can be deeper than a JSON parser follows.
    let deep = (0..100).fold(json!({}), |stage, _| json!({"subStages": [stage]}));
    for member in members {
        for value in statistics::odd_values().into_iter().chain([deep.clone()]) {
            let mut last = json!({
                "id": "q1", "updateType": "INSERT", "updateCount": 1, "warnings": [],
                "stats": {"state": "FINISHED", "progressPercentage": 100, "processedBytes": 1,
                    "queued": false, "rootStage": {"totalSplits": 1, "stageId": "0"}},
            });
            *last.pointer_mut(member).unwrap() = value;
            let replies = [reply(Some(1), json!({})), Response::new(last.to_string().into())];
            let (world, script) = setup("none", replies);
            let page = open(&world, &script);
            let done = page.ended(&run(&page, "INSERT INTO t VALUES 1"));
            assert_eq!(done.state().phase(), Phase::Completed, "{member}");
            assert!(done.status.stats.progress.is_none_or(|done| (0.0..=1.0).contains(&done)));
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_write_that_waits_behind_a_retry_after_is_not_taken_for_sent() {
    let throttle = http::Response::builder().status(429).header("retry-after", "60");
    let replies = [throttle.body(Vec::new()).unwrap(), reply(None, json!({}))];
    let (world, script) = setup("none", replies);
    let page = open(&world, &script);
    run(&page, "SELECT 1");
    let job = run(&page, "INSERT INTO t VALUES 1");
    world.advance(1000);
    drop(page);
    assert_eq!(script.lines().len(), 1);
    assert_eq!(open(&world, &script).ended(&job).state().phase(), Phase::Completed);
    assert_eq!(script.lines().len(), 2);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_connection_adds_its_tags_and_the_properties_that_a_job_does_not_set() {
    let (world, script) = setup("none", [rows(None, json!([[1]]))]);
    let entry = json!({
        "name": "T", "engine": "trino", "url": "/trino",
        "client_tags": ["adhoc", "team a"], "session_properties": {"a": "1,2", "b": true},
    });
    world.network.config.replace(json!({"connections": [entry]}).to_string());
    let page = open(&world, &script);
    let mut spec = JobSpec::query("SELECT n");
    spec.state.properties.insert("b".into(), "false".into());
    page.ended(&page.call(Run { connection: "T".into(), spec }).unwrap().key);
    let headers = script.requests.borrow()[0].headers().clone();
    assert_eq!(headers["x-trino-client-tags"], "adhoc,team a");
    assert_eq!(headers["x-trino-session"], "a=1%2C2,b=false");
}

fn with_headers(mut response: Response, headers: &[(&'static str, &str)]) -> Response {
    for (name, value) in headers {
        response.headers_mut().append(*name, value.parse().unwrap());
    }
    response
}

fn challenge(parameters: &str) -> Response {
    let bearer =
        format!(r#"Bearer {parameters}x_token_server="https://elsewhere.test/oauth2/token/1""#);
    let basic = r#"Basic realm="Trino""#;
    with_headers(status(401), &[("www-authenticate", basic), ("www-authenticate", &bearer)])
}

fn body(value: Value) -> Response {
    Response::new(value.to_string().into())
}

#[wasm_bindgen_test(unsupported = test)]
fn a_sign_on_opens_only_a_web_page_and_gets_its_token_from_our_own_server() {
    let replies = [
        status(401),
        challenge(r#"x_redirect_server="javascript:alert(1)", "#),
        challenge(r#"x_redirect_server="https://elsewhere.test/start", "#),
        body(json!({"nextUri": "https://elsewhere.test/oauth2/token/1"})),
        body(json!({"token": "first"})),
        body(json!({"error": "Access denied"})),
    ];
    let (world, script) = setup("oauth2", replies);
    let page = open(&world, &script);
    let connection = page.open(Vec::new()).connections.pop().unwrap().connection;
    let begin = || page.call(BeginSignOn { connection: connection.clone() });
    assert!(begin().unwrap_err().to_string().contains("did not offer OAuth2"));
    assert!(begin().unwrap_err().to_string().contains("not a web address"));
    let request = begin().unwrap();
    assert_eq!(request.page, "https://elsewhere.test/start");

    let poll =
        || page.call(PollSignOn { connection: connection.clone(), request: request.clone() });
    assert_eq!(poll(), Ok(None));
    assert_eq!(poll(), Ok(Some(Secret::new("first"))));
    assert_eq!(script.lines().last().unwrap(), "DELETE https://site.test/trino/oauth2/token/1");
    assert_eq!(poll().unwrap_err().to_string(), "The sign-in failed: Access denied.");
}

#[wasm_bindgen_test(unsupported = test)]
fn an_expired_token_is_refreshed_once_where_trino_offers_that() {
    let refreshed = || [challenge(""), body(json!({"token": "second"}))];
    let with_page = challenge(r#"x_redirect_server="https://elsewhere.test/start", "#);
    let cases: [(Vec<_>, _); 3] = [
        (refreshed().into_iter().chain([rows(None, json!([[1]]))]).collect(), true),
        (refreshed().into_iter().chain(refreshed()).collect(), false),
        (vec![with_page], false),
    ];
    for (replies, goes_on) in cases {
        let (world, script) = setup("oauth2", [reply(None, json!({}))].into_iter().chain(replies));
        let page = open(&world, &script);
        let credential = Credential::Token(Secret::new("first"));
        page.call(SignIn { connection: "T".into(), credential }).unwrap();
        let job = run(&page, "SELECT n");
        if goes_on {
            assert_eq!(page.ended(&job).state().phase(), Phase::Completed);
            let requests = script.requests.borrow();
            assert_eq!(requests.last().unwrap().headers()["authorization"], "Bearer second");
        } else {
            page.until(&job, |record| record.blocked_by == Some(Error::SignInNeeded));
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_password_is_sent_as_latin_1() {
    let (world, script) = setup("password", [reply(None, json!({}))]);
    let page = open(&world, &script);
    let sign_in = |password| {
        let credential = Credential::Password { user: "a".into(), password: Secret::new(password) };
        page.call(SignIn { connection: "T".into(), credential })
    };
    assert!(sign_in("€").unwrap_err().to_string().contains("only Latin-1"));
    sign_in("ö").unwrap();
    assert_eq!(script.requests.borrow()[0].headers()["authorization"], "Basic YTr2");
}

#[wasm_bindgen_test(unsupported = test)]
fn statements_run_as_the_user_that_the_session_names_without_the_former_roles() {
    let done = |headers: &[_]| with_headers(reply(None, json!({})), headers);
    let replies = [
        done(&[("x-trino-set-role", "hive=ALL")]),
        done(&[("x-trino-set-authorization-user", "bob"), ("x-trino-set-original-roles", "ALL")]),
        done(&[("x-trino-reset-authorization-user", "true")]),
        done(&[]),
    ];
    let (world, script) = setup("none", replies);
    let page = open(&world, &script);
    let sql = "SET ROLE ALL IN hive; SET SESSION AUTHORIZATION bob; RESET SESSION AUTHORIZATION; SELECT 1";
    assert_eq!(page.ended(&run(&page, sql)).state().phase(), Phase::Completed);
    let sent = |request: &Request| {
        let header = |name| request.headers().get(format!("x-trino-{name}"));
        let all = ["user", "original-user", "role", "original-roles", "session"];
        all.map(|name| header(name).map_or("-", |it| it.to_str().unwrap())).join(" ")
    };
    assert_eq!(
        script.requests.borrow().iter().map(sent).collect::<Vec<_>>(),
        ["jobdeck - - - -", "jobdeck - hive=ALL - -", "bob jobdeck - ALL -", "jobdeck - - - -"]
    );
    let refused = page.ended(&run(&page, r#"SET SESSION AUTHORIZATION "bö""#));
    assert!(problem(&refused).message.contains("only ASCII names"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_number_is_asked_for_as_such_and_keeps_its_text() {
    let columns = json!([{"name": "n", "type": "number", "typeSignature": {"rawType": "number"}}]);
    let last = reply(None, json!({"columns": columns, "data": [["1E+400"], ["NaN"]]}));
    let (world, script) = setup("none", [last]);
    let platform = Platform { http: script.clone(), ..world.platform.clone() };
    let connection = Connection::new("T", "trino").with("url", "https://site.test/trino");
    let waited = world.run(Client::new(&connection, &platform).unwrap().query("SELECT n", HOUR));
    let results = world.run(succeeded(waited.unwrap()).results()).unwrap();
    assert_eq!(results.columns()[0].subtype, Some(Subtype::BigDecimal));
    assert_eq!(world.cells(&results), [["1E+400"], ["NaN"]]);
    let capabilities = script.requests.borrow()[0].headers()["x-trino-client-capabilities"].clone();
    assert!(capabilities.to_str().unwrap().split(',').any(|name| name == "NUMBER"));
}
