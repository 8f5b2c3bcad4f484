//! Icons and buttons.

use icondata_core::Icon as IconData;
use leptos::prelude::*;

/// A Lucide icon. It is decoration: the text beside it carries the meaning.
#[component]
pub fn Icon(icon: IconData, #[prop(optional)] spin: bool) -> impl IntoView {
    view! {
        <svg
            class=if spin { "icon spin" } else { "icon" }
            viewBox="0 0 24 24"
            fill="none"
            stroke="currentColor"
            stroke-width="2"
            stroke-linecap="round"
            stroke-linejoin="round"
            aria-hidden="true"
            // Line breaks between the shapes would become part of the surrounding text.
            inner_html=icon.data.replace('\n', "")
        />
    }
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
    #[prop(optional, into)] on_click: Option<Callback<()>>,
) -> impl IntoView {
    view! {
        <button
            type=if on_click.is_some() { "button" } else { "submit" }
            class=look.class()
            title=title
            disabled=disabled
            on:click=move |_| on_click.into_iter().for_each(|on_click| on_click.run(()))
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
    #[prop(into)] on_click: Callback<()>,
) -> impl IntoView {
    view! {
        <button
            type="button"
            class="button quiet square"
            title=label.clone()
            aria-label=label
            aria-pressed=move || pressed.map(|pressed| aria(pressed.get()))
            disabled=disabled
            on:click=move |_| on_click.run(())
        >
            <Icon icon />
        </button>
    }
}

/// A state as ARIA spells it. A plain `bool` would drop the attribute when false.
pub fn aria(state: bool) -> &'static str {
    if state { "true" } else { "false" }
}
