//! The row of editor tabs.

use jobdeck_core::protocol::EditorTab;
use leptos::{html::Div, prelude::*};
use web_sys::KeyboardEvent;

use crate::ui::{
    browser::dom,
    kit::{
        Button, Dialog, Icon, IconButton, Look, MenuButton, MenuItem, TextField, aria, icons, watch,
    },
    output::PhaseIcon,
    state::{App, Tab, Toast, app},
};

#[component]
pub fn TabStrip(focus_editor: Trigger) -> impl IntoView {
    let app = app();
    let list = NodeRef::<Div>::new();
    let ids = Memo::new(move |_| {
        app.tabs.with(|set| set.all().iter().map(|tab| tab.content.id.clone()).collect::<Vec<_>>())
    });
    let active = move || app.tabs.active_id.get_untracked();
    let add = move || {
        add_blank(app);
        focus_editor.notify();
    };
    let on_key = move |event: KeyboardEvent| match event.key().as_str() {
        "Delete" => {
            close(app, &active());
            focus_editor.notify();
        }
        "F2" => rename(app, active()),
        _ => list.get_untracked().iter().for_each(|list| dom::switch_tab(&event, list)),
    };
    view! {
        <div class="tab-strip">
            <div node_ref=list role="tablist" aria-label="Editor tabs" on:keydown=on_key>
                <For
                    each=move || ids.get()
                    key=String::clone
                    children=|id| view! { <TabButton id /> }
                />
            </div>
            <IconButton icon=icons::LuPlus label="New tab" on_click=add />
            <span class="spacer" />
            <MenuButton label="Tab actions" icon=icons::LuEllipsis icon_only=true>
                <MenuItem
                    label="Rename tab…"
                    icon=icons::LuPencil
                    hint="F2"
                    on_select=move || rename(app, active())
                />
                <MenuItem
                    label="Close tab"
                    icon=icons::LuX
                    hint="Del"
                    on_select=move || close(app, &active())
                />
            </MenuButton>
        </div>
    }
}

#[component]
fn TabButton(id: String) -> impl IntoView {
    let app = app();
    let id = StoredValue::new(id);
    let element = NodeRef::<Div>::new();
    let read = move |part: fn(&Tab) -> String| {
        app.tabs.with(|set| set.get(&id.read_value()).map(part).unwrap_or_default())
    };
    let title = Memo::new(move |_| read(|tab| tab.content.title.clone()));
    let is_preview =
        move || app.tabs.with(|set| set.get(&id.read_value()).is_some_and(|tab| tab.preview));
    let is_active = Memo::new(move |_| *app.tabs.active_id.read() == *id.read_value());
    let busy = Memo::new(move |_| {
        let job = app.tabs.with(|set| set.get(&id.read_value())?.content.job.clone())?;
        let job = app.jobs.get(&job)??;
        (!job.state().has_ended()).then(|| job.state().phase())
    });
    watch(move || {
        if let (true, Some(element)) = (is_active.get(), element.get()) {
            dom::scroll_into_row(&element);
        }
    });
    view! {
        <div
            node_ref=element
            class="editor-tab"
            class:preview=is_preview
            role="tab"
            title=title
            aria-selected=move || aria(is_active.get())
            tabindex=move || if is_active.get() { "0" } else { "-1" }
            on:click=move |_| app.tabs.activate(&id.get_value())
            on:dblclick=move |_| rename(app, id.get_value())
            on:auxclick=move |event| {
                if event.button() == 1 {
                    close(app, &id.get_value());
                }
            }
        >
            {move || match busy.get() {
                Some(phase) => view! { <PhaseIcon phase /> }.into_any(),
                None => view! { <Icon icon=icons::LuFileCode /> }.into_any(),
            }}
            <span class="truncate">{title}</span>
            // A tab may hold no other control. Its Delete key and the menu do the same.
            <span
                class="row-action"
                aria-hidden="true"
                title="Close tab"
                on:click=move |event| {
                    event.stop_propagation();
                    close(app, &id.get_value());
                }
            >
                <Icon icon=icons::LuX />
            </span>
        </div>
    }
}

fn add_blank(app: App) {
    app.tabs
        .add(EditorTab { connection: app.tabs.connection.get_untracked(), ..Default::default() });
}

fn close(app: App, id: &str) {
    if app.tabs.contents().len() == 1 {
        add_blank(app);
    }
    let Some(closed) = app.tabs.close(id).filter(|tab| !tab.sql.trim().is_empty()) else { return };
    app.overlays.toast(move |close| {
        let (text, closed) = (format!("Closed “{}”.", closed.title), closed.clone());
        let undo = move || {
            app.tabs.add(closed.clone());
            close.run(());
        };
        view! {
            <Toast text close>
                <Button label="Undo" on_click=undo />
            </Toast>
        }
    });
}

fn rename(app: App, id: String) {
    app.overlays.dialog(move |close| {
        let id = id.clone();
        let old = untrack(|| app.tabs.with(|set| Some(set.get(&id)?.content.title.clone())));
        let title = RwSignal::new(old.unwrap_or_default());
        let is_blank = Signal::derive(move || title.read().trim().is_empty());
        let save = move || {
            app.tabs.edit(&id, |tab| tab.title = title.read_untracked().trim().into());
            close.run(());
        };
        view! {
            <Dialog title="Rename tab" on_close=close on_submit=save>
                <TextField label="Name" value=title />
                <div class="actions">
                    <Button label="Rename" look=Look::Primary disabled=is_blank />
                </div>
            </Dialog>
        }
    });
}
