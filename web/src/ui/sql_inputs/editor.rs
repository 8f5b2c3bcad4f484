//! A CodeMirror editor as a component.

use futures::FutureExt;
use jobdeck_core::sql::Dialect;
use jobdeck_workbench::protocol::{Complete, DescribeName, Place};
use leptos::{html::Div, prelude::*};

use crate::ui::{
    browser::code_mirror::{Advice, CodeMirror, Question},
    kit::watch,
    state::{App, EditorState, app},
};

/// What an editor shows.
#[derive(Clone, PartialEq)]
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
    /// Makes it the editor of the active tab, with completion from that tab's catalog.
    #[prop(optional)]
    main: Option<EditorState>,
    /// The editor takes the focus when it appears, and whenever this is notified.
    #[prop(optional)]
    focus: Option<Trigger>,
) -> impl IntoView {
    let host = NodeRef::<Div>::new();
    let editor = main.map_or_else(|| StoredValue::new_local(None), |main| main.code_mirror);
    let app = main.map(|_| app());
    let advisor = move |question, at| match app {
        Some(app) => advise(app, question, at),
        None => async { None }.boxed_local(),
    };
    let shown = StoredValue::new(None::<Document>);
    let listener = move |text: Option<String>, selected| {
        let before = shown.read_value().as_ref().map(|it| (it.id.clone(), it.dialect));
        if let (Some(text), Some((id, dialect))) = (text, before) {
            let edited = Document { id, text, dialect };
            shown.set_value(Some(edited.clone()));
            on_edit.run(edited);
        }
        if let Some(selection) =
            main.map(|main| main.selection).filter(|old| *old.read_untracked() != selected)
        {
            selection.set(selected);
        }
    };
    watch(move || {
        let (Some(host), document) = (host.get(), document.get()) else { return };
        editor
            .write_value()
            .get_or_insert_with(|| CodeMirror::new(&host, label, listener, advisor));
        // What the user typed comes back here, and must not be written over their cursor.
        if shown.read_value().as_ref() != Some(&document) {
            let Document { id, text, dialect } = &document;
            if let Some(editor) = &*editor.read_value() {
                let is_own =
                    |app: App| untrack(|| app.tabs.active(|tab| tab.is_last_edit_undoable));
                editor.show(id, text, *dialect, app.is_some_and(is_own));
            }
            shown.set_value(Some(document));
        }
    });
    if let Some(app) = app {
        let appearance = Memo::new(move |_| app.layout.read().editor);
        watch(move || {
            let appearance = appearance.get();
            host.track();
            queue_microtask(move || {
                app.editor
                    .act(|it| it.set_appearance(appearance.wraps_lines, appearance.font_size));
            });
        });
    }
    if let Some(focus) = focus {
        watch(move || {
            focus.track();
            host.track();
            queue_microtask(move || {
                if let Some(Some(editor)) = editor.try_read_value().as_deref() {
                    editor.focus();
                }
            });
        });
    }
    view! { <div node_ref=host class="sql-editor" /> }
}

fn advise(app: App, question: Question, at: usize) -> Advice {
    let tab = untrack(|| app.tabs.active(|tab| tab.content.clone()));
    let temporary_tables = tab.state.temporary_tables().map(String::from).collect();
    let (connection, context) = (tab.connection, tab.state.context);
    let place = Place { connection, context, temporary_tables, sql: tab.sql, at };
    let reply = match question {
        Question::Hover => app.backend.call(DescribeName { place }),
        _ => app.backend.call(Complete { place, asked: question == Question::Asked }),
    };
    reply.map(|found| found.ok().flatten()).boxed_local()
}
