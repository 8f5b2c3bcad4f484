//! A chart whose columns go by name.

use jobdeck_core::result::{
    Aggregate, ChartKind, ChartOptions, ChartRequest, ChartSpec, ChartStyle, Column, Period,
};
use serde::{Deserialize, Serialize};

use super::{
    is_default,
    names::{ColumnName, Names},
};
use crate::grid::{ColumnId, Layout};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct SavedChart {
    /// Whether it takes the place of the grid.
    pub shown: bool,
    kind: ChartKind,
    x: ColumnName,
    period: Option<Period>,
    y: Vec<ColumnName>,
    aggregate: Option<Aggregate>,
    split: Option<ColumnName>,
    #[serde(default, skip_serializing_if = "is_default")]
    options: ChartOptions,
    #[serde(default, skip_serializing_if = "is_default")]
    style: ChartStyle,
}

impl SavedChart {
    /// `None` if no chart was asked for, or none can be drawn.
    pub(super) fn capture(
        request: &ChartRequest,
        shown: bool,
        layout: &Layout,
        names: &Names,
    ) -> Option<Self> {
        if !shown && *request == ChartRequest::Any {
            return None;
        }
        let (ids, columns) = leaves(layout);
        let ChartSpec { kind, x, period, y, aggregate, split, options, style } =
            request.spec(&columns).ok()?;
        let name = |position: usize| names.name(ids[position]);
        let y = y.into_iter().map(name).collect();
        Some(Self {
            shown,
            kind,
            x: name(x),
            period,
            y,
            aggregate,
            split: split.map(name),
            options,
            style,
        })
    }

    /// `None` if one of its columns is missing from `layout`, or no longer suits its part.
    pub(super) fn spec_for(&self, layout: &Layout) -> Option<ChartSpec> {
        let (ids, columns) = leaves(layout);
        let names = Names::of(layout);
        let position = |name: &ColumnName| {
            let wanted = names.id(name)?;
            ids.iter().position(|id| *id == wanted)
        };
        let spec = ChartSpec {
            kind: self.kind,
            x: position(&self.x)?,
            period: self.period,
            y: self.y.iter().map(position).collect::<Option<_>>()?,
            aggregate: self.aggregate,
            split: match &self.split {
                Some(name) => Some(position(name)?),
                None => None,
            },
            options: self.options.clone(),
            style: self.style.clone(),
        };
        ChartRequest::Spec(spec).spec(&columns).ok()
    }
}

/// The columns that a chart can name, in the order in which it counts them.
fn leaves(layout: &Layout) -> (Vec<ColumnId>, Vec<Column>) {
    let leaves = layout.columns.iter().enumerate().filter(|(_, column)| !column.has_fields());
    leaves.map(|(index, leaf)| (ColumnId(index), leaf.column.clone())).unzip()
}
