//! A typed input for each `@name`.

use jobdeck_core::{list, sql::ParameterType};
use jobdeck_workbench::editor::{ParameterInput, ParameterUse};
use leptos::prelude::*;
use web_sys::{Event, KeyboardEvent};

use crate::ui::{
    browser::clipboard,
    kit::{Select, aria, format::counted, keyed, when},
};

#[component]
pub fn ParameterFields(
    #[prop(into)] uses: Signal<Vec<ParameterUse>>,
    /// Gives what an input holds, and tracks it.
    input: Callback<ParameterUse, ParameterInput>,
    on_change: Callback<ParameterInput>,
    #[prop(optional)] on_enter: Option<Callback<()>>,
) -> impl IntoView {
    let field = move |used: ParameterUse| {
        let name = used.name.clone();
        let current = Memo::new(move |_| input.run(used.clone()));
        view! { <Field name current on_change on_enter /> }
    };
    when(
        move || !uses.read().is_empty(),
        move || {
            view! {
                <div class="parameters" role="group" aria-label="Parameters">
                    <For each=move || uses.get() key=ParameterUse::clone children=field />
                </div>
            }
        },
    )
}

#[component]
fn Field(
    name: String,
    current: Memo<ParameterInput>,
    on_change: Callback<ParameterInput>,
    on_enter: Option<Callback<()>>,
) -> impl IntoView {
    let label = StoredValue::new(format!("@{name}"));
    let is_list = Memo::new(move |_| current.read().parameter.is_list);
    let is_null = move || current.read().parameter.value.is_none();
    let value = move || current.read().parameter.value.clone().unwrap_or_default();
    let on_input = move |event: Event| {
        on_change.run(current.get_untracked().with_value(event_target_value(&event)))
    };
    let on_key = move |event: KeyboardEvent| {
        if event.key() == "Enter" {
            event.prevent_default();
            on_change.run(current.get_untracked());
            if let Some(on_enter) = on_enter {
                on_enter.run(());
            }
        }
    };

    let single = move || {
        view! {
            <input
                type="text"
                aria-label=label.get_value()
                autocomplete="off"
                spellcheck="false"
                placeholder=move || if is_null() { "NULL" } else { current.read().parameter.kind.example() }
                prop:value=value
                on:input=on_input
                on:keydown=on_key
            />
        }
    };
    // Unlike an `input`, this keeps the line breaks between values, however they get into it.
    let several = move || {
        view! {
            <textarea
                rows="1"
                wrap="off"
                aria-label=label.get_value()
                spellcheck="false"
                placeholder="a, b or a pasted column"
                prop:value=value
                on:input=on_input
                on:keydown=on_key
                on:paste=|event| clipboard::rewrite_paste(&event, list::from_cells)
            />
        }
    };
    let count = move || {
        let count =
            current.read().parameter.items().map(|items| counted(items.len() as u64, "value"));
        view! { <small>{count.unwrap_or_else(|_| "open quote".into())}</small> }
    };
    let null_switch = move || {
        let toggle = move |_| on_change.run(current.get_untracked().with_null_toggled());
        view! { <button type="button" aria-pressed=move || aria(is_null()) on:click=toggle>"NULL"</button> }
    };

    let types = || {
        [false, true].into_iter().flat_map(|is_list| ParameterType::ALL.map(|kind| (kind, is_list)))
    };
    let options: Vec<_> = types()
        .map(|(kind, is_list)| (type_key(kind, is_list), type_title(kind, is_list)))
        .collect();
    let chosen = Signal::derive(move || type_key(current.read().parameter.kind, is_list.get()));
    let choose = move |key: String| {
        if let Some((kind, is_list)) =
            types().find(|&(kind, is_list)| type_key(kind, is_list) == key)
        {
            on_change.run(current.get_untracked().with_type(kind, is_list));
        }
    };
    view! {
        <div class="parameter" role="group" aria-label=format!("Parameter {name}")>
            <code aria-hidden="true">{label.get_value()}</code>
            {keyed(move || Some(is_list.get()), move |is_list| if is_list { (several(), count).into_any() } else { single().into_any() })}
            <Select label="Type" options value=chosen on_change=choose />
            {when(move || !is_list.get(), null_switch)}
        </div>
    }
}

fn type_key(kind: ParameterType, is_list: bool) -> String {
    format!("{kind:?}{}", if is_list { "[]" } else { "" })
}

fn type_title(kind: ParameterType, is_list: bool) -> String {
    let (one, many) = match kind {
        ParameterType::Text => ("Text", "texts"),
        ParameterType::Integer => ("Integer", "integers"),
        ParameterType::Decimal => ("Decimal", "decimals"),
        ParameterType::Float => ("Float", "floats"),
        ParameterType::Boolean => ("Boolean", "booleans"),
        ParameterType::Date => ("Date", "dates"),
        ParameterType::DateTime => ("Date and time", "dates and times"),
        ParameterType::Timestamp => ("Timestamp, UTC", "timestamps, UTC"),
    };
    if is_list { format!("List of {many}") } else { one.into() }
}
