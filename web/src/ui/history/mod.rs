//! The pane on the left: our history, the server's list, and the jobs under way.

mod filters;
mod list;
mod own;
mod server;
mod under_way;

use leptos::prelude::*;

use self::{own::History, server::ServerList, under_way::UnderWay};
use super::kit::{TabList, when};

#[component]
pub fn JobsPane() -> impl IntoView {
    let chosen = RwSignal::new(0);
    view! {
        <div class="pane-header">
            <TabList label="Job lists" titles=vec!["History", "Server"] chosen on_choose=move |at| chosen.set(at) />
        </div>
        {when(move || chosen.get() == 0, History)}
        {when(move || chosen.get() == 1, ServerList)}
        <UnderWay />
    }
}
