//! Reads the rows that pass a table's filters, column by column. A row is its position among them.

use std::hash::Hash;

use foldhash::HashMap;

use crate::{
    Error, Result,
    calendar::DAY,
    protocol::Stage,
    result::{
        ColumnPath, Table, Work, Zone,
        summary::Sum,
        table::Part,
        text::Printer,
        value::{Ticks, Value},
    },
};

const MAX_GROUPS: usize = 2_000_000;
const LABEL_CHARS: usize = 100;
/// An axis can place no larger number, and a browser no later second.
const MAX_NUMBER: f64 = 1e30;
const MAX_SECONDS: f64 = 2.5e11;

/// The group of a row that is in none.
pub(super) const NO_GROUP: u32 = u32::MAX;

pub(super) struct Rows<'a, 'w> {
    table: Table,
    pub printer: Printer,
    pub work: &'a mut Work<'w>,
}

/// Rows that have a value in common, numbered as they first occur.
#[derive(Default)]
pub(super) struct Groups {
    pub of_row: Vec<u32>,
    pub first_rows: Vec<u32>,
}

impl<'a, 'w> Rows<'a, 'w> {
    pub fn new(table: &Table, zone: &Zone, work: &'a mut Work<'w>) -> Self {
        Self { table: table.with_order(None), printer: Printer::new(zone), work }
    }

    pub fn count(&self) -> usize {
        self.table.row_count()
    }

    /// Hands `visit` a column part by part, with the row at which each begins.
    async fn scan(&mut self, column: usize, mut visit: impl FnMut(&Part, usize)) -> Result<()> {
        let (mut start, count) = (0, self.count());
        for part in self.table.parts(&ColumnPath::top(column))? {
            visit(&part, start);
            start += part.rows().len();
            self.work.step(part.effort / 2, Stage::Reading, start, count).await;
        }
        Ok(())
    }

    /// Where each value lies on an axis, with dates and times in seconds. NaN if it has no place.
    pub async fn places(&mut self, column: usize) -> Result<Vec<f64>> {
        let mut places = Vec::with_capacity(self.count());
        let read =
            |part: &Part, _| places.extend(part.rows().map(|row| place(&part.reader.get(row))));
        self.scan(column, read).await?;
        Ok(places)
    }

    /// Groups the rows by the text of a column.
    pub async fn categories(&mut self, column: usize) -> Result<Groups> {
        let (mut groups, mut printer) = (Groups::default(), Printer::new(&Zone::UTC));
        let (mut known, mut key) = (HashMap::<Vec<u8>, u32>::default(), Vec::new());
        let read = |part: &Part, _| {
            for value in part.rows().map(|row| part.reader.get(row)) {
                key.clear();
                key.push(matches!(value, Value::Null).into());
                key.extend_from_slice(printer.text(&value));
                match known.get(&key) {
                    Some(group) => groups.of_row.push(*group),
                    None => groups.begin(key.clone(), &mut known),
                }
            }
        };
        self.scan(column, read).await?;
        groups.checked()
    }

    /// The exact sums of a column. `slot` tells which of them a row counts in, if any.
    pub async fn sums(
        &mut self,
        column: usize,
        count: usize,
        slot: impl Fn(usize) -> Option<usize>,
    ) -> Result<Vec<String>> {
        let mut sums: Vec<_> = (0..count).map(|_| Sum::default()).collect();
        let add = |part: &Part, start| {
            for (position, row) in (start..).zip(part.rows()) {
                slot(position).into_iter().for_each(|slot| sums[slot].add(&part.reader.get(row)));
            }
        };
        self.scan(column, add).await?;
        Ok(sums.iter().map(|sum| sum.text(&mut self.printer)).collect())
    }

    /// A cell as the grid shows it.
    pub fn text(&mut self, row: u32, column: usize) -> Result<String> {
        let cell = self.table.cell(row as usize, &ColumnPath::top(column))?;
        let (text, cut) = self.printer.preview(&cell.get(0), LABEL_CHARS);
        Ok(match cell.get(0) {
            Value::Null => "NULL".into(),
            Value::Text("" | "NULL") => format!("\"{text}\""),
            _ if cut => text + "…",
            _ => text,
        })
    }
}

impl Groups {
    /// Groups the rows that have a place by that place.
    pub fn by_place(places: &[f64]) -> Result<Self> {
        let (mut groups, mut known) = (Self::default(), HashMap::default());
        for place in places {
            // Adding zero makes both zeros one.
            let key = (place + 0.0).to_bits();
            match known.get(&key) {
                Some(group) => groups.of_row.push(*group),
                None if place.is_nan() => groups.of_row.push(NO_GROUP),
                None => groups.begin(key, &mut known),
            }
        }
        groups.checked()
    }

    /// Adds a row that is the first of its group.
    fn begin<K: Eq + Hash>(&mut self, key: K, known: &mut HashMap<K, u32>) {
        let group = self.first_rows.len() as u32;
        if self.first_rows.len() <= MAX_GROUPS {
            known.insert(key, group);
            self.first_rows.push(self.of_row.len() as u32);
        }
        self.of_row.push(group);
    }

    fn checked(self) -> Result<Self> {
        if self.first_rows.len() <= MAX_GROUPS {
            return Ok(self);
        }
        Err(Error::Invalid(format!(
            "The column has more than {} million different values. Filter the rows, or group them in SQL.",
            MAX_GROUPS / 1_000_000
        )))
    }

    /// How many rows each has.
    pub fn sizes(&self) -> Vec<u32> {
        let mut sizes = vec![0; self.first_rows.len()];
        let grouped = self.of_row.iter().filter(|group| **group != NO_GROUP);
        grouped.for_each(|group| sizes[*group as usize] += 1);
        sizes
    }
}

#[inline(always)]
fn place(value: &Value) -> f64 {
    let (place, limit) = match *value {
        Value::Date(days) => (f64::from(days) * DAY as f64, MAX_SECONDS),
        Value::DateTime(ticks) | Value::Instant(ticks) if !ticks.is_infinite() => {
            (seconds(ticks), MAX_SECONDS)
        }
        _ => (value.approximate().unwrap_or(f64::NAN), MAX_NUMBER),
    };
    if place.abs() <= limit { place } else { f64::NAN }
}

#[inline]
fn seconds(ticks: Ticks) -> f64 {
    let (whole, rest) = ticks.split();
    // Rounding must not carry the last tick of a day into the next.
    let next = (whole + 1) as f64;
    (whole as f64 + rest as f64 / 10_u64.pow(ticks.digits.into()) as f64).min(next.next_down())
}
