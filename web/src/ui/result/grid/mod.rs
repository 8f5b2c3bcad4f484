//! The grid: real DOM, with only the cells in view.
//!
//! The browser scrolls an empty extent. A sticky screen inside it stays in view, and the rows on it
//! are shifted by the sheet's own offset, so no scroll position ever shows a blank.

mod cells;
mod feed;
mod header;
mod keyboard;
mod pointer;

use gloo_timers::callback::Timeout;
use jobdeck_workbench::grid::{ROW_HEIGHT, Sheet};
use leptos::{html::Div, prelude::*};
use web_sys::{HtmlElement, WheelEvent};

pub use self::header::header_id;
use self::{
    cells::{Pool, cell_id},
    feed::Feed,
    header::{Head, Headers},
};
use super::model::ResultModel;
use crate::ui::kit::watch;

const HEADER_HEIGHT: f64 = 42.0;
/// Columns this near to the viewport are drawn, since the browser scrolls sideways ahead of us.
const DRAWN_PIXELS: f64 = 200.0;
/// How long the old frame stays up for text that is on its way. It saves a flash of blank cells.
const PATIENCE_MS: u32 = 90;

/// What is drawn around the cells. It changes in the same frame as they do.
#[derive(Clone, Default, PartialEq)]
struct Frame {
    row_count: i64,
    column_count: usize,
    active: Option<String>,
    heads: Vec<Head>,
}

#[derive(Clone, Copy)]
struct Painter {
    model: ResultModel,
    feed: Feed,
    extent: NodeRef<Div>,
    body: NodeRef<Div>,
    frame: RwSignal<Frame>,
    pool: StoredValue<Pool, LocalStorage>,
    /// The size of the extent, and the width of the row numbers.
    sizes: StoredValue<[f64; 3]>,
    /// Where the browser's scrollbars were last seen or put: left and top.
    bars: StoredValue<(f64, f64)>,
    patience: StoredValue<Option<Timeout>, LocalStorage>,
    overdue: RwSignal<bool>,
}

#[component]
pub fn Grid(model: ResultModel) -> impl IntoView {
    let painter = Painter {
        model,
        feed: Feed::new(model),
        extent: NodeRef::new(),
        body: NodeRef::new(),
        frame: RwSignal::default(),
        pool: StoredValue::new_local(Pool::default()),
        sizes: StoredValue::default(),
        bars: StoredValue::default(),
        patience: StoredValue::new_local(None),
        overdue: RwSignal::new(false),
    };
    let Painter { extent, body, frame, feed, .. } = painter;
    let (grid, height) = (NodeRef::<Div>::new(), RwSignal::new(0));
    let measure = move || {
        let Some(grid) = grid.try_get_untracked().flatten() else { return };
        let (width, rows) = (grid.client_width().into(), f64::from(grid.client_height()));
        height.set(grid.client_height());
        model.sheet.write().set_size(width, rows - HEADER_HEIGHT);
    };
    grid.on_load(move |grid| {
        model.grid.set_value(Some(grid.into()));
        measure();
        if model.grid_takes_focus.get_value() {
            model.focus_when_shown();
        }
    });
    // The model outlives this view, and would keep all its elements in memory.
    on_cleanup(move || {
        _ = model.grid.try_update_value(|old| {
            old.take_if(|old| Some(&*old) == grid.try_get_untracked().flatten().as_deref())
        })
    });
    leptos_use_resize_observer::use_resize_observer(grid, move |_, _| measure());
    watch(move || {
        if let Some(grid) = grid.get().filter(|_| height.get() > 0) {
            painter.update(&grid);
        }
    });
    let pointer = pointer::Pointer::new(model, feed);

    view! {
        <div
            node_ref=grid
            class="grid"
            role="grid"
            tabindex="0"
            aria-label="Results"
            aria-readonly="true"
            aria-multiselectable="true"
            aria-rowcount=move || frame.read().row_count
            aria-colcount=move || frame.read().column_count
            aria-activedescendant=move || frame.read().active.clone()
            on:scroll=move |event| painter.follow(&event_target(&event))
            on:wheel=move |event| wheel(model, &event)
            on:keydown=move |event| keyboard::press(model, feed, &event)
        >
            <div node_ref=extent class="grid-extent" role="none">
                <div class="grid-screen" role="none" style:height=move || format!("{}px", height.get())>
                    <Headers model pointer heads=Memo::new(move |_| frame.read().heads.clone()) />
                    <div
                        node_ref=body
                        class="grid-body"
                        role="rowgroup"
                        on:pointerdown=move |event| pointer.press_cells(&event)
                        on:contextmenu=move |event| pointer.open_cell_menu(&event)
                        on:dblclick=move |_| model.open_active_cell()
                        on:pointerover=|event| pointer::show_whole_text(&event_target(&event))
                    />
                </div>
            </div>
        </div>
    }
}

impl Painter {
    fn update(self, grid: &HtmlElement) {
        self.model.view.track();
        self.model.state.track();
        self.feed.cache.track();
        let (sheet, overdue) = (self.model.sheet.read(), self.overdue.get());
        self.feed.fetch(&sheet);
        if self.feed.supply(&sheet) {
            self.patience.set_value(None);
            *self.overdue.write_untracked() = false;
        } else if !overdue {
            let give_up = move || self.overdue.set(true);
            self.patience.write_value().get_or_insert_with(|| Timeout::new(PATIENCE_MS, give_up));
            return;
        }
        untrack(|| self.draw(grid, &sheet));
    }

    fn draw(self, grid: &HtmlElement, sheet: &Sheet) {
        let (Some(extent), Some(body)) = (self.extent.get(), self.body.get()) else { return };
        let width = sheet.gutter() + sheet.layout().left(usize::MAX);
        let sizes @ [_, height, gutter] =
            [width, HEADER_HEIGHT + sheet.scroll.spacer(), sheet.gutter()];
        if std::mem::replace(&mut *self.sizes.write_value(), sizes) != sizes {
            let style = format!("width:{width}px;height:{height}px;--gutter:{gutter}px");
            HtmlElement::style(&extent).set_css_text(&style);
        }
        // Scrolling forces a layout, which costs least before the cells change.
        let bars = (sheet.scrolled(), sheet.scroll.bar());
        let (left, top) = self.bars.get_value();
        if (bars.0 - left).abs() >= 1.0 || (bars.1 - top).abs() >= 1.0 {
            grid.scroll_to_with_x_and_y(bars.0, bars.1);
            self.bars.set_value(bars);
        }

        let (span, mut pool) = (sheet.span(DRAWN_PIXELS), self.pool.write_value());
        let shift = pool.draw(&body, sheet, &span, &self.feed.cache.read());
        // Text that falls between pixels is blurred.
        HtmlElement::style(&body).set_css_text(&format!("translate:0 {}px", shift.round()));

        let (at, size) = (sheet.selection.active(), sheet.extent());
        let active = match sheet.selection.is_on_header() || size.rows == 0 {
            true => Some(header_id(at.column)),
            false => pool.has_row(at.row).then(|| cell_id(at)),
        };
        let is_counted = self.model.state.read().total_rows.is_some();
        let frame = Frame {
            row_count: if is_counted { size.rows as i64 + 1 } else { -1 },
            column_count: size.columns + 1,
            active: active.filter(|_| span.places().any(|place| place == at.column)),
            heads: Head::all(sheet, &span, &self.model.view.read()),
        };
        if frame != *self.frame.read() {
            self.frame.set(frame);
        }
    }

    /// Takes in where the user has scrolled to. Our own scrolling comes back here too, rounded.
    fn follow(self, grid: &HtmlElement) {
        let (left, top) = (f64::from(grid.scroll_left()), f64::from(grid.scroll_top()));
        let (bars, mut sheet) = (&mut *self.bars.write_value(), self.model.sheet.write());
        if (left - bars.0).abs() >= 1.0 {
            sheet.scroll_to(left);
            bars.0 = left;
        }
        if (top - bars.1).abs() >= 1.0 {
            sheet.scroll.follow_bar(bars.1, top);
            bars.1 = top;
        }
    }
}

/// Where the scrollbar is to scale, the browser would turn one tick into thousands of rows.
fn wheel(model: ResultModel, event: &WheelEvent) {
    if event.ctrl_key() || event.shift_key() || !model.sheet.read_untracked().scroll.is_scaled() {
        return;
    }
    event.prevent_default();
    model.sheet.update(|sheet| {
        let unit = match event.delta_mode() {
            WheelEvent::DOM_DELTA_LINE => ROW_HEIGHT,
            WheelEvent::DOM_DELTA_PAGE => ROW_HEIGHT * sheet.scroll.page() as f64,
            _ => 1.0,
        };
        sheet.scroll.move_by(event.delta_y() * unit);
        sheet.scroll_to(sheet.scrolled() + event.delta_x() * unit);
    });
}
