//! Type inference, for files that have no types.
//!
//! The first rows decide the plan. Every cell is checked against it, and if one does not fit, all
//! is scanned and read again by a plan that holds every cell.

mod builder;
mod column_reader;
mod column_stats;
mod inference;
mod layout;
mod nested;
mod null_markers;
mod number;
mod plan;
mod report;
mod scanner;
mod spellings;
mod timestamp;

use jobdeck_core::job::Problem;

pub(super) use self::column_stats::is_value;
use self::{
    inference::Inference,
    layout::Layout,
    number::Number,
    plan::Plan,
    report::Report,
    scanner::{Extent, Scanner},
};
use super::{cells::Chunk, read::Files, *};

/// Whether `text` is a number with either decimal mark.
pub(super) fn is_number(text: &str) -> bool {
    [false, true].into_iter().any(|comma| Number::parse(text, comma).is_some())
}

/// The first rows of the first files, and the plan that they suggest.
async fn first_plan(scanner: &mut Scanner<'_>) -> Result<(Vec<(Layout, Chunk)>, Plan)> {
    let mut samples = Vec::new();
    let keep = async |layout: &Layout, chunk: &Chunk, _| {
        samples.push((layout.clone(), chunk.clone()));
        CONTINUE
    };
    scanner.scan(Extent::Samples, 0, keep).await?;
    let mut inference = Inference::new(&scanner.shown, None);
    for (layout, chunk) in &samples {
        inference.add(layout, chunk)?;
    }
    Ok((samples, inference.finish().0))
}

pub(super) async fn preview(
    files: &Files,
    options: &FileOptions,
    has_time_zones: bool,
    preview: &mut Preview,
) -> Result<()> {
    let mut scanner = Scanner::new(files, options);
    let planned = first_plan(&mut scanner).await;
    preview.options = scanner.shown.clone();
    preview.sheets = scanner.sheets.clone();
    let (samples, plan) = planned?;
    let columns = plan.columns();
    let mut report = Report::default();
    preview.describe(&columns, has_time_zones);
    for (layout, chunk) in &samples {
        preview.show(&columns, &plan.convert(layout, chunk, &mut report)?)?;
    }
    for (column, reader) in preview.columns.iter_mut().zip(&plan.readers) {
        column.read_as = Some(reader.column_type);
        column.has_json = reader.has_json;
    }
    preview.notes.extend(scanner.notes.texts().chain(plan.notes(&report)).chain(report.odd_rows()));
    preview.bad_rows = report.bad_rows("cannot be imported with these settings");
    let has_empty_rows = report.empty.count + report.kept_empty.count > 0;
    preview.options = FileOptions {
        keep_empty_rows: plan.options.keep_empty_rows.filter(|_| has_empty_rows),
        null_markers: Some(plan.null_markers.words),
        ..plan.options
    };
    preview.questions = plan.questions;
    Ok(())
}

pub(super) async fn load(
    files: &Files,
    options: &FileOptions,
    sink: &mut dyn RowSink,
) -> Result<Vec<String>> {
    let mut scanner = Scanner::new(files, options);
    let (_, mut plan) = first_plan(&mut scanner).await?;
    if let Some(question) = plan.questions.first() {
        return Err(invalid(question.text()));
    }
    let mut report = write(&mut scanner, &plan, true, sink).await?;
    let mut notes = Vec::new();
    if report.has_mismatches {
        let mut inference = Inference::new(&scanner.shown, Some(&plan));
        let add = async |layout: &Layout, chunk: &Chunk, _| {
            inference.add(layout, chunk)?;
            CONTINUE
        };
        scanner.scan(Extent::All, plan.readers.len(), add).await?;
        (plan, notes) = inference.finish();
        // It is too late to ask.
        let unclear =
            |question: &Question| question.ambiguity_text() + ", so such columns are Text.";
        notes.extend(plan.questions.iter().map(unclear));
        report = write(&mut scanner, &plan, false, sink).await?;
    }
    if let Some(message) = report.bad_rows("cannot be imported").filter(|_| !options.skip_bad_rows)
    {
        let advice =
            "Nothing was imported. Correct the file or its settings, or leave bad rows out.";
        return Err(Error::Failed(Box::new(Problem {
            advice: Some(advice.into()),
            ..Problem::new(message)
        })));
    }
    let rows = report.bad_rows("could not be imported").into_iter().chain(report.odd_rows());
    Ok(rows.chain(notes).chain(scanner.notes.texts()).chain(plan.notes(&report)).collect())
}

/// Writes the files by `plan`. If it `is_tentative`, this stops at the first cell that does not fit.
async fn write(
    scanner: &mut Scanner<'_>,
    plan: &Plan,
    is_tentative: bool,
    sink: &mut dyn RowSink,
) -> Result<Report> {
    sink.start(&plan.columns()).await?;
    let mut report = Report::default();
    let write = async |layout: &Layout, chunk: &Chunk, done| {
        let rows = plan.convert(layout, chunk, &mut report)?;
        match report.bad.count {
            _ if is_tentative && report.has_mismatches => STOP,
            // The import has failed, and goes on only to list the other bad rows.
            1.. if !plan.options.skip_bad_rows => CONTINUE,
            _ => sink.write(rows, Some(done)).await,
        }
    };
    scanner.scan(Extent::All, plan.readers.len(), write).await?;
    Ok(report)
}
