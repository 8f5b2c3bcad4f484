//! What a column's cells allow it to be.

use super::{
    moment::{Moment, time_of_day},
    number::{MOST_DIGITS, Number, scientific},
    reading::{Reading, boolean},
};
use crate::import::{
    ColumnType, Doubt,
    cells::{Cell, Mark},
};

/// What programs write for a value that is not there.
const MISSING: [&str; 8] = ["NA", "N/A", "n/a", "#N/A", "NULL", "null", "\\N", "-"];
/// More words than this make a column one of words.
const MOST_STRAYS: usize = 5;
/// More decimals than this come from a float, not from a price.
const MOST_DECIMALS: u8 = 9;

#[derive(Clone, Default)]
pub(super) struct Tally {
    chosen: Option<ColumnType>,
    pub missing: Option<&'static str>,
    values: u64,
    /// The first few previewed cells that are neither numbers nor dates, with their lines.
    strays: Vec<(u64, String)>,
    /// With a decimal point, and with a decimal comma.
    numbers: [Numbers; 2],
    /// With the month first, and with the day first.
    moments: [Moments; 2],
    has_other_than_booleans: bool,
    has_other_than_times: bool,
}

#[derive(Clone, Default)]
struct Numbers {
    misfits: u64,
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
struct Moments {
    misfits: u64,
    has_time: bool,
    has_zoned: bool,
    has_unzoned: bool,
    example: Option<(u64, String)>,
}

/// What a column says of one of the file's habits.
pub(super) enum Evidence<'a> {
    None,
    Shows(bool),
    /// Both readings fit, and differ in this cell.
    Unclear(&'a (u64, String)),
}

impl Tally {
    pub(super) fn new(chosen: Option<ColumnType>, missing: Option<&'static str>) -> Self {
        Self { chosen, missing, ..Self::default() }
    }

    /// `previewed` cells are ones that the user has been told of, so they may stand for NULL.
    pub(super) fn add(&mut self, cell: Cell, line: u64, previewed: bool) {
        let text = cell.text.trim_ascii();
        if previewed && self.missing.is_none() && cell.mark == Mark::Plain {
            self.missing = MISSING.into_iter().find(|word| *word == text);
        }
        if cell.is_blank() || self.missing == Some(text) || self.chosen == Some(ColumnType::Text) {
            return;
        }
        self.values += 1;
        if previewed
            && self.strays.len() <= MOST_STRAYS
            && !super::is_number(text)
            && [false, true].iter().all(|day_first| Moment::parse(text, *day_first).is_none())
        {
            self.strays.push((line, text.into()));
        }
        // One misfit rules a guess out. For a chosen type they are counted, to find its best form.
        let is_chosen = self.chosen.is_some();
        for (numbers, comma) in self.numbers.iter_mut().zip([false, true]) {
            if is_chosen || numbers.misfits == 0 {
                numbers.misfits += u64::from(numbers.add(cell, comma, line, is_chosen).is_none());
            }
        }
        for (moments, day_first) in self.moments.iter_mut().zip([false, true]) {
            if is_chosen || moments.misfits == 0 {
                moments.misfits += u64::from(moments.add(text, day_first, line).is_none());
            }
        }
        self.has_other_than_booleans = self.has_other_than_booleans
            || cell.mark == Mark::Quoted
            || boolean(text, false).is_none();
        self.has_other_than_times = self.has_other_than_times || time_of_day(text).is_none();
    }

    /// Whether nothing has told its type yet.
    pub(super) fn is_unseen(&self) -> bool {
        self.values == 0 && self.chosen.is_none()
    }

    /// The first of a few words among numbers or dates, such as a row of totals brings.
    pub(super) fn stray(&self) -> Option<&(u64, String)> {
        let count = self.strays.len();
        self.strays.first().filter(|_| count <= MOST_STRAYS && 2 * (count as u64) < self.values)
    }

    pub(super) fn evidence(&self, about: Doubt) -> Evidence<'_> {
        use ColumnType::*;
        let (applies, [no, yes]) = match about {
            Doubt::DecimalComma => (
                matches!(self.chosen, None | Some(Integer | Decimal | Float)),
                self.numbers.each_ref().map(|numbers| (numbers.misfits, &numbers.example)),
            ),
            Doubt::DayFirst => (
                matches!(self.chosen, None | Some(Date | DateTime | Instant)),
                self.moments.each_ref().map(|moments| (moments.misfits, &moments.example)),
            ),
        };
        match no.1 {
            _ if !applies || (self.chosen.is_none() && no.0.min(yes.0) > 0) => Evidence::None,
            _ if no.0 != yes.0 => Evidence::Shows(yes.0 < no.0),
            Some(example) => Evidence::Unclear(example),
            None => Evidence::None,
        }
    }

    /// The narrowest reading that holds every cell. The file's habits decide where both would.
    pub(super) fn reading(&self, comma: Option<bool>, day_first: Option<bool>) -> Reading {
        let own = |about, habit| match self.evidence(about) {
            Evidence::Shows(shown) => Some(shown),
            _ => habit,
        };
        let (comma, day_first) = (own(Doubt::DecimalComma, comma), own(Doubt::DayFirst, day_first));
        let numbers = &self.numbers[usize::from(comma == Some(true))];
        let moments = &self.moments[usize::from(day_first == Some(true))];
        let column_type = self.chosen.unwrap_or_else(|| match () {
            _ if self.values == 0 => ColumnType::Text,
            _ if numbers.misfits == 0 => numbers.column_type(),
            _ if moments.misfits == 0 => moments.column_type(),
            _ if !self.has_other_than_booleans => ColumnType::Boolean,
            _ if !self.has_other_than_times => ColumnType::Time,
            _ => ColumnType::Text,
        });
        // Room to spare lets larger values further down be read without starting over.
        let precision = if numbers.whole.max(6) + numbers.scale <= 15 { 18 } else { MOST_DIGITS };
        let decimal = match column_type {
            ColumnType::Text => {
                return Reading { is_chosen: self.chosen.is_some(), ..Reading::TEXT };
            }
            ColumnType::Integer if numbers.passes_64_bits => Some((MOST_DIGITS, 0)),
            ColumnType::Decimal => Some((precision, numbers.scale)),
            _ => None,
        };
        let (is_chosen, currency, missing) =
            (self.chosen.is_some(), numbers.currency, self.missing);
        Reading { column_type, is_chosen, decimal, comma, day_first, currency, missing }
    }
}

impl Numbers {
    fn add(&mut self, cell: Cell, comma: bool, line: u64, is_chosen: bool) -> Option<()> {
        let (text, is_typed) = (cell.text.trim_ascii(), cell.mark != Mark::Number);
        (is_chosen || cell.mark != Mark::Quoted).then_some(())?;
        let comma = comma && is_typed;
        let Some(number) = Number::parse(text, comma) else {
            return scientific(text, comma).map(|_| self.needs_float = true);
        };
        self.currency = self.currency.or(number.currency);
        let is_mixed = number.currency.is_some_and(|currency| self.currency != Some(currency));
        (is_chosen || !(number.is_code || is_mixed)).then_some(())?;
        (self.whole, self.scale) = (self.whole.max(number.whole), self.scale.max(number.scale));
        self.passes_64_bits |= number.scale == 0 && i64::try_from(number.digits).is_err();
        self.inexact_as_float = self.inexact_as_float || !number.is_exact_as_float();
        if number.is_marked && is_typed {
            self.example.get_or_insert_with(|| (line, text.into()));
        }
        Some(())
    }

    fn column_type(&self) -> ColumnType {
        let is_too_wide = self.whole + self.scale > MOST_DIGITS;
        match self.scale {
            _ if !self.inexact_as_float && (self.needs_float || self.scale > MOST_DECIMALS) => {
                ColumnType::Float
            }
            _ if self.needs_float || is_too_wide => ColumnType::Text,
            0 => ColumnType::Integer,
            _ => ColumnType::Decimal,
        }
    }
}

impl Moments {
    fn add(&mut self, text: &str, day_first: bool, line: u64) -> Option<()> {
        let moment = Moment::parse(text, day_first)?;
        self.has_time |= moment.has_time;
        *(if moment.has_zone { &mut self.has_zoned } else { &mut self.has_unzoned }) = true;
        if self.example.is_none() && moment.has_twin(text) {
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
    let mut tally = Tally::default();
    tally.add(cell, 0, false);
    tally.reading(None, None).column_type != ColumnType::Text
}
