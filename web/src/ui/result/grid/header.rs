//! The row of column headers.

use jobdeck_core::result::View;
use jobdeck_workbench::grid::{ColumnId, Command, Sheet, Span, one_line};
use leptos::prelude::*;
use web_sys::MouseEvent;

use super::{
    cells::{Track, classes},
    pointer::Pointer,
};
use crate::ui::{
    kit::{Anchor, Icon, icons},
    result::{
        kinds,
        model::{Popup, ResultModel},
    },
};

/// What can change about a header.
#[derive(Clone, PartialEq)]
pub struct Head {
    id: ColumnId,
    track: Track,
    descending: Option<bool>,
    /// Its number among several sort keys.
    rank: Option<usize>,
    filtered: bool,
    pinned: bool,
    active: bool,
    within: bool,
}

impl Head {
    pub fn all(sheet: &Sheet, span: &Span, view: &View) -> Vec<Self> {
        let on_header = sheet.selection.is_on_header() || sheet.extent().rows == 0;
        let head = |track: Track| {
            let id = sheet.layout().shown()[track.place];
            let column = sheet.layout().column(id);
            let key = view.sort.iter().position(|key| key.column == column.path);
            Self {
                id,
                track,
                descending: key.map(|key| view.sort[key].descending),
                rank: key.filter(|_| view.sort.len() > 1).map(|key| key + 1),
                filtered: view.filters.iter().any(|filter| filter.column == column.path),
                pinned: column.pinned,
                active: on_header && sheet.selection.active().column == track.place,
                within: sheet.area().columns.contains(&track.place),
            }
        };
        Track::all(sheet, span).into_iter().map(head).collect()
    }

    fn class(&self, is_number: bool, drop: Option<(usize, usize)>) -> String {
        let drop = drop.filter(|&(_, to)| to == self.track.place);
        classes([
            ("number ", is_number),
            ("active ", self.active),
            ("within ", self.within),
            ("filtered ", self.filtered),
            ("pinned ", self.pinned),
            ("drop-before", drop.is_some_and(|(from, to)| to < from)),
            ("drop-after", drop.is_some_and(|(from, to)| to > from)),
        ])
    }
}

pub fn header_id(place: usize) -> String {
    format!("grid-header-{place}")
}

#[component]
pub fn Headers(model: ResultModel, pointer: Pointer, heads: Memo<Vec<Head>>) -> impl IntoView {
    let header = move |first: Head| {
        let head = Memo::new(move |_| {
            heads.read().iter().find(|head| head.id == first.id).unwrap_or(&first).clone()
        });
        view! { <Header model pointer head /> }
    };
    view! {
        <div class="grid-head" role="rowgroup">
            <div role="row" aria-rowindex="1">
                <div
                    class="grid-corner"
                    aria-hidden="true"
                    title="Select all"
                    on:click=move |_| model.sheet.write().apply(Command::SelectAll)
                />
                <For each=move || heads.get() key=|head| head.id children=header />
            </div>
        </div>
    }
}

#[component]
fn Header(model: ResultModel, pointer: Pointer, head: Memo<Head>) -> impl IntoView {
    let id = head.read_untracked().id;
    let column = model.column(id);
    let (kind, type_name) = (&column.column.kind, column.column.type_name.clone());
    let (is_number, icon) = (kind.is_number(), kinds::icon(kind));
    let track = move || head.read_untracked().track;
    let open_menu = move |event: MouseEvent, anchor| {
        event.prevent_default();
        event.stop_propagation();
        model.toggle(Popup::ColumnMenu(id), anchor);
    };
    let order = |descending| if descending { "descending" } else { "ascending" };
    view! {
        <div
            role="columnheader"
            id=move || header_id(head.read().track.place)
            class=move || head.read().class(is_number, pointer.drop.get())
            style:position=move || head.read().track.frozen.then_some("sticky")
            style:z-index=move || head.read().track.frozen.then_some("1")
            style:left=move || format!("{}px", head.read().track.left)
            style:width=move || format!("{}px", head.read().track.width)
            title=format!("{}\n{type_name}", column.name())
            aria-colindex=move || head.read().track.aria_index()
            aria-sort=move || head.read().descending.map_or("none", order)
            on:pointerdown=move |event| pointer.press_header(&event, track())
            on:click=move |event| pointer.click_header(&event, track())
            on:contextmenu=move |event| {
                let anchor = Anchor::at(event.client_x(), event.client_y());
                open_menu(event, anchor);
            }
        >
            <div class="grid-name">
                <span class="grid-prefix">{one_line(&column.prefix).into_owned()}</span>
                <span class="truncate">{one_line(&column.column.name).into_owned()}</span>
                <span class="grid-order" aria-hidden="true" data-rank=move || head.read().rank>
                    <Icon icon=icons::LuArrowUp />
                </span>
            </div>
            " "
            <div class="grid-type">
                <Icon icon />
                <span class="truncate">{type_name.clone()}</span>
                <span class="grid-filtered"><Icon icon=icons::LuListFilter /></span>
                <span class="grid-pinned"><Icon icon=icons::LuPin /></span>
            </div>
            // The keyboard has keys for these two, so screen readers are spared them.
            <span
                class="grid-menu"
                aria-hidden="true"
                title="Column menu"
                on:pointerdown=|event| event.stop_propagation()
                on:click=move |event| {
                    let anchor = Anchor::of(&event_target(&event));
                    open_menu(event, anchor);
                }
            >
                <Icon icon=icons::LuChevronDown />
            </span>
            <span
                class="grid-resize"
                aria-hidden="true"
                on:pointerdown=move |event| pointer.press_edge(&event, id, track())
                on:click=|event| event.stop_propagation()
                on:dblclick=move |_| model.edit_columns(|layout| layout.resize(id, None))
            />
        </div>
    }
}
