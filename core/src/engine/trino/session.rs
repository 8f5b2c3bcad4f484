//! Trino keeps no session. It tells the client what `USE`, `SET`, `PREPARE` and `START
//! TRANSACTION` changed, and the client sends that back with each statement.

use http::HeaderMap;

use crate::{
    Error, Result,
    model::*,
    sql::{Dialect, SessionStatement, tokens},
};

/// The session property that `SET TIME ZONE` sets.
const TIME_ZONE: &str = "time_zone_id";
/// The path, the roles and the user to act as are among the state's properties. Trino's own have
/// lower-case names.
const PATH: &str = "PATH";
const ROLE_IN: &str = "ROLE IN ";
const AUTHORIZATION: &str = "AUTHORIZATION";
/// The roles that let the original user act as another, as Trino encodes them.
const ORIGINAL_ROLES: &str = "ORIGINAL ROLES";

/// The user that `SET SESSION AUTHORIZATION` has named.
pub(super) fn authorization(state: &SessionState) -> Option<&str> {
    state.properties.get(AUTHORIZATION).map(String::as_str)
}

/// The state to send. Trino has aborted a transaction that failed, so a new one can take its place.
pub(super) fn state_before(spec: &JobSpec) -> SessionState {
    let mut state = spec.state.clone();
    let begins = SessionStatement::of(&spec.sql, Dialect::Trino) == Some(SessionStatement::Begin);
    state.transaction.take_if(|transaction| begins && transaction.has_failed);
    state
}

/// The request headers for `state`, with the `defaults` of the properties that it does not set.
pub(super) fn headers(
    state: &SessionState,
    defaults: &[(String, String)],
) -> Vec<(String, String)> {
    let mut roles = Vec::new();
    let mut properties = Vec::from_iter(state.time_zone.iter().map(|zone| pair(TIME_ZONE, zone)));
    let mut headers: Vec<_> =
        ["catalog", "schema"].into_iter().zip(state.context.clone()).collect();
    let is_set = |name: &str| {
        state.properties.contains_key(name) || name == TIME_ZONE && state.time_zone.is_some()
    };
    let defaults = defaults.iter().filter(|(name, _)| !is_set(name));
    properties.extend(defaults.map(|(name, value)| pair(name, value)));
    for (name, value) in &state.properties {
        match name.strip_prefix(ROLE_IN) {
            Some(catalog) => roles.push(pair(catalog, value)),
            None if name == PATH => headers.push(("path", value.clone())),
            None if name == ORIGINAL_ROLES => headers.push(("original-roles", value.clone())),
            None if name == AUTHORIZATION => {}
            None => properties.push(pair(name, value)),
        }
    }
    let prepared = state.objects.iter().filter_map(|object| match &object.definition {
        Some(Definition::Sql(sql)) => Some(pair(&object.name, sql)),
        _ => None,
    });
    for (name, pairs) in
        [("session", properties), ("role", roles), ("prepared-statement", prepared.collect())]
    {
        if !pairs.is_empty() {
            headers.push((name, pairs.join(",")));
        }
    }
    // `NONE` is how a client says that it can do transactions.
    headers.push((
        "transaction-id",
        state.transaction.as_ref().map_or("NONE".into(), |it| it.id.clone()),
    ));
    headers.into_iter().map(|(name, value)| (format!("x-trino-{name}"), value)).collect()
}

fn pair(key: &str, value: &str) -> String {
    form_urlencoded::Serializer::new(String::new()).append_pair(key, value).finish()
}

/// Makes the changes that a reply's headers tell of.
pub(super) fn apply_reply(state: &mut SessionState, reply: &HeaderMap) {
    let all = |name| {
        reply.get_all(format!("x-trino-{name}")).iter().filter_map(|value| value.to_str().ok())
    };
    let last = |name| all(name).next_back().map(String::from);
    // Browsers join repeated headers with commas.
    let pairs = |name| {
        let items = all(name).flat_map(|list| list.split(','));
        items.flat_map(|item| form_urlencoded::parse(item.trim().as_bytes()).into_owned())
    };
    let prepared = |name| SessionObject::new(ObjectKind::PreparedStatement, name);

    if let Some(catalog) = last("set-catalog") {
        state.context = vec![catalog];
    }
    if let Some(schema) = last("set-schema") {
        state.context.truncate(1);
        state.context.push(schema);
    }
    let user = last("set-authorization-user");
    if user.is_some() || last("reset-authorization-user").is_some() {
        // The roles were the other user's.
        state.properties.retain(|name, _| {
            !name.starts_with(ROLE_IN)
                && name != AUTHORIZATION
                && (user.is_some() || name != ORIGINAL_ROLES)
        });
        state.properties.extend(user.map(|user| (AUTHORIZATION.into(), user)));
    }
    let original_roles: Vec<_> = all("set-original-roles").collect();
    if !original_roles.is_empty() && authorization(state).is_some() {
        state.properties.insert(ORIGINAL_ROLES.into(), original_roles.join(","));
    }
    state.properties.extend(last("set-path").map(|path| (PATH.into(), path)));
    state
        .properties
        .extend(pairs("set-role").map(|(catalog, role)| (format!("{ROLE_IN}{catalog}"), role)));
    for (name, value) in pairs("set-session") {
        if name == TIME_ZONE {
            state.time_zone = Some(value);
        } else {
            state.properties.insert(name, value);
        }
    }
    for (name, _) in pairs("clear-session") {
        if name == TIME_ZONE {
            state.time_zone = None;
        }
        state.properties.remove(&name);
    }
    for (name, sql) in pairs("added-prepare") {
        state
            .put_object(SessionObject { definition: Some(Definition::Sql(sql)), ..prepared(name) });
    }
    for (name, _) in pairs("deallocated-prepare") {
        state.remove_object(&prepared(name));
    }
    if let Some(id) = last("started-transaction-id") {
        state.transaction = Some(Transaction { id, has_failed: false });
    }
    if last("clear-transaction-id").is_some() {
        state.transaction = None;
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
    if starts_with(&["set", "session", "authorization"])
        && let Some(user) = code().find(|token| !token.text.is_ascii())
    {
        let message =
            format!("{} cannot be the user: Trino's session holds only ASCII names.", user.text);
        return Err(Error::Invalid(message));
    }
    let sets_names = starts_with(&["use"]) || starts_with(&["set", "path"]);
    let set = code().take_while(|_| sets_names).map(|token| token.text);
    match spec.state.context.iter().map(String::as_str).chain(set).find(|name| !name.is_ascii()) {
        None => Ok(()),
        Some(name) => Err(Error::Invalid(format!(
            "{name} cannot be the context, because Trino's session holds only ASCII names. \
             Write the tables' names in full instead."
        ))),
    }
}
