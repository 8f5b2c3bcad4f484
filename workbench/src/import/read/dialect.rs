//! Guessing how a delimited text is written, by trying each way on its start.

use super::delimited::{Dialect, Splitter, first_lines, is_prose_comment};
use crate::import::{
    FileOptions, Quoting,
    cells::{Chunk, most_frequent},
    typing::{is_number, is_value},
};

const SAMPLE_BYTES: usize = 64 << 10;

/// Fills in the separator, the quoting and, if the text starts with `#`, whether that is a comment.
pub(super) fn guess(start: &str, options: &mut FileOptions) {
    let mut sample = start[..start.floor_char_boundary(SAMPLE_BYTES)].to_owned();
    if !sample.ends_with('\n') {
        sample.push('\n');
    }
    let hashed: Vec<_> =
        sample.split_inclusive('\n').take_while(|it| it.starts_with('#')).collect();
    let below = &sample[hashed.iter().map(|line| line.len()).sum()..];
    let table = if below.is_empty() { &sample } else { below };
    let separator = *options.separator.get_or_insert_with(|| guess_separator(table));
    let mut dialect = Dialect { separator, ..Dialect::default() };
    if !hashed.is_empty() && options.comments.is_none() {
        options.comments = Some(are_comments(&hashed, below, dialect));
    }
    dialect.has_comments = options.comments == Some(true);
    options.quoting.get_or_insert_with(|| guess_quoting(&sample, dialect));
}

/// What a dialect makes of a text.
struct Trial {
    chunk: Chunk,
    splitter: Splitter,
    /// The lines after a quote that is not closed.
    unread: usize,
}

impl Trial {
    fn new(text: &str, dialect: Dialect) -> Self {
        let mut splitter = Splitter::new(dialect, "");
        let mut chunk = Chunk::new(0);
        let mut at = 0;
        while let Ok(Some(length)) = splitter.row(&text[at..], &mut chunk) {
            at += length;
        }
        chunk.drop_open_row();
        Self { chunk, splitter, unread: text[at..].lines().count() }
    }

    fn quoting_faults(&self) -> usize {
        self.splitter.cells_with_loose_quotes + self.unread
    }

    fn faults(&self) -> usize {
        let alike = most_frequent(self.chunk.rows().map(|row| row.width));
        self.quoting_faults() + self.chunk.row_count() - alike.map_or(0, |(_, count)| count)
    }

    /// Whether some column has a number or a date in every row but the first.
    fn has_column_of_values(&self) -> bool {
        let body = self.chunk.rows().skip(1).filter(|row| row.extent() > 0).take(500);
        let width = body.clone().next().map_or(0, |row| row.width);
        (0..width).any(|column| body.clone().all(|row| is_value(row.cell(column))))
    }
}

/// The separator that splits the most rows alike. A tie goes to the one least likely to be data.
fn guess_separator(text: &str) -> char {
    let rows_split_alike = |separator: &char| {
        let Trial { chunk, .. } =
            Trial::new(text, Dialect { separator: *separator, ..Dialect::default() });
        let unsplit = chunk.rows().filter(|row| row.width == 1 && row.extent() == 1).count();
        let widths = chunk.rows().map(|row| row.width).filter(|width| *width > 1);
        let alike = most_frequent(widths).map_or(0, |(_, count)| count);
        // A few lines of title are not split either.
        if alike >= unsplit || (alike > 1 && unsplit <= 10) { alike } else { 0 }
    };
    // In one column of numbers, commas are decimal marks.
    let mut lines = first_lines(text);
    let has_one_name = lines.next().is_some_and(|first| !first.contains(','));
    let is_one_column = has_one_name && lines.all(is_number);
    let best = [',', '|', ';', '\t'].into_iter().max_by_key(rows_split_alike).unwrap_or(',');
    if is_one_column && best == ',' { '\t' } else { best }
}

/// Whether the `hashed` lines at the top are comments. They may also be data, or end in the header.
fn are_comments(hashed: &[&str], below: &str, dialect: Dialect) -> bool {
    let Trial { chunk, .. } = Trial::new(below, dialect);
    let Some(next) = chunk.rows().find(|row| row.extent() > 0) else { return false };
    let is_as_wide = |line: &&str| line.split(dialect.separator).count() == next.width;
    if next.cells().any(is_value) {
        return !hashed.last().is_some_and(is_as_wide);
    }
    hashed.iter().any(|line| is_prose_comment(line) || !is_as_wide(line))
}

fn guess_quoting(text: &str, dialect: Dialect) -> Quoting {
    let trial = |quoting| Trial::new(text, Dialect { quoting, ..dialect });
    let doubled = trial(Quoting::Doubled);
    if text.contains("\\\"")
        && doubled.quoting_faults() > 0
        && trial(Quoting::Backslash).faults() < doubled.faults()
    {
        return Quoting::Backslash;
    }
    if doubled.splitter.has_swallowed_cells && trial(Quoting::WithinLine).has_column_of_values() {
        return Quoting::WithinLine;
    }
    Quoting::Doubled
}
