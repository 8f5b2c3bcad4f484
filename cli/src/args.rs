//! The command line, and its help.

use std::{path::PathBuf, time::Duration};

use clap::{ArgGroup, Parser, Subcommand, ValueEnum, ValueHint};
use clap_complete::Shell;
use jiff::SignedDuration;

const OVERVIEW: &str = "\
Examples:
  jobdeck run -c Warehouse -e 'SELECT 1'
  jobdeck run daily.sql --param since=2026-01-01 -o daily.parquet
  jobdeck compare old.sql new.sql --key order_id

Connections come from the page's config.json, such as:
  { \"connections\": [
    { \"name\": \"Warehouse\", \"engine\": \"bigquery\", \"project\": \"acme\", \"auth\": \"token\" },
    { \"name\": \"Cluster\", \"engine\": \"trino\", \"url\": \"http://localhost:8080\" } ] }

Secrets come from the environment. For a connection named Warehouse:
  JOBDECK_WAREHOUSE_TOKEN          A bearer token
  JOBDECK_WAREHOUSE_TOKEN_COMMAND  Prints one: gcloud auth print-access-token
  JOBDECK_WAREHOUSE_PASSWORD       Or _PASSWORD_COMMAND, with _USER
  Without the name, as in JOBDECK_TOKEN, each is for whichever connection is used.

Exit codes:
  0  Success                       4    The job's outcome is unknown
  1  A job, call or check failed   5    Still running after `wait --timeout`
  2  Wrong usage; nothing was run  130  Interrupted (143 for SIGTERM)
  3  The compared results differ   141  The reader closed the pipe";

const RUN: &str = "\
Examples:
  jobdeck run daily.sql --param since=2026-01-01 -o daily.xlsx
  jobdeck run -c Cluster -e 'SELECT * FROM tpch.tiny.nation' | head
  jobdeck run -c Warehouse -e 'SELECT * FROM t WHERE id IN (@ids)' -p ids=1,2,3

A file can name its connection, context and parameters in a header:
  -- connection: Warehouse
  -- context: acme.sales
  -- param since: date = 2026-01-01

Of a script, a file or a pipe gets the rows of the last query. Ctrl+C cancels the job.";

const STEPS: &str = "\
Example:
  job=$(jobdeck submit nightly.sql)
  jobdeck wait \"$job\" --timeout 2h
  jobdeck fetch \"$job\" -o nightly.parquet";

const COMPARE: &str = "\
Examples:
  jobdeck compare old.sql new.sql --key order_id -o differences.csv
  jobdeck compare orders.sql orders.sql -c Warehouse -c Cluster --key day,shop

The exit code is 0 only if all values are equal, and 3 if they differ or keys repeat.";

/// Run SQL jobs on BigQuery, Dremio and Trino, and get every value exactly
#[derive(Parser)]
#[command(name = "jobdeck", version, after_help = OVERVIEW, max_term_width = 100)]
pub struct Args {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub common: Common,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Common options", next_display_order = 900)]
pub struct Common {
    /// The config.json with the connections [default: jobdeck/config.json in your configuration
    /// folder]
    #[arg(long, global = true, env = "JOBDECK_CONFIG", value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Show no progress and no summary
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Log each job's handle, retries and summary on stderr, also without a terminal
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a query or a script, and write its rows
    #[command(after_help = RUN)]
    Run {
        #[command(flatten)]
        query: QueryArgs,
        #[command(flatten)]
        run: RunArgs,
    },
    /// Start a job and print its handle, without waiting
    #[command(after_help = STEPS)]
    Submit {
        #[command(flatten)]
        query: QueryArgs,
        #[command(flatten)]
        guards: Guards,
    },
    /// Wait for a job to end. Ctrl+C leaves it running
    #[command(after_help = STEPS)]
    Wait {
        #[command(flatten)]
        job: JobArgs,
        /// Stop waiting after this long, such as 90s or 2h, with exit code 5
        #[arg(long, value_name = "TIME", value_parser = duration)]
        timeout: Option<Duration>,
    },
    /// Wait for a job to end, and write its rows
    #[command(after_help = STEPS)]
    Fetch {
        #[command(flatten)]
        job: JobArgs,
        #[command(flatten)]
        rows: RowArgs,
    },
    /// Cancel a job, and wait until the server confirms it
    Cancel(JobArgs),
    /// Show a job's state, figures and SQL
    Show {
        #[command(flatten)]
        job: JobArgs,
        /// Print the engine's own JSON instead
        #[arg(long, conflicts_with_all = ["output", "format"])]
        raw: bool,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// List the server's jobs, newest first
    Jobs {
        #[command(flatten)]
        on: ConnectionArg,
        /// List everyone's jobs
        #[arg(long)]
        all_users: bool,
        /// The most jobs to list
        #[arg(short = 'n', long, default_value_t = 20, value_name = "N")]
        limit: usize,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Run an earlier job again, as a new one
    Rerun {
        #[command(flatten)]
        job: JobArgs,
        #[command(flatten)]
        run: RunArgs,
    },
    /// List the projects, datasets, schemas or tables in a part of the catalog
    #[command(after_help = "Example:\n  jobdeck ls -c Warehouse acme.sales")]
    Ls {
        /// A dotted name, with double quotes around a part that has a space or a dot [default: the
        /// top]
        path: Option<String>,
        #[command(flatten)]
        on: ConnectionArg,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Show a table's columns
    #[command(after_help = "Example:\n  jobdeck describe -c Warehouse acme.sales.orders")]
    Describe {
        /// The table's full dotted name
        path: String,
        #[command(flatten)]
        on: ConnectionArg,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Show the bytes and the price of a query, by a free dry run
    #[command(after_help = "Example:\n  jobdeck estimate daily.sql --param since=2026-01-01")]
    Estimate {
        #[command(flatten)]
        query: QueryArgs,
        #[command(flatten)]
        output: OutputArgs,
    },
    /// Run two queries, on any engines, and compare their rows
    #[command(after_help = COMPARE)]
    Compare(CompareArgs),
    /// Check that a server behaves as Jobdeck expects. It reads no table and writes nothing
    Check {
        /// The connection [default: the default one]
        name: Option<String>,
    },
    /// Print the script that completes this command in a shell
    #[command(after_help = "Example:\n  source <(jobdeck completions bash)")]
    Completions { shell: Shell },
}

#[derive(clap::Args)]
pub struct ConnectionArg {
    /// The connection [default: the header's, or else the default one]
    #[arg(short, long, value_name = "NAME")]
    pub connection: Option<String>,
}

#[derive(clap::Args)]
#[command(group = ArgGroup::new("source").required(true))]
pub struct QueryArgs {
    /// A .sql file, or - for standard input
    #[arg(group = "source", value_hint = ValueHint::FilePath)]
    pub file: Option<PathBuf>,
    /// The SQL itself, in place of a file
    #[arg(short, long, group = "source", value_name = "SQL", allow_hyphen_values = true)]
    pub execute: Option<String>,
    #[command(flatten)]
    pub on: ConnectionArg,
    /// Where bare table names are looked up, such as acme.sales [default: the header's]
    #[arg(long, value_name = "PATH")]
    pub context: Option<String>,
    #[command(flatten)]
    pub values: Values,
}

#[derive(clap::Args)]
pub struct Values {
    /// The value of @NAME. Commas separate those of a list
    #[arg(short, long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub param: Vec<(String, String)>,
    /// Make @NAME NULL
    #[arg(long, value_name = "NAME")]
    pub null: Vec<String>,
}

#[derive(clap::Args)]
pub struct JobArgs {
    /// What `submit` or `jobs` printed, or the engine's own id
    pub handle: String,
    /// The connection, for a bare id [default: the default one]
    #[arg(short, long, value_name = "NAME")]
    pub connection: Option<String>,
}

#[derive(clap::Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub rows: RowArgs,
    #[command(flatten)]
    pub guards: Guards,
    #[command(flatten)]
    pub deadline: Deadline,
}

#[derive(clap::Args)]
pub struct Deadline {
    /// Cancel the job and fail if the command takes longer, such as 90s or 2h
    #[arg(long, value_name = "TIME", value_parser = duration)]
    pub timeout: Option<Duration>,
}

#[derive(clap::Args)]
pub struct Guards {
    /// The most that a job may bill, in place of the connection's cap. Its ceiling still holds
    #[arg(long = "max-gib-billed", value_name = "GIB", value_parser = gibibytes)]
    pub max_bytes_billed: Option<u64>,
    /// Agree to the writes that the connection would ask about. It does not raise the cap
    #[arg(short, long)]
    pub yes: bool,
}

#[derive(clap::Args)]
pub struct RowArgs {
    #[command(flatten)]
    pub output: OutputArgs,
    /// Accept a result that the engine has cut short, or may have
    #[arg(long)]
    pub allow_truncated: bool,
}

#[derive(clap::Args)]
pub struct OutputArgs {
    /// Write to a .csv, .jsonl, .parquet or .xlsx file, which appears only once it is complete
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The format [default: the file's extension, a table on a terminal, or else csv]
    #[arg(short, long)]
    pub format: Option<Format>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Table,
    Csv,
    SpreadsheetCsv,
    Jsonl,
    Parquet,
    Xlsx,
}

#[derive(clap::Args)]
pub struct CompareArgs {
    /// The left side's .sql file
    pub left: PathBuf,
    /// The right side's
    pub right: PathBuf,
    /// The columns that tell which rows belong together [default: whole rows are matched]
    #[arg(short, long, value_name = "COLUMNS", value_delimiter = ',')]
    pub key: Vec<String>,
    /// The connection of both sides, or given twice, of each [default: each header's]
    #[arg(short, long, value_name = "NAME")]
    pub connection: Vec<String>,
    /// How far two floats may be apart
    #[arg(long, value_name = "AMOUNT", requires = "key", value_parser = tolerance)]
    pub tolerance: Option<f64>,
    /// How far two floats may be apart, as a share of the larger, such as 1e-9
    #[arg(long, value_name = "SHARE", requires = "key", conflicts_with = "tolerance", value_parser = tolerance)]
    pub relative_tolerance: Option<f64>,
    /// Do not count a column that only one side has as a difference
    #[arg(long)]
    pub common_columns: bool,
    /// Write the differences to a .csv, .jsonl, .parquet or .xlsx file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// The format of the differences. Without a file they go to stdout, and the report to stderr
    #[arg(short, long)]
    pub format: Option<Format>,
    #[command(flatten)]
    pub values: Values,
    #[command(flatten)]
    pub guards: Guards,
    #[command(flatten)]
    pub deadline: Deadline,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.into(), value.into()))
}

/// A bare number is seconds.
fn duration(text: &str) -> Result<Duration, &'static str> {
    let signed = text.parse::<SignedDuration>().or_else(|_| format!("{text}s").parse());
    let duration = signed.ok().and_then(|signed| Duration::try_from(signed).ok());
    duration.ok_or("write it like 90s, 10m or 1h30m")
}

fn gibibytes(text: &str) -> Result<u64, &'static str> {
    let gib = text.parse::<f64>().ok().filter(|gib| *gib > 0.0 && gib.is_finite());
    Ok((gib.ok_or("it must be a number above 0, such as 250")? * f64::from(1 << 30)).ceil() as u64)
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let number = text.parse::<f64>().ok().filter(|by| *by >= 0.0 && by.is_finite());
    number.ok_or("it must be a number, zero or more")
}
