//! Menus, after the ARIA menu button pattern.

use icondata_core::Icon as IconData;
use leptos::{context::Provider, html, prelude::*};

use super::{Anchor, Icon, Look, Popover, aria, icons, keyed};
use crate::ui::browser::dom;

#[derive(Clone, Copy)]
struct CloseMenu(Callback<()>);

/// A menu of [`MenuItem`]s and `<hr/>`s, open for as long as it is mounted.
#[component]
pub fn Menu(
    anchor: Anchor,
    #[prop(into)] label: String,
    #[prop(into)] on_close: Callback<()>,
    children: Children,
) -> impl IntoView {
    let items = NodeRef::<html::Div>::new();
    let on_key = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Tab" {
            event.prevent_default();
            on_close.run(());
        } else if let Some(items) = items.get_untracked() {
            dom::rove(&event, &items, ".menu-item:enabled", ["ArrowUp", "ArrowDown"]);
        }
    };
    view! {
        <Popover anchor label on_close role="menu">
            <div node_ref=items role="none" on:keydown=on_key>
                <Provider value=CloseMenu(on_close)>{children()}</Provider>
            </div>
        </Popover>
    }
}

/// One choice of a menu. Choosing it closes the menu.
#[component]
pub fn MenuItem(
    #[prop(into)] label: String,
    #[prop(optional)] icon: Option<IconData>,
    /// A shortcut or remark at the right. It is no part of the item's name.
    #[prop(optional, into)]
    hint: Option<String>,
    /// Makes it one of a set of options.
    #[prop(optional)]
    checked: Option<bool>,
    #[prop(optional, into)] disabled: Signal<bool>,
    #[prop(into)] on_select: Callback<()>,
) -> impl IntoView {
    let close = use_context::<CloseMenu>();
    let item = NodeRef::<html::Button>::new();
    view! {
        <button
            node_ref=item
            type="button"
            class="menu-item"
            role=if checked.is_some() { "menuitemradio" } else { "menuitem" }
            aria-checked=checked.map(aria)
            aria-description=hint.clone()
            tabindex="-1"
            disabled=disabled
            on:pointermove=move |_| {
                if let Some(item) = item.get_untracked() {
                    dom::focus(&item);
                }
            }
            on:click=move |_| {
                if let Some(close) = close {
                    close.0.run(());
                }
                on_select.run(());
            }
        >
            {icon.map(|icon| view! { <Icon icon /> })}
            {label}
            {hint.clone().map(|hint| view! { <small aria-hidden="true">{hint}</small> })}
            {(checked == Some(true))
                .then(|| {
                    view! {
                        <small>
                            <Icon icon=icons::LuCheck />
                        </small>
                    }
                })}
        </button>
    }
}

/// A button that opens a menu of its children.
#[component]
pub fn MenuButton(
    label: &'static str,
    icon: IconData,
    #[prop(optional)] icon_only: bool,
    #[prop(optional, into)] disabled: Signal<bool>,
    children: ChildrenFn,
) -> impl IntoView {
    let button = NodeRef::<html::Button>::new();
    let open = RwSignal::new(None::<Anchor>);
    let show = move || open.set(button.get_untracked().map(|button| Anchor::of(&button)));
    let menu = move |anchor| {
        let children = children.clone();
        view! {
            <Menu anchor label on_close=move || open.set(None)>
                {children()}
            </Menu>
        }
    };
    view! {
        <button
            node_ref=button
            type="button"
            class=Look::Quiet.class()
            class:square=icon_only
            title=icon_only.then_some(label)
            aria-label=label
            aria-haspopup="menu"
            aria-expanded=move || aria(open.get().is_some())
            disabled=disabled
            on:click=move |_| if open.get_untracked().is_some() { open.set(None) } else { show() }
            on:keydown=move |event| {
                if event.key() == "ArrowDown" {
                    event.prevent_default();
                    show();
                }
            }
        >
            <Icon icon />
            {(!icon_only).then_some(label)}
        </button>
        {keyed(move || open.get(), menu)}
    }
}
