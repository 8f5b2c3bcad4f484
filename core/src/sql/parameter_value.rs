//! The values that `@name` stands for.

use jiff::civil::{Date, DateTime};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// The value of `@name` in a job's SQL.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    /// Without the `@`. Its case does not matter.
    pub name: String,
    /// Its type.
    pub kind: ParameterType,
    /// As the user wrote it. `None` is NULL.
    pub value: Option<String>,
}

/// The types that every engine has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ParameterType {
    /// Any text, taken as it is.
    #[default]
    Text,
    /// 64 bits.
    Integer,
    /// Exact, with up to 38 digits.
    Decimal,
    /// 64 bits.
    Float,
    /// `true` or `false`.
    Boolean,
    /// `2026-12-31`.
    Date,
    /// `2026-12-31 23:59:59.999999`, without a zone.
    DateTime,
    /// Written like a `DateTime`, and meant in UTC.
    Timestamp,
}

impl ParameterType {
    /// How a value is written.
    pub fn example(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Integer => "42",
            Self::Decimal => "19.99",
            Self::Float => "1.5e3",
            Self::Boolean => "true",
            Self::Date => "2026-12-31",
            Self::DateTime | Self::Timestamp => "2026-12-31 23:59:59",
        }
    }
}

impl Parameter {
    /// A parameter that is not NULL.
    pub fn new(name: impl Into<String>, kind: ParameterType, value: impl Into<String>) -> Self {
        Self { name: name.into(), kind, value: Some(value.into()) }
    }

    /// Whether `@name` stands for it.
    pub fn is_named(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// The value in the spelling that engines read.
    pub(crate) fn text(&self) -> Option<String> {
        let value = self.value.as_deref()?;
        let trimmed = value.trim();
        Some(match self.kind {
            ParameterType::Text => value.into(),
            ParameterType::Boolean => trimmed.to_ascii_lowercase(),
            ParameterType::DateTime | ParameterType::Timestamp => {
                // Only whole fields may be left out: a zero would turn day 3 into day 30.
                let omitted = match trimmed.len() {
                    end @ (10 | 13 | 16) => &"0000-00-00 00:00:00"[end..],
                    _ => "",
                };
                trimmed.replace('T', " ") + omitted
            }
            _ => trimmed.into(),
        })
    }

    /// How many digits a decimal has before and after its point.
    pub(crate) fn digits(&self) -> (usize, usize) {
        let number = self.value.as_deref().unwrap_or_default().trim();
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        (whole.trim_start_matches(['-', '0']).len(), fraction.len())
    }

    /// Refuses a value that an engine would reject, round or read in its own way.
    pub(crate) fn check(&self) -> Result<()> {
        let Some(text) = self.text() else { return Ok(()) };
        let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_digit());
        let unsigned = text.strip_prefix('-').unwrap_or(&text);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
        let is_date = |text: &str| text.parse::<Date>().is_ok_and(|date| date.to_string() == text);
        let (is_valid, wanted) = match self.kind {
            ParameterType::Text => return Ok(()),
            ParameterType::Integer => {
                (is_digits(unsigned) && text.parse::<i64>().is_ok(), "a whole number of 64 bits")
            }
            ParameterType::Decimal => (
                is_digits(whole) && is_digits(fraction) && self.digits().0 + self.digits().1 <= 38,
                "a decimal number of up to 38 digits",
            ),
            ParameterType::Float => (text.parse().is_ok_and(f64::is_finite), "a finite number"),
            ParameterType::Boolean => (text == "true" || text == "false", "true or false"),
            ParameterType::Date => (is_date(&text), "a date"),
            ParameterType::DateTime | ParameterType::Timestamp => {
                let spelled =
                    whole.parse().map(|time: DateTime| time.to_string().replace('T', " "));
                let is_time = spelled.is_ok_and(|spelled| spelled == whole) && unsigned == text;
                (
                    is_time && is_digits(fraction) && fraction.len() <= 6,
                    "a date and time without a zone, to the microsecond at most",
                )
            }
        };
        if is_valid {
            return Ok(());
        }
        let name = &self.name;
        let example = self.kind.example();
        Err(Error::Invalid(format!("@{name} must be {wanted}, such as {example}.")))
    }
}
