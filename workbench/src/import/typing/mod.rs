//! Type inference, for a file that has no types.
//!
//! The first rows decide the plan. Every cell is checked against it, and if one does not fit, the
//! whole file is scanned and read again by a plan that holds all of it.

mod column_reader;
mod column_stats;
mod layout;
mod number;
mod plan;
mod report;
mod timestamp;

pub(super) use self::report::excerpt;
use jobdeck_core::job::Problem;

use self::{
    layout::Layout,
    number::Number,
    plan::{Inference, Plan},
    report::Report,
};
use super::{cells::Chunk, read::Input, *};

/// Whether `text` is a number with either decimal mark.
pub(super) fn is_number(text: &str) -> bool {
    [false, true].into_iter().any(|comma| Number::parse(text, comma).is_some())
}

/// The first rows, and the plan that they suggest. `options` gains what was guessed to find them.
async fn first_plan(input: &Input, options: &mut FileOptions) -> Result<(Chunk, Plan)> {
    let mut sample = Chunk::default();
    let keep = async |chunk: &Chunk| {
        sample = chunk.clone();
        let is_above = |lines| chunk.rows().all(|row| row.line <= lines);
        if options.skip_lines.is_some_and(is_above) { CONTINUE } else { STOP }
    };
    input.cells(options, 0, keep).await?;
    let mut inference = Inference::new(Layout::find(&sample, options)?, options, None);
    inference.add(&sample);
    Ok((sample, inference.finish().0))
}

pub(super) async fn preview(
    input: &Input,
    options: &FileOptions,
    preview: &mut Preview,
) -> Result<()> {
    preview.options = options.clone();
    preview.sheets = input.guess(&mut preview.options).await?;
    let (sample, plan) = first_plan(input, &mut preview.options).await?;
    let columns = plan.columns();
    let mut report = Report::default();
    preview.describe(&columns);
    preview.show(&columns, &plan.convert(&sample, &mut report)?)?;
    for (column, reader) in preview.columns.iter_mut().zip(&plan.readers) {
        column.read_as = Some(reader.column_type);
    }
    preview.notes.extend(plan.notes(&sample).into_iter().chain(report.odd_rows()));
    preview.bad_rows = report.bad_rows("cannot be imported with these settings");
    preview.options = plan.options;
    preview.questions = plan.questions;
    Ok(())
}

pub(super) async fn load(
    input: &Input,
    options: &FileOptions,
    sink: &mut dyn RowSink,
) -> Result<Vec<String>> {
    let mut options = options.clone();
    input.guess(&mut options).await?;
    let (sample, mut plan) = first_plan(input, &mut options).await?;
    if let Some(question) = plan.questions.first() {
        return Err(invalid(question.text()));
    }
    let mut report = write(input, &plan, true, sink).await?;
    let mut notes = Vec::new();
    if report.has_mismatches {
        let mut inference = Inference::new(plan.layout.clone(), &options, Some(&plan));
        let add = async |chunk: &Chunk| {
            inference.add(chunk);
            CONTINUE
        };
        input.cells(&options, plan.readers.len(), add).await?;
        let (whole_plan, changes) = inference.finish();
        plan = whole_plan;
        notes = changes;
        // It is too late to ask.
        let unclear =
            |question: &Question| question.ambiguity_text() + ", so such columns are Text.";
        notes.extend(plan.questions.iter().map(unclear));
        report = write(input, &plan, false, sink).await?;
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
    Ok(rows.chain(notes).chain(plan.notes(&sample)).collect())
}

/// Writes the file by `plan`. If it `is_tentative`, this stops at the first cell that does not fit.
async fn write(
    input: &Input,
    plan: &Plan,
    is_tentative: bool,
    sink: &mut dyn RowSink,
) -> Result<Report> {
    sink.start(&plan.columns()).await?;
    let mut report = Report::default();
    let write = async |chunk: &Chunk| {
        let rows = plan.convert(chunk, &mut report)?;
        match report.bad.count {
            _ if is_tentative && report.has_mismatches => STOP,
            // The import has failed, and goes on only to list the other bad rows.
            1.. if !plan.options.skip_bad_rows => CONTINUE,
            _ => sink.write(rows, Some(chunk.done)).await,
        }
    };
    input.cells(&plan.options, plan.readers.len(), write).await?;
    Ok(report)
}
