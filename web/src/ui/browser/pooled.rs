//! Elements that are written to directly, where a signal for each would be too slow.

use leptos::prelude::document;
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, Node};

/// A `div` that leaves the page when it is dropped.
pub struct Pooled {
    element: HtmlElement,
    text: Option<(Node, String)>,
}

impl Pooled {
    pub fn new(role: &str) -> Self {
        let element = document().create_element("div").expect("div is a valid tag name");
        let pooled = Self { element: element.unchecked_into(), text: None };
        pooled.set("role", Some(role));
        pooled
    }

    pub fn node(&self) -> &Node {
        &self.element
    }

    /// Sets an attribute, or with `None` removes it.
    pub fn set(&self, name: &str, value: Option<&str>) {
        _ = match value {
            Some(value) => self.element.set_attribute(name, value),
            None => self.element.remove_attribute(name),
        };
    }

    /// Unlike the `style` attribute, this needs no leave from a content security policy.
    pub fn set_style(&self, style: &str) {
        self.element.style().set_css_text(style);
    }

    /// Changes its one text node, if the text is new.
    pub fn set_text(&mut self, text: &str) {
        let (node, shown) = self.text.get_or_insert_with(|| {
            let node = document().create_text_node("").into();
            _ = self.element.append_child(&node);
            (node, String::new())
        });
        if shown != text {
            node.set_node_value(Some(text));
            text.clone_into(shown);
        }
    }

    /// Moves it into `parent`, before one of its children or else last.
    pub fn insert(&self, parent: &Node, before: Option<&Node>) {
        _ = parent.insert_before(&self.element, before);
    }

    /// Adds an invisible child to insert others beside.
    pub fn append_marker(&self) -> Node {
        let marker = document().create_comment("").into();
        _ = self.element.append_child(&marker);
        marker
    }
}

/// The width of a character in the grid's font. Measuring forces a layout, so it is done once.
pub fn character_width() -> f64 {
    thread_local!(static WIDTH: f64 = measure_character());
    WIDTH.with(|width| *width)
}

fn measure_character() -> f64 {
    const SAMPLE: usize = 100;
    let mut probe = Pooled::new("none");
    probe.set("class", Some("grid"));
    probe.set_style("position:fixed;contain:none;visibility:hidden");
    probe.set_text(&"0".repeat(SAMPLE));
    if let Some(body) = document().body() {
        probe.insert(&body, None);
    }
    probe.element.get_bounding_client_rect().width() / SAMPLE as f64
}

impl Drop for Pooled {
    fn drop(&mut self) {
        self.element.remove();
    }
}
