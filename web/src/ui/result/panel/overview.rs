//! Every column in a few figures. Only the lines near the viewport are drawn and asked for.

use std::collections::HashMap;

use jobdeck_core::{
    Error,
    result::{Overview, Pick},
};
use jobdeck_workbench::{grid::ColumnId, protocol::GetOverviews};
use leptos::prelude::*;

use crate::ui::{
    browser::viewport,
    kit::{format::count, watch, *},
    result::{
        explore::share,
        kinds,
        model::{Popup, ResultModel, TaskKind},
    },
};

/// `inspector.css` has the same figure.
const LINE_HEIGHT: usize = 60;
/// How many lines are drawn past each end of the window.
const SPARE_LINES: usize = 4;
/// One call covers about this many cells, so that a long result's figures come one by one.
const CELLS_A_CALL: u64 = 1_000_000;

#[component]
pub fn Overviews(model: ResultModel) -> impl IntoView {
    let text = RwSignal::new(String::new());
    let shown = Memo::new(move |_| model.sheet.read().layout().shown().to_vec());
    let found = Memo::new(move |_| {
        shown.with(|_| model.sheet.read_untracked().layout().find(&text.read()))
    });
    let top_line = RwSignal::new(0_usize);
    let drawn = Memo::new(move |_| {
        let lines = viewport().1 as usize / LINE_HEIGHT + 2 * SPARE_LINES;
        let first = top_line.get().saturating_sub(SPARE_LINES);
        found.read().iter().copied().enumerate().skip(first).take(lines).collect::<Vec<_>>()
    });

    let known = RwSignal::new(HashMap::<ColumnId, Overview>::new());
    let task = RwSignal::new(None::<u32>);
    let failure = RwSignal::new(None::<Error>);
    let missing = move || {
        let known = known.read();
        drawn
            .read()
            .iter()
            .map(|(_, id)| *id)
            .filter(|id| !known.contains_key(id))
            .collect::<Vec<_>>()
    };
    watch(move || {
        let mut ids = missing();
        if task.get().is_some() || failure.read().is_some() || ids.is_empty() {
            return;
        }
        let rows = model.state.with_untracked(|state| state.total_rows.map(|_| state.rows));
        ids.truncate(rows.map_or(1, |rows| CELLS_A_CALL / rows.max(1)).max(1) as usize);
        let columns = ids.iter().map(|id| model.column(*id).path).collect();
        let call = |task| GetOverviews { result: model.id(), task, columns };
        task.set(Some(model.start(TaskKind::Profile, call, move |reply| {
            if task.is_disposed() {
                return;
            }
            match reply {
                Ok(overviews) => known.write().extend(ids.into_iter().zip(overviews)),
                Err(error) => failure.set(Some(error)),
            }
            task.set(None);
        })));
    });
    on_cleanup(move || {
        if let Some(task) = task.try_get_untracked().flatten() {
            model.stop(task);
        }
    });

    let problem = move |error: Error| {
        let go_on = move || failure.set(None);
        match error {
            Error::Canceled => {
                view! { <Notice text="Stopped."><Button label="Go on" on_click=go_on /></Notice> }
                    .into_any()
            }
            error => {
                view! { <Alert error><Button label="Retry" on_click=go_on /></Alert> }.into_any()
            }
        }
    };
    let draw = move |(place, id): (usize, ColumnId)| {
        line(model, place, id, Memo::new(move |_| known.read().get(&id).cloned()))
    };
    view! {
        <div class="inspector-body overview" role="tabpanel" aria-label="Overview">
            <input
                type="search"
                aria-label="Narrow the overview"
                placeholder="Narrow by name"
                spellcheck="false"
                on:input=move |event| text.set(event_target_value(&event))
            />
            {move || failure.get().map(problem)}
            <div
                class="overview-lines"
                on:scroll=move |event| top_line.set(event_target::<web_sys::Element>(&event).scroll_top().max(0) as usize / LINE_HEIGHT)
            >
                <ul
                    aria-busy=move || aria(!missing().is_empty() && failure.read().is_none())
                    style:height=move || format!("{}px", found.read().len() * LINE_HEIGHT)
                >
                    <For each=move || drawn.get() key=|line| *line children=draw />
                </ul>
            </div>
        </div>
    }
}

fn line(
    model: ResultModel,
    place: usize,
    id: ColumnId,
    overview: Memo<Option<Overview>>,
) -> AnyView {
    let column = model.column(id);
    let open = move |event: web_sys::MouseEvent| {
        model.go_to_column(id);
        model.toggle(Popup::Profile(id), Anchor::of(&event_target(&event)));
    };
    view! {
        <li style:top=format!("{}px", place * LINE_HEIGHT)>
            <button type="button" title="Open its profile" on:click=open>
                <span class="overview-name">
                    <Icon icon=kinds::icon(&column.column.kind) />
                    <strong class="truncate">{column.name()}</strong>
                </span>
                " "
                {move || overview.get().map_or_else(|| view! { <span class="overview-wait" /> }.into_any(), figures)}
            </button>
        </li>
    }
    .into_any()
}

fn figures(overview: Overview) -> AnyView {
    let Overview { rows, nulls, distinct, min, max, bars, is_histogram } = overview;
    let nulls = match nulls {
        0 => "no nulls".into(),
        _ => format!("{} null ({})", count(nulls), share(nulls, rows)),
    };
    let value = |pick: Pick| kinds::value(pick.text.as_deref(), pick.digest.is_some());
    let range =
        min.zip(max).map(|(min, max)| view! { {value(min)} <small>" to "</small> {value(max)} });
    let most = bars.iter().copied().max().unwrap_or(1);
    let bar = |rows| view! { <i class:none=rows == 0 style=("--share", share(rows, most)) /> };
    view! {
        <small class="truncate">{format!("{} distinct · {nulls}", count(distinct))}</small>
        " "
        <span class="overview-range">{range}</span>
        <span class="overview-bars" class:top=!is_histogram aria-hidden="true">
            {bars.into_iter().map(bar).collect_view()}
        </span>
    }
    .into_any()
}
