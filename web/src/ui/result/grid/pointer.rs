//! Clicks and drags: selecting cells, and sorting, moving and resizing columns.

use gloo_timers::callback::Interval;
use jobdeck_workbench::grid::{ColumnId, Command, Position, Selection};
use leptos::{ev, prelude::*};
use web_sys::{Element, MouseEvent, PointerEvent};

use super::{HEADER_HEIGHT, cells::Track, feed::Feed, keyboard};
use crate::ui::{browser::dom, kit::Anchor, result::model::ResultModel};

/// A press that moves less than this is a click.
const SLACK: f64 = 5.0;
/// How often a drag that is held past an edge scrolls on.
const REPEAT_MS: u32 = 50;

#[derive(Clone, Copy)]
enum Drag {
    Cells,
    Column { from: usize, start: f64 },
    Edge { id: ColumnId, left: f64 },
}

#[derive(Clone, Copy)]
pub struct Pointer {
    model: ResultModel,
    feed: Feed,
    /// The place of the column being dragged, and where it would land.
    pub drop: RwSignal<Option<(usize, usize)>>,
    drag: StoredValue<Option<(Drag, Interval)>, LocalStorage>,
    /// Where the pointer was last, in the sheet's terms.
    point: StoredValue<(f64, f64)>,
    /// Whether the last press became a drag, so that its click means nothing.
    dragged: StoredValue<bool>,
}

impl Pointer {
    pub fn new(model: ResultModel, feed: Feed) -> Self {
        let pointer = Self {
            model,
            feed,
            drop: RwSignal::new(None),
            drag: StoredValue::new_local(None),
            point: StoredValue::default(),
            dragged: StoredValue::default(),
        };
        dom::on_window(ev::pointermove, move |event| {
            if pointer.drag.read_value().is_some() {
                pointer.locate(&event);
                pointer.follow();
            }
        });
        dom::on_window(ev::pointerup, move |_| pointer.release(true));
        dom::on_window(ev::pointercancel, move |_| pointer.release(false));
        pointer
    }

    pub fn press_cells(self, event: &PointerEvent) {
        let at = self.locate(event);
        let mut sheet = self.model.sheet.write();
        if event.button() != 0 && sheet.area().contains(at) {
            return;
        }
        if event.shift_key() {
            sheet.selection.extend_to(at);
        } else {
            sheet.selection = Selection::cell(at);
        }
        if self.point.get_value().0 < sheet.gutter() {
            sheet.selection.select_rows();
        }
        self.begin(event, Drag::Cells);
    }

    pub fn open_cell_menu(self, event: &MouseEvent) {
        event.prevent_default();
        let popup = keyboard::cell_menu(self.model, self.feed);
        self.model.popup.set(Some((popup, Anchor::at(event.client_x(), event.client_y()))));
    }

    pub fn press_header(self, event: &PointerEvent, track: Track) {
        self.locate(event);
        self.begin(event, Drag::Column { from: track.place, start: self.point.get_value().0 });
    }

    pub fn press_edge(self, event: &PointerEvent, id: ColumnId, track: Track) {
        event.stop_propagation();
        self.locate(event);
        self.begin(event, Drag::Edge { id, left: self.point.get_value().0 - track.width });
    }

    /// Sorts; with Shift after the present keys. With Control it selects the column, and with
    /// both all columns up to it.
    pub fn click_header(self, event: &MouseEvent, track: Track) {
        if self.dragged.get_value() && event.detail() > 0 {
            return;
        }
        if event.shift_key() && (event.ctrl_key() || event.meta_key()) {
            let selection = &mut self.model.sheet.write().selection;
            selection.extend_to(Position { column: track.place, ..selection.active() });
            return selection.select_columns();
        }
        self.model.sheet.write().selection = Selection::header(track.place);
        let command = match event.ctrl_key() || event.meta_key() {
            true => Command::SelectColumns,
            false => Command::Sort { add: event.shift_key() },
        };
        keyboard::carry_out(self.model, self.feed, command);
    }

    fn begin(self, event: &PointerEvent, drag: Drag) {
        self.dragged.set_value(false);
        if event.button() == 0 {
            let repeat = move || {
                if self.dragged.get_value() {
                    self.follow();
                }
            };
            self.drag.set_value(Some((drag, Interval::new(REPEAT_MS, repeat))));
        }
    }

    fn locate(self, event: &MouseEvent) -> Position {
        if let Some(grid) = self.model.grid.get_value() {
            let corner = grid.get_bounding_client_rect();
            let x = f64::from(event.client_x()) - corner.left();
            self.point.set_value((x, f64::from(event.client_y()) - corner.top() - HEADER_HEIGHT));
        }
        self.position()
    }

    fn position(self) -> Position {
        let (x, y) = self.point.get_value();
        self.model.sheet.read_untracked().position_at(x, y)
    }

    fn follow(self) {
        let Some(drag) = self.drag.read_value().as_ref().map(|(drag, _)| *drag) else { return };
        let (at, (x, _)) = (self.position(), self.point.get_value());
        let mut sheet = self.model.sheet.write();
        match drag {
            Drag::Cells if at != sheet.selection.active() => {
                let mut selection = sheet.selection;
                selection.extend_to(at);
                sheet.select(selection);
            }
            Drag::Column { from, start }
                if self.dragged.get_value() || (x - start).abs() > SLACK =>
            {
                self.drop.set(Some((from, at.column)));
                sheet.reveal(at.column);
            }
            Drag::Edge { id, left } => sheet.edit(|layout| layout.resize(id, Some(x - left))),
            _ => return,
        }
        self.dragged.set_value(true);
    }

    fn release(self, completed: bool) {
        self.drag.set_value(None);
        if let Some((from, to)) = self.drop.get_untracked() {
            self.drop.set(None);
            if completed {
                self.model.edit_columns(|layout| layout.move_to(layout.shown()[from], to));
            }
        }
    }
}

/// Gives a cell a tooltip if its text is rounded or cut off.
pub fn show_whole_text(cell: &Element) {
    let is_cut = cell.child_element_count() == 0 && cell.scroll_width() > cell.client_width();
    let rounding = cell.get_attribute("aria-description");
    _ = match rounding.or(cell.text_content().filter(|_| is_cut)) {
        Some(text) => cell.set_attribute("title", &text),
        None => cell.remove_attribute("title"),
    };
}
