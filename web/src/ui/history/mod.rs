//! The pane on the left: our history, the server's list, and the jobs under way.

mod filters;
mod list;
mod own;
mod server;
mod under_way;

use leptos::{html::Div, prelude::*};

use self::{own::History, server::ServerList, under_way::UnderWay};
use super::{
    browser::dom,
    kit::{aria, keyed},
};

type Section = (&'static str, fn() -> AnyView);

const SECTIONS: [Section; 2] =
    [("History", || History().into_any()), ("Server", || ServerList().into_any())];

#[component]
pub fn JobsPane() -> impl IntoView {
    let chosen = RwSignal::new(0);
    let list = NodeRef::<Div>::new();
    let tab = move |(index, (title, _)): (usize, Section)| {
        view! {
            <button
                type="button"
                role="tab"
                aria-selected=move || aria(chosen.get() == index)
                tabindex=move || if chosen.get() == index { "0" } else { "-1" }
                on:click=move |_| chosen.set(index)
            >
                {title}
            </button>
        }
    };
    let on_key =
        move |event| list.get_untracked().iter().for_each(|list| dom::switch_tab(&event, list));
    view! {
        <div
            node_ref=list
            class="pane-header"
            role="tablist"
            aria-label="Job lists"
            on:keydown=on_key
        >
            {SECTIONS.into_iter().enumerate().map(tab).collect_view()}
        </div>
        {keyed(move || Some(chosen.get()), |index| SECTIONS[index].1())}
        <UnderWay />
    }
}
