//! The dialogs for connections and sign-in.

mod check;
mod credentials;
mod draft;
mod form;
mod google;
mod remove;
mod renewal;
mod sign_in;
mod sign_on;
mod tested;

use jobdeck_workbench::protocol::{ConnectionInfo, DefinedBy};
use leptos::prelude::*;

use self::form::ConnectionForm;
pub use self::{
    google::{SignInLanding, unrequested_sign_in},
    renewal::Renewals,
    sign_in::{SignInBanners, ask_to_sign_in},
};
use super::{
    kit::{Dialog, Icon, aria, color_mark, icons, keyed},
    state::{App, app},
};

/// What the dialog's form is about.
#[derive(Clone, PartialEq)]
enum Subject {
    /// With its id.
    Existing(String),
    /// With the name to start from.
    New(String),
}

/// What the dialog is at. A save changes the subject under the form that made it.
#[derive(Clone, Copy)]
struct Editing {
    subject: RwSignal<Subject>,
    /// Each number is a form of its own, which starts from the subject.
    form: RwSignal<u32>,
}

impl Editing {
    /// Starts a new form, with nothing of the one before.
    fn open(self, subject: Subject) {
        self.subject.set(subject);
        *self.form.write() += 1;
    }

    /// Like [`Self::open`], but what is typed stays if the form is already about `subject`.
    fn choose(self, subject: Subject) {
        if *self.subject.read_untracked() != subject {
            self.open(subject);
        }
    }

    /// The id under which the form's connection is stored, if it is.
    fn saved_id(self) -> Option<String> {
        match self.subject.get() {
            Subject::Existing(id) => Some(id),
            Subject::New(_) => None,
        }
    }
}

/// Opens the dialog, at a new connection of this name if one is given.
pub fn manage_connections(app: App, new_name: Option<String>) {
    app.overlays.dialog(move |close| {
        let current = app.tabs.connection.get_untracked();
        let is_editable = |info: ConnectionInfo| info.defined_by == DefinedBy::User;
        let subject = match untrack(|| app.connections.find(&current)).is_some_and(is_editable) {
            true if new_name.is_none() => Subject::Existing(current),
            _ => Subject::New(new_name.clone().unwrap_or_default()),
        };
        view! {
            <Dialog title="Connections" wide=true on_close=close>
                <Manager subject close />
            </Dialog>
        }
    });
}

#[component]
fn Manager(subject: Subject, close: Callback<()>) -> impl IntoView {
    let editing = Editing { subject: RwSignal::new(subject), form: RwSignal::new(0) };
    let connections = app().connections;
    let item = move |info: ConnectionInfo| {
        let this = Subject::Existing(info.connection.id.clone());
        let is_current = *editing.subject.read() == this;
        view! {
            <button
                type="button"
                aria-current=aria(is_current)
                on:click=move |_| editing.choose(this.clone())
            >
                <Icon icon=icons::LuDatabase />
                <span class="truncate">{info.connection.name}</span>
                {color_mark(info.connection.color)}
                <small>{info.engine_title}</small>
            </button>
        }
    };
    let is_new = move || editing.saved_id().is_none();
    let add = move |_| editing.choose(Subject::New(String::new()));
    view! {
        <div class="connections">
            <nav aria-label="Saved">
                {move || connections.all.get().into_iter().map(item).collect_view()}
                <button type="button" aria-current=move || aria(is_new()) on:click=add>
                    <Icon icon=icons::LuPlus />
                    "New connection"
                </button>
            </nav>
            {keyed(move || Some(editing.form.get()), move |_| view! { <ConnectionForm editing close /> })}
        </div>
    }
}
