//! Going through the cells of one file after another.

use jobdeck_core::{Error, Result};

use super::layout::Layout;
use crate::import::{
    CONTINUE, FileOptions, Flow, STOP,
    cells::Chunk,
    invalid,
    notes::FileNotes,
    read::{Files, Input},
};

/// How many files the first plan is made from.
const SAMPLED_FILES: usize = 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    /// The first chunk of each of the first files.
    Samples,
    All,
}

pub(super) struct Scanner<'a> {
    files: &'a Files,
    given: &'a FileOptions,
    /// The files that have been met. Each is read in the same way every time.
    parts: Vec<Part>,
    /// The options of the first file that has a table, with all that was guessed.
    pub shown: FileOptions,
    pub sheets: Vec<String>,
    /// What the last scan has to tell.
    pub notes: FileNotes,
}

struct Part {
    options: FileOptions,
    /// Absent while no row has been found.
    layout: Option<Layout>,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(files: &'a Files, given: &'a FileOptions) -> Self {
        let (shown, notes) = (given.clone(), FileNotes::default());
        Self { files, given, parts: Vec::new(), shown, sheets: Vec::new(), notes }
    }

    /// Hands `take` each chunk with its file's layout and the share of all that has been read.
    /// `columns` is how many the table is known to have.
    pub(super) async fn scan(
        &mut self,
        extent: Extent,
        columns: usize,
        mut take: impl AsyncFnMut(&Layout, &Chunk, f32) -> Flow,
    ) -> Result<()> {
        self.notes = FileNotes::default();
        let mut files_with_rows = 0;
        for index in 0..self.files.count() {
            let input = self.files.open(index).await?;
            let flow = self.scan_file(&input, index, extent, columns, &mut take).await;
            if files_with_rows == 0 {
                self.shown = self.parts[index].options.clone();
                input.add_findings(&mut self.shown);
            }
            let label = self.files.label(index);
            let flow = flow.map_err(|error| in_file(error, label))?;
            let layout = self.parts[index].layout.as_ref();
            files_with_rows += usize::from(layout.is_some());
            let notes = layout.map_or(vec!["There are no rows.".into()], |it| it.notes.clone());
            for note in notes.into_iter().chain(input.take_notes()) {
                self.notes.add(label, note);
            }
            if flow.is_break() || (extent == Extent::Samples && files_with_rows == SAMPLED_FILES) {
                break;
            }
        }
        if files_with_rows == 0 {
            return Err(invalid("There are no rows to import."));
        }
        Ok(())
    }

    async fn scan_file(
        &mut self,
        input: &Input,
        index: usize,
        extent: Extent,
        columns: usize,
        take: &mut impl AsyncFnMut(&Layout, &Chunk, f32) -> Flow,
    ) -> Flow {
        if index == self.parts.len() {
            self.add_part(input).await?;
        }
        let files = self.files;
        let (earlier, rest) = self.parts.split_at_mut(index);
        let first = earlier.iter().find_map(|part| part.layout.as_ref());
        let Part { options, layout } = &mut rest[0];
        let reading = options.clone();
        let mut is_stopped = false;
        let take_chunk = async |chunk: &Chunk| {
            if layout.is_none() {
                *layout = Layout::find(chunk, options, input.has_unix_lines(), files.label(index))?;
                if let Some((layout, first)) = layout.as_ref().zip(first) {
                    layout.check_belongs_with(first)?;
                }
            }
            let Some(layout) = layout.as_ref() else { return CONTINUE };
            is_stopped = take(layout, chunk, files.done(index, chunk.done)).await?.is_break();
            if is_stopped || extent == Extent::Samples { STOP } else { CONTINUE }
        };
        input.cells(&reading, columns, take_chunk).await?;
        if is_stopped { STOP } else { CONTINUE }
    }

    async fn add_part(&mut self, input: &Input) -> Result<()> {
        let mut options = self.given.clone();
        let first = self.parts.iter().find(|part| part.layout.is_some());
        let is_first = first.is_none();
        if let Some(first) = first {
            // A part may have too few rows to tell these itself.
            options.separator = first.options.separator;
            options.header = first.options.header;
        }
        let guessed = input.guess(&mut options).await;
        self.parts.push(Part { options, layout: None });
        let sheets = guessed?;
        if is_first {
            self.sheets = sheets;
        }
        Ok(())
    }
}

fn in_file(error: Error, file: Option<&str>) -> Error {
    match (error, file) {
        (Error::Invalid(text), Some(file)) if !text.contains(file) => {
            invalid(format!("{file}: {text}"))
        }
        (error, _) => error,
    }
}
