//! Dialogs and passing messages, which any pane may raise.

use jobdeck_core::job::Problem;
use leptos::prelude::*;

use crate::ui::{
    browser::dom,
    kit::{Alert, DialogMessages, IconButton, Notice, Tasks, icons, sleep},
};

const TOAST_MILLIS: u32 = 8000;
const MAX_TOASTS: usize = 3;

/// A view that floats above the page, until it calls the callback that it was given.
#[derive(Clone)]
struct Floating {
    /// Later ones have higher ids, in whichever layer.
    id: u32,
    /// What it is about, if it is a message.
    subject: Option<String>,
    view: ViewFn,
}

#[derive(Clone, Copy)]
struct Layer {
    views: RwSignal<Vec<Floating>>,
    last_id: StoredValue<u32>,
}

impl Layer {
    /// It takes the place of a view of the same `subject`.
    fn add(
        self,
        subject: Option<String>,
        view: Box<dyn Fn(Callback<()>) -> AnyView + Send + Sync>,
    ) {
        *self.last_id.write_value() += 1;
        let id = self.last_id.get_value();
        let close = move |()| self.views.write().retain(|other| other.id != id);
        self.views.write().retain(|other| subject.is_none() || other.subject != subject);
        let view = ViewFn::from(move || view(Callback::new(close)));
        self.views.write().push(Floating { id, subject, view });
    }

    fn keep_latest(self, count: usize) {
        let mut views = self.views.write();
        let excess = views.len().saturating_sub(count);
        views.drain(..excess);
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
        let last_id = StoredValue::new(0);
        let layer = || Layer { views: RwSignal::default(), last_id };
        Self { dialogs: layer(), toasts: layer(), alerts: layer() }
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

    /// Shows a message in the corner, in place of any other of this `subject`.
    /// `view` gets the callback that removes it.
    pub fn toast<V: IntoView + 'static>(
        self,
        subject: String,
        view: impl Fn(Callback<()>) -> V + Send + Sync + 'static,
    ) {
        self.toasts.add(Some(subject), Box::new(move |close| view(close).into_any()));
        self.toasts.keep_latest(MAX_TOASTS);
    }

    /// Takes away the message of this `subject`.
    pub fn withdraw(self, subject: &str) {
        self.toasts.views.try_update(|all| all.retain(|it| it.subject.as_deref() != Some(subject)));
    }

    /// Says something that needs no answer.
    pub fn tell(self, text: impl Into<String>) {
        let text = text.into();
        self.tell_of(text.clone(), text);
    }

    /// Like [`Self::tell`], in place of what was last said of `subject`.
    pub fn tell_of(self, subject: String, text: String) {
        self.toast(subject, move |close| view! { <Toast text=text.clone() close /> });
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
        let dialog = move |Floating { id, view, .. }| {
            provide_context(DialogMessages(ViewFn::from(move || self.messages_over(Some(id)))));
            view.run()
        };
        view! {
            {self.messages_over(None)}
            <For each=move || self.dialogs.views.get() key=|it| it.id children=dialog />
        }
    }

    /// The messages over a dialog, or over the page. Each belongs to the topmost dialog that was
    /// open when it came, since all outside a modal dialog is dimmed and out of reach.
    fn messages_over(self, dialog: Option<u32>) -> AnyView {
        let messages = move || {
            let dialogs = self.dialogs.views.read();
            let below = |message: &Floating| dialogs.iter().rfind(|it| it.id < message.id);
            let mut all = [self.alerts.views.get(), self.toasts.views.get()].concat();
            all.retain(|message| below(message).map(|it| it.id) == dialog);
            all
        };
        let show = move |message: Floating| {
            // A dialog must not be left without the focus.
            if dialog.is_some() {
                dom::restore_focus_on_cleanup();
            }
            message.view.run()
        };
        view! {
            <div class="toasts" aria-live="polite">
                <For each=messages key=|it| it.id children=show />
            </div>
        }
        .into_any()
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
