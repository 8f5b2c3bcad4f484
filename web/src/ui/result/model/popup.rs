//! What can be open over the grid or beside it.

use jobdeck_workbench::grid::ColumnId;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Popup {
    ColumnMenu(ColumnId),
    /// Holds the cell's text, or `None` for NULL, unless that is not known whole.
    CellMenu(Option<Option<String>>),
    /// A new filter on the column, or a change to the one with this number in the wanted view.
    Filter(ColumnId, Option<usize>),
    Profile(ColumnId),
    Format(ColumnId),
    Columns,
    GoToRow,
    Zones,
    Copy,
    Export,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum PanelTab {
    Value,
    Record,
    Overview,
}
