//! How the user looks at a tab's rows, kept by column name so that it outlasts each result.

mod chart;
mod columns;
mod names;
mod pivot;

use jobdeck_core::result::{ChartRequest, Column, Filter, Kind, SortKey, Subtype, Test, View};
use serde::{Deserialize, Serialize};

pub use self::names::ColumnName;
use self::{chart::SavedChart, columns::SavedColumn, names::Names};
use super::Layout;

/// A sort, filters, a search, the arrangement of columns, a chart and a pivot. It is stored with
/// a tab.
///
/// What does not fit one result is passed over there, and stays for the next that it fits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedView {
    #[serde(skip_serializing_if = "is_default")]
    sort: Vec<SavedSortKey>,
    #[serde(skip_serializing_if = "is_default")]
    filters: Vec<SavedFilter>,
    #[serde(skip_serializing_if = "is_default")]
    search: String,
    #[serde(skip_serializing_if = "is_default")]
    columns: Vec<SavedColumn>,
    #[serde(skip_serializing_if = "is_default")]
    order: Vec<ColumnName>,
    #[serde(skip_serializing_if = "is_default")]
    pivot: Option<pivot::SavedPivot>,
    #[serde(skip_serializing_if = "is_default")]
    view_of_pivot: Option<Box<SavedView>>,
    #[serde(skip_serializing_if = "is_default")]
    chart: Option<SavedChart>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct SavedSortKey {
    column: ColumnName,
    descending: bool,
}

/// A [`Filter`] on a column of some name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedFilter {
    /// The column that is tested.
    pub column: ColumnName,
    /// What its value must be.
    pub test: Test,
    /// Keeps the other rows instead.
    pub negated: bool,
    /// How the column's values were compared, if that matters to the test.
    compared_as: Option<String>,
    /// The time zone that it was written in, if it would keep other rows in another.
    #[serde(default, skip_serializing_if = "is_default")]
    zone: Option<String>,
}

/// Why a filter cannot be applied to a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    /// The result has no column of that name.
    NoColumn,
    /// The column now has a type for which the filter would mean something else.
    OtherType,
    /// A later filter was written in another time zone, and a view has only one.
    OtherZone,
}

impl SavedView {
    /// What is on screen. The view's time zone is part of it only if a filter is written in it.
    pub fn capture(layout: &Layout, view: &View, chart: &ChartRequest, is_charted: bool) -> Self {
        let names = Names::of(layout);
        let key = |key: &SortKey| {
            let column = names.name(layout.id_of(&key.column)?);
            Some(SavedSortKey { column, descending: key.descending })
        };
        let filter = |Filter { column, test, negated }: &Filter| {
            let id = layout.id_of(column)?;
            let compared_as = compared_as(test, &layout.column(id).column);
            let reads_instants = compared_as.as_deref() == Some(INSTANT);
            Some(SavedFilter {
                zone: reads_instants.then(|| view.zone.clone().unwrap_or("UTC".into())),
                column: names.name(id),
                test: test.clone(),
                negated: *negated,
                compared_as,
            })
        };
        Self {
            sort: view.sort.iter().filter_map(key).collect(),
            filters: view.filters.iter().filter_map(filter).collect(),
            search: view.search.clone(),
            pivot: None,
            view_of_pivot: None,
            columns: columns::capture(layout, &names),
            order: columns::capture_order(layout, &names),
            chart: SavedChart::capture(chart, is_charted, layout, &names),
        }
    }

    /// Takes over what the user changed between two captures of one result, and keeps the rest.
    pub fn update(&mut self, before: &Self, after: &Self) {
        update_part(&mut self.sort, &before.sort, &after.sort);
        if before.pivot != after.pivot {
            self.set_pivot(after.pivot.clone());
        }
        update_part(&mut self.search, &before.search, &after.search);
        update_part(&mut self.order, &before.order, &after.order);
        update_part(&mut self.chart, &before.chart, &after.chart);
        update_list(&mut self.filters, &before.filters, &after.filters, |a, b| a == b);
        update_list(&mut self.columns, &before.columns, &after.columns, |a, b| {
            a.column == b.column
        });
    }

    /// The time zone that its filters were written in, if they would keep other rows in another.
    pub fn filter_zone(&self) -> Option<String> {
        // Those that were applied last come first.
        let own = self.filters.iter().find_map(|filter| filter.zone.clone());
        own.or_else(|| self.view_of_pivot.as_ref()?.filter_zone())
    }

    /// That zone, if a filter that depends on it fits these columns.
    pub fn zone_for(&self, layout: &Layout) -> Option<String> {
        let mut zoned = self.filters.iter().filter(|filter| filter.zone.is_some());
        zoned.find(|filter| self.fit(filter, layout, &Names::of(layout)).is_ok())?.zone.clone()
    }

    /// Whether it leaves a result as it came.
    pub fn is_empty(&self) -> bool {
        is_default(self)
    }

    /// The sort, search and filters that fit these columns, in UTC.
    pub fn view_for(&self, layout: &Layout) -> View {
        let mut view = View { search: self.search.clone(), ..View::default() };
        if self.sort.is_empty() && self.filters.is_empty() {
            return view;
        }
        let names = Names::of(layout);
        for SavedSortKey { column, descending } in &self.sort {
            view.sort.extend(
                names.path(column).map(|column| SortKey { column, descending: *descending }),
            );
        }
        view.filters
            .extend(self.filters.iter().filter_map(|saved| self.fit(saved, layout, &names).ok()));
        view
    }

    /// The filters that [`Self::view_for`] leaves out. The user must be told of each.
    pub fn misfits(&self, layout: &Layout) -> Vec<(SavedFilter, Misfit)> {
        if self.filters.is_empty() {
            return Vec::new();
        }
        let names = Names::of(layout);
        let misfit =
            |saved: &SavedFilter| Some((saved.clone(), self.fit(saved, layout, &names).err()?));
        self.filters.iter().filter_map(misfit).collect()
    }

    fn fit(&self, saved: &SavedFilter, layout: &Layout, names: &Names) -> Result<Filter, Misfit> {
        let filter = saved.fit(layout, names)?;
        let is_in_zone = saved.zone.is_none() || saved.zone == self.filter_zone();
        if is_in_zone { Ok(filter) } else { Err(Misfit::OtherZone) }
    }

    /// Forgets a filter.
    pub fn remove_filter(&mut self, filter: &SavedFilter) {
        self.filters.retain(|other| other != filter);
    }

    /// Gives the columns their saved order, widths, pins and visibility, in place of any others.
    pub fn arrange(&self, layout: &mut Layout) {
        columns::restore(layout, &self.columns, &self.order);
    }

    /// The chart, and whether it is shown. One that does not fit these columns gives way to the grid.
    pub fn chart_for(&self, layout: &Layout) -> (ChartRequest, bool) {
        if let Some(chart) = &self.chart
            && let Some(spec) = chart.spec_for(layout)
        {
            return (ChartRequest::Spec(spec), chart.shown);
        }
        (ChartRequest::Any, false)
    }
}

impl SavedFilter {
    fn fit(&self, layout: &Layout, names: &Names) -> Result<Filter, Misfit> {
        let column = layout.column(names.id(&self.column).ok_or(Misfit::NoColumn)?);
        if compared_as(&self.test, &column.column) != self.compared_as {
            return Err(Misfit::OtherType);
        }
        Ok(Filter { column: column.path.clone(), test: self.test.clone(), negated: self.negated })
    }
}

const INSTANT: &str = "instant";

/// Names the types for which `test` means the same. As text, for one, 10 is less than 9.
fn compared_as(test: &Test, column: &Column) -> Option<String> {
    if matches!(test, Test::IsNull | Test::Contains(_)) {
        return None;
    }
    let family = match (&column.kind, &column.subtype) {
        (Kind::Integer | Kind::Decimal { .. } | Kind::Float, _) => "number",
        (Kind::Instant { .. }, _) | (_, Some(Subtype::ZonedTimestamp)) => INSTANT,
        (Kind::DateTime { .. }, _) => "datetime",
        (Kind::Date, _) => "date",
        (Kind::Time, _) => "time",
        (Kind::Boolean, _) => "boolean",
        (Kind::Text, None) => "text",
        _ => &column.type_name,
    };
    Some(family.into())
}

fn update_part<T: Clone + PartialEq>(saved: &mut T, before: &T, after: &T) {
    if before != after {
        saved.clone_from(after);
    }
}

/// Like [`update_part`], but the entries that neither capture has a word on stay.
fn update_list<T: Clone + PartialEq>(
    saved: &mut Vec<T>,
    before: &[T],
    after: &[T],
    is_same: fn(&T, &T) -> bool,
) {
    if before != after {
        saved.retain(|entry| !before.iter().chain(after).any(|other| is_same(entry, other)));
        saved.splice(0..0, after.iter().cloned());
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
