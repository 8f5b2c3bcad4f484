//! Results: typed columns, rows as Arrow, and what can be done with them.

mod archive;
mod chart;
mod compare;
mod dictionary;
mod explore;
mod hidden;
mod inspect;
mod literal;
mod model;
mod output;
mod pages;
mod pivot;
mod source;
mod spill;
mod summary;
mod table;
mod work;

pub use self::{
    archive::Archive,
    chart::{Chart, check_chartable},
    compare::{
        Comparison, DiffHighlighter, SIDE_NAMES, Side, check_comparable, check_pairing, compare,
    },
    explore::{Scan, ViewRows, check_sortable, check_view, view_as_sql},
    hidden::HiddenFields,
    inspect::CellTree,
    model::*,
    output::{copy, export, export_with_formats},
    pages::{Lookup, MissingRows, Progress, Results},
    pivot::Pivot,
    source::{Page, PageRequest, Paging, RowSource},
    spill::{Spill, SpillFile},
    summary::summarize,
    table::Table,
    work::{Work, WorkStage},
};
pub use crate::data::{Column, ColumnPath, Kind, Subtype, Zone, cell_text, leaves};
