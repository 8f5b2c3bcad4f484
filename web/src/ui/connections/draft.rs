//! A connection's settings as fields, built from what its engine declares.

use std::collections::BTreeMap;

use jobdeck_core::{
    Error, Result,
    connection::{Auth, Color, Connection, USER, WritePolicy},
    engine::{EngineInfo, Setting},
    sql,
};
use leptos::prelude::*;

use crate::ui::{
    kit::{Checkbox, Notice, SelectField, TextField, Tone, when},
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
    writes: RwSignal<WritePolicy>,
    color: RwSignal<Option<Color>>,
    context: RwSignal<String>,
    is_default: RwSignal<bool>,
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
            writes: RwSignal::new(start.write_policy()),
            color: RwSignal::new(start.color),
            context: RwSignal::new(sql::context_text(&start.context)),
            is_default: RwSignal::new(start.is_default),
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
        // What was typed for the last engine must not hold on in a field that is folded away.
        for (_, value) in untrack(|| self.fields()).into_iter().filter(|(it, _)| it.advanced) {
            value.set(String::new());
        }
    }

    /// The settings that apply to the chosen engine and sign-in.
    fn fields(self) -> Vec<(Setting, RwSignal<String>)> {
        let settings = self.engine_info().map(|info| info.settings).unwrap_or_default();
        (settings.into_iter())
            .filter(|setting| setting.only_with.is_none_or(|auth| auth == self.auth.get()))
            .filter_map(|setting| Some((setting.clone(), self.field(&setting.key)?)))
            .collect()
    }

    /// Finds a required field that is blank, before a sign-in window opens in vain.
    pub fn check(self) -> Result<()> {
        untrack(|| {
            self.parsed_context()?;
            let connection = self.connection(String::new());
            match self.fields().iter().find(|(setting, _)| setting.is_missing_from(&connection)) {
                Some((setting, _)) => {
                    Err(Error::Invalid(format!("“{}” is missing.", setting.label)))
                }
                None => Ok(()),
            }
        })
    }

    fn parsed_context(self) -> Result<Vec<String>> {
        match self.context.read().trim() {
            "" => Ok(Vec::new()),
            text => sql::parse_context(text),
        }
    }

    /// The connection that the fields describe, under this `id`.
    pub fn connection(self, id: String) -> Connection {
        let values = self
            .fields()
            .into_iter()
            .map(|(setting, value)| (setting.key, value.read().trim().to_owned()));
        Connection {
            id,
            former_names: Vec::new(),
            name: self.name.read().trim().into(),
            engine: self.engine.get(),
            auth: self.auth.get(),
            settings: values.filter(|(_, value)| !value.is_empty()).collect(),
            store_results: (!self.stores_results.get()).then_some(false),
            writes: Some(self.writes.get()).filter(|it| *it != WritePolicy::ConfirmDestructive),
            color: self.color.get(),
            context: self.parsed_context().unwrap_or_default(),
            is_default: self.is_default.get(),
        }
    }
}

#[component]
pub fn SettingFields(draft: Draft) -> impl IntoView {
    let engines = Signal::derive(move || {
        draft.app.connections.engines.get().into_iter().map(|info| (info.id, info.title)).collect()
    });
    let stored_at_first = draft.stores_results.get_untracked();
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
        <SafetyFields draft />
        <div class="side-by-side">
            <Checkbox label="Store results in this browser" value=draft.stores_results />
            <Checkbox label="Open new tabs on it" value=draft.is_default />
        </div>
        {when(move || stored_at_first && !draft.stores_results.get(), || view! {
            <Notice tone=Tone::Warning text="Saving deletes this connection’s stored results, pinned or not." />
        })}
        <details>
            <summary>"Advanced"</summary>
            <div class="stack">
                <TextField label="Default context, optional" value=draft.context hint="Where new tabs look up bare table names, such as acme.sales." />
                {fields(true)}
            </div>
        </details>
    }
}

const POLICIES: [(WritePolicy, &str); 4] = [
    (WritePolicy::Allow, "Allow"),
    (WritePolicy::ConfirmDestructive, "Confirm destructive ones"),
    (WritePolicy::Confirm, "Confirm all"),
    (WritePolicy::Refuse, "Refuse"),
];

#[component]
fn SafetyFields(draft: Draft) -> impl IntoView {
    let policies =
        POLICIES.map(|(policy, title)| (format!("{policy:?}"), title.to_owned())).to_vec();
    let choose_policy = move |key: String| {
        if let Some((policy, _)) =
            POLICIES.into_iter().find(|(policy, _)| format!("{policy:?}") == key)
        {
            draft.writes.set(policy);
        }
    };
    let mut colors = Color::NAMED.map(|(_, color)| color).to_vec();
    colors.extend(draft.color.get_untracked().filter(|color| !colors.contains(color)));
    let colors = colors.into_iter().map(|color| (color.to_string(), color.to_string()));
    let colors: Vec<_> = [(String::new(), "none".into())].into_iter().chain(colors).collect();
    view! {
        <div class="side-by-side">
            <SelectField
                label="Writes"
                options=policies
                value=Signal::derive(move || format!("{:?}", draft.writes.get()))
                on_change=choose_policy
            />
            <SelectField
                label="Colour"
                options=colors
                value=Signal::derive(move || draft.color.get().map(String::from).unwrap_or_default())
                on_change=move |name: String| draft.color.set(name.parse().ok())
            />
        </div>
    }
}

pub fn auth_title(auth: Auth) -> &'static str {
    match auth {
        Auth::None => "None",
        Auth::Token => "Token",
        Auth::Password => "Password",
        Auth::Google => "Google",
        Auth::OAuth2 => "Single sign-on (OAuth2)",
    }
}
