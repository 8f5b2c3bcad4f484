//! Where in a file the table is.

use jobdeck_core::{
    Result,
    data::unique_names,
    result::{Column, Kind},
};

use super::column_stats::is_value;
use crate::import::{
    FileOptions,
    cells::{CellKind, Chunk, Row, most_frequent},
    invalid,
    read::MAX_COLUMNS,
};

/// How many rows are looked at.
const SAMPLE_ROWS: usize = 500;
/// How many rows of title there may be.
const TITLE_ROWS: usize = 30;

#[derive(Clone)]
pub(super) struct Layout {
    pub names: Vec<String>,
    /// How many empty columns lie to the left of a sheet's table.
    pub margin: usize,
    /// The first line that can hold data.
    first_line: u64,
    /// Whether the format names the columns. Then even a row without values is one.
    is_keyed: bool,
    /// The start of what was left out above the table.
    pub title: Option<String>,
    /// How many cells a text's header has, if most rows have more.
    pub short_header: Option<usize>,
}

impl Layout {
    pub(super) fn keyed(names: &[String]) -> Self {
        let names = unique(names.iter().cloned());
        Self { names, margin: 0, first_line: 0, is_keyed: true, title: None, short_header: None }
    }

    /// Finds the table in a file's first rows, and fills in the options that say where it is.
    pub(super) fn find(sample: &Chunk, options: &mut FileOptions) -> Result<Self> {
        let no_rows = || invalid("There are no rows to import.");
        if let Some(names) = &sample.names {
            return Some(Self::keyed(names)).filter(|_| !names.is_empty()).ok_or_else(no_rows);
        }
        let filled: Vec<_> = sample.rows().filter(|row| row.extent() > 0).collect();
        let start = match options.skip_lines {
            Some(lines) => filled.partition_point(|row| row.line <= lines),
            None => first_row(&filled[..filled.len().min(SAMPLE_ROWS)]),
        };
        let (above, rows) = filled.split_at(start);
        let (first, body) = rows.split_first().ok_or_else(no_rows)?;
        options.skip_lines.get_or_insert(first.line - 1);
        let has_header = *options.header.get_or_insert_with(|| is_header(*first, body));

        // A sheet has no rows that are too long, but in a text a stray separator makes one.
        let is_sheet = options.sheet.is_some();
        let usual = most_frequent(body.iter().map(|row| row.width)).map_or(0, |(width, _)| width);
        let widest = rows.iter().map(|row| row.extent()).max().unwrap_or(0);
        let width = if is_sheet { widest } else { widest.min(usual.max(first.width)) };
        if width > MAX_COLUMNS {
            return Err(invalid(format!(
                "There are {width} columns, and the limit is {MAX_COLUMNS}."
            )));
        }
        let is_unused =
            |column: &usize| is_sheet && rows.iter().all(|row| row.cell(*column).is_blank());
        let margin = (0..width).take_while(is_unused).count();
        let name = |column| {
            if has_header {
                first.cell(column).text.split_whitespace().collect::<Vec<_>>().join(" ")
            } else {
                String::new()
            }
        };
        let title = above.first().and_then(|row| row.cells().find(|cell| !cell.is_blank()));
        Ok(Self {
            names: unique((margin..width).map(name)),
            margin,
            first_line: first.line + u64::from(has_header),
            is_keyed: false,
            title: title.map(|cell| cell.text.into()),
            short_header: (has_header && !is_sheet && first.width < width).then_some(first.width),
        })
    }

    /// The rows of `chunk` below the header.
    pub(super) fn body<'a>(&self, chunk: &'a Chunk) -> impl Iterator<Item = Row<'a>> + use<'a> {
        let first_line = self.first_line;
        chunk.rows().filter(move |row| row.line >= first_line)
    }

    /// Whether `row` is a gap in the table, and no row of it.
    #[inline]
    pub(super) fn is_gap(&self, row: Row) -> bool {
        !self.is_keyed && row.is_empty()
    }

    /// Whether `row` has values outside the table.
    #[inline]
    pub(super) fn overflows(&self, row: Row) -> bool {
        let end = self.margin + self.names.len();
        (row.width > end && row.extent() > end)
            || (0..self.margin).any(|at| !row.cell(at).is_blank())
    }
}

/// Whether `row` has a label such as `Total`, and a number.
pub(super) fn is_totals(row: Row) -> bool {
    const LABELS: [&str; 8] =
        ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal"];
    let is_label = |text: &str| LABELS.iter().any(|label| label.eq_ignore_ascii_case(text));
    let mut cells = row.cells().filter(|cell| !cell.is_blank());
    cells.next().is_some_and(|first| is_label(first.text.trim_matches([' ', ':'])))
        && cells.any(is_value)
}

fn unique(names: impl Iterator<Item = String>) -> Vec<String> {
    unique_names(&names.map(|name| Column::new(name, "", Kind::Text)).collect::<Vec<_>>())
}

/// The first row that is as wide as most are, or the row of names just above it.
fn first_row(rows: &[Row]) -> usize {
    let mut extents: Vec<_> = rows.iter().map(|row| row.extent()).collect();
    extents.sort_unstable();
    // Under a title of many lines, a short table is not the most of the rows.
    let usual = extents.get(extents.len() * 3 / 4).copied().unwrap_or(0);
    let is_wide = |row: &Row| row.extent() >= usual;
    let start = rows.iter().take(TITLE_ROWS).position(is_wide).unwrap_or(0);
    let has_values = |row: &Row| row.cells().any(is_value);
    if !rows.get(start).is_some_and(has_values) {
        return start;
    }
    // That is data, so the names lack their last, or the first rows of data do.
    let is_names = |row: &Row| {
        let is_padded_title = row.extent() < 2 && usual > 2;
        !has_values(row) && !is_padded_title && (row.width >= usual || row.extent() > 1)
    };
    let is_split = |row: &Row| row.extent() > 1;
    let above = &rows[..start];
    above.iter().rposition(is_names).or(above.iter().position(is_split)).unwrap_or(start)
}

fn is_header(first: Row, body: &[Row]) -> bool {
    let body = &body[..body.len().min(SAMPLE_ROWS)];
    let values: Vec<_> = first.cells().filter(|cell| is_value(*cell)).collect();
    let names_values = |column| {
        let mut cells = body.iter().map(|row| row.cell(column)).filter(|cell| !cell.is_blank());
        let name = first.cell(column);
        !name.is_blank()
            && !is_value(name)
            && cells.next().is_some_and(is_value)
            && cells.all(is_value)
    };
    // Years and dates name columns too.
    let is_period = |text: &str, kind| {
        text.parse().is_ok_and(|year: u32| (1900..2100).contains(&year))
            || (kind == CellKind::Plain && super::timestamp::Timestamp::parse(text, true).is_some())
    };
    let are_periods = values.len() > 1
        && values.iter().all(|cell| is_period(cell.text, cell.kind))
        && !body.first().is_some_and(|row| row.cells().any(|cell| is_period(cell.text, cell.kind)));
    values.is_empty() || are_periods || (0..first.width).any(names_values)
}
