//! The engine-neutral schema. It holds no Arrow, so the page can use it.

use std::{collections::BTreeMap, sync::Arc};

use serde::{Deserialize, Serialize};

/// A column of a result, or a part of a nested one. Names need not be unique: go by position.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    /// As the engine names it. Empty for the parts of a list, map or range.
    pub name: String,
    /// The full type in the engine's own spelling, such as `ARRAY<STRUCT<id INT64>>`.
    pub type_name: String,
    /// What its values mean.
    pub kind: Kind,
    /// What more is known of a column of [`Kind::Text`] or [`Kind::Other`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subtype: Option<Subtype>,
}

/// What a column's values mean. Each variant lists the only Arrow types that hold it, so engines
/// convert into this closed set and everything after them needs to know no engine.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// `Boolean`.
    Boolean,
    /// Any Arrow integer, or `Decimal256` at scale 0 for 128-bit integers.
    Integer,
    /// `Float32` or `Float64`.
    Float,
    /// `Decimal128`, or `Decimal256` above 38 digits.
    Decimal {
        /// The count of digits.
        precision: u8,
        /// How many of them follow the point.
        scale: u8,
        /// Whether trailing zeros are part of the value's text, as in `1.50`.
        padded: bool,
    },
    /// `Utf8`.
    Text,
    /// `Binary`.
    Bytes,
    /// `Date32`. Plus and minus `i32::MAX` are DuckDB's infinities.
    Date,
    /// A time of day: `Time64`.
    Time,
    /// A date and time without a zone, which never shifts: `Timestamp` of any unit, or
    /// `Decimal128(38, 12)` seconds since 1970. Plus and minus `i64::MAX` are DuckDB's infinities.
    DateTime {
        /// How many digits of a second the type holds.
        digits: u8,
    },
    /// A point in time, shown with its offset. Held like [`Kind::DateTime`], in UTC.
    Instant {
        /// How many digits of a second the type holds.
        digits: u8,
    },
    /// `Utf8`, as the engine spells it: `-1-2 3 -4:5:6.5` (BigQuery), `+001-02` and
    /// `-003 04:05:06.789` (Dremio), `1 year 2 months 3 days 04:05:06.5` (DuckDB).
    Interval,
    /// `Utf8` holding JSON text. The text `null` is not SQL's NULL.
    Json,
    /// `Utf8` holding well-known text.
    Geography,
    /// A half-open range: a `Struct` of `start` and `end`, where NULL is unbounded.
    Range(Box<Column>),
    /// `List`.
    List(Box<Column>),
    /// `Struct`.
    Struct(Vec<Column>),
    /// `Map`, with its key and value.
    Map(Box<Column>, Box<Column>),
    /// Any other type, as `Utf8` in the engine's spelling, unless its [`Subtype`] says otherwise.
    Other,
}

/// A type that is shown as text, but is not ordered, compared or stored as text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subtype {
    /// Labels, each with its position in their order.
    Enum(Arc<BTreeMap<String, u32>>),
    /// An integer of any size.
    BigInteger,
    /// A decimal of any size and scale, an infinity or NaN.
    BigDecimal,
    /// Zeros and ones.
    Bits,
    /// 32 hexadecimal digits in five groups.
    Uuid,
    /// An IPv4 or IPv6 address.
    IpAddress,
    /// A time of day that is finer than microseconds.
    Time,
    /// A time of day with an offset, ordered by its time in UTC.
    ZonedTime {
        /// Whether that wraps around at midnight and is all that counts, as in Trino. In DuckDB it
        /// does not, and the offset breaks ties.
        wraps: bool,
    },
    /// An instant with its own zone or offset.
    ZonedTimestamp,
    /// One of these members: a `Struct` of the member's position as `UInt8`, then of each member.
    Union(Vec<Column>),
    /// The text of this column's values, which are held as its kind says.
    TextOf(Box<Column>),
}

impl Column {
    /// A column.
    pub fn new(name: impl Into<String>, type_name: impl Into<String>, kind: Kind) -> Self {
        Self { name: name.into(), type_name: type_name.into(), kind, subtype: None }
    }

    /// The same column, with a subtype.
    pub fn with_subtype(self, subtype: Subtype) -> Self {
        Self { subtype: Some(subtype), ..self }
    }

    /// Whether [`Test::Range`](crate::result::Test::Range) fits.
    pub fn has_range(&self) -> bool {
        use Subtype::*;
        self.kind.has_range()
            || matches!(
                self.subtype,
                Some(BigInteger | IpAddress | Time | ZonedTime { .. } | ZonedTimestamp)
            )
    }

    /// Whether its values are numbers, also those that are held as text for their size.
    pub fn holds_numbers(&self) -> bool {
        self.kind.is_number() || self.subtype == Some(Subtype::BigInteger)
    }

    /// Whether its name suggests an identifier, which is not worth summing or charting.
    pub fn looks_like_id(&self) -> bool {
        let name = self.name.to_lowercase();
        name.rsplit(['_', '.']).next() == Some("id") || self.name.ends_with("Id")
    }
}

impl Kind {
    /// Whether values are numbers, which are right-aligned and can be summed.
    pub fn is_number(&self) -> bool {
        matches!(self, Self::Integer | Self::Float | Self::Decimal { .. })
    }

    /// Whether values are dates, or dates with a time.
    pub fn is_date_or_timestamp(&self) -> bool {
        matches!(self, Self::Date | Self::DateTime { .. } | Self::Instant { .. })
    }

    /// Whether it has more digits than most engines hold: over 38, or over nine of a second.
    pub(crate) fn is_very_wide(&self) -> bool {
        matches!(
            self,
            Self::Decimal { precision: 39.., .. }
                | Self::DateTime { digits: 10.. }
                | Self::Instant { digits: 10.. }
        )
    }

    /// Whether [`Test::Range`](crate::result::Test::Range) fits every column of this kind.
    pub fn has_range(&self) -> bool {
        self.is_number()
            || self.is_date_or_timestamp()
            || matches!(self, Self::Text | Self::Time | Self::Interval)
    }
}
