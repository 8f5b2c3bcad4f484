//! Editing, testing and saving one connection.

use futures::{FutureExt, channel::oneshot, future::OptionFuture};
use jobdeck_core::{
    Error,
    check::Report,
    connection::{Auth, Connection, Credential, USER},
    job::Problem,
};
use jobdeck_workbench::protocol::{
    AddConnection, CheckConnection, DefinedBy, SaveConnection, TestConnection,
};
use leptos::{html, prelude::*};

use super::{
    Editing, Subject, ask_to_sign_in,
    check::{BuiltInCheck, CHECKING, CheckButton, CheckReport},
    credentials::Credentials,
    draft::{Draft, SettingFields, auth_title},
    remove::confirm_removal,
    tested::{TestedSignIn, has_sign_in_for},
};
use crate::ui::{
    browser::{dom, now},
    kit::{Alert, Button, LatestTask, Look, Notice, Tone, keyed, sleep, watch},
    state::{App, app},
};

const SAVING: &str = "Saving…";
const CHANGED_ELSEWHERE: &str = "Nothing was saved, because another browser tab has changed this \
    connection. Close this dialog and open it again.";

/// How far settings are tried out.
#[derive(Clone, Copy)]
enum Trial {
    Test,
    Check,
}

impl Trial {
    async fn run(
        self,
        app: App,
        connection: Connection,
        credential: Option<Credential>,
    ) -> Result<Feedback, Error> {
        match self {
            Self::Test => {
                let call = TestConnection { connection, credential };
                app.backend.call(call).await.map(|()| Feedback::Works)
            }
            Self::Check => {
                let call = CheckConnection { connection, credential };
                app.backend.call(call).await.map(Feedback::Checked)
            }
        }
    }
}

/// What the last press of Test, Check connection or Save came to.
#[derive(Clone)]
enum Feedback {
    /// A sign-in page may cut its window off from this one, so nothing tells if it was closed.
    SigningIn,
    Busy(&'static str),
    Works,
    Checked(Report),
    Failed(Box<Problem>),
}

impl Feedback {
    fn failed(error: impl Into<Problem>) -> Self {
        Self::Failed(Box::new(error.into()))
    }
}

#[component]
pub fn ConnectionForm(editing: Editing, close: Callback<()>) -> impl IntoView {
    let app = app();
    let (existing, name) = match editing.subject.get_untracked() {
        Subject::Existing(id) => untrack(|| (app.connections.find(&id), app.connections.name(&id))),
        Subject::New(name) => (None, name),
    };
    let source = existing.as_ref().map_or(DefinedBy::User, |info| info.defined_by);
    if source == DefinedBy::BuiltIn {
        let text = "This database runs inside your browser, and has no settings.";
        return view! {
            <div class="stack">
                <Notice text />
                {existing.map(|info| view! { <BuiltInCheck connection=info.connection /> })}
            </div>
        }
        .into_any();
    }
    let is_new = existing.is_none();
    // What the form was filled from, and all that it has saved since.
    let seen = StoredValue::new(Vec::from_iter(existing.clone().map(|info| info.connection)));
    let draft = Draft::new(
        app,
        existing.map_or_else(|| Connection::new(&name, ""), |info| info.connection),
    );
    if let Some(first) = app.connections.engines.read_untracked().first().filter(|_| is_new) {
        draft.choose_engine(first.id.clone());
    }
    let credentials = Credentials::new(draft.field(USER).unwrap_or_default());
    let tested = TestedSignIn::default();
    let feedback = RwSignal::new(None::<Feedback>);
    let task = LatestTask::here();
    let is_own = source == DefinedBy::User;
    let saved_id = move || untrack(|| editing.saved_id()).unwrap_or_default();
    let forget_verdict = Callback::new(move |()| {
        task.replace(async {});
        feedback.set(None);
    });
    // A verdict on other values than those in the form would mislead.
    watch(move || {
        draft.connection(String::new());
        credentials.track();
        forget_verdict.run(());
    });

    let try_now = move |trial: Trial| {
        if let Err(error) = draft.check() {
            return feedback.set(Some(Feedback::failed(error)));
        }
        let connection = draft.connection(saved_id());
        let busy = Feedback::Busy(match trial {
            Trial::Test => "Testing…",
            Trial::Check => CHECKING,
        });
        let kept = tested.get(&connection);
        // If this trial fails, the next one asks anew.
        tested.forget();
        let uses_page = connection.auth.uses_page();
        let asks = kept.is_none() && !(uses_page && has_sign_in_for(app, &connection));
        let asked = asks.then(|| credentials.obtain(&connection));
        feedback.set(Some(if asks && uses_page { Feedback::SigningIn } else { busy.clone() }));
        let tried = async move {
            let credential = OptionFuture::from(asked).await.transpose()?.flatten().or(kept);
            let obtained_at = now();
            feedback.set(Some(busy));
            let verdict = trial.run(app, connection.clone(), credential.clone()).await?;
            if let Some(credential) = credential {
                tested.accept(app, connection, credential, obtained_at).await;
            }
            Ok::<_, Error>(verdict)
        };
        task.replace(async move {
            feedback.set(Some(tried.await.unwrap_or_else(Feedback::failed)));
        });
    };
    // The form of a site's connection has no fields to sign in with.
    let try_out = move |trial: Trial| match !is_own && app.connections.needs_sign_in(&saved_id()) {
        true => ask_to_sign_in(app, saved_id(), move || untrack(|| try_now(trial))),
        false => try_now(trial),
    };
    let is_checking = move || matches!(*feedback.read(), Some(Feedback::Busy(CHECKING)));
    let check_unchanged = move || {
        let Some(now) = untrack(|| app.connections.find(&saved_id())) else { return Ok(()) };
        match seen.read_value().iter().any(|it| fills_form_alike(it, &now.connection)) {
            true => Ok(()),
            false => Err(Error::Invalid(CHANGED_ELSEWHERE.into())),
        }
    };
    let save = move || {
        if matches!(*feedback.read_untracked(), Some(Feedback::Busy(SAVING))) {
            return;
        }
        if let Err(error) = draft.check().and_then(|()| check_unchanged()) {
            return feedback.set(Some(Feedback::failed(error)));
        }
        let connection = draft.connection(saved_id());
        seen.write_value().push(connection.clone());
        let name = connection.name.clone();
        let credential = credentials.typed(connection.auth).or(tested.get(&connection));
        let (done, saved) = oneshot::channel();
        feedback.set(Some(Feedback::Busy(SAVING)));
        // The sign-in must follow even if this form is closed or edited meanwhile.
        app.tasks.spawn(
            store(app, editing, connection, credential).map(|outcome| _ = done.send(outcome)),
        );
        task.replace(async move {
            match saved.await {
                Ok(Ok(id)) => {
                    credentials.clear();
                    app.overlays.tell(format!("Saved “{name}”."));
                    editing.open(Subject::Existing(id));
                }
                Ok(Err(problem)) => feedback.set(Some(Feedback::Failed(problem))),
                Err(oneshot::Canceled) => {}
            }
        });
    };
    let removed = Callback::new(move |()| editing.open(Subject::New(String::new())));
    let feedback_view = move |feedback| match feedback {
        Feedback::SigningIn => view! {
            <Notice text="Sign in, in the window that has opened. If you closed it, try again.">
                <Button label="Stop waiting" on_click=forget_verdict />
            </Notice>
        }
        .into_any(),
        Feedback::Busy(text) => view! { <Notice text /> }.into_any(),
        Feedback::Works => {
            view! { <Notice tone=Tone::Success text="The connection works." /> }.into_any()
        }
        Feedback::Checked(report) => view! { <CheckReport report /> }.into_any(),
        Feedback::Failed(problem) => view! { <Alert error=*problem /> }.into_any(),
    };
    let query = move || {
        app.tabs.add(app.connections.blank_tab(&saved_id()));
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
                    {move || (is_own && editing.saved_id().is_some())
                        .then(|| {
                            view! {
                                <Button
                                    label="Remove…"
                                    look=Look::Quiet
                                    on_click=move || confirm_removal(app, saved_id(), removed)
                                />
                            }
                        })}
                </span>
                {keyed(move || editing.saved_id(), move |id| (view! { <Button label="New query" on_click=query /> }, session_button(app, id, forget_verdict)))}
                <CheckButton on_click=move || try_out(Trial::Check) is_busy=Signal::derive(is_checking) />
                <Button label="Test" on_click=move || try_out(Trial::Test) />
                {is_own.then(|| view! { <Button label="Save" look=Look::Primary on_click=save /> })}
            </div>
        </div>
    }
    .into_any()
}

fn fills_form_alike(a: &Connection, b: &Connection) -> bool {
    a.has_settings_of(b)
        && (&a.name, &a.context, a.color, a.is_default)
            == (&b.name, &b.context, b.color, b.is_default)
}

/// Saves a connection, as a new one if it has no id, signs in to it, and gives its id.
fn store(
    app: App,
    editing: Editing,
    connection: Connection,
    credential: Option<Credential>,
) -> impl Future<Output = Result<String, Box<Problem>>> {
    let form = editing.form.get_untracked();
    async move {
        let id = connection.id.clone();
        let saved = match id.is_empty() {
            true => app.backend.call(AddConnection { connection }).await,
            false => app.backend.call(SaveConnection { connection }).await.map(|()| id),
        };
        let id = saved.map_err(Problem::from)?;
        // It is saved even if the sign-in fails, and the form is about it from now on.
        if editing.form.try_get_untracked() == Some(form) {
            editing.subject.set(Subject::Existing(id.clone()));
        }
        if let Some(credential) = credential
            && let Err(error) = app.connections.sign_in(id.clone(), credential).await
        {
            let problem = Problem::from(error);
            let message = format!("Saved, but the sign-in failed. {}", problem.message);
            return Err(Box::new(Problem { message, ..problem }));
        }
        Ok(id)
    }
}

const SIGN_OUT_DELETES: &str =
    "Signing out deletes this connection’s stored results, unless they are pinned.";

fn sign_out(app: App, id: String) {
    app.connections.sign_out(&id);
    app.overlays
        .tell("Signed out. This connection’s stored results are deleted, unless they are pinned.");
}

fn session_button(app: App, id: String, on_press: Callback<()>) -> impl IntoView {
    move || {
        let info = app.connections.find(&id).filter(|info| info.connection.auth != Auth::None)?;
        let (id, signed_out) = (info.connection.id, info.needs_sign_in);
        let toggle = move || {
            on_press.run(());
            match signed_out {
                true => ask_to_sign_in(app, id.clone(), || {}),
                false => sign_out(app, id.clone()),
            }
        };
        Some(match signed_out {
            true => view! { <Button label="Sign in" on_click=toggle /> }.into_any(),
            false => view! { <Button label="Sign out" title=SIGN_OUT_DELETES on_click=toggle /> }
                .into_any(),
        })
    }
}
