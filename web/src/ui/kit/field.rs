//! Labelled form fields.

use leptos::prelude::*;

use super::{Icon, icons};
use crate::ui::browser::random_id;

/// A labelled line of text.
#[component]
pub fn TextField(
    #[prop(into)] label: String,
    value: RwSignal<String>,
    #[prop(optional, into)] hint: String,
    #[prop(optional)] required: bool,
    /// Hides what is typed.
    #[prop(optional)]
    secret: bool,
) -> impl IntoView {
    let id = random_id();
    let hint_id = (!hint.is_empty()).then(|| format!("{id}-hint"));
    view! {
        <div class="field">
            <label for=id.clone()>{label}</label>
            <input
                id=id
                type=if secret { "password" } else { "text" }
                required=required
                autocomplete="off"
                spellcheck="false"
                aria-describedby=hint_id.clone()
                prop:value=value
                on:input=move |event| value.set(event_target_value(&event))
            />
            {hint_id.map(|id| view! { <small id=id>{hint}</small> })}
        </div>
    }
}

/// A drop-down list of `(value, text)` options, named `label` for screen readers.
#[component]
pub fn Select(
    label: &'static str,
    #[prop(into)] options: Signal<Vec<(String, String)>>,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_change: Callback<(String,)>,
) -> impl IntoView {
    let options = Memo::new(move |_| {
        let (options, value) = (options.get(), value.get());
        options.into_iter().map(|(key, text)| (key == value, key, text)).collect::<Vec<_>>()
    });
    let option = |(selected, key, text): (bool, String, String)| {
        view! {
            <option value=key prop:selected=selected>
                {text}
            </option>
        }
    };
    view! {
        <select
            aria-label=label
            on:change=move |event| on_change.run((event_target_value(&event),))
        >
            {move || options.get().into_iter().map(option).collect_view()}
        </select>
    }
}

/// A [`Select`] with its label shown.
#[component]
pub fn SelectField(
    label: &'static str,
    #[prop(into)] options: Signal<Vec<(String, String)>>,
    #[prop(into)] value: Signal<String>,
    #[prop(into)] on_change: Callback<(String,)>,
) -> impl IntoView {
    view! {
        <div class="field">
            <label aria-hidden="true">{label}</label>
            <Select label options value on_change />
        </div>
    }
}

/// A box to search a list by. Listen on it for the `input` and `keydown` that bubble up.
#[component]
pub fn SearchBox(
    label: &'static str,
    placeholder: &'static str,
    /// Replaces what is typed whenever it changes.
    #[prop(optional, into)]
    value: Signal<String>,
) -> impl IntoView {
    view! {
        <span class="search">
            <Icon icon=icons::LuSearch />
            <input type="search" aria-label=label placeholder=placeholder spellcheck="false" prop:value=value />
        </span>
    }
}

#[component]
pub fn Checkbox(label: &'static str, value: RwSignal<bool>) -> impl IntoView {
    view! {
        <label class="check">
            <input
                type="checkbox"
                prop:checked=value
                on:change=move |event| value.set(event_target_checked(&event))
            />
            {label}
        </label>
    }
}
