//! A connection's settings as fields, built from what its engine declares.

use std::collections::BTreeMap;

use jobdeck_core::{
    Error, Result,
    connection::{Auth, Connection, USER},
    engine::{EngineInfo, Setting},
};
use leptos::prelude::*;

use crate::ui::{
    kit::{Checkbox, SelectField, TextField, when},
    state::App,
};

/// The values in the form.
#[derive(Clone, Copy)]
pub struct Draft {
    app: App,
    name: RwSignal<String>,
    pub engine: RwSignal<String>,
    pub auth: RwSignal<Auth>,
    stores_results: RwSignal<bool>,
    /// A field for every setting of every engine, by key.
    settings: StoredValue<BTreeMap<String, RwSignal<String>>>,
}

impl Draft {
    pub fn new(app: App, start: Connection) -> Self {
        let engines = app.connections.engines.read_untracked();
        let keys = engines.iter().flat_map(|engine| &engine.settings).map(|setting| &setting.key);
        let field = |key: &String| {
            (key.clone(), RwSignal::new(start.setting(key).unwrap_or_default().into()))
        };
        Self {
            app,
            settings: StoredValue::new(keys.map(field).collect()),
            stores_results: RwSignal::new(start.stores_results()),
            name: RwSignal::new(start.name),
            engine: RwSignal::new(start.engine),
            auth: RwSignal::new(start.auth),
        }
    }

    /// The field of a setting.
    pub fn field(self, key: &str) -> Option<RwSignal<String>> {
        self.settings.read_value().get(key).copied()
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

    pub fn choose_engine(self, id: String) {
        self.engine.set(id);
        let usual = untrack(|| self.engine_info()?.auth.first().copied());
        self.auth.set(usual.unwrap_or_default());
    }

    /// The settings that apply to the chosen engine and sign-in.
    fn fields(self) -> Vec<(Setting, RwSignal<String>)> {
        let settings = self.engine_info().map(|info| info.settings).unwrap_or_default();
        (settings.into_iter())
            .filter(|setting| setting.only_with.is_none_or(|auth| auth == self.auth.get()))
            .filter_map(|setting| Some((setting.clone(), self.field(&setting.key)?)))
            .collect()
    }

    /// Names a required field that is blank by its label. The worker's own check knows only keys.
    pub fn check(self) -> Result<()> {
        let is_blank = |(setting, value): &(Setting, RwSignal<String>)| {
            setting.required && value.read().trim().is_empty()
        };
        let blank = untrack(|| self.fields().into_iter().find(is_blank));
        blank.map_or(Ok(()), |(setting, _)| {
            Err(Error::Invalid(format!("“{}” is missing.", setting.label)))
        })
    }

    /// The connection that the fields describe, under this `id`.
    pub fn connection(self, id: String) -> Connection {
        let values = self
            .fields()
            .into_iter()
            .map(|(setting, value)| (setting.key, value.read().trim().to_owned()));
        Connection {
            id,
            name: self.name.read().trim().into(),
            engine: self.engine.get(),
            auth: self.auth.get(),
            settings: values.filter(|(_, value)| !value.is_empty()).collect(),
            store_results: (!self.stores_results.get()).then_some(false),
        }
    }
}

#[component]
pub fn SettingFields(draft: Draft) -> impl IntoView {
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
    // The field beside the password edits this setting.
    let is_credential =
        move |setting: &Setting| setting.key == USER && draft.auth.get() == Auth::Password;
    let fields = move |advanced: bool| {
        let shown = move || {
            draft
                .fields()
                .into_iter()
                .filter(move |(setting, _)| setting.advanced == advanced && !is_credential(setting))
        };
        let field = |(Setting { label, hint, required, .. }, value)| {
            let label = if required { label } else { format!("{label}, optional") };
            view! { <TextField label hint value /> }
        };
        view! { <For each=shown key=|(setting, _)| format!("{setting:?}") children=field /> }
    };
    view! {
        <TextField label="Name" value=draft.name />
        <div class="side-by-side">
            <SelectField
                label="Engine"
                options=engines
                value=draft.engine
                on_change=move |id| draft.choose_engine(id)
            />
            <SelectField
                label="Sign-in"
                options=way_options
                value=Signal::derive(move || auth_title(draft.auth.get()).to_owned())
                on_change=choose_way
            />
        </div>
        {fields(false)}
        <Checkbox label="Store results in this browser" value=draft.stores_results />
        {when(
            move || draft.fields().iter().any(|(setting, _)| setting.advanced),
            move || {
                view! {
                    <details>
                        <summary>"Advanced"</summary>
                        <div class="stack">{fields(true)}</div>
                    </details>
                }
            },
        )}
    }
}

pub fn auth_title(auth: Auth) -> &'static str {
    match auth {
        Auth::None => "None",
        Auth::Token => "Token",
        Auth::Password => "Password",
        Auth::Google => "Google",
    }
}
