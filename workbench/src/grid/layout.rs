//! Which columns are shown, in what order and how wide.

use std::ops::Range;

use jobdeck_core::{
    case,
    result::{Cell, Column, ColumnFormat, ColumnPath, Kind, Window},
};
use unicode_width::UnicodeWidthStr;

use super::content_width::ContentWidth;

const MIN_WIDTH: f64 = 48.0;
const MAX_WIDTH: f64 = 1200.0;
/// The padding on both sides of a cell's text together, and its border.
const CELL_MARGIN: f64 = 22.0;
/// Pinned columns scroll too once they would leave less than this for the rest.
const MIN_SCROLLING_WIDTH: f64 = 120.0;

/// Names a column or a STRUCT's field within one [`Layout`], wherever it is moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColumnId(pub(super) usize);

/// A column, or a STRUCT's field shown as one.
#[derive(Clone, Debug)]
pub struct GridColumn {
    /// How calls name it.
    pub path: ColumnPath,
    /// The names of the STRUCTs around it, each with a dot after it.
    pub prefix: String,
    /// Its own name, type and kind.
    pub column: Column,
    /// The STRUCT that it is a field of.
    pub parent: Option<ColumnId>,
    /// Whether it stays at the left edge.
    pub pinned: bool,
    /// Whether it is left out.
    pub hidden: bool,
    /// How its values are displayed: as the user chose, or else by default.
    pub format: ColumnFormat,
    pub(super) chosen_format: Option<ColumnFormat>,
    default_format: ColumnFormat,
    pub(super) fields: Vec<ColumnId>,
    pub(super) chosen_width: Option<f64>,
    fit: ContentWidth,
}

impl GridColumn {
    /// Its full name, such as `address.city`.
    pub fn name(&self) -> String {
        format!("{}{}", self.prefix, self.column.name)
    }

    /// Whether it can be expanded into sub-columns.
    pub fn has_fields(&self) -> bool {
        !self.fields.is_empty()
    }

    /// How many blanks after the number `text` line its decimal point up with the others.
    pub fn padding(&self, text: &str) -> usize {
        // In a column that the user narrowed, digits matter more than their alignment.
        if self.chosen_width.is_some() { 0 } else { self.fit.padding(text, &self.format) }
    }

    /// Whether the user has chosen its format.
    pub fn has_own_format(&self) -> bool {
        self.chosen_format.is_some()
    }

    /// A format that is for another type is passed over.
    pub(super) fn choose_format(&mut self, chosen: Option<ColumnFormat>) {
        self.chosen_format = chosen.filter(|format| format.fits(&self.column));
        let format = self.chosen_format.as_ref().unwrap_or(&self.default_format);
        if *format != self.format {
            self.format = format.clone();
            self.fit = ContentWidth::default();
        }
    }

    fn width(&self, character: f64) -> f64 {
        // A header's name leaves room for a sort arrow, and its type for icons and a menu button.
        let name = (self.prefix.width() + self.column.name.width()).min(40) as f64 * character;
        let type_name = self.column.type_name.len().min(24) as f64 * character * 0.85;
        let header = (name + 44.0).max(type_name + 64.0);
        let cells = self.fit.characters() as f64 * character + CELL_MARGIN;
        self.chosen_width.unwrap_or(header.max(cells)).clamp(MIN_WIDTH, MAX_WIDTH).ceil()
    }
}

/// The columns to draw, by their places among the shown ones.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The first this many stay at the left edge.
    pub frozen: usize,
    /// Those of the others that are in or near the viewport.
    pub scrolling: Range<usize>,
}

impl Span {
    /// All of them, left to right.
    pub fn places(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.frozen).chain(self.scrolling.clone())
    }
}

/// The columns of a grid. A *place* counts the shown columns from the left, pinned ones first.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub(super) columns: Vec<GridColumn>,
    /// An expanded STRUCT is not in it; its fields are.
    pub(super) order: Vec<ColumnId>,
    shown: Vec<ColumnId>,
    /// The left edge of each shown column, and the right edge of the last.
    edges: Vec<f64>,
    character: f64,
}

impl Layout {
    /// The result's columns in order, with every STRUCT expanded. `character` is the width of one
    /// character of a cell, in pixels.
    pub fn new(columns: &[Column], character: f64) -> Self {
        let mut layout = Self { character, ..Self::default() };
        for (position, column) in columns.iter().enumerate() {
            layout.add(column, ColumnPath::top(position), None);
        }
        layout.arrange();
        layout
    }

    fn add(&mut self, column: &Column, path: ColumnPath, parent: Option<ColumnId>) -> ColumnId {
        let id = ColumnId(self.columns.len());
        self.columns.push(GridColumn {
            path: path.clone(),
            prefix: parent.map(|parent| self.column(parent).name() + ".").unwrap_or_default(),
            column: column.clone(),
            parent,
            pinned: false,
            hidden: false,
            format: ColumnFormat::Exact,
            chosen_format: None,
            default_format: ColumnFormat::Exact,
            fields: Vec::new(),
            chosen_width: None,
            fit: ContentWidth::default(),
        });
        match &column.kind {
            Kind::Struct(fields) if !fields.is_empty() => {
                let add = |(position, field)| self.add(field, path.field(position), Some(id));
                self.columns[id.0].fields = fields.iter().enumerate().map(add).collect();
            }
            _ => self.order.push(id),
        }
        id
    }

    /// The column with an id from this layout.
    pub fn column(&self, id: ColumnId) -> &GridColumn {
        &self.columns[id.0]
    }

    /// The column that `path` names.
    pub fn id_of(&self, path: &ColumnPath) -> Option<ColumnId> {
        // Columns were added depth first, which is the order of their paths.
        self.columns.binary_search_by(|column| column.path.cmp(path)).ok().map(ColumnId)
    }

    /// The columns and fields that have no fields of their own, in the result's order.
    pub fn leaf_paths(&self) -> Vec<ColumnPath> {
        let leaves = self.columns.iter().filter(|column| !column.has_fields());
        leaves.map(|column| column.path.clone()).collect()
    }

    /// The shown columns, by place.
    pub fn shown(&self) -> &[ColumnId] {
        &self.shown
    }

    /// How many columns are hidden, and how many fields of the collapsed STRUCTs that are shown.
    pub fn hidden(&self) -> usize {
        let inside: usize = self.shown.iter().map(|&id| self.hidden_inside(id)).sum();
        self.order.len() - self.shown.len() + inside
    }

    /// How many fields a collapsed STRUCT leaves out.
    pub fn hidden_inside(&self, id: ColumnId) -> usize {
        let count = |&field| if self.is_left_out(field) { 1 } else { self.hidden_inside(field) };
        self.column(id).fields.iter().map(count).sum()
    }

    /// The fields that every STRUCT around them leaves out.
    pub fn hidden_fields(&self) -> Vec<ColumnPath> {
        let is_hidden_field =
            |&id: &ColumnId| self.column(id).parent.is_some() && self.is_left_out(id);
        let ids = (0..self.columns.len()).map(ColumnId).filter(is_hidden_field);
        ids.map(|id| self.column(id).path.clone()).collect()
    }

    /// The hidden ones of the grid's columns, each a leaf or a collapsed STRUCT.
    pub fn hidden_columns(&self) -> Vec<ColumnPath> {
        let columns = self.order.iter().map(|&id| self.column(id));
        columns.filter(|column| column.hidden).map(|column| column.path.clone()).collect()
    }

    /// The STRUCTs that are shown as one column, in the result's order.
    pub fn collapsed(&self) -> Vec<ColumnPath> {
        let shown = self.shown.iter().map(|&id| self.column(id));
        let structs = shown.filter(|column| !column.fields.is_empty());
        let mut paths: Vec<_> = structs.map(|column| column.path.clone()).collect();
        paths.sort();
        paths
    }

    /// Whether a column is hidden, or has only fields that are.
    pub(super) fn is_left_out(&self, id: ColumnId) -> bool {
        let GridColumn { hidden, fields, .. } = self.column(id);
        *hidden || !fields.is_empty() && fields.iter().all(|&field| self.is_left_out(field))
    }

    /// Whether columns were hidden or taken out of the result's order.
    pub fn is_rearranged(&self) -> bool {
        self.hidden() > 0 || !self.shown.is_sorted_by_key(|id| id.0)
    }

    /// Where a column is, if it is shown.
    pub fn place(&self, id: ColumnId) -> Option<usize> {
        self.shown.iter().position(|&shown| shown == id)
    }

    /// The paths of the columns at these places.
    pub fn paths(&self, places: impl Iterator<Item = usize>) -> Vec<ColumnPath> {
        places.filter_map(|place| Some(self.column(*self.shown.get(place)?).path.clone())).collect()
    }

    /// The columns, hidden or not, whose names contain `text` in any case. Exact matches lead.
    pub fn find(&self, text: &str) -> Vec<ColumnId> {
        let text = case::fold(text.trim());
        let rank = |&id| {
            let name = case::fold(&self.column(id).name());
            name.contains(&text).then_some((name != text, id))
        };
        let mut found: Vec<_> = self.order.iter().filter_map(rank).collect();
        found.sort_by_key(|&(inexact, _)| inexact);
        found.into_iter().map(|(_, id)| id).collect()
    }

    /// The left edge of the column at `place`; past the last, the width of them all.
    pub fn left(&self, place: usize) -> f64 {
        self.edges.get(place).or(self.edges.last()).copied().unwrap_or_default()
    }

    /// The width of the column at `place`.
    pub fn width(&self, place: usize) -> f64 {
        self.left(place + 1) - self.left(place)
    }

    /// Whether `text` and some blanks fit a cell at `place`. Only ASCII has a sure width.
    pub fn surely_fits(&self, place: usize, text: &str, blanks: usize) -> bool {
        let width = (text.len() + blanks) as f64 * self.character + CELL_MARGIN;
        text.is_ascii() && width <= self.width(place)
    }

    /// What a viewport of this width shows when scrolled by `scrolled`, with `margin` pixels more
    /// on each side.
    pub fn span(&self, scrolled: f64, viewport: f64, margin: f64) -> Span {
        let frozen = self.frozen(viewport);
        let first = self.place_under(scrolled + self.left(frozen) - margin).max(frozen);
        let end = self.edges.partition_point(|&edge| edge < scrolled + viewport + margin);
        Span { frozen, scrolling: first..end.min(self.shown.len()).max(first) }
    }

    /// The place nearest to a point `x` pixels from the viewport's left edge.
    pub fn place_at(&self, x: f64, scrolled: f64, viewport: f64) -> usize {
        let frozen = self.left(self.frozen(viewport));
        self.place_under(if frozen > 0.0 && x < frozen { x } else { x + scrolled })
    }

    /// The scroll position nearest to `scrolled` that shows the column at `place`.
    pub fn reveal(&self, place: usize, scrolled: f64, viewport: f64) -> f64 {
        let frozen = self.frozen(viewport);
        if place < frozen {
            return scrolled;
        }
        scrolled.max(self.left(place + 1) - viewport).min(self.left(place) - self.left(frozen))
    }

    /// Widens columns for the values in a window of them, and tells whether any must be redrawn.
    pub fn fit(&mut self, window: &Window, columns: &[ColumnId]) -> bool {
        let mut changed = false;
        for (index, id) in columns.iter().enumerate() {
            let GridColumn { fit, column, format, .. } = &mut self.columns[id.0];
            let before = *fit;
            let texts = window.rows.clone().filter_map(|row| match window.cell(row, index) {
                Some(Cell::Text(text) | Cell::Cut(text)) => Some(text),
                _ => None,
            });
            fit.observe(&column.kind, format, texts);
            changed |= *fit != before;
        }
        if changed {
            self.arrange();
        }
        changed
    }

    /// Gives a column the user's width, or with `None` fits it to its content again.
    pub fn resize(&mut self, id: ColumnId, width: Option<f64>) {
        self.columns[id.0].chosen_width = width;
        self.arrange();
    }

    /// Gives each of these columns that it fits a format, or with `None` its default again.
    pub fn set_format(&mut self, ids: &[ColumnId], format: Option<&ColumnFormat>) {
        for id in ids {
            let column = &mut self.columns[id.0];
            if format.is_none_or(|format| format.fits(&column.column)) {
                column.choose_format(format.cloned());
            }
        }
        self.arrange();
    }

    /// Sets the format that each column has unless the user chooses one.
    pub fn set_default_formats(&mut self, default_of: impl Fn(&GridColumn) -> ColumnFormat) {
        for column in &mut self.columns {
            column.default_format = default_of(column);
            column.choose_format(column.chosen_format.clone());
        }
        self.arrange();
    }

    /// The format of each column that a chart can name, in the order in which it counts them.
    pub fn leaf_formats(&self) -> Vec<ColumnFormat> {
        let leaves = self.columns.iter().filter(|column| !column.has_fields());
        leaves.map(|column| column.format.clone()).collect()
    }

    /// The columns that are not displayed as their exact text, with their formats.
    pub fn formats(&self) -> Vec<(ColumnPath, ColumnFormat)> {
        let formatted = self.columns.iter().filter(|column| column.format != ColumnFormat::Exact);
        formatted.map(|column| (column.path.clone(), column.format.clone())).collect()
    }

    /// Moves a column to `place`. It is pinned if the column that was there is.
    pub fn move_to(&mut self, id: ColumnId, place: usize) {
        let position = |id| self.order.iter().position(|&other| other == id);
        let Some(&target) = self.shown.get(place) else { return };
        let (Some(from), Some(to)) = (position(id), position(target)) else { return };
        let rightward = self.place(id).is_some_and(|now| now < place);
        self.order.remove(from);
        let to = if from < to { to - 1 } else { to };
        self.order.insert(to + usize::from(rightward), id);
        self.set_pinned(id, self.column(target).pinned);
    }

    /// Keeps a column at the left edge, or returns it to the others.
    pub fn set_pinned(&mut self, id: ColumnId, pinned: bool) {
        self.columns[id.0].pinned = pinned;
        self.arrange();
    }

    /// Hides or shows a column. The last one shown cannot be hidden.
    pub fn set_hidden(&mut self, id: ColumnId, hidden: bool) {
        if hidden {
            self.columns[id.0].hidden = self.shown != [id];
        } else {
            self.unhide(id);
        }
        self.arrange();
    }

    /// Hides these columns, but for the first of them if no other would be left.
    pub fn hide(&mut self, ids: &[ColumnId]) {
        for id in ids {
            self.columns[id.0].hidden = true;
        }
        if let Some(&first) = ids.first()
            && self.shown.iter().all(|&id| self.column(id).hidden)
        {
            self.unhide(first);
        }
        self.arrange();
    }

    /// Shows these columns, if there are any, and hides all others.
    pub fn show_only(&mut self, ids: &[ColumnId]) {
        if ids.is_empty() {
            return;
        }
        for id in &self.order {
            self.columns[id.0].hidden = true;
        }
        for &id in ids {
            self.unhide(id);
        }
        self.arrange();
    }

    /// A STRUCT that has no field left to show gets them all back.
    fn unhide(&mut self, id: ColumnId) {
        self.columns[id.0].hidden = false;
        if self.is_left_out(id) {
            for field in self.column(id).fields.clone() {
                self.unhide(field);
            }
        }
    }

    /// Shows every hidden column.
    pub fn show_all(&mut self) {
        for column in self.columns.iter_mut() {
            column.hidden = false;
        }
        self.arrange();
    }

    /// Shows a STRUCT's fields in its place.
    pub fn expand(&mut self, id: ColumnId) {
        let fields = self.column(id).fields.clone();
        if !fields.is_empty() {
            self.replace(id, &fields);
        }
    }

    /// Shows a STRUCT as one column, in the place of its fields. Those that are hidden stay so.
    pub fn collapse(&mut self, id: ColumnId) {
        self.replace(id, &[id]);
    }

    /// Puts `parts` in the place of whatever now stands for the column `whole`.
    fn replace(&mut self, whole: ColumnId, parts: &[ColumnId]) {
        let columns = &self.columns;
        let within = |id: &ColumnId| columns[id.0].path.0.starts_with(&columns[whole.0].path.0);
        let Some(first) = self.order.iter().position(within) else { return };
        let pinned = self.column(self.order[first]).pinned;
        self.order.retain(|id| !within(id));
        self.order.splice(first..first, parts.iter().copied());
        for &part in parts {
            self.columns[part.0].pinned = pinned;
            self.columns[part.0].hidden = self.is_left_out(part);
        }
        self.arrange();
    }

    pub(super) fn character(&self) -> f64 {
        self.character
    }

    fn frozen(&self, viewport: f64) -> usize {
        let pinned = self.shown.partition_point(|&id| self.column(id).pinned);
        let fitting = self.edges.partition_point(|&edge| edge <= viewport - MIN_SCROLLING_WIDTH);
        pinned.min(fitting.saturating_sub(1))
    }

    fn place_under(&self, x: f64) -> usize {
        self.edges.partition_point(|&edge| edge <= x).min(self.shown.len()).saturating_sub(1)
    }

    pub(super) fn arrange(&mut self) {
        let columns = &self.columns;
        let part = |pinned| {
            let belongs = move |id: &&ColumnId| columns[id.0].pinned == pinned;
            self.order.iter().filter(belongs).filter(|id| !columns[id.0].hidden)
        };
        self.shown = part(true).chain(part(false)).copied().collect();
        let mut edge = 0.0;
        let rights = self.shown.iter().map(|id| {
            edge += columns[id.0].width(self.character);
            edge
        });
        self.edges = std::iter::once(0.0).chain(rights).collect();
    }
}
