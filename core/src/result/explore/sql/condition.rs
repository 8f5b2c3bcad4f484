//! One filter as a condition in SQL.

use arrow_buffer::i256;
use base64::{Engine, prelude::BASE64_STANDARD};

use super::Writer;
use crate::{
    Error, Result,
    data::{
        Column, ColumnPath, Kind, Subtype,
        arrays::{array_at, column_at},
        text::{Span, ValueParser},
        value::{Exact, Reader, Ticks, Value, float_ordinal},
    },
    result::{Filter, Pick, Test, literal::is_single_precision},
};

/// A condition on a value that is not NULL, and its opposite.
struct Condition {
    holds: String,
    fails: String,
}

impl Condition {
    fn new(holds: String) -> Self {
        Self { fails: format!("NOT ({holds})"), holds }
    }

    fn never() -> Self {
        Self { holds: "FALSE".into(), fails: "TRUE".into() }
    }

    fn one_of(value: &str, literals: &[String]) -> Self {
        let (is, is_not, list) = match literals {
            [] => return Self::never(),
            [only] => ("=", "<>", only.clone()),
            _ => ("IN", "NOT IN", format!("({})", literals.join(", "))),
        };
        Self { holds: format!("{value} {is} {list}"), fails: format!("{value} {is_not} {list}") }
    }

    fn between(value: &str, min: Option<String>, max: Option<String>) -> Self {
        match (min, max) {
            (Some(min), Some(max)) if min == max => Self::one_of(value, &[min]),
            (Some(min), Some(max)) => Self::new(format!("{value} BETWEEN {min} AND {max}")),
            (Some(min), None) => Self::new(format!("{value} >= {min}")),
            (None, Some(max)) => Self::new(format!("{value} <= {max}")),
            (None, None) => Self::never().opposite(),
        }
    }

    fn opposite(self) -> Self {
        Self { holds: self.fails, fails: self.holds }
    }

    fn or(self, other: Self) -> Self {
        Self {
            holds: format!("({} OR {})", self.holds, other.holds),
            fails: format!("({} AND {})", self.fails, other.fails),
        }
    }

    /// The whole test of `value`, which may be NULL.
    fn with_null(self, value: &str, null_passes: bool) -> String {
        match (self.holds.as_str(), null_passes) {
            ("FALSE", true) => format!("{value} IS NULL"),
            ("TRUE", false) => format!("{value} IS NOT NULL"),
            (holds, true) => format!("({holds} OR {value} IS NULL)"),
            // Every other condition is unknown for NULL, or false.
            (_, false) => self.holds,
        }
    }
}

/// The column that a filter tests.
struct Subject<'a> {
    path: &'a ColumnPath,
    column: Column,
    reader: Reader,
    /// How the query refers to it.
    sql: String,
}

impl Writer<'_> {
    pub(super) fn filter(&mut self, filter: &Filter) -> Result<String> {
        let path = &filter.column;
        let column = column_at(self.columns, path)?;
        let reader = Reader::new(&column, &array_at(self.sample, path, 0..0)?)?;
        let subject = Subject { path, column, reader, sql: self.reference(path)? };

        let Some(condition) = self.test(&subject, &filter.test)? else {
            return Err(Error::Invalid(format!(
                "The filter on the {} column {} cannot be written in SQL. Remove it first.",
                subject.column.type_name,
                self.name(path)
            )));
        };
        let takes_null = match &filter.test {
            Test::IsNull => true,
            Test::OneOf(picks) => picks.iter().any(|pick| pick.text.is_none()),
            Test::Contains(_) | Test::Equals(_) | Test::Range { .. } => false,
        };
        let condition = if filter.negated { condition.opposite() } else { condition };
        Ok(condition.with_null(&subject.sql, takes_null != filter.negated))
    }

    /// `None` if SQL cannot express it.
    fn test(&mut self, subject: &Subject, test: &Test) -> Result<Option<Condition>> {
        Ok(match test {
            Test::IsNull => Some(Condition::never()),
            Test::Contains(text) => {
                self.contains(subject.path, &subject.column, text)?.map(Condition::new)
            }
            Test::Equals(text) if has_counted_values(&subject.column) => {
                self.range(subject, Some(text), Some(text))
            }
            Test::Equals(text) => self.one_of(subject, &[text])?,
            Test::Range { min, max } => self.range(subject, min.as_deref(), max.as_deref()),
            // Only the start of such a value is known.
            Test::OneOf(picks) if picks.iter().any(|pick| pick.digest.is_some()) => None,
            Test::OneOf(picks) => {
                let texts: Vec<_> =
                    picks.iter().filter_map(|Pick { text, .. }| text.as_deref()).collect();
                self.one_of(subject, &texts)?
            }
        })
    }

    /// The test whether a column's text contains `text` in any case, if it has a text in SQL.
    pub(super) fn contains(
        &mut self,
        path: &ColumnPath,
        column: &Column,
        text: &str,
    ) -> Result<Option<String>> {
        let Some(haystack) = self.text_of(path, column)? else { return Ok(None) };
        Ok(Some(format!("STRPOS(LOWER({haystack}), LOWER({})) > 0", self.literals.string(text))))
    }

    fn text_of(&mut self, path: &ColumnPath, column: &Column) -> Result<Option<String>> {
        let is_like_the_grids = match (&column.kind, &column.subtype) {
            (_, Some(Subtype::Union(_) | Subtype::TextOf(_))) => return Ok(None),
            (Kind::Bytes | Kind::Geography | Kind::Range(_), _) => return Ok(None),
            (Kind::List(_) | Kind::Struct(_) | Kind::Map(..), _) => return Ok(None),
            (Kind::Text, None) => return self.reference(path).map(Some),
            (Kind::Boolean | Kind::Integer | Kind::Decimal { .. } | Kind::Date, _) => true,
            (Kind::Text | Kind::Json, _) => true,
            (Kind::Other, subtype) => subtype.is_some(),
            (Kind::Float | Kind::Time | Kind::Interval, _) => false,
            (Kind::DateTime { .. } | Kind::Instant { .. }, _) => false,
        };
        if !is_like_the_grids {
            self.spelt_by_engine.insert(self.name(path));
        }
        let value = self.reference(path)?;
        let syntax = self.dialect.syntax();
        Ok(Some(match syntax.json_text_function {
            Some(function) if column.kind == Kind::Json => format!("{function}({value})"),
            _ => format!("CAST({value} AS {})", syntax.text_type),
        }))
    }

    fn one_of(&mut self, subject: &Subject, texts: &[&str]) -> Result<Option<Condition>> {
        let column = &subject.column;
        if texts.is_empty() {
            return Ok(Some(Condition::never()));
        }
        if !has_counted_values(column) && !column.has_range() && column.kind != Kind::Bytes {
            let literals: Vec<_> = texts.iter().map(|text| self.literals.string(text)).collect();
            let text = self.text_of(subject.path, column)?;
            return Ok(text.map(|text| Condition::one_of(&text, &literals)));
        }

        let mut literals = Vec::new();
        let mut takes_nan = false;
        for text in texts {
            match self.span(subject, text) {
                Some(span) if span.is_empty() => {}
                Some(span) if is_nan(column, *span.start()) => takes_nan = true,
                Some(span) => literals.push(self.counted(subject, *span.start())),
                None => match self.spelt(column, text) {
                    Some(literal) => literals.push(literal),
                    None => return Ok(None),
                },
            }
        }
        let listed = Condition::one_of(&subject.sql, &literals);
        Ok(Some(if takes_nan { listed.or(self.nan(subject)) } else { listed }))
    }

    fn range(
        &mut self,
        subject: &Subject,
        min: Option<&str>,
        max: Option<&str>,
    ) -> Option<Condition> {
        let column = &subject.column;
        if !has_counted_values(column) {
            let mut literal = |end: Option<&str>| match end {
                Some(text) => self.spelt(column, text).map(Some),
                None => Some(None),
            };
            return Some(Condition::between(&subject.sql, literal(min)?, literal(max)?));
        }

        let mut min = min.and_then(|text| self.span(subject, text)).map(|span| *span.start());
        let mut max = max.and_then(|text| self.span(subject, text)).map(|span| *span.end());
        if min.zip(max).is_some_and(|(min, max)| min > max) {
            return Some(Condition::never());
        }
        // Engines disagree on how NaN compares, so a range of floats is closed at the top.
        let takes_nan = max.is_some_and(|max| is_nan(column, max));
        if column.kind == Kind::Float {
            if min.is_some_and(|min| is_nan(column, min)) {
                return Some(if takes_nan { self.nan(subject) } else { Condition::never() });
            }
            let infinity = *self.span(subject, "infinity")?.start();
            max = Some(max.unwrap_or(infinity).min(infinity));
        }
        // A bound may be finer than the type, and an engine might round it the wrong way.
        if let Kind::DateTime { digits } | Kind::Instant { digits } = column.kind {
            let step =
                i256::from_i128(10_i128.pow(subject.reader.scale().saturating_sub(digits).into()));
            let floor = |ticks: i256| ticks - (ticks % step + step) % step;
            min = min.map(|min| -floor(-min));
            max = max.map(floor);
        }
        let [min, max] = [min, max].map(|end| end.map(|end| self.counted(subject, end)));
        let between = Condition::between(&subject.sql, min, max);
        Some(if takes_nan { between.or(self.nan(subject)) } else { between })
    }

    /// NaN is outside all numbers, whether an engine takes it for the greatest or for unordered.
    fn nan(&mut self, subject: &Subject) -> Condition {
        let ends = [f64::NEG_INFINITY, f64::INFINITY];
        let [min, max] =
            ends.map(|end| Some(self.literals.of(&Value::Float(end), &subject.column)));
        Condition::between(&subject.sql, min, max).opposite()
    }

    /// The ordinals that `text` stands for, in a column that [`has_counted_values`].
    fn span(&self, subject: &Subject, text: &str) -> Option<Span> {
        let parser = ValueParser::of(&subject.column, &subject.reader, &self.zone)?;
        let span = parser.parse(text).filter(|_| has_counted_values(&subject.column))?;
        let is_widened = is_single_precision(&subject.column) && !subject.reader.is_single();
        Some(if is_widened { singles_around(float(*span.start())) } else { span })
    }

    /// The literal of the value with this ordinal.
    fn counted(&mut self, Subject { column, reader, .. }: &Subject, ordinal: i256) -> String {
        let (count, scale) = (ordinal.as_i128(), reader.scale());
        let ticks = Ticks { count, digits: scale };
        let value = match column.kind {
            Kind::Boolean => Value::Boolean(count != 0),
            Kind::Float if reader.is_single() => Value::Single(float(ordinal) as f32),
            Kind::Float => Value::Float(float(ordinal)),
            Kind::Integer | Kind::Decimal { .. } => {
                Value::Exact(Exact { units: ordinal, scale, padded: false })
            }
            Kind::Date => Value::Date(count as i32),
            Kind::Time => Value::Time(ticks),
            Kind::DateTime { .. } => Value::DateTime(ticks),
            Kind::Instant { .. } => Value::Instant(ticks),
            // A timestamp with a zone of its own.
            _ => Value::Instant(Ticks { count, digits: Ticks::MAX_DIGITS }),
        };
        self.literals.of(&value, column)
    }

    /// The literal of a value that is known by its text.
    fn spelt(&mut self, column: &Column, text: &str) -> Option<String> {
        let bytes;
        let value = match (&column.kind, &column.subtype) {
            (Kind::Bytes, _) => {
                bytes = BASE64_STANDARD.decode(text).ok()?;
                Value::Bytes(&bytes)
            }
            // The grid takes a month for 30 days, which only some engines do.
            (Kind::Interval, _) | (_, Some(Subtype::TextOf(_))) => return None,
            // An enum would be compared with a bare string as text, not in its own order.
            (_, Some(Subtype::Enum(_))) => {
                return Some(format!(
                    "CAST({} AS {})",
                    self.literals.string(text),
                    column.type_name
                ));
            }
            (_, Some(subtype)) => Value::Typed(text, subtype),
            (_, None) => Value::Text(text),
        };
        Some(self.literals.of(&value, column))
    }
}

/// Whether a value of the column can be told from its ordinal.
fn has_counted_values(column: &Column) -> bool {
    column.kind.is_number()
        || column.kind.is_date_or_timestamp()
        || matches!(column.kind, Kind::Boolean | Kind::Time)
        || column.subtype == Some(Subtype::ZonedTimestamp)
}

/// The span of `number` among 32-bit floats that are held as the doubles that their texts spell.
/// The engine would round a number that lies between two of them.
fn singles_around(number: f64) -> Span {
    let held = |single: f32| single.to_string().parse().unwrap_or(f64::NAN);
    let nearest = number as f32;
    let above = if held(nearest) < number { nearest.next_up() } else { nearest };
    let below = if held(nearest) > number { nearest.next_down() } else { nearest };
    let ordinal = |single| i256::from(float_ordinal(held(single)));
    ordinal(above)..=ordinal(below)
}

fn is_nan(column: &Column, ordinal: i256) -> bool {
    column.kind == Kind::Float && float(ordinal).is_nan()
}

/// The inverse of [`float_ordinal`].
fn float(ordinal: i256) -> f64 {
    let ordinal = ordinal.as_i128() as i64;
    let magnitude = f64::from_bits(ordinal.unsigned_abs());
    if ordinal < 0 { -magnitude } else { magnitude }
}
