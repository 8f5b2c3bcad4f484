//! One of the editor's tabs.

use leptos::{ev::DragEvent, prelude::*};

use crate::ui::{
    actions::tabs::{close, rename},
    kit::{Anchor, Icon, PhaseIcon, aria, color_style, icons},
    state::{Tab, app},
};

#[component]
pub(super) fn TabButton(
    id: String,
    dragged: StoredValue<Option<String>>,
    /// Where the menu of the active tab is open.
    menu: RwSignal<Option<Anchor>>,
) -> impl IntoView {
    let app = app();
    let id = StoredValue::new(id);
    let is_target = RwSignal::new(false);
    let read = move |part: fn(&Tab) -> String| {
        app.tabs.with(|set| set.get(&id.read_value()).map(part).unwrap_or_default())
    };
    let title = Memo::new(move |_| read(|tab| tab.content.title.clone()));
    let is = move |holds: fn(&Tab) -> bool| {
        app.tabs.with(|set| set.get(&id.read_value()).is_some_and(holds))
    };
    let is_preview = move || is(|tab| tab.preview);
    let is_active = Memo::new(move |_| *app.tabs.active_id.read() == *id.read_value());
    let busy = Memo::new(move |_| {
        let job = app.tabs.with(|set| set.get(&id.read_value())?.content.job.clone())?;
        let job = app.jobs.get(&job)??;
        (!job.state().has_ended()).then(|| job.state().phase())
    });
    let connection = Memo::new(move |_| read(|tab| tab.content.connection.clone()));
    let connection_name = Memo::new(move |_| app.connections.label(&connection.read()));
    let differs = Memo::new(move |_| is(|tab| tab.content.differs_from_saved()));
    let is_pinned = Memo::new(move |_| is(|tab| tab.content.is_pinned));
    let is_saved_query = Memo::new(move |_| is(|tab| tab.content.query.is_some()));
    let in_transaction = Memo::new(move |_| is(|tab| tab.content.state.transaction.is_some()));
    let description = move || {
        let remarks = [
            (differs, "unsaved changes"),
            (is_pinned, "pinned"),
            (in_transaction, "in a transaction"),
        ];
        let remarks =
            remarks.into_iter().filter(|(holds, _)| holds.get()).flat_map(|(_, it)| [", ", it]);
        format!("On {}{}", connection_name.get(), remarks.collect::<String>())
    };
    let icon = move || match busy.get() {
        Some(phase) => view! { <PhaseIcon phase /> }.into_any(),
        None if in_transaction.get() => view! { <Icon icon=icons::LuLockOpen /> }.into_any(),
        None if is_pinned.get() => view! { <Icon icon=icons::LuPin /> }.into_any(),
        None if is_saved_query.get() => view! { <Icon icon=icons::LuBookmark /> }.into_any(),
        None => view! { <Icon icon=icons::LuFileCode /> }.into_any(),
    };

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
            class="editor-tab"
            class:preview=is_preview
            class:drop-target=is_target
            class:differs=differs
            class:pinned=is_pinned
            style=move || color_style(app.connections.color(&connection.read()))
            role="tab"
            draggable="true"
            on:dragstart=move |_| dragged.set_value(Some(id.get_value()))
            on:dragend=move |_| dragged.set_value(None)
            on:dragover=on_drag_over
            on:dragleave=move |_| is_target.set(false)
            on:drop=on_drop
            title=move || format!("{}\n{}", title.get(), description())
            aria-description=description
            aria-selected=move || aria(is_active.get())
            tabindex=move || if is_active.get() { "0" } else { "-1" }
            on:click=move |event| {
                app.tabs.activate(&id.get_value());
                // Arrow keys click too, and must leave the focus among the tabs.
                if event.detail() == 1 {
                    app.editor.focus.notify();
                }
            }
            on:contextmenu=move |event| {
                event.prevent_default();
                app.tabs.activate(&id.get_value());
                menu.set(Some(Anchor::at(event.client_x(), event.client_y())));
            }
            on:dblclick=move |_| rename(app, id.get_value())
            on:auxclick=move |event| {
                if event.button() == 1 {
                    close(app, &id.get_value());
                }
            }
        >
            {icon}
            <span class="truncate">{title}</span>
            <span class="tab-connection truncate" data-name=connection_name aria-hidden="true" />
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
