//! The count, sum, least, greatest and average of the selected cells.

use gloo_timers::callback::Timeout;
use jobdeck_core::{Error, result::Summary};
use jobdeck_workbench::protocol::Summarize;
use leptos::prelude::*;

use super::model::{ResultModel, TaskKind};
use crate::ui::kit::{Button, Look, depend_on, format::count, watch};

/// A selection is summed once it has held still for this long.
const SETTLE_MS: u32 = 80;

/// Which rows of the selection are summed.
#[derive(Clone, Copy, PartialEq)]
enum Coverage {
    Loaded,
    All,
}

#[component]
pub fn SelectionFigures(model: ResultModel) -> impl IntoView {
    let area = Memo::new(move |_| model.sheet.read().area());
    // Unlike its area, a selection of whole columns stays the same while rows come.
    let selection = Memo::new(move |_| {
        let sheet = model.sheet.read();
        (sheet.area().cells() > 1).then(|| (sheet.selected_rows(), sheet.selected_paths()))
    });
    let view = model.view_changes();
    let summary = RwSignal::new(None::<Result<Summary, Error>>);
    let (coverage, timer) = (RwSignal::new(None::<Coverage>), StoredValue::new_local(None));
    watch(move || {
        depend_on(view);
        summary.set(None);
        coverage.set(None);
        let settle = move || coverage.set(Some(Coverage::Loaded));
        timer.set_value(selection.read().is_some().then(|| Timeout::new(SETTLE_MS, settle)));
    });
    watch(move || {
        let Some(load) = coverage.get().map(|coverage| coverage == Coverage::All) else { return };
        let Some((rows, columns)) = selection.get_untracked() else { return };
        let call = |task| Summarize { result: model.id(), task, rows, columns, load };
        model.ask(TaskKind::Sum, call, summary);
    });
    // A partial sum catches up whenever loading has come to rest.
    let at_rest = Memo::new(move |_| {
        model.state.with(|state| (!state.loading).then_some((state.loaded_rows, state.total_rows)))
    });
    watch(move || {
        let is_whole = matches!(&*summary.read_untracked(), Some(Ok(summary)) if summary.complete);
        let is_partial = !is_whole && coverage.get_untracked() == Some(Coverage::Loaded);
        if at_rest.read().is_some() && is_partial {
            coverage.notify();
        }
    });
    // Stopping a sum of all rows leaves that of the loaded ones.
    watch(move || {
        let was_stopped = matches!(*summary.read(), Some(Err(Error::Canceled)));
        if was_stopped && coverage.get_untracked() == Some(Coverage::All) {
            coverage.set(Some(Coverage::Loaded));
        }
    });
    let figures = move || {
        let summary: Summary = match summary.get()? {
            Ok(summary) => summary,
            Err(Error::Canceled) => return None,
            Err(error) => {
                return Some(
                    view! { <span class="truncate">{error.to_string()}</span> }.into_any(),
                );
            }
        };
        let nulls = (summary.nulls > 0).then(|| count(summary.nulls));
        let figures = [
            ("Nulls", nulls),
            (if summary.omits_totals { "Sum without totals" } else { "Sum" }, summary.sum),
            ("Min", summary.min),
            ("Max", summary.max),
            ("Average", summary.average),
        ];
        let figures = figures.into_iter().filter_map(|(name, text)| Some(figure(name, text?)));
        let load = move || coverage.set(Some(Coverage::All));
        let rest = (!summary.complete).then(|| {
            view! {
                <span class="badge warning">"loaded rows only"</span>
                <Button label="Include the rest" look=Look::Quiet on_click=load />
            }
        });
        Some((figures.collect_view(), rest).into_any())
    };
    view! {
        <div class="result-figures" role="group" aria-label="Selection" aria-live="polite">
            {move || Some(area.read().cells()).filter(|cells| *cells > 1).map(|cells| figure("Count", count(cells)))}
            {figures}
        </div>
    }
}

fn figure(name: &'static str, text: String) -> impl IntoView {
    view! { <span class="truncate" title=text.clone()>{name} " " <b>{text.clone()}</b> " "</span> }
}
