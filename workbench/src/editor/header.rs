//! A tab whose text has a header. What the user changes in either shows in the other at once, so
//! that the text alone says whether the tab differs from its saved query.

use jobdeck_core::{
    Error, Result,
    connection::Connection,
    job::SessionState,
    saved_query::{Declaration, Header},
    sql::{self, Dialect, Parameter, ParameterType},
};

use super::set_parameter;
use crate::protocol::{
    ConnectionInfo, DefinedBy, EditorTab, InputState, QueryLink, SavedQuery, split_query_path,
};

/// The connection that a header or a link means by `name`. One of the site's that was renamed has
/// its old name as its id.
pub fn find_connection<'a>(all: &'a [ConnectionInfo], name: &str) -> Option<&'a Connection> {
    let mut connections = all.iter().map(|info| &info.connection);
    connections.clone().find(|it| it.name == name).or_else(|| connections.find(|it| it.id == name))
}

/// The connection that new work starts on: the user's choice, or else the site's.
pub fn default_connection(all: &[ConnectionInfo]) -> Option<&Connection> {
    let defaults = all.iter().filter(|info| info.connection.is_default);
    defaults.min_by_key(|info| info.defined_by != DefinedBy::User).map(|info| &info.connection)
}

impl EditorTab {
    /// An empty tab in the context that `connection` starts in.
    pub fn on(connection: &Connection) -> Self {
        let state = SessionState::in_context(connection.context.clone());
        Self { connection: connection.id.clone(), state, ..Self::default() }
    }

    /// A tab for a saved query. Only if its header names no connection is it like the `blank` one.
    pub fn for_saved(query: &SavedQuery, blank: Self, connections: &[ConnectionInfo]) -> Self {
        let mut tab = match Header::parse_leniently(&query.text).connection {
            Some(name) => find_connection(connections, &name)
                .map_or_else(|| Self { connection: name, ..Self::default() }, Self::on),
            None => blank,
        };
        tab.take_saved(query, connections);
        tab
    }

    /// Takes the name and the text of `query`, which it edits from now on.
    pub fn take_saved(&mut self, query: &SavedQuery, connections: &[ConnectionInfo]) {
        self.link_to(query);
        self.set_text(query.text.clone(), connections);
    }

    /// Edits `query` from now on, under its name.
    pub fn link_to(&mut self, query: &SavedQuery) {
        self.title = split_query_path(&query.path).1.into();
        self.has_automatic_title = false;
        self.has_header = true;
        self.query = Some(QueryLink::new(query.id.clone(), &query.text));
    }

    /// The same tab under another title, tied to no saved query.
    pub fn copy_named(self, title: String) -> Self {
        Self { title, has_automatic_title: false, is_pinned: false, query: None, ..self }
    }

    /// A new tab with its text, settings, values and views, but none of its jobs.
    pub fn duplicate(self) -> Self {
        let Self {
            title, connection, state, sql, has_header, parameters, input_states, views, ..
        } = self;
        let state = state.settings();
        Self {
            title,
            connection,
            state,
            sql,
            has_header,
            parameters,
            input_states,
            views,
            ..Self::default()
        }
    }

    /// Whether its text is no longer its saved query's.
    pub fn differs_from_saved(&self) -> bool {
        self.query.as_ref().is_some_and(|link| !link.is_of(&self.sql))
    }

    /// Takes a new text, and follows what that changes in its header.
    pub fn set_text(&mut self, text: String, connections: &[ConnectionInfo]) {
        let old_text = std::mem::replace(&mut self.sql, text);
        if !self.has_header {
            return;
        }
        let (mut old, new) =
            (Header::parse_leniently(&old_text), Header::parse_leniently(&self.sql));
        let named = new.connection.as_ref().filter(|_| new.connection != old.connection);
        if let Some(connection) = named.and_then(|name| find_connection(connections, name))
            && connection.id != self.connection
            && self.state.transaction.is_none()
            && self.awaited_job.is_none()
        {
            self.move_to(connection);
            old.state = SessionState::default();
        }
        self.state.apply_change(&old.state, &new.state);
        if self.state.context.is_empty() && !old.state.context.is_empty() {
            let connection = find_connection(connections, &self.connection);
            self.state.context = connection.map(|it| it.context.clone()).unwrap_or_default();
        }
        for declared in new.parameters.into_iter().filter(|it| !old.parameters.contains(it)) {
            self.declare(declared);
        }
    }

    /// Makes a change that the user has asked for, and writes it into the header. Values of
    /// parameters are for one run, so they leave the defaults alone.
    pub fn change_settings(
        &mut self,
        connections: &[ConnectionInfo],
        change: impl FnOnce(&mut Self),
    ) {
        let (connection, state) = (self.connection.clone(), self.state.clone());
        change(self);
        if !self.has_header {
            return;
        }
        let mut header = Header::parse_leniently(&self.sql);
        if self.connection == connection {
            header.state.apply_change(&state, &self.state);
        } else {
            self.put_place(&mut header, connections);
        }
        for declared in &mut header.parameters {
            let old = &declared.parameter;
            let given = self.parameters.iter().find(|given| given.is_named(&old.name));
            if let Some(new) = given.filter(|it| (it.kind, it.is_list) != (old.kind, old.is_list)) {
                let retyped = Parameter { kind: new.kind, is_list: new.is_list, ..old.clone() };
                *declared = match declared.has_default {
                    true => Declaration::of(retyped),
                    false => Declaration::without_default(retyped),
                };
            }
        }
        self.sql = header.write_into(&self.sql);
    }

    /// Its text, under a header that names its connection and all else that the toolbar shows.
    pub fn text_with_header(&self, connections: &[ConnectionInfo], dialect: Dialect) -> String {
        let mut header = Header::parse_leniently(&self.sql);
        if !self.has_header {
            header.parameters.retain(|it| {
                self.parameters.iter().all(|given| !given.is_named(&it.parameter.name))
            });
        }
        if !self.has_header || header.connection.is_none() {
            self.put_place(&mut header, connections);
        }
        self.declare_the_rest(header, dialect)
    }

    /// Its text, under a header that also declares the parameters that an edit has added.
    pub fn text_with_declarations(&self, dialect: Dialect) -> String {
        self.declare_the_rest(Header::parse_leniently(&self.sql), dialect)
    }

    /// Its text, under a header that names the connection that it is on.
    pub fn text_for_own_connection(&self, connections: &[ConnectionInfo]) -> String {
        let connection = Some(self.connection_name(connections));
        Header { connection, ..Header::parse_leniently(&self.sql) }.write_into(&self.sql)
    }

    /// Fails if its header has a mistake.
    pub fn check_header(&self) -> Result<()> {
        if self.has_header { Header::parse(&self.sql).map(drop) } else { Ok(()) }
    }

    /// Fails if its header names another connection than the one that it is on.
    pub fn check_header_connection(&self, connections: &[ConnectionInfo]) -> Result<()> {
        let named =
            self.has_header.then(|| Header::parse_leniently(&self.sql).connection).flatten();
        let Some(name) = named.filter(|name| *name != self.connection) else { return Ok(()) };
        let own = self.connection_name(connections);
        Err(Error::Invalid(match find_connection(connections, &name) {
            Some(found) if found.id == self.connection => return Ok(()),
            Some(_) => format!("The header names “{name}”, but this tab is on “{own}”."),
            None => format!("There is no connection named “{name}”, which the header asks for."),
        }))
    }

    /// The state that its text starts in. An earlier run's `USE` does not outweigh the header.
    pub(super) fn state_at_top(&self) -> SessionState {
        let mut state = self.state.clone();
        if self.has_header {
            state.apply_change(&SessionState::default(), &Header::parse_leniently(&self.sql).state);
        }
        state
    }

    fn declare(&mut self, Declaration { parameter, has_default }: Declaration) {
        self.input_states.insert(parameter.name.to_lowercase(), InputState::default());
        // Empty text is a value, and Run is to ask for one.
        if has_default || parameter.is_list || parameter.kind != ParameterType::Text {
            set_parameter(&mut self.parameters, parameter);
        } else {
            self.parameters.retain(|given| !given.is_named(&parameter.name));
        }
    }

    fn declare_the_rest(&self, mut header: Header, dialect: Dialect) -> String {
        for given in sql::used_parameters(&self.sql, &self.parameters, dialect) {
            if header.declaration(&given.name).is_none() {
                header.parameters.push(Declaration::of(given));
            }
        }
        header.write_into(&self.sql)
    }

    fn put_place(&self, header: &mut Header, connections: &[ConnectionInfo]) {
        header.connection = Some(self.connection_name(connections));
        header.state = self.state.clone();
    }

    fn connection_name(&self, connections: &[ConnectionInfo]) -> String {
        let own = connections.iter().find(|info| info.connection.id == self.connection);
        own.map_or(&self.connection, |info| &info.connection.name).clone()
    }
}
