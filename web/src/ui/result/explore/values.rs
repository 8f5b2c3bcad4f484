//! A list of a column's values to tick.

use jobdeck_core::result::{Pick, ValueCount, ValueList};
use jobdeck_workbench::{grid::ColumnId, protocol::ListValues};
use leptos::prelude::*;

use super::awaited;
use crate::ui::{
    browser::dom,
    kit::{format::count, watch},
    result::{
        kinds,
        model::{ResultModel, TaskKind},
    },
};

const LISTED: u32 = 100;

#[component]
pub fn ValuePicker(model: ResultModel, id: ColumnId, picks: RwSignal<Vec<Pick>>) -> impl IntoView {
    let (search, answer, task) =
        (RwSignal::new(String::new()), RwSignal::new(None), RwSignal::new(0));
    watch(move || {
        let (column, search) = (model.column(id).path, search.get());
        let call = |task| ListValues { result: model.id(), task, column, search, limit: LISTED };
        task.set(model.ask(TaskKind::ListValues, call, answer));
    });
    let line = move |ValueCount { value, count: rows }| {
        let shown = kinds::value(value.text.as_deref(), value.digest.is_some());
        let is_picked = picks.read_untracked().contains(&value);
        let tick = move |event| {
            picks.write().retain(|pick| *pick != value);
            picks.write().extend(event_target_checked(&event).then(|| value.clone()));
        };
        view! {
            <label class="check">
                <input type="checkbox" prop:checked=is_picked on:change=tick />
                {shown}
                " "
                <small>{count(rows)}</small>
            </label>
        }
    };
    let list = move |ValueList { values, matching }| {
        let rest = match matching.saturating_sub(values.len() as u64) {
            _ if matching == 0 => Some("No value matches".to_string()),
            0 => None,
            rest => Some(format!("{} rarer values; type to find them", count(rest))),
        };
        view! { {values.into_iter().map(line).collect_view()} <small>{rest}</small> }.into_any()
    };
    // Enter applies the filter, which without a tick would be none.
    let on_key = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Enter" && picks.read_untracked().is_empty() {
            event.prevent_default();
            dom::focus_selector(".result-values input");
        }
    };
    view! {
        <input
            type="search"
            aria-label="Find value"
            placeholder="Find value"
            spellcheck="false"
            autofocus
            on:input=move |event| search.set(event_target_value(&event))
            on:keydown=on_key
        />
        <div class="result-values" role="group" aria-label="Values">
            {move || awaited(model, task.get(), answer.get(), list)}
        </div>
    }
}
