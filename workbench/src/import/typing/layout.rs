//! Where in a file the table is.

use jobdeck_core::Result;

use super::{column_stats::is_value, timestamp::Timestamp};
use crate::import::{
    FileOptions,
    cells::{Cell, CellKind, Chunk, Row, most_frequent},
    columns::Names,
    invalid,
    notes::{Place, excerpt},
    read::{MAX_COLUMNS, is_prose_comment},
};

/// How many rows are looked at.
const SAMPLE_ROWS: usize = 500;
/// How many rows of title there may be.
const TITLE_ROWS: usize = 30;

#[derive(Clone, Default)]
pub(super) struct Layout {
    /// The file's name, if there are several.
    pub file: Option<String>,
    /// Empty for a column without a name.
    pub names: Vec<String>,
    /// How many empty columns lie to the left of a sheet's table.
    margin: usize,
    /// The first line that can hold data.
    first_line: u64,
    /// Whether each chunk names its columns. Then even a row without values is one.
    pub is_keyed: bool,
    pub is_delimited: bool,
    pub keeps_empty_rows: bool,
    /// What the table itself would not show of all this.
    pub notes: Vec<String>,
}

impl Layout {
    /// Finds the table in a file's first rows, if it starts there, and fills in the options that
    /// say where it is.
    pub(super) fn find(
        sample: &Chunk,
        options: &mut FileOptions,
        has_unix_lines: bool,
        file: Option<&str>,
    ) -> Result<Option<Self>> {
        let file = file.map(String::from);
        if let Some(names) = &sample.names {
            return Ok((!names.is_empty()).then(|| Self {
                file,
                is_keyed: true,
                ..Self::default()
            }));
        }
        let filled: Vec<_> = sample.rows().filter(|row| row.extent() > 0).collect();
        let start = match options.skip_lines {
            Some(lines) => filled.partition_point(|row| row.line <= lines),
            None => first_row(&filled[..filled.len().min(SAMPLE_ROWS)]),
        };
        let (above, rows) = filled.split_at(start);
        let Some((first, body)) = rows.split_first() else { return Ok(None) };
        let skipped = *options.skip_lines.get_or_insert(first.line - 1);
        let has_header = *options.header.get_or_insert_with(|| is_header(*first, body));

        // A sheet has no rows that are too long, but in a text a stray separator makes one.
        let is_sheet = options.sheet.is_some();
        let usual = most_frequent(body.iter().map(|row| row.width)).map_or(0, |(width, _)| width);
        let widest = rows.iter().map(|row| row.extent()).max().unwrap_or(0);
        let width = if is_sheet { widest } else { widest.min(usual.max(first.width)) };
        check_width(width)?;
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
        // A program writes an empty row for a row of NULLs, and a spreadsheet for a gap.
        let is_programs = width == 1 || (has_unix_lines && options.separator == Some(','));
        let keeps_empty_rows = *options.keep_empty_rows.get_or_insert(is_programs && skipped == 0);

        let mut notes = Vec::new();
        if let Some(title) = above.first().and_then(|row| row.cells().find(|it| !it.is_blank())) {
            notes.push(format!(
                "The table starts at line {}. What is above it is left out: “{}”.",
                skipped + 1,
                excerpt(title.text)
            ));
        }
        if has_header && !is_sheet && first.width < width {
            let named = first.width;
            notes.push(format!(
                "Most rows have {width} values, but the header names only the first {named}."
            ));
        }
        Ok(Some(Self {
            file,
            names: (margin..width).map(name).collect(),
            margin,
            first_line: first.line + u64::from(has_header),
            is_keyed: false,
            is_delimited: !is_sheet,
            keeps_empty_rows,
            notes,
        }))
    }

    /// Refuses a file that shares no column with the `first`, as one with another separator would.
    pub(super) fn check_belongs_with(&self, first: &Self) -> Result<()> {
        let mut names = Names::default();
        names.match_with(&first.names);
        let positions = names.match_with(&self.names);
        let shares_one = positions[..first.names.len()].iter().any(Option::is_some);
        if shares_one || self.is_keyed || first.is_keyed {
            return Ok(());
        }
        let first = first.file.as_deref().unwrap_or_default();
        Err(invalid(format!(
            "It has none of the columns of {first}. Import it as a table of its own."
        )))
    }

    /// For each of the table's columns, where the rows of `chunk` have it. New ones join `names`.
    pub(super) fn positions(&self, chunk: &Chunk, names: &mut Names) -> Vec<Option<usize>> {
        let positions = names.match_with(chunk.names.as_ref().unwrap_or(&self.names));
        positions.into_iter().map(|position| Some(self.margin + position?)).collect()
    }

    pub(super) fn place(&self, row: Row) -> Place<'_> {
        Place { line: row.line, file: self.file.as_deref() }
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
        (!self.is_keyed && row.width > end && row.extent() > end)
            || (0..self.margin).any(|at| !row.cell(at).is_blank())
    }
}

pub(super) fn check_width(columns: usize) -> Result<()> {
    if columns > MAX_COLUMNS {
        return Err(invalid(format!(
            "There are {columns} columns, and the limit is {MAX_COLUMNS}."
        )));
    }
    Ok(())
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

/// The first row that is as wide as most are, or the row of names just above it.
fn first_row(rows: &[Row]) -> usize {
    // Of comments that were not left out, the last is the header.
    let comments = rows.iter().take_while(|row| is_prose_comment(row.cell(0).text)).count();
    if (2..rows.len()).contains(&comments) {
        return comments - 1;
    }
    let mut extents: Vec<_> = rows.iter().map(|row| row.extent()).collect();
    extents.sort_unstable();
    // Under a title of many lines, a short table is not the most of the rows.
    let usual = extents.get(extents.len() * 3 / 4).copied().unwrap_or(0);
    let is_wide = |row: &Row| row.extent() >= usual;
    let start = rows.iter().take(TITLE_ROWS).position(is_wide).unwrap_or(0);
    let has_values = |row: &Row| row.cells().any(is_value);
    if !rows.get(start).is_some_and(has_values) {
        // In a table of texts only its place tells a header that lacks its last names from a title.
        let is_short_header = |above: &Row| {
            let extent = above.extent();
            above.line + 1 == rows[start].line
                && 2 * extent > usual
                && above.cells().take(extent).all(|cell| !cell.is_blank() && !is_value(cell))
                && !rows.get(start + 1).is_some_and(has_values)
        };
        return start - usize::from(rows[..start].last().is_some_and(is_short_header));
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
    let names_values = |column| {
        let mut cells = body.iter().map(|row| row.cell(column)).filter(|cell| !cell.is_blank());
        let name = first.cell(column);
        !name.is_blank()
            && !is_value(name)
            && cells.next().is_some_and(is_value)
            && cells.all(is_value)
    };
    let has_only_names = !first.cells().any(is_value);
    has_only_names
        || (0..first.width).any(names_values)
        || names_periods(first, body)
        || counts_columns(first, body)
}

/// Whether the values in `first` are years or dates, above columns of something else.
fn names_periods(first: Row, body: &[Row]) -> bool {
    let is_period = |cell: Cell| {
        cell.text.parse().is_ok_and(|year: u32| (1900..2100).contains(&year))
            || (cell.kind == CellKind::Plain && Timestamp::parse(cell.text, true).is_some())
    };
    let columns: Vec<_> = (0..first.width).filter(|at| is_value(first.cell(*at))).collect();
    if !columns.iter().all(|at| is_period(first.cell(*at))) {
        return false;
    }
    let below = body.iter().flat_map(|row| columns.iter().map(|at| row.cell(*at)));
    let below = below.filter(|cell| !cell.is_blank());
    let periods = below.clone().filter(|cell| is_period(*cell)).count();
    match columns.len() {
        1 => periods == 0 && first.extent() > 1 && below.clone().any(is_value),
        _ => 2 * periods < below.count().max(1),
    }
}

/// Whether the values in `first` count its columns, as in `team,0,1,2`.
fn counts_columns(first: Row, body: &[Row]) -> bool {
    let count_of = |row: Row| {
        let numbers = row.cells().filter(|cell| is_value(*cell)).map(|cell| cell.text.parse().ok());
        numbers.collect::<Option<Vec<u32>>>()
    };
    let counts_up =
        |numbers: &Vec<u32>| numbers.windows(2).all(|it| it[0].checked_add(1) == Some(it[1]));
    let Some(numbers) = count_of(first).filter(counts_up) else { return false };
    let next = body.first().and_then(|row| count_of(*row));
    let is_long_enough = matches!(numbers[..], [0, _, _, ..] | [1, _, _, _, ..])
        || (numbers.starts_with(&[0, 1]) && first.cell(0).is_blank());
    // Without a label, only other kinds of value below tell it from a row of data.
    let stands_out = !is_value(first.cell(0)) || next.is_none();
    is_long_enough && stands_out && !body.is_empty() && next != Some(numbers)
}
