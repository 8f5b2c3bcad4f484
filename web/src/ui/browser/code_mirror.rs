//! The editor of `web/js/editor.ts`. Its offsets are those of `sql::editor_offset`.

use std::ops::Range;

use futures::{FutureExt, future::LocalBoxFuture};
use jobdeck_core::{
    Error, Result,
    sql::{self, Dialect},
};
use jobdeck_workbench::protocol::Completions;
use js_sys::{JsString, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;
use web_sys::Element;

type Listener = Closure<dyn Fn(Option<JsString>, usize, usize)>;
type Asker = Closure<dyn Fn(String, usize) -> Promise>;

#[wasm_bindgen(raw_module = "./bundles/editor.js")]
extern "C" {
    type Editor;

    #[wasm_bindgen(constructor)]
    fn new(parent: &Element, label: &str, listener: &Listener, advisor: &Asker) -> Editor;
    #[wasm_bindgen(method)]
    fn show(
        this: &Editor,
        id: &str,
        text: &str,
        dialect: &str,
        keywords: &str,
        types: &str,
        is_undoable: bool,
    );
    #[wasm_bindgen(method, js_name = setAppearance)]
    fn set_appearance(this: &Editor, wraps_lines: bool, font_size: u8);
    #[wasm_bindgen(method)]
    fn replace(this: &Editor, text: &str, from: usize, to: usize);
    #[wasm_bindgen(method, js_name = moveTo)]
    fn move_to(this: &Editor, at: usize);
    #[wasm_bindgen(method)]
    fn underline(this: &Editor, from: usize, to: usize, title: &str);
    #[wasm_bindgen(method)]
    fn flash(this: &Editor, from: usize, to: usize);
    #[wasm_bindgen(method)]
    fn command(this: &Editor, name: &str);
    #[wasm_bindgen(method)]
    fn focus(this: &Editor);
    #[wasm_bindgen(method)]
    fn destroy(this: &Editor);

    #[wasm_bindgen(catch, js_name = formatSql)]
    async fn format_sql(sql: &str, dialect: &str) -> Result<JsValue, JsValue>;
}

#[wasm_bindgen]
extern "C" {
    type TextEncoder;
    #[wasm_bindgen(constructor)]
    fn new() -> TextEncoder;
    #[wasm_bindgen(method, js_name = encodeInto)]
    fn encode_into(this: &TextEncoder, text: &JsString, bytes: &mut [u8]) -> Encoded;

    type Encoded;
    #[wasm_bindgen(method, getter)]
    fn written(this: &Encoded) -> usize;
}

/// wasm-bindgen's own conversion copies a character at a time, which would slow every key.
fn long_text(text: &JsString) -> String {
    const MOST_BYTES_PER_UNIT: usize = 3;
    let mut bytes = vec![0; text.length() as usize * MOST_BYTES_PER_UNIT];
    let length = TextEncoder::new().encode_into(text, &mut bytes).written();
    str::from_utf8(&bytes[..length]).expect("TextEncoder writes only valid UTF-8").into()
}

/// Why the editor wants to know about a place.
#[derive(Clone, Copy, PartialEq)]
pub enum Question {
    Typing,
    Asked,
    Hover,
}

pub type Advice = LocalBoxFuture<'static, Option<Completions>>;

pub struct CodeMirror {
    editor: Editor,
    _closures: (Listener, Asker),
}

impl CodeMirror {
    /// `listener` gets the text if the user changed it, and the selection.
    pub fn new(
        parent: &Element,
        label: &str,
        listener: impl Fn(Option<String>, Range<usize>) + 'static,
        advisor: impl Fn(Question, usize) -> Advice + 'static,
    ) -> Self {
        let listener = Listener::new(move |text: Option<JsString>, from, to| {
            listener(text.as_ref().map(long_text), from..to);
        });
        let asker = Asker::new(move |question: String, at| {
            let question = match question.as_str() {
                "hover" => Question::Hover,
                "asked" => Question::Asked,
                _ => Question::Typing,
            };
            let json = |found| Ok(serde_json::to_string(&found).unwrap_or_default().into());
            future_to_promise(advisor(question, at).map(json))
        });
        Self { editor: Editor::new(parent, label, &listener, &asker), _closures: (listener, asker) }
    }

    /// Shows the document `id`, which has its own cursor and undo history, with this text.
    pub fn show(&self, id: &str, text: &str, dialect: Dialect, is_undoable: bool) {
        let sql::Words { keywords, types, .. } = sql::words(dialect);
        self.editor.show(
            id,
            text,
            &format!("{dialect:?}"),
            &keywords.join(" "),
            &types.join(" "),
            is_undoable,
        );
    }

    pub fn set_appearance(&self, wraps_lines: bool, font_size: u8) {
        self.editor.set_appearance(wraps_lines, font_size);
    }

    /// Changes the text as the user might, so that it can be undone.
    pub fn replace(&self, text: &str, selection: Range<usize>) {
        self.editor.replace(text, selection.start, selection.end);
    }

    pub fn move_to(&self, at: usize) {
        self.editor.move_to(at);
    }

    /// Marks an error, in place of the last. An empty range marks none.
    pub fn underline(&self, range: Range<usize>, message: &str) {
        self.editor.underline(range.start, range.end, message);
    }

    /// Shows for a moment what is being submitted.
    pub fn flash(&self, range: Range<usize>) {
        self.editor.flash(range.start, range.end);
    }

    /// Does one of the `commands` of `editor.ts`.
    pub fn command(&self, name: &str) {
        self.editor.command(name);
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

/// What the formatter makes of `sql`, unchecked. `None` if it cannot parse it.
pub async fn format(sql: &str, dialect: Dialect) -> Result<Option<String>> {
    let missing = "The formatter could not be loaded. Check your network and reload the page.";
    let formatted = format_sql(sql, &format!("{dialect:?}")).await;
    formatted.map(|text| text.as_string()).map_err(|_| Error::Stopped(missing.into()))
}
