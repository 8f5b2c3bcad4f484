//! Modal dialogs.

use leptos::{html, prelude::*};

use super::{Button, IconButton, Look, icons};
use crate::ui::browser::dom;

/// In the context, it gives a [`Dialog`] the messages that come while it is open.
#[derive(Clone)]
pub struct DialogMessages(pub ViewFn);

/// Open for as long as it is mounted. End its children with [`DialogActions`].
#[component]
pub fn Dialog(
    #[prop(into)] title: Signal<String>,
    #[prop(into)] on_close: Callback<()>,
    /// Called for Enter in a field and for a `Button` without `on_click`.
    #[prop(optional, into)]
    on_submit: Option<Callback<()>>,
    #[prop(optional)] wide: bool,
    children: Children,
) -> impl IntoView {
    let (dialog, body) = (NodeRef::<html::Dialog>::new(), NodeRef::<html::Form>::new());
    let messages = use_context::<DialogMessages>();
    dom::restore_focus_on_cleanup();
    dialog.on_load(move |dialog| {
        dom::show_modal(&dialog);
        if let Some(body) = body.get_untracked() {
            dom::focus_first(&body);
        }
    });
    view! {
        <dialog
            node_ref=dialog
            class="dialog"
            class:wide=wide
            aria-label=title
            on:close=move |_: web_sys::Event| _ = on_close.try_run(())
            // `close` comes a frame after Escape, too late for a shortcut that follows at once.
            on:cancel=move |event: web_sys::Event| {
                // A file input's `cancel` bubbles.
                if !event.bubbles() {
                    on_close.try_run(());
                }
            }
            on:keydown=|event| event.stop_propagation()
        >
            <header>
                <h2>{title}</h2>
                <IconButton icon=icons::LuX label="Close" on_click=on_close />
            </header>
            <form
                node_ref=body
                class="dialog-body"
                on:submit=move |event| {
                    event.prevent_default();
                    if let Some(on_submit) = on_submit {
                        on_submit.run(());
                    }
                }
            >
                {children()}
            </form>
            {messages.map(|messages| messages.0.run())}
        </dialog>
    }
}

/// Asks before an action that is costly or cannot be undone. Either answer closes it.
#[component]
pub fn ConfirmDialog(
    #[prop(into)] title: String,
    /// The label of the button that agrees.
    action: &'static str,
    #[prop(default = Look::Danger)] look: Look,
    #[prop(into)] on_confirm: Callback<()>,
    close: Callback<()>,
    /// What the action will do.
    children: Children,
) -> impl IntoView {
    let confirm = move || {
        close.run(());
        on_confirm.run(());
    };
    view! {
        <Dialog title on_close=close>
            {children()}
            <DialogActions close>
                <Button label=action look on_click=confirm />
            </DialogActions>
        </Dialog>
    }
}

/// The last row of a dialog: a way out, and then the buttons that are its children.
#[component]
pub fn DialogActions(
    close: Callback<()>,
    /// The action is under way, and can no longer be called off.
    #[prop(optional, into)]
    is_sent: Signal<bool>,
    children: Children,
) -> impl IntoView {
    view! {
        <div class="actions">
            <Button label="Not now" disabled=is_sent on_click=close />
            {children()}
        </div>
    }
}
