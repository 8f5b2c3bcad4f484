//! Which types fit a column's cells.

use super::{
    column_reader::{ColumnReader, boolean},
    nested::NestedStats,
    number::{MAX_DIGITS, Number, scientific},
    spellings::Spellings,
    timestamp::{Timestamp, duration, may_be_score, time_of_day},
};
use crate::import::{
    Ambiguity, ColumnType,
    cells::{Cell, CellKind},
    notes::{Example, Place},
};

/// With more text cells than this, a column is plainly text and needs no note.
const MAX_OUTLIERS: usize = 5;
/// More decimals than this come from a float, not from a price.
const MAX_DECIMALS: u8 = 9;

#[derive(Clone, Default)]
pub(super) struct ColumnStats {
    chosen: Option<ColumnType>,
    /// How many levels within a cell its values lie.
    depth: u8,
    /// How many cells had a value other than a JSON array or object, and the first of them.
    values: u64,
    first: Option<Example>,
    nested: Option<NestedStats>,
    /// Whether it has had a value other than a JSON string.
    pub has_unquoted: bool,
    /// Whether a sheet stores one of its cells as text.
    has_stored_text: bool,
    /// The first few cells that are neither numbers nor dates.
    outliers: Vec<Example>,
    /// With a decimal point, and with a decimal comma.
    numbers: [NumberStats; 2],
    /// Whether a cell is a number with either mark, and not the same one.
    has_two_readings: bool,
    spellings: Spellings,
    /// A cell, and an earlier one that is the same number.
    respelled: Option<(Example, String)>,
    /// With the month first, and with the day first.
    timestamps: [TimestampStats; 2],
    has_other_than_booleans: bool,
    has_other_than_times: bool,
    has_certain_time: bool,
    has_other_than_durations: bool,
    has_stored_duration: bool,
}

#[derive(Clone, Default)]
struct NumberStats {
    mismatches: Mismatches,
    whole: u8,
    scale: u8,
    unit: Option<char>,
    /// Whether a number other than 0 has no unit.
    has_bare: bool,
    /// Whether a cell can hardly be anything but a number.
    is_certain: bool,
    passes_64_bits: bool,
    needs_float: bool,
    inexact_as_float: bool,
    /// The first cell that the other reading would take differently.
    example: Option<Example>,
}

#[derive(Clone, Default)]
struct TimestampStats {
    mismatches: Mismatches,
    is_certain: bool,
    has_time: bool,
    has_zoned: bool,
    has_unzoned: bool,
    example: Option<Example>,
    /// The latest date whose year has two digits, and that year in full.
    latest_short_year: Option<(i64, Example)>,
}

/// The cells that a reading does not take.
#[derive(Clone, Default)]
struct Mismatches {
    count: u64,
    first: Option<Example>,
}

/// What a column shows of the file's decimal mark or date order.
pub(super) enum Evidence<'a> {
    None,
    Shows(bool),
    /// Both readings fit, and differ in this cell.
    Unclear(&'a Example),
}

/// A decimal mark or a date order, from outside the column.
#[derive(Clone, Copy)]
pub(super) struct Convention {
    /// What the user has chosen or has been shown. No cell overrides it.
    pub fixed: Option<bool>,
    /// What holds for a column that does not tell.
    pub of_file: Option<bool>,
}

impl Convention {
    pub(super) const NONE: Self = Self { fixed: None, of_file: None };
}

impl ColumnStats {
    pub(super) fn new(chosen: Option<ColumnType>) -> Self {
        Self { chosen: chosen.filter(|it| *it != ColumnType::Nested), ..Self::default() }
    }

    pub(super) fn nested(depth: u8) -> Self {
        Self { depth, ..Self::default() }
    }

    pub(super) fn add(&mut self, cell: Cell, place: Place) {
        if cell.is_blank() {
            return;
        }
        let text = cell.text.trim_ascii();
        self.has_unquoted |= cell.kind != CellKind::Quoted;
        if cell.kind == CellKind::Json {
            let nested = self.nested.get_or_insert_with(|| NestedStats::new(text, self.depth));
            return nested.add(text, place, self.depth);
        }
        if self.chosen == Some(ColumnType::Text) {
            return;
        }
        self.values += 1;
        self.first.get_or_insert_with(|| Example::new(text, place));
        self.has_stored_text |= cell.kind == CellKind::Text;
        self.add_to_readings(cell, text, place);

        self.has_other_than_booleans = self.has_other_than_booleans
            || cell.kind == CellKind::Quoted
            || boolean(text, false).is_none();
        self.has_other_than_times = self.has_other_than_times || time_of_day(text).is_none();
        self.has_certain_time = self.has_certain_time || !may_be_score(text);
        self.has_other_than_durations = self.has_other_than_durations || duration(text).is_none();
        self.has_stored_duration |= cell.kind == CellKind::Duration;
    }

    /// One mismatch rules a guess out. For a chosen type they are counted, to find its best form.
    fn add_to_readings(&mut self, cell: Cell, text: &str, place: Place) {
        let is_chosen = self.chosen.is_some();
        let mut is_number = false;
        for (numbers, comma) in self.numbers.iter_mut().zip([false, true]) {
            if is_chosen || numbers.mismatches.count == 0 {
                let fits = numbers.add(cell, comma, place, is_chosen).is_some();
                numbers.mismatches.add_unless(fits, text, place);
                is_number |= fits;
            }
        }
        let mut is_timestamp = false;
        for (timestamps, day_first) in self.timestamps.iter_mut().zip([false, true]) {
            if is_chosen || timestamps.mismatches.count == 0 {
                let fits = timestamps.add(text, day_first, place).is_some();
                timestamps.mismatches.add_unless(fits, text, place);
                is_timestamp |= fits;
            }
        }
        if is_number && cell.kind != CellKind::Number {
            self.has_two_readings = self.has_two_readings || has_two_readings(text);
            if self.respelled.is_none() {
                let earlier = self.spellings.add(cell);
                self.respelled = earlier.map(|earlier| (Example::new(text, place), earlier));
            }
        }
        if self.outliers.len() <= MAX_OUTLIERS
            && (cell.kind == CellKind::Text
                || !(is_number || is_timestamp || is_number_or_date(text)))
        {
            self.outliers.push(Example::new(text, place));
        }
    }

    pub(super) fn evidence(&self, about: Ambiguity) -> Evidence<'_> {
        use ColumnType::*;
        let (applies, [no, yes]) = match about {
            Ambiguity::DecimalComma => (
                matches!(self.chosen, None | Some(Integer | Decimal | Float)),
                self.numbers.each_ref().map(|it| (it.mismatches.count, &it.example)),
            ),
            Ambiguity::DayFirst => (
                matches!(self.chosen, None | Some(Date | DateTime | Instant)),
                self.timestamps.each_ref().map(|it| (it.mismatches.count, &it.example)),
            ),
        };
        let is_text = self.has_stored_text || self.nested.is_some() || no.0.min(yes.0) > 0;
        match no.1 {
            _ if !applies || (self.chosen.is_none() && is_text) => Evidence::None,
            _ if no.0 != yes.0 => Evidence::Shows(yes.0 < no.0),
            Some(example) => Evidence::Unclear(example),
            None => Evidence::None,
        }
    }

    /// The reader of the narrowest type that holds every cell, and what there is to say of it. That
    /// follows the words "The column x".
    pub(super) fn decide(
        &self,
        marks: Convention,
        orders: Convention,
    ) -> (ColumnReader, Option<String>) {
        let is_chosen = self.chosen.is_some();
        let has_json = self.nested.is_some();
        let text = ColumnReader { is_chosen, has_json, ..ColumnReader::default() };
        if !is_chosen && self.values == 0 {
            return match self.nested.as_ref().map(NestedStats::reader) {
                None => (ColumnReader { awaits_values: true, ..text }, None),
                Some(None) => {
                    (text, Some("is JSON text, because its values differ in shape".into()))
                }
                Some(nested) => {
                    (ColumnReader { column_type: ColumnType::Nested, nested, ..text }, None)
                }
            };
        }
        let shown = |about| match self.evidence(about) {
            Evidence::Shows(shown) => Some(shown),
            _ => None,
        };
        // Where no cell could be read with the chosen mark in another way, the choice is not at stake.
        let own_mark = shown(Ambiguity::DecimalComma);
        let has_own_mark = !self.has_two_readings
            && own_mark.zip(marks.fixed).is_some_and(|(own, fixed)| own != fixed);
        let comma = marks.fixed.filter(|_| !has_own_mark).or(own_mark).or(marks.of_file);
        let day_first = orders.fixed.or(shown(Ambiguity::DayFirst)).or(orders.of_file);
        let is_open = |about, known: Option<bool>| {
            known.is_none() && matches!(self.evidence(about), Evidence::Unclear(_))
        };
        if is_open(Ambiguity::DecimalComma, comma) || is_open(Ambiguity::DayFirst, day_first) {
            return (text, None);
        }

        let numbers = &self.numbers[usize::from(comma == Some(true))];
        let timestamps = &self.timestamps[usize::from(day_first == Some(true))];
        let column_type = self.chosen.unwrap_or_else(|| self.fitting_type(numbers, timestamps));
        let doubt = self.doubt(column_type, numbers, timestamps).filter(|_| !is_chosen);
        if column_type == ColumnType::Text || doubt.is_some() {
            return (text, doubt.map(|why| format!("is Text, because {why}")));
        }
        let scale = match column_type {
            ColumnType::Integer if numbers.passes_64_bits => Some(0),
            ColumnType::Decimal => Some(numbers.scale),
            _ => None,
        };
        let unit = numbers.unit;
        let remark = timestamps.latest_short_year.as_ref().map(|(year, example)| {
            format!(
                "has years of two digits, which are read as 1969 to 2068: {example}, which is in {year}"
            )
        });
        (ColumnReader { column_type, scale, comma, day_first, has_own_mark, unit, ..text }, remark)
    }

    fn fitting_type(&self, numbers: &NumberStats, timestamps: &TimestampStats) -> ColumnType {
        match () {
            _ if self.values == 0 || self.has_stored_text || self.nested.is_some() => {
                ColumnType::Text
            }
            _ if numbers.mismatches.count == 0 => numbers.column_type(),
            _ if timestamps.mismatches.count == 0 => timestamps.column_type(),
            _ if !self.has_other_than_booleans => ColumnType::Boolean,
            _ if self.has_stored_duration && !self.has_other_than_durations => ColumnType::Duration,
            _ if !self.has_other_than_times => ColumnType::Time,
            _ => ColumnType::Text,
        }
    }

    /// Why the column is text although its cells, or most of them, look like something else.
    fn doubt(
        &self,
        fitting: ColumnType,
        numbers: &NumberStats,
        timestamps: &TimestampStats,
    ) -> Option<String> {
        use ColumnType::*;
        let advice = format!("Choose {} if that is what it holds", fitting.label());
        let uncertain =
            |what| Some(format!("{}, which need not be {what}. {advice}", self.first.as_ref()?));
        match fitting {
            Integer | Decimal | Float if let Some((example, earlier)) = &self.respelled => {
                Some(format!("{example}, which as a number would equal “{earlier}”. {advice}"))
            }
            Integer | Decimal | Float if !numbers.is_certain => uncertain("a number"),
            Date if !timestamps.is_certain => uncertain("a date"),
            Time if !self.has_certain_time => uncertain("a time"),
            Text if self.has_stored_text && numbers.mismatches.count.min(timestamps.mismatches.count) == 0 => {
                Some("the sheet stores numbers or dates in it as text. Choose their type to convert them".into())
            }
            Text => {
                let contrary = |about, mismatches: &Mismatches, what| {
                    let is_shown = matches!(self.evidence(about), Evidence::Shows(_));
                    let example = mismatches.first.as_ref().filter(|_| is_shown)?;
                    Some(format!("{example}, which does not fit the {what}"))
                };
                let count = self.outliers.len();
                let are_few = count <= MAX_OUTLIERS && 2 * (count as u64) < self.values;
                contrary(Ambiguity::DecimalComma, &numbers.mismatches, "decimal mark")
                    .or_else(|| contrary(Ambiguity::DayFirst, &timestamps.mismatches, "date order"))
                    .or_else(|| self.outliers.first().filter(|_| are_few).map(Example::to_string))
            }
            _ => None,
        }
    }
}

fn has_two_readings(text: &str) -> bool {
    let [point, comma] = [false, true].map(|comma| Number::parse(text, comma));
    point.zip(comma).is_some_and(|(point, _)| point.has_separator)
}

fn is_number_or_date(text: &str) -> bool {
    super::is_number(text)
        || [false, true].into_iter().any(|day_first| Timestamp::parse(text, day_first).is_some())
}

impl Mismatches {
    fn add_unless(&mut self, fits: bool, text: &str, place: Place) {
        if !fits {
            self.count += 1;
            self.first.get_or_insert_with(|| Example::new(text, place));
        }
    }
}

impl NumberStats {
    fn add(&mut self, cell: Cell, comma: bool, place: Place, is_chosen: bool) -> Option<()> {
        let text = cell.text.trim_ascii();
        let is_typed = cell.kind != CellKind::Number;
        if !is_chosen && cell.kind == CellKind::Quoted {
            return None;
        }
        let comma = comma && is_typed;
        let Some(number) = Number::parse(text, comma) else {
            scientific(text, comma)?;
            self.needs_float = true;
            // `1E3` may be a code.
            self.is_certain |=
                !is_typed || !matches!(text.as_bytes(), [_, b'e' | b'E', b'0'..=b'9', ..]);
            return Some(());
        };
        self.unit = self.unit.or(number.unit);
        self.has_bare |= number.unit.is_none() && number.digits != 0;
        let is_mixed = !number.fits_unit(self.unit) || (self.has_bare && self.unit == Some('%'));
        if !is_chosen && (number.is_code || is_mixed) {
            return None;
        }
        // `(1)` may be a footnote.
        self.is_certain |= !text.starts_with('(') || number.has_separator || number.unit.is_some();
        self.whole = self.whole.max(number.whole);
        self.scale = self.scale.max(number.scale);
        self.passes_64_bits |= number.scale == 0 && i64::try_from(number.digits).is_err();
        self.inexact_as_float = self.inexact_as_float || !number.is_exact_as_float();
        if number.has_separator && is_typed {
            self.example.get_or_insert_with(|| Example::new(text, place));
        }
        Some(())
    }

    fn column_type(&self) -> ColumnType {
        let is_too_wide = self.whole + self.scale > MAX_DIGITS;
        match self.scale {
            _ if !self.inexact_as_float && (self.needs_float || self.scale > MAX_DECIMALS) => {
                ColumnType::Float
            }
            _ if self.needs_float || is_too_wide => ColumnType::Text,
            0 => ColumnType::Integer,
            _ => ColumnType::Decimal,
        }
    }
}

impl TimestampStats {
    fn add(&mut self, text: &str, day_first: bool, place: Place) -> Option<()> {
        let timestamp = Timestamp::parse(text, day_first)?;
        self.is_certain |= !timestamp.may_be_version(text);
        self.has_time |= timestamp.has_time;
        self.has_zoned |= timestamp.has_zone;
        self.has_unzoned |= !timestamp.has_zone;
        if self.example.is_none() && timestamp.is_ambiguous(text) {
            self.example = Some(Example::new(text, place));
        }
        if let Some(year) = timestamp.completed_year
            && self.latest_short_year.as_ref().is_none_or(|(latest, _)| year > *latest)
        {
            self.latest_short_year = Some((year, Example::new(text, place)));
        }
        Some(())
    }

    fn column_type(&self) -> ColumnType {
        match (self.has_zoned, self.has_unzoned) {
            (true, true) => ColumnType::Text,
            (true, false) => ColumnType::Instant,
            _ if self.has_time => ColumnType::DateTime,
            _ => ColumnType::Date,
        }
    }
}

/// Whether `cell` is a number, a date or the like, and so hardly the name of a column.
pub(in crate::import) fn is_value(cell: Cell) -> bool {
    let mut stats = ColumnStats::default();
    stats.add(cell, Place::default());
    let mut readings = stats.numbers.iter().zip(&stats.timestamps);
    cell.kind == CellKind::Json
        || readings.any(|(numbers, timestamps)| {
            stats.fitting_type(numbers, timestamps) != ColumnType::Text
        })
}
