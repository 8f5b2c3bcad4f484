//! From a file or `-e` to a job's spec: the header, the connection and the parameters.

use std::{fs, io, iter::once, ops::Range, path::Path};

use jobdeck_core::{
    connection::Connection,
    display::one_line,
    job::{JobSpec, Parameter, ParameterType, Position},
    saved_query::Header,
    sql::{self, Dialect},
};

use crate::{
    args::{QueryArgs, Values},
    config::Config,
    context::Context,
    failure::{Failure, Result},
    server::Server,
};

/// SQL as the user gave it.
pub struct Source {
    /// What errors call it.
    pub name: String,
    pub text: String,
}

/// A job that is ready to be sent.
pub struct Query {
    pub server: Server,
    /// What errors call its SQL.
    pub name: String,
    pub spec: JobSpec,
}

impl Source {
    pub fn read(path: &Path) -> Result<Self> {
        let (name, text) = match path == Path::new("-") {
            true => ("stdin".into(), io::read_to_string(io::stdin())),
            false => (path.display().to_string(), fs::read_to_string(path)),
        };
        let text = text.map_err(|error| {
            let failure = Failure::usage(format!("{name} cannot be read: {error}."));
            match error.kind() {
                io::ErrorKind::NotFound if name.contains(' ') => {
                    failure.note("To give SQL itself, use -e.")
                }
                _ => failure,
            }
        })?;
        Ok(Self { name, text: text.trim_start_matches('\u{feff}').into() })
    }
}

impl Query {
    pub fn of(context: &Context, args: &QueryArgs) -> Result<Self> {
        let source = match &args.file {
            Some(path) => Source::read(path)?,
            None => Source { name: "-e".into(), text: args.execute.clone().unwrap_or_default() },
        };
        let (config, connection) = (Config::load(context)?, args.on.connection.as_deref());
        let mut query = Self::new(context, &config, source, connection, &args.values)?;
        if let Some(path) = &args.context {
            query.spec.state.context = sql::parse_context(path).map_err(Failure::usage)?;
        }
        check_all_used(&args.values, &[&query])?;
        Ok(query)
    }

    /// `connection` outweighs the one that the header names, and brings its own context.
    pub fn new(
        context: &Context,
        config: &Config,
        Source { name, text }: Source,
        connection: Option<&str>,
        values: &Values,
    ) -> Result<Self> {
        let in_source = |error| Failure::usage(format!("{name}: {error}"));
        let mut header = Header::parse(&text).map_err(in_source)?;
        let server = Server::open(context, config, connection.or(header.connection.as_deref()))?;
        let is_another = |name: &String| Connection::find(once(&server.connection), name).is_none();
        // Its context could lead from the chosen connection back to its own data.
        if header.connection.as_ref().is_some_and(is_another) {
            header.state.context.clear();
        }
        let dialect = server.client.capabilities().dialect;
        if sql::statements(&text, dialect).is_empty() {
            return Err(Failure::usage(format!("{name}: There is no SQL to run.")));
        }
        let spec = JobSpec {
            parameters: parameters(&text, &header, values, dialect)?,
            state: header.state_on(Some(&server.connection)),
            ..JobSpec::query(text)
        };
        spec.check().map_err(Failure::usage)?;
        Ok(Self { server, name, spec })
    }

    /// The place of some bytes of its SQL, above their line with a mark under them.
    pub fn excerpt(&self, bytes: Range<usize>) -> String {
        const MARGIN: usize = 60;
        let text = &self.spec.sql;
        let Position { line, column, .. } = Position::of(text, bytes.start);
        let before = text[..bytes.start].rsplit(['\n', '\r']).next().unwrap_or_default();
        let before = &before[before.ceil_char_boundary(before.len().saturating_sub(MARGIN))..];
        let rest = text[bytes.start..].lines().next().unwrap_or_default();
        let rest = &rest[..rest.floor_char_boundary(MARGIN)];
        let shown = |text: &str| one_line(&text.replace('\t', " ")).into_owned();
        let width = |text: &str| console::measure_text_width(&shown(text));
        let marked = width(&rest[..rest.floor_char_boundary(bytes.len())]).max(1);
        let (indent, mark) = (" ".repeat(width(before)), "^".repeat(marked));
        format!(
            "  at {}:{line}:{column}\n  | {}{}\n  | {indent}{mark}",
            self.name,
            shown(before),
            shown(rest)
        )
    }
}

impl Values {
    /// Each name without its `@`, and its value, which for NULL is `None`.
    fn all(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        let values = self.param.iter().map(|(name, value)| (name, Some(value.as_str())));
        let all = values.chain(self.null.iter().map(|name| (name, None)));
        all.map(|(name, value)| (name.trim_start_matches('@'), value))
    }
}

/// A misspelt name must not leave a default in force unseen.
pub fn check_all_used(values: &Values, queries: &[&Query]) -> Result {
    let used: Vec<_> = queries.iter().flat_map(|query| &query.spec.parameters).collect();
    let Some((name, _)) = values.all().find(|(name, _)| !used.iter().any(|it| it.is_named(name)))
    else {
        return Ok(());
    };
    let failure = Failure::usage(format!("The SQL has no parameter @{name}."));
    let names: Vec<_> = used.iter().map(|parameter| format!("@{}", parameter.name)).collect();
    Err(if names.is_empty() {
        failure
    } else {
        failure.note(format!("It has: {}.", names.join(", ")))
    })
}

fn parameters(
    text: &str,
    header: &Header,
    values: &Values,
    dialect: Dialect,
) -> Result<Vec<Parameter>> {
    let lists = sql::list_parameter_names(text, dialect);
    let parameter = |name: &str| {
        let mut given = values.all().filter(|(other, _)| other.eq_ignore_ascii_case(name));
        let value = given.next().map(|(_, value)| value.map(String::from));
        if given.next().is_some() {
            return Err(Failure::usage(format!("@{name} is given twice.")));
        }
        match (header.declaration(name), value) {
            (Some(declared), Some(value)) => Ok(Parameter { value, ..declared.parameter.clone() }),
            (Some(declared), None) if declared.has_default => Ok(declared.parameter.clone()),
            (None, Some(value)) => {
                let is_list = lists.iter().any(|list| list.eq_ignore_ascii_case(name));
                let typed =
                    Parameter { name: name.into(), kind: ParameterType::Text, value, is_list };
                Ok(Parameter { kind: typed.proposed_type(), ..typed })
            }
            (_, None) => Err(Failure::usage(format!("@{name} has no value."))
                .note(format!("Give it one with --param {name}=VALUE."))),
        }
    };
    sql::parameter_names(text, dialect).into_iter().map(parameter).collect()
}
