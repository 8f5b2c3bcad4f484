//! A result: the grid and all that explores, copies and exports them.

mod chart;
mod chooser;
mod compare;
mod copy;
mod explore;
mod export;
mod figures;
mod footer;
mod grid;
mod kinds;
mod menus;
mod panel;
mod session;
mod sessions;
#[cfg(test)]
mod tests;
mod toolbar;
mod work;

use jobdeck_core::Error;
use jobdeck_workbench::id::ResultId;
use leptos::prelude::*;

use self::session::{Phase, Session};
pub use self::sessions::Sessions;
use super::kit::{Alert, Button, Empty, Loading, icons, keyed, when};

/// The rows of the result `id`. [`Sessions`] must be in the context.
#[component]
pub fn ResultView(
    id: ResultId,
    /// Offered when the engine no longer has the rows.
    #[prop(into)]
    on_rerun: Callback<()>,
) -> impl IntoView {
    let session = expect_context::<Sessions>().of(id);
    session.open();
    on_cleanup(move || _ = session.popup.try_set(None));
    let phase = Memo::new(move |_| session.phase.get());
    let body = move || match phase.get() {
        Phase::Opening => {
            view! { <div class="result-wait"><Loading text="Fetching the first rows…" /></div> }
                .into_any()
        }
        Phase::Failed(error) => {
            let action = remedy(&error, move || session.open(), on_rerun);
            view! { <div class="result-notices"><Alert error>{action}</Alert></div> }.into_any()
        }
        Phase::Released => view! {
            <Empty
                icon=icons::LuArchive
                title="These rows made room for newer ones"
                hint="All results share one memory limit, and the oldest go first."
            >
                <Button label="Load again" on_click=move || session.open() />
            </Empty>
        }
        .into_any(),
        Phase::NoTable => {
            view! { <Empty icon=icons::LuCircleCheck title="This statement returns no rows" /> }
                .into_any()
        }
        Phase::Open => view! { <Rows session on_rerun /> }.into_any(),
    };
    let differences = Memo::new(move |_| session.differences());
    view! {
        <div class="result">
            {keyed(move || differences.get(), move |key| compare::view(session, key))}
            {move || differences.read().is_none().then(body)}
        </div>
    }
    .into_any()
}

#[component]
fn Rows(session: Session, on_rerun: Callback<()>) -> impl IntoView {
    let is_empty = Memo::new(move |_| {
        session.state.with(|state| state.rows == 0 && state.total_rows.is_some())
    });
    view! {
        <toolbar::Toolbar session />
        {when(move || session.is_charted.get(), move || view! { <chart::ChartView session /> })}
        <div class="result-main" hidden=move || session.is_charted.get()>
            <div class="result-rows">
                <grid::Grid session />
                {when(move || is_empty.get(), move || view! { <NoRows session /> })}
            </div>
            {when(move || session.panel.get().is_some(), move || view! { <panel::Panel session /> })}
        </div>
        <footer::Notices session on_rerun />
        <footer::Footer session />
        {keyed(move || session.popup.get(), move |(popup, at)| menus::popup(session, popup, at))}
    }
}

#[component]
fn NoRows(session: Session) -> impl IntoView {
    move || match session.view.read().narrows() {
        true => view! {
            <Empty icon=icons::LuSearchX title="No rows match">
                <Button label="Clear filters" on_click=move || session.clear_filters() />
            </Empty>
        }
        .into_any(),
        false if matches!(session.id(), ResultId::Differences(_)) => {
            view! { <Empty icon=icons::LuEqual title="No differences to list" /> }.into_any()
        }
        false => {
            view! { <Empty icon=icons::LuTable title="The query returned no rows" /> }.into_any()
        }
    }
}

/// The button that gets past a failure to load rows.
fn remedy(
    error: &Error,
    retry: impl Fn() + Send + Sync + 'static,
    on_rerun: Callback<()>,
) -> AnyView {
    match error {
        Error::ResultsGone(_) => {
            view! { <Button label="Submit again" on_click=on_rerun /> }.into_any()
        }
        _ => view! { <Button label="Retry" on_click=retry /> }.into_any(),
    }
}
