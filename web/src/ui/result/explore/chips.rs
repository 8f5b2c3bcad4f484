//! The filters and sort keys in force, each of which can be changed or removed.

use jobdeck_core::result::{Filter, Pick, SortKey, Test};
use jobdeck_workbench::grid::one_line;
use leptos::prelude::*;

use crate::ui::{
    kit::{Anchor, Icon, IconButton, format::count, icons},
    result::model::{Popup, ResultModel},
};

#[component]
pub fn Chips(model: ResultModel, #[prop(optional)] hides_sort: bool) -> impl IntoView {
    let filter_chip = move |filter: Filter| {
        let id = model.id_of(&filter.column)?;
        let text =
            format!("{} {}", model.column(id).name(), describe(&filter.test, filter.negated));
        let edited = filter.clone();
        let edit = move |anchor| {
            let number = model.wanted.read_untracked().filters.iter().position(|it| *it == edited);
            model.toggle(Popup::Filter(id, number), anchor);
        };
        let remove = move || model.edit_view(|view| view.filters.retain(|other| *other != filter));
        Some(chip(model, text, Box::new(edit), Box::new(remove)))
    };
    let sort_chip = move |key: SortKey| {
        let id = model.id_of(&key.column)?;
        let text =
            format!("{} {}", model.column(id).name(), if key.descending { "↓" } else { "↑" });
        let edit = move |anchor| model.toggle(Popup::ColumnMenu(id), anchor);
        let remove = move || model.edit_view(|view| view.sort.retain(|other| *other != key));
        Some(chip(model, text, Box::new(edit), Box::new(remove)))
    };
    let chips = move || {
        let view = model.view.get();
        let filters = view.filters.into_iter().filter_map(filter_chip);
        filters
            .chain(view.sort.into_iter().filter(|_| !hides_sort).filter_map(sort_chip))
            .collect_view()
    };
    // A filter may be days old, and must not be overlooked.
    let badge = move || {
        let state = model.state.read();
        let total = state.total_rows.filter(|_| model.view.read().narrows())?;
        let text = format!("Filtered: {} of {}", count(state.rows), count(total));
        Some(
            view! { <strong class="result-filtered"><Icon icon=icons::LuListFilter />{text}</strong> },
        )
    };
    view! { <div class="result-chips" role="group" aria-label="Filters and order">{badge} {chips}</div> }
}

fn chip(
    model: ResultModel,
    text: String,
    edit: Box<dyn Fn(Anchor) + Send>,
    remove: Box<dyn Fn() + Send + Sync>,
) -> AnyView {
    let remove = move || {
        remove();
        model.focus();
    };
    view! {
        <span class="result-chip">
            <button
                type="button"
                class="truncate"
                title=text.clone()
                on:click=move |event| edit(Anchor::of(&event_target(&event)))
            >
                {one_line(&text).into_owned()}
            </button>
            <IconButton icon=icons::LuX label=format!("Remove {text}") on_click=remove />
        </span>
    }
    .into_any()
}

/// The words after the column's name.
pub fn describe(test: &Test, is_negated: bool) -> String {
    let either = |plain, negated| if is_negated { negated } else { plain };
    let value = |text: &str| {
        if text.is_empty() || text == "NULL" { format!("'{text}'") } else { text.into() }
    };
    let pick = |pick: &Pick| pick.text.as_deref().map_or("NULL".into(), value);
    match test {
        Test::IsNull => either("is null", "is not null").into(),
        Test::Contains(text) => format!("{} {text}", either("contains", "does not contain")),
        Test::Equals(text) => format!("{} {}", either("=", "≠"), value(text)),
        Test::OneOf(picks) if picks.len() > 3 => {
            format!("{} {} values", either("is one of", "is none of"), picks.len())
        }
        Test::OneOf(picks) => {
            format!(
                "{} {}",
                either("is", "is not"),
                picks.iter().map(pick).collect::<Vec<_>>().join(", ")
            )
        }
        Test::Range { min, max } => {
            let range = match (min, max) {
                (Some(min), Some(max)) => format!("from {min} to {max}"),
                (Some(min), None) => format!("≥ {min}"),
                (None, Some(max)) => format!("≤ {max}"),
                (None, None) => "has a value".into(),
            };
            format!("{}{range}", either("", "not "))
        }
    }
}
