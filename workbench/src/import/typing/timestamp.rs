//! Dates and times as people write them.

use jobdeck_core::{
    data::parse::{fraction_picos, integer, leading_digits, two_digits, two_digits_below},
    time::days_of,
};

pub(super) const DAY: i64 = jobdeck_core::time::DAY * 1_000_000;
const HOUR: i64 = DAY / 24;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Timestamp {
    /// Since 1970, and in UTC if it has a zone.
    pub micros: i64,
    pub has_time: bool,
    pub has_zone: bool,
    /// Whether it was read by `day_first`.
    used_date_order: bool,
    /// Its year, if that was written with two digits.
    pub completed_year: Option<i64>,
}

impl Timestamp {
    /// Reads `2024-12-31`, `31.12.2024`, `12/31/24`, `31-Dec-2024` or `December 31, 2024`, and a
    /// time and zone after any of them.
    #[inline]
    pub(super) fn parse(text: &str, day_first: bool) -> Option<Self> {
        let mut text = Cursor(text.as_bytes());
        let date = text.date(day_first)?;
        if text.0.is_empty() {
            return Some(date);
        }
        if !(text.eat(b"T") || text.eat(b", ") || text.eat(b" ")) {
            return None;
        }
        let wall = date.micros + text.time()?;
        let has_zone = !text.0.is_empty();
        let offset = if has_zone { text.offset()? } else { 0 };
        Some(Self { micros: wall - offset, has_time: true, has_zone, ..date })
    }

    /// Whether `text`, which it was read from, is another date when day and month are swapped.
    #[inline]
    pub(super) fn is_ambiguous(self, text: &str) -> bool {
        self.used_date_order && Self::parse(text, true) != Self::parse(text, false)
    }

    /// Whether `text`, which it was read from, may as well be a version, like `10.11.12`. A padded
    /// day speaks for a date, and so does a padded month after a day that is no month.
    pub(super) fn may_be_version(self, text: &str) -> bool {
        let [day @ b'1'..=b'9', unit, b'.', month, _, b'.', _, _] = *text.as_bytes() else {
            return false;
        };
        self.completed_year.is_some() && (month != b'0' || [day, unit] <= *b"12")
    }
}

/// The microseconds since midnight of `23:59`, `9:30:00.25` or `9:30 PM`.
pub(super) fn time_of_day(text: &str) -> Option<i64> {
    let mut text = Cursor(text.as_bytes());
    text.time().filter(|_| text.0.is_empty())
}

/// Whether a time of day may as well be a score or a ratio, like `2:15`.
pub(super) fn may_be_score(text: &str) -> bool {
    matches!(text.as_bytes(), [_, b':', _, _] | [b'1'..=b'9', _, b':', _, _])
}

/// The microseconds of `36:00:00` or `-0:30:15.5`.
pub(super) fn duration(text: &str) -> Option<i64> {
    let mut text = Cursor(text.as_bytes());
    let sign = if text.eat(b"-") { -1 } else { 1 };
    let (hours, _) = text.digits().filter(|(_, length)| *length <= 9)?;
    let micros = hours * HOUR + text.after_hour()?;
    text.0.is_empty().then_some(sign * micros)
}

enum Part {
    /// A value and how many digits it was written with.
    Digits(i64, usize),
    Month(i64),
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    #[inline(always)]
    fn eat(&mut self, word: &[u8]) -> bool {
        let found = self.0.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
        self.0 = &self.0[if found { word.len() } else { 0 }..];
        found
    }

    fn run(&mut self, belongs: impl Fn(&u8) -> bool) -> &'a [u8] {
        let (run, rest) = self.0.split_at(self.0.iter().take_while(|byte| belongs(byte)).count());
        self.0 = rest;
        run
    }

    /// From one to twelve digits.
    fn digit_run(&mut self) -> Option<&'a [u8]> {
        let (digits, rest) = leading_digits(self.0);
        self.0 = rest;
        (1..=12).contains(&digits.len()).then_some(digits)
    }

    /// A number, and how many digits it has.
    fn digits(&mut self) -> Option<(i64, usize)> {
        let digits = self.digit_run()?;
        Some((integer(digits)?, digits.len()))
    }

    fn minutes_or_seconds(&mut self) -> Option<i64> {
        self.digits().filter(|(value, length)| *value < 60 && *length == 2).map(|(value, _)| value)
    }

    fn part(&mut self) -> Option<Part> {
        if self.0.first()?.is_ascii_digit() {
            return self.digits().map(|(value, length)| Part::Digits(value, length));
        }
        let word = Some(self.run(u8::is_ascii_alphabetic)).filter(|word| word.len() >= 3)?;
        let month = MONTHS.iter().position(|month| Cursor(month.as_bytes()).eat(word))?;
        Some(Part::Month(month as i64 + 1))
    }

    #[inline(always)]
    fn date(&mut self, day_first: bool) -> Option<Timestamp> {
        match self.iso_date() {
            Some(date) => Some(date),
            None => self.date_in_any_form(day_first),
        }
    }

    /// `2024-12-31`, the form of most dates. It reads nothing of any other.
    #[inline(always)]
    fn iso_date(&mut self) -> Option<Timestamp> {
        let (&[c0, c1, y0, y1, b'-', m0, m1, b'-', d0, d1], rest) = self.0.split_first_chunk()?
        else {
            return None;
        };
        if rest.first().is_some_and(u8::is_ascii_digit) {
            return None;
        }
        let year = i64::from(two_digits(c0, c1)?) * 100 + i64::from(two_digits(y0, y1)?);
        let days = days_of(year, two_digits(m0, m1)?, two_digits(d0, d1)?)?;
        self.0 = rest;
        Some(Timestamp {
            micros: days * DAY,
            has_time: false,
            has_zone: false,
            used_date_order: false,
            completed_year: None,
        })
    }

    #[inline(never)]
    fn date_in_any_form(&mut self, day_first: bool) -> Option<Timestamp> {
        use Part::*;
        let is_gap = |byte: &u8| matches!(byte, b'-' | b'/' | b'.' | b' ' | b',');
        let first = self.part()?;
        let gap = self.run(is_gap);
        let second = self.part()?;
        let second_gap = self.run(is_gap);
        let third = self.part()?;
        let gap = Some(gap).filter(|gap| *gap == second_gap);
        let mut used_date_order = false;
        let (year, month, day) = match (first, second, third, gap) {
            (year @ Digits(_, 4), Digits(month, ..=2), Digits(day, ..=2), Some(b"-" | b"/" | b"."))
            | (year @ Digits(_, 4), Month(month), Digits(day, ..=2), _)
            | (Digits(day, ..=2), Month(month), year, _)
            | (Month(month), Digits(day, ..=2), year, _)
            // With points the day is first everywhere, but `1.2.20` is more likely a version.
            | (Digits(day, ..=2), Digits(month, ..=2), year @ Digits(_, 4), Some(b"." | b". "))
            | (Digits(day, 2), Digits(month, 2), year, Some(b".")) => (year, month, day),
            (Digits(a, ..=2), Digits(b, ..=2), year @ Digits(_, 4), Some(b"-"))
            | (Digits(a, ..=2), Digits(b, ..=2), year, Some(b"/")) => {
                used_date_order = true;
                if day_first { (year, b, a) } else { (year, a, b) }
            }
            _ => return None,
        };
        let is_completed = matches!(year, Digits(_, 2));
        let year = match year {
            Digits(year, 4) => year,
            // As POSIX has it.
            Digits(year, 2) => year + if year < 69 { 2000 } else { 1900 },
            _ => return None,
        };
        Some(Timestamp {
            micros: days_of(year, month as i8, day as i8)? * DAY,
            has_time: false,
            has_zone: false,
            used_date_order,
            completed_year: is_completed.then_some(year),
        })
    }

    #[inline(always)]
    fn time(&mut self) -> Option<i64> {
        match self.iso_time() {
            Some(micros) => Some(micros),
            None => self.time_in_any_form(),
        }
    }

    /// `23:59:59`, perhaps with a fraction, up to the text's end or an ISO zone. It reads nothing of
    /// any other form.
    #[inline(always)]
    fn iso_time(&mut self) -> Option<i64> {
        let (&[h0, h1, b':', m0, m1, b':', s0, s1], rest) = self.0.split_first_chunk()? else {
            return None;
        };
        let hours = two_digits_below(24, h0, h1)?;
        let minutes = two_digits_below(60, m0, m1)?;
        let seconds = two_digits_below(60, s0, s1)?;
        let mut rest = Cursor(rest);
        let fraction = rest.fraction()?;
        if !matches!(rest.0, [] | [b'Z' | b'+' | b'-', ..]) {
            return None;
        }
        self.0 = rest.0;
        Some(((hours * 60 + minutes) * 60 + seconds) * 1_000_000 + fraction)
    }

    #[inline(never)]
    fn time_in_any_form(&mut self) -> Option<i64> {
        let (hour, _) = self.digits().filter(|(hour, length)| *hour < 24 && *length <= 2)?;
        let micros = self.after_hour()?;
        while !self.0.is_empty() && (self.eat(b" ") || self.eat("\u{202f}".as_bytes())) {}
        let hour = match (self.eat(b"am"), self.eat(b"pm")) {
            (false, false) => hour,
            (am, pm) if am != pm && (1..=12).contains(&hour) => hour % 12 + 12 * i64::from(pm),
            _ => return None,
        };
        Some(hour * HOUR + micros)
    }

    /// The microseconds of `:30` or `:30:15.5`.
    fn after_hour(&mut self) -> Option<i64> {
        if !self.eat(b":") {
            return None;
        }
        let mut micros = self.minutes_or_seconds()? * 60_000_000;
        if self.eat(b":") {
            micros += self.minutes_or_seconds()? * 1_000_000;
            micros += self.fraction()?;
        }
        Some(micros)
    }

    /// The microseconds of `.5`, or 0 if no fraction follows.
    #[inline]
    fn fraction(&mut self) -> Option<i64> {
        let [b'.' | b',', rest @ ..] = self.0 else { return Some(0) };
        self.0 = rest;
        let picos = fraction_picos(self.digit_run()?)?;
        // A finer time stays text, and so exact.
        (picos % 1_000_000 == 0).then_some(picos / 1_000_000)
    }

    /// A zone that ends the text, as microseconds ahead of UTC.
    fn offset(&mut self) -> Option<i64> {
        self.eat(b" ");
        if self.eat(b"Z") || self.eat(b"UTC") || self.eat(b"GMT") {
            return self.0.is_empty().then_some(0);
        }
        let sign = if self.eat(b"+") { 1 } else { self.eat(b"-").then_some(-1)? };
        let (hours, minutes) = match self.digits()? {
            (both, 4) => (both / 100, both % 100),
            (hours, 2) if self.eat(b":") => (hours, self.minutes_or_seconds()?),
            (hours, 2) => (hours, 0),
            _ => return None,
        };
        (self.0.is_empty() && hours < 24 && minutes < 60)
            .then_some(sign * (hours * 60 + minutes) * 60_000_000)
    }
}
