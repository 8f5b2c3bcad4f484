//! Numbers as people write them, read without losing a digit.

/// A decimal number: `digits` divided by ten to the power of `scale`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Number {
    pub digits: i128,
    /// How many digits come before the decimal mark.
    pub whole: u8,
    pub scale: u8,
    /// The sign of a currency or of percent.
    pub unit: Option<char>,
    /// Whether it has a point or a comma, and so says something of the file's decimal mark.
    pub has_separator: bool,
    /// Whether it is written like a code: `007` or `+4930123`.
    pub is_code: bool,
}

/// The most that DuckDB's DECIMAL holds.
pub(super) const MAX_DIGITS: u8 = 38;
const UNITS: [char; 6] = ['$', '€', '£', '¥', '₹', '%'];

impl Number {
    /// Reads `-1234.5`, `1,234.50`, `$ 12`, `7%`, `(12.50)` or `12.50-`, or the same with a decimal
    /// comma.
    #[inline(always)]
    pub(super) fn parse(text: &str, comma: bool) -> Option<Self> {
        match Self::plain(text.as_bytes(), comma) {
            Some(number) => Some(number),
            None => Self::in_any_form(text, comma),
        }
    }

    /// The form of nearly all numbers: a sign, digits that fit 64 bits, and a decimal mark.
    #[inline(always)]
    fn plain(text: &[u8], comma: bool) -> Option<Self> {
        let unsigned = text.strip_prefix(b"-").unwrap_or(text);
        if !(1..=18).contains(&unsigned.len()) {
            return None;
        }
        let mark = if comma { b',' } else { b'.' };
        let mut digits = 0_i64;
        let mut scale = 0;
        for (at, &byte) in unsigned.iter().enumerate() {
            if byte.is_ascii_digit() {
                digits = digits * 10 + i64::from(byte - b'0');
            } else if byte == mark && scale == 0 && at + 1 < unsigned.len() {
                scale = unsigned.len() - at - 1;
            } else {
                return None;
            }
        }
        let whole = unsigned.len() - scale - usize::from(scale > 0);
        Some(Self {
            digits: if unsigned.len() < text.len() { -digits } else { digits }.into(),
            whole: whole as u8,
            scale: scale as u8,
            unit: None,
            has_separator: scale > 0,
            is_code: whole > 1 && unsigned[0] == b'0',
        })
    }

    #[inline(never)]
    fn in_any_form(text: &str, comma: bool) -> Option<Self> {
        let (negative, rest) = text.strip_prefix('-').map_or((false, text), |rest| (true, rest));
        let (negative, number) = match Self::unsigned(rest, comma) {
            Some(number) => (negative, number),
            None => Self::with_symbols(text, comma)?,
        };
        Some(Self { digits: if negative { -number.digits } else { number.digits }, ..number })
    }

    #[cold]
    fn with_symbols(text: &str, comma: bool) -> Option<(bool, Self)> {
        let is_digit = |c: char| c.is_ascii_digit() || c == '.' || c == ',';
        let start = text.find(is_digit)?;
        let end = text.rfind(is_digit)? + 1;
        let mut number = Self::unsigned(&text[start..end], comma)?;
        let mut signs = String::new();
        for c in text[..start].chars().chain(['0']).chain(text[end..].chars()) {
            match c {
                _ if UNITS.contains(&c) && number.unit.is_none() => number.unit = Some(c),
                _ if c.is_whitespace() => {}
                _ => signs.push(c),
            }
        }
        // In `%20`, the sign is no unit.
        number.is_code |= text[..start].contains('%');
        // Around a bare integer these signs more often belong to a code or a phone number.
        number.is_code |= matches!(&*signs, "+0" | "0-") && !number.has_separator;
        match &*signs {
            "0" | "+0" => Some((false, number)),
            "-0" | "−0" | "0-" | "(0)" => Some((true, number)),
            _ => None,
        }
    }

    #[inline]
    fn unsigned(text: &str, comma: bool) -> Option<Self> {
        let (mark, other) = if comma { (',', '.') } else { ('.', ',') };
        let mut number = Self::default();
        // Arithmetic on 128 bits is slow, so digits gather in `low` first.
        let mut low = 0_u64;
        let mut low_digits = 0;
        let mut in_fraction = false;
        let mut group = 0;
        let mut grouping = None;
        for c in text.chars() {
            match c {
                '0'..='9' => {
                    if low_digits == 19 {
                        number.digits = low.into();
                        low = 0;
                        low_digits = 0;
                    }
                    low = low * 10 + (c as u64 - '0' as u64);
                    low_digits += 1;
                    if in_fraction {
                        number.scale += 1;
                    } else {
                        number.whole += 1;
                        group += 1;
                    }
                    if number.whole + number.scale > MAX_DIGITS {
                        return None;
                    }
                }
                _ if in_fraction => return None,
                _ if c == mark => in_fraction = true,
                _ if c == other || matches!(c, ' ' | '\u{a0}' | '\u{202f}' | '\'' | '’') => {
                    let fits =
                        grouping.map_or((1..=3).contains(&group), |last| last == c && group == 3);
                    if !fits || text.starts_with('0') {
                        return None;
                    }
                    group = 0;
                    grouping = Some(c);
                }
                _ => return None,
            }
        }
        if low_digits == 0
            || (grouping.is_some() && group != 3)
            || (in_fraction && number.scale == 0)
        {
            return None;
        }
        number.digits = match number.digits {
            0 => low.into(),
            high => high * 10_i128.pow(low_digits) + i128::from(low),
        };
        number.has_separator = in_fraction || grouping == Some(other);
        number.is_code = number.whole > 1 && text.starts_with('0');
        Some(number)
    }

    /// Whether it may stand among numbers of `unit`. An amount needs no sign, but 5 is not 5%.
    #[inline]
    pub(super) fn fits_unit(self, unit: Option<char>) -> bool {
        self.unit == unit || (self.unit.is_none() && (unit != Some('%') || self.digits == 0))
    }

    /// Its digits at another scale, unless some would be lost.
    #[inline(always)]
    pub(super) fn at_scale(self, scale: u8) -> Option<i128> {
        if self.whole > MAX_DIGITS - scale {
            return None;
        }
        match scale.checked_sub(self.scale) {
            Some(0) => Some(self.digits),
            Some(more) => Some(self.digits * 10_i128.pow(more.into())),
            None => {
                let unit = 10_i128.pow((self.scale - scale).into());
                (self.digits % unit == 0).then(|| self.digits / unit)
            }
        }
    }

    pub(super) fn to_float(self) -> f64 {
        // Both sides of this division are exact, so it rounds as parsing would.
        if self.digits.unsigned_abs() < 1 << 53 && self.scale <= 18 {
            return self.digits as i64 as f64 / 10_u64.pow(self.scale.into()) as f64;
        }
        format!("{}e-{}", self.digits, self.scale).parse().unwrap_or(f64::NAN)
    }

    /// Whether a float gives back every digit.
    pub(super) fn is_exact_as_float(self) -> bool {
        let significant = |text: &str| text.replace('.', "").trim_matches(['-', '0']).to_owned();
        self.whole + self.scale <= 15
            || significant(&self.to_float().to_string()) == significant(&self.digits.to_string())
    }
}

/// Reads what only a float can hold: `1.5e-9`, `NaN` or `Infinity`. `12E345` is more likely a code.
pub(super) fn scientific(text: &str, comma: bool) -> Option<f64> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    if matches!(unsigned, "NaN" | "nan" | "Infinity" | "inf" | "Inf") {
        return text.parse().ok();
    }
    let (mantissa, exponent) = unsigned.split_once(['e', 'E'])?;
    let mantissa = Number::unsigned(mantissa, comma).filter(|number| !number.is_code)?;
    let is_plainly_a_number =
        mantissa.has_separator || exponent.starts_with(['+', '-']) || mantissa.whole == 1;
    let value: f64 = text.replace(',', ".").parse().ok()?;
    (is_plainly_a_number && (value.is_normal() || mantissa.digits == 0)).then_some(value)
}
