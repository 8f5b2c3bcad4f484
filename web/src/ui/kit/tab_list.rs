//! A few tabs that switch between the views of one pane.

use leptos::{html::Div, prelude::*};

use super::aria;
use crate::ui::browser::dom;

#[component]
pub fn TabList(
    label: &'static str,
    #[prop(into)] titles: Signal<Vec<&'static str>>,
    /// A position among the titles.
    #[prop(into)]
    chosen: Signal<usize>,
    #[prop(into)] on_choose: Callback<(usize,)>,
) -> impl IntoView {
    let list = NodeRef::<Div>::new();
    let tab = move |(at, title)| {
        view! {
            <button
                type="button"
                role="tab"
                aria-selected=move || aria(chosen.get() == at)
                tabindex=move || if chosen.get() == at { "0" } else { "-1" }
                on:click=move |_| on_choose.run((at,))
            >
                {title}
            </button>
        }
    };
    view! {
        <div
            node_ref=list
            class="tab-list"
            role="tablist"
            aria-label=label
            hidden=move || titles.read().is_empty()
            on:keydown=move |event| {
                if let Some(list) = list.get() {
                    dom::switch_tab(&event, &list);
                }
            }
        >
            {move || titles.get().into_iter().enumerate().map(tab).collect_view()}
        </div>
    }
}
