//! The row of editor tabs.

use leptos::{html, prelude::*};
use web_sys::{DragEvent, KeyboardEvent};

use crate::ui::{
    actions::{
        sharing::open_files,
        tabs::{add, close, rename},
    },
    browser::dom,
    commands::{COPY_LINK_WITH_VALUES, *},
    kit::{Icon, IconButton, MenuButton, PhaseIcon, aria, files, icons, sleep, watch},
    state::{Tab, app},
};

#[component]
pub fn TabStrip() -> impl IntoView {
    let app = app();
    let list = NodeRef::<html::Div>::new();
    let ids = Memo::new(move |_| app.tabs.ids());
    let dragged = StoredValue::new(None);
    let on_key = move |event: KeyboardEvent| {
        let Some(list) = list.get_untracked() else { return };
        if event.key() != "Delete" {
            return dom::switch_tab(&event, &list);
        }
        event.prevent_default();
        close(app, &app.tabs.active_id.get_untracked());
        // The focus stays among the tabs, where another Delete cannot reach the text.
        app.tasks.spawn(async move {
            sleep(0).await;
            if let Some(tab) = dom::all(&list, "[aria-selected=true]").first() {
                dom::focus(tab);
            }
        });
    };
    let on_files = move |event| open_files(app, files::take(&event));
    view! {
        <div class="tab-strip">
            <div node_ref=list role="tablist" aria-label="Editor tabs" on:keydown=on_key>
                <For
                    each=move || ids.get()
                    key=String::clone
                    children=move |id| view! { <TabButton id dragged /> }
                />
            </div>
            <IconButton icon=icons::LuPlus label="New tab" repeats=true on_click=move || add(app) />
            <span class="spacer" />
            <MenuButton label="Tab actions" icon=icons::LuEllipsis icon_only=true>
                {[COPY_LINK, COPY_LINK_WITH_VALUES, SAVE_FILE, OPEN_FILE].map(Command::menu_item)}
                <hr />
                {[RENAME_TAB, MOVE_TAB_LEFT, MOVE_TAB_RIGHT, CLOSE_TAB, REOPEN_TAB]
                    .map(Command::menu_item)}
            </MenuButton>
            <input type="file"
                accept=".sql,.txt"
                multiple
                aria-label="SQL file"
                hidden
                on:change=on_files
            />
        </div>
    }
}

#[component]
fn TabButton(id: String, dragged: StoredValue<Option<String>>) -> impl IntoView {
    let app = app();
    let id = StoredValue::new(id);
    let (element, is_target) = (NodeRef::<html::Div>::new(), RwSignal::new(false));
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
    let on_drag_over = move |event: DragEvent| {
        if dragged.read_value().as_ref().is_some_and(|other| *other != *id.read_value()) {
            event.prevent_default();
            is_target.set(true);
        }
    };
    let on_drop = move |event: DragEvent| {
        if let Some(other) = dragged.get_value() {
            event.prevent_default();
            is_target.set(false);
            app.tabs.move_to(&other, &id.get_value());
        }
    };
    view! {
        <div
            node_ref=element
            class="editor-tab"
            class:preview=is_preview
            class:drop-target=is_target
            role="tab"
            draggable="true"
            on:dragstart=move |_| dragged.set_value(Some(id.get_value()))
            on:dragend=move |_| dragged.set_value(None)
            on:dragover=on_drag_over
            on:dragleave=move |_| is_target.set(false)
            on:drop=on_drop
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
