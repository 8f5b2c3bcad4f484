//! Comparing a result with another. The differences take the place of its rows, as a result of
//! their own.

mod findings;
mod pairs;
mod setup;

use jobdeck_workbench::id::ResultId;
use leptos::prelude::*;

use super::{
    model::{Candidate, ResultModel},
    models::ResultModels,
};
use crate::ui::{
    kit::{Button, IconButton, Look, icons},
    state::{App, app},
};

const SIDES: [&str; 2] = ["Left", "Right"];

fn open_setup(app: App, model: ResultModel) {
    app.overlays.dialog(move |close| view! { <setup::Setup model close /> });
}

/// The button that starts a comparison.
#[component]
pub fn CompareButton(model: ResultModel) -> impl IntoView {
    let app = use_context::<App>().filter(|&app| Candidate::of(app, &model.id()).is_some());
    app.map(|app| {
        view! {
            <Button
                label="Compare"
                icon=icons::LuGitCompareArrows
                look=Look::Quiet
                title="Compare with another result"
                on_click=move || open_setup(app, model)
            />
        }
    })
}

/// What was found, beside the differences. `show_rows` draws those, and gets the way to compare again.
pub fn view(
    model: ResultModel,
    differences: ResultId,
    show_rows: fn(ResultId, Callback<()>) -> AnyView,
) -> Option<AnyView> {
    let (app, comparison) = (app(), model.comparison.get_untracked()?);
    let rows = expect_context::<ResultModels>().of(differences.clone());
    let edit = move || open_setup(app, model);
    let view = view! {
        <div class="comparison">
            <section class="side-panel" aria-label="Comparison">
                <header class="toolbar">
                    <h2 class="spacer">"Comparison"</h2>
                    <IconButton icon=icons::LuSettings2 label="Edit comparison" on_click=edit />
                    <IconButton
                        icon=icons::LuX
                        label="Close comparison"
                        on_click=move || model.show_comparison(None)
                    />
                </header>
                {findings::view(rows, comparison)}
            </section>
            {show_rows(differences, edit.into())}
        </div>
    };
    Some(view.into_any())
}
