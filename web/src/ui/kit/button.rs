//! Icons and buttons.

use icondata_core::Icon as IconData;
use leptos::{html, prelude::*};

use crate::ui::browser::dom;

/// A Lucide icon. It is decoration: the text beside it carries the meaning.
#[component]
pub fn Icon(icon: IconData, #[prop(optional)] spin: bool) -> impl IntoView {
    let class = if spin { "icon spin" } else { "icon" };
    // Line breaks between the shapes would become part of the surrounding text.
    let shapes = icon.data.replace('\n', "");
    // Not an `InertElement`: to find one, tachys 0.2 clones all that it has cached before it.
    view! { <svg class=class viewBox="0 0 24 24" aria-hidden="true" inner_html=shapes /> }
}

/// How much attention a button asks for.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Look {
    #[default]
    Plain,
    Primary,
    Quiet,
    Danger,
}

impl Look {
    pub(super) fn class(self) -> &'static str {
        match self {
            Self::Plain => "button",
            Self::Primary => "button primary",
            Self::Quiet => "button quiet",
            Self::Danger => "button danger",
        }
    }
}

/// A button with a label. Without `on_click` it submits its form.
#[component]
pub fn Button(
    #[prop(into)] label: Signal<String>,
    #[prop(optional)] icon: Option<IconData>,
    #[prop(optional)] look: Look,
    #[prop(optional, into)] title: Option<String>,
    #[prop(optional, into)] disabled: Signal<bool>,
    /// Every click of a quick series counts. Only for what is harmless to do again.
    #[prop(optional)]
    repeats: bool,
    #[prop(optional, into)] on_click: Option<Callback<()>>,
) -> impl IntoView {
    let button = NodeRef::new();
    view! {
        <button
            node_ref=button
            type=if on_click.is_some() { "button" } else { "submit" }
            class=look.class()
            class:repeats=repeats
            title=title
            disabled=move || is_out_of_reach(button, disabled)
            aria-disabled=move || disabled.get().then_some("true")
            on:click=move |event| press(&event, disabled, on_click)
        >
            {icon.map(|icon| view! { <Icon icon /> })}
            {label}
        </button>
    }
}

/// A button that shows only an icon. `label` is its name and its tooltip.
#[component]
pub fn IconButton(
    icon: IconData,
    #[prop(into)] label: String,
    #[prop(optional, into)] disabled: Signal<bool>,
    /// Makes it a toggle.
    #[prop(optional, into)]
    pressed: Option<Signal<bool>>,
    /// Every click of a quick series counts. Only for what is harmless to do again.
    #[prop(optional)]
    repeats: bool,
    #[prop(into)] on_click: Callback<()>,
) -> impl IntoView {
    let button = NodeRef::new();
    view! {
        <button
            node_ref=button
            type="button"
            class="button quiet square"
            class:repeats=repeats
            title=label.clone()
            aria-label=label
            aria-pressed=move || pressed.map(|pressed| aria(pressed.get()))
            disabled=move || is_out_of_reach(button, disabled)
            aria-disabled=move || disabled.get().then_some("true")
            on:click=move |event| press(&event, disabled, Some(on_click))
        >
            <Icon icon />
        </button>
    }
}

/// A browser takes the focus from a disabled button, so the one that has it only acts disabled.
fn is_out_of_reach(button: NodeRef<html::Button>, disabled: Signal<bool>) -> bool {
    disabled.get() && !button.get_untracked().is_some_and(|button| dom::has_focus(&button))
}

fn press(event: &web_sys::Event, disabled: Signal<bool>, on_click: Option<Callback<()>>) {
    if disabled.get_untracked() {
        event.prevent_default();
    } else if let Some(on_click) = on_click {
        on_click.run(());
    }
}

/// A state as ARIA spells it. A plain `bool` would drop the attribute when false.
pub fn aria(state: bool) -> &'static str {
    if state { "true" } else { "false" }
}
