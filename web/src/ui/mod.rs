//! The page. It only draws: everything else is asked of the worker through [`Backend`].
//!
//! Each module imports only from the lines below it, or from its own without a cycle:
//!
//! ```text
//! app, layout                                            the whole page
//! catalog, details, editor, history, output, queries,    the panes
//! plan, result
//! commands, actions                                      what the user can ask for
//! connections, local, session, sql_inputs, submit        dialogs, and starting a job
//! saved_queries, stored_results                          opening and keeping what lasts
//! state                                                  what the panes share
//! backend, kit, browser                                  the worker, controls, the JS boundary
//! ```

mod actions;
mod app;
mod backend;
mod browser;
mod catalog;
mod commands;
mod connections;
mod details;
mod editor;
mod history;
mod kit;
mod layout;
mod local;
mod output;
mod plan;
mod queries;
mod result;
mod saved_queries;
mod session;
mod sql_inputs;
mod state;
mod stored_results;
mod submit;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

use jobdeck_core::connection::{Link, google};
use leptos::prelude::*;

use self::{app::Workbench, backend::Backend, browser::address, connections::SignInLanding};

/// Draws the page.
pub fn start() {
    let fragment = address::fragment();
    // The page that renews its token reads the answer from this frame's address.
    if google::is_redirect(&fragment) && browser::sign_in_window::is_framed() {
        return;
    }
    mount_to_body(move || {
        if google::is_redirect(&fragment) && Link::parse(&fragment).is_none() {
            address::clear_fragment();
            view! { <SignInLanding fragment /> }.into_any()
        } else {
            provide_context(Backend::new(backend::spawn));
            view! { <Workbench /> }.into_any()
        }
    });
}
