//! The `jobdeck` command: the page's jobs from a terminal, cron or CI.

mod args;
mod commands;
mod config;
mod context;
mod failure;
mod interrupt;
mod job;
mod output;
mod query;
mod reading;
mod script;
mod secrets;
mod server;
mod terminal;

use std::process::ExitCode;

use clap::Parser;
use futures::executor::LocalPool;

use self::{args::Args, context::Context};

fn main() -> ExitCode {
    let Args { command, common } = Args::parse();
    let mut pool = LocalPool::new();
    let context = Context::new(common, pool.spawner());
    let outcome = pool.run_until(commands::perform(command, &context));
    context.terminal.clear_progress();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            context.terminal.report(&failure);
            ExitCode::from(failure.exit as u8)
        }
    }
}
