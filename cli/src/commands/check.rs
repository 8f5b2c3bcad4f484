//! `check`.

use jobdeck_core::{
    Error,
    check::{Check, Grade, Step},
};

use crate::{
    context::Context,
    failure::{Exit, Failure, Result},
    output::print,
    server::Server,
};

pub async fn check(context: &Context, name: Option<&str>) -> Result {
    let Context { terminal, interrupt, .. } = context;
    let server = Server::connect(context, name).await?;
    // A step that has begun is seen through, so that its query is not left running.
    let may_begin = |step: Step| {
        terminal.show_progress(&format!("Checking: {}", step.title()));
        interrupt.check().is_ok()
    };
    let check = Check::new(&server.client);
    let report = interrupt.unless_abandoned(check.run(&server.connection, may_begin)).await;
    terminal.clear_progress();
    let Some(report) = report else { return interrupt.check() };
    print(&format!("{report}\n")).await?;
    interrupt.check()?;
    if report.count(Grade::Failed) == 0 {
        return Ok(());
    }
    let mut failure = Failure::new(Exit::Failed, "The check failed.");
    if server.client.keyring().session().is_err() && !server.is_renewed().await {
        return Err(server.explain(Error::SignInNeeded));
    }
    // The server's own words may hold names, so they stay apart from the report.
    for finding in report.findings {
        if let Some(cause) = finding.cause {
            failure = failure.note(format!("{}: {}", finding.step.title(), cause.message));
            failure.notes.extend(cause.advice);
        }
    }
    Err(failure)
}
