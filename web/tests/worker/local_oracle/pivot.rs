//! Random pivots, and a profile's mean and quartiles, must be what DuckDB's SQL says.

use fastrand::Rng;
use futures::stream;
use jobdeck_core::result::*;
use wasm_bindgen_test::wasm_bindgen_test;

use super::{table_of, texts_of};
use crate::tab::Tab;

const SEED: u64 = 2;
const PIVOTS: usize = 60;
/// The floats are eighths, so that DuckDB's own sums of them are exact.
const COLUMNS: [&str; 9] = [
    "[2, 10, -1][1 + h % 3]",
    "['', 'b', 'a long name, 1', 'a long name, 10'][1 + h % 4]",
    "h % 2 = 0",
    "DATE '2023-12-27' + (h % 5 * 47)::INT",
    "TIMESTAMP '1969-12-28 22:30' + to_hours(h % 5 * 739)",
    "((h % 7 - 2) / 8)::DOUBLE",
    "((h % 9 - 3) * 1000.01)::DECIMAL(12, 2)",
    "9223372036854775807 - h % 6",
    "(h % 4)::HUGEINT * 100000000000000000000000",
];

pub(super) async fn pivot_of(rows: &Table, spec: &PivotSpec) -> Table {
    let paths = spec.paths();
    let columns = rows.hidden().columns(rows.columns(), &paths).unwrap();
    let batches = stream::iter(rows.unsorted_batches(&paths));
    let pivot = Pivot::of(spec, &columns, batches, None, &Zone::UTC, &mut Work::default()).await;
    pivot.unwrap().table().clone()
}

async fn random_rows(tab: &Tab) -> Table {
    let column = |(at, sql): (usize, &&str)| {
        let value = sql.replace("h %", &format!("(hash(i, {SEED}, {at}) >> 8)::BIGINT %"));
        format!("if(hash({at}, i) % 8 = 0, NULL, {value}) AS c{at}")
    };
    let columns = COLUMNS.iter().enumerate().map(column).collect::<Vec<_>>().join(", ");
    tab.run(&format!("CREATE TEMP TABLE facts AS SELECT {columns} FROM range(150) t(i)")).await;
    table_of(tab, "FROM facts").await
}

fn random_spec(rng: &mut Rng, columns: &[Column]) -> PivotSpec {
    let field = |rng: &mut Rng| {
        // Dates have the most ways to go wrong.
        let at = if rng.u8(..4) == 0 { rng.usize(3..=4) } else { rng.usize(..columns.len()) };
        let part = rng.choice(DatePart::ALL).filter(|part| part.fits(&columns[at]));
        PivotField { column: ColumnPath::top(at), part }
    };
    let value = |rng: &mut Rng| {
        let function = rng.choice(PivotFunction::ALL).unwrap();
        let fitting: Vec<_> =
            (0..columns.len()).filter(|at| function.fits(&columns[*at])).collect();
        let counts_rows = function == PivotFunction::Count && rng.bool();
        let column = rng.choice(fitting).filter(|_| !counts_rows).map(ColumnPath::top);
        let share = rng.choice(Share::ALL).filter(|_| function.has_shares() && rng.bool());
        PivotValue { column, function, share }
    };
    PivotSpec {
        rows: (0..rng.u8(..4)).map(|_| field(rng)).collect(),
        columns: (0..rng.u8(..3)).map(|_| field(rng)).collect(),
        values: (0..rng.u8(..4)).map(|_| value(rng)).collect(),
        has_totals: rng.u8(..4) > 0,
        has_subtotals: rng.bool(),
    }
}

fn key(field: &PivotField) -> String {
    let column = format!("c{}", field.column.0[0]);
    match field.part {
        None => column,
        Some(DatePart::Year) => format!("year({column})"),
        Some(DatePart::MonthOfYear) => format!("month({column})"),
        Some(DatePart::DayOfWeek) => format!("isodow({column})"),
        Some(DatePart::HourOfDay) => format!("hour({column})"),
        Some(DatePart::Hour) => format!("date_trunc('hour', {column})"),
        Some(period) => format!("date_trunc('{}', {column})::DATE", period.name()),
    }
}

/// An axis in SQL.
struct Axis {
    /// Its numbered lines, with every subtotal and the total.
    lines: String,
    /// Whether a row of `keyed` belongs to a line.
    covers: String,
    /// Whether a line is one that the pivot shows.
    is_shown: String,
}

impl Axis {
    fn new(name: &str, fields: &[PivotField], spec: &PivotSpec) -> Self {
        let count = fields.len();
        let list = |item: &dyn Fn(usize) -> String, between| {
            (0..count).map(item).collect::<Vec<_>>().join(between)
        };
        if count == 0 {
            return Self {
                lines: "SELECT 1 AS n, 0 AS depth".into(),
                covers: "true".into(),
                is_shown: "true".into(),
            };
        }
        let keys = list(&|at| format!("{name}_key{at} AS k{at}"), ", ");
        let names = list(&|at| format!("k{at}"), ", ");
        let order = list(&|at| format!("grouping(k{at}), k{at} NULLS LAST"), ", ");
        let depth = list(&|at| format!("1 - grouping(k{at})"), " + ");
        let matches = |at| {
            format!("({name}.depth <= {at} OR {name}.k{at} IS NOT DISTINCT FROM {name}_key{at})")
        };
        let PivotSpec { has_totals, has_subtotals, .. } = spec;
        Self {
            lines: format!(
                "SELECT row_number() OVER (ORDER BY {order}) AS n, {depth} AS depth, {names}
                 FROM (SELECT {keys} FROM keyed) GROUP BY ROLLUP ({names})"
            ),
            covers: list(&matches, " AND "),
            is_shown: format!(
                "({name}.depth = {count} OR if({name}.depth = 0, {has_totals}, {has_subtotals}))"
            ),
        }
    }
}

fn figure(value: &PivotValue) -> String {
    let column =
        value.column.as_ref().map_or("keyed.rowid".into(), |path| format!("c{}", path.0[0]));
    let figure = match value.function {
        PivotFunction::DistinctCount => format!("count(DISTINCT {column})"),
        PivotFunction::Average => format!("avg({column})"),
        // DuckDB would round the median of decimals to their scale.
        PivotFunction::Median => format!("median({column}::DOUBLE)"),
        function => format!("{}({column})", function.title()),
    };
    let (total, partition) = match value.share {
        None => return figure,
        Some(Share::Row) => ("c.depth = 0", "PARTITION BY r.n"),
        Some(Share::Column) => ("r.depth = 0", "PARTITION BY c.n"),
        Some(Share::Total) => ("r.depth + c.depth = 0", ""),
    };
    format!("{figure} / nullif(max(if({total}, {figure}, NULL)) OVER ({partition}), 0)")
}

/// A row for each row and column of the pivot: the keys of the former, then the figures.
fn sql_of(spec: &PivotSpec, filter: &str) -> String {
    let rows = Axis::new("r", &spec.rows, spec);
    let columns = Axis::new("c", &spec.columns, spec);
    let keys = (0..spec.rows.len()).map(|at| format!("any_value(r.k{at})"));
    let list = keys.chain(spec.figures().iter().map(figure)).collect::<Vec<_>>().join(", ");
    let mut keyed = String::from("*");
    for (axis, fields) in [("r", &spec.rows), ("c", &spec.columns)] {
        for (at, field) in fields.iter().enumerate() {
            keyed += &format!(", {} AS {axis}_key{at}", key(field));
        }
    }
    format!(
        "CREATE OR REPLACE TEMP TABLE keyed AS SELECT {keyed} FROM facts WHERE {filter};
         SELECT {list} FROM ({}) r CROSS JOIN ({}) c LEFT JOIN keyed ON {} AND {}
         GROUP BY r.n, r.depth, c.n, c.depth
         QUALIFY row_number() OVER () > 0 AND {} AND {} ORDER BY c.n, r.n",
        rows.lines, columns.lines, rows.covers, columns.covers, rows.is_shown, columns.is_shown
    )
}

/// Whether ours is the number that DuckDB has computed in floats.
fn is_near(ours: Option<&String>, right: Option<&String>) -> bool {
    let Some((ours, right)) = ours.zip(right) else { return ours == right };
    let [ours, right] = [ours, right].map(|text| text.parse::<f64>().unwrap());
    (ours - right).abs() <= 0.51e-9 + 1e-14 * right.abs()
}

#[wasm_bindgen_test]
async fn random_pivots_agree_with_sql() {
    let tab = Tab::new();
    let rng = &mut Rng::with_seed(SEED);
    let whole = random_rows(&tab).await;
    for _ in 0..PIVOTS {
        let spec = random_spec(rng, whole.columns());
        let filters = Vec::from_iter(rng.bool().then(|| Filter {
            column: ColumnPath::top(2),
            test: Test::Equals("true".into()),
            negated: false,
        }));
        let sql = sql_of(&spec, if filters.is_empty() { "true" } else { "c2" });
        let view = View { filters, ..View::default() };
        let ours =
            pivot_of(&whole.filtered(&view, &mut Work::default()).await.unwrap(), &spec).await;
        let right = table_of(&tab, &sql).await;

        let keys = spec.rows.len();
        for at in 0..keys {
            assert_eq!(texts_of(&ours, at), texts_of(&right, at)[..ours.row_count()], "{sql}");
        }
        let figures = spec.figures();
        for (at, value) in figures.iter().enumerate() {
            let positions = (keys + at..ours.columns().len()).step_by(figures.len());
            let ours: Vec<_> = positions.flat_map(|position| texts_of(&ours, position)).collect();
            let right = texts_of(&right, keys + at);
            let is_quotient = value.share.is_some()
                || matches!(value.function, PivotFunction::Average | PivotFunction::Median);
            let are_near = || {
                ours.len() == right.len()
                    && ours.iter().zip(&right).all(|(a, b)| is_near(a.as_ref(), b.as_ref()))
            };
            assert!(
                ours == right || is_quotient && are_near(),
                "{value:?}: {ours:?}, not {right:?}\n{sql}"
            );
        }
    }

    for (at, column) in
        whole.columns().iter().enumerate().filter(|(_, it)| it.kind != Kind::Text && it.has_range())
    {
        let profile =
            whole.profile(&ColumnPath::top(at), &Zone::UTC, &mut Work::default()).await.unwrap();
        let ours: Vec<_> = profile.quartiles.unwrap().into_iter().chain(profile.mean).collect();
        if column.holds_numbers() {
            let sql = format!(
                "SELECT unnest(quantile_cont(c{at}::DOUBLE, [0.25, 0.5, 0.75]) || [avg(c{at})]) FROM facts"
            );
            let right = tab.rows(&sql).await.concat();
            assert!(
                (0..4).all(|at| is_near(ours.get(at), right.get(at))),
                "{ours:?}, not {right:?}"
            );
        } else {
            let sql = format!("SELECT unnest(quantile_disc(c{at}, [0.25, 0.5, 0.75])) FROM facts");
            assert_eq!(ours, tab.rows(&sql).await.concat());
        }
    }
}
