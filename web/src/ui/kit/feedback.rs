//! Errors, notices, empty states and progress.

use icondata_core::Icon as IconData;
use jobdeck_core::{Error, job::Problem};
use leptos::prelude::*;

use super::{Icon, icons};

/// A real error, with its advice. Children are buttons.
#[component]
pub fn Alert(
    /// An `Error` or a `Problem`.
    #[prop(into)]
    error: Problem,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    // Engines point at a token with a caret on the next line, which needs a fixed pitch.
    let preformatted = error.message.contains('\n');
    view! {
        <div class="notice error" role="alert">
            <Icon icon=icons::LuCircleAlert />
            <div class="notice-text">
                <p class:mono=preformatted>{error.message}</p>
                {error.advice.map(|advice| view! { <p class="muted">{advice}</p> })}
            </div>
            {children.map(|children| children())}
        </div>
    }
}

/// What kind of news a [`Notice`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Info,
    Success,
    Warning,
}

/// News that is no error. Children are buttons.
#[component]
pub fn Notice(
    #[prop(into)] text: Signal<String>,
    #[prop(optional)] tone: Tone,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let (class, icon) = match tone {
        Tone::Info => ("notice", icons::LuInfo),
        Tone::Success => ("notice success", icons::LuCircleCheck),
        Tone::Warning => ("notice warning", icons::LuTriangleAlert),
    };
    view! {
        <div class=class role="note">
            <Icon icon />
            <div class="notice-text">
                <p>{text}</p>
            </div>
            {children.map(|children| children())}
        </div>
    }
}

/// News that takes one line until it is opened, or nothing if there is none.
#[component]
pub fn Notes(notes: Vec<String>) -> impl IntoView {
    let mut notes = notes.into_iter();
    let first = notes.next()?;
    let more =
        (notes.len() > 0).then(|| view! { <small>{format!("and {} more", notes.len())}</small> });
    Some(view! {
        <div class="notice" role="note">
            <Icon icon=icons::LuInfo />
            <details class="notice-text notes">
                <summary><span>{first}</span>{more}</summary>
                {notes.map(|note| view! { <p>{note}</p> }).collect_view()}
            </details>
        </div>
    })
}

/// Fills a pane that has nothing to show. Children are buttons.
#[component]
pub fn Empty(
    icon: IconData,
    #[prop(into)] title: String,
    #[prop(optional, into)] hint: Option<String>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    view! {
        <div class="empty">
            <Icon icon />
            <strong>{title}</strong>
            {hint.map(|hint| view! { <p>{hint}</p> })}
            {children.map(|children| children())}
        </div>
    }
}

/// Fills a pane that is waiting for its content.
#[component]
pub fn Loading(#[prop(into)] text: Signal<String>) -> impl IntoView {
    view! {
        <div class="empty">
            <Icon icon=icons::LuLoaderCircle spin=true />
            <p>{text}</p>
        </div>
    }
}

/// A thin bar. `value` runs from 0 to 1, and is `None` while the end is unknown.
#[component]
pub fn Progress(
    label: &'static str,
    #[prop(optional, into)] value: Signal<Option<f32>>,
) -> impl IntoView {
    let percent = move || value.get().map(|value| (value.clamp(0.0, 1.0) * 100.0) as u32);
    view! {
        <div class="progress" role="progressbar" aria-label=label aria-valuenow=percent>
            <div style=move || percent().map(|percent| format!("width:{percent}%")) />
        </div>
    }
}

/// One line of a `<dl class="facts">`, or nothing if there is no value.
pub fn fact(name: &'static str, value: Option<String>) -> AnyView {
    value
        .map(|value| {
            view! {
                <dt>{name}</dt>
                <dd>{value}</dd>
            }
        })
        .into_any()
}

/// The [`Alert`] for `error`, while there is one.
pub fn alert_for(error: impl Fn() -> Option<Error> + Send + Sync + 'static) -> AnyView {
    let error = Signal::derive(error);
    (move || error.get().map(|error| view! { <Alert error /> })).into_any()
}
