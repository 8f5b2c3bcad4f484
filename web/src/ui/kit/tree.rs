//! A tree that draws only the rows in view, after the ARIA tree pattern.

use leptos::{ev::KeyboardEvent, html::Div, prelude::*};

use super::Anchor;
use crate::ui::browser::{dom, random_id};

/// `catalog.css` has the same figure.
const ROW_HEIGHT: u32 = 24;
/// Rows are asked for in steps of this many, so that most scrolling needs no call.
const STEP: u32 = 32;

/// Where a [`Tree`] is scrolled to, and which row has the cursor.
#[derive(Clone, Copy)]
pub struct TreeState {
    pub element: NodeRef<Div>,
    pub cursor: RwSignal<u32>,
    /// The first row to have at hand, and how many.
    pub stretch: Memo<(u32, u32)>,
    /// The row whose menu is open, and where.
    pub menu: RwSignal<Option<(u32, Anchor)>>,
    scroll: RwSignal<u32>,
    height: RwSignal<u32>,
    id: StoredValue<String>,
}

/// What the keys need to know of a row.
#[derive(Clone, Copy)]
pub struct TreeNode {
    /// `None` if nothing can be under it.
    pub is_open: Option<bool>,
    pub parent: Option<u32>,
}

impl Default for TreeState {
    fn default() -> Self {
        let (scroll, height) = (RwSignal::new(0), RwSignal::new(0));
        let stretch = Memo::new(move |_| {
            let offset = (scroll.get() / ROW_HEIGHT / STEP).saturating_sub(1) * STEP;
            (offset, (height.get() / ROW_HEIGHT / STEP + 4) * STEP)
        });
        Self {
            element: NodeRef::new(),
            cursor: RwSignal::new(0),
            stretch,
            menu: RwSignal::new(None),
            scroll,
            height,
            id: StoredValue::new(random_id()),
        }
    }
}

impl TreeState {
    /// The `id` that a row must have.
    pub fn row_id(self, index: u32) -> String {
        format!("{}-{index}", self.id.read_value())
    }

    /// The `style` that puts a row in its place.
    pub fn row_style(index: u32, level: u32) -> String {
        format!("top:{}px;padding-left:{}px", index * ROW_HEIGHT, level.max(1) * 12 - 6)
    }

    /// Puts the cursor on a row, and scrolls as little as shows it.
    pub fn go_to(self, index: u32) {
        self.cursor.set(index);
        let top = index * ROW_HEIGHT;
        let lowest = (top + ROW_HEIGHT).saturating_sub(self.height.get_untracked());
        if let Some(tree) = self.element.get_untracked() {
            tree.set_scroll_top(self.scroll.get_untracked().max(lowest).min(top) as i32);
        }
        self.measure();
    }

    /// Opens a row's menu where the pointer is.
    pub fn open_menu(self, index: u32, event: &web_sys::MouseEvent) {
        event.prevent_default();
        event.stop_propagation();
        self.cursor.set(index);
        self.menu.set(Some((index, Anchor::at(event.client_x(), event.client_y()))));
    }

    fn measure(self) {
        if let Some(tree) = self.element.try_get_untracked().flatten() {
            self.scroll.set(tree.scroll_top().max(0) as u32);
            self.height.set(tree.client_height().max(0) as u32);
        }
    }
}

#[component]
pub fn Tree(
    label: &'static str,
    state: TreeState,
    total: Memo<u32>,
    /// Gives a row, unless it has yet to load.
    node: Callback<u32, Option<TreeNode>>,
    /// Draws a `treeitem`, with the class `cursor` while it has that.
    row: Callback<u32, AnyView>,
    /// Does what a click on a row does.
    on_activate: Callback<u32>,
    /// Opens or closes a row, unless a click does that.
    #[prop(optional)]
    on_toggle: Option<Callback<u32>>,
) -> impl IntoView {
    let TreeState { element, cursor, scroll, height, menu, .. } = state;
    leptos_use_resize_observer::use_resize_observer(element, move |_, _| state.measure());
    let in_view = Memo::new(move |_| {
        let end = ((scroll.get() + height.get()) / ROW_HEIGHT + 3).min(total.get());
        (scroll.get() / ROW_HEIGHT).saturating_sub(2).min(end)..end
    });
    let on_key = move |event: KeyboardEvent| {
        let last = total.get().saturating_sub(1);
        let (at, page) = (cursor.get().min(last), height.get() / ROW_HEIGHT);
        let next = match (event.key().as_str(), node.run(at)) {
            _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return,
            ("ArrowUp", _) => at.saturating_sub(1),
            ("ArrowDown", _) => at + 1,
            ("PageUp", _) => at.saturating_sub(page),
            ("PageDown", _) => at + page,
            ("Home", _) => 0,
            ("End", _) => last,
            ("ArrowRight", Some(TreeNode { is_open: Some(true), .. })) => at + 1,
            ("ArrowRight", Some(TreeNode { is_open: None, .. })) => at,
            ("ArrowLeft", Some(node)) if node.is_open != Some(true) => node.parent.unwrap_or(at),
            ("ArrowLeft" | "ArrowRight", _) => {
                on_toggle.unwrap_or(on_activate).run(at);
                at
            }
            ("Enter" | " ", _) => {
                on_activate.run(at);
                at
            }
            (key, _) if key == "ContextMenu" || key == "F10" && event.shift_key() => {
                let row = element.get().and_then(|tree| dom::all(&tree, ".cursor").pop());
                menu.set(row.map(|row| (at, Anchor::of(&row))));
                at
            }
            _ => return,
        };
        event.prevent_default();
        state.go_to(next.min(last));
    };
    let has_rows = move || total.get() > 0;
    view! {
        <div
            node_ref=element
            class="catalog-tree"
            role=move || has_rows().then_some("tree")
            tabindex=move || has_rows().then_some("0")
            aria-label=move || has_rows().then_some(label)
            aria-activedescendant=move || {
                in_view.read().contains(&cursor.get()).then(|| state.row_id(cursor.get()))
            }
            on:scroll=move |_| state.measure()
            on:keydown=on_key
        >
            <div role="none" style:height=move || format!("{}px", total.get() * ROW_HEIGHT)>
                <For each=move || in_view.get() key=|index| *index children=move |index| row.run(index) />
            </div>
        </div>
    }
}
