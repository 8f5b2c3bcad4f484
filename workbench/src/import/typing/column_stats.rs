//! Which types fit a column's cells.

use super::{
    column_reader::{ColumnReader, boolean},
    number::{MAX_DIGITS, Number, scientific},
    timestamp::{Timestamp, time_of_day},
};
use crate::import::{
    Ambiguity, ColumnType,
    cells::{Cell, CellKind},
};

/// What programs write for a value that is not there.
const NULL_MARKERS: [&str; 8] = ["NA", "N/A", "n/a", "#N/A", "NULL", "null", "\\N", "-"];
/// With more text cells than this, a column is plainly text and needs no note.
const MAX_OUTLIERS: usize = 5;
/// More decimals than this come from a float, not from a price.
const MAX_DECIMALS: u8 = 9;

#[derive(Clone, Default)]
pub(super) struct ColumnStats {
    chosen: Option<ColumnType>,
    pub null_marker: Option<&'static str>,
    values: u64,
    /// The first few previewed cells that are neither numbers nor dates, with their lines.
    outliers: Vec<(u64, String)>,
    /// With a decimal point, and with a decimal comma.
    numbers: [NumberStats; 2],
    /// With the month first, and with the day first.
    timestamps: [TimestampStats; 2],
    has_other_than_booleans: bool,
    has_other_than_times: bool,
}

#[derive(Clone, Default)]
struct NumberStats {
    mismatches: u64,
    whole: u8,
    scale: u8,
    currency: Option<char>,
    passes_64_bits: bool,
    needs_float: bool,
    inexact_as_float: bool,
    /// The first cell that the other reading would take differently, with its line.
    example: Option<(u64, String)>,
}

#[derive(Clone, Default)]
struct TimestampStats {
    mismatches: u64,
    has_time: bool,
    has_zoned: bool,
    has_unzoned: bool,
    example: Option<(u64, String)>,
}

/// What a column shows of the file's decimal mark or date order.
pub(super) enum Evidence<'a> {
    None,
    Shows(bool),
    /// Both readings fit, and differ in this cell.
    Unclear(&'a (u64, String)),
}

impl ColumnStats {
    pub(super) fn new(chosen: Option<ColumnType>, null_marker: Option<&'static str>) -> Self {
        Self { chosen, null_marker, ..Self::default() }
    }

    /// `previewed` cells are ones that the user has been told of, so they may stand for NULL.
    pub(super) fn add(&mut self, cell: Cell, line: u64, previewed: bool) {
        let text = cell.text.trim_ascii();
        if previewed && self.null_marker.is_none() && cell.kind == CellKind::Plain {
            self.null_marker = NULL_MARKERS.into_iter().find(|word| *word == text);
        }
        if cell.is_blank()
            || self.null_marker == Some(text)
            || self.chosen == Some(ColumnType::Text)
        {
            return;
        }
        self.values += 1;
        if previewed
            && self.outliers.len() <= MAX_OUTLIERS
            && !super::is_number(text)
            && [false, true].iter().all(|day_first| Timestamp::parse(text, *day_first).is_none())
        {
            self.outliers.push((line, text.into()));
        }
        // One mismatch rules a guess out. For a chosen type they are counted, to find its best
        // form.
        let is_chosen = self.chosen.is_some();
        for (numbers, comma) in self.numbers.iter_mut().zip([false, true]) {
            if is_chosen || numbers.mismatches == 0 {
                numbers.mismatches +=
                    u64::from(numbers.add(cell, comma, line, is_chosen).is_none());
            }
        }
        for (timestamps, day_first) in self.timestamps.iter_mut().zip([false, true]) {
            if is_chosen || timestamps.mismatches == 0 {
                timestamps.mismatches += u64::from(timestamps.add(text, day_first, line).is_none());
            }
        }
        self.has_other_than_booleans = self.has_other_than_booleans
            || cell.kind == CellKind::Quoted
            || boolean(text, false).is_none();
        self.has_other_than_times = self.has_other_than_times || time_of_day(text).is_none();
    }

    /// Whether it has had no value, and no type was chosen.
    pub(super) fn has_no_values(&self) -> bool {
        self.values == 0 && self.chosen.is_none()
    }

    /// The first of a few words among numbers or dates, such as a row of totals brings.
    pub(super) fn outlier(&self) -> Option<&(u64, String)> {
        let count = self.outliers.len();
        self.outliers.first().filter(|_| count <= MAX_OUTLIERS && 2 * (count as u64) < self.values)
    }

    pub(super) fn evidence(&self, about: Ambiguity) -> Evidence<'_> {
        use ColumnType::*;
        let (applies, [no, yes]) = match about {
            Ambiguity::DecimalComma => (
                matches!(self.chosen, None | Some(Integer | Decimal | Float)),
                self.numbers.each_ref().map(|numbers| (numbers.mismatches, &numbers.example)),
            ),
            Ambiguity::DayFirst => (
                matches!(self.chosen, None | Some(Date | DateTime | Instant)),
                self.timestamps
                    .each_ref()
                    .map(|timestamps| (timestamps.mismatches, &timestamps.example)),
            ),
        };
        match no.1 {
            _ if !applies || (self.chosen.is_none() && no.0.min(yes.0) > 0) => Evidence::None,
            _ if no.0 != yes.0 => Evidence::Shows(yes.0 < no.0),
            Some(example) => Evidence::Unclear(example),
            None => Evidence::None,
        }
    }

    /// The reader of the narrowest type that holds every cell. Where the column is ambiguous, the
    /// file's decimal mark and date order decide.
    pub(super) fn reader(&self, comma: Option<bool>, day_first: Option<bool>) -> ColumnReader {
        let own = |about, convention| match self.evidence(about) {
            Evidence::Shows(shown) => Some(shown),
            _ => convention,
        };
        let comma = own(Ambiguity::DecimalComma, comma);
        let day_first = own(Ambiguity::DayFirst, day_first);
        let numbers = &self.numbers[usize::from(comma == Some(true))];
        let timestamps = &self.timestamps[usize::from(day_first == Some(true))];
        let column_type = self.chosen.unwrap_or_else(|| match () {
            _ if self.values == 0 => ColumnType::Text,
            _ if numbers.mismatches == 0 => numbers.column_type(),
            _ if timestamps.mismatches == 0 => timestamps.column_type(),
            _ if !self.has_other_than_booleans => ColumnType::Boolean,
            _ if !self.has_other_than_times => ColumnType::Time,
            _ => ColumnType::Text,
        });
        // Room to spare lets larger values further down be read without starting over.
        let precision = if numbers.whole.max(6) + numbers.scale <= 15 { 18 } else { MAX_DIGITS };
        let decimal = match column_type {
            ColumnType::Text => {
                return ColumnReader { is_chosen: self.chosen.is_some(), ..ColumnReader::TEXT };
            }
            ColumnType::Integer if numbers.passes_64_bits => Some((MAX_DIGITS, 0)),
            ColumnType::Decimal => Some((precision, numbers.scale)),
            _ => None,
        };
        let is_chosen = self.chosen.is_some();
        let currency = numbers.currency;
        let null_marker = self.null_marker;
        ColumnReader { column_type, is_chosen, decimal, comma, day_first, currency, null_marker }
    }
}

impl NumberStats {
    fn add(&mut self, cell: Cell, comma: bool, line: u64, is_chosen: bool) -> Option<()> {
        let text = cell.text.trim_ascii();
        let is_typed = cell.kind != CellKind::Number;
        if !is_chosen && cell.kind == CellKind::Quoted {
            return None;
        }
        let comma = comma && is_typed;
        let Some(number) = Number::parse(text, comma) else {
            scientific(text, comma)?;
            self.needs_float = true;
            return Some(());
        };
        self.currency = self.currency.or(number.currency);
        let is_mixed = number.currency.is_some_and(|currency| self.currency != Some(currency));
        if !is_chosen && (number.is_code || is_mixed) {
            return None;
        }
        self.whole = self.whole.max(number.whole);
        self.scale = self.scale.max(number.scale);
        self.passes_64_bits |= number.scale == 0 && i64::try_from(number.digits).is_err();
        self.inexact_as_float = self.inexact_as_float || !number.is_exact_as_float();
        if number.has_separator && is_typed {
            self.example.get_or_insert_with(|| (line, text.into()));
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
    fn add(&mut self, text: &str, day_first: bool, line: u64) -> Option<()> {
        let timestamp = Timestamp::parse(text, day_first)?;
        self.has_time |= timestamp.has_time;
        self.has_zoned |= timestamp.has_zone;
        self.has_unzoned |= !timestamp.has_zone;
        if self.example.is_none() && timestamp.is_ambiguous(text) {
            self.example = Some((line, text.into()));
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
pub(super) fn is_value(cell: Cell) -> bool {
    let mut stats = ColumnStats::default();
    stats.add(cell, 0, false);
    stats.reader(None, None).column_type != ColumnType::Text
}
