//! A result: the grid and all that explores, copies and exports them.

mod chart;
mod chooser;
mod column_list;
mod compare;
mod copy;
mod explore;
mod export;
mod figures;
mod footer;
mod format_form;
mod grid;
mod kinds;
mod menus;
mod model;
mod models;
mod open_as_sql;
mod panel;
mod pivot;
mod saved_view;
mod sign_in;
mod stored;
mod task_bar;
#[cfg(test)]
mod tests;
mod toolbar;

use jobdeck_core::Error;
use jobdeck_workbench::{id::ResultId, protocol::Event};
use leptos::prelude::*;

use self::model::{OpenState, ResultModel};
pub use self::models::ResultModels;
use super::{
    kit::{Alert, Button, Empty, Loading, icons, keyed, when},
    state::{App, ViewSlot},
};

/// The rows of the result `id`. [`ResultModels`] must be in the context.
#[component]
pub fn ResultView(
    id: ResultId,
    /// Where its sort, filters, columns and chart are kept for the next result.
    #[prop(optional_no_strip, into)]
    view_slot: Option<ViewSlot>,
    /// Offered when the engine no longer has the rows.
    #[prop(into)]
    on_rerun: Callback<()>,
) -> impl IntoView {
    let model = expect_context::<ResultModels>().of(id);
    model.view_slot.set_value(view_slot);
    match use_context::<App>().and_then(|app| app.results.take_opened(model.id().job()?)) {
        Some(opened) => untrack(|| model.take_opened(opened)),
        None => model.open(),
    }
    model.backend.subscribe(move |event| {
        if let Event::StoredResults(jobs) = event
            && model.id().job().is_some_and(|job| jobs.contains(job))
        {
            model.look_for_more_stored_rows();
        }
    });
    on_cleanup(move || _ = model.popup.try_set(None));
    let open_state = Memo::new(move |_| model.open_state.get());
    let body = move || match open_state.get() {
        OpenState::Opening => {
            view! { <div class="result-wait"><Loading text="Fetching the first rows…" /></div> }
                .into_any()
        }
        OpenState::ApplyingView => view! { <saved_view::ApplyingView model /> }.into_any(),
        OpenState::Failed(Error::SignInNeeded) => {
            view! { <sign_in::SignInToOpen model /> }.into_any()
        }
        OpenState::Failed(error) => {
            let action = footer::remedy(&error, move || model.open(), on_rerun);
            view! { <div class="result-notices"><Alert error>{action}</Alert></div> }.into_any()
        }
        OpenState::Released => view! {
            <Empty
                icon=icons::LuArchive
                title="These rows made room for newer ones"
                hint="All results share one memory limit, and the oldest go first."
            >
                <Button label="Load again" on_click=move || model.open() />
            </Empty>
        }
        .into_any(),
        OpenState::NoTable => {
            view! { <Empty icon=icons::LuCircleCheck title="This statement returns no rows" /> }
                .into_any()
        }
        OpenState::Open => view! { <RowsOrPivot model on_rerun /> }.into_any(),
    };
    let show_rows = |id, on_rerun| view! { <ResultView id on_rerun /> }.into_any();
    let differences = Memo::new(move |_| model.differences());
    view! {
        <div class="result">
            {keyed(move || differences.get(), move |key| compare::view(model, key, show_rows))}
            {move || differences.read().is_none().then(body)}
        </div>
    }
    .into_any()
}

#[component]
fn RowsOrPivot(model: ResultModel, on_rerun: Callback<()>) -> impl IntoView {
    saved_view::save_changes(model);
    let is_pivoted = Memo::new(move |_| model.pivot_input().is_some());
    let show_rows = |id, view_slot: Option<ViewSlot>, on_rerun| {
        view! { <ResultView id view_slot on_rerun /> }.into_any()
    };
    view! {
        {when(move || model.pivot.is_shown.get(), move || view! { <pivot::Settings model /> })}
        {when(move || is_pivoted.get(), move || view! { <pivot::Table model show_rows /> })}
        {when(move || !is_pivoted.get(), move || view! { <Rows model on_rerun /> })}
    }
}

#[component]
fn Rows(model: ResultModel, on_rerun: Callback<()>) -> impl IntoView {
    let is_empty =
        Memo::new(move |_| model.state.with(|state| state.rows == 0 && state.total_rows.is_some()));
    view! {
        <toolbar::Toolbar model />
        <saved_view::UnappliedNotices model />
        {when(move || model.is_charted.get(), move || view! { <chart::ChartView model /> })}
        <div class="result-main" hidden=move || model.is_charted.get()>
            <div class="result-rows">
                <grid::Grid model />
                {when(move || is_empty.get(), move || view! { <NoRows model /> })}
            </div>
            {when(move || model.panel.get().is_some(), move || view! { <panel::Panel model /> })}
        </div>
        <footer::Notices model on_rerun />
        <footer::Footer model />
        {keyed(move || model.popup.get(), move |(popup, at)| menus::popup(model, popup, at))}
    }
}

#[component]
fn NoRows(model: ResultModel) -> impl IntoView {
    move || match model.view.read().narrows() {
        true => view! {
            <Empty icon=icons::LuSearchX title="No rows match">
                <Button label="Clear filters" on_click=move || model.clear_filters() />
            </Empty>
        }
        .into_any(),
        false if matches!(model.id(), ResultId::Differences(_)) => {
            view! { <Empty icon=icons::LuEqual title="No differences to list" /> }.into_any()
        }
        false if matches!(model.id(), ResultId::Pivot(_) | ResultId::JobList(_)) => {
            view! { <Empty icon=icons::LuSigma title="There are no rows here" /> }.into_any()
        }
        false => {
            view! { <Empty icon=icons::LuTable title="The query returned no rows" /> }.into_any()
        }
    }
}
