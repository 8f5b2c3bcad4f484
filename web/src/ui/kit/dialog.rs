//! Modal dialogs.

use leptos::{html, prelude::*};

use super::{IconButton, icons};
use crate::ui::browser::dom;

/// Open for as long as it is mounted. End its children with `<div class="actions">`.
#[component]
pub fn Dialog(
    #[prop(into)] title: String,
    #[prop(into)] on_close: Callback<()>,
    /// Called for Enter in a field and for a `Button` without `on_click`.
    #[prop(optional, into)]
    on_submit: Option<Callback<()>>,
    #[prop(optional)] wide: bool,
    children: Children,
) -> impl IntoView {
    let (dialog, body) = (NodeRef::<html::Dialog>::new(), NodeRef::<html::Form>::new());
    dom::restore_focus_on_cleanup();
    dialog.on_load(move |dialog| {
        dom::show_modal(&dialog);
        body.get_untracked().iter().for_each(|body| dom::focus_first(body));
    });
    view! {
        <dialog
            node_ref=dialog
            class="dialog"
            class:wide=wide
            aria-label=title.clone()
            on:close=move |_: web_sys::Event| _ = on_close.try_run(())
            on:keydown=|event| event.stop_propagation()
        >
            <header>
                <h2>{title.clone()}</h2>
                <IconButton icon=icons::LuX label="Close" on_click=on_close />
            </header>
            <form
                node_ref=body
                class="dialog-body"
                on:submit=move |event| {
                    event.prevent_default();
                    on_submit.into_iter().for_each(|on_submit| on_submit.run(()));
                }
            >
                {children()}
            </form>
        </dialog>
    }
}
