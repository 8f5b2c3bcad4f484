//! One row, a field on each line.

use jobdeck_core::result::{Cell, Window};
use jobdeck_workbench::{grid::ColumnId, protocol::GetWindow};
use leptos::prelude::*;

use super::Target;
use crate::ui::{
    kit::{Button, Icon, depend_on, format::count, restarting, when},
    result::{
        kinds,
        model::{PanelTab, ResultModel},
    },
};

/// Fields are listed this many at a time.
const BATCH: usize = 100;
const MAX_CHARS: u32 = 300;

#[component]
pub fn Record(model: ResultModel, target: Memo<Option<Target>>) -> impl IntoView {
    let (text, limit) = (RwSignal::new(String::new()), RwSignal::new(BATCH));
    let shown = Memo::new(move |_| model.sheet.read().layout().shown().to_vec());
    let found = Memo::new(move |_| {
        shown.with(|_| model.sheet.read_untracked().layout().find(&text.read()))
    });
    let listed =
        Memo::new(move |_| found.read().iter().take(limit.get()).copied().collect::<Vec<_>>());
    let row = Memo::new(move |_| target.get().map(|target| (target.view, target.row)));
    let record = RwSignal::new((Window::default(), Vec::<ColumnId>::new()));
    let is_whole = Memo::new(move |_| record.read().0.is_whole());
    // While the row is missing, any change of the result may have brought it.
    let arrivals =
        Memo::new(move |_| model.state.with(|state| (!is_whole.get()).then(|| state.clone())));
    restarting(move || {
        depend_on(arrivals);
        let ((_, row), ids) = (row.get()?, listed.get());
        let columns = ids.iter().map(|&id| model.column(id).path).collect();
        let call =
            GetWindow { result: model.id(), rows: row..row + 1, columns, max_chars: MAX_CHARS };
        let reply = model.backend.call(call);
        Some(async move {
            match reply.await {
                Ok(window) => record.set((window, ids)),
                Err(error) => model.error.set(Some(error)),
            }
        })
    });

    let field = move |id: ColumnId| {
        let column = model.column(id);
        let value = move || {
            let (window, ids) = &*record.read();
            let index = ids.iter().position(|&other| other == id)?;
            Some(match window.cell(window.rows.start, index)? {
                Cell::Text(text) => kinds::value(Some(text), false).into_any(),
                Cell::Cut(text) => kinds::value(Some(text), true).into_any(),
                Cell::Null => kinds::value(None, false).into_any(),
                Cell::Absent => view! { <small>"loading"</small> }.into_any(),
                Cell::Failed => view! { <small>"failed to load"</small> }.into_any(),
            })
        };
        let inspect = move |_| {
            model.go_to_column(id);
            model.panel.set(Some(PanelTab::Value));
            model.focus();
        };
        view! {
            <div class:within=move || target.get().is_some_and(|target| target.column == id)>
                <dt>
                    <Icon icon=kinds::icon(&column.column.kind) />
                    <button type="button" title=column.column.type_name.clone() on:click=inspect>
                        {column.name()}
                    </button>
                </dt>
                <dd>{value}</dd>
            </div>
        }
    };
    let rest = move || found.read().len().saturating_sub(limit.get()) as u64;
    let more = Signal::derive(move || format!("Show more ({} left)", count(rest())));
    view! {
        <div class="inspector-body" role="tabpanel" aria-label="Record">
            <input
                type="search"
                aria-label="Find field"
                placeholder="Find field"
                spellcheck="false"
                on:input=move |event| text.set(event_target_value(&event))
            />
            <dl class="inspector-record"><For each=move || listed.get() key=|&id| id children=field /></dl>
            {when(move || rest() != 0, move || view! { <Button label=more repeats=true on_click=move || *limit.write() += BATCH /> })}
        </div>
    }
}
