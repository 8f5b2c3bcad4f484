//! A typed input for each `@name`.

use jobdeck_core::job::{Parameter, ParameterType};
use leptos::prelude::*;

use crate::ui::kit::{Select, aria, when};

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

/// Puts `parameter` in place of the one with its name.
pub fn set_parameter(all: &mut Vec<Parameter>, parameter: Parameter) {
    all.retain(|other| !other.is_named(&parameter.name));
    all.push(parameter);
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
                            if let Some(on_enter) = on_enter {
                                on_enter.run(());
                            }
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
