//! Runs one query with no browser, and prints its rows with tabs between the cells.
//!
//! ```sh
//! JOBDECK_TOKEN=$(gcloud auth print-access-token) \
//!     cargo run --example query -- bigquery project=my-project "SELECT 1 AS one"
//! cargo run --example query -- dremio url=http://localhost:9047 "SELECT 1 AS one"
//! ```

use std::{
    env,
    error::Error,
    io::{BufWriter, Write, stdout},
    process::ExitCode,
    time::Duration,
};

use futures::TryStreamExt;
use jobdeck_core::{
    connection::{Auth, Connection, Credential, Secret},
    job::{Client, Waited},
    result::cell_text,
};

const USAGE: &str = "usage: query ENGINE [SETTING=VALUE]... SQL, with a token in JOBDECK_TOKEN";

fn main() -> ExitCode {
    let outcome = futures::executor::block_on(run(&env::args().skip(1).collect::<Vec<_>>()));
    outcome
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

async fn run(arguments: &[String]) -> Result<(), Box<dyn Error>> {
    let [engine, settings @ .., sql] = arguments else { return Err(USAGE.into()) };
    let token = env::var("JOBDECK_TOKEN").ok();
    let mut connection = Connection::new("example", engine);
    connection.auth = if token.is_some() { Auth::Token } else { Auth::None };
    for setting in settings {
        let (key, value) = setting.split_once('=').ok_or(USAGE)?;
        connection = connection.with(key, value);
    }

    let client = Client::new(&connection, &jobdeck_native::platform())?;
    if let Some(token) = token {
        client.sign_in(Credential::Token(Secret::new(token))).await?;
    }

    let mut waited = client.query(sql, Duration::from_secs(10)).await?;
    let results = loop {
        match waited {
            Waited::Succeeded(success) => break success.results().await?,
            Waited::Failed(problem) => return Err(problem.message.into()),
            Waited::Canceled(reason) => return Err(reason.unwrap_or("Canceled.".into()).into()),
            Waited::Pending(handle) => {
                eprintln!("Job {} is still running.", handle.id);
                waited = client.wait(&handle, Duration::from_secs(60)).await?;
            }
        }
    };

    let mut out = BufWriter::new(stdout().lock());
    let names: Vec<_> = results.columns().iter().map(|column| column.name.as_str()).collect();
    writeln!(out, "{}", names.join("\t"))?;
    let mut batches = results.stream(0);
    while let Some(batch) = batches.try_next().await? {
        for row in 0..batch.num_rows() {
            let cells = results.columns().iter().zip(batch.columns());
            let texts =
                cells.map(|(column, array)| cell_text(column, array, row).unwrap_or("NULL".into()));
            writeln!(out, "{}", texts.collect::<Vec<_>>().join("\t"))?;
        }
    }
    Ok(out.flush()?)
}
