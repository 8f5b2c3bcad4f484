//! What each command does.

mod catalog;
mod check;
mod compare;
mod jobs;
mod run;
mod steps;

use clap::CommandFactory;

use crate::{
    args::{Args, Command},
    context::Context,
    failure::Result,
    output::print,
    query::Query,
};

pub async fn perform(command: Command, context: &Context) -> Result {
    // Reading standard input cannot be stopped but by a signal, so those commands read it first.
    let reads_sql = matches!(
        command,
        Command::Run { .. }
            | Command::Submit { .. }
            | Command::Estimate { .. }
            | Command::Compare(_)
    );
    if !reads_sql {
        context.interrupt.catch_signals();
    }
    let read = |args| {
        let query = Query::of(context, &args);
        context.interrupt.catch_signals();
        query
    };
    match command {
        Command::Run { query, run } => run::run(context, &read(query)?, &run).await,
        Command::Rerun { job, run } => run::rerun(context, &job, &run).await,
        Command::Estimate { query, output } => run::estimate(context, &read(query)?, &output).await,
        Command::Submit { query, guards } => steps::submit(context, &read(query)?, &guards).await,
        Command::Wait { job, timeout } => steps::wait(context, &job, timeout).await,
        Command::Fetch { job, rows } => steps::fetch(context, &job, &rows).await,
        Command::Cancel(job) => steps::cancel(context, &job).await,
        Command::Show { job, raw, output } => jobs::show(context, &job, raw, &output).await,
        Command::Jobs { on, all_users, limit, output } => {
            jobs::list(context, &on, all_users, limit, &output).await
        }
        Command::Ls { path, on, output } => {
            catalog::list(context, path.as_deref(), &on, &output).await
        }
        Command::Describe { path, on, output } => {
            catalog::describe(context, &path, &on, &output).await
        }
        Command::Compare(args) => compare::compare(context, args).await,
        Command::Check { name } => check::check(context, name.as_deref()).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "jobdeck", &mut script);
            print(&String::from_utf8_lossy(&script)).await
        }
    }
}
