//! Rows of a file without types, as text.

use std::ops::Range;

/// How the file wrote a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum CellKind {
    /// As someone typed it. Empty is NULL.
    Plain,
    /// A number by the format's own rules, so its decimal mark is a point.
    Number,
    /// A JSON string: it may be a date, but is no number, and is not NULL when empty.
    Quoted,
    /// A CSV's `""`: empty text among texts, and NULL among other values.
    Empty,
    /// What a sheet stores as text, and so is nothing else unless the user says so.
    Text,
    /// What a sheet stores as a length of time, such as `36:00:00`.
    Duration,
    /// A JSON array or object.
    Json,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Cell<'a> {
    pub text: &'a str,
    pub kind: CellKind,
}

impl Cell<'_> {
    pub(super) const NULL: Self = Self { text: "", kind: CellKind::Plain };

    pub(super) fn is_blank(self) -> bool {
        self.kind != CellKind::Quoted && self.text.trim_ascii_start().is_empty()
    }
}

/// Some rows that follow each other.
#[derive(Clone, Default)]
pub(super) struct Chunk {
    text: String,
    /// Where each cell is in the text.
    cells: Vec<(Range<usize>, CellKind)>,
    /// Each row's first line, and where its cells end.
    rows: Vec<(u64, usize)>,
    /// Where the text of the last whole row ends.
    text_in_rows: usize,
    /// How many columns the table is known to have.
    columns: usize,
    /// The width of its widest row.
    widest: usize,
    /// The columns met so far, if the format names them.
    pub names: Option<Vec<String>>,
    /// The share of the file that has been read.
    pub done: f32,
}

impl Chunk {
    pub(super) fn new(columns: usize) -> Self {
        Self { columns, ..Self::default() }
    }

    #[inline]
    pub(super) fn push(&mut self, cell: Cell) {
        self.push_ahead(0..cell.text.len(), cell.kind);
        self.push_text(cell.text);
    }

    /// Adds a cell that is `span` of the text that is pushed next. So a row is copied in one piece.
    #[inline]
    pub(super) fn push_ahead(&mut self, span: Range<usize>, kind: CellKind) {
        let start = self.text.len();
        self.cells.push((start + span.start..start + span.end, kind));
    }

    #[inline]
    pub(super) fn push_text(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Gives the row's width.
    pub(super) fn end_row(&mut self, line: u64) -> usize {
        let width = self.cells.len() - self.cells_in_rows();
        self.widest = self.widest.max(width);
        self.rows.push((line, self.cells.len()));
        self.text_in_rows = self.text.len();
        width
    }

    /// Forgets the cells that were pushed since the last row ended.
    pub(super) fn drop_open_row(&mut self) {
        self.cells.truncate(self.cells_in_rows());
        self.text.truncate(self.text_in_rows);
    }

    fn cells_in_rows(&self) -> usize {
        self.rows.last().map_or(0, |(_, end)| *end)
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.text_in_rows = 0;
        self.cells.clear();
        self.rows.clear();
        self.widest = 0;
    }

    pub(super) fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// Whether it is large enough to be written. A short row counts as a full one, as it will in
    /// the table.
    pub(super) fn is_full(&self) -> bool {
        let cells = self.rows.len() as u64 * self.widest.max(self.columns).max(1) as u64;
        self.text.len() as u64 + 4 * cells >= 2 << 20
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = Row<'_>> + Clone {
        self.rows.iter().scan(0, move |start, &(line, end)| {
            let first = std::mem::replace(start, end);
            let cells = &self.cells[first..end];
            Some(Row { text: &self.text, cells, line, width: cells.len() })
        })
    }
}

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    text: &'a str,
    cells: &'a [(Range<usize>, CellKind)],
    pub line: u64,
    pub width: usize,
}

impl<'a> Row<'a> {
    /// NULL past the row's end.
    #[inline(always)]
    pub(super) fn cell(self, column: usize) -> Cell<'a> {
        match self.cells.get(column) {
            Some((span, kind)) => Cell { text: &self.text[span.clone()], kind: *kind },
            None => Cell::NULL,
        }
    }

    /// NULL if the row's file has no such column.
    #[inline(always)]
    pub(super) fn cell_at(self, column: Option<usize>) -> Cell<'a> {
        column.map_or(Cell::NULL, |column| self.cell(column))
    }

    pub(super) fn cells(self) -> impl DoubleEndedIterator<Item = Cell<'a>> + ExactSizeIterator {
        (0..self.width).map(move |column| self.cell(column))
    }

    /// Whether it has no value, not even an empty text.
    pub(super) fn is_empty(self) -> bool {
        self.cells().all(|cell| cell.is_blank() && cell.kind != CellKind::Empty)
    }

    /// Its width without the blank cells at its end.
    pub(super) fn extent(self) -> usize {
        self.cells().rposition(|cell| !cell.is_blank()).map_or(0, |last| last + 1)
    }
}

/// The most frequent number, and its count. Of two that are as frequent it is the larger.
pub(super) fn most_frequent(numbers: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut counts = std::collections::BTreeMap::new();
    for number in numbers {
        *counts.entry(number).or_insert(0) += 1;
    }
    counts.into_iter().max_by_key(|(_, count)| *count)
}
