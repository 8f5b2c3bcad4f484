//! Giving types to a file that has none.
//!
//! The first rows decide the plan. Every cell is checked against it, and if one does not fit, the
//! whole file is surveyed and read again by a plan that holds all of it.

mod layout;
mod moment;
mod number;
mod plan;
mod reading;
mod report;
mod tally;

pub(super) use self::report::excerpt;
use jobdeck_core::job::Problem;

use self::{
    layout::Layout,
    number::Number,
    plan::{Plan, Survey},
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
        if options.skip_lines.is_some_and(is_above) { GO_ON } else { ENOUGH }
    };
    input.cells(options, 0, keep).await?;
    let mut survey = Survey::new(Layout::find(&sample, options)?, options, None);
    survey.add(&sample);
    Ok((sample, survey.finish().0))
}

pub(super) async fn preview(
    input: &Input,
    options: &FileOptions,
    preview: &mut Preview,
) -> Result<()> {
    preview.options = options.clone();
    preview.sheets = input.guess(&mut preview.options).await?;
    let (sample, plan) = first_plan(input, &mut preview.options).await?;
    let (columns, mut report) = (plan.columns(), Report::default());
    preview.describe(&columns);
    preview.show(&columns, &plan.convert(&sample, &mut report)?)?;
    for (column, reading) in preview.columns.iter_mut().zip(&plan.readings) {
        column.read_as = Some(reading.column_type);
    }
    preview.notes.extend(plan.notes(&sample).into_iter().chain(report.odd_rows()));
    preview.bad_rows = report.bad_rows("cannot be imported with these settings");
    (preview.options, preview.questions) = (plan.options, plan.questions);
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
    let (mut report, mut notes) = (write(input, &plan, true, sink).await?, Vec::new());
    if report.has_misfits {
        let mut survey = Survey::new(plan.layout.clone(), &options, Some(&plan));
        let add = async |chunk: &Chunk| {
            survey.add(chunk);
            GO_ON
        };
        input.cells(&options, plan.readings.len(), add).await?;
        (plan, notes) = survey.finish();
        // It is too late to ask.
        let unclear = |question: &Question| question.doubt() + ", so such columns are Text.";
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

/// Writes the file by `plan`. One that `is_tentative` is given up at its first misfit.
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
            _ if is_tentative && report.has_misfits => ENOUGH,
            // The import has failed, and goes on only to list the other bad rows.
            1.. if !plan.options.skip_bad_rows => GO_ON,
            _ => sink.write(rows, Some(chunk.done)).await,
        }
    };
    input.cells(&plan.options, plan.readings.len(), write).await?;
    Ok(report)
}
