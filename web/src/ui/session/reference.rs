//! Choosing the branch, tag or commit of a versioned source.

use jobdeck_core::{
    Error, Result,
    job::{Reference, ReferenceKind, SessionState},
};
use jobdeck_workbench::protocol::ListReferences;
use leptos::prelude::*;

use crate::ui::{
    kit::{Button, Look, SelectField, Tasks, TextField, alert_for},
    state::app,
};

/// The reference that is being typed.
#[derive(Clone, Copy)]
pub struct ReferenceDraft {
    source: RwSignal<String>,
    kind: RwSignal<ReferenceKind>,
    name: RwSignal<String>,
}

impl ReferenceDraft {
    pub fn new(state: &SessionState) -> Self {
        let source = state.references.keys().next().or(state.context.first());
        Self {
            source: RwSignal::new(source.cloned().unwrap_or_default()),
            kind: RwSignal::new(ReferenceKind::Branch),
            name: RwSignal::default(),
        }
    }

    /// Adds it to `state`, if one has been typed.
    pub fn add_to(self, state: &mut SessionState) -> Result<()> {
        let source = self.source.read_untracked().trim().to_lowercase();
        let name = self.name.read_untracked().trim().to_owned();
        if !name.is_empty() && source.is_empty() {
            return Err(Error::Invalid(format!("Enter the source that {name} is in.")));
        }
        if !name.is_empty() {
            state.references.insert(source, Reference { kind: self.kind.get_untracked(), name });
        }
        Ok(())
    }
}

#[component]
pub fn ReferenceForm(connection: String, draft: ReferenceDraft) -> impl IntoView {
    let (app, tasks) = (app(), Tasks::here());
    let ReferenceDraft { source, kind, name } = draft;
    let listed = RwSignal::new(None::<Result<Vec<Reference>>>);
    let is_listing = RwSignal::new(false);

    let choose = move |reference: Reference| {
        kind.set(reference.kind);
        name.set(reference.name);
    };
    let list = move || {
        let call = ListReferences {
            connection: connection.clone(),
            source: source.read_untracked().trim().into(),
        };
        let reply = app.backend.call(call);
        is_listing.set(true);
        tasks.spawn(async move {
            listed.set(Some(reply.await));
            is_listing.set(false);
        });
    };
    let choices = move || {
        let choice = move |reference: Reference| {
            let label = format!("{} {}", reference.kind.word(), reference.name);
            view! { <Button label look=Look::Quiet on_click=move || choose(reference.clone()) /> }
        };
        let all = listed.get()?.ok()?.into_iter().map(choice).collect_view();
        Some(
            view! { <div class="reference-choices" role="group" aria-label="Branches and tags">{all}</div> },
        )
    };
    let kinds =
        Vec::from(ReferenceKind::ALL.map(|kind| (kind.word().to_owned(), kind.word().to_owned())));
    let on_kind = move |word: String| {
        kind.set(ReferenceKind::of_word(&word).unwrap_or(ReferenceKind::Branch))
    };
    view! {
        <div class="reference-form">
            <TextField label="Versioned source" value=source />
            <Button
                label="List branches and tags"
                disabled=Signal::derive(move || source.read().trim().is_empty() || is_listing.get())
                on_click=list
            />
        </div>
        {choices}
        {alert_for(move || listed.get()?.err())}
        <div class="reference-form">
            <SelectField label="Kind" options=kinds value=Signal::derive(move || kind.get().word().to_owned()) on_change=on_kind />
            <TextField label="Name or hash" value=name />
        </div>
    }
}
