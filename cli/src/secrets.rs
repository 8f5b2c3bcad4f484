//! Tokens and passwords, from the environment or from a command that it names. `config.json` is
//! shared with others, so it can name neither.

use std::{
    env,
    process::{Command, Stdio},
};

use jobdeck_core::connection::{Auth, Connection, Credential, Secret, USER};

use crate::failure::{Exit, Failure, Result};

const SHARED: &str = "JOBDECK_";

/// Where a connection's secret comes from.
#[derive(Clone)]
pub struct SecretSource {
    /// The name of the environment variable.
    pub variable: String,
    /// The variable is not for one connection by name.
    pub is_shared: bool,
    value: Secret,
    /// Present if the secret is a password.
    user: Option<String>,
}

/// What the names of a connection's variables start with: `JOBDECK_MY_LAKE_` for "My lake".
pub fn prefix(connection: &Connection) -> String {
    let letter = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_uppercase() } else { '_' };
    format!("{SHARED}{}_", connection.name.chars().map(letter).collect::<String>())
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

impl SecretSource {
    /// `None` if the connection needs no sign-in. `all` are the connections of its file.
    pub fn of(connection: &Connection, all: &[Connection]) -> Result<Option<Self>> {
        // As in the page, a token will do in place of a password.
        let kinds: &[&str] = match connection.auth {
            Auth::None => return Ok(None),
            Auth::Password => &["PASSWORD", "PASSWORD_COMMAND", "TOKEN", "TOKEN_COMMAND"],
            _ => &["TOKEN", "TOKEN_COMMAND"],
        };
        let own = prefix(connection);
        let mut names = [own.as_str(), SHARED]
            .into_iter()
            .flat_map(|it| kinds.iter().map(move |kind| (it, *kind)));
        let found = names
            .find_map(|(start, kind)| Some((start, kind, variable(&format!("{start}{kind}"))?)));
        let Some((start, kind, value)) = found else { return Err(missing(connection)) };

        let is_shared = start == SHARED;
        let is_alike = |other: &&Connection| other.name != connection.name && prefix(other) == own;
        if let Some(other) = all.iter().find(is_alike).filter(|_| !is_shared) {
            return Err(Failure::usage(format!(
                "{own}{kind} could be meant for \"{}\" or for \"{}\". Rename one of them.",
                connection.name, other.name
            )));
        }
        let user = kind.starts_with("PASSWORD").then(|| user(connection)).transpose()?;
        let (variable, value) = (format!("{start}{kind}"), Secret::new(value));
        Ok(Some(Self { variable, is_shared, value, user }))
    }

    /// Whether asking again can give another token.
    pub fn can_renew(&self) -> bool {
        self.is_command() || self.user.is_some()
    }

    pub async fn credential(&self) -> Result<Credential> {
        let secret = if self.is_command() { self.run_command().await? } else { self.value.clone() };
        Ok(match self.user.clone() {
            Some(user) => Credential::Password { user, password: secret },
            None => Credential::Token(secret),
        })
    }

    fn is_command(&self) -> bool {
        self.variable.ends_with("_COMMAND")
    }

    /// Neither the command nor its output is ever shown. Its stderr is the user's to see.
    async fn run_command(&self) -> Result<Secret> {
        let [shell, flag] = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
        let mut command = Command::new(shell);
        command.args([flag, self.value.expose()]).stdin(Stdio::null()).stderr(Stdio::inherit());
        let failed = |why: String| {
            Failure::new(Exit::Failed, format!("The command in {} {why}.", self.variable))
        };
        let output = blocking::unblock(move || command.output()).await;
        let output = output.map_err(|error| failed(format!("cannot be started: {error}")))?;
        if !output.status.success() {
            return Err(failed(format!("failed ({})", output.status)));
        }
        // Password managers print their notes below the password.
        let printed = String::from_utf8_lossy(&output.stdout);
        let line = printed.lines().next().filter(|line| !line.is_empty());
        line.map(Secret::new).ok_or_else(|| failed("printed nothing".into()))
    }
}

fn user(connection: &Connection) -> Result<String> {
    let own = format!("{}USER", prefix(connection));
    let configured = || connection.setting(USER).map(String::from);
    variable(&own).or_else(|| variable("JOBDECK_USER")).or_else(configured).ok_or_else(|| {
        Failure::usage(format!("Connection \"{}\" needs a user name.", connection.name))
            .note(format!("Set {own}, or \"user\" in config.json."))
    })
}

fn missing(connection: &Connection) -> Failure {
    let (name, own) = (&connection.name, prefix(connection));
    let kind = if connection.auth == Auth::Password { "PASSWORD" } else { "TOKEN" };
    let failure = Failure::usage(format!("Connection \"{name}\" needs a {}.", kind.to_lowercase()))
        .note(format!("Set {own}{kind}, or {own}{kind}_COMMAND to a command that prints it."));
    match connection.engine.as_str() {
        "bigquery" => failure.note(format!(
            "For example: export {own}TOKEN_COMMAND='gcloud auth print-access-token'"
        )),
        _ => failure,
    }
}
