//! From what the cells allow to how each column is read.

use arrow_array::RecordBatch;
use jobdeck_core::{Result, data::arrays::batch_of, result::Column};

use super::{
    layout::{Layout, is_totals},
    reading::{Builder, Reading},
    report::{Lines, Report, excerpt},
    tally::{Evidence, Tally, is_value},
};
use crate::import::{ColumnType, Doubt, FileOptions, Question, cells::Chunk};

pub(super) struct Plan {
    pub layout: Layout,
    pub readings: Vec<Reading>,
    pub questions: Vec<Question>,
    /// The columns that are text only because they had no value.
    unseen: Vec<usize>,
    /// Why columns that are mostly numbers or dates are text.
    strays: Vec<String>,
    /// The options, with the decimal mark and the date order where a column depends on them.
    pub options: FileOptions,
}

/// Gathers what the cells of each column allow.
pub(super) struct Survey<'a> {
    layout: Layout,
    options: &'a FileOptions,
    tallies: Vec<Tally>,
    /// The plan that was made from the first rows, and the cells that do not fit it.
    earlier: Option<(&'a Plan, Vec<Lines>)>,
}

impl<'a> Survey<'a> {
    pub(super) fn new(layout: Layout, options: &'a FileOptions, earlier: Option<&'a Plan>) -> Self {
        let earlier = earlier.map(|plan| (plan, vec![Lines::default(); plan.readings.len()]));
        Self { layout, options, tallies: Vec::new(), earlier }
    }

    pub(super) fn add(&mut self, chunk: &Chunk) {
        if let Some(names) = &chunk.names {
            self.layout = Layout::keyed(names);
        }
        for at in self.tallies.len()..self.layout.names.len() {
            let missing =
                self.earlier.as_ref().and_then(|(plan, _)| plan.readings.get(at)?.missing);
            self.tallies.push(Tally::new(self.options.types.get(&(at as u32)).copied(), missing));
        }
        for row in self.layout.body(chunk).filter(|row| !self.layout.overflows(*row)) {
            for (at, tally) in self.tallies.iter_mut().enumerate().take(row.width) {
                let cell = row.cell(self.layout.margin + at);
                tally.add(cell, row.line, self.earlier.is_none());
                if let Some((plan, misfits)) = &mut self.earlier
                    && plan.readings.get(at).is_some_and(|reading| reading.read(cell).is_none())
                {
                    misfits[at].add(|| format!("line {} has “{}”", row.line, excerpt(cell.text)));
                }
            }
        }
    }

    /// The plan, and how it departs from the earlier one in ways that the user would notice.
    pub(super) fn finish(self) -> (Plan, Vec<String>) {
        let (mut options, mut questions) = (self.options.clone(), Vec::new());
        // Where commas separate the cells, a number with both readings has a decimal point.
        let usual_mark = (self.options.separator == Some(',')).then_some(false);
        options.decimal_comma =
            self.habit(Doubt::DecimalComma, options.decimal_comma, usual_mark, &mut questions);
        options.day_first = self.habit(Doubt::DayFirst, options.day_first, None, &mut questions);
        let reading = |tally: &Tally| {
            let is_open = |question: &Question| {
                matches!(tally.evidence(question.about), Evidence::Unclear(_))
            };
            if questions.iter().any(is_open) {
                Reading::TEXT
            } else {
                tally.reading(options.decimal_comma, options.day_first)
            }
        };
        let readings: Vec<_> = self.tallies.iter().map(reading).collect();

        let stray = |((tally, reading), name): ((&Tally, &Reading), &String)| {
            let (line, text) = tally.stray().filter(|_| *reading == Reading::TEXT)?;
            Some(format!("The column {name} is Text, because line {line} has “{}”.", excerpt(text)))
        };
        let strays =
            self.tallies.iter().zip(&readings).zip(&self.layout.names).filter_map(stray).collect();

        let unseen = (0..readings.len()).filter(|at| self.tallies[*at].is_unseen()).collect();

        let mut notes = Vec::new();
        let differ =
            |old: Option<bool>, new: Option<bool>| old.zip(new).is_some_and(|(a, b)| a != b);
        if let Some((plan, misfits)) = &self.earlier {
            let columns = self.layout.names.iter().zip(&plan.readings).zip(&readings).zip(misfits);
            for (((name, old), new), misfits) in columns.filter(|(_, misfits)| misfits.count > 0) {
                let change = match new.column_type {
                    ColumnType::Text => format!("is Text, not {}", old.column_type.label()),
                    _ if differ(old.day_first, new.day_first) => {
                        "is read in the other date order".into()
                    }
                    _ if differ(old.comma, new.comma) => {
                        "is read with the other decimal mark".into()
                    }
                    _ => continue,
                };
                notes.push(format!(
                    "The column {name} {change}, so that no value is lost: {}.",
                    misfits.join("; ")
                ));
            }
        }
        (Plan { layout: self.layout, readings, questions, unseen, strays, options }, notes)
    }

    /// The user's answer, or what the columns agree on. Without either, it asks if it matters.
    fn habit(
        &self,
        about: Doubt,
        answer: Option<bool>,
        usual: Option<bool>,
        questions: &mut Vec<Question>,
    ) -> Option<bool> {
        let (mut shown, mut unclear) = ([false; 2], None);
        for (tally, name) in self.tallies.iter().zip(&self.layout.names) {
            match tally.evidence(about) {
                Evidence::Shows(habit) => shown[usize::from(habit)] = true,
                Evidence::Unclear(example) => _ = unclear.get_or_insert((name, example)),
                Evidence::None => {}
            }
        }
        let habit = answer.or((shown[0] != shown[1]).then_some(shown[1]));
        let Some((column, (line, value))) = unclear else { return habit };
        let habit = habit.or(usual);
        if habit.is_none() {
            questions.push(Question {
                about,
                column: column.clone(),
                line: *line,
                value: value.clone(),
            });
        }
        habit
    }
}

impl Plan {
    pub(super) fn columns(&self) -> Vec<Column> {
        self.readings
            .iter()
            .zip(&self.layout.names)
            .map(|(reading, name)| reading.column(name))
            .collect()
    }

    /// The good rows of `chunk`. The others go into `report`.
    pub(super) fn convert(&self, chunk: &Chunk, report: &mut Report) -> Result<RecordBatch> {
        let (layout, width) = (&self.layout, self.readings.len());
        let mut builders: Vec<_> =
            self.readings.iter().map(|r| Builder::new(r, chunk.row_count())).collect();
        let (mut values, mut last) = (Vec::with_capacity(width), None);
        report.has_misfits |= chunk.names.as_ref().is_some_and(|names| names.len() > width);
        for row in layout.body(chunk) {
            let (line, is_text) = (row.line, self.options.separator.is_some());
            if layout.is_gap(row) {
                if is_text && row.width >= width {
                    report.empty.add(|| line.to_string());
                }
                continue;
            }
            if layout.overflows(row) {
                report
                    .bad
                    .add(|| format!("Line {line} has {} values for {width} columns", row.extent()));
                continue;
            }
            report.has_misfits = report.has_misfits
                || self.unseen.iter().any(|at| {
                    let cell = row.cell(layout.margin + at);
                    !cell.is_blank() && is_value(cell)
                });
            values.clear();
            let cells = self.readings.iter().zip(layout.margin..);
            values.extend(cells.map_while(|(reading, at)| reading.read(row.cell(at))));
            if let Some(reading) = self.readings.get(values.len()) {
                report.has_misfits = true;
                report.bad.add(|| {
                    let (name, label) = (&layout.names[values.len()], reading.column_type.label());
                    let text = excerpt(row.cell(layout.margin + values.len()).text);
                    format!("Line {line}: “{text}” in {name} cannot be read as {label}")
                });
                continue;
            }
            if is_text && row.width < width {
                report.short.add(|| line.to_string());
            }
            builders.iter_mut().zip(&values).for_each(|(builder, value)| builder.push(*value));
            last = Some(row);
        }
        if let Some(last) = last {
            report.totals = is_totals(last).then_some(last.line);
        }
        batch_of(builders.into_iter().zip(&self.readings).map(|(builder, r)| Ok(builder.finish(r))))
    }

    /// What the plan does that the table itself would not show.
    pub(super) fn notes(&self, sample: &Chunk) -> Vec<String> {
        let title = self.layout.title.iter().map(|title| {
            let line = self.options.skip_lines.unwrap_or(0) + 1;
            format!(
                "The table starts at line {line}. What is above it is left out: “{}”.",
                excerpt(title)
            )
        });
        let short_header = self.layout.short_header.map(|names| {
            let values = self.readings.len();
            format!("Most rows have {values} values, but the header names only the first {names}.")
        });
        let columns = self.readings.iter().zip(&self.layout.names).flat_map(|(reading, name)| {
            let missing =
                reading.missing.map(|word| format!("“{word}” in {name} is read as NULL."));
            let currency =
                reading.currency.map(|sign| format!("The amounts in {name} lose their {sign}."));
            missing.into_iter().chain(currency)
        });
        let unwrapped = "The rows are the JSON object's one list. Its other members are left out.";
        title
            .chain(short_header)
            .chain(sample.is_unwrapped.then(|| unwrapped.into()))
            .chain(columns)
            .chain(self.strays.clone())
            .collect()
    }
}
