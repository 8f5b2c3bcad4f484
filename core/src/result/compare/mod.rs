//! Compares two results, which may come from different engines.

mod alignment;
mod canonical;
mod changes;
mod comparator;
mod grouping;
mod highlight;
mod listing;
mod matching;
mod sides;
mod stored;

use foldhash::HashSet;

pub use self::highlight::DiffHighlighter;
use self::{listing::Listing, matching::Matching, sides::Sides};
use super::{ColumnReport, Difference, Pairing, Report, Results, Table, Tolerance, Work};
use crate::{
    Error, Result,
    data::{Column, Kind, unique_names},
};

/// Matching takes about 50 bytes a row, so this keeps it under 1 GB.
const MAX_ROWS: u64 = 10_000_000;

/// One of the two results of a comparison.
#[derive(Clone)]
pub struct Side {
    /// Its rows.
    pub table: Table,
    /// Why these may not be all of its rows. Such a side is never found equal to another.
    pub gap: Option<String>,
}

impl Side {
    /// Loads every row of a result, and notes any truncation that its engine put on them.
    pub async fn load(results: &Results) -> Result<Self> {
        results.load(0..u64::MAX).await?;
        let not_kept = || Error::ResultsGone("some of the rows were not kept in memory".into());
        let table = results.table().ok_or_else(not_kept)?;
        Ok(Self { table, gap: results.progress().truncation })
    }
}

impl From<Table> for Side {
    fn from(table: Table) -> Self {
        Self { table, gap: None }
    }
}

/// The outcome of [`compare`].
pub struct Comparison {
    /// The counts, and the verdict.
    pub report: Report,
    /// A row for each difference: its kind, the columns that changed, the values of both sides
    /// in their own types, and the numbers of the two rows, from 1.
    pub differences: Table,
    /// Says so if the differences were too many to list them all. The report counts them all.
    pub truncation: Option<String>,
    /// Tells which cells of `differences` to tint.
    pub highlighter: DiffHighlighter,
}

/// Compares two results by meaning, and exactly: `1.50` equals `1.5` and an integer equals the
/// same decimal, but NULL is not the empty text and every digit counts.
///
/// ```no_run
/// # use jobdeck_core::{Result, result::*};
/// # async fn check(old: &Results, new: &Results) -> Result<()> {
/// let pairing = Pairing::by_name(old.columns(), new.columns(), &["order_id"]);
/// let sides = [Side::load(old).await?, Side::load(new).await?];
/// let comparison = compare(&sides, &pairing, &mut Work::default()).await?;
/// assert_eq!(comparison.report.verdict(), Verdict::Equal);
/// # Ok(()) }
/// ```
pub async fn compare(
    sides: &[Side; 2],
    pairing: &Pairing,
    work: &mut Work<'_>,
) -> Result<Comparison> {
    check_pairing(pairing)?;
    sides.iter().try_for_each(|side| check_comparable(side.table.row_count() as u64))?;
    let rows = Sides::read(sides.each_ref().map(|side| &side.table), pairing, work).await?;
    let matching = Matching::of(&rows, work).await;
    let report = report(sides, &rows, &matching);
    let listing = Listing::new(&rows, &report);
    let (differences, truncation) = listing.table(&matching.entries, work).await?;
    let highlighter = listing.highlighter();
    Ok(Comparison { report, differences, truncation, highlighter })
}

/// Refuses a side whose comparison might not fit in memory.
pub fn check_comparable(rows: u64) -> Result<()> {
    if rows <= MAX_ROWS {
        return Ok(());
    }
    Err(Error::Invalid(format!(
        "At most {} million rows a side can be compared. Compare them in parts.",
        MAX_ROWS / 1_000_000
    )))
}

/// Refuses a pairing that no comparison could use.
pub fn check_pairing(pairing: &Pairing) -> Result<()> {
    let problem = match pairing.tolerance {
        _ if pairing.pairs.is_empty() => "No columns are paired. Choose at least one to compare.",
        Tolerance::None => return Ok(()),
        _ if !pairing.has_key() => "A float tolerance needs a key, to tell which rows to compare.",
        Tolerance::Absolute(by) | Tolerance::Relative(by) if by.is_finite() && by >= 0.0 => {
            return Ok(());
        }
        _ => "The float tolerance must be a number, zero or more.",
    };
    Err(Error::Invalid(problem.into()))
}

fn report(sides: &[Side; 2], rows: &Sides, matching: &Matching) -> Report {
    let count = |kind| matching.entries.iter().filter(|entry| entry.kind == kind).count() as u64;
    let [changed, only_left, only_right, duplicate_left, duplicate_right] =
        Difference::ALL.map(count);
    let left_columns: Vec<_> = rows.pairs.iter().map(|pair| pair.columns[0].clone()).collect();
    let column = |(position, name): (usize, String)| {
        let pair = &rows.pairs[position];
        let [left, right] = &pair.columns;
        let widths_differ = matches!(left.kind, Kind::Integer | Kind::Float) && !pair.same_arrow_type
            // Engines' values of one type may be decoded to different widths.
            && !left.type_name.eq_ignore_ascii_case(&right.type_name);
        let differ = widths_differ || !is_same_type(left, right);
        let types = differ.then(|| [left.type_name.clone(), right.type_name.clone()]);
        ColumnReport { name, types, changed: matching.changed_cells[position] }
    };
    let unpaired = |side: usize| {
        let paired: HashSet<_> = rows.pairs.iter().map(|pair| pair.positions[side]).collect();
        let columns = sides[side].table.columns().iter().enumerate();
        columns
            .filter(|(at, _)| !paired.contains(at))
            .map(|(_, column)| column.name.clone())
            .collect()
    };
    let gap = |(side, name): (&Side, &str)| {
        Some(format!("The {name} side may be incomplete. {}", side.gap.as_ref()?))
    };
    let sizes = sides.each_ref().map(|side| side.table.row_count() as u64);
    Report {
        rows: sizes,
        same: sizes[0] - changed - only_left - duplicate_left,
        changed,
        only: [only_left, only_right],
        duplicate_keys: matching.duplicate_keys,
        duplicate_rows: [duplicate_left, duplicate_right],
        columns: unique_names(&left_columns).into_iter().enumerate().map(column).collect(),
        unpaired: [0, 1].map(unpaired),
        gaps: sides.iter().zip(SIDE_NAMES).filter_map(gap).collect(),
    }
}

/// What the two sides are called in a sentence.
pub const SIDE_NAMES: [&str; 2] = ["left", "right"];

/// Whether two types differ only in how their engines spell them.
fn is_same_type(left: &Column, right: &Column) -> bool {
    use Kind::{Decimal, List, Map, Other, Range, Struct};
    match (&left.kind, &right.kind) {
        _ if left.subtype != right.subtype => false,
        (Decimal { precision: a, scale: b, .. }, Decimal { precision, scale, .. }) => {
            (a, b) == (precision, scale)
        }
        (List(a), List(b)) | (Range(a), Range(b)) => is_same_type(a, b),
        (Map(a, b), Map(key, value)) => is_same_type(a, key) && is_same_type(b, value),
        (Struct(a), Struct(b)) => {
            let same = |(a, b): (&Column, &Column)| {
                a.name.to_lowercase() == b.name.to_lowercase() && is_same_type(a, b)
            };
            a.len() == b.len() && a.iter().zip(b).all(same)
        }
        (Other, Other) => left.type_name.eq_ignore_ascii_case(&right.type_name),
        (a, b) => a == b,
    }
}
