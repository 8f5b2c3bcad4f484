//! What the rows tell of a chart's defaults: whether they were grouped, and what parts them.

use foldhash::HashSet;

use super::{
    roles::{Roles, is_calendar_number, is_identifier, is_rate},
    rows::Rows,
};
use crate::{
    Result,
    data::{Column, Kind},
    result::{Aggregate, ChartKind, ChartSpec},
    time::MINUTE,
};

/// More rows than this are taken as raw, unless their query is known to group them.
const MAX_GROUPED_ROWS: usize = 200_000;
/// Every time zone's hours begin at a multiple of this many seconds.
const QUARTER_HOUR: f64 = 15.0 * MINUTE as f64;

/// Whether the rows look like those of a `GROUP BY`: a few columns tell each from all others.
pub(super) async fn looks_grouped(rows: &mut Rows<'_, '_>, columns: &[Column]) -> Result<bool> {
    let dimensions = Roles::of(columns).dimensions;
    if dimensions.is_empty() || rows.count() > MAX_GROUPED_ROWS {
        return Ok(false);
    }
    let mut keys = vec![0_u128; rows.count()];
    for at in &dimensions {
        let column = &columns[*at];
        let groups = rows.categories(*at).await?;
        let is_raw = if column.kind.is_date_or_timestamp() {
            rows.positions(*at).await?.iter().any(|time| (time % QUARTER_HOUR).abs() > 0.0)
        } else {
            // Beside a name or key of each row's own, the other columns are facts about it.
            let is_key = column.kind == Kind::Text || is_identifier(column);
            is_key && dimensions.len() > 1 && groups.first_rows.len() == rows.count()
        };
        if is_raw {
            return Ok(false);
        }
        for (key, group) in keys.iter_mut().zip(groups.of_row) {
            *key = *key * MAX_GROUPED_ROWS as u128 + u128::from(group);
        }
    }
    Ok(HashSet::from_iter(keys).len() == rows.count())
}

/// Whether many rows are to be expected at one position.
pub(super) fn is_coarse(spec: &ChartSpec, x: &Column) -> bool {
    spec.has_slots(&x.kind)
        || spec.period.is_some()
        || x.kind == Kind::Date
        || is_calendar_number(x)
}

/// How the rows that share a position are combined, if they are.
pub(super) fn aggregate(
    spec: &ChartSpec,
    columns: &[Column],
    is_grouped: bool,
) -> Option<Aggregate> {
    if spec.y.is_empty() {
        return Some(Aggregate::Count);
    }
    if spec.aggregate.is_some() || !spec.kind.aggregates() {
        return spec.aggregate;
    }
    let has_rates = spec.y.iter().any(|y| is_rate(&columns[*y]));
    let combines = !is_grouped && !spec.options.each_row && is_coarse(spec, &columns[spec.x]);
    // To stack values is to ask for their sum.
    (combines || spec.options.stacking.is_some()).then_some(if has_rates {
        Aggregate::Average
    } else {
        Aggregate::Sum
    })
}

/// Gives a suggested chart the series that its rows call for. With `may_reshape`, it becomes bars
/// if they are a list of names.
pub(super) async fn refine(
    spec: &mut ChartSpec,
    rows: &mut Rows<'_, '_>,
    columns: &[Column],
    is_grouped: bool,
    may_reshape: bool,
) {
    let roles = Roles::of(columns);
    let count = rows.count();
    if !spec.kind.aggregates() || spec.y.is_empty() || roles.dimensions.len() < 2 || count < 2 {
        return;
    }
    let positions = distinct(rows, spec.x).await;
    let x = &columns[spec.x];
    let is_in_time = x.kind.is_date_or_timestamp() || is_calendar_number(x);
    let mut splits = Vec::new();
    for at in roles.dimensions.iter().copied().filter(|at| *at != spec.x) {
        let values = distinct(rows, at).await;
        let outranks_x = at < spec.x || !is_in_time || positions == 1;
        let is_name = values == count && roles.categories.contains(&at);
        if may_reshape && spec.kind == ChartKind::Line && is_name && outranks_x {
            spec.kind = ChartKind::Bar;
            spec.x = at;
            return;
        }
        if values < count {
            splits.push((values, at));
        }
    }
    let repeats = positions < count;
    spec.split = match splits[..] {
        _ if is_grouped && repeats => splits.iter().max().map(|(_, at)| *at),
        [(1, at)] => Some(at),
        [(..=ChartSpec::MAX_SERIES, at)] if repeats || !is_coarse(spec, x) => Some(at),
        _ => None,
    };
}

/// Makes the largest of the columns that stand `side_by_side` the series of a suggested chart.
pub(super) async fn take_largest(
    spec: &mut ChartSpec,
    rows: &mut Rows<'_, '_>,
    side_by_side: &[usize],
) -> Result<()> {
    if !spec.kind.aggregates()
        || spec.split.is_some()
        || side_by_side.is_empty()
        || side_by_side.contains(&spec.x)
    {
        return Ok(());
    }
    let mut sizes = Vec::new();
    for at in side_by_side {
        let values = rows.positions(*at).await?;
        sizes
            .push((values.iter().filter(|it| it.is_finite()).map(|it| it.abs()).sum::<f64>(), *at));
    }
    sizes.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    spec.y = sizes.into_iter().take(ChartSpec::MAX_SERIES).map(|(_, at)| at).collect();
    spec.y.sort_unstable();
    Ok(())
}

/// How many different values a column has. Too many to count are taken as one for each row.
async fn distinct(rows: &mut Rows<'_, '_>, column: usize) -> usize {
    rows.categories(column).await.map_or(rows.count(), |groups| groups.first_rows.len())
}
