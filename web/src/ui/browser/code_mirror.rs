//! The editor of `web/js/editor.ts`.

use jobdeck_core::engine::Dialect;
use wasm_bindgen::prelude::*;
use web_sys::Element;

type Listener = Closure<dyn Fn(Option<String>, String)>;

#[wasm_bindgen(raw_module = "./bundles/editor.js")]
extern "C" {
    type Editor;

    #[wasm_bindgen(constructor)]
    fn new(parent: &Element, label: &str, listener: &Listener) -> Editor;
    #[wasm_bindgen(method)]
    fn show(this: &Editor, id: &str, text: &str, dialect: &str);
    #[wasm_bindgen(method)]
    fn focus(this: &Editor);
    #[wasm_bindgen(method)]
    fn destroy(this: &Editor);
}

pub struct CodeMirror {
    editor: Editor,
    _listener: Listener,
}

impl CodeMirror {
    /// `listener` gets the text if the user changed it, and the selected text.
    pub fn new(
        parent: &Element,
        label: &str,
        listener: impl Fn(Option<String>, String) + 'static,
    ) -> Self {
        let listener = Closure::new(listener);
        Self { editor: Editor::new(parent, label, &listener), _listener: listener }
    }

    /// Shows the document `id`, which has its own cursor and undo history, with this text.
    pub fn show(&self, id: &str, text: &str, dialect: Dialect) {
        self.editor.show(id, text, &format!("{dialect:?}"));
    }

    pub fn focus(&self) {
        self.editor.focus();
    }
}

impl Drop for CodeMirror {
    fn drop(&mut self) {
        self.editor.destroy();
    }
}
