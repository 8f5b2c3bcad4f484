//! Running a query or a script as the page does: the question about writes, the byte cap, and one
//! statement after the other.

use jobdeck_core::{
    display::{bytes, price},
    job::*,
    sql,
};

use crate::{
    args::Guards,
    context::Context,
    failure::{Exit, Failure, Result},
    job::Job,
    query::Query,
    reading::{Reader, chosen, is_query, read},
    server::Server,
};

pub struct Script<'a> {
    pub context: &'a Context,
    pub query: &'a Query,
    pub guards: &'a Guards,
    /// What its progress and its summaries begin with.
    pub label: String,
}

impl<'a> Script<'a> {
    pub fn new(context: &'a Context, query: &'a Query, guards: &'a Guards) -> Self {
        Self { context, query, guards, label: String::new() }
    }

    fn server(&self) -> &'a Server {
        &self.query.server
    }

    /// Fails unless the connection's policy and the user allow all that the SQL writes.
    pub async fn confirm_writes(&self) -> Result {
        let (Server { client, connection, .. }, spec) = (self.server(), &self.query.spec);
        client.check_writes(spec).map_err(Failure::usage)?;
        self.confirm(&connection.write_policy().to_confirm(spec, client.capabilities().dialect))
            .await
    }

    /// Fails unless the user agrees to these writes.
    pub async fn confirm(&self, writes: &[&str]) -> Result {
        const MOST_LISTED: usize = 20;
        if writes.is_empty() || self.guards.yes {
            return Ok(());
        }
        let line = |write: &&str| {
            let words: Vec<_> = write.split_whitespace().collect();
            format!("  {}", console::truncate_str(&words.join(" "), 200, "…"))
        };
        let mut listed: Vec<_> = writes.iter().take(MOST_LISTED).map(line).collect();
        if writes.len() > MOST_LISTED {
            listed.push(format!("  … and {} more", writes.len() - MOST_LISTED));
        }
        let (name, listed) = (&self.server().connection.name, listed.join("\n"));
        if !self.context.terminal.can_ask() {
            return Err(Failure::usage(format!("This would change data on {name}:\n{listed}"))
                .note("Nothing was sent. Add --yes to run it."));
        }
        match self.ask(&format!("{listed}\nChange data on {name}?")).await? {
            true => Ok(()),
            false => Err(Failure::usage("Nothing was sent.")),
        }
    }

    async fn ask(&self, question: &str) -> Result<bool> {
        self.context.interrupt.unless_stopped(self.context.terminal.ask(question)).await
    }

    /// The spec to send, under the cap that the user gave.
    pub fn spec(&self) -> JobSpec {
        JobSpec { max_bytes_billed: self.guards.max_bytes_billed, ..self.query.spec.clone() }
    }

    pub async fn run(&self, reader: &mut impl Reader) -> Result {
        let (spec, engine) = (self.spec(), self.server().client.capabilities());
        let Some(statements) = stepwise_statements(&spec, engine).map_err(Failure::usage)? else {
            return self.run_job(spec, 0, &self.label, Some(reader)).await.map(drop);
        };
        let texts: Vec<_> = statements.iter().map(|it| &spec.sql[it.text.clone()]).collect();
        let queries = texts.iter().map(|text| is_query(text, engine.dialect));
        let is_read = chosen(self.context, queries.collect(), reader.takes_all());
        let mut shared = JobSpec { sql: String::new(), ..spec.clone() };
        let count = texts.len();
        for (at, text) in texts.into_iter().enumerate() {
            let index = at as u32;
            self.context.interrupt.check().map_err(|it| it.note(stopped_before(index, count)))?;
            let statement = statement_spec(&shared, text, index, engine.dialect);
            let label = format!("{}Statement {} of {count}: ", self.label, at + 1);
            let reader = is_read[at].then_some(&mut *reader);
            match self.run_job(statement, statements[at].text.start, &label, reader).await {
                Ok(state) => shared.state = state,
                Err(failure) if failure.exit == Exit::ClosedPipe && at + 1 == count => {
                    return Err(failure);
                }
                Err(failure) => return Err(failure.note(stopped_at(index, count))),
            }
        }
        self.refuse_open_transaction(shared).await
    }

    /// No later run could commit it, so its writes must not pass for made.
    async fn refuse_open_transaction(&self, shared: JobSpec) -> Result {
        if shared.state.transaction.is_none() {
            return Ok(());
        }
        let job = Job::new(self.context, self.server(), "Rolling back: ");
        let rollback = JobSpec { sql: "ROLLBACK".into(), parameters: Vec::new(), ..shared };
        job.finish(job.submit(&rollback).await?, false).await?;
        Err(Failure::new(
            Exit::Failed,
            "The script left its transaction open, so it was rolled back.",
        )
        .note("End it with COMMIT."))
    }

    /// Runs one job, whose SQL starts at the byte `origin` of the query's, and gives the state
    /// that it leaves.
    async fn run_job(
        &self,
        mut spec: JobSpec,
        origin: usize,
        label: &str,
        reader: Option<&mut impl Reader>,
    ) -> Result<SessionState> {
        let (context, server) = (self.context, self.server());
        let (job, began) = (Job::new(context, server, label), context.platform.clock.now());
        let engine = job.client.capabilities();
        let writes = job.client.writes(&spec);
        let mut restarts = 0;
        let partly_run = job.partly_run(&spec);
        let mut last = loop {
            let last = job.finish(job.submit(&spec).await?, writes).await;
            let last = last.map_err(|failure| failure.notes(partly_run))?;
            let JobState::Ended(Outcome::Failed(problem)) = &last.status.state else { break last };
            if let Some(delay) = restart_delay(&spec, engine, problem, restarts) {
                context.terminal.log(&format!("Starting anew: {}", problem.message));
                context.interrupt.unless_stopped(context.sleep(delay)).await?;
                restarts += 1;
            } else if let Some(raised) = self.raised_cap(&spec, problem).await? {
                spec.max_bytes_billed = Some(raised);
            } else {
                let failure = explain(self.query, &spec, origin, problem.clone());
                return Err(failure.notes(partly_run.filter(|_| !last.handle.id.is_empty())));
            }
        };
        job.add_script_warnings(&spec, &mut last).await;
        let success = job.success(last).map_err(|failure| failure.notes(partly_run))?;
        let (handle, status) = (success.handle.clone(), success.status.clone());
        let state = job.client.state_after(&spec, &handle, &status).await;
        let state = state.map_err(|error| server.explain(error))?;
        let reading = read(&job, success, Some(&spec), reader);
        // A write that has beaten its cancel is a success, with all that it gives.
        let rows = match writes && context.interrupt.check().is_err() {
            true => context
                .interrupt
                .despite_stop(reading)
                .await
                .map_err(|stop| stop.note("The job itself has succeeded."))??,
            false => reading.await?,
        };
        let took = context.platform.clock.now() - began;
        job.summarize(&handle, status.stats, rows, Some(took)).await;
        Ok(state)
    }

    /// The cap to run a job again with, if its own stopped it and the user agrees.
    async fn raised_cap(&self, spec: &JobSpec, problem: &Problem) -> Result<Option<u64>> {
        let client = &self.server().client;
        let Some(guard) = client.config().cost_guard.filter(|_| problem.over_byte_cap) else {
            return Ok(None);
        };
        let cost = guard.cost_of_stopped(spec, problem);
        if cost.is_over_ceiling || !self.context.terminal.can_ask() {
            return Ok(None);
        }
        let repeats = match client.writes(spec)
            && sql::is_script(&spec.sql, client.capabilities().dialect)
        {
            true => {
                "\nIt may change data. Statements that ran before the cap stopped it will run again."
            }
            false => "",
        };
        let (needed, cap) = (cost_text(cost), bytes(guard.byte_cap(spec)));
        let question = format!(
            "This query is over the cap of {cap}: it needs {needed}.{repeats}\nRun anyway?"
        );
        Ok(if self.ask(&question).await? { cost.raised_cap } else { None })
    }
}

/// How the command ends after the job of `spec` has failed. Its SQL starts at the byte `origin` of
/// the query's.
pub fn explain(query: &Query, spec: &JobSpec, origin: usize, mut problem: Problem) -> Failure {
    let client = &query.server.client;
    let engine = client.capabilities();
    point_at_context(&mut problem, spec, engine.dialect);
    let place = problem.position.and_then(|position| locate(spec, engine, position));
    let guard = client.config().cost_guard.filter(|_| problem.over_byte_cap);
    let way_on = guard.map(|guard| way_past_cap(guard, spec, &problem));
    let mut failure = Failure::of_problem(Exit::Failed, problem);
    if let Some(bytes) = place {
        failure.notes.insert(0, query.excerpt(origin + bytes.start..origin + bytes.end));
    }
    failure.notes.extend(way_on);
    failure
}

fn way_past_cap(guard: CostGuard, spec: &JobSpec, problem: &Problem) -> String {
    let cost = guard.cost_of_stopped(spec, problem);
    let needed = cost_text(cost);
    match (guard.ceiling.filter(|_| cost.is_over_ceiling), cost.raised_cap) {
        (Some(ceiling), _) => {
            format!(
                "It needs {needed}. No flag can raise the connection's ceiling of {}.",
                bytes(ceiling)
            )
        }
        (None, raised) => {
            let gib = raised.unwrap_or(cost.bytes).div_ceil(1 << 30);
            format!("It needs {needed}. To allow that, run it with --max-gib-billed {gib}.")
        }
    }
}

/// `at least 4.2 TiB ($26.25)`.
fn cost_text(cost: Cost) -> String {
    let qualifier = match cost.accuracy {
        Accuracy::Exact => "",
        Accuracy::AtLeast => "at least ",
        Accuracy::AtMost => "at most ",
        Accuracy::Unknown => "perhaps ",
    };
    format!("{qualifier}{} ({})", bytes(cost.bytes), price(cost.usd))
}
