//! What a search has found, and where it has not looked.

use jobdeck_workbench::protocol::UnreadTables;
use leptos::prelude::*;

use super::Browsing;
use crate::ui::kit::{Button, Look, format, when};

/// How many entries and columns match, and where the search has not looked.
#[component]
pub(super) fn Coverage(browsing: Browsing) -> impl IntoView {
    let summary = move || {
        browsing.figure(|window| {
            let matches = format::count(window.matches.into());
            let parts = [
                Some(format!("{matches} found{}", if window.busy { " so far…" } else { "" })),
                (window.unreadable > 0).then(|| format!("{} unreadable", window.unreadable)),
            ];
            parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
        })
    };
    let unsearched = move || u64::from(browsing.figure(|window| window.unsearched));
    let widen = move || {
        view! {
            <Button
                label=Signal::derive(move || format!("Search {} more", format::count(unsearched())))
                title="Also list the projects and sources that you have not opened"
                look=Look::Quiet
                on_click=move || browsing.everywhere.set(true)
            />
        }
    };
    let unread = Memo::new(move |_| browsing.figure(|window| window.unread.clone()));
    let has_unread = move || !unread.read().first.is_empty();
    view! {
        {when(has_unread, move || view! { <UnreadColumns browsing unread /> })}
        <div class="list-footer">
            <span class="truncate" role="note" aria-label="Matches" aria-live="polite">
                {summary}
            </span>
            <span class="spacer" />
            {when(move || unsearched() > 0, widen)}
        </div>
    }
}

#[component]
fn UnreadColumns(browsing: Browsing, unread: Memo<UnreadTables>) -> impl IntoView {
    let commands = browsing.commands;
    let count = move || unread.with(|unread| u64::from(unread.skipped + unread.failed));
    let names = move || {
        let first = unread.get().first;
        let rest = count() - first.len() as u64;
        let mut names: Vec<_> = first.iter().map(|path| path.join(".")).collect();
        if rest > 0 {
            names.push(format!("and {} more", format::count(rest)));
        }
        names.into_iter().map(|name| view! { <li>{name}</li> }).collect_view()
    };
    let offer = move || {
        let capabilities = commands.app.connections.capabilities(&commands.connection());
        let cost = if capabilities.has_free_columns { "a request" } else { "a query" };
        view! {
            <Button
                label=format!("Read them, with {cost} each")
                on_click=move || browsing.all_columns.set(true)
            />
        }
    };
    view! {
        <div class="catalog-unread" role="note" aria-label="Not searched">
            <details>
                <summary>
                    {move || format!("Columns of {} not searched", format::counted(count(), "table"))}
                </summary>
                <ul tabindex="0">{names}</ul>
            </details>
            {when(move || unread.read().skipped > 0, offer)}
        </div>
    }
}
