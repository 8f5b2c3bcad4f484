//! A CodeMirror editor as a component.

use jobdeck_core::engine::Dialect;
use leptos::{html::Div, prelude::*};

use crate::ui::{browser::code_mirror::CodeMirror, kit::watch};

/// What an editor shows.
#[derive(Clone, Default, PartialEq)]
pub struct Document {
    /// Each id has its own cursor and undo history.
    pub id: String,
    pub text: String,
    pub dialect: Dialect,
}

#[component]
pub fn SqlEditor(
    label: &'static str,
    #[prop(into)] document: Signal<Document>,
    /// Gets the document as the user has changed it.
    on_edit: Callback<Document>,
    /// Follows the selected text.
    #[prop(optional)]
    selection: Option<RwSignal<String>>,
    /// The editor takes the focus when it appears, and whenever this is notified.
    #[prop(optional)]
    focus: Option<Trigger>,
) -> impl IntoView {
    let host = NodeRef::<Div>::new();
    let editor = StoredValue::new_local(None::<CodeMirror>);
    let shown = StoredValue::new(None::<Document>);
    let listener = move |text: Option<String>, selected: String| {
        if let (Some(text), Some(before)) = (text, shown.get_value()) {
            let edited = Document { text, ..before };
            shown.set_value(Some(edited.clone()));
            on_edit.run(edited);
        }
        if let Some(selection) = selection.filter(|old| *old.read_untracked() != selected) {
            selection.set(selected);
        }
    };
    watch(move || {
        let (Some(host), document) = (host.get(), document.get()) else { return };
        editor.write_value().get_or_insert_with(|| CodeMirror::new(&host, label, listener));
        // What the user typed comes back here, and must not be written over their cursor.
        if shown.read_value().as_ref() != Some(&document) {
            let Document { id, text, dialect } = &document;
            editor.read_value().iter().for_each(|editor| editor.show(id, text, *dialect));
            shown.set_value(Some(document));
        }
    });
    if let Some(focus) = focus {
        watch(move || {
            focus.track();
            host.track();
            queue_microtask(move || {
                _ = editor.try_with_value(|e| e.as_ref().map(CodeMirror::focus))
            });
        });
    }
    view! { <div node_ref=host class="sql-editor" /> }
}
