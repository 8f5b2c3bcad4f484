//! The row of editor tabs.

use leptos::{ev::WheelEvent, html, prelude::*};
use web_sys::KeyboardEvent;

use super::tab::TabButton;
use crate::ui::{
    actions::tabs::{add, close},
    browser::dom,
    commands::*,
    kit::{IconButton, Menu, MenuButton, depend_on, files, icons, keyed, restarting, sleep},
    saved_queries::open_files,
    state::{App, Tab, app},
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
    let reveal_active = move || {
        let list = list.try_get_untracked().flatten();
        if let Some(tab) = list.and_then(|list| dom::all(&list, "[aria-selected=true]").pop()) {
            dom::scroll_into_row(&tab);
        }
    };
    // The other tabs, and the room that they have, move the active one too.
    let labels = Memo::new(move |_| {
        let label = |tab: &Tab| (tab.content.title.clone(), tab.content.connection.clone());
        (
            app.tabs.active_id.get(),
            app.tabs.with(|set| set.all().iter().map(label).collect::<Vec<_>>()),
        )
    });
    restarting(move || {
        depend_on(labels);
        Some(async move {
            sleep(0).await;
            reveal_active();
        })
    });
    leptos_use_resize_observer::use_resize_observer(list, move |_, _| reveal_active());
    let on_wheel = move |event: WheelEvent| {
        if let Some(list) = list.get_untracked() {
            list.scroll_by_with_x_and_y(event.delta_y(), 0.0);
        }
    };
    let menu = RwSignal::new(None);
    let context_menu = move |anchor| {
        view! { <Menu anchor label="Tab" on_close=move || menu.set(None)>{tab_items()}</Menu> }
    };
    let on_files = move |event| open_files(app, files::take(&event));
    view! {
        <div class="tab-strip">
            <div node_ref=list role="tablist" aria-label="Editor tabs" on:keydown=on_key on:wheel=on_wheel>
                <For
                    each=move || ids.get()
                    key=String::clone
                    children=move |id| view! { <TabButton id dragged menu /> }
                />
            </div>
            <IconButton icon=icons::LuPlus label="New tab" repeats=true on_click=move || add(app) />
            <span class="spacer" />
            <MenuButton label="Editor appearance" icon=icons::LuALargeSmall icon_only=true>
                {[wrapping(app), LARGER_TEXT, SMALLER_TEXT, SHORTCUTS].map(Command::menu_item)}
            </MenuButton>
            <MenuButton label="Tab actions" icon=icons::LuEllipsis icon_only=true>
                {tab_items()}
            </MenuButton>
            {keyed(move || menu.get(), context_menu)}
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

fn tab_items() -> impl IntoView {
    let app = app();
    let pin =
        if untrack(|| app.tabs.active(|tab| tab.content.is_pinned)) { UNPIN_TAB } else { PIN_TAB };
    view! {
        {[SAVE, SAVE_AS, SHOW_VERSIONS, DOWNLOAD_FILE, OPEN_FILE, COPY_LINK, COPY_LINK_WITH_VALUES].map(Command::menu_item)}
        <hr />
        {[RENAME_TAB, DUPLICATE_TAB, pin, MOVE_TAB_LEFT, MOVE_TAB_RIGHT].map(Command::menu_item)}
        <hr />
        {[CLOSE_TAB, CLOSE_OTHER_TABS, REOPEN_TAB].map(Command::menu_item)}
    }
}

fn wrapping(app: App) -> Command {
    if app.layout.read_untracked().editor.wraps_lines { UNWRAP_LINES } else { WRAP_LINES }
}
