//! Keeps the rows that pass a view's filters and search.

use arrow_array::RecordBatch;
use arrow_buffer::i256;
use foldhash::HashSet;
use num_bigint::BigInt;

use super::{PICK_CHARS, digest, keys::encode, search::Needle};
use crate::{
    Error, Result,
    data::{
        Column, Kind, Subtype, Zone,
        arrays::{array_at, column_at, effort_of},
        text::{Printer, Span, ValueParser},
        value::{Reader, Value},
    },
    result::{Filter, HiddenFields, Pick, Table, Test, View, Work, WorkStage},
};

/// Keeps the list of matching rows within 512 MB.
const MAX_MATCHES: usize = 100_000_000;

impl Table {
    /// The rows of the whole result that pass a view's filters and search, not yet sorted.
    pub async fn filtered(&self, view: &View, work: &mut Work<'_>) -> Result<Self> {
        let zone = Zone::named(view.zone.as_deref())?;
        let whole = self.with_matching(None);
        let Some((_, sample)) = self.whole_batches().next().filter(|_| view.narrows()) else {
            return Ok(whole);
        };
        let mut conditions = Condition::all(view, self.columns(), self.hidden(), sample)?;
        let mut needle = Needle::new(&view.search);
        // The names of an expanded STRUCT's fields are headers, not text of its cells.
        let paths = self.hidden().cell_paths(self.columns());
        let columns = self.hidden().columns(self.columns(), &paths)?;
        let searched: Vec<_> = (paths.iter().zip(&columns))
            .filter(|(_, column)| !view.search.is_empty() && needle.may_occur_in(&column.kind))
            .collect();
        let mut printer = Printer::new(&zone);
        let mut matching = Vec::new();
        for condition in &mut conditions {
            condition.include_equal_values(&whole, &mut printer, work).await?;
        }
        for (start, batch) in self.whole_batches() {
            let rows = batch.num_rows();
            let mut keep = vec![view.search.is_empty(); rows];
            for (path, column) in &searched {
                let array = self.array(batch, path, 0..rows)?;
                let reader = Reader::new(column, &array)?;
                needle.mark(&reader, &mut printer, &mut keep);
                let effort = effort_of(&array) * if reader.texts().is_some() { 1 } else { 4 };
                work.step(effort / 2, WorkStage::Filtering, start as usize, whole.row_count())
                    .await;
            }
            for condition in &mut conditions {
                let array = self.array(batch, &condition.filter.column, 0..rows)?;
                condition.apply(&Reader::new(&condition.column, &array)?, &mut printer, &mut keep);
                let effort = effort_of(&array) / 2;
                work.step(effort, WorkStage::Filtering, start as usize, whole.row_count()).await;
            }
            matching.extend((start..).zip(keep).filter(|(_, keep)| *keep).map(|(row, _)| row));
            if matching.len() > MAX_MATCHES {
                let millions = MAX_MATCHES / 1_000_000;
                let message =
                    format!("More than {millions} million rows match. Narrow the filter.");
                return Err(Error::Invalid(message));
            }
        }
        matching.shrink_to_fit();
        Ok(self.with_matching(Some(matching)))
    }
}

/// Finds what is wrong with a view from any one batch, so that no more need be loaded for it.
pub fn check_view(view: &View, columns: &[Column], sample: &RecordBatch) -> Result<()> {
    view.sort.iter().try_for_each(|key| column_at(columns, &key.column).map(drop))?;
    Condition::all(view, columns, &HiddenFields::default(), sample).map(drop)
}

/// A filter with its values read.
struct Condition<'a> {
    filter: &'a Filter,
    column: Column,
    check: Check<'a>,
}

enum Check<'a> {
    IsNull,
    Contains(Box<Needle>),
    Within(Span),
    TextWithin(Option<&'a str>, Option<&'a str>),
    BigIntegerWithin(Option<BigInt>, Option<BigInt>),
    SortKeys { null: bool, keys: HashSet<Vec<u8>> },
    Ordinals { null: bool, ordinals: HashSet<i256> },
    Texts { null: bool, texts: HashSet<&'a [u8]>, digests: HashSet<u64> },
}

impl<'a> Condition<'a> {
    fn all(
        view: &'a View,
        columns: &[Column],
        hidden: &HiddenFields,
        sample: &RecordBatch,
    ) -> Result<Vec<Self>> {
        let zone = Zone::named(view.zone.as_deref())?;
        let condition = |filter: &'a Filter| {
            let column = hidden.column(columns, &filter.column)?;
            let array = hidden.array(array_at(sample, &filter.column, 0..0)?, &filter.column)?;
            let reader = Reader::new(&column, &array)?;
            let check =
                Check::new(&filter.test, &column, ValueParser::of(&column, &reader, &zone))?;
            Ok(Self { filter, column, check })
        };
        view.filters.iter().map(condition).collect()
    }

    /// Widens a choice of texts to every value that equals one of them, as a profile counts them.
    async fn include_equal_values(
        &mut self,
        table: &Table,
        printer: &mut Printer,
        work: &mut Work<'_>,
    ) -> Result<()> {
        let Check::Texts { null, texts, digests } = &self.check else { return Ok(()) };
        if !has_several_texts(&self.column) {
            return Ok(());
        }
        let mut keys = HashSet::default();
        for part in table.parts(&self.filter.column)? {
            for value in part.rows().map(|row| part.reader.get(row)) {
                if is_among(printer.text(&value), texts, digests) {
                    keys.insert(sort_key(&value));
                }
            }
            work.step(4 * part.effort, WorkStage::Filtering, 0, table.row_count()).await;
        }
        self.check = Check::SortKeys { null: *null, keys };
        Ok(())
    }

    /// Clears `keep` for each row that does not pass.
    fn apply(&mut self, reader: &Reader, printer: &mut Printer, keep: &mut [bool]) {
        fn retain(keep: &mut [bool], negated: bool, mut passes: impl FnMut(usize) -> bool) {
            for (row, keep) in keep.iter_mut().enumerate() {
                *keep = *keep && passes(row) != negated;
            }
        }
        let negated = self.filter.negated;
        match &mut self.check {
            Check::IsNull => retain(keep, negated, |row| matches!(reader.get(row), Value::Null)),
            Check::Contains(needle) => {
                // Rows that are already out need not be looked at.
                let mut found: Vec<bool> = keep.iter().map(|keep| !keep).collect();
                needle.mark(reader, printer, &mut found);
                retain(keep, negated, |row| found[row]);
            }
            Check::Within(span) => retain(keep, negated, |row| {
                reader.get(row).ordinal().is_some_and(|ordinal| span.contains(&ordinal))
            }),
            Check::TextWithin(min, max) => retain(keep, negated, |row| {
                matches!(reader.get(row), Value::Text(text)
                    if min.is_none_or(|min| text >= min) && max.is_none_or(|max| text <= max))
            }),
            Check::BigIntegerWithin(min, max) => retain(keep, negated, |row| {
                let Value::Typed(text, _) = reader.get(row) else { return false };
                text.parse::<BigInt>().is_ok_and(|number| {
                    min.as_ref().is_none_or(|min| number >= *min)
                        && max.as_ref().is_none_or(|max| number <= *max)
                })
            }),
            Check::SortKeys { null, keys } => retain(keep, negated, |row| match reader.get(row) {
                Value::Null => *null,
                value => keys.contains(&sort_key(&value)),
            }),
            Check::Ordinals { null, ordinals } => retain(keep, negated, |row| {
                reader.get(row).ordinal().map_or(*null, |ordinal| ordinals.contains(&ordinal))
            }),
            Check::Texts { null, texts, digests } => retain(keep, negated, |row| {
                let value = reader.get(row);
                if let Value::Null = value {
                    return *null;
                }
                is_among(printer.text(&value), texts, digests)
            }),
        }
    }
}

#[inline]
fn is_among(text: &[u8], texts: &HashSet<&[u8]>, digests: &HashSet<u64>) -> bool {
    texts.contains(text) || text.len() > PICK_CHARS && digests.contains(&digest(text))
}

fn sort_key(value: &Value) -> Vec<u8> {
    let mut key = Vec::new();
    encode(value, &mut key);
    key
}

/// Whether equal values may differ in their text, as `[0.0]` and `[-0.0]` do.
fn has_several_texts(column: &Column) -> bool {
    match (&column.kind, &column.subtype) {
        (Kind::Float | Kind::Interval, _) => true,
        (_, Some(Subtype::ZonedTimestamp | Subtype::ZonedTime { wraps: true })) => true,
        (Kind::Struct(parts), _) | (_, Some(Subtype::Union(parts))) => {
            parts.iter().any(has_several_texts)
        }
        (Kind::List(item), _) => has_several_texts(item),
        (Kind::Map(key, value), _) => has_several_texts(key) || has_several_texts(value),
        _ => false,
    }
}

impl<'a> Check<'a> {
    fn new(test: &'a Test, column: &Column, parser: Option<ValueParser>) -> Result<Self> {
        let Column { name, type_name, kind, subtype } = column;
        let invalid = |text: &str, hint: &str| {
            Error::Invalid(format!("\"{text}\" does not fit the column {name}. Write {hint}."))
        };
        let read = |parser: &ValueParser, text: &str| {
            parser.parse(text).ok_or_else(|| invalid(text, parser.hint))
        };
        let is_big_integer = *subtype == Some(Subtype::BigInteger);
        let big_integer = |text: Option<&String>| {
            let parse =
                |text: &String| text.trim().parse().map_err(|_| invalid(text, "an integer"));
            text.map(parse).transpose()
        };
        let has_null = |picks: &[Pick]| picks.iter().any(|pick| pick.text.is_none());
        Ok(match (test, &parser) {
            (Test::IsNull, _) => Self::IsNull,
            (Test::Contains(text), _) => Self::Contains(Box::new(Needle::new(text))),
            (Test::Equals(text), _) if is_big_integer => {
                Self::BigIntegerWithin(big_integer(Some(text))?, big_integer(Some(text))?)
            }
            (Test::Range { min, max }, _) if is_big_integer => {
                Self::BigIntegerWithin(big_integer(min.as_ref())?, big_integer(max.as_ref())?)
            }
            (Test::Equals(text), Some(parser)) => Self::Within(read(parser, text)?),
            (Test::Equals(text), None) => {
                let texts = HashSet::from_iter([text.as_bytes()]);
                Self::Texts { null: false, texts, digests: HashSet::default() }
            }
            (Test::Range { .. }, _) if !column.has_range() => {
                let message = format!("The {type_name} column {name} cannot be filtered by range.");
                return Err(Error::Invalid(message));
            }
            (Test::Range { min, max }, Some(parser)) => {
                let [min, max] = [min, max].map(|end| end.as_ref().map(|end| read(parser, end)));
                // NaN sorts last, but nobody who asks for more than a number means it.
                let top = parser.parse("infinity").filter(|_| *kind == Kind::Float);
                let min = min.transpose()?.map_or(i256::MIN, |span| *span.start());
                Self::Within(min..=max.transpose()?.or(top).map_or(i256::MAX, |span| *span.end()))
            }
            (Test::Range { min, max }, None) => Self::TextWithin(min.as_deref(), max.as_deref()),
            (Test::OneOf(picks), Some(parser)) if *kind != Kind::Text => {
                let spans = picks.iter().flat_map(|pick| &pick.text).map(|t| read(parser, t));
                let spans = spans.collect::<Result<Vec<Span>>>()?;
                let ordinals = spans.iter().filter(|span| !span.is_empty()).map(|s| *s.start());
                Self::Ordinals { null: has_null(picks), ordinals: ordinals.collect() }
            }
            (Test::OneOf(picks), _) => {
                let whole = picks.iter().filter(|pick| pick.digest.is_none());
                Self::Texts {
                    null: has_null(picks),
                    texts: whole.flat_map(|pick| &pick.text).map(String::as_bytes).collect(),
                    digests: picks.iter().flat_map(|pick| pick.digest).collect(),
                }
            }
        })
    }
}
