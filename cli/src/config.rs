//! Finding `config.json`, and a connection in it.

use std::{fs, io::ErrorKind, path::PathBuf};

use etcetera::BaseStrategy;
use jobdeck_core::{
    connection::{Connection, LOCAL, SiteConfig},
    engine::has_setting,
};

use crate::{
    context::Context,
    failure::{Failure, Result},
};

const EXAMPLE: &str = r#"It is the page's config.json, such as:
  { "connections": [{ "name": "Cluster", "engine": "trino", "url": "http://localhost:8080" }] }"#;

pub struct Config {
    path: PathBuf,
    pub connections: Vec<Connection>,
    /// What is wrong with the rest of the file. It matters only if a connection is not found.
    problems: Vec<String>,
}

impl Config {
    pub fn load(context: &Context) -> Result<Self> {
        let path = context.config_path.clone().map_or_else(default_path, Ok)?;
        let file = fs::read(&path).map_err(|error| match error.kind() {
            ErrorKind::NotFound if context.config_path.is_none() => {
                Failure::usage(format!("There are no connections: {} is missing.", path.display()))
                    .note("Make that file, or name another with --config or JOBDECK_CONFIG.")
                    .note(EXAMPLE)
            }
            _ => Failure::usage(format!("{} cannot be read: {error}.", path.display())),
        })?;
        let site = SiteConfig::parse(&file).map_err(|error| {
            Failure::usage(error).note(format!("The file is {}.", path.display()))
        })?;
        let mut problems: Vec<_> = site.unknown_keys().map(|error| error.to_string()).collect();
        let mut connections = Vec::new();
        for (number, entry) in (1..).zip(site.connections(has_setting)) {
            match entry {
                Ok(connection) => connections.push(connection),
                Err(error) => problems.push(format!("Entry {number} is left out: {error}")),
            }
        }
        Ok(Self { path, connections, problems })
    }

    /// The connection of this name, or else the default one, or the only one.
    pub fn connection(&self, name: Option<&str>) -> Result<&Connection> {
        let all = &self.connections;
        let only = all.first().filter(|_| all.len() == 1 && self.problems.is_empty());
        let found = match name {
            Some(name) => Connection::find(all.iter(), name),
            None => match all.iter().filter(|it| it.is_default).collect::<Vec<_>>()[..] {
                [default] => Some(default),
                _ => only,
            },
        };
        let connection = found.ok_or_else(|| self.missing(name))?;
        if connection.engine == "local" {
            return Err(only_in_a_browser());
        }
        match connection.setting("url") {
            Some(url) if !url.contains("://") => Err(self.relative_url(connection, url)),
            _ => Ok(connection),
        }
    }

    fn missing(&self, name: Option<&str>) -> Failure {
        let path = self.path.display();
        let mut failure = match name {
            Some(LOCAL) => return only_in_a_browser(),
            Some(name) => Failure::usage(format!("{path} has no connection named \"{name}\".")),
            None if self.connections.is_empty() => {
                Failure::usage(format!("{path} has no connection."))
            }
            None => Failure::usage(format!(
                "Name a connection with -c, or give just one \"default\": true in {path}."
            )),
        };
        let names: Vec<_> = self.connections.iter().map(|it| it.name.as_str()).collect();
        if !names.is_empty() {
            failure = failure.note(format!("It has: {}.", names.join(", ")));
        }
        failure.notes.extend(self.problems.clone());
        failure
    }

    fn relative_url(&self, connection: &Connection, url: &str) -> Failure {
        let name = &connection.name;
        // Anything else may be a host with a password before it.
        let what = if url.starts_with(['/', '.']) { format!(" \"{url}\"") } else { String::new() };
        Failure::usage(format!(
            "Connection \"{name}\": the \"url\"{what} is relative, and only a page has an address to go by."
        ))
        .note(format!(
            "In {}, give the server's whole address, starting with https:// or http://.",
            self.path.display()
        ))
    }
}

fn default_path() -> Result<PathBuf> {
    let folders = etcetera::choose_base_strategy().map_err(|_| {
        Failure::usage(
            "There is no home folder. Name a config.json with --config or JOBDECK_CONFIG.",
        )
    })?;
    Ok(folders.config_dir().join("jobdeck").join("config.json"))
}

fn only_in_a_browser() -> Failure {
    Failure::usage("Local is the DuckDB inside a browser, which this command cannot reach.")
        .note("Download its database in the page, and open that with the duckdb command.")
}
