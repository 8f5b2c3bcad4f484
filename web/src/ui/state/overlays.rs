//! Dialogs and passing messages, which any pane may raise.

use jobdeck_core::job::Problem;
use leptos::prelude::*;

use crate::ui::kit::{Alert, IconButton, Notice, Tasks, icons, sleep};

const TOAST_MILLIS: u32 = 8000;
const MAX_TOASTS: usize = 3;

/// Views that float above the page, each until it calls the callback that it was given.
#[derive(Clone, Copy)]
struct Layer {
    /// Each has an id, and perhaps the text that it says.
    views: RwSignal<Vec<(u32, Option<String>, ViewFn)>>,
    last_id: StoredValue<u32>,
}

impl Layer {
    fn new() -> Self {
        Self { views: RwSignal::default(), last_id: StoredValue::new(0) }
    }

    /// It takes the place of a view that says the same `text`.
    fn add(self, text: Option<String>, view: Box<dyn Fn(Callback<()>) -> AnyView + Send + Sync>) {
        *self.last_id.write_value() += 1;
        let id = self.last_id.get_value();
        let close = move |()| self.views.write().retain(|(other, ..)| *other != id);
        self.views.write().retain(|(_, other, _)| text.is_none() || *other != text);
        self.views.write().push((id, text, ViewFn::from(move || view(Callback::new(close)))));
    }

    fn keep_latest(self, count: usize) {
        let mut views = self.views.write();
        let excess = views.len().saturating_sub(count);
        views.drain(..excess);
    }

    fn view(self) -> impl IntoView {
        let views = move || self.views.get();
        view! { <For each=views key=|(id, ..)| *id children=|(.., view)| view.run() /> }
    }
}

#[derive(Clone, Copy)]
pub struct Overlays {
    dialogs: Layer,
    toasts: Layer,
    /// Errors, which no later toast pushes out.
    alerts: Layer,
}

impl Overlays {
    pub(super) fn new() -> Self {
        Self { dialogs: Layer::new(), toasts: Layer::new(), alerts: Layer::new() }
    }

    /// Shows a dialog. `view` gets the callback that closes it.
    pub fn dialog<V: IntoView + 'static>(
        self,
        view: impl Fn(Callback<()>) -> V + Send + Sync + 'static,
    ) {
        self.dialogs.add(None, Box::new(move |close| view(close).into_any()));
    }

    pub fn has_dialog(self) -> bool {
        !self.dialogs.views.read_untracked().is_empty()
    }

    /// Shows a message in the corner, in place of any other with this `text`.
    /// `view` gets the callback that removes it.
    pub fn toast<V: IntoView + 'static>(
        self,
        text: String,
        view: impl Fn(Callback<()>) -> V + Send + Sync + 'static,
    ) {
        self.toasts.add(Some(text), Box::new(move |close| view(close).into_any()));
        self.toasts.keep_latest(MAX_TOASTS);
    }

    /// Says something that needs no answer.
    pub fn tell(self, text: impl Into<String>) {
        let text = text.into();
        self.toast(text.clone(), move |close| view! { <Toast text=text.clone() close /> });
    }

    /// Shows an error until the user dismisses it.
    pub fn report(self, error: impl Into<Problem>) {
        let error = error.into();
        let text = error.message.clone();
        let alert = move |close: Callback<()>| {
            view! {
                <Alert error=error.clone()>
                    <IconButton icon=icons::LuX label="Dismiss" on_click=close />
                </Alert>
            }
            .into_any()
        };
        self.alerts.add(Some(text), Box::new(alert));
    }

    pub fn view(self) -> impl IntoView {
        view! {
            <div class="toasts" aria-live="polite">
                {self.alerts.view()} {self.toasts.view()}
            </div>
            {self.dialogs.view()}
        }
    }
}

/// A message that goes by itself. Children are buttons.
#[component]
pub fn Toast(
    text: String,
    close: Callback<()>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    Tasks::here().spawn(async move {
        sleep(TOAST_MILLIS).await;
        close.run(());
    });
    view! {
        <Notice text>
            {children.map(|children| children())}
            <IconButton icon=icons::LuX label="Dismiss" on_click=close />
        </Notice>
    }
}
