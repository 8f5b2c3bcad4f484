//! A plain client of either server, and how to say each statement to it.

use std::time::{Duration, UNIX_EPOCH};

use jobdeck_fakes::{Fake, Millis, Outcome, Reply, Request, Response};
use serde_json::Value;

/// How often a case looks for what it waits for.
const LOOK_EVERY: Millis = 250;
/// Twice the time after which Trino abandons a query.
const GIVE_UP_AFTER: Millis = 10 * 60_000;

pub enum Statement<'a> {
    /// A column `n` that counts from 0 up to this, and a text.
    Count(u64),
    Types,
    /// Fails over the name at line 1, column 8.
    UnknownColumn,
    TrailingSemicolon,
    FailsAfterRows,
    Endless,
    Create(&'a str),
    /// Writes one row, and takes a moment to.
    Insert(&'a str),
}

impl Statement<'_> {
    fn for_fake(&self) -> String {
        match self {
            Self::Count(rows) => format!("SELECT n -- fake: rows={rows} page_rows=20000"),
            Self::Types => "SELECT 1 -- fake: data=types".into(),
            Self::UnknownColumn => {
                "SELECT nope -- fake: fail=COLUMN_NOT_FOUND line=1 column=8 run_ms=0".into()
            }
            Self::TrailingSemicolon => "SELECT 1;".into(),
            Self::FailsAfterRows => {
                "SELECT n -- fake: rows=99 stream_ms=100 fail=GENERIC_USER_ERROR".into()
            }
            Self::Endless => "SELECT 1 -- fake: run_ms=9e9".into(),
            Self::Create(table) => format!("CREATE TABLE {table} (n BIGINT)"),
            Self::Insert(table) => format!("INSERT INTO {table} VALUES 1 -- fake: affected=1"),
        }
    }

    fn for_real(&self) -> String {
        match self {
            Self::Count(rows) => format!(
                "SELECT c_custkey - 1 AS n, c_comment FROM tpch.sf1.customer
                WHERE c_custkey <= {rows} ORDER BY n"
            ),
            Self::Types => include_str!("types.sql").into(),
            Self::UnknownColumn => "SELECT nope".into(),
            Self::TrailingSemicolon => "SELECT 1;".into(),
            // Each split's rows before the failure are more than the server's buffers hold, so
            // it cannot get that far until some have been read.
            Self::FailsAfterRows => {
                "SELECT if(o_orderkey % 1500000 < 1400000, o_orderkey, fail('late')),
                rpad(o_comment, 400, '.') FROM tpch.sf1.orders"
                    .into()
            }
            Self::Endless => "SELECT max(l_comment) FROM tpch.sf1000.lineitem".into(),
            Self::Create(table) => format!("CREATE TABLE {table} (n BIGINT)"),
            Self::Insert(table) => {
                format!("INSERT INTO {table} SELECT max(c_custkey) FROM tpch.sf1.customer")
            }
        }
    }
}

pub enum Client {
    Fake { server: Box<Fake>, now: Millis },
    Real { agent: ureq::Agent, url: String },
}

impl Client {
    pub fn fake() -> Self {
        Self::Fake { server: Box::new(Fake::trino()), now: 1_800_000_000_000 }
    }

    pub fn real() -> Self {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let url = std::env::var("TRINO_URL").expect("./dev test-engines sets it");
        Self::Real { agent: config.build().into(), url }
    }

    pub fn server(&mut self) -> &mut Fake {
        let Self::Fake { server, .. } = self else { panic!("the server is real") };
        server
    }

    fn url(&self) -> &str {
        match self {
            Self::Fake { .. } => "http://trino.test",
            Self::Real { url, .. } => url,
        }
    }

    /// The status, and the body as JSON or else as a string.
    pub fn call(
        &mut self,
        method: &str,
        path: &str,
        user: Option<&str>,
        body: &str,
    ) -> (u16, Value) {
        let mut request = http::Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url()))
            .header("x-trino-client-capabilities", "PARAMETRIC_DATETIME");
        if let Some(user) = user {
            request = request.header("x-trino-user", user);
        }
        let response = self.send(request.body(body.into()).unwrap());
        let text = String::from_utf8_lossy(response.body());
        (response.status().as_u16(), serde_json::from_str(&text).unwrap_or_else(|_| text.into()))
    }

    fn send(&mut self, request: Request) -> Response {
        match self {
            Self::Fake { server, now } => {
                let mut reply = server.handle(request, *now);
                while let Reply::Hold(held) = reply {
                    *now = held.until;
                    reply = server.resume(held, *now);
                }
                let Reply::Respond(response) = reply else { panic!("the connection dropped") };
                response
            }
            Self::Real { agent, .. } => {
                let response = match request.method() == "POST" {
                    true => agent.run(request),
                    false => agent.run(request.map(drop)),
                };
                response.unwrap().map(|mut body| body.with_config().read_to_vec().unwrap())
            }
        }
    }

    /// Calls a `nextUri`, which must be on the server that was asked. That takes no user.
    fn follow(&mut self, method: &str, link: &Value) -> (u16, Value) {
        let path = link.as_str().expect("a link").strip_prefix(self.url()).unwrap();
        self.call(method, path, None, "")
    }

    pub fn get(&mut self, link: &Value) -> (u16, Value) {
        self.follow("GET", link)
    }

    pub fn head(&mut self, link: &Value) -> u16 {
        self.follow("HEAD", link).0
    }

    pub fn delete(&mut self, link: &Value) -> u16 {
        self.follow("DELETE", link).0
    }

    /// Calls `/v1/query/{id}` for the query that `reply` is about.
    pub fn by_id(&mut self, method: &str, reply: &Value) -> (u16, Value) {
        let path = format!("/v1/query/{}", reply["id"].as_str().unwrap());
        self.call(method, &path, Some("test"), "")
    }

    pub fn post(&mut self, statement: Statement) -> Value {
        let sql = match self {
            Self::Fake { .. } => statement.for_fake(),
            Self::Real { .. } => statement.for_real(),
        };
        ok(self.call("POST", "/v1/statement", Some("test"), &sql))
    }

    pub fn poll_until(&mut self, mut reply: Value, wanted: impl Fn(&Value) -> bool) -> Value {
        while !wanted(&reply) {
            reply = ok(self.get(&reply["nextUri"]));
        }
        reply
    }

    /// `first`, and every reply after it.
    pub fn drain(&mut self, first: Value) -> Vec<Value> {
        let mut replies = vec![first];
        while let Some(link) = replies.last().unwrap().get("nextUri") {
            replies.push(ok(self.get(link)));
        }
        replies
    }

    pub fn run(&mut self, statement: Statement) -> Vec<Value> {
        let posted = self.post(statement);
        self.drain(posted)
    }

    /// Waits, without polling, until the query is in `state`. Gives the server's account of it.
    pub fn await_state(&mut self, reply: &Value, state: &str) -> Value {
        self.until(|client| {
            Some(ok(client.by_id("GET", reply))).filter(|info| info["state"] == state)
        })
    }

    pub fn await_commit(&mut self, table: &str) {
        self.until(|client| (client.commits(table) > 0).then_some(()));
    }

    pub fn until<T>(&mut self, look: impl Fn(&mut Self) -> Option<T>) -> T {
        for _ in 0..GIVE_UP_AFTER / LOOK_EVERY {
            if let Some(found) = look(self) {
                return found;
            }
            match self {
                Self::Fake { now, .. } => *now += LOOK_EVERY,
                #[expect(clippy::disallowed_methods, reason = "a real server has no other clock")]
                Self::Real { .. } => std::thread::sleep(Duration::from_millis(LOOK_EVERY)),
            }
        }
        panic!("what was waited for never happened");
    }

    /// Makes an empty table, and gives its full name.
    pub fn new_table(&mut self, name: &str) -> String {
        let table = format!("memory.default.{name}_{}", UNIX_EPOCH.elapsed().unwrap().as_micros());
        let last = self.run(Statement::Create(&table)).pop().unwrap();
        assert_eq!(last["stats"]["state"], "FINISHED", "{last}");
        table
    }

    /// How many inserts into `table` have committed. The fake has no tables, but its reports tell.
    pub fn commits(&mut self, table: &str) -> u64 {
        if let Self::Fake { server, now } = self {
            let sql = Statement::Insert(table).for_fake();
            let jobs = server.jobs(*now).into_iter();
            return jobs.filter(|job| job.sql == sql && job.outcome == Outcome::Succeeded).count()
                as u64;
        }
        let sql = format!("SELECT count(*) FROM {table}");
        let posted = ok(self.call("POST", "/v1/statement", Some("test"), &sql));
        rows(&self.drain(posted))[0][0].as_u64().unwrap()
    }
}

#[track_caller]
pub fn ok((status, body): (u16, Value)) -> Value {
    assert_eq!(status, 200, "{body}");
    body
}

pub fn rows(replies: &[Value]) -> Vec<Value> {
    replies.iter().filter_map(|reply| reply["data"].as_array()).flatten().cloned().collect()
}
