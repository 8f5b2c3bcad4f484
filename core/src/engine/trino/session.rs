//! Trino keeps no session. It tells the client what `USE`, `SET`, `PREPARE` and `START
//! TRANSACTION` changed, and the client sends that back with each statement.

use std::collections::BTreeMap;

use http::HeaderMap;

use crate::{
    Error, Result,
    model::JobSpec,
    sql::{Dialect, tokens},
};

/// The request header, and the reply header that sets it. All start with `x-trino-`.
const VALUES: [(&str, &str); 4] = [
    ("catalog", "set-catalog"),
    ("schema", "set-schema"),
    ("path", "set-path"),
    ("transaction-id", "started-transaction-id"),
];
/// The request header that lists `key=value` pairs, and the reply headers that add and remove one.
const LISTS: [(&str, &str, &str); 3] = [
    ("session", "set-session", "clear-session"),
    ("prepared-statement", "added-prepare", "deallocated-prepare"),
    ("role", "set-role", "clear-role"),
];

#[derive(Default)]
pub(super) struct ClientSession {
    /// The catalog and schema that the user last picked. `USE` holds until they pick others.
    picked: Vec<String>,
    values: BTreeMap<&'static str, String>,
    lists: BTreeMap<&'static str, BTreeMap<String, String>>,
}

impl ClientSession {
    pub(super) fn pick(&mut self, context: &[String]) {
        if self.picked != context {
            self.picked = context.into();
            self.values.retain(|name, _| !matches!(*name, "catalog" | "schema"));
            self.values.extend(["catalog", "schema"].into_iter().zip(context.iter().cloned()));
        }
    }

    pub(super) fn headers(&self) -> Vec<(String, String)> {
        let mut values = self.values.clone();
        // That is how a client says that it can do transactions.
        values.entry("transaction-id").or_insert("NONE".into());
        for (name, pairs) in self.lists.iter().filter(|(_, pairs)| !pairs.is_empty()) {
            let pairs: Vec<_> = pairs.iter().map(|(key, value)| format!("{key}={value}")).collect();
            values.insert(name, pairs.join(","));
        }
        values.into_iter().map(|(name, value)| (format!("x-trino-{name}"), value)).collect()
    }

    pub(super) fn learn(&mut self, reply: &HeaderMap) {
        let all = |name| {
            reply.get_all(format!("x-trino-{name}")).iter().filter_map(|value| value.to_str().ok())
        };
        for (name, set) in VALUES {
            self.values.extend(all(set).map(|value| (name, value.into())));
        }
        if all("clear-transaction-id").next().is_some() {
            self.values.remove("transaction-id");
        }
        // Browsers join repeated headers with commas. Keys and values come percent-encoded.
        let items = |name| all(name).flat_map(|list| list.split(',')).map(str::trim);
        for (name, add, remove) in LISTS {
            let pairs = self.lists.entry(name).or_default();
            pairs.extend(
                items(add)
                    .filter_map(|pair| pair.split_once('='))
                    .map(|(key, value)| (key.into(), value.into())),
            );
            items(remove).for_each(|key| _ = pairs.remove(key));
        }
    }
}

/// Refuses a job that would put a name into the session that a header cannot carry. Trino drops
/// such letters, and later statements would read and write another schema.
pub(super) fn check_names(spec: &JobSpec) -> Result<()> {
    let code = || tokens(&spec.sql, Dialect::Trino).filter(|token| token.is_code());
    let starts_with = |words: &[&str]| {
        let mut code = code();
        words.iter().all(|word| code.next().is_some_and(|token| token.is_any(&[word])))
    };
    let sets_names = starts_with(&["use"]) || starts_with(&["set", "path"]);
    let set = code().take_while(|_| sets_names).map(|token| token.text);
    match spec.context.iter().map(String::as_str).chain(set).find(|name| !name.is_ascii()) {
        None => Ok(()),
        Some(name) => Err(Error::Invalid(format!(
            "{name} cannot be the context, because Trino's session holds only ASCII names. \
             Write the tables' names in full instead."
        ))),
    }
}
