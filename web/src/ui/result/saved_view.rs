//! What the user sees of a tab's saved view: the wait for it, what is not applied, and its reset.

use jobdeck_core::result::View;
use jobdeck_workbench::grid::{Misfit, SavedFilter, one_line};
use leptos::prelude::*;

use super::{
    explore::describe, model::ResultModel, open_as_sql::OpenAsSqlButton, sign_in::SignInToLoad,
    stored::StoredNotice, task_bar::TaskBar,
};
use crate::ui::{
    kit::{Button, Loading, Look, Notice, Tone, depend_on, icons, keyed, watch},
    state::App,
};

/// Saves changes of the columns, the chart and the pivot. A sort or filter is saved once it is
/// applied.
pub fn save_changes(model: ResultModel) {
    let edits = Memo::new(move |_| model.sheet.read().edits());
    watch(move || {
        depend_on(edits);
        model.chart.track();
        model.is_charted.track();
        model.pivot.spec.track();
        model.pivot.is_shown.track();
        model.save_view();
    });
}

#[component]
pub fn ApplyingView(model: ResultModel) -> impl IntoView {
    view! {
        <div class="result-wait result-applying">
            <Loading text="Applying this tab’s filters and sort…" />
            {keyed(move || model.view_task(), move |task| view! { <TaskBar model task /> })}
        </div>
        <div class="result-notices">
            <StoredNotice model />
            <SignInToLoad model />
        </div>
    }
}

#[component]
pub fn ResetViewButton(model: ResultModel) -> impl IntoView {
    let disabled =
        Memo::new(move |_| model.saved_view().is_empty() && !model.wanted.read().changes_rows());
    let app = use_context::<App>();
    let subject = model.id().to_string();
    // Undo acts on this result, so it goes when another takes its place.
    on_cleanup(move || {
        if let Some(app) = app {
            app.overlays.withdraw(&subject);
        }
    });
    let reset = move || {
        let before = untrack(|| model.saved_view());
        model.reset_view();
        if let Some(app) = app {
            let undo = move || model.bring_back_view(before.clone());
            app.offer_undo(model.id().to_string(), "The view is reset.".into(), undo);
        }
    };
    view! {
        <Button
            icon=icons::LuListRestart
            label="Reset view"
            look=Look::Quiet
            title="Reset view: clear this tab’s filters, sort, columns, formats, chart and pivot"
            disabled
            on_click=reset
        />
    }
}

/// Tells of every saved filter that the rows on screen have not been through.
#[component]
pub fn UnappliedNotices(model: ResultModel) -> impl IntoView {
    let saved = Memo::new(move |_| model.saved_view());
    let misfits = Memo::new(move |_| saved.read().misfits(model.sheet.read_untracked().layout()));
    let misfit_notice = move |(filter, misfit): (SavedFilter, Misfit)| {
        let column = &filter.column;
        let cause = match misfit {
            Misfit::NoColumn => format!("this result has no column {column}"),
            Misfit::OtherType => format!("{column} has another type now"),
            Misfit::OtherZone => "it was written in another time zone".into(),
        };
        let condition = describe(&filter.test, filter.negated);
        let text = format!("The filter “{column} {condition}” is not applied: {cause}.");
        view! {
            <Notice tone=Tone::Warning text=one_line(&text).into_owned()>
                <Button label="Remove filter" on_click=move || model.remove_saved_filter(&filter) />
            </Notice>
        }
    };

    // A restore was stopped or failed, or another browser tab has changed the view.
    let pending = Memo::new(move |last: Option<&Option<View>>| {
        let (saved, applied) = (saved.read(), model.view.get());
        if model.view_task().is_some() {
            return last.cloned().flatten();
        }
        let view = model.fitting_view(&saved);
        (view != applied).then_some(view)
    });
    let pending_notice = move |view: View| {
        let text =
            match (view.narrows() || model.view.read_untracked().narrows(), view.sort.is_empty()) {
                _ if model.was_view_changed_elsewhere() => {
                    "This tab’s view was changed in another browser tab."
                }
                (true, true) => "This tab’s filters are not applied to these rows.",
                (true, false) => "This tab’s filters and sort are not applied to these rows.",
                (false, _) => "This tab’s sort is not applied to these rows.",
            };
        view! {
            <Notice tone=Tone::Warning text>
                <Button label="Apply now" on_click=move || model.apply_saved_view() />
                <OpenAsSqlButton model view />
            </Notice>
        }
    };
    view! {
        <div class="result-notices above" aria-live="polite">
            {move || pending.get().map(pending_notice)}
            {move || misfits.get().into_iter().map(misfit_notice).collect_view()}
        </div>
    }
}
