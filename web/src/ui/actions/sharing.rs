//! A tab as a link.

use jobdeck_core::{Error, connection::Link, saved_query::Header, sql};
use jobdeck_workbench::{editor::named_connection, protocol::EditorTab};
use leptos::prelude::*;

use crate::ui::{browser::address, state::App};

/// Firefox's limit on an address, and half of Chromium's.
const LONGEST_LINK: usize = 1 << 20;

fn link_to_active_tab(app: App) -> Link {
    let EditorTab { connection, sql, state, parameters, .. } =
        app.tabs.active(|tab| tab.content.clone());
    let parameters = sql::used_parameters(&sql, &parameters, app.tabs.dialect());
    Link { connection: Some(app.connections.name(&connection)), sql, state, parameters }
}

/// Whether the active tab has parameters or variables whose values a link could hold.
pub fn has_values(app: App) -> bool {
    let link = link_to_active_tab(app);
    link.clone().without_values().fragment() != link.fragment()
}

pub fn copy_link(app: App, with_values: bool) {
    let mut link = untrack(|| link_to_active_tab(app));
    if !with_values {
        // From a header that names a connection, the reader gets its parameters and their defaults.
        if named_connection(&link.sql, &app.connections.all.read_untracked()).is_some() {
            let declared = Header::parse_leniently(&link.sql).parameters;
            link.parameters
                .retain(|given| !declared.iter().any(|it| given.is_named(&it.parameter.name)));
        }
        link = link.without_values();
    }
    let link = address::site() + &link.fragment();
    if link.len() > LONGEST_LINK {
        let why = "This text is too long for a link. Save it as a file instead.";
        return app.overlays.report(Error::Invalid(why.into()));
    }
    let values = match (untrack(|| has_values(app)), with_values) {
        (false, _) => "",
        (true, true) => ", with the values of parameters and variables",
        (true, false) => ", but no value of a parameter or variable",
    };
    app.copy(
        link,
        format!(
            "Link copied. It holds this text, the connection’s name and the session state{values}."
        ),
    );
}
