//! Testing, saving and removing one connection.

use futures::{FutureExt, channel::oneshot};
use jobdeck_core::{
    Error, Result,
    connection::{Auth, Connection, Credential},
};
use jobdeck_workbench::protocol::{
    DefinedBy, EditorTab, RemoveConnection, SaveConnection, TestConnection,
};
use leptos::{html, prelude::*};

use super::{
    Editing, Subject, ask_to_sign_in,
    credentials::{Credentials, USER},
    draft::{Draft, SettingFields, auth_title},
};
use crate::ui::{
    browser::dom,
    kit::{Alert, Button, LatestTask, Look, Notice, Tone, keyed, sleep, watch},
    state::{App, app},
};

/// What the last press of Test, Save or Remove came to.
#[derive(Clone)]
enum Feedback {
    Testing,
    Works,
    Failed(Error),
    AboutToRemove,
}

#[component]
pub fn ConnectionForm(editing: Editing, close: Callback<()>) -> impl IntoView {
    let app = app();
    let (existing, name) = match editing.subject.get_untracked() {
        Subject::Existing(name) => (untrack(|| app.connections.find(&name)), name),
        Subject::New(name) => (None, name),
    };
    let source = existing.as_ref().map_or(DefinedBy::User, |info| info.defined_by);
    if source == DefinedBy::BuiltIn {
        let text = "This database runs inside your browser, and has no settings.";
        return view! {
            <div class="stack">
                <Notice text />
            </div>
        }
        .into_any();
    }
    let is_new = existing.is_none();
    let draft = Draft::new(
        app,
        existing.map_or_else(|| Connection::new(&name, ""), |info| info.connection),
    );
    if let Some(first) = app.connections.engines.read_untracked().first().filter(|_| is_new) {
        draft.choose_engine(first.id.clone());
    }
    let credentials = Credentials::new(draft.field(USER).unwrap_or_default());
    let feedback = RwSignal::new(None::<Feedback>);
    let task = LatestTask::here();
    // A verdict on other values than those in the form would mislead.
    watch(move || {
        draft.connection();
        task.replace(async {});
        feedback.set(None);
    });
    let fail = move |result: Result<()>| {
        result.map_err(|error| feedback.set(Some(Feedback::Failed(error)))).is_ok()
    };

    let test = move || {
        if !fail(draft.check()) {
            return;
        }
        let connection = draft.connection();
        let signed_in =
            app.connections.find(&connection.name).is_some_and(|info| !info.needs_sign_in);
        let credential = (connection.auth != Auth::Google || !signed_in)
            .then(|| credentials.obtain(&connection));
        feedback.set(Some(Feedback::Testing));
        let tested = async move {
            let credential =
                futures::future::OptionFuture::from(credential).await.transpose()?.flatten();
            app.backend.call(TestConnection { connection, credential }).await
        };
        task.replace(async move {
            if fail(tested.await) {
                feedback.set(Some(Feedback::Works));
            }
        });
    };
    let save = move || {
        if !fail(draft.check()) {
            return;
        }
        let connection = draft.connection();
        let (name, credential) = (connection.name.clone(), credentials.typed(connection.auth));
        let (done, saved) = oneshot::channel();
        // Tabs must follow a new name even if this form is closed or edited meanwhile.
        app.tasks.spawn(
            store(app, editing, connection, credential).map(|outcome| _ = done.send(outcome)),
        );
        task.replace(async move {
            if saved.await.is_ok_and(fail) {
                credentials.clear();
                app.overlays.tell(format!("Saved “{name}”."));
                editing.open(Subject::Existing(name));
            }
        });
    };
    let remove = move || {
        let name = untrack(|| editing.saved_name()).unwrap_or_default();
        task.replace(async move {
            if fail(app.backend.call(RemoveConnection { name: name.clone() }).await) {
                app.connections.sign_out(&name);
                editing.open(Subject::New(String::new()));
            }
        });
    };
    let feedback_view = move |feedback| match feedback {
        Feedback::Testing => view! { <Notice text="Testing…" /> }.into_any(),
        Feedback::Works => {
            view! { <Notice tone=Tone::Success text="The connection works." /> }.into_any()
        }
        Feedback::Failed(error) => view! { <Alert error /> }.into_any(),
        Feedback::AboutToRemove => view! {
            <Notice tone=Tone::Warning text="Remove this connection? Its history stays.">
                <Button label="Remove it" look=Look::Danger on_click=remove />
            </Notice>
        }
        .into_any(),
    };
    let query = move || {
        app.tabs.add(EditorTab {
            connection: untrack(|| editing.saved_name()).unwrap_or_default(),
            ..EditorTab::default()
        });
        close.run(());
        app.tasks.spawn(async move {
            sleep(0).await;
            app.editor.focus.notify();
        });
    };
    let on_key = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Enter" && event_target::<web_sys::Element>(&event).tag_name() == "INPUT"
        {
            event.prevent_default();
            save();
        }
    };
    // Saving and removing replace the form, and with it the button that had the focus.
    let form = NodeRef::<html::Div>::new();
    form.on_load(move |form| {
        if is_new || dom::find("dialog:focus-within", "").is_none() {
            dom::focus_first(&form);
        }
    });

    let is_own = source == DefinedBy::User;
    let from_site =
        "This connection comes from the site’s config.json, so it cannot be changed here.";
    let typed_for = move || Some((draft.engine.get(), auth_title(draft.auth.get())));
    view! {
        <div node_ref=form class="stack">
            {(!is_own).then(|| view! { <Notice text=from_site /> })}
            <fieldset class="stack" disabled=!is_own on:keydown=on_key>
                <SettingFields draft />
                {is_own
                    .then(|| keyed(
                        typed_for,
                        move |_| {
                            credentials.clear();
                            credentials.fields(draft.auth.get_untracked(), false)
                        },
                    ))}
            </fieldset> <div aria-live="polite">{move || feedback.get().map(feedback_view)}</div>
            <div class="actions">
                <span class="first">
                    {move || (is_own && editing.saved_name().is_some())
                        .then(|| {
                            view! {
                                <Button
                                    label="Remove…"
                                    look=Look::Quiet
                                    on_click=move || feedback.set(Some(Feedback::AboutToRemove))
                                />
                            }
                        })}
                </span>
                {keyed(move || editing.saved_name(), move |name| (view! { <Button label="New query" on_click=query /> }, session_button(app, name)))}
                <Button label="Test" on_click=test />
                {is_own.then(|| view! { <Button label="Save" look=Look::Primary on_click=save /> })}
            </div>
        </div>
    }
    .into_any()
}

/// Saves a connection in place of the one that the present form is about, and signs in to it.
fn store(
    app: App,
    editing: Editing,
    connection: Connection,
    credential: Option<Credential>,
) -> impl Future<Output = Result<()>> {
    let (form, old_name) = untrack(|| (editing.form.get(), editing.saved_name()));
    let name = connection.name.clone();
    async move {
        app.backend.call(SaveConnection { replaces: old_name.clone(), connection }).await?;
        // It is saved even if the sign-in fails, and the form is about it from now on.
        if editing.form.try_get_untracked() == Some(form) {
            editing.subject.set(Subject::Existing(name.clone()));
        }
        if let Some(old) = old_name.filter(|old| *old != name) {
            app.tabs.rename_connection(&old, &name);
            app.connections.sign_out(&old);
        }
        match credential {
            Some(credential) => app.connections.sign_in(name, credential).await,
            None => Ok(()),
        }
    }
}

fn session_button(app: App, name: String) -> impl IntoView {
    move || {
        let info = app.connections.find(&name).filter(|info| info.connection.auth != Auth::None)?;
        let (name, signed_out) = (info.connection.name, info.needs_sign_in);
        let toggle = move || match signed_out {
            true => ask_to_sign_in(app, name.clone(), || {}),
            false => app.connections.sign_out(&name),
        };
        Some(
            view! { <Button label=if signed_out { "Sign in" } else { "Sign out" } on_click=toggle /> },
        )
    }
}
