//! A cell's whole value. Parts of a tree and stretches of long text are fetched as they are opened,
//! so the size of the cell does not matter.

use futures::FutureExt;
use jobdeck_core::{
    Error,
    result::{Entry, Node},
};
use jobdeck_workbench::protocol::{CopyNode, Inspect, InspectRaw};
use leptos::{attr::custom::custom_attribute, html, prelude::*};
use web_sys::KeyboardEvent;

use super::Target;
use crate::ui::{
    browser::dom,
    kit::{Alert, Button, Icon, IconButton, Tasks, aria, format::count, icons, when},
    result::{kinds, model::ResultModel},
};

/// A node and what has been fetched of it.
#[derive(Clone, Copy)]
struct Branch {
    model: ResultModel,
    tasks: Tasks,
    target: Target,
    path: StoredValue<Vec<u32>>,
    /// Whether it is the cell's own text, with no tree made of it.
    is_raw: bool,
    entry: RwSignal<Option<Entry>>,
    /// Each stretch of children or text, with its offset.
    parts: RwSignal<Vec<(u32, Node)>>,
    /// Where the next stretch starts, unless it is on its way or there is none.
    next: RwSignal<Option<u32>>,
    error: RwSignal<Option<Error>>,
}

impl Branch {
    fn new(model: ResultModel, target: Target, path: Vec<u32>) -> Self {
        Self {
            model,
            tasks: Tasks::here(),
            target,
            path: StoredValue::new(path),
            is_raw: false,
            entry: RwSignal::default(),
            parts: RwSignal::default(),
            next: RwSignal::new(Some(0)),
            error: RwSignal::default(),
        }
    }

    fn fetch(self) {
        let Some(offset) = self.next.write().take() else { return };
        let (model, Target { row, column, .. }) = (self.model, self.target);
        let (column, node) = (model.column(column).path, self.path.get_value());
        let result = model.id();
        let reply = match self.is_raw {
            true => model.backend.call(InspectRaw { result, row, column, offset }).boxed_local(),
            false => {
                model.backend.call(Inspect { result, row, column, node, offset }).boxed_local()
            }
        };
        self.tasks.spawn(async move {
            let reply = reply.await;
            self.error.set(reply.as_ref().err().cloned());
            self.next.set(reply.as_ref().map_or(Some(offset), |node| node.next));
            if let Ok(node) = reply {
                self.entry.set(Some(node.entry.clone()));
                self.parts.write().push((offset, node));
            }
        });
    }

    fn copy(self) {
        let (model, Target { row, column, .. }) = (self.model, self.target);
        let (column, node) = (model.column(column).path, self.path.get_value());
        let reply = model.backend.call(CopyNode { result: model.id(), row, column, node });
        model.tasks.spawn(async move { model.put(reply.await, "the value") });
    }

    /// Its children or its text, as far as they have come.
    fn content(self) -> AnyView {
        let depth = self.path.read_value().len();
        let part = move |index: usize| {
            let (offset, node) = self.parts.read_untracked()[index].clone();
            if node.children.is_empty() {
                let role = (depth > 0).then_some("treeitem");
                let level = custom_attribute("aria-level", role.map(|_| depth + 1));
                return view! { <pre {..level} role=role style=indent(depth)>{node.text}</pre> }
                    .into_any();
            }
            let line = |(position, entry)| {
                let path = [self.path.get_value(), vec![position]].concat();
                line(Self::new(self.model, self.target, path), entry)
            };
            (offset..).zip(node.children).map(line).collect_view().into_any()
        };
        let has_more = move || self.next.get().is_some() && !self.parts.read().is_empty();
        let more = move || {
            view! {
                <button
                    type="button"
                    class="result-link"
                    role=self.entry.read_untracked().as_ref().filter(|entry| depth > 0 || entry.children > 0).map(|_| "treeitem")
                    style=indent(depth)
                    on:click=move |_| self.fetch()
                >
                    "Show more"
                </button>
            }
        };
        let failure = move |error| view! { <Alert error><Button label="Retry" on_click=move || self.fetch() /></Alert> };
        view! {
            <For each=move || 0..self.parts.read().len() key=|&index| index children=part />
            {when(has_more, more)}
            {move || self.error.get().map(failure)}
        }
        .into_any()
    }
}

fn indent(depth: usize) -> (&'static str, String) {
    ("--depth", depth.to_string())
}

#[component]
pub fn Value(model: ResultModel, target: Target, is_raw: RwSignal<bool>) -> impl IntoView {
    let root = Branch::new(model, target, Vec::new());
    root.fetch();
    let raw = move || {
        let raw = Branch { is_raw: true, ..Branch::new(model, target, Vec::new()) };
        raw.fetch();
        view! { <div class="inspector-value">{raw.content()}</div> }
    };
    let column = model.column(target.column);
    let is_tree = move || root.entry.read().as_ref().is_some_and(|entry| entry.children > 0);
    // NULL and empty text have no text to show.
    let blank = move || {
        let preview = root.entry.get()?.preview;
        preview
            .as_ref()
            .is_none_or(String::is_empty)
            .then(|| kinds::value(preview.as_deref(), false))
    };
    let tree = NodeRef::<html::Div>::new();
    let rove = move |event| {
        let Some(tree) = tree.get() else { return };
        dom::rove(&event, &tree, "[role=treeitem]:not(pre)", ["ArrowUp", "ArrowDown"]);
    };
    view! {
        <div class="inspector-body" role="tabpanel" aria-label="Value">
            <div class="inspector-title">
                <Icon icon=kinds::icon(&column.column.kind) />
                <strong class="truncate">{column.name()}</strong>
                <IconButton icon=icons::LuCode label="Raw text" pressed=is_raw on_click=move || is_raw.update(|it| *it = !*it) />
                <IconButton icon=icons::LuCopy label="Copy value" on_click=move || root.copy() />
            </div>
            <small class="inspector-type mono">{column.column.type_name}</small>
            {blank}
            {when(move || is_raw.get(), raw)}
            <div
                node_ref=tree
                class="inspector-value"
                hidden=is_raw
                role=move || is_tree().then_some("tree")
                aria-label=move || is_tree().then_some("Parts of the value")
                on:keydown=rove
            >
                {root.content()}
            </div>
        </div>
    }
}

fn line(branch: Branch, entry: Entry) -> AnyView {
    let Entry { label, type_name, preview, cut, children } = entry;
    let (opens, depth) = (children > 0 || cut, branch.path.read_value().len());
    let (open, item) = (RwSignal::new(false), NodeRef::<html::Div>::new());
    let set_open = move |wanted: bool| {
        open.set(wanted && opens);
        if open.get() && branch.parts.read().is_empty() {
            branch.fetch();
        }
    };
    let on_key = move |event: KeyboardEvent| {
        match event.key().as_str() {
            "ArrowRight" => set_open(true),
            "ArrowLeft" if open.get() => set_open(false),
            "ArrowLeft" => {
                if let Some(item) = item.get() {
                    focus_parent(&item, depth);
                }
            }
            "Enter" | " " => set_open(!open.get()),
            "c" if event.ctrl_key() || event.meta_key() => branch.copy(),
            _ => return,
        }
        event.prevent_default();
    };
    view! {
        <div
            node_ref=item
            role="treeitem"
            tabindex=if *branch.path.read_value() == [0] { "0" } else { "-1" }
            {..custom_attribute("aria-level", depth)}
            aria-expanded=move || opens.then(|| aria(open.get()))
            class:branch=children != 0
            title=type_name
            style=indent(depth - 1)
            on:click=move |_| set_open(!open.get())
            on:keydown=on_key
        >
            <Icon icon=icons::LuChevronRight />
            <span class="inspector-key">{label}</span>
            " "
            {kinds::value(preview.as_deref(), cut)}
            " "
            <small>{(children > 0).then(|| count(children.into()))}</small>
            <span
                class="inspector-copy"
                aria-hidden="true"
                title="Copy"
                on:click=move |event| {
                    event.stop_propagation();
                    branch.copy();
                }
            >
                <Icon icon=icons::LuCopy />
            </span>
        </div>
        {opens.then(|| when(move || open.get(), move || branch.content()))}
    }
    .into_any()
}

fn focus_parent(item: &web_sys::Element, depth: usize) {
    let level = (depth - 1).to_string();
    let earlier = std::iter::successors(item.previous_element_sibling(), |item| {
        item.previous_element_sibling()
    });
    let parent =
        earlier.into_iter().find(|item| item.get_attribute("aria-level").as_ref() == Some(&level));
    if let Some(parent) = parent {
        dom::focus(wasm_bindgen::JsCast::unchecked_ref(&parent));
    }
}
