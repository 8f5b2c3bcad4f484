//! Deciding how each column is read.

use arrow_array::RecordBatch;
use jobdeck_core::{Result, data::arrays::batch_of, result::Column};

use super::{
    column_reader::{Builder, ColumnReader},
    column_stats::{ColumnStats, Evidence, is_value},
    layout::{Layout, is_totals},
    report::{Findings, Report, excerpt},
};
use crate::import::{Ambiguity, ColumnType, FileOptions, Question, cells::Chunk};

pub(super) struct Plan {
    pub layout: Layout,
    pub readers: Vec<ColumnReader>,
    pub questions: Vec<Question>,
    /// The columns that are text only because they had no value.
    empty_columns: Vec<usize>,
    /// Why columns that are mostly numbers or dates are text.
    outliers: Vec<String>,
    /// The options, with the decimal mark and the date order where a column depends on them.
    pub options: FileOptions,
}

/// Collects each column's statistics, and makes a plan from them.
pub(super) struct Inference<'a> {
    layout: Layout,
    options: &'a FileOptions,
    columns: Vec<ColumnStats>,
    /// The plan that was made from the first rows, and the cells that do not fit it.
    earlier: Option<(&'a Plan, Vec<Findings>)>,
}

impl<'a> Inference<'a> {
    pub(super) fn new(layout: Layout, options: &'a FileOptions, earlier: Option<&'a Plan>) -> Self {
        let earlier = earlier.map(|plan| (plan, vec![Findings::default(); plan.readers.len()]));
        Self { layout, options, columns: Vec::new(), earlier }
    }

    pub(super) fn add(&mut self, chunk: &Chunk) {
        if let Some(names) = &chunk.names {
            self.layout = Layout::keyed(names);
        }
        for at in self.columns.len()..self.layout.names.len() {
            let null_marker =
                self.earlier.as_ref().and_then(|(plan, _)| plan.readers.get(at)?.null_marker);
            self.columns
                .push(ColumnStats::new(self.options.types.get(&(at as u32)).copied(), null_marker));
        }
        for row in self.layout.body(chunk).filter(|row| !self.layout.overflows(*row)) {
            for (at, stats) in self.columns.iter_mut().enumerate().take(row.width) {
                let cell = row.cell(self.layout.margin + at);
                stats.add(cell, row.line, self.earlier.is_none());
                if let Some((plan, mismatches)) = &mut self.earlier
                    && plan.readers.get(at).is_some_and(|reader| reader.read(cell).is_none())
                {
                    mismatches[at]
                        .add(|| format!("line {} has “{}”", row.line, excerpt(cell.text)));
                }
            }
        }
    }

    /// The plan, and how it departs from the earlier one in ways that the user would notice.
    pub(super) fn finish(self) -> (Plan, Vec<String>) {
        let mut options = self.options.clone();
        let mut questions = Vec::new();
        // Where commas separate the cells, an ambiguous number has a decimal point.
        let usual_mark = (self.options.separator == Some(',')).then_some(false);
        options.decimal_comma = self.convention(
            Ambiguity::DecimalComma,
            options.decimal_comma,
            usual_mark,
            &mut questions,
        );
        options.day_first =
            self.convention(Ambiguity::DayFirst, options.day_first, None, &mut questions);
        let reader = |stats: &ColumnStats| {
            let is_open = |question: &Question| {
                matches!(stats.evidence(question.about), Evidence::Unclear(_))
            };
            if questions.iter().any(is_open) {
                ColumnReader::TEXT
            } else {
                stats.reader(options.decimal_comma, options.day_first)
            }
        };
        let readers: Vec<_> = self.columns.iter().map(reader).collect();

        let outlier = |((stats, reader), name): ((&ColumnStats, &ColumnReader), &String)| {
            let (line, text) = stats.outlier().filter(|_| *reader == ColumnReader::TEXT)?;
            Some(format!("The column {name} is Text, because line {line} has “{}”.", excerpt(text)))
        };
        let outliers =
            self.columns.iter().zip(&readers).zip(&self.layout.names).filter_map(outlier).collect();

        let empty_columns =
            (0..readers.len()).filter(|at| self.columns[*at].has_no_values()).collect();

        let mut notes = Vec::new();
        let differ =
            |old: Option<bool>, new: Option<bool>| old.zip(new).is_some_and(|(a, b)| a != b);
        if let Some((plan, mismatches)) = &self.earlier {
            let columns = self.layout.names.iter().zip(&plan.readers).zip(&readers).zip(mismatches);
            for (((name, old), new), mismatches) in
                columns.filter(|(_, mismatches)| mismatches.count > 0)
            {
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
                    mismatches.join("; ")
                ));
            }
        }
        (Plan { layout: self.layout, readers, questions, empty_columns, outliers, options }, notes)
    }

    /// The user's answer, or what the columns agree on. Without either, it asks if it matters.
    fn convention(
        &self,
        about: Ambiguity,
        answer: Option<bool>,
        usual: Option<bool>,
        questions: &mut Vec<Question>,
    ) -> Option<bool> {
        let mut shown = [false; 2];
        let mut unclear = None;
        for (stats, name) in self.columns.iter().zip(&self.layout.names) {
            match stats.evidence(about) {
                Evidence::Shows(convention) => shown[usize::from(convention)] = true,
                Evidence::Unclear(example) => _ = unclear.get_or_insert((name, example)),
                Evidence::None => {}
            }
        }
        let convention = answer.or((shown[0] != shown[1]).then_some(shown[1]));
        let Some((column, (line, value))) = unclear else { return convention };
        let convention = convention.or(usual);
        if convention.is_none() {
            questions.push(Question {
                about,
                column: column.clone(),
                line: *line,
                value: value.clone(),
            });
        }
        convention
    }
}

impl Plan {
    pub(super) fn columns(&self) -> Vec<Column> {
        self.readers
            .iter()
            .zip(&self.layout.names)
            .map(|(reader, name)| reader.column(name))
            .collect()
    }

    /// The good rows of `chunk`. The others go into `report`.
    pub(super) fn convert(&self, chunk: &Chunk, report: &mut Report) -> Result<RecordBatch> {
        let layout = &self.layout;
        let width = self.readers.len();
        let mut builders: Vec<_> =
            self.readers.iter().map(|r| Builder::new(r, chunk.row_count())).collect();
        let mut values = Vec::with_capacity(width);
        let mut last = None;
        report.has_mismatches |= chunk.names.as_ref().is_some_and(|names| names.len() > width);
        for row in layout.body(chunk) {
            let line = row.line;
            let is_text = self.options.separator.is_some();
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
            report.has_mismatches = report.has_mismatches
                || self.empty_columns.iter().any(|at| {
                    let cell = row.cell(layout.margin + at);
                    !cell.is_blank() && is_value(cell)
                });
            values.clear();
            let cells = self.readers.iter().zip(layout.margin..);
            values.extend(cells.map_while(|(reader, at)| reader.read(row.cell(at))));
            if let Some(reader) = self.readers.get(values.len()) {
                report.has_mismatches = true;
                report.bad.add(|| {
                    let name = &layout.names[values.len()];
                    let label = reader.column_type.label();
                    let text = excerpt(row.cell(layout.margin + values.len()).text);
                    format!("Line {line}: “{text}” in {name} cannot be read as {label}")
                });
                continue;
            }
            if is_text && row.width < width {
                report.short.add(|| line.to_string());
            }
            for (builder, value) in builders.iter_mut().zip(&values) {
                builder.push(*value);
            }
            last = Some(row);
        }
        if let Some(last) = last {
            report.totals = is_totals(last).then_some(last.line);
        }
        batch_of(builders.into_iter().zip(&self.readers).map(|(builder, r)| Ok(builder.finish(r))))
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
            let values = self.readers.len();
            format!("Most rows have {values} values, but the header names only the first {names}.")
        });
        let columns = self.readers.iter().zip(&self.layout.names).flat_map(|(reader, name)| {
            let null_marker =
                reader.null_marker.map(|word| format!("“{word}” in {name} is read as NULL."));
            let currency =
                reader.currency.map(|sign| format!("The amounts in {name} lose their {sign}."));
            null_marker.into_iter().chain(currency)
        });
        let unwrapped = "The rows are the JSON object's one list. Its other members are left out.";
        title
            .chain(short_header)
            .chain(sample.is_unwrapped.then(|| unwrapped.into()))
            .chain(columns)
            .chain(self.outliers.clone())
            .collect()
    }
}
