//! A job's life in steps, each in a process of its own: `submit`, `wait`, `fetch` and `cancel`.

use std::time::Duration;

use jobdeck_core::{engine::JobUpdate, job::*, sync::until};

use crate::{
    args::{Guards, JobArgs, RowArgs},
    context::Context,
    failure::{Exit, Failure, Result},
    job::{Job, NO_LIMIT},
    output::{Output, print},
    query::Query,
    reading::read,
    script::{Script, explain},
    server::{Server, split_handle},
};

/// `wait --timeout 0` still has to ask once.
const LEAST_LOOKUP: Duration = Duration::from_secs(10);
/// How long `cancel` waits for the job to end.
const CONFIRM_WITHIN: Duration = Duration::from_secs(60);

pub async fn submit(context: &Context, query: &Query, guards: &Guards) -> Result {
    let (server, script) = (&query.server, Script::new(context, query, guards));
    check_outlives_process(server)?;
    let (spec, name) = (script.spec(), &server.connection.name);
    if stepwise_statements(&spec, server.client.capabilities()).map_err(Failure::usage)?.is_some() {
        let message = format!("On {name} each statement is a job, so a script has no handle.");
        return Err(Failure::usage(message).note("Use `jobdeck run`."));
    }
    script.confirm_writes().await?;
    server.sign_in(context).await?;
    let job = Job::new(context, server, "");
    let mut update = job.submit(&spec).await?;
    if context.interrupt.check().is_err() {
        update = job.finish(update, server.client.writes(&spec)).await?;
    }
    if let JobState::Ended(Outcome::Failed(problem)) = update.status.state {
        return Err(explain(query, &spec, 0, problem));
    }
    context.terminal.clear_progress();
    let handle = server.handle_text(&update.handle);
    let printed = print(&format!("{handle}\n")).await;
    printed.map_err(|failure| {
        Failure { exit: Exit::Unknown, ..failure }.note(format!("The job has started as {handle}."))
    })
}

pub async fn wait(context: &Context, args: &JobArgs, timeout: Option<Duration>) -> Result {
    let (server, id) = connect(context, args).await?;
    check_outlives_process(&server)?;
    let (limit, began) = (timeout.unwrap_or(NO_LIMIT), context.platform.clock.now());
    let found = until(context.sleep(limit.max(LEAST_LOOKUP)), find_on(context, &server, id)).await;
    let unseen =
        || Failure::new(Exit::Unknown, "The server has not told of the job within the timeout.");
    let details = found.ok_or_else(unseen)??;
    let left = limit.saturating_sub(server.client.since(began));
    let query = query_of(server, &details);
    let job = Job::new(context, &query.server, "");
    let success = succeed(&job, &query, details, left).await?;
    let took = success.status.duration();
    job.summarize(&success.handle, success.status.stats, None, took).await;
    Ok(())
}

pub async fn fetch(context: &Context, args: &JobArgs, rows: &RowArgs) -> Result {
    let mut output = Output::for_rows(context, rows)?;
    let (server, id) = connect(context, args).await?;
    check_outlives_process(&server)?;
    let details = find_on(context, &server, id).await?;
    let query = query_of(server, &details);
    let job = Job::new(context, &query.server, "");
    let success = succeed(&job, &query, details, NO_LIMIT).await?;
    let (handle, status) = (success.handle.clone(), success.status.clone());
    let rows = read(&job, success, Some(&query.spec), Some(&mut output)).await?;
    output.finish()?;
    job.summarize(&handle, status.stats, rows, None).await;
    Ok(())
}

pub async fn cancel(context: &Context, args: &JobArgs) -> Result {
    let (server, id) = connect(context, args).await?;
    let job = Job::new(context, &server, "Canceling: ");
    let mut partly_run = None;
    let state = if server.client.check_reopenable().is_ok() {
        let JobDetails { handle, status, spec, .. } = find_on(context, &server, id).await?;
        partly_run = spec.and_then(|spec| job.partly_run(&spec));
        match status.state.has_ended() {
            true => status.state.phase(),
            false => {
                let waiting = job.client.resume(&handle, CONFIRM_WITHIN);
                job.cancel(&handle, waiting).await?.status.state.phase()
            }
        }
    } else {
        cancel_of_another_client(&job, id).await?
    };
    context.terminal.clear_progress();
    match state {
        Phase::Canceled => {
            context.terminal.summarize("Canceled");
            if let Some(note) = partly_run {
                context.terminal.warn(note);
            }
            Ok(())
        }
        Phase::Completed => {
            Err(Failure::new(Exit::Failed, "It is too late: the job has completed."))
        }
        Phase::Failed => Err(Failure::new(Exit::Failed, "It is too late: the job has failed.")),
        _ => Err(Failure::new(
            Exit::Unknown,
            "The cancel was sent, but the server does not confirm that it came in time.",
        )),
    }
}

/// Only the client that submitted such a job can follow it. Others see it in the server's list.
async fn cancel_of_another_client(job: &Job<'_>, id: &str) -> Result<Phase> {
    let Job { context, server, client, .. } = job;
    let handle = JobHandle { id: id.into(), ..JobHandle::default() };
    server.call(context, client.cancel(&handle)).await?;
    let ended = async {
        while client.capabilities().lists_jobs {
            let listed = client.list(client.capabilities().lists_all_users, None).await?;
            match listed.jobs.iter().find(|it| it.is_job(&handle)).map(|it| it.summary.phase) {
                Some(Phase::Queued | Phase::Running) => {
                    context.sleep(Duration::from_millis(500)).await
                }
                Some(phase) => return Ok(phase),
                None => break,
            }
        }
        Ok(Phase::Unknown)
    };
    let ended =
        async { until(context.sleep(CONFIRM_WITHIN), ended).await.unwrap_or(Ok(Phase::Unknown)) };
    server.call(context, ended).await
}

/// The job that the arguments name, and its server.
pub async fn find(context: &Context, args: &JobArgs) -> Result<(Server, JobDetails)> {
    let (server, id) = connect(context, args).await?;
    if !server.client.capabilities().finds_jobs {
        let name = &server.connection.name;
        return Err(Failure::usage(format!("{name} cannot open a job by its id.")));
    }
    let details = find_on(context, &server, id).await?;
    Ok((server, details))
}

async fn connect<'a>(context: &Context, args: &'a JobArgs) -> Result<(Server, &'a str)> {
    let (name, id) = split_handle(&args.handle);
    // An empty variable in a script must not pass for a job.
    if !may_be_job_id(id) {
        return Err(Failure::usage(format!("\"{}\" is not a job's handle.", args.handle)));
    }
    Ok((Server::connect(context, args.connection.as_deref().or(name)).await?, id))
}

async fn find_on(context: &Context, server: &Server, id: &str) -> Result<JobDetails> {
    loop {
        if let Some(details) = server.call(context, server.client.find(id)).await? {
            return Ok(details);
        }
        if !server.client.may_be_invisible(id) {
            let message = format!("{} has no job with the id {id}.", server.connection.name);
            return Err(Failure::new(Exit::Failed, message));
        }
        context.terminal.show_progress("Waiting for the new job to show");
        context.interrupt.unless_stopped(context.sleep(Duration::from_secs(1))).await?;
    }
}

fn check_outlives_process(server: &Server) -> Result {
    server.client.check_reopenable().map_err(|_| {
        let name = &server.connection.name;
        Failure::usage(format!("On {name} only the process that submits a query can follow it."))
            .note("Use `jobdeck run`.")
    })
}

fn query_of(server: Server, details: &JobDetails) -> Query {
    Query {
        server,
        name: details.handle.id.clone(),
        spec: details.spec.clone().unwrap_or_default(),
    }
}

/// Waits for a job that is not ours to cancel.
async fn succeed(
    job: &Job<'_>,
    query: &Query,
    details: JobDetails,
    limit: Duration,
) -> Result<Success> {
    let JobDetails { handle, status, .. } = details;
    job.context.terminal.log(&format!("Waiting for {}", job.server.handle_text(&handle)));
    let update = JobUpdate { handle: handle.clone(), status, ..JobUpdate::default() };
    let waited = job.context.interrupt.unless_stopped(job.client.wait_from(update, limit)).await;
    let goes_on =
        format!("The job goes on. `jobdeck cancel` stops it: {}", job.server.handle_text(&handle));
    let last = waited.map_err(|stop| stop.note(goes_on))?;
    let mut last = last.map_err(|error| job.may_go_on(job.server.explain(error), &handle))?;
    if last.status.state.phase() == Phase::Completed {
        job.add_script_warnings(&query.spec, &mut last).await;
    }
    let partly_run = job.partly_run(&query.spec).filter(|_| last.status.state.has_ended());
    let outcome = match last.status.state {
        JobState::Ended(Outcome::Failed(problem)) => Err(explain(query, &query.spec, 0, problem)),
        _ => job.success(last),
    };
    outcome.map_err(|failure| failure.notes(partly_run))
}
