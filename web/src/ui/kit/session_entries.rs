//! A session's state as a list.

use jobdeck_core::job::SessionState;
use jobdeck_workbench::editor::{SessionEntry, SessionPart, session_entries};
use leptos::prelude::*;

use super::{IconButton, icons, when};

/// Nothing is drawn for the default state. With `on_remove`, each entry can be taken out.
#[component]
pub fn SessionEntries(
    #[prop(into)] state: Signal<SessionState>,
    #[prop(optional)] on_remove: Option<Callback<SessionPart>>,
) -> impl IntoView {
    let entries = Memo::new(move |_| session_entries(&state.read()));
    let entry = move |SessionEntry { part, label, value }| {
        let name = format!("Take out {label} {value}");
        let remove = on_remove.map(|on_remove| {
            view! { <IconButton icon=icons::LuX label=name on_click=move || on_remove.run(part.clone()) /> }
        });
        view! {
            <li>
                <span class="muted truncate" title=label.clone()>{label.clone()}</span>
                <code class="truncate" title=value.clone()>{value.clone()}</code>
                {remove}
            </li>
        }
    };
    when(
        move || !entries.read().is_empty(),
        move || {
            view! {
                <ul class="session-entries" aria-label="Runs under">
                    {move || entries.get().into_iter().map(entry).collect_view()}
                </ul>
            }
        },
    )
}
