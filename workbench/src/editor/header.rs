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

/// The connection that a header or a link means by `name`, which may be one that it had before.
pub fn find_connection<'a>(all: &'a [ConnectionInfo], name: &str) -> Option<&'a Connection> {
    Connection::find(all.iter().map(|it| &it.connection), name)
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

    /// A tab for a saved query. If its header names no connection, it takes that of the `blank` one.
    pub fn for_saved(query: &SavedQuery, blank: Self, connections: &[ConnectionInfo]) -> Self {
        let mut tab = match Header::parse_leniently(&query.text).connection {
            Some(name) => find_connection(connections, &name)
                .map_or_else(|| Self { connection: name, ..Self::default() }, Self::on),
            None => blank.own_connection(connections).map_or(blank, Self::on),
        };
        tab.take_saved(query, connections);
        tab.state = tab.state_at_top(connections);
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

    /// The copy that keeps its text when another browser tab has changed that too.
    pub fn into_conflicting_copy(self) -> Self {
        let title = format!("{} (other window)", self.title);
        self.copy_named(title)
    }

    /// A new tab with its text, settings, values and views, but none of its jobs.
    pub fn duplicate(self) -> Self {
        let Self {
            title, connection, state, sql, has_header, parameters, input_states, views, ..
        } = self;
        let state = state.for_another_session();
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

    /// Takes the comments at its top for a header from now on, if they name a connection. So does a
    /// saved query's text that was pasted, or that came by a link or from the history.
    fn notice_header(&mut self, connections: &[ConnectionInfo]) {
        self.has_header = self.has_header || named_connection(&self.sql, connections).is_some();
    }

    /// Takes a new text, and follows what that changes in its header.
    pub fn set_text(&mut self, text: String, connections: &[ConnectionInfo]) {
        let old_text = std::mem::replace(&mut self.sql, text);
        self.notice_header(connections);
        if !self.has_header {
            return;
        }
        let (old, new) = (self.header_of(&old_text), self.header_of(&self.sql));
        if new.connection != old.connection {
            // Where the header has gone with the rest of the text, the toolbar stays as it is.
            self.go_to_header(connections);
        } else if new.state != old.state {
            let own = self.own_connection(connections);
            self.state.apply_change(&old.state_on(own), &new.state_on(own));
        }
        for Declaration { parameter, .. } in &old.parameters {
            let input = self.input_states.entry(parameter.name.to_lowercase()).or_default();
            input.declared = Some(parameter.clone());
        }
        for declared in new.parameters.into_iter().filter(|it| !old.parameters.contains(it)) {
            let input = self.input_states.get(&declared.parameter.name.to_lowercase());
            let before = input.and_then(|input| input.declared.as_ref());
            let is_new_default =
                declared.has_default && before.is_some_and(|it| *it != declared.parameter);
            self.declare(declared, is_new_default);
        }
    }

    /// Like `notice_header`, for a new tab: parameters that came without a value get the header's.
    pub fn adopt_header(&mut self, connections: &[ConnectionInfo]) {
        self.notice_header(connections);
        for declared in self.header_of(&self.sql).parameters {
            if !self.parameters.iter().any(|given| given.is_named(&declared.parameter.name)) {
                self.declare(declared, false);
            }
        }
    }

    /// Moves to the connection and the state that its header names, and tells whether it could. A
    /// transaction or a job may hold it where it is.
    pub fn go_to_header(&mut self, connections: &[ConnectionInfo]) -> bool {
        let Some(named) = named_connection(&self.sql, connections) else { return false };
        if named.id != self.connection {
            if self.state.transaction.is_some() || self.awaited_job.is_some() {
                return false;
            }
            self.move_to(named);
        }
        self.state = self.state_at_top(connections);
        true
    }

    /// Moves to a connection that the user has chosen. What it parks is the state that its text
    /// starts in, so that coming back does not write what a `USE` left into the header.
    pub fn choose_connection(&mut self, connection: &Connection, connections: &[ConnectionInfo]) {
        self.state = self.state_at_top(connections);
        self.change_settings(connections, |tab| tab.move_to(connection));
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
        // A header cannot say that there is no context.
        if self.state.context.is_empty() && !state.context.is_empty() {
            self.state.context = header.state_on(self.own_connection(connections)).context;
        }
        for declared in &mut header.parameters {
            let old = &declared.parameter;
            let given = self.parameters.iter().find(|given| given.is_named(&old.name));
            if let Some(new) = given.filter(|new| !new.has_type_of(old)) {
                let retyped = Parameter { kind: new.kind, is_list: new.is_list, ..old.clone() };
                *declared = match declared.has_default {
                    true => Declaration::of(retyped),
                    false => Declaration::without_default(retyped),
                };
            }
        }
        self.sql = header.write_into(&self.sql);
    }

    /// The state that its text starts in. An earlier run's `USE` or `SET` does not outweigh a header.
    pub fn state_at_top(&self, connections: &[ConnectionInfo]) -> SessionState {
        let mut state = self.state.clone();
        let header = self.header_of(&self.sql);
        if header.connection.is_none() {
            state.apply_change(&SessionState::default(), &header.state);
            return state;
        }
        let SessionState { context, time_zone, properties, references, .. } =
            header.state_on(self.own_connection(connections));
        SessionState { context, time_zone, properties, references, ..state }
    }

    /// Its text, under a header that has all that the toolbar shows. Parameters that were not
    /// declared get their values as defaults, and with `renews_defaults` the others do too.
    pub fn text_to_save(
        &self,
        connections: &[ConnectionInfo],
        dialect: Dialect,
        renews_defaults: bool,
    ) -> String {
        let text = if self.has_header { self.sql.clone() } else { Header::disarm(&self.sql) };
        let mut header = Header::parse_leniently(&text);
        if header.connection.is_none() {
            self.put_place(&mut header, connections);
            header.state = self.state_at_top(connections);
        }
        for given in sql::used_parameters(&text, &self.parameters, dialect) {
            let is_proposed = self
                .input_states
                .get(&given.name.to_lowercase())
                .is_some_and(|it| it.proposes_type);
            match header.parameters.iter_mut().find(|it| it.parameter.is_named(&given.name)) {
                Some(declared) if renews_defaults => *declared = Declaration::of(given),
                Some(_) => {}
                // Its type is still to follow from a value.
                None if is_proposed && given.value.as_deref().is_none_or(str::is_empty) => {}
                None => header.parameters.push(Declaration::of(given)),
            }
        }
        header.write_into(&text)
    }

    /// Its text, under a header that names the connection that it is on.
    pub fn text_for_own_connection(&self, connections: &[ConnectionInfo]) -> String {
        Header::with_connection(&self.sql, &self.connection_name(connections))
    }

    /// Fails if its header has a mistake.
    pub fn check_header(&self) -> Result<()> {
        if self.has_header { Header::parse(&self.sql).map(drop) } else { Ok(()) }
    }

    /// Fails if its header names another connection than the one that it is on.
    pub fn check_header_connection(&self, connections: &[ConnectionInfo]) -> Result<()> {
        let named = self.header_of(&self.sql).connection;
        let Some(name) = named.filter(|name| *name != self.connection) else { return Ok(()) };
        let own = self.connection_name(connections);
        Err(Error::Invalid(match find_connection(connections, &name) {
            Some(found) if found.id == self.connection => return Ok(()),
            Some(_) => format!("The header names “{name}”, but this tab is on “{own}”."),
            None => format!("There is no connection named “{name}”, which the header asks for."),
        }))
    }

    /// A value that the user has given stays, unless the type has changed or the default `is_new`.
    fn declare(&mut self, Declaration { parameter, has_default }: Declaration, is_new: bool) {
        self.input_states.insert(parameter.name.to_lowercase(), InputState::default());
        let is_given =
            |given: &Parameter| given.is_named(&parameter.name) && given.has_type_of(&parameter);
        if !is_new && self.parameters.iter().any(is_given) {
            return;
        }
        // Empty text is a value, and Run is to ask for one.
        if has_default || parameter.is_list || parameter.kind != ParameterType::Text {
            set_parameter(&mut self.parameters, parameter);
        } else {
            self.parameters.retain(|given| !given.is_named(&parameter.name));
        }
    }

    fn header_of(&self, text: &str) -> Header {
        if self.has_header { Header::parse_leniently(text) } else { Header::default() }
    }

    fn put_place(&self, header: &mut Header, connections: &[ConnectionInfo]) {
        header.connection = Some(self.connection_name(connections));
        header.state = self.state.clone();
    }

    fn own_connection<'a>(&self, connections: &'a [ConnectionInfo]) -> Option<&'a Connection> {
        connections.iter().map(|info| &info.connection).find(|it| it.id == self.connection)
    }

    fn connection_name(&self, connections: &[ConnectionInfo]) -> String {
        self.own_connection(connections).map_or(&self.connection, |own| &own.name).clone()
    }
}

/// The connection that the header of `text` names, if there is one of that name.
pub fn named_connection<'a>(text: &str, all: &'a [ConnectionInfo]) -> Option<&'a Connection> {
    find_connection(all, &Header::parse_leniently(text).connection?)
}
