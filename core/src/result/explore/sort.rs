//! A stable radix sort of row numbers.
//!
//! Rows start as one run of ties. Each column splits the runs that are left, 64 bits of its keys at
//! a time, so a later column or a later part of a text is read only where it matters.

use std::ops::Range;

use super::keys::Keys;
use crate::{
    Error, Result,
    data::arrays::column_at,
    result::{SortKey, Table, Work, WorkStage},
};

/// A sort takes up to 40 bytes a row while it runs, so this keeps it under 1 GB.
const MAX_ROWS: u64 = 25_000_000;
/// Runs up to this length are quicker to sort by comparing.
const SHORT_RUN: usize = 48;
/// More buckets than 2 to this power would not stay in the processor's cache.
const MAX_BUCKET_BITS: u32 = 11;
/// How many bytes of a text go into one digit. The eighth tells whether more follow.
const DIGIT_BYTES: usize = 7;
/// How far to look for a prefix that a run shares, which bounds the work wasted if it shares none.
const MAX_PREFIX: usize = 512;

/// Refuses a sort that might not fit in memory.
pub fn check_sortable(rows: u64) -> Result<()> {
    if rows <= MAX_ROWS {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "At most {} million rows can be sorted or profiled here. Filter them first, or use SQL.",
        MAX_ROWS / 1_000_000
    )))
}

impl Table {
    /// Its rows sorted by type: numbers by value, text by code point, intervals by length, nested
    /// values part by part. Ties keep the result's order, and NULLs come last in either direction.
    pub async fn sorted(&self, keys: &[SortKey], work: &mut Work<'_>) -> Result<Self> {
        if keys.is_empty() {
            return Ok(self.with_order(None));
        }
        Ok(self.ranked(keys, work).await?.0)
    }

    /// Its rows sorted, and for each whether it ties with the one before.
    pub(super) async fn ranked(
        &self,
        sort_keys: &[SortKey],
        work: &mut Work<'_>,
    ) -> Result<(Self, Vec<bool>)> {
        let count = self.row_count();
        check_sortable(count as u64)?;
        let mut sorter = Sorter {
            items: (0..count as u32).map(|row| Item { digit: 0, row }).collect(),
            ties: (0..count).map(|position| position > 0).collect(),
            ..Sorter::default()
        };
        for SortKey { column, descending } in sort_keys {
            column_at(self.columns(), column)?;
            if !sorter.ties.contains(&true) {
                continue;
            }
            let parts = self.parts(column)?;
            let mut store = Vec::new();
            let (keys, nulls) = Keys::of(&parts, count, &mut store, work).await?;
            let column = SortColumn { keys, nulls, flip: if *descending { u64::MAX } else { 0 } };
            sorter.next_run = 0;
            while let Some(done) = sorter.refine(&column, work) {
                work.pause(WorkStage::Sorting, done as u64, Some(count as u64)).await;
            }
        }
        let order = sorter.items.iter().map(|item| item.row).collect();
        Ok((self.with_order(Some(order)), sorter.ties))
    }
}

struct SortColumn<'a> {
    keys: Keys<'a>,
    nulls: Vec<bool>,
    /// Inverts digits for a descending sort.
    flip: u64,
}

#[derive(Clone, Copy, Default)]
#[repr(C, packed(4))]
struct Item {
    digit: u64,
    row: u32,
}

/// Items that are not yet told apart, with digits read from byte `depth` of their keys.
struct Run {
    items: Range<usize>,
    depth: usize,
}

#[derive(Default)]
struct Sorter {
    items: Vec<Item>,
    ties: Vec<bool>,
    /// Where to look for the next run of ties that the earlier columns left.
    next_run: usize,
    pending: Vec<Run>,
    scratch: Vec<Item>,
    buckets: Vec<u32>,
}

impl Sorter {
    /// Splits runs by a column until it is time to pause, and tells how many rows are in place.
    /// `None` means that all are.
    fn refine(&mut self, column: &SortColumn, work: &mut Work) -> Option<usize> {
        loop {
            let run = match self.pending.pop() {
                Some(run) => run,
                None => {
                    let tied = |wanted, from: usize| {
                        self.ties[from..].iter().position(|tie| *tie == wanted).map(|at| from + at)
                    };
                    let start = tied(true, self.next_run)? - 1;
                    self.next_run = tied(false, start + 1).unwrap_or(self.ties.len());
                    let values = self.put_nulls_last(start..self.next_run, &column.nulls);
                    self.read_digits(values, 0, column)
                }
            };
            let Range { start, end } = run.items;
            self.split(run, column);
            if work.spend((end - start) / 2 + 1) {
                return Some(start);
            }
        }
    }

    fn put_nulls_last(&mut self, run: Range<usize>, nulls: &[bool]) -> Range<usize> {
        self.scratch.clear();
        let mut end = run.start;
        for at in run.clone() {
            let item = self.items[at];
            if nulls[item.row as usize] {
                self.scratch.push(item);
            } else {
                self.items[end] = item;
                end += 1;
            }
        }
        if end < run.end {
            self.items[end..run.end].copy_from_slice(&self.scratch);
            self.ties[end] = false;
        }
        run.start..end
    }

    fn read_digits(&mut self, run: Range<usize>, mut depth: usize, column: &SortColumn) -> Run {
        let items = &mut self.items[run.clone()];
        match &column.keys {
            Keys::Numbers(numbers) => {
                for item in items {
                    item.digit = numbers[item.row as usize] as u64 ^ (1 << 63) ^ column.flip;
                }
            }
            Keys::Bytes(keys) => {
                depth += shared_prefix(items.iter().map(|item| &keys[item.row as usize][depth..]));
                for item in items {
                    item.digit = digit_of(&keys[item.row as usize][depth..]) ^ column.flip;
                }
            }
        }
        Run { items: run, depth }
    }

    fn split(&mut self, run: Run, column: &SortColumn) {
        let items = &mut self.items[run.items.clone()];
        if items.len() <= SHORT_RUN {
            items.sort_by_key(|item| item.digit);
        } else if !items.is_sorted_by_key(|item| item.digit) {
            return self.distribute(run);
        }
        // From the end, so that the first rows are the next to be taken up.
        let mut end = run.items.end;
        while end > run.items.start {
            let digit = self.items[end - 1].digit;
            let others = self.items[run.items.start..end].iter().rposition(|i| i.digit != digit);
            let start = run.items.start + others.map_or(0, |last| last + 1);
            self.ties[start] = false;
            let has_more_bytes = usize::from((digit ^ column.flip) as u8) > DIGIT_BYTES;
            if end - start > 1 && has_more_bytes && matches!(column.keys, Keys::Bytes(_)) {
                let deeper = self.read_digits(start..end, run.depth + DIGIT_BYTES, column);
                self.pending.push(deeper);
            }
            end = start;
        }
    }

    /// Distributes a run into buckets by the highest bits in which its digits differ.
    fn distribute(&mut self, run: Run) {
        let items = &mut self.items[run.items.clone()];
        let bounds =
            |(min, max): (u64, u64), item: &Item| (min.min(item.digit), max.max(item.digit));
        let (min, max) = items.iter().fold((u64::MAX, 0), bounds);
        let bits = (items.len().ilog2() - 1).min(MAX_BUCKET_BITS);
        let shift = ((max - min).ilog2() + 1).saturating_sub(bits);
        let bucket = |item: &Item| ((item.digit - min) >> shift) as usize;

        self.buckets.clear();
        self.buckets.resize(((max - min) >> shift) as usize + 1, 0);
        let buckets = &mut self.buckets[..];
        for item in items.iter() {
            buckets[bucket(item)] += 1;
        }
        let mut end = items.len();
        for size in buckets.iter_mut().rev().filter(|size| **size > 0) {
            let start = end - *size as usize;
            self.ties[run.items.start + start] = false;
            if *size > 1 {
                let items = run.items.start + start..run.items.start + end;
                self.pending.push(Run { items, depth: run.depth });
            }
            *size = start as u32;
            end = start;
        }
        self.scratch.clear();
        self.scratch.extend_from_slice(items);
        for item in &self.scratch {
            let next = &mut buckets[bucket(item)];
            items[*next as usize] = *item;
            *next += 1;
        }
    }
}

fn shared_prefix<'a>(mut keys: impl Iterator<Item = &'a [u8]>) -> usize {
    let mut prefix = keys.next().map_or(&[][..], |first| &first[..first.len().min(MAX_PREFIX)]);
    while !prefix.is_empty()
        && let Some(key) = keys.next()
    {
        // Eight bytes at a time: in wasm, comparing slices goes byte by byte.
        let words = prefix.as_chunks::<8>().0.iter().zip(key.as_chunks::<8>().0);
        let same = 8 * words.take_while(|(a, b)| a == b).count();
        let rest = prefix[same..].iter().zip(&key[same..]).take_while(|(a, b)| a == b).count();
        prefix = &prefix[..same + rest];
    }
    prefix.len()
}

/// The first seven bytes of a key, then their count, or `0xff` if more follow. It orders as the key.
#[inline]
pub(crate) fn digit_of(key: &[u8]) -> u64 {
    match key.first_chunk() {
        Some(bytes) => u64::from_be_bytes(*bytes) | 0xff,
        None => {
            let place = |(at, byte): (usize, &u8)| u64::from(*byte) << (56 - 8 * at);
            key.iter().enumerate().map(place).sum::<u64>() | key.len() as u64
        }
    }
}
