//! Which part of a tab's text is run.

use std::ops::Range;

use jobdeck_core::sql::{self, Dialect};

/// How much of a tab the user asks to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// The selection, or the whole text if nothing but blanks is selected.
    SelectionOrAll,
    /// The statement at the cursor.
    Statement,
    /// That statement and all that follows it.
    FromHere,
    /// The whole text, whatever is selected.
    All,
}

impl Extent {
    /// The bytes of `text` to run, or `None` if there is no statement there. `selection` is in
    /// bytes, and is empty at the cursor.
    pub fn bytes(
        self,
        text: &str,
        selection: Range<usize>,
        dialect: Dialect,
    ) -> Option<Range<usize>> {
        let selected = selected_bytes(text, selection.clone());
        // A selection that begins with the end of a line is not about that line's statement.
        let cursor = match &selected {
            Some(bytes) => bytes.end - text[bytes.clone()].trim_start().len(),
            None => selection.start,
        };
        Some(match self {
            Self::SelectionOrAll => selected.unwrap_or(0..text.len()),
            Self::Statement => sql::statement_at(text, cursor, dialect)?.text,
            Self::FromHere => sql::statement_from(text, cursor, dialect)?.text.start..text.len(),
            Self::All => 0..text.len(),
        })
    }
}

/// The bytes of `selection`, unless they are blank.
pub fn selected_bytes(text: &str, selection: Range<usize>) -> Option<Range<usize>> {
    let selected = text.get(selection.clone())?;
    (!selected.trim().is_empty()).then_some(selection)
}
