//! The frame: a top bar, three columns and the dividers between the panes.

mod side_lists;
mod splitter;
mod top_bar;

use leptos::prelude::*;

use self::{
    splitter::{Edge, Splitter},
    top_bar::TopBar,
};
use super::{
    actions::workspace,
    catalog::{CatalogPane, EntryPage},
    commands::listen_for_shortcuts,
    connections::{Renewals, SignInBanners},
    details::Details,
    editor::EditorPane,
    history::JobTable,
    kit::{Alert, Button, aria, when},
    output::{EndedOutOfSight, Output},
    state::app,
};

#[component]
pub fn Frame() -> impl IntoView {
    let app = app();
    listen_for_shortcuts(app);
    let is_open = move |edge: Edge| move || edge.read(app.layout).open;
    let size = move |edge: Edge| move || format!("flex-basis:{}px", edge.read(app.layout).size);
    let uncover = move |_| {
        app.layout.maybe_update(|layout| {
            let before = *layout;
            layout.uncover_editor();
            *layout != before
        })
    };
    let trouble = Memo::new(move |_| app.storage_problem.get());
    let storage_alert = move |error| {
        view! {
            <Alert error>
                <Button label="Download workspace" on_click=move || workspace::export(app) />
            </Alert>
        }
    };
    view! {
        <div class="frame">
            <TopBar />
            <div class="banners">
                {move || app.backend.failure().map(|error| view! { <Alert error /> })}
                {move || trouble.get().map(storage_alert)} <SignInBanners /> <Renewals />
            </div>
            <div class="columns">
                {when(
                    is_open(Edge::Left),
                    move || {
                        view! {
                            <aside class="pane side left" aria-label="Catalog and jobs" style=size(Edge::Left)>
                                <section
                                    class="catalog"
                                    class:open=is_open(Edge::Top)
                                    style=move || is_open(Edge::Top)().then(size(Edge::Top))
                                >
                                    <CatalogPane />
                                    {when(is_open(Edge::Top), || view! { <Splitter edge=Edge::Top /> })}
                                </section>
                                <side_lists::SideLists />
                                <Splitter edge=Edge::Left />
                            </aside>
                        }
                    },
                )} <main class="centre" on:pointerdown=uncover>
                    <EditorPane />
                    <EndedOutOfSight />
                    <section
                        class="pane output"
                        aria-label="Output"
                        aria-busy=move || aria(app.batches.is_open())
                        style=size(Edge::Bottom)
                        hidden=move || !is_open(Edge::Bottom)()
                    >
                        <Splitter edge=Edge::Bottom />
                        <EntryPage />
                        <JobTable />
                        <Output />
                    </section>
                </main>
                {when(
                    is_open(Edge::Right),
                    move || {
                        view! {
                            <aside
                                class="pane side right"
                                aria-label="Details"
                                style=size(Edge::Right)
                            >
                                <Splitter edge=Edge::Right />
                                <Details />
                            </aside>
                        }
                    },
                )}
            </div>
        </div>
    }
}
