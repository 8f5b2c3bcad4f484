//! The values that `@name` stands for.

use jiff::civil::{Date, DateTime};
use serde::{Deserialize, Serialize};

use crate::{Error, Result, list};

/// The value of `@name` in a job's SQL.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    /// Without the `@`. Its case does not matter.
    pub name: String,
    /// Its type.
    pub kind: ParameterType,
    /// As the user wrote it. `None` is NULL.
    pub value: Option<String>,
    /// Its value is a [list](crate::list) of values of its type, for `IN (@name)`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_list: bool,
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
    /// Every type.
    pub const ALL: [Self; 8] = [
        Self::Text,
        Self::Integer,
        Self::Decimal,
        Self::Float,
        Self::Boolean,
        Self::Date,
        Self::DateTime,
        Self::Timestamp,
    ];

    /// Its name in a saved query's header.
    pub fn word(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Integer => "integer",
            Self::Decimal => "decimal",
            Self::Float => "float",
            Self::Boolean => "boolean",
            Self::Date => "date",
            Self::DateTime => "datetime",
            Self::Timestamp => "timestamp",
        }
    }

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
        Self { name: name.into(), kind, value: Some(value.into()), is_list: false }
    }

    /// A list of `values`.
    pub fn list(
        name: impl Into<String>,
        kind: ParameterType,
        values: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Self {
        Self { is_list: true, ..Self::new(name, kind, list::join(values)) }
    }

    /// Each of its values as a parameter of its own. That is one, unless it is a list.
    pub fn items(&self) -> Result<Vec<Self>> {
        if !self.is_list {
            return Ok(vec![self.clone()]);
        }
        let values = list::split(self.value.as_deref().unwrap_or_default())
            .map_err(|error| Error::Invalid(format!("@{}: {error}", self.name)))?;
        Ok(values.into_iter().map(|value| Self::new(&self.name, self.kind, value)).collect())
    }

    /// The type that its value looks like. What a number would lose, such as the zeros of `007` or
    /// the letter of `1E5`, makes it text.
    pub fn proposed_type(&self) -> ParameterType {
        use ParameterType::*;

        let mut items = self.items().unwrap_or_default();
        let is_code = |item: &Self| {
            let value = item.value.as_deref().unwrap_or_default().trim().trim_start_matches('-');
            let is_padded = matches!(value.as_bytes(), [b'0', b'0'..=b'9', ..]);
            is_padded || value.is_empty() || value.starts_with('+')
        };
        if items.is_empty() || items.iter().any(is_code) {
            return Text;
        }
        let has_exponent = |item: &Self| {
            item.value.as_ref().is_some_and(|it| it.contains('.') && it.contains(['e', 'E']))
        };
        let may_be_float = items.iter().any(has_exponent);
        let mut fits = |kind| {
            items.iter_mut().all(|item| {
                item.kind = kind;
                item.check().is_ok()
            })
        };
        let mut candidates = ParameterType::ALL.into_iter().filter(|kind| *kind != Text);
        candidates.find(|&kind| (kind != Float || may_be_float) && fits(kind)).unwrap_or(Text)
    }

    /// Whether `@name` stands for it.
    pub fn is_named(&self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    /// Whether both are of one type, and both lists or neither.
    pub fn has_type_of(&self, other: &Self) -> bool {
        self.kind == other.kind && self.is_list == other.is_list
    }

    /// The value in the spelling that engines read.
    pub(crate) fn text(&self) -> Option<String> {
        let value = self.value.as_deref()?;
        let trimmed = value.trim();
        Some(match self.kind {
            ParameterType::Text => value.into(),
            ParameterType::Boolean => trimmed.to_ascii_lowercase(),
            ParameterType::Decimal => match trimmed.split_once('.') {
                Some((sign @ ("" | "-"), fraction)) => format!("{sign}0.{fraction}"),
                Some((whole, "")) => whole.into(),
                _ => trimmed.into(),
            },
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
    pub fn check(&self) -> Result<()> {
        const MOST_ITEMS: usize = 100_000;

        if !self.is_list {
            return self.check_value("");
        }
        let (name, items) = (&self.name, self.items()?);
        if !(1..=MOST_ITEMS).contains(&items.len()) {
            let count = items.len();
            return Err(Error::Invalid(format!(
                "@{name} must be a list of 1 to 100,000 values, and has {count}."
            )));
        }
        items.iter().try_for_each(|item| {
            item.check_value(&format!(" Its list has “{}”.", item.value.as_deref().unwrap_or("")))
        })
    }

    fn check_value(&self, remark: &str) -> Result<()> {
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
        Err(Error::Invalid(format!("@{name} must be {wanted}, such as {example}.{remark}")))
    }
}
