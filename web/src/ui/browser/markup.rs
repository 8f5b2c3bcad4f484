//! Fixed markup that is drawn often. A copy costs much less than parsing it again.

use std::{cell::RefCell, collections::HashMap};

use leptos::prelude::document;
use web_sys::{DocumentFragment, Element};

thread_local! {
    static PARSED: RefCell<HashMap<&'static str, DocumentFragment>> = RefCell::default();
}

/// Makes `markup` the content of `element`.
pub fn fill(element: Element, markup: &'static str) {
    let copy = PARSED.with_borrow_mut(|parsed| {
        parsed.entry(markup).or_insert_with(|| parse(&element, markup)).clone_node_with_deep(true)
    });
    if let Ok(copy) = copy {
        element.replace_children_with_node_1(&copy);
    }
}

/// The `parent` decides whether the tags are HTML or SVG.
fn parse(parent: &Element, markup: &str) -> DocumentFragment {
    parent.set_inner_html(markup);
    let fragment = document().create_document_fragment();
    // The line breaks between the tags would become part of the surrounding text.
    while let Some(child) = parent.first_element_child() {
        _ = fragment.append_child(&child);
    }
    fragment
}
