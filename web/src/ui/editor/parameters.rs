//! A typed input for each `@name`.

use jobdeck_core::{
    job::{Parameter, ParameterType},
    sql,
};
use leptos::prelude::*;

use crate::ui::{
    browser::dom,
    kit::{Select, aria, restarting, sleep, when},
    state::{App, app},
};

const TYPES: [(ParameterType, &str); 8] = [
    (ParameterType::Text, "Text"),
    (ParameterType::Integer, "Integer"),
    (ParameterType::Decimal, "Decimal"),
    (ParameterType::Float, "Float"),
    (ParameterType::Boolean, "Boolean"),
    (ParameterType::Date, "Date"),
    (ParameterType::DateTime, "Date and time"),
    (ParameterType::Timestamp, "Timestamp, UTC"),
];

/// A name that is still being typed gets no input of its own.
const SETTLE_MILLIS: u32 = 250;

/// Puts `parameter` in place of the one with its name.
pub fn set_parameter(all: &mut Vec<Parameter>, parameter: Parameter) {
    all.retain(|other| !other.is_named(&parameter.name));
    all.push(parameter);
}

pub fn ask_for_value(app: App, name: &str) {
    app.overlays.tell(format!("Give @{name} a value. For empty text, press Enter in its field."));
    let selector = format!(".editor .parameter input[aria-label='@{name}' i]");
    app.tasks.spawn(async move { dom::appearing(&selector, "").await.iter().for_each(dom::focus) });
}

/// The inputs for the active tab.
#[component]
pub fn ParameterBar() -> impl IntoView {
    let app = app();
    let names = RwSignal::new(Vec::new());
    let subject = Memo::new(move |_| {
        let text =
            app.tabs.active(|tab| Some(&tab.content.sql).filter(|sql| sql.contains('@')).cloned());
        (app.tabs.active_id.get(), text.unwrap_or_default(), app.tabs.dialect(app.connections))
    });
    let read_tab = StoredValue::new(String::new());
    restarting(move || {
        let is_same_tab = subject.read().0 == read_tab.get_value();
        Some(async move {
            if is_same_tab {
                sleep(SETTLE_MILLIS).await;
            }
            let (tab, text, dialect) = &*subject.read_untracked();
            read_tab.set_value(tab.clone());
            names.set(sql::parameter_names(text, *dialect).into_iter().map(String::from).collect());
        })
    });
    let values = Memo::new(move |_| app.tabs.active(|tab| tab.content.parameters.clone()));
    let on_change = Callback::new(move |parameter: Parameter| {
        let id = app.tabs.active_id.get_untracked();
        app.tabs.edit(&id, |tab| set_parameter(&mut tab.parameters, parameter.clone()));
    });
    let on_enter = Callback::new(move |()| app.desk.focus.notify());
    view! { <ParameterFields names values on_change on_enter /> }
}

#[component]
pub fn ParameterFields(
    #[prop(into)] names: Signal<Vec<String>>,
    #[prop(into)] values: Signal<Vec<Parameter>>,
    on_change: Callback<Parameter>,
    #[prop(optional)] on_enter: Option<Callback<()>>,
) -> impl IntoView {
    let field = move |name: String| {
        let label = format!("@{name}");
        let current = Memo::new(move |_| {
            let given = values.read().iter().find(|given| given.is_named(&name)).cloned();
            given.unwrap_or_else(|| Parameter::new(&name, ParameterType::Text, ""))
        });
        let is_null = move || current.read().value.is_none();
        let set_value = move |value| on_change.run(Parameter { value, ..current.get_untracked() });
        let kind = Signal::derive(move || format!("{:?}", current.read().kind));
        let set_kind = move |chosen: String| {
            for (kind, _) in TYPES.into_iter().filter(|(kind, _)| format!("{kind:?}") == chosen) {
                on_change.run(Parameter { kind, ..current.get_untracked() });
            }
        };
        let options: Vec<_> = TYPES.map(|(kind, text)| (format!("{kind:?}"), text.into())).into();
        view! {
            <div class="parameter" role="group" aria-label=format!("Parameter {}", &label[1..])>
                <code aria-hidden="true">{label.clone()}</code>
                <input
                    type="text"
                    aria-label=label.clone()
                    autocomplete="off"
                    spellcheck="false"
                    placeholder=move || if is_null() { "NULL" } else { current.read().kind.example() }
                    prop:value=move || current.get().value.unwrap_or_default()
                    on:input=move |event| set_value(Some(event_target_value(&event)))
                    on:keydown=move |event| {
                        if event.key() == "Enter" {
                            on_change.run(current.get_untracked());
                            on_enter.into_iter().for_each(|on_enter| on_enter.run(()));
                            event.prevent_default();
                        }
                    }
                />
                <Select label="Type" options value=kind on_change=set_kind />
                <button
                    type="button"
                    aria-pressed=move || aria(is_null())
                    on:click=move |_| set_value(is_null().then(String::new))
                >
                    "NULL"
                </button>
            </div>
        }
    };
    when(
        move || !names.read().is_empty(),
        move || {
            view! {
                <div class="parameters" role="group" aria-label="Parameters">
                    <For each=move || names.get() key=String::clone children=field />
                </div>
            }
        },
    )
}
