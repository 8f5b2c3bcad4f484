//! `run`, `rerun` and `estimate`.

use jobdeck_core::{
    Error,
    job::{Accuracy, JobSpec},
    saved_query::Header,
    sql,
};

use super::steps::find;
use crate::{
    args::{JobArgs, OutputArgs, RunArgs},
    context::Context,
    failure::{Exit, Failure, Result},
    output::{Cell, Listing, Output},
    query::Query,
    script::{Script, explain},
};

const NO_STATE: &str = "The server does not tell this job's context or branches";

pub async fn run(context: &Context, query: &Query, args: &RunArgs) -> Result {
    context.interrupt.set_timeout(args.deadline.timeout);
    let mut output = Output::for_rows(context, &args.rows)?;
    let script = Script::new(context, query, &args.guards);
    script.confirm_writes().await?;
    query.server.sign_in(context).await?;
    script.run(&mut output).await?;
    output.finish()
}

pub async fn rerun(context: &Context, job: &JobArgs, args: &RunArgs) -> Result {
    context.interrupt.set_timeout(args.deadline.timeout);
    let mut output = Output::for_rows(context, &args.rows)?;
    let (server, details) = find(context, job).await?;
    let unknown = || Failure::new(Exit::Failed, "The server does not tell what this job ran.");
    let spec = JobSpec { max_bytes_billed: None, ..details.spec.ok_or_else(unknown)? };
    let query = Query { name: details.handle.id, server, spec };
    let (script, spec) = (Script::new(context, &query, &args.guards), &query.spec);
    query.server.client.check_writes(spec).map_err(Failure::usage)?;
    // An engine that has branches, as Dremio, does not tell a job's state.
    if query.server.client.capabilities().session.references {
        if Header::parse(&spec.sql).is_ok_and(|header| header.state != spec.state) {
            return Err(Failure::usage(format!("{NO_STATE}, and its header asks for some."))
                .note("Nothing was sent. Run its file with `jobdeck run`."));
        }
        context.terminal.warn(&format!("{NO_STATE}, so it runs without any."));
    }
    // The user has only named an id, and may not know what is behind it.
    if query.server.client.writes(spec) {
        let writes = sql::writes(&spec.sql, query.server.client.capabilities().dialect);
        let mut listed: Vec<_> = writes.into_iter().map(|write| &spec.sql[write.bytes]).collect();
        if listed.is_empty() {
            listed.push(if spec.sql.is_empty() { &spec.title } else { &spec.sql });
        }
        script.confirm(&listed).await?;
    }
    script.run(&mut output).await?;
    output.finish()
}

pub async fn estimate(context: &Context, query: &Query, output: &OutputArgs) -> Result {
    let Query { server, spec, .. } = query;
    let Some(guard) = server.client.config().cost_guard else {
        let name = &server.connection.name;
        return Err(Failure::usage(format!(
            "{name} does not bill by the byte, so it has no estimate."
        )));
    };
    let output = Output::open(context, output)?;
    server.sign_in(context).await?;
    let estimate = async {
        match server.client.estimate(spec).await {
            Err(Error::SignInNeeded) if server.is_renewed().await => {
                server.client.estimate(spec).await
            }
            outcome => outcome,
        }
    };
    let cost = match context.interrupt.unless_stopped(estimate).await? {
        Ok(cost) => cost,
        Err(Error::Failed(problem)) => return Err(explain(query, spec, 0, *problem)),
        Err(error) => return Err(server.explain(error)),
    };
    let accuracy = match cost.accuracy {
        Accuracy::Exact => "exact",
        Accuracy::AtLeast => "at least",
        Accuracy::AtMost => "at most",
        Accuracy::Unknown => "unknown",
    };
    // A 0 would pass for free.
    let known = Some(cost).filter(|cost| cost.accuracy != Accuracy::Unknown);
    let cells = vec![
        ("bytes", Cell::Bytes(known.map(|it| it.bytes))),
        ("usd", Cell::Usd(known.map(|it| it.usd))),
        ("accuracy", Cell::text(accuracy)),
        ("cap", Cell::Bytes(Some(guard.max_bytes_billed))),
        ("over_cap", Cell::Flag(known.map(|it| it.raised_cap.is_some()))),
    ];
    output.write_listing(Listing::of_one(cells)).await
}
