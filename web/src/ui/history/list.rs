//! A list of jobs that draws only the rows in view.

use std::ops::Range;

use jobdeck_core::{connection::Color, job::JobSummary};
use leptos::{html::Div, prelude::*};
use web_sys::KeyboardEvent;

use crate::ui::{
    browser::random_id,
    kit::{Icon, PhaseIcon, aria, color_mark, format, icons, phase_word, watch},
};

/// `jobs.css` has the same figure.
const ROW_HEIGHT: f64 = 48.0;
/// Browsers cut off taller elements, so a longer list scrolls to scale.
const TALLEST: f64 = 8_000_000.0;

#[derive(Clone, PartialEq)]
pub struct Row {
    /// No other row has it, unless it is empty.
    pub id: String,
    pub summary: JobSummary,
    /// Its connection, or who ran it.
    pub origin: String,
    pub color: Option<Color>,
    /// The active tab shows it.
    pub shown: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum RowKey {
    Job(String),
    Index(u32),
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Geometry {
    rows: u32,
    viewport: f64,
}

impl Geometry {
    fn full_height(self) -> f64 {
        f64::from(self.rows) * ROW_HEIGHT
    }

    fn scale(self) -> f64 {
        ((self.full_height() - self.viewport) / (TALLEST - self.viewport)).max(1.0)
    }

    fn visible(self, scroll: f64) -> Range<u32> {
        let top = scroll * self.scale();
        let end = ((top + self.viewport) / ROW_HEIGHT) as u32 + 3;
        ((top / ROW_HEIGHT) as u32).saturating_sub(2).min(self.rows)..end.min(self.rows)
    }

    fn top_of(self, row: u32, scroll: f64) -> f64 {
        f64::from(row) * ROW_HEIGHT - scroll * (self.scale() - 1.0)
    }

    /// The nearest scroll position at which `row` is whole.
    fn reveal(self, row: u32, scroll: f64) -> f64 {
        let top = f64::from(row) * ROW_HEIGHT;
        scroll.max((top + ROW_HEIGHT - self.viewport) / self.scale()).min(top / self.scale())
    }
}

#[component]
pub fn JobList(
    label: &'static str,
    #[prop(into)] total: Signal<u32>,
    /// Gives a row, unless it has yet to load.
    row: Callback<u32, Option<Row>>,
    /// Follows the rows in view.
    #[prop(default = RwSignal::new(0..0))]
    visible: RwSignal<Range<u32>>,
    on_open: Callback<u32>,
    #[prop(optional)] on_delete: Option<Callback<u32>>,
) -> impl IntoView {
    let list = NodeRef::<Div>::new();
    let id = StoredValue::new(random_id());
    let row_id = move |index: u32| format!("{}-{index}", id.read_value());
    let (scroll, viewport, cursor) = (RwSignal::new(0.0), RwSignal::new(0.0), RwSignal::new(0_u32));
    let geometry = move || Geometry { rows: total.get(), viewport: viewport.get() };
    let measure = move || {
        if let Some(list) = list.try_get_untracked().flatten() {
            scroll.set(list.scroll_top().into());
            viewport.set(list.client_height().into());
        }
    };
    leptos_use_resize_observer::use_resize_observer(list, move |_, _| measure());
    let in_view = Memo::new(move |_| geometry().visible(scroll.get()));
    watch(move || visible.set(in_view.get()));

    let on_key = move |event: KeyboardEvent| {
        let (last, page) = (total.get().saturating_sub(1), (viewport.get() / ROW_HEIGHT) as u32);
        let at = cursor.get().min(last);
        let next = match event.key().as_str() {
            "ArrowUp" => at.saturating_sub(1),
            "ArrowDown" => at + 1,
            "PageUp" => at.saturating_sub(page),
            "PageDown" => at + page,
            "Home" => 0,
            "End" => last,
            "Enter" if !event.ctrl_key() && !event.meta_key() => {
                event.prevent_default();
                return on_open.run(at);
            }
            "Delete" if !event.repeat() => {
                event.prevent_default();
                if let Some(on_delete) = on_delete {
                    on_delete.run(at);
                }
                return;
            }
            _ => return,
        };
        event.prevent_default();
        cursor.set(next.min(last));
        if let Some(list) = list.get() {
            list.set_scroll_top(geometry().reveal(cursor.get(), scroll.get()) as i32);
            measure();
        }
    };
    // An element stays with its job, so that a new job at the top redraws no other.
    let keys = Memo::new(move |_| {
        let key = |index| match row.run(index) {
            Some(Row { id, .. }) if !id.is_empty() => RowKey::Job(id),
            _ => RowKey::Index(index),
        };
        in_view.get().map(|index| (key(index), index)).collect::<Vec<_>>()
    });
    let option = move |(key, first_index): (RowKey, u32)| {
        let index = Memo::new(move |_| {
            keys.read().iter().find(|(other, _)| *other == key).map_or(first_index, |found| found.1)
        });
        let row = Memo::new(move |_| row.run(index.get()));
        let delete = move |event: web_sys::MouseEvent| {
            event.stop_propagation();
            if let Some(on_delete) = on_delete {
                on_delete.run(index.get());
            }
        };
        view! {
            <div
                id=move || row_id(index.get())
                class="job-row"
                class:cursor=move || cursor.get() == index.get()
                role="option"
                aria-selected=move || aria(row.read().as_ref().is_some_and(|row| row.shown))
                aria-posinset=move || index.get() + 1
                aria-setsize=total
                style=move || format!("top:{}px", geometry().top_of(index.get(), scroll.get()))
                on:click=move |_| {
                    cursor.set(index.get());
                    on_open.run(index.get());
                }
            >
                {move || row.get().map(row_content)}
                // An option may hold no other control. The Delete key does the same.
                {on_delete
                    .map(|_| {
                        view! {
                            <span
                                class="row-action"
                                aria-hidden="true"
                                title="Delete from history"
                                on:click=delete
                            >
                                <Icon icon=icons::LuTrash2 />
                            </span>
                        }
                    })}
            </div>
        }
    };
    view! {
        <div
            node_ref=list
            class="job-list"
            role="listbox"
            tabindex="0"
            aria-label=label
            aria-activedescendant=move || {
                in_view.read().contains(&cursor.get()).then(|| row_id(cursor.get()))
            }
            on:scroll=move |_| measure()
            on:keydown=on_key
        >
            <div
                role="none"
                style=move || format!("height:{}px", geometry().full_height().min(TALLEST))
            >
                <For each=move || keys.get() key=|(key, _)| key.clone() children=option />
            </div>
        </div>
    }
}

fn row_content(Row { summary, origin, color, .. }: Row) -> impl IntoView {
    let figures = [
        Some(origin).filter(|origin| !origin.is_empty()),
        summary.duration.map(format::duration),
        summary.bytes_billed.map(|bytes| format!("{} billed", format::bytes(bytes))),
        summary.rows.map(|rows| format::counted(rows, "row")),
    ];
    let figures = figures.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    view! {
        <PhaseIcon phase=summary.phase />
        <span class="visually-hidden">{phase_word(summary.phase)}</span>
        <code class="truncate" title=summary.title.clone()>
            {summary.title.clone()}
        </code>
        <small class="truncate" title=figures.clone()>
            {color_mark(color)}
            {figures.clone()}
        </small>
        <time title=summary
            .submitted_at
            .map(format::moment)>{summary.submitted_at.map(format::short_moment)}</time>
    }
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn the_last_row_is_reachable_however_long_the_list() {
        for rows in [20, 100_000, 5_000_000] {
            let list = Geometry { rows, viewport: 480.0 };
            let bottom = list.full_height().min(TALLEST);
            let scroll = list.reveal(rows - 1, 0.0);
            assert!((scroll + 480.0 - bottom).abs() < 0.01, "{rows}");
            assert!((list.top_of(rows - 1, scroll) + ROW_HEIGHT - bottom).abs() < 0.01, "{rows}");
            assert_eq!(list.visible(scroll).end, rows);
            assert!(list.visible(scroll).len() < 16);
        }
    }
}
