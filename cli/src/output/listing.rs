//! The command's own tables, such as a list of jobs. They are results like any other, so that every
//! format can hold them.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, BooleanArray, Float64Array, Int64Array, StringArray, TimestampMillisecondArray,
};
use jobdeck_core::{
    Millis, Result,
    data::arrays::batch_of,
    display,
    result::{Column, Kind, Results},
};

/// A value, with what it means. Programs get it exactly, and people rounded and with its unit.
#[derive(Clone)]
pub enum Cell {
    Text(Option<String>),
    Flag(Option<bool>),
    Count(Option<u64>),
    Bytes(Option<u64>),
    Duration(Option<Millis>),
    Moment(Option<Millis>),
    Usd(Option<f64>),
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(Some(text.into()))
    }

    pub fn for_people(&self) -> Option<String> {
        match self {
            Self::Text(text) => text.clone(),
            Self::Flag(flag) => flag.map(|flag| if flag { "yes" } else { "no" }.into()),
            Self::Count(count) => count.map(display::count),
            Self::Bytes(bytes) => bytes.map(display::bytes),
            Self::Duration(millis) => millis.map(display::duration),
            Self::Moment(millis) => {
                let moment = jiff::Timestamp::from_millisecond((*millis)?).ok()?;
                Some(moment.strftime("%F %TZ").to_string())
            }
            Self::Usd(usd) => usd.map(display::price),
        }
    }

    fn integer(&self) -> Option<i64> {
        match *self {
            Self::Count(count) | Self::Bytes(count) => count?.try_into().ok(),
            Self::Duration(millis) | Self::Moment(millis) => millis,
            _ => None,
        }
    }
}

/// Rows of named cells.
pub struct Listing {
    /// The first gives only the names and the types, so that no row is needed for those.
    rows: Vec<Vec<(&'static str, Cell)>>,
}

impl Listing {
    /// `cells` must give the same names and types for every item, `blank` included.
    pub fn new<T>(
        blank: T,
        items: impl IntoIterator<Item = T>,
        cells: impl Fn(T) -> Vec<(&'static str, Cell)>,
    ) -> Self {
        Self { rows: [blank].into_iter().chain(items).map(cells).collect() }
    }

    pub fn of_one(cells: Vec<(&'static str, Cell)>) -> Self {
        Self::new(cells.clone(), [cells], |cells| cells)
    }

    pub(super) fn into_results(self, for_people: bool) -> Result<Results> {
        let column = |(at, (name, kind)): (usize, &(&str, Cell))| {
            let cells = self.rows[1..].iter().map(|row| &row[at].1);
            let (kind, array) = if for_people { as_text(cells) } else { typed(kind, cells) };
            (Column::new(*name, "", kind), array)
        };
        let columns = self.rows[0].iter().enumerate().map(column);
        // A column that says nothing only takes room on a screen.
        let is_shown = |(_, array): &(Column, ArrayRef)| {
            !for_people || array.is_empty() || array.null_count() < array.len()
        };
        let (columns, arrays): (Vec<_>, Vec<_>) = columns.filter(is_shown).unzip();
        Ok(Results::in_memory(columns.into(), [batch_of(arrays.into_iter().map(Ok))?], None))
    }
}

fn as_text<'a>(cells: impl Iterator<Item = &'a Cell>) -> (Kind, ArrayRef) {
    (Kind::Text, Arc::new(cells.map(Cell::for_people).collect::<StringArray>()))
}

fn typed<'a>(like: &Cell, cells: impl Iterator<Item = &'a Cell>) -> (Kind, ArrayRef) {
    match like {
        Cell::Text(_) => as_text(cells),
        Cell::Flag(_) => {
            let flags = cells.map(|cell| if let Cell::Flag(flag) = cell { *flag } else { None });
            (Kind::Boolean, Arc::new(flags.collect::<BooleanArray>()))
        }
        Cell::Usd(_) => {
            let prices = cells.map(|cell| if let Cell::Usd(usd) = cell { *usd } else { None });
            (Kind::Float, Arc::new(prices.collect::<Float64Array>()))
        }
        Cell::Moment(_) => {
            let moments: TimestampMillisecondArray = cells.map(Cell::integer).collect();
            (Kind::Instant { digits: 3 }, Arc::new(moments))
        }
        Cell::Count(_) | Cell::Bytes(_) | Cell::Duration(_) => {
            (Kind::Integer, Arc::new(cells.map(Cell::integer).collect::<Int64Array>()))
        }
    }
}
