//! The count, sum, average, least and greatest of a selection.

mod sum;

use arrow_array::RecordBatch;
use arrow_buffer::i256;
use futures::{Stream, TryStreamExt};
use num_bigint::BigInt;

pub(super) use self::sum::{Sum, average_scale, big, big_integer, rounded_quotient};
use super::{Summary, Work};
use crate::{
    Result,
    data::{
        Column, Subtype, Zone,
        text::Printer,
        value::{Reader, Value},
    },
    result::WorkStage,
};

const EXTREME_CHARS: usize = 100;

/// Counts and sums every cell of `batches`, which hold `columns`. `total` is the count of
/// rows if it is known, for progress.
pub async fn summarize(
    columns: &[Column],
    batches: impl Stream<Item = Result<RecordBatch>>,
    total: Option<u64>,
    zone: &Zone,
    work: &mut Work<'_>,
) -> Result<Summary> {
    let has_numbers = columns.iter().any(Column::holds_numbers);
    let alike = columns.iter().all(|column| column.type_name == columns[0].type_name);
    let mut accumulator =
        Accumulator { printer: Printer::new(zone), sum: Sum::default(), extremes: Vec::new() };
    let mut summary = Summary { complete: true, ..Summary::default() };
    let mut batches = std::pin::pin!(batches);
    let mut rows = 0;
    while let Some(batch) = batches.try_next().await? {
        work.pause(WorkStage::Reading, rows, total).await;
        for (position, (column, array)) in columns.iter().zip(batch.columns()).enumerate() {
            let values = (array.len() - array.logical_null_count()) as u64;
            summary.cells += array.len() as u64;
            summary.nulls += array.logical_null_count() as u64;
            summary.numbers += if column.holds_numbers() { values } else { 0 };
            if column.holds_numbers() || !has_numbers && alike && column.kind.has_range() {
                accumulator.add(
                    position,
                    is_big_integer(column),
                    &Reader::new(column, array)?,
                    array.len(),
                );
            }
            if work.spend(array.len() + 1) {
                work.pause(WorkStage::Reading, rows, total).await;
            }
        }
        rows += batch.num_rows() as u64;
    }
    summary.sum = (summary.numbers > 0).then(|| accumulator.sum.text(&mut accumulator.printer));
    summary.average = (summary.numbers > 0)
        .then(|| accumulator.sum.average_text(summary.numbers, &mut accumulator.printer));
    let extremes: Vec<_> = accumulator
        .extremes
        .iter()
        .flatten()
        .flatten()
        .map(|extreme| (extreme.rank(), extreme))
        .collect();
    summary.min =
        extremes.iter().min_by_key(|(rank, _)| rank).map(|(_, extreme)| extreme.text.clone());
    summary.max =
        extremes.iter().max_by_key(|(rank, _)| rank).map(|(_, extreme)| extreme.text.clone());
    Ok(summary)
}

fn is_big_integer(column: &Column) -> bool {
    column.subtype == Some(Subtype::BigInteger)
}

struct Accumulator {
    printer: Printer,
    sum: Sum,
    /// The least and the greatest value of each column.
    extremes: Vec<Option<[Extreme; 2]>>,
}

/// What `key_of` gives, owned.
type Key = (Option<i256>, String);

struct Extreme {
    key: Key,
    number: Option<Sum>,
    text: String,
}

impl Extreme {
    /// Orders the extremes of different columns, whose ordinals may be of different scales.
    fn rank(&self) -> (Option<(i8, BigInt)>, &Key) {
        (self.number.as_ref().map(Sum::rank), &self.key)
    }
}

/// Orders the values of one column.
#[inline(always)]
fn key_of<'a>(value: &Value<'a>) -> (Option<i256>, &'a str) {
    (value.ordinal(), if let Value::Text(text) = value { text } else { "" })
}

impl Accumulator {
    fn add(&mut self, column: usize, is_big: bool, reader: &Reader, rows: usize) {
        let found = if is_big {
            self.scan(reader, rows, big_integer)
        } else {
            self.scan(reader, rows, key_of)
        };
        let Some(found) = found else { return };
        let [min, max] = found.map(|row| self.extreme(&reader.get(row)));
        let precedes =
            |a: &Extreme, b: &Extreme| if is_big { a.rank() < b.rank() } else { a.key < b.key };
        if self.extremes.len() <= column {
            self.extremes.resize_with(column + 1, || None);
        }
        self.extremes[column] = Some(match self.extremes[column].take() {
            None => [min, max],
            Some([old_min, old_max]) => [
                if precedes(&min, &old_min) { min } else { old_min },
                if precedes(&old_max, &max) { max } else { old_max },
            ],
        });
    }

    /// Adds the values to the sum, and gives the rows of the least and the greatest.
    fn scan<'a, K: Ord + Clone>(
        &mut self,
        reader: &'a Reader,
        rows: usize,
        key_of: impl Fn(&Value<'a>) -> K,
    ) -> Option<[usize; 2]> {
        let mut found = None;
        for row in 0..rows {
            let value = reader.get(row);
            if matches!(value, Value::Null) {
                continue;
            }
            self.sum.add(&value);
            let key = key_of(&value);
            let [min, max] = found.get_or_insert_with(|| [(key.clone(), row), (key.clone(), row)]);
            if key < min.0 {
                *min = (key, row);
            } else if key > max.0 {
                *max = (key, row);
            }
        }
        found.map(|extremes| extremes.map(|(_, row)| row))
    }

    fn extreme(&mut self, value: &Value) -> Extreme {
        let (ordinal, whole_text) = key_of(value);
        let mut sum = Sum::default();
        sum.add(value);
        let number = (value.is_exact() || value.float().is_some()).then_some(sum);
        let (text, cut) = self.printer.preview(value, EXTREME_CHARS);
        Extreme {
            key: (ordinal, whole_text.into()),
            number,
            text: text + if cut { "…" } else { "" },
        }
    }
}
