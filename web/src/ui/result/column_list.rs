//! The list in which columns are found, shown and hidden.

use jobdeck_workbench::grid::{ColumnId, Layout};
use leptos::prelude::*;

use super::{kinds, model::ResultModel};
use crate::ui::kit::{format::count, *};

/// Columns are listed this many at a time.
const BATCH: usize = 100;

#[component]
pub fn ColumnList(model: ResultModel) -> impl IntoView {
    let text = RwSignal::new(String::new());
    let limit = RwSignal::new(BATCH);
    let found = Memo::new(move |_| model.sheet.read_untracked().layout().find(&text.read()));
    let hidden = Memo::new(move |_| model.sheet.read().layout().hidden());
    let go_to = move |id| {
        model.go_to_column(id);
        model.leave_popup();
    };
    let line = move |id: ColumnId| {
        let column = model.column(id);
        let name = column.name();
        let is_last = move || model.sheet.read().layout().shown() == [id];
        let tick =
            move |event| model.edit_columns(|it| it.set_hidden(id, !event_target_checked(&event)));
        view! {
            <li>
                <input
                    type="checkbox"
                    aria-label=name.clone()
                    prop:checked=move || !model.sheet.read().layout().column(id).hidden
                    disabled=is_last
                    on:change=tick
                />
                <button type="button" class="column-name" title="Go to this column" on:click=move |_| go_to(id)>
                    <Icon icon=kinds::icon(&column.column.kind) />
                    <span class="truncate">{name.clone()}</span>
                    " "
                    <small class="truncate">{column.column.type_name}</small>
                </button>
                <button
                    type="button"
                    class="result-link"
                    aria-label=format!("Only {name}")
                    on:click=move |_| model.edit_columns(|layout| layout.show_only(&[id]))
                >
                    "Only"
                </button>
            </li>
        }
    };
    let on_key = move |event: web_sys::KeyboardEvent| {
        if let Some(&first) = found.get_untracked().first().filter(|_| event.key() == "Enter") {
            event.prevent_default();
            go_to(first);
        }
    };
    let listed = move || found.read().iter().take(limit.get()).copied().collect::<Vec<_>>();
    let rest = move || found.read().len().saturating_sub(limit.get()) as u64;
    let more = Signal::derive(move || format!("Show more ({} left)", count(rest())));
    let is_not_narrowed =
        Signal::derive(move || text.read().trim().is_empty() || found.read().is_empty());
    let only_these = move || model.edit_columns(|layout| layout.show_only(&found.get_untracked()));
    let show_all = move || {
        model.edit_columns(Layout::show_all);
        model.leave_popup();
    };
    view! {
        <div class="column-list">
            <input
                type="text"
                aria-label="Find column"
                placeholder="Find column"
                spellcheck="false"
                on:keydown=on_key
                on:input=move |event| text.set(event_target_value(&event))
            />
            <div class="column-lines">
                <ul aria-label="Matches"><For each=listed key=|&id| id children=line /></ul>
                {when(move || found.read().is_empty(), || view! { <small>"Nothing matches"</small> })}
                {when(move || rest() != 0, move || view! { <Button label=more repeats=true on_click=move || *limit.write() += BATCH /> })}
            </div>
            <div class="actions">
                <Button label="Only these" title="Show only the columns that match what is typed" disabled=is_not_narrowed on_click=only_these />
                <Button label="Show all columns" disabled=Signal::derive(move || hidden.get() == 0) on_click=show_all />
            </div>
        </div>
    }
}
