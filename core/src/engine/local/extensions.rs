//! Where DuckDB's extensions come from, and what to say when one is missing.

use crate::{model::Problem, port::DatabaseConnection};

/// ICU would start in the browser's zone, which nothing on screen would show.
pub(super) const SET_UTC: &str = "SET GLOBAL TimeZone = 'UTC'";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Source {
    /// The site has them, and the user is offered others from DuckDB's repository.
    SiteOrDuckDb,
    SiteOnly,
    Repository(String),
}

impl Source {
    pub(super) fn url(&self) -> Option<&str> {
        if let Self::Repository(url) = self { Some(url) } else { None }
    }

    /// The problem to tell in place of DuckDB's `message`, if that is about an extension.
    pub(super) fn explain(&self, message: &str) -> Option<Problem> {
        let (name, message) = if let Some(name) = unavailable(message) {
            (name, format!("This SQL needs DuckDB's {name} extension, which is not built in."))
        } else if let Some(name) = refused(message) {
            (name, format!("DuckDB refuses this copy of its {name} extension. {message}"))
        } else {
            return None;
        };
        Some(self.advise(name, message))
    }

    /// Adds to `message` how the extension `name` can be had.
    pub(super) fn advise(&self, name: &str, message: String) -> Problem {
        let way = match self {
            Self::SiteOrDuckDb => {
                "Nothing is downloaded unless you agree. It would come from DuckDB's repository, \
                 and stay in this browser."
            }
            Self::SiteOnly => "This site does not have it, and its config.json forbids a download.",
            Self::Repository(_) => "The repository in this site's config.json does not supply it.",
        };
        let advice = match name {
            "icu" => format!(
                "Cast the value to TIMESTAMP to work in UTC, or use the ICU extension. {way}"
            ),
            _ => way.into(),
        };
        let missing_extension = (*self == Self::SiteOrDuckDb).then(|| name.into());
        Problem { advice: Some(advice), missing_extension, ..Problem::new(message) }
    }
}

fn unavailable(message: &str) -> Option<&str> {
    message.split_once(".duckdb_extension.wasm is not available")?.0.rsplit('/').next()
}

/// The extension whose file DuckDB got, and found unsigned, damaged or made for another version.
fn refused(message: &str) -> Option<&str> {
    let (before, _) = message.split_once(".duckdb_extension.wasm")?;
    before.rsplit('/').next().filter(|name| is_name(name))
}

pub(super) fn is_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Whether `message` is how DuckDB fails at a timestamp with a zone while it lacks ICU.
pub(super) fn needs_icu(message: &str) -> bool {
    let first_line = message.lines().next().unwrap_or_default();
    first_line.contains("TIMESTAMP WITH TIME ZONE")
        && ["No function matches", "Unimplemented type for cast", "Could not choose a best"]
            .iter()
            .any(|words| first_line.contains(words))
}

/// Loads ICU if it can be had, and tells whether it could.
pub(super) async fn load_icu(connection: &dyn DatabaseConnection) -> bool {
    let is_loaded = connection.run("LOAD icu").await.is_ok();
    if is_loaded {
        _ = connection.run(SET_UTC).await;
    }
    is_loaded
}
