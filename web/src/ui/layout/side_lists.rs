//! The lower part of the sidebar.

use leptos::prelude::*;

use crate::ui::{
    history::{History, ServerList, UnderWay},
    kit::{TabList, keyed},
    queries::QueriesPane,
    state::{SideList, app},
};

const LISTS: [SideList; 3] = [SideList::History, SideList::Server, SideList::Queries];

#[component]
pub fn SideLists() -> impl IntoView {
    let layout = app().layout;
    let shown = Memo::new(move |_| layout.read().list);
    let chosen =
        Signal::derive(move || LISTS.iter().position(|it| *it == shown.get()).unwrap_or_default());
    let on_choose = move |at: usize| layout.write().list = LISTS[at];
    let list = |shown| match shown {
        SideList::History => ().into_any(),
        SideList::Server => view! { <ServerList /> }.into_any(),
        SideList::Queries => view! { <QueriesPane /> }.into_any(),
    };
    view! {
        <div class="pane-header">
            <TabList label="Lists" titles=vec!["History", "Server", "Queries"] chosen on_choose />
        </div>
        // It stays mounted, so that its search and filters outlast a visit to another list.
        <div class="side-list" hidden=move || shown.get() != SideList::History>
            <History />
        </div>
        {keyed(move || Some(shown.get()), list)}
        <UnderWay />
    }
}
