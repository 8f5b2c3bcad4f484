//! Pivoting a result. The pivot takes the place of its rows, as a result of its own.

mod settings;

use jobdeck_core::{Error, result::ColumnPath};
use jobdeck_workbench::{
    id::ResultId,
    protocol::{MakePivot, PivotCell, ReleaseResult},
};
use leptos::{context::Provider, prelude::*};

pub use self::settings::Settings;
use super::{
    ResultModels, menus,
    model::{ResultModel, TaskKind},
    saved_view::UnappliedNotices,
    sign_in::SignInToLoad,
    task_bar::TaskBar,
};
use crate::ui::{
    kit::{watch, *},
    state::ViewSlot,
};

/// Draws a result, given where its view is kept and the way to make it again.
type ShowRows = fn(ResultId, Option<ViewSlot>, Callback<()>) -> AnyView;

/// The result that is pivoted, for the toolbars of those that are made of it.
#[derive(Clone, Copy)]
struct Source(ResultModel);

/// The result that `model` is made of, or else itself.
pub fn source_of(model: ResultModel) -> ResultModel {
    use_context::<Source>().map_or(model, |source| source.0)
}

#[component]
pub fn PivotButton(model: ResultModel) -> impl IntoView {
    let source = source_of(model);
    view! {
        <button
            type="button"
            class="button quiet"
            title="Group and total the rows in view"
            aria-label="Pivot"
            aria-pressed=move || aria(source.pivot.is_shown.get())
            on:click=move |_| source.toggle_pivot()
        >
            <Icon icon=icons::LuSigma />
            "Pivot"
        </button>
    }
}

/// The pivot's table, or the rows behind one of its cells.
#[component]
pub fn Table(model: ResultModel, show_rows: ShowRows) -> impl IntoView {
    let input = Memo::new(move |_| model.pivot_input());
    let current = Memo::new(move |_| {
        let (made_of, made) = model.pivot.table.get()?;
        (Some(made_of) == input.get()).then_some(made.table)
    });
    let task = RwSignal::new(None::<u32>);
    let failure = RwSignal::new(None::<Error>);
    let attempt = Trigger::new();
    watch(move || {
        attempt.track();
        let Some(input) = input.get().filter(|_| current.read().is_none()) else { return };
        failure.set(None);
        let is_wanted = StoredValue::new(());
        let spec = input.spec.clone();
        let call = |task| MakePivot { result: model.id(), task, spec };
        let started = model.start(TaskKind::Pivot, call, move |reply| match reply {
            Ok(made) if is_wanted.is_disposed() => {
                model.backend.send(ReleaseResult { result: made.table })
            }
            Ok(made) => model.set_pivot_table(Some((input, made))),
            Err(_) if is_wanted.is_disposed() => {}
            Err(error) => failure.set(Some(error)),
        });
        task.set(Some(started));
        on_cleanup(move || model.stop(started));
    });

    let again = Callback::new(move |()| model.set_pivot_table(None));
    let shown = Memo::new(move |_| {
        let table = current.get()?;
        Some(model.pivot.cell.get().map_or(table, |cell| cell.rows))
    });
    let rows = move |id: ResultId| {
        let cell = model.pivot.cell.get_untracked();
        let slot = model.view_slot.get_value().filter(|_| cell.is_none());
        prepare(model, &id, cell.is_none());
        view! {
            {cell.map(|cell| view! { <CellBar model cell /> })}
            <Provider value=Source(model)>
                {show_rows(id, slot.map(|slot| ViewSlot { is_pivot: true, ..slot }), again)}
            </Provider>
        }
    };
    let wait = move || match failure.get() {
        None => view! {
            <div class="result-wait result-applying">
                <Loading text="Grouping the rows…" />
                {keyed(move || task.get(), move |task| view! { <TaskBar model task /> })}
            </div>
        }
        .into_any(),
        Some(Error::Canceled) => view! {
            <Empty icon=icons::LuSigma title="The pivot was stopped">
                <Button label="Try again" on_click=move || attempt.notify() />
            </Empty>
        }
        .into_any(),
        Some(error) => {
            let retry = (!matches!(error, Error::Invalid(_)))
                .then(|| view! { <Button label="Retry" on_click=move || attempt.notify() /> });
            view! { <div class="pivot-failure"><Alert error>{retry}</Alert></div> }.into_any()
        }
    };
    view! {
        <div class="result-notices above">
            <SignInToLoad model />
            {move || model.error.get().map(|error| view! {
                <Alert error><IconButton icon=icons::LuX label="Dismiss" on_click=move || model.error.set(None) /></Alert>
            })}
        </div>
        <UnappliedNotices model />
        {keyed(move || shown.get(), rows)}
        {when(move || shown.read().is_none(), move || wait)}
        {keyed(move || model.popup.get(), move |(popup, at)| menus::popup(model, popup, at))}
    }
}

/// Tells a result that is made of `source` what it needs to know before it opens.
fn prepare(source: ResultModel, id: &ResultId, is_table: bool) {
    let derived = expect_context::<ResultModels>().of(id.clone());
    let own_format = |path: &ColumnPath| source.own_format(path);
    let formats = match source.pivot.table.get_untracked().filter(|_| is_table) {
        Some((input, made)) => (0..made.columns)
            .filter_map(|at| Some((ColumnPath::top(at), input.spec.format_at(at, own_format)?)))
            .collect(),
        None => {
            let formatted = source.sheet.read_untracked().layout().formats();
            formatted.into_iter().collect()
        }
    };
    derived.inherit_formats(formats);
    derived.inherited_zone.set_value(Some(untrack(|| source.zone())));
    if std::mem::take(&mut *source.pivot.takes_focus.write_value()) {
        derived.focus_when_shown();
    }
    derived.pivot_of.set_value(is_table.then_some(source));
}

/// Says whose rows are shown, and leads back.
#[component]
fn CellBar(model: ResultModel, cell: PivotCell) -> impl IntoView {
    let text = match &cell.conditions[..] {
        [] => "All rows behind the total".into(),
        conditions => format!("The rows where {}", conditions.join(" and ")),
    };
    let back = move || {
        model.pivot.takes_focus.set_value(true);
        model.set_pivot_cell(None);
    };
    view! {
        <div class="pivot-bar pivot-cell">
            <Button label="Back to the totals" icon=icons::LuArrowLeft on_click=back />
            <span class="truncate" title=text.clone()>{text.clone()}</span>
        </div>
    }
}
