//! Keeps the rows that pass a view's filters and search.

use std::ops::Range;

use arrow_array::{ArrayRef, RecordBatch};
use arrow_buffer::i256;
use foldhash::HashSet;
use num_bigint::BigInt;

use super::{PICK_CHARS, digest, keys::encode, search::Needle};
use crate::{
    Error, Result,
    data::{
        Column, ColumnPath, Kind, Subtype, Zone,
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
        let mut filter = RowFilter::new(view, self.columns(), self.hidden(), sample, &zone)?;
        let total = whole.row_count();
        if filter.needs_equal_values() {
            for (_, batch) in self.whole_batches() {
                filter.find_equal_values(batch, work, total).await?;
            }
            filter.include_equal_values();
        }
        let mut matching = Vec::new();
        for (start, batch) in self.whole_batches() {
            let keep = filter.passing(batch, work, start as usize..total).await?;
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

/// A view's filters and search, ready to be applied a batch at a time.
pub(super) struct RowFilter<'a> {
    hidden: &'a HiddenFields,
    conditions: Vec<Condition<'a>>,
    /// Absent if nothing is searched for.
    needle: Option<Needle>,
    /// The columns in which the needle can occur.
    searched: Vec<(ColumnPath, Column)>,
    printer: Printer,
}

impl<'a> RowFilter<'a> {
    pub(super) fn new(
        view: &'a View,
        columns: &[Column],
        hidden: &'a HiddenFields,
        sample: &RecordBatch,
        zone: &'a Zone,
    ) -> Result<Self> {
        let needle = (!view.search.is_empty()).then(|| Needle::new(&view.search));
        // The names of an expanded STRUCT's fields are headers, not text of its cells.
        let paths = hidden.cell_paths(columns);
        let cells = hidden.columns(columns, &paths)?;
        let mut searched: Vec<_> = paths.into_iter().zip(cells).collect();
        searched.retain(|(_, cell)| needle.as_ref().is_some_and(|it| it.may_occur_in(&cell.kind)));
        let conditions = Condition::all(view, columns, hidden, sample)?;
        Ok(Self { hidden, conditions, needle, searched, printer: Printer::new(zone) })
    }

    /// Whether every batch must go through `find_equal_values` first.
    pub(super) fn needs_equal_values(&self) -> bool {
        self.conditions.iter().any(Condition::needs_equal_values)
    }

    /// Notes the values whose text a filter picks.
    pub(super) async fn find_equal_values(
        &mut self,
        batch: &RecordBatch,
        work: &mut Work<'_>,
        total: usize,
    ) -> Result<()> {
        for condition in self.conditions.iter_mut().filter(|it| it.needs_equal_values()) {
            let Check::Texts { texts, digests, .. } = &condition.check else { continue };
            let array = whole_array(self.hidden, batch, &condition.filter.column)?;
            let reader = Reader::new(&condition.column, &array)?;
            for value in (0..batch.num_rows()).map(|row| reader.get(row)) {
                if is_among(self.printer.text(&value), texts, digests) {
                    condition.picked.insert(sort_key(&value));
                }
            }
            work.step(4 * effort_of(&array), WorkStage::Filtering, 0, total).await;
        }
        Ok(())
    }

    /// Widens each choice of texts to every value that equals one of them, as a profile counts them.
    pub(super) fn include_equal_values(&mut self) {
        for condition in self.conditions.iter_mut().filter(|it| it.needs_equal_values()) {
            if let Check::Texts { null, .. } = condition.check {
                condition.check =
                    Check::SortKeys { null, keys: std::mem::take(&mut condition.picked) };
            }
        }
    }

    /// Whether each row of `batch` passes. `left` are the rows of the result from this batch on.
    pub(super) async fn passing(
        &mut self,
        batch: &RecordBatch,
        work: &mut Work<'_>,
        left: Range<usize>,
    ) -> Result<Vec<bool>> {
        let mut keep = vec![self.needle.is_none(); batch.num_rows()];
        if let Some(needle) = &mut self.needle {
            for (path, column) in &self.searched {
                let array = whole_array(self.hidden, batch, path)?;
                let reader = Reader::new(column, &array)?;
                needle.mark(&reader, &mut self.printer, &mut keep);
                let effort = effort_of(&array) * if reader.texts().is_some() { 1 } else { 4 };
                work.step(effort / 2, WorkStage::Filtering, left.start, left.end).await;
            }
        }
        for condition in &mut self.conditions {
            let array = whole_array(self.hidden, batch, &condition.filter.column)?;
            condition.apply(&Reader::new(&condition.column, &array)?, &mut self.printer, &mut keep);
            work.step(effort_of(&array) / 2, WorkStage::Filtering, left.start, left.end).await;
        }
        Ok(keep)
    }
}

fn whole_array(hidden: &HiddenFields, batch: &RecordBatch, path: &ColumnPath) -> Result<ArrayRef> {
    hidden.array(array_at(batch, path, 0..batch.num_rows())?, path)
}

/// A filter with its values read.
struct Condition<'a> {
    filter: &'a Filter,
    column: Column,
    check: Check<'a>,
    /// The sort keys of the values whose text it picks, as far as they have been found.
    picked: HashSet<Vec<u8>>,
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
            Ok(Self { filter, column, check, picked: HashSet::default() })
        };
        view.filters.iter().map(condition).collect()
    }

    /// Whether it picks texts, and other texts may stand for values that equal those.
    fn needs_equal_values(&self) -> bool {
        matches!(self.check, Check::Texts { .. }) && has_several_texts(&self.column)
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
