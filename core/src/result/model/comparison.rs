//! How to compare two results, and what was found. Wherever there are two of a thing, the left
//! one comes first.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Filter, Test};
use crate::data::{Column, ColumnPath};

/// Which columns to compare, and how to tell which rows belong together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pairing {
    /// If none is a key, the sides are compared as unordered multisets of rows.
    pub pairs: Vec<Pair>,
    /// How far floats may be apart. It needs a key, and never applies to one.
    pub tolerance: Tolerance,
}

/// A column of the left result and its counterpart on the right.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pair {
    /// Their positions.
    pub columns: [usize; 2],
    /// Whether it is part of the key.
    pub key: bool,
}

/// How far a float may be from another number and still count as the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Tolerance {
    /// Not at all.
    #[default]
    None,
    /// By this much.
    Absolute(f64),
    /// By this share of the larger of the two.
    Relative(f64),
}

impl Pairing {
    /// Pairs columns of the same name in any case, and makes keys of those named in `keys`.
    /// Those spelt alike are paired first, and those that share a name in order.
    pub fn by_name(left: &[Column], right: &[Column], keys: &[&str]) -> Self {
        let mut partners = vec![None; left.len()];
        let mut is_taken = vec![false; right.len()];
        for normalize in [str::to_owned, str::to_lowercase] {
            let mut free = BTreeMap::<String, Vec<usize>>::new();
            for at in (0..right.len()).rev().filter(|at| !is_taken[*at]) {
                free.entry(normalize(&right[at].name)).or_default().push(at);
            }
            for (column, partner) in left.iter().zip(&mut partners) {
                *partner = partner.or_else(|| free.get_mut(&normalize(&column.name))?.pop());
                if let Some(at) = *partner {
                    is_taken[at] = true;
                }
            }
        }
        let keys: BTreeSet<_> = keys.iter().map(|key| key.to_lowercase()).collect();
        let pair = |(at, partner): (usize, Option<usize>)| {
            Some(Pair {
                columns: [at, partner?],
                key: keys.contains(&left[at].name.to_lowercase()),
            })
        };
        Self {
            pairs: partners.into_iter().enumerate().filter_map(pair).collect(),
            ..Self::default()
        }
    }

    /// Whether rows are matched by a key.
    pub fn has_key(&self) -> bool {
        self.pairs.iter().any(|pair| pair.key)
    }
}

/// What a comparison found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    /// How many rows each side has.
    pub rows: [u64; 2],
    /// How many pairs of rows are the same.
    pub same: u64,
    /// How many pairs of rows have the same key and differ in some cell.
    pub changed: u64,
    /// How many rows of each side the other lacks.
    pub only: [u64; 2],
    /// How many keys occur more than once on some side.
    pub duplicate_keys: u64,
    /// How many rows of each side have such a key. They cannot be paired, so are not compared.
    pub duplicate_rows: [u64; 2],
    /// One for each pair of columns.
    pub columns: Vec<ColumnReport>,
    /// The names of each side's columns that were not compared.
    pub unpaired: [Vec<String>; 2],
    /// A sentence for each side that may lack rows.
    pub gaps: Vec<String>,
}

/// What was found in one pair of columns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ColumnReport {
    /// Its name among the differences, which is unique.
    pub name: String,
    /// The two types, if they differ in more than their spelling.
    pub types: Option<[String; 2]>,
    /// How many of its cells changed.
    pub changed: u64,
}

/// The answer to whether two results hold the same values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Every row and column was compared, and no value differs.
    Equal,
    /// No value differs in the columns that were compared, but there are others.
    EqualInPairedColumns,
    /// Some row or cell differs.
    Different,
    /// Nothing was seen to differ, but rows with duplicate keys could not be compared.
    Ambiguous,
    /// A side may lack rows, so nothing can be said of the whole.
    Incomplete,
}

impl Report {
    /// The [verdict](Self::verdict) of a comparison by `pairing`, as a sentence.
    pub fn verdict_text(&self, pairing: &Pairing) -> String {
        let within =
            if pairing.tolerance == Tolerance::None { "" } else { ", within the tolerance" };
        let retyped = self.columns.iter().any(|column| column.types.is_some());
        let types = if retyped { " Some types differ." } else { "" };
        match self.verdict() {
            Verdict::Equal => format!("All values are equal{within}.{types}"),
            Verdict::EqualInPairedColumns => {
                format!("The compared columns match{within}, but some were left out.")
            }
            Verdict::Different => "The two sides differ.".into(),
            Verdict::Ambiguous => "No verdict: rows with duplicate keys cannot be paired.".into(),
            Verdict::Incomplete => "No verdict: a side may be incomplete.".into(),
        }
    }

    /// The overall outcome.
    pub fn verdict(&self) -> Verdict {
        if !self.gaps.is_empty() {
            Verdict::Incomplete
        } else if self.changed > 0 || self.only != [0, 0] || self.rows[0] != self.rows[1] {
            Verdict::Different
        } else if self.duplicate_keys > 0 {
            Verdict::Ambiguous
        } else if self.unpaired.iter().any(|names| !names.is_empty()) {
            Verdict::EqualInPairedColumns
        } else {
            Verdict::Equal
        }
    }
}

/// Why a row is among the differences.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Difference {
    Changed,
    OnlyLeft,
    OnlyRight,
    DuplicateLeft,
    DuplicateRight,
}

impl Difference {
    /// Every kind.
    pub const ALL: [Self; 5] =
        [Self::Changed, Self::OnlyLeft, Self::OnlyRight, Self::DuplicateLeft, Self::DuplicateRight];

    /// What the first column of the differences says.
    pub fn text(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::OnlyLeft => "only left",
            Self::OnlyRight => "only right",
            Self::DuplicateLeft => "duplicate key (left)",
            Self::DuplicateRight => "duplicate key (right)",
        }
    }

    /// Keeps the differences of this kind.
    pub fn filter(self) -> Filter {
        containing(0, self.text().into())
    }

    /// Keeps the rows of both sides that have a duplicate key.
    pub fn duplicates_filter() -> Filter {
        containing(0, "duplicate key".into())
    }
}

impl ColumnReport {
    /// Keeps the differences in which this column changed.
    pub fn filter(&self) -> Filter {
        // A list's text has each name in quotes, so one name is not found within another.
        containing(1, crate::json::to_json(&self.name))
    }
}

fn containing(column: usize, text: String) -> Filter {
    Filter { column: ColumnPath::top(column), test: Test::Contains(text), negated: false }
}
