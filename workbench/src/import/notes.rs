//! Wording what was found in a file.

use std::fmt;

/// A count of findings, and the first of them.
#[derive(Clone, Default)]
pub(super) struct Findings {
    pub count: u64,
    first: Vec<String>,
}

impl Findings {
    pub(super) const LISTED: usize = 100;

    pub(super) fn add(&mut self, describe: impl FnOnce() -> String) {
        self.count += 1;
        if self.first.len() < Self::LISTED {
            self.first.push(describe());
        }
    }

    /// A few of them, for a sentence.
    pub(super) fn join(&self, separator: &str) -> String {
        self.list(10, separator)
    }

    pub(super) fn list(&self, most: usize, separator: &str) -> String {
        let listed = &self.first[..self.first.len().min(most)];
        match self.count - listed.len() as u64 {
            0 => listed.join(separator),
            more => format!("{}{separator}and {more} more", listed.join(separator)),
        }
    }

    /// How many there are, such as `2 rows`.
    pub(super) fn counted(&self, noun: &str) -> String {
        format!("{} {noun}{}", self.count, if self.count == 1 { "" } else { "s" })
    }

    /// What became of the rows whose lines these are, if there are any.
    pub(super) fn of_rows(&self, outcome: &str) -> Option<String> {
        let note = || format!("{} {outcome}: line {}.", self.counted("row"), self.join(", "));
        (self.count > 0).then(note)
    }
}

/// Notes about single files. One that holds for several is told once.
#[derive(Default)]
pub(super) struct FileNotes(Vec<(String, Findings)>);

impl FileNotes {
    /// `file` is named unless it is the only one.
    pub(super) fn add(&mut self, file: Option<&str>, note: String) {
        let at = self.0.iter().position(|(known, _)| *known == note).unwrap_or(self.0.len());
        if at == self.0.len() {
            self.0.push((note, Findings::default()));
        }
        if let Some(file) = file {
            self.0[at].1.add(|| file.into());
        }
    }

    /// Tells which of the table's columns `file` has no position for.
    pub(super) fn add_missing(
        &mut self,
        file: &str,
        names: &[String],
        positions: &[Option<usize>],
    ) {
        let mut missing = Findings::default();
        for (name, _) in names.iter().zip(positions).filter(|(_, position)| position.is_none()) {
            missing.add(|| name.clone());
        }
        if missing.count > 0 {
            let note = format!("Columns that are not there are NULL: {}.", missing.join(", "));
            self.add(Some(file), note);
        }
    }

    pub(super) fn texts(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(note, files)| match files.count {
            0 => note.clone(),
            _ => format!("{}: {note}", files.list(3, ", ")),
        })
    }
}

/// A line, with its file if there are several. It is written after the word "line".
#[derive(Clone, Copy, Default)]
pub(super) struct Place<'a> {
    pub line: u64,
    pub file: Option<&'a str>,
}

impl fmt::Display for Place<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.file {
            Some(file) => write!(formatter, "{} of {file}", self.line),
            None => write!(formatter, "{}", self.line),
        }
    }
}

/// A cell that a message points at.
#[derive(Clone)]
pub(super) struct Example {
    pub line: String,
    pub text: String,
}

impl Example {
    pub(super) fn new(text: &str, place: Place) -> Self {
        Self { line: place.to_string(), text: excerpt(text) }
    }
}

impl fmt::Display for Example {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "line {} has “{}”", self.line, self.text)
    }
}

pub(super) fn excerpt(text: &str) -> String {
    const CHARS: usize = 40;
    let more = text.chars().nth(CHARS).map(|_| '…');
    text.chars().take(CHARS).map(|c| if c.is_control() { ' ' } else { c }).chain(more).collect()
}
