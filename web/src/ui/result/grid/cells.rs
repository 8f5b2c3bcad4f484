//! The pool of rows and cells. Each remembers what it shows and touches the DOM only to change it.

use jobdeck_core::result::{Cell, Tint};
use jobdeck_workbench::grid::{
    Area, End, Layout, Position, ROW_HEIGHT, Sheet, SlotPool, Span, WindowCache, needs_quotes,
    one_line,
};
use web_sys::Node;

use crate::ui::{
    browser::pooled::Pooled,
    kit::aria,
    result::kinds::{EMPTY_LABEL, NULL_LABEL},
};

/// Rows are placed within this many of their origin, since browsers draw with 32-bit floats.
const REACH: u64 = 20_000;

/// Where a column's header and cells are drawn.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Track {
    pub place: usize,
    pub left: f64,
    pub width: f64,
    /// The width of the undrawn columns just before it.
    gap: f64,
    pub frozen: bool,
}

impl Track {
    pub fn all(sheet: &Sheet, span: &Span) -> Vec<Self> {
        let track = |place| Self {
            place,
            left: sheet.gutter() + sheet.layout().left(place),
            width: sheet.layout().width(place),
            gap: match place == span.scrolling.start {
                true => sheet.layout().left(place) - sheet.layout().left(span.frozen),
                false => 0.0,
            },
            frozen: place < span.frozen,
        };
        span.places().map(track).collect()
    }

    /// The style of a cell that has `padding` blanks after its text.
    fn style(self, padding: usize) -> String {
        let Self { left, width, gap, .. } = self;
        let place = match self.frozen {
            true => format!("position:sticky;z-index:1;left:{left}px"),
            false => format!("margin-left:{gap}px"),
        };
        format!("{place};width:{width}px;padding-right:calc({padding}ch + 10px)")
    }

    /// Counts from 1, and the row numbers come first.
    pub fn aria_index(self) -> String {
        (self.place + 2).to_string()
    }
}

/// Joins the classes that apply. Each but the last ends in a blank.
pub fn classes<'a>(parts: impl IntoIterator<Item = (&'a str, bool)>) -> String {
    parts.into_iter().filter_map(|(class, applies)| applies.then_some(class)).collect()
}

/// The id of the active cell. It changes with the cell, so that screen readers follow.
pub fn cell_id(at: Position) -> String {
    format!("grid-cell-{}-{}", at.row, at.column)
}

#[derive(Default)]
pub struct Pool {
    rows: SlotPool<RowSlot>,
    origin: u64,
}

impl Pool {
    /// Draws the viewport into `body`, and tells how far down `body` must be shifted.
    pub fn draw(&mut self, body: &Node, sheet: &Sheet, span: &Span, cache: &WindowCache) -> f64 {
        let (before, mut rows) = (self.rows.range(), sheet.scroll.rows(0));
        // The count of rows in view wavers by one while scrolling; the pool's does not.
        rows.end = (rows.start + sheet.scroll.page() + 2).min(sheet.extent().rows);
        if rows.start >= before.end || rows.end <= before.start {
            // Rows keep their places through a jump, so that only their text changes.
            self.origin = self.origin.wrapping_add(rows.start).wrapping_sub(before.start);
        }
        if self.distance(rows.start).unsigned_abs() > REACH {
            self.origin = rows.start;
        }
        let first = rows.start;
        self.rows.show(rows, |spare, end| {
            let slot = spare.unwrap_or_else(RowSlot::new);
            slot.element.insert(body, body.first_child().filter(|_| end == End::Front).as_ref());
            slot
        });

        let layout = sheet.layout();
        let column = |track: Track| (track, layout.shown()[track.place]);
        let columns: Vec<_> = Track::all(sheet, span).into_iter().map(column).collect();
        let (area, active) = (sheet.area(), sheet.selection.active());
        let active = (!sheet.selection.is_on_header()).then_some(active);
        let top = self.distance(first) as f64 * ROW_HEIGHT;
        for (row, slot) in self.rows.iter_mut() {
            slot.draw(row, top + (row - first) as f64 * ROW_HEIGHT, span, &area);
            let cells = slot.frozen.iter_mut().chain(slot.scrolling.iter_mut());
            for ((_, cell), &(track, id)) in cells.zip(&columns) {
                let at = Position { row, column: track.place };
                cell.tint(cache.tint(row, id));
                cell.fill(cache.cell(row, id), layout, track);
                cell.mark(area.contains(at), active.filter(|&active| active == at));
            }
        }
        first as f64 * ROW_HEIGHT - sheet.scroll.offset() - top
    }

    pub fn has_row(&self, row: u64) -> bool {
        self.rows.range().contains(&row)
    }

    fn distance(&self, row: u64) -> i64 {
        row.wrapping_sub(self.origin) as i64
    }
}

/// Stores `new`, and tells whether that changed anything.
fn change<T: PartialEq>(old: &mut Option<T>, new: T) -> bool {
    let changed = old.as_ref() != Some(&new);
    *old = Some(new);
    changed
}

struct RowSlot {
    element: Pooled,
    number: Pooled,
    /// Marks the end of the frozen cells.
    seam: Node,
    frozen: SlotPool<CellSlot>,
    scrolling: SlotPool<CellSlot>,
    row: Option<u64>,
    top: Option<f64>,
    selected: Option<bool>,
}

impl RowSlot {
    fn new() -> Self {
        let (element, mut number) = (Pooled::new("row"), Pooled::new("rowheader"));
        number.set("aria-colindex", Some("1"));
        number.set_text("");
        number.insert(element.node(), None);
        let seam = element.append_marker();
        let (frozen, scrolling) = Default::default();
        Self { element, number, seam, frozen, scrolling, row: None, top: None, selected: None }
    }

    fn draw(&mut self, row: u64, top: f64, span: &Span, area: &Area) {
        if change(&mut self.row, row) {
            self.element.set("aria-rowindex", Some(&(row + 2).to_string()));
            self.number.set_text(&(row + 1).to_string());
        }
        if change(&mut self.top, top) {
            self.element.set_style(&format!("top:{top}px"));
        }
        if change(&mut self.selected, area.rows.contains(&row)) {
            self.number.set("class", area.rows.contains(&row).then_some("within"));
        }
        let enter = |spare: Option<CellSlot>, before: Option<Node>| {
            let slot = spare.unwrap_or_else(CellSlot::new);
            slot.element.insert(self.element.node(), before.as_ref());
            slot
        };
        self.frozen.show(0..span.frozen as u64, |spare, _| enter(spare, Some(self.seam.clone())));
        self.scrolling
            .show(span.scrolling.start as u64..span.scrolling.end as u64, |spare, end| {
                enter(spare, self.seam.next_sibling().filter(|_| end == End::Front))
            });
    }
}

struct CellSlot {
    element: Pooled,
    place: Option<usize>,
    style: Option<(Track, usize)>,
    look: Option<(&'static str, Option<&'static str>, [bool; 2])>,
    tint: Option<Tint>,
    is_rounded: bool,
    selected: Option<bool>,
    active: Option<Position>,
}

impl CellSlot {
    fn new() -> Self {
        let element = Pooled::new("gridcell");
        Self {
            element,
            place: None,
            style: None,
            look: None,
            tint: None,
            is_rounded: false,
            selected: None,
            active: None,
        }
    }

    fn fill(&mut self, cell: Cell<'_>, layout: &Layout, track: Track) {
        let column = layout.column(layout.shown()[track.place]);
        let is_number = column.column.kind.is_number();
        let exact = if let Cell::Text(text) = cell { text } else { "" };
        let formatted = column.format.apply(exact);
        let is_rounded = formatted.as_ref().is_some_and(|formatted| formatted.is_rounded);
        let cell = formatted.as_ref().map_or(cell, |formatted| Cell::Text(&formatted.text));
        let (text, class, label) = match cell {
            Cell::Text(text) if is_rounded => (text.into(), "rounded", None),
            Cell::Text("") => ("".into(), "quoted", Some(EMPTY_LABEL)),
            Cell::Text(text) if needs_quotes(text) => (one_line(text), "quoted", None),
            Cell::Text(text) => (one_line(text), "", None),
            Cell::Cut(text) => (format!("{}…", one_line(text)).into(), "", None),
            Cell::Null if self.tint == Some(Tint::Void) => ("".into(), "", Some("no row")),
            Cell::Null if self.tint == Some(Tint::Total) => ("".into(), "", Some(NULL_LABEL)),
            Cell::Null => ("NULL".into(), "null", Some(NULL_LABEL)),
            Cell::Absent => ("".into(), "absent", Some("loading")),
            Cell::Failed => ("failed".into(), "failed", Some("failed to load")),
        };
        let padding = match cell {
            Cell::Text(text) if is_number => column.padding(text),
            _ => 0,
        };
        self.element.set_text(&text);
        if std::mem::replace(&mut self.is_rounded, is_rounded) || is_rounded {
            let description = is_rounded.then(|| format!("Rounded from {exact}"));
            self.element.set("aria-description", description.as_deref());
        }
        // Clipping a cell costs about as much as drawing it, so only those that need it are clipped.
        let blanks = padding + if class == "quoted" { 2 } else { 0 };
        let clipped = !layout.surely_fits(track.place, &text, blanks);
        if change(&mut self.look, (class, label, [is_number, clipped])) {
            let parts = [("number ", is_number), ("clipped ", clipped), (class, true)];
            self.element.set("class", Some(&classes(parts)));
            self.element.set("aria-label", label);
        }
        if change(&mut self.style, (track, padding)) {
            self.element.set_style(&track.style(padding));
        }
        if change(&mut self.place, track.place) {
            self.element.set("aria-colindex", Some(&track.aria_index()));
        }
    }

    fn tint(&mut self, tint: Option<Tint>) {
        if std::mem::replace(&mut self.tint, tint) != tint {
            self.element.set("data-tint", tint.map(Tint::name));
        }
    }

    fn mark(&mut self, selected: bool, active: Option<Position>) {
        if change(&mut self.selected, selected) {
            self.element.set("aria-selected", Some(aria(selected)));
        }
        if std::mem::replace(&mut self.active, active) != active {
            self.element.set("id", active.map(cell_id).as_deref());
        }
    }
}
