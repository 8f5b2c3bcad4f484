//! One server: its state, and the path of a call through faults, the engine and the log.

use http::header::RETRY_AFTER;
use serde::Serialize;
use serde_json::Value;

use crate::bigquery::{self, BigQuery, LongPoll};
use crate::dremio::{self, Dremio};
use crate::job::{Job, Jobs};
use crate::tokens::Tokens;
use crate::trino::{self, Fetch, Trino};
use crate::wire::{self, Call, Refusal};
use crate::{Effect, Fault, JobReport, Millis, Request, Response, Scenario, Settings, fault};

/// A fake BigQuery, Dremio or Trino server.
#[derive(Debug)]
pub struct Fake {
    /// How the server is set up.
    pub settings: Settings,
    engine: Engine,
    jobs: Jobs,
    tokens: Tokens,
    faults: Vec<Fault>,
    rng: fastrand::Rng,
    log: Vec<Logged>,
}

#[derive(Debug)]
enum Engine {
    BigQuery(BigQuery),
    Dremio(Dremio),
    Trino(Trino),
}

/// What a server does with a call.
#[derive(Debug)]
pub enum Reply {
    /// It answers.
    Respond(Response),
    /// It has no answer yet. Wait until [`Held::until`], then call [`Fake::resume`].
    Hold(Held),
    /// The connection drops.
    Drop,
}

/// A call in progress.
#[derive(Debug)]
pub struct Held {
    /// When to ask again.
    pub until: Millis,
    entry: usize,
    stage: Box<Stage>,
}

#[derive(Debug)]
enum Stage {
    Arriving(Call),
    Polling(LongPoll),
    Fetching(Fetch),
    Returning(Option<Response>),
}

/// One call, as the log keeps it.
#[derive(Debug, Clone, Serialize)]
pub struct Logged {
    pub at: Millis,
    pub method: String,
    pub path: String,
    pub query: String,
    pub authorization: Option<String>,
    pub body: String,
    pub fault: Option<Effect>,
    /// Absent while the call is held, and if its connection dropped.
    pub status: Option<u16>,
}

impl Logged {
    /// Whether the call matches a pattern of the kind that [`Fault::on`] takes.
    pub fn is(&self, pattern: &str) -> bool {
        fault::matches(pattern, &self.method, &self.path)
    }
}

/// What an engine works with during one call.
pub(crate) struct Context<'a> {
    pub settings: &'a Settings,
    pub jobs: &'a mut Jobs,
    pub tokens: &'a mut Tokens,
    pub effect: Option<&'a Effect>,
    pub now: Millis,
}

impl Context<'_> {
    pub fn admits(&mut self, token: Option<&str>) -> bool {
        self.tokens.admit(token, self.settings.require_token, self.now)
    }

    /// The scripted word, if any, that stands in for the state of a job that has not ended.
    pub fn odd_state<'a>(&'a self, job: &'a Job) -> Option<&'a str> {
        match self.effect {
            _ if job.outcome(self.now).is_final() => None,
            Some(Effect::UnknownState(word)) => Some(word),
            _ => job.scenario.state.as_deref().filter(|_| job.runs_at(self.now) <= self.now),
        }
    }
}

pub(crate) enum Answer {
    Now(Response),
    Later(Millis, LongPoll),
    Fetching(Millis, Fetch),
}

impl Fake {
    /// BigQuery under `/bigquery/v2`, with Google's sign-in page at `/o/oauth2/v2/auth`.
    pub fn bigquery() -> Self {
        Self::new(Engine::BigQuery(BigQuery::default()))
    }

    /// Dremio Software under `/api/v3` and `/apiv2`.
    pub fn dremio() -> Self {
        Self::new(Engine::Dremio(Dremio::Software))
    }

    /// Dremio Cloud under `/v0/projects/{project}`, with its rate limits.
    pub fn dremio_cloud() -> Self {
        Self::new(Engine::Dremio(Dremio::Cloud(Default::default())))
    }

    /// Trino under `/v1/statement` and `/v1/query`.
    pub fn trino() -> Self {
        Self::new(Engine::Trino(Trino::default()))
    }

    fn new(engine: Engine) -> Self {
        Self {
            settings: Settings::default(),
            engine,
            jobs: Jobs::default(),
            tokens: Tokens::default(),
            faults: Vec::new(),
            rng: fastrand::Rng::with_seed(0),
            log: Vec::new(),
        }
    }

    /// Seeds the choice of calls that faults with a rate strike.
    pub fn seed(&mut self, seed: u64) {
        self.rng.seed(seed);
    }

    /// Scripts every job whose SQL is exactly `sql`.
    pub fn script(&mut self, sql: &str, scenario: Scenario) {
        self.jobs.scripts.insert(sql.into(), scenario);
    }

    /// Adds a fault, after those already there.
    pub fn add_fault(&mut self, fault: Fault) {
        self.faults.push(fault);
    }

    /// Removes every fault.
    pub fn clear_faults(&mut self) {
        self.faults.clear();
    }

    /// Accepts `token` until `expires_at`, and from now on refuses calls without a good token.
    pub fn add_token(&mut self, token: &str, expires_at: Millis) {
        self.settings.require_token = true;
        self.tokens.add(token, expires_at);
    }

    /// Expires every token that the server has issued, been given or seen.
    pub fn expire_tokens(&mut self) {
        self.tokens.expire_all();
    }

    /// Starts a job as another client would, and gives its id. Dremio Software's project is `""`.
    pub fn add_job(
        &mut self,
        project: &str,
        user: &str,
        sql: &str,
        now: Millis,
    ) -> Result<String, String> {
        let (engine, mut context) = self.split(None, now);
        let job = match engine {
            Engine::BigQuery(_) => bigquery::plain_job(&context, project, sql),
            Engine::Dremio(_) => dremio::plain_job(&context, project, sql),
            Engine::Trino(trino) => {
                return trino.add_job(sql, &mut context).map_err(|refusal| refusal.message);
            }
        };
        let job = Job { user: user.into(), ..job.map_err(|refusal| refusal.message)? };
        let index = self.jobs.add(job);
        Ok(self.jobs.all[index].id.clone())
    }

    /// Every call so far, oldest first.
    pub fn log(&self) -> &[Logged] {
        &self.log
    }

    /// Every job as it stands at `now`, oldest first. Dry runs and a script's children are
    /// left out, as are Trino queries that were never polled.
    pub fn jobs(&self, now: Millis) -> Vec<JobReport> {
        if let Engine::Trino(trino) = &self.engine {
            return trino.reports(now);
        }
        self.jobs.all.iter().filter(|job| job.parent.is_none()).map(|job| job.report(now)).collect()
    }

    /// Takes a call that is sent at `now`.
    pub fn handle(&mut self, request: Request, now: Millis) -> Reply {
        let call = Call::new(request);
        let fault = self.faults.iter_mut().find_map(|fault| fault.strike(&call, &mut self.rng));
        let delay = if let Some(Effect::DelayRequest(delay)) = fault { delay } else { 0 };
        self.log.push(Logged {
            at: now,
            method: call.method().into(),
            path: call.request.uri().path().into(),
            query: call.request.uri().query().unwrap_or_default().into(),
            authorization: call.authorization().map(Into::into),
            body: String::from_utf8_lossy(call.request.body()).into(),
            fault,
            status: None,
        });
        self.enter(Stage::Arriving(call), self.log.len() - 1, now + delay, now)
    }

    /// Carries on with a held call.
    pub fn resume(&mut self, held: Held, now: Millis) -> Reply {
        self.enter(*held.stage, held.entry, held.until, now)
    }

    fn enter(&mut self, stage: Stage, entry: usize, until: Millis, now: Millis) -> Reply {
        if now < until {
            return Reply::Hold(Held { until, entry, stage: Box::new(stage) });
        }
        let effect = self.log[entry].fault.clone();
        let effect = effect.as_ref();
        let answer = match stage {
            Stage::Arriving(call) => self.arrive(&call, effect, now),
            Stage::Polling(poll) => Some(poll.answer(&self.split(effect, now).1)),
            Stage::Fetching(fetch) => match self.split(effect, now) {
                (Engine::Trino(trino), context) => Some(trino.answer(&fetch, &context)),
                _ => unreachable!("a held call is resumed on the server that held it"),
            },
            Stage::Returning(response) => {
                self.log[entry].status = response.as_ref().map(|r| r.status().as_u16());
                return response.map_or(Reply::Drop, Reply::Respond);
            }
        };
        let response = match answer {
            Some(Ok(Answer::Later(until, poll))) => {
                return self.enter(Stage::Polling(poll), entry, until, now);
            }
            Some(Ok(Answer::Fetching(until, fetch))) => {
                return self.enter(Stage::Fetching(fetch), entry, until, now);
            }
            Some(Ok(Answer::Now(response))) => self.spoil(response, effect),
            Some(Err(refusal)) => self.spoil(self.refuse(&refusal), effect),
            None => None,
        };
        let delay = if let Some(Effect::DelayReply(delay)) = effect { *delay } else { 0 };
        self.enter(Stage::Returning(response), entry, now + self.settings.latency_ms + delay, now)
    }

    fn arrive(
        &mut self,
        call: &Call,
        effect: Option<&Effect>,
        now: Millis,
    ) -> Option<Result<Answer, Refusal>> {
        match effect {
            Some(Effect::LoseRequest) => return None,
            Some(Effect::Html(status)) => return Some(Ok(Answer::Now(proxy_page(*status)))),
            Some(Effect::Status { status, reason, retry_after }) => {
                return Some(Err(Refusal {
                    retry_after: *retry_after,
                    ..trouble(*status, reason)
                }));
            }
            Some(Effect::Resend) => _ = self.arrive(call, None, now),
            Some(Effect::ExpireTokens) => self.tokens.expire_all(),
            _ => {}
        }
        let (engine, mut context) = self.split(effect, now);
        Some(match engine {
            Engine::BigQuery(bigquery) => bigquery.route(call, &mut context),
            Engine::Dremio(dremio) => dremio.route(call, &mut context).map(Answer::Now),
            Engine::Trino(trino) => trino.route(call, &mut context),
        })
    }

    fn spoil(&self, mut response: Response, effect: Option<&Effect>) -> Option<Response> {
        match effect {
            Some(Effect::LoseReply) => return None,
            Some(Effect::HtmlAfter(status)) => response = proxy_page(*status),
            Some(Effect::StatusAfter(status)) => {
                response = self.refuse(&trouble(*status, "backendError"));
            }
            Some(Effect::CutBody) => {
                let body = response.body_mut();
                body.truncate(body.len() / 2);
            }
            Some(Effect::Replace { member, value }) => {
                if let Ok(mut body) = serde_json::from_slice(response.body()) {
                    replace(&mut body, member, value);
                    *response.body_mut() = body.to_string().into();
                }
            }
            _ => {}
        }
        Some(response)
    }

    fn refuse(&self, refusal: &Refusal) -> Response {
        let mut response = match self.engine {
            Engine::BigQuery(_) => bigquery::error_response(refusal),
            Engine::Dremio(_) => dremio::error_response(refusal),
            Engine::Trino(_) => trino::error_response(refusal),
        };
        if let Some(seconds) = refusal.retry_after {
            response.headers_mut().insert(RETRY_AFTER, seconds.into());
        }
        response
    }

    fn split<'a>(
        &'a mut self,
        effect: Option<&'a Effect>,
        now: Millis,
    ) -> (&'a mut Engine, Context<'a>) {
        let Self { engine, settings, jobs, tokens, .. } = self;
        (engine, Context { settings, jobs, tokens, effect, now })
    }
}

fn replace(json: &mut Value, member: &str, value: &Value) {
    if let Some(found) = json.get_mut(member) {
        *found = value.clone();
    }
    match json {
        Value::Object(all) => all.values_mut().for_each(|it| replace(it, member, value)),
        Value::Array(all) => all.iter_mut().for_each(|it| replace(it, member, value)),
        _ => {}
    }
}

fn proxy_page(status: u16) -> Response {
    wire::html(status, "The proxy cannot serve this request")
}

fn trouble(status: u16, reason: &str) -> Refusal {
    Refusal::new(status, reason, "The server cannot handle this request at present.")
}
