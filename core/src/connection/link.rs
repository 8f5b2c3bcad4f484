//! Links that open SQL in a new editor tab.

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::de::DeserializeOwned;

use crate::{
    Error, Result,
    json::to_json,
    model::{Definition, Parameter, ParameterType, SessionState},
    sql::{Dialect, quote_path, unquote_path},
};

/// What `#connection=NAME&sql=TEXT&context=a.b&state=JSON&parameters=JSON` asks for. Any other key
/// is ignored, so a link can neither define a connection nor carry a credential.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Link {
    /// The name of a connection that the reader may or may not have.
    pub connection: Option<String>,
    /// The text to show. It is never run unasked.
    pub sql: String,
    /// What the text is to run under. A link never joins a transaction or a session, and holds no SQL
    /// but its text.
    pub state: SessionState,
    /// The values of its `@name`s.
    pub parameters: Vec<Parameter>,
}

impl Link {
    /// Reads a URL's fragment, with or without its `#`. `None` if it has no `sql`.
    pub fn parse(fragment: &str) -> Option<Result<Self>> {
        // Not form decoding: a `+` in SQL is a plus.
        let value = |wanted: &str| {
            let pairs = fragment.trim_start_matches('#').split('&');
            let (_, value) = pairs.filter_map(|p| p.split_once('=')).find(|(k, _)| *k == wanted)?;
            Some(percent_decode_str(value).decode_utf8_lossy().into_owned())
        };
        let sql = value("sql")?;
        let read = || {
            let mut state = shareable(&from_json("state", value("state"))?);
            if let Some(context) = value("context").filter(|context| !context.is_empty()) {
                state.context = unquote_path(&context).ok_or_else(|| damaged("context"))?;
            }
            let parameters = from_json("parameters", value("parameters"))?;
            Ok(Self { connection: value("connection"), sql, state, parameters })
        };
        Some(read())
    }

    /// The same link with the types of its parameters and the names of its variables only.
    pub fn without_values(mut self) -> Self {
        // Text is the type of a parameter that has none, and its empty value is a value.
        self.parameters.retain(|parameter| parameter.kind != ParameterType::Text);
        for parameter in &mut self.parameters {
            parameter.value = Some(String::new());
        }
        for object in &mut self.state.objects {
            object.definition = None;
        }
        self
    }

    /// The fragment that [`parse`](Self::parse) reads, with its `#`. The text comes last, so that
    /// a link that is cut short never keeps it whole and loses what it means.
    pub fn fragment(&self) -> String {
        let mut state = shareable(&self.state);
        let context = quote_path(&std::mem::take(&mut state.context), Dialect::Trino);
        let pairs = [
            ("connection", self.connection.clone()),
            ("context", Some(context).filter(|context| !context.is_empty())),
            ("state", (state != SessionState::default()).then(|| to_json(&state))),
            ("parameters", (!self.parameters.is_empty()).then(|| to_json(&self.parameters))),
            ("sql", Some(self.sql.clone())),
        ];
        let pair = |(key, value): (&str, Option<String>)| {
            Some(format!("{key}={}", utf8_percent_encode(&value?, NON_ALPHANUMERIC)))
        };
        format!("#{}", pairs.into_iter().filter_map(pair).collect::<Vec<_>>().join("&"))
    }
}

fn shareable(state: &SessionState) -> SessionState {
    let mut objects = state.objects.clone();
    for object in &mut objects {
        object.definition.take_if(|definition| matches!(definition, Definition::Sql(_)));
    }
    SessionState { objects, ..state.settings() }
}

fn from_json<T: DeserializeOwned + Default>(key: &str, text: Option<String>) -> Result<T> {
    text.map_or(Ok(T::default()), |text| serde_json::from_str(&text).map_err(|_| damaged(key)))
}

fn damaged(key: &str) -> Error {
    Error::Invalid(format!(
        "The link was not opened, because its \"{key}\" is damaged. Ask for a new one."
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{ObjectKind, ServerSession, SessionObject, Transaction};

    fn parse(fragment: &str) -> Link {
        Link::parse(fragment).unwrap().unwrap()
    }

    #[test]
    fn keeps_plus_signs_and_ignores_other_keys() {
        let link = parse("#token=x&connection=My%20Lake&url=/x&sql=SELECT%201+2%20%26%20a=%C3%A9");
        let sql = "SELECT 1+2 & a=é".into();
        assert_eq!(link, Link { connection: Some("My Lake".into()), sql, ..Link::default() });
        assert_eq!(parse(&link.fragment()), link);
        assert_eq!(Link::parse("#connection=Lake"), None);
    }

    #[test]
    fn carries_what_the_text_means_and_values_only_if_asked() {
        let mut link = parse("#context=my-project.%22a.b%22&sql=x");
        assert_eq!(link.state.context, ["my-project", "a.b"]);
        link.state.time_zone = Some("Asia/Tokyo".into());
        let definition =
            Some(Definition::Value { type_name: "INT".into(), text: Some("777".into()) });
        link.state.objects =
            vec![SessionObject { definition, ..SessionObject::new(ObjectKind::Variable, "v") }];
        link.parameters = vec![
            Parameter::new("n", ParameterType::Integer, "777"),
            Parameter::new("t", ParameterType::Text, "777"),
        ];
        assert_eq!(parse(&link.fragment()), link);

        let fragment = link.without_values().fragment();
        assert!(!fragment.contains("777"));
        assert_eq!(parse(&fragment).parameters, [Parameter::new("n", ParameterType::Integer, "")]);
    }

    #[test]
    fn joins_no_session_and_hides_no_sql() {
        let prepared = SessionObject::new(ObjectKind::PreparedStatement, "q");
        let state = SessionState {
            objects: vec![SessionObject {
                definition: Some(Definition::Sql("DROP TABLE t".into())),
                ..prepared.clone()
            }],
            transaction: Some(Transaction { id: "1".into(), has_failed: false }),
            server_session: Some(ServerSession::Open { id: "2".into(), location: None }),
            ..SessionState::default()
        };
        let server_session = Some(ServerSession::Requested);
        let expected =
            SessionState { objects: vec![prepared], server_session, ..SessionState::default() };
        assert_eq!(parse(&format!("#state={}&sql=x", to_json(&state))).state, expected);
    }

    #[test]
    fn a_damaged_part_is_not_left_out_in_silence() {
        for fragment in ["#state=%7B&sql=x", "#context=a..b&sql=x", "#parameters=1&sql=x"] {
            assert!(Link::parse(fragment).unwrap().is_err(), "{fragment}");
        }
    }
}
