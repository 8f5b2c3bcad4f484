//! Columns, viewport and selection together, kept consistent with each other.

use std::ops::Range;

use jobdeck_core::result::{ColumnPath, Window};

use super::{
    Area, ColumnId, Command, Extent, Layout, Position, ROW_HEIGHT, Scroll, Selection, Span, Step,
};

/// All that a grid shows apart from its text. Points are in pixels from the corner below the
/// headers and left of the row numbers.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// Where the viewport is among the rows.
    pub scroll: Scroll,
    /// What is selected.
    pub selection: Selection,
    layout: Layout,
    edits: u32,
    rows: u64,
    size: (f64, f64),
    scrolled: f64,
}

impl Sheet {
    /// A sheet of these columns, with no rows and no room yet.
    pub fn new(layout: Layout) -> Self {
        Self { layout, ..Self::default() }
    }

    /// Its columns.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Rises whenever the user may have changed its columns.
    pub fn edits(&self) -> u32 {
        self.edits
    }

    /// How many rows and shown columns it has.
    pub fn extent(&self) -> Extent {
        Extent { rows: self.rows, columns: self.layout.shown().len() }
    }

    /// The selected cells.
    pub fn area(&self) -> Area {
        self.selection.area(self.extent())
    }

    /// The selected rows. Whole columns take in the rows that are still to come.
    pub fn selected_rows(&self) -> Range<u64> {
        if self.selection.has_every_row() { 0..u64::MAX } else { self.area().rows }
    }

    /// The columns of the selected cells.
    pub fn selected_paths(&self) -> Vec<ColumnPath> {
        self.layout.paths(self.area().columns)
    }

    /// The columns that an action on `id` is meant for: the selected ones if it is among them.
    pub fn columns_with(&self, id: ColumnId) -> Vec<ColumnId> {
        let selected = self.layout.shown().get(self.area().columns).unwrap_or_default();
        if selected.contains(&id) { selected.into() } else { vec![id] }
    }

    /// The column of the active cell or header.
    pub fn active_column(&self) -> Option<ColumnId> {
        self.layout.shown().get(self.selection.active().column).copied()
    }

    /// The width of the row numbers.
    pub fn gutter(&self) -> f64 {
        (f64::from(self.rows.max(100).ilog10() + 1) * self.layout.character() + 18.0).ceil()
    }

    /// How far it is scrolled to the right.
    pub fn scrolled(&self) -> f64 {
        self.scrolled
    }

    /// The columns in the viewport or within `margin` pixels of it.
    pub fn span(&self, margin: f64) -> Span {
        self.layout.span(self.scrolled, self.viewport_width(), margin)
    }

    /// The cell nearest to a point, which may be outside the viewport.
    pub fn position_at(&self, x: f64, y: f64) -> Position {
        let column = self.layout.place_at(x - self.gutter(), self.scrolled, self.viewport_width());
        Position { row: self.scroll.row_at(y), column }
    }

    /// Sets the count of rows.
    pub fn set_rows(&mut self, rows: u64) {
        self.rows = rows;
        self.clamp_to_extent();
    }

    /// Sets the size of the viewport. If the active column was in view, it stays so.
    pub fn set_size(&mut self, width: f64, height: f64) {
        let active_showed = self.shows_active_column();
        self.size = (width, height);
        self.clamp_to_extent();
        if active_showed {
            self.reveal_column();
        }
    }

    /// Scrolls sideways to this position, or to the nearer end.
    pub fn scroll_to(&mut self, scrolled: f64) {
        self.scrolled = scrolled.min(self.last_scrolled()).max(0.0);
    }

    /// Scrolls sideways as little as shows the column at `place`.
    pub fn reveal(&mut self, place: usize) {
        self.scroll_to(self.layout.reveal(place, self.scrolled, self.viewport_width()));
    }

    /// Returns to the first row, as after a sort or filter.
    pub fn rewind(&mut self) {
        self.selection = self.collapsed(0, self.selection.active().column);
        self.scroll.reveal(0);
    }

    /// Selects, and scrolls as little as shows the active cell.
    pub fn select(&mut self, selection: Selection) {
        self.selection = selection;
        if !selection.is_on_header() {
            self.scroll.reveal(selection.active().row);
        }
        self.reveal_column();
    }

    /// Makes the cell in `row` and the active column active, in the middle of the viewport.
    pub fn go_to_row(&mut self, row: u64) {
        self.selection = Selection::cell(Position { row, ..self.selection.active() });
        self.selection.clamp(self.extent());
        self.scroll.center(row);
    }

    /// Makes a column active and shows it, also if it was hidden.
    pub fn go_to_column(&mut self, id: ColumnId) {
        self.layout.set_hidden(id, false);
        self.edits += 1;
        if let Some(place) = self.layout.place(id) {
            self.selection = self.collapsed(self.selection.active().row, place);
            self.reveal_column();
        }
    }

    /// Changes the columns. The active one stays active wherever it goes.
    pub fn edit(&mut self, edit: impl FnOnce(&mut Layout)) {
        let active = self.active_column();
        let Position { row, column } = self.selection.active();
        edit(&mut self.layout);
        self.edits += 1;
        if let Some(place) = active.and_then(|id| self.layout.place(id)).filter(|&to| to != column)
        {
            self.selection = self.collapsed(row, place);
        }
        self.clamp_to_extent();
    }

    /// Widens columns for a window of their text, without losing sight of what was in view.
    pub fn fit(&mut self, window: &Window, columns: &[ColumnId]) {
        let first = self.span(0.0).scrolling.start;
        let into_first = self.scrolled - self.layout.left(first);
        let at_end = self.scrolled > 0.0 && self.scrolled > self.last_scrolled() - 1.0;
        let active_showed = self.shows_active_column();
        let at_start = self.scrolled == 0.0;
        if !self.layout.fit(window, columns) || at_start {
            return;
        }
        self.scroll_to(if at_end { f64::MAX } else { self.layout.left(first) + into_first });
        if active_showed {
            self.reveal_column();
        }
    }

    /// Carries out a command that moves, selects or rearranges. Others are the caller's.
    pub fn apply(&mut self, command: Command) {
        let mut selection = self.selection;
        let extent = self.extent();
        let Position { row, column } = selection.active();
        let Some(id) = self.active_column() else { return };
        match command {
            Command::Move { rows, columns, extend } => {
                selection.step(rows, columns, extend, extent);
                self.select(selection);
            }
            Command::Page { screens, extend } => {
                let rows = screens * self.scroll.page() as i64;
                self.scroll.move_by(rows as f64 * ROW_HEIGHT);
                let rows = Step::By(rows);
                let columns = Step::By(0);
                self.apply(Command::Move { rows, columns, extend });
            }
            Command::SelectRows => self.selection.select_rows(),
            Command::SelectColumns => self.selection.select_columns(),
            Command::SelectAll => {
                self.selection.select_rows();
                self.selection.select_columns();
            }
            Command::Deselect => self.selection = self.collapsed(row, column),
            Command::MoveColumn(by) => {
                self.edit(|layout| layout.move_to(id, column.saturating_add_signed(by)));
                self.reveal_column();
            }
            Command::Resize(by) => {
                self.edit(|layout| layout.resize(id, Some(layout.width(column) + f64::from(by))));
            }
            _ => {}
        }
    }

    fn collapsed(&self, row: u64, column: usize) -> Selection {
        if self.selection.is_on_header() {
            Selection::header(column)
        } else {
            Selection::cell(Position { row, column })
        }
    }

    fn shows_active_column(&self) -> bool {
        let place = self.selection.active().column;
        (self.layout.reveal(place, self.scrolled, self.viewport_width()) - self.scrolled).abs()
            < 1.0
    }

    fn reveal_column(&mut self) {
        self.reveal(self.selection.active().column);
    }

    fn viewport_width(&self) -> f64 {
        (self.size.0 - self.gutter()).max(0.0)
    }

    fn last_scrolled(&self) -> f64 {
        self.layout.left(usize::MAX) - self.viewport_width()
    }

    fn clamp_to_extent(&mut self) {
        self.scroll.resize(self.rows, self.size.1);
        self.selection.clamp(self.extent());
        self.scroll_to(self.scrolled);
    }
}
