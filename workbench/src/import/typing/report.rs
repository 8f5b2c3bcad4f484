//! Telling which rows did not go in as they were.

/// A count of findings, and the first of them.
#[derive(Clone, Default)]
pub(super) struct Findings {
    pub count: u64,
    first: Vec<String>,
}

impl Findings {
    const LISTED: usize = 100;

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

    fn list(&self, most: usize, separator: &str) -> String {
        let listed = &self.first[..self.first.len().min(most)];
        match self.count - listed.len() as u64 {
            0 => listed.join(separator),
            more => format!("{}{separator}and {more} more", listed.join(separator)),
        }
    }

    fn rows(&self) -> String {
        if self.count == 1 { "1 row".into() } else { format!("{} rows", self.count) }
    }
}

#[derive(Default)]
pub(super) struct Report {
    pub bad: Findings,
    /// The lines of rows with fewer values than there are columns.
    pub short: Findings,
    /// The lines of rows that have every cell, and nothing in any.
    pub empty: Findings,
    /// The line of the last row so far, if that calls itself a total.
    pub totals: Option<u64>,
    /// Whether other types or more columns might suit some of the rows.
    pub has_mismatches: bool,
}

impl Report {
    /// The bad rows, one to a line, after what became of them.
    pub(super) fn bad_rows(&self, outcome: &str) -> Option<String> {
        let list = || self.bad.list(Findings::LISTED, "\n");
        (self.bad.count > 0).then(|| format!("{} {outcome}:\n{}", self.bad.rows(), list()))
    }

    /// What became of the rows that were short or empty, or look like totals.
    pub(super) fn odd_rows(&self) -> impl Iterator<Item = String> {
        let note = |lines: &Findings, outcome| {
            (lines.count > 0)
                .then(|| format!("{} {outcome}: line {}.", lines.rows(), lines.join(", ")))
        };
        let short = note(&self.short, "ended early and got NULL for the rest");
        let totals = self.totals.map(|line| {
            format!("Line {line} looks like a row of totals. It is kept, so leave it out of sums.")
        });
        short.into_iter().chain(note(&self.empty, "had no value and stayed out")).chain(totals)
    }
}

pub(in crate::import) fn excerpt(text: &str) -> String {
    const CHARS: usize = 40;
    let more = text.chars().nth(CHARS).map(|_| '…');
    text.chars().take(CHARS).map(|c| if c.is_control() { ' ' } else { c }).chain(more).collect()
}
