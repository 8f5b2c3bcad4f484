//! Vertical scrolling through more pixels than a browser lets an element have.

use std::ops::Range;

/// The height of every row, in pixels.
pub const ROW_HEIGHT: f64 = 28.0;

/// The tallest element that we ask for. Firefox stops at 17.8 million pixels, and Chrome at 33.5
/// million divided by the zoom.
const MAX_ELEMENT_HEIGHT: f64 = 4_000_000.0;

/// Where the viewport is among the rows.
///
/// The true offset is kept here. The browser's scrollbar only mirrors it, to scale if the rows are
/// taller than an element may be, so that small moves stay exact at any size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scroll {
    rows: u64,
    viewport: f64,
    offset: f64,
    /// Where the user put the scrollbar, until something else moves the rows. Putting it anywhere
    /// else would interrupt the gesture.
    dragged_bar: Option<f64>,
}

impl Scroll {
    /// Sets the count of rows and the height that shows them. The top row stays if it can, unless
    /// the last row was in view and would be pushed out by a smaller height.
    pub fn resize(&mut self, rows: u64, viewport: f64) {
        let size = (rows, viewport.max(0.0));
        if size != (self.rows, self.viewport) {
            let keeps_end =
                rows == self.rows && self.offset > 0.0 && self.offset == self.last_offset();
            (self.rows, self.viewport) = size;
            self.move_to(if keeps_end { self.last_offset() } else { self.offset });
        }
    }

    /// How many pixels of rows lie above the viewport.
    pub fn offset(&self) -> f64 {
        self.offset
    }

    /// The height to give the element that the browser scrolls.
    pub fn spacer(&self) -> f64 {
        self.height().min(MAX_ELEMENT_HEIGHT)
    }

    /// Whether a pixel of the scrollbar stands for more than a pixel of rows.
    pub fn is_scaled(&self) -> bool {
        self.height() > MAX_ELEMENT_HEIGHT
    }

    /// The scroll position that mirrors the offset. It is at an end only if the offset is.
    pub fn bar(&self) -> f64 {
        if let Some(bar) = self.dragged_bar {
            bar
        } else if !self.is_scaled() || self.offset == 0.0 {
            self.offset
        } else if self.offset == self.last_offset() {
            self.last_bar()
        } else {
            (self.offset / self.last_offset() * self.last_bar()).min(self.last_bar() - 2.0).max(2.0)
        }
    }

    /// Follows the browser, which has scrolled from `before` to `bar`.
    pub fn follow_bar(&mut self, before: f64, bar: f64) {
        if !self.is_scaled() || bar <= 0.0 {
            self.move_to(bar);
        } else if bar > self.last_bar() - 1.5 {
            self.move_to(self.last_offset());
        } else if (bar - before).abs() <= self.viewport {
            // The thumb cannot move this little, so it is a finger or a click beside the thumb.
            self.move_by(bar - before);
        } else {
            let row = (bar / self.last_bar() * self.last_offset() / ROW_HEIGHT).round();
            self.move_to(row * ROW_HEIGHT);
        }
        self.dragged_bar = Some(bar);
    }

    /// Moves by exactly this many pixels, or to the nearer end.
    pub fn move_by(&mut self, pixels: f64) {
        self.move_to(self.offset + pixels);
    }

    /// Moves as little as shows the whole of `row`.
    pub fn reveal(&mut self, row: u64) {
        let top = row as f64 * ROW_HEIGHT;
        self.move_to(self.offset.max(top + ROW_HEIGHT - self.viewport).min(top));
    }

    /// Puts `row` in the middle, with the top row whole.
    pub fn center(&mut self, row: u64) {
        self.move_to(row.saturating_sub(self.page() / 2) as f64 * ROW_HEIGHT);
    }

    /// How many whole rows fit; at least one.
    pub fn page(&self) -> u64 {
        ((self.viewport / ROW_HEIGHT) as u64).max(1)
    }

    /// The rows of which any part shows, and up to `margin` more on each side.
    pub fn rows(&self, margin: u64) -> Range<u64> {
        let first = (self.offset / ROW_HEIGHT) as u64;
        let end = ((self.offset + self.viewport) / ROW_HEIGHT).ceil() as u64;
        first.saturating_sub(margin).min(self.rows)..end.saturating_add(margin).min(self.rows)
    }

    /// The row nearest to a point `y` pixels below the top of the viewport.
    pub fn row_at(&self, y: f64) -> u64 {
        (((self.offset + y) / ROW_HEIGHT) as u64).min(self.rows.saturating_sub(1))
    }

    fn move_to(&mut self, offset: f64) {
        self.offset = offset.min(self.last_offset()).max(0.0);
        self.dragged_bar = None;
    }

    fn height(&self) -> f64 {
        self.rows as f64 * ROW_HEIGHT
    }

    fn last_offset(&self) -> f64 {
        (self.height() - self.viewport).max(0.0)
    }

    fn last_bar(&self) -> f64 {
        (self.spacer() - self.viewport).max(0.0)
    }
}
