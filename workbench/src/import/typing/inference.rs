//! Deciding how each column is read.

use jobdeck_core::Result;

use super::{
    column_reader::ColumnReader,
    column_stats::{ColumnStats, Convention, Evidence},
    layout::{Layout, check_width},
    null_markers::NullMarkers,
    plan::Plan,
};
use crate::import::{
    Ambiguity, ColumnType, FileOptions, Question,
    cells::Chunk,
    columns::Names,
    notes::{Example, Findings},
};

/// Collects each column's statistics, and makes a plan from them.
pub(super) struct Inference<'a> {
    options: FileOptions,
    null_markers: NullMarkers,
    names: Names,
    columns: Vec<ColumnStats>,
    /// The readers that were chosen from the first rows, and the cells that do not fit each.
    earlier: &'a [ColumnReader],
    mismatches: Vec<Findings>,
}

impl<'a> Inference<'a> {
    pub(super) fn new(options: &FileOptions, earlier: Option<&'a Plan>) -> Self {
        let earlier = earlier.map_or(&[][..], |plan| &plan.readers);
        Self {
            options: options.clone(),
            null_markers: NullMarkers::new(options),
            names: Names::default(),
            columns: Vec::new(),
            earlier,
            mismatches: vec![Findings::default(); earlier.len()],
        }
    }

    pub(super) fn add(&mut self, layout: &Layout, chunk: &Chunk) -> Result<()> {
        let positions = layout.positions(chunk, &mut self.names);
        check_width(positions.len())?;
        if positions.len() > self.columns.len() {
            for (at, name) in self.names.unique().iter().enumerate().skip(self.columns.len()) {
                self.columns.push(ColumnStats::new(self.chosen_type(at, name)));
            }
        }
        for row in layout.body(chunk).filter(|row| !layout.overflows(*row)) {
            let place = layout.place(row);
            for (at, position) in positions.iter().enumerate() {
                let cell = row.cell_at(*position);
                if self.null_markers.find(cell).is_some() {
                    continue;
                }
                self.columns[at].add(cell, place);
                if self.earlier.get(at).is_some_and(|reader| reader.read(cell).is_none()) {
                    self.mismatches[at].add(|| Example::new(cell.text, place).to_string());
                }
            }
        }
        Ok(())
    }

    fn chosen_type(&self, column: usize, name: &str) -> Option<ColumnType> {
        let name = name.to_lowercase();
        let is_text = self.options.text_columns.iter().any(|text| text.to_lowercase() == name);
        self.options.types.get(&(column as u32)).copied().or(is_text.then_some(ColumnType::Text))
    }

    /// The plan, and how it departs from the earlier one in ways that the user would notice.
    pub(super) fn finish(self) -> (Plan, Vec<String>) {
        let names = self.names.unique();
        let mut questions = Vec::new();
        let decimal_comma = self.convention(Ambiguity::DecimalComma, &names, &mut questions);
        let day_first = self.convention(Ambiguity::DayFirst, &names, &mut questions);
        let mut readers = Vec::new();
        let mut remarks = Vec::new();
        let mut changes = Vec::new();
        for (at, (stats, name)) in self.columns.iter().zip(&names).enumerate() {
            let convention = |about, of_file| Convention { fixed: self.fixed(about, at), of_file };
            let (reader, remark) = stats.decide(
                convention(Ambiguity::DecimalComma, decimal_comma),
                convention(Ambiguity::DayFirst, day_first),
            );
            match self.earlier.get(at).map(|earlier| earlier.column_type) {
                Some(was)
                    if was != ColumnType::Text
                        && reader.column_type == ColumnType::Text
                        && self.mismatches[at].count > 0 =>
                {
                    changes.push(format!(
                        "The column {name} is Text, not {}, so that no value is lost: {}.",
                        was.label(),
                        self.mismatches[at].join("; ")
                    ));
                }
                _ => remarks.extend(remark.map(|remark| format!("The column {name} {remark}."))),
            }
            readers.push(reader);
        }
        let options = FileOptions { decimal_comma, day_first, ..self.options };
        let Self { names: file_names, null_markers, .. } = self;
        (Plan { file_names, names, readers, null_markers, questions, remarks, options }, changes)
    }

    fn answer(&self, about: Ambiguity) -> Option<bool> {
        match about {
            Ambiguity::DecimalComma => self.options.decimal_comma,
            Ambiguity::DayFirst => self.options.day_first,
        }
    }

    /// The user's answer, or what the preview showed for the column.
    fn fixed(&self, about: Ambiguity, column: usize) -> Option<bool> {
        let shown = self.earlier.get(column).and_then(|reader| match about {
            Ambiguity::DecimalComma => reader.comma,
            Ambiguity::DayFirst => reader.day_first,
        });
        self.answer(about).or(shown)
    }

    /// The user's answer, or what the columns agree on. Without either, it asks if it matters.
    fn convention(
        &self,
        about: Ambiguity,
        names: &[String],
        questions: &mut Vec<Question>,
    ) -> Option<bool> {
        let mut shown = [false; 2];
        let mut unclear = None;
        for (at, (stats, name)) in self.columns.iter().zip(names).enumerate() {
            match stats.evidence(about) {
                Evidence::Shows(convention) => shown[usize::from(convention)] = true,
                Evidence::Unclear(example) if self.fixed(about, at).is_none() => {
                    unclear.get_or_insert((name, example));
                }
                _ => {}
            }
        }
        let separator = self.options.separator.filter(|_| about == Ambiguity::DecimalComma);
        // Semicolons speak for a decimal comma, so a point in one column says little of another.
        let agreed = (shown[0] != shown[1]).then_some(shown[1]);
        let agreed = agreed.filter(|comma| *comma || separator != Some(';'));
        let convention = self.answer(about).or(agreed);
        let Some((column, example)) = unclear else { return convention };
        // Where commas separate the cells, an ambiguous number has a decimal point.
        let convention = convention.or((separator == Some(',')).then_some(false));
        if convention.is_none() {
            let Example { line, text: value } = example.clone();
            questions.push(Question { about, column: column.clone(), line, value });
        }
        convention
    }
}
