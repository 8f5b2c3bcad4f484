//! One search over every command, control, tab, connection, saved query and known table.

use std::sync::Arc;

use icondata_core::Icon as IconData;
use jobdeck_core::{case, connection::Color};
use jobdeck_workbench::protocol::{FindTables, ListQueries, QueryId, QueryRow, QueryRowKind};
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use super::list::{ALL, PALETTE};
use crate::ui::{
    actions::{
        navigation::open_page,
        tabs::{self, choose_connection},
    },
    browser::dom,
    kit::{Dialog, Icon, aria, color_mark, icons, restarting, sleep},
    saved_queries,
    state::{App, app},
};

/// The buttons of every pane are commands too, so no pane has to list its own.
const CONTROLS: &str = ":is(.frame, .toasts) button:enabled:not([role=grid] *, [role=tree] *, .parameter *, .cm-editor *, .palette-button)";

#[derive(Clone)]
struct Entry {
    label: String,
    icon: IconData,
    /// What kind of thing it is, which can be searched for too.
    remark: String,
    shortcut: String,
    color: Option<Color>,
    run: Arc<dyn Fn() + Send + Sync>,
}

impl Entry {
    fn new(
        label: &str,
        icon: IconData,
        remark: &str,
        run: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        Self {
            label: label.into(),
            icon,
            remark: remark.into(),
            shortcut: String::new(),
            color: None,
            run: Arc::new(run),
        }
    }
}

#[component]
pub fn PaletteButton() -> impl IntoView {
    let app = app();
    view! {
        <button type="button" class="button quiet palette-button" on:click=move |_| open(app)>
            <Icon icon=PALETTE.icon />
            {PALETTE.label}
            <kbd aria-hidden="true">{PALETTE.shortcut()}</kbd>
        </button>
    }
}

pub(super) fn open(app: App) {
    let entries = untrack(|| entries(app));
    app.overlays.dialog(move |close| view! { <Palette entries=entries.clone() close /> });
}

fn entries(app: App) -> Vec<Entry> {
    let commands = ALL.iter().filter(|it| it.label != PALETTE.label && (it.is_enabled)(app));
    let mut all: Vec<_> = commands
        .map(|it| Entry {
            shortcut: it.shortcut(),
            ..Entry::new(it.label, it.icon, "", move || it.run(app))
        })
        .collect();
    for (name, _) in dom::named_controls(CONTROLS) {
        if all.iter().all(|entry| entry.label != name) {
            all.push(Entry::new(&name.clone(), icons::LuMousePointerClick, "", move || {
                let controls = dom::named_controls(CONTROLS);
                if let Some((_, control)) = controls.iter().find(|(other, _)| *other == name) {
                    dom::focus(control);
                    control.click();
                }
            }));
        }
    }
    let titles = app.tabs.contents().into_iter().map(|tab| (tab.id, tab.title));
    all.extend(titles.map(|(id, title)| {
        Entry::new(&title, icons::LuFileCode, "Tab", move || {
            app.tabs.activate(&id);
            app.editor.focus.notify();
        })
    }));
    all.extend(app.connections.options(|_| true).into_iter().map(|(id, name)| {
        let color = app.connections.color(&id);
        let choose = move || choose_connection(app, &id);
        Entry { color, ..Entry::new(&name, icons::LuDatabase, "Use this connection", choose) }
    }));
    all
}

/// Their list may come only after the palette has opened.
fn closed_tabs(app: App) -> Vec<Entry> {
    let entry = |(id, title): (String, String)| {
        Entry::new(&title, icons::LuUndo2, "Closed tab", move || tabs::reopen(app, &id))
    };
    app.closed_tabs.titles().into_iter().map(entry).collect()
}

/// Follows the known tables that match `text`, on every connection.
fn tables(app: App, text: RwSignal<String>) -> RwSignal<Vec<Entry>> {
    let found = RwSignal::new(Vec::new());
    restarting(move || {
        found.set(Vec::new());
        let text = Some(text.get()).filter(|text| !text.trim().is_empty())?;
        let connections = untrack(|| app.connections.options(|_| true));
        Some(async move {
            for (connection, connection_name) in connections {
                let call =
                    FindTables { connection: connection.clone(), text: text.clone(), limit: 20 };
                let tables = app.backend.call(call).await.unwrap_or_default();
                found.write().extend(tables.into_iter().filter_map(|(path, _)| {
                    let (name, parents) = path.split_last()?;
                    let remark = format!("{connection_name} · {}", parents.join("."));
                    let (connection, path) = (connection.clone(), path.clone());
                    let open = move || open_page(app, connection.clone(), path.clone());
                    Some(Entry::new(name, icons::LuTable2, &remark, open))
                }));
            }
        })
    });
    found
}

/// Follows the saved queries that match `text`.
fn queries(app: App, text: RwSignal<String>) -> RwSignal<Vec<Entry>> {
    let found = RwSignal::new(Vec::new());
    restarting(move || {
        found.set(Vec::new());
        let search = Some(text.get()).filter(|text| !text.trim().is_empty())?;
        let reply =
            app.backend.call(ListQueries { search, collapsed: Vec::new(), offset: 0, limit: 50 });
        let entry = move |QueryRow { source, label, kind, .. }| {
            let QueryRowKind::Query { key, place, .. } = kind else { return None };
            let open = move || saved_queries::open(app, QueryId { source, key: key.clone() });
            Some(Entry::new(&label, icons::LuBookmark, &format!("Saved query · {place}"), open))
        };
        Some(async move {
            found.set(reply.await.unwrap_or_default().rows.into_iter().filter_map(entry).collect());
        })
    });
    found
}

/// The entries that have every word. Those that start with the text come first, the shortest first.
fn matching(entries: &[Entry], text: &str) -> Vec<Entry> {
    let text = case::fold(text.trim());
    let fits = |entry: &&Entry| {
        let words = case::fold(&format!("{} {}", entry.label, entry.remark));
        text.split_whitespace().all(|word| words.contains(word))
    };
    let starts = |entry: &Entry| case::fold(&entry.label).starts_with(&text);
    let (mut first, rest): (Vec<_>, Vec<_>) =
        entries.iter().filter(fits).cloned().partition(starts);
    if !text.is_empty() {
        first.sort_by_key(|entry| entry.label.len());
    }
    [first, rest].concat()
}

#[component]
fn Palette(entries: Vec<Entry>, close: Callback<()>) -> impl IntoView {
    let app = app();
    let (text, cursor) = (RwSignal::new(String::new()), RwSignal::new(0));
    let (queries, tables) = (queries(app, text), tables(app, text));
    let found = Memo::new_with_compare(
        move |_| {
            let entries = [&entries[..], &closed_tabs(app)].concat();
            [matching(&entries, &text.read()), queries.get(), tables.get()].concat()
        },
        |_, _| true,
    );
    let id = |index: usize| format!("palette-{index}");
    let choose = move |index: usize| {
        let Some(entry) = found.read_untracked().get(index).cloned() else { return };
        close.run(());
        // By then the focus is back where it was.
        app.tasks.spawn(async move {
            sleep(0).await;
            (entry.run)();
        });
    };
    let on_key = move |event: KeyboardEvent| {
        let (at, last) = (cursor.get_untracked(), found.read_untracked().len().saturating_sub(1));
        cursor.set(match event.key().as_str() {
            "ArrowDown" => (at + 1) % (last + 1),
            "ArrowUp" => at.checked_sub(1).unwrap_or(last),
            "PageDown" => (at + 10).min(last),
            "PageUp" => at.saturating_sub(10),
            _ => return,
        });
        event.prevent_default();
        dom::scroll_into_view(&id(cursor.get_untracked()));
    };
    let option = move |(index, Entry { label, icon, remark, shortcut, color, .. })| {
        view! {
            <div
                id=id(index)
                role="option"
                aria-selected=move || aria(cursor.get() == index)
                on:pointermove=move |_| cursor.set(index)
                on:click=move |_| choose(index)
            >
                <Icon icon />
                <span class="truncate">{label}</span>
                {color_mark(color)}
                <small class="truncate">{remark}</small>
                <kbd>{shortcut}</kbd>
            </div>
        }
    };
    let is_empty = move || found.read().is_empty();
    view! {
        <Dialog title="Commands" on_close=close on_submit=move || choose(cursor.get_untracked())>
            <div class="palette">
                <input
                    type="text"
                    role="combobox"
                    aria-label="Search commands"
                    aria-expanded=move || aria(!is_empty())
                    aria-controls="palette"
                    aria-activedescendant=move || (!is_empty()).then(|| id(cursor.get()))
                    placeholder="Search commands, tabs, queries and tables"
                    autocomplete="off"
                    spellcheck="false"
                    on:keydown=on_key
                    on:input=move |event| {
                        text.set(event_target_value(&event));
                        cursor.set(0);
                        dom::scroll_into_view(&id(0));
                    }
                />
                <div id="palette" role="listbox" aria-label="Matches" hidden=is_empty>
                    {move || found.get().into_iter().enumerate().map(option).collect_view()}
                </div>
                <p class="empty" hidden=move || !is_empty()>
                    "Nothing matches."
                </p>
            </div>
        </Dialog>
    }
}
