//! The dialogs for connections and sign-in.

mod credentials;
mod draft;
mod form;
mod google;
mod sign_in;

use jobdeck_core::protocol::{ConnectionInfo, Source};
use leptos::prelude::*;

use self::form::ConnectionForm;
pub use self::{
    google::{SignInLanding, unrequested_sign_in},
    sign_in::{SignInBanners, ask_to_sign_in, ask_when_jobs_wait_for_sign_in},
};
use super::{
    kit::{Dialog, Icon, aria, icons, keyed},
    state::{App, app},
};

/// What the dialog's form is about.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    Existing(String),
    /// With the name to start from.
    New(String),
}

/// Opens the dialog, at a new connection of this name if one is given.
pub fn manage_connections(app: App, new_name: Option<String>) {
    app.overlays.dialog(move |close| {
        let current = app.tabs.connection.get_untracked();
        let is_editable = |info: ConnectionInfo| info.source == Source::User;
        let subject = match untrack(|| app.connections.find(&current)).is_some_and(is_editable) {
            true if new_name.is_none() => Subject::Existing(current),
            _ => Subject::New(new_name.clone().unwrap_or_default()),
        };
        view! {
            <Dialog title="Connections" wide=true on_close=close>
                <Manager subject=RwSignal::new(subject) close />
            </Dialog>
        }
    });
}

#[component]
fn Manager(subject: RwSignal<Subject>, close: Callback<()>) -> impl IntoView {
    let connections = app().connections;
    let item = move |info: ConnectionInfo| {
        let this = Subject::Existing(info.connection.name.clone());
        let is_current = *subject.read() == this;
        view! {
            <button
                type="button"
                aria-current=aria(is_current)
                on:click=move |_| subject.set(this.clone())
            >
                <Icon icon=icons::LuDatabase />
                <span class="truncate">{info.connection.name}</span>
                <small>{info.engine_title}</small>
            </button>
        }
    };
    let is_new = move || matches!(*subject.read(), Subject::New(_));
    let add = move |_| subject.set(Subject::New(String::new()));
    view! {
        <div class="connections">
            <nav aria-label="Saved">
                {move || connections.all.get().into_iter().map(item).collect_view()}
                <button type="button" aria-current=move || aria(is_new()) on:click=add>
                    <Icon icon=icons::LuPlus />
                    "New connection"
                </button>
            </nav>
            {keyed(move || Some(subject.get()), move |_| view! { <ConnectionForm subject close /> })}
        </div>
    }
}
