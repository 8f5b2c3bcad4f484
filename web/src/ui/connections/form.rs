//! The form for one connection, built from what its engine declares.

use std::collections::BTreeMap;

use jobdeck_core::{
    Error, Result,
    connection::{Auth, Connection},
    engine::{EngineInfo, Setting},
    protocol::{RemoveConnection, SaveConnection, Source, TestConnection},
};
use leptos::prelude::*;

use super::{Subject, ask_to_sign_in, credentials::Credentials};
use crate::ui::{
    kit::{
        Alert, Button, LatestTask, Look, Notice, SelectField, TextField, Tone, keyed, watch, when,
    },
    state::{App, app},
};

/// The values in the form.
#[derive(Clone, Copy)]
struct Draft {
    app: App,
    name: RwSignal<String>,
    engine: RwSignal<String>,
    auth: RwSignal<Auth>,
    /// A field for every setting of every engine, by key.
    settings: StoredValue<BTreeMap<String, RwSignal<String>>>,
}

impl Draft {
    fn new(app: App, start: Connection) -> Self {
        let engines = app.connections.engines.read_untracked();
        let keys = engines.iter().flat_map(|engine| &engine.settings).map(|setting| &setting.key);
        let field = |key: &String| {
            (key.clone(), RwSignal::new(start.setting(key).unwrap_or_default().into()))
        };
        Self {
            app,
            settings: StoredValue::new(keys.map(field).collect()),
            name: RwSignal::new(start.name),
            engine: RwSignal::new(start.engine),
            auth: RwSignal::new(start.auth),
        }
    }

    fn engine_info(self) -> Option<EngineInfo> {
        self.app
            .connections
            .engines
            .read()
            .iter()
            .find(|info| info.id == *self.engine.read())
            .cloned()
    }

    fn choose_engine(self, id: String) {
        self.engine.set(id);
        let usual = untrack(|| self.engine_info()?.auth.first().copied());
        self.auth.set(usual.unwrap_or_default());
    }

    /// The settings that apply to the chosen engine and sign-in.
    fn fields(self) -> Vec<(Setting, RwSignal<String>)> {
        let settings = self.engine_info().map(|info| info.settings).unwrap_or_default();
        (settings.into_iter())
            .filter(|setting| setting.only_with.is_none_or(|auth| auth == self.auth.get()))
            .filter_map(|setting| {
                Some((setting.clone(), *self.settings.read_value().get(&setting.key)?))
            })
            .collect()
    }

    fn connection(self) -> Connection {
        let values = self
            .fields()
            .into_iter()
            .map(|(setting, value)| (setting.key, value.read().trim().to_owned()));
        Connection {
            name: self.name.read().trim().into(),
            engine: self.engine.get(),
            auth: self.auth.get(),
            settings: values.filter(|(_, value)| !value.is_empty()).collect(),
        }
    }
}

/// What the last press of Test, Save or Remove came to.
#[derive(Clone)]
enum Feedback {
    Testing,
    Works,
    Failed(Error),
    AboutToRemove,
}

#[component]
pub fn ConnectionForm(subject: RwSignal<Subject>) -> impl IntoView {
    let app = app();
    let (existing, name) = match subject.get_untracked() {
        Subject::Existing(name) => (untrack(|| app.connections.find(&name)), name),
        Subject::New(name) => (None, name),
    };
    let source = existing.as_ref().map_or(Source::User, |info| info.source);
    if source == Source::BuiltIn {
        let text = "This database runs inside your browser. It has no settings, and its data goes nowhere.";
        return view! { <div class="stack"><Notice text /></div> }.into_any();
    }
    let saved_name = StoredValue::new(existing.as_ref().map(|_| name.clone()));
    let is_new = existing.is_none();
    let draft = Draft::new(
        app,
        existing.map_or_else(|| Connection::new(&name, ""), |info| info.connection),
    );
    if let Some(first) = app.connections.engines.read_untracked().first().filter(|_| is_new) {
        draft.choose_engine(first.id.clone());
    }
    let credentials = Credentials::new(&untrack(|| draft.connection()));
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
        let connection = draft.connection();
        let (name, credential) = (connection.name.clone(), credentials.typed(connection.auth));
        let saved =
            app.backend.call(SaveConnection { replaces: saved_name.get_value(), connection });
        task.replace(async move {
            if !fail(saved.await) {
                return;
            }
            let old_name = saved_name.write_value().replace(name.clone());
            if let Some(old) = old_name.filter(|old| *old != name) {
                app.tabs.rename_connection(&old, &name);
                app.connections.sign_out(&old);
            }
            let signed_in = match credential {
                Some(credential) => app.connections.sign_in(name.clone(), credential).await,
                None => Ok(()),
            };
            if fail(signed_in) {
                credentials.clear();
                app.overlays.tell(format!("Saved “{name}”."));
                subject.set(Subject::Existing(name));
            }
        });
    };
    let remove = move || {
        let name = saved_name.get_value().unwrap_or_default();
        task.replace(async move {
            if fail(app.backend.call(RemoveConnection { name: name.clone() }).await) {
                app.connections.sign_out(&name);
                subject.set(Subject::New(String::new()));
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
    let is_own = source == Source::User;
    let from_site =
        "This connection comes from the site’s config.json, so it cannot be changed here.";
    let typed_for = move || Some((draft.engine.get(), auth_title(draft.auth.get())));
    view! {
        <div class="stack">
            {(!is_own).then(|| view! { <Notice text=from_site /> })}
            <fieldset class="stack" disabled=!is_own>
                <SettingFields draft />
                {is_own.then(|| keyed(typed_for, move |_| {
                    credentials.clear();
                    credentials.fields(draft.auth.get_untracked(), false)
                }))}
            </fieldset>
            <div aria-live="polite">{move || feedback.get().map(feedback_view)}</div>
            <div class="actions">
                <span class="first">
                    {(is_own && !is_new).then(|| view! {
                        <Button label="Remove…" look=Look::Quiet on_click=move || feedback.set(Some(Feedback::AboutToRemove)) />
                    })}
                </span>
                {(!is_new).then(|| session_button(app, name))}
                <Button label="Test" on_click=test />
                {is_own.then(|| view! { <Button label="Save" look=Look::Primary on_click=save /> })}
            </div>
        </div>
    }
    .into_any()
}

#[component]
fn SettingFields(draft: Draft) -> impl IntoView {
    let engines = Signal::derive(move || {
        draft.app.connections.engines.get().into_iter().map(|info| (info.id, info.title)).collect()
    });
    let ways = move || draft.engine_info().map(|info| info.auth).unwrap_or_default();
    let way_options = Signal::derive(move || {
        ways().into_iter().map(|way| (auth_title(way).into(), auth_title(way).into())).collect()
    });
    let choose_way = move |title: String| {
        draft
            .auth
            .set(ways().into_iter().find(|way| auth_title(*way) == title).unwrap_or_default());
    };
    let fields = move |advanced: bool| {
        let shown = move || {
            draft.fields().into_iter().filter(move |(setting, _)| setting.advanced == advanced)
        };
        let field = |(Setting { label, hint, required, .. }, value)| {
            let label = if required { label } else { format!("{label} (optional)") };
            view! { <TextField label hint value /> }
        };
        view! { <For each=shown key=|(setting, _)| format!("{setting:?}") children=field /> }
    };
    view! {
        <TextField label="Name" value=draft.name />
        <div class="side-by-side">
            <SelectField label="Engine" options=engines value=draft.engine on_change=move |id| draft.choose_engine(id) />
            <SelectField
                label="Sign-in"
                options=way_options
                value=Signal::derive(move || auth_title(draft.auth.get()).to_owned())
                on_change=choose_way
            />
        </div>
        {fields(false)}
        {when(move || draft.fields().iter().any(|(setting, _)| setting.advanced), move || view! {
            <details><summary>"Advanced"</summary><div class="stack">{fields(true)}</div></details>
        })}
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

fn auth_title(auth: Auth) -> &'static str {
    match auth {
        Auth::None => "None",
        Auth::Token => "Token",
        Auth::Password => "Password",
        Auth::Google => "Google",
    }
}
