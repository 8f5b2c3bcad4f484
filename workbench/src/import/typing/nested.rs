//! JSON's arrays and objects, as lists and structs.

use foldhash::HashMap;
use jobdeck_core::result::Kind;

use super::{
    column_reader::{ColumnReader, Value},
    column_stats::{ColumnStats, Convention},
};
use crate::import::{
    ColumnType,
    cells::{Cell, CellKind},
    json_cell::{JsonCell, Key, cell_of, items, members},
    notes::Place,
};

/// What lies deeper stays JSON text.
const MAX_DEPTH: u8 = 16;
const MAX_FIELDS: usize = 1000;
/// With more keys than this, objects that each have few of them are maps, and stay JSON text.
const FEW_FIELDS: usize = 50;

/// The shape that a column's arrays or objects share.
#[derive(Clone)]
pub(super) enum NestedStats {
    List(Box<ColumnStats>),
    Struct(Box<StructStats>),
    Mixed,
}

#[derive(Clone, Default)]
pub(super) struct StructStats {
    fields: Vec<(String, ColumnStats)>,
    positions: HashMap<String, usize>,
    objects: u64,
    members: u64,
}

impl NestedStats {
    /// For values like `first`, which lie `depth` levels within a cell.
    pub(super) fn new(first: &str, depth: u8) -> Self {
        match first.starts_with('[') {
            _ if depth >= MAX_DEPTH => Self::Mixed,
            true => Self::List(Box::new(ColumnStats::nested(depth + 1))),
            false => Self::Struct(Box::default()),
        }
    }

    pub(super) fn add(&mut self, text: &str, place: Place, depth: u8) {
        let added = match self {
            Self::List(item) => add_items(item, text, place),
            Self::Struct(stats) => stats.add(text, place, depth),
            Self::Mixed => None,
        };
        if added.is_none() {
            *self = Self::Mixed;
        }
    }

    /// `None` if only their JSON text holds the values exactly.
    pub(super) fn reader(&self) -> Option<NestedReader> {
        let reader_of = |stats: &ColumnStats| stats.decide(Convention::NONE, Convention::NONE).0;
        match self {
            Self::List(stats) => {
                let item = reader_of(stats);
                // As texts, `1` and `"1"` would be the same item.
                let is_mixed = item.column_type == ColumnType::Text && stats.has_unquoted;
                (!is_mixed).then(|| NestedReader::List(Box::new(item)))
            }
            Self::Struct(stats) if stats.is_record() => Some(NestedReader::Struct {
                fields: stats
                    .fields
                    .iter()
                    .map(|(name, it)| (name.clone(), reader_of(it)))
                    .collect(),
                positions: stats.positions.clone(),
            }),
            _ => None,
        }
    }
}

fn add_items(stats: &mut ColumnStats, text: &str, place: Place) -> Option<()> {
    for item in items(text)? {
        let (text, kind) = cell_of(item).ok()?;
        stats.add(Cell { text: &text, kind }, place);
    }
    Some(())
}

impl StructStats {
    fn add(&mut self, text: &str, place: Place, depth: u8) -> Option<()> {
        let mut met = Vec::new();
        for (Key(name), value) in members(text)? {
            let position = match self.positions.get(&*name) {
                Some(position) => *position,
                None if self.fields.len() == MAX_FIELDS => return None,
                None => {
                    self.positions.insert(name.to_string(), self.fields.len());
                    self.fields.push((name.into(), ColumnStats::nested(depth + 1)));
                    self.fields.len() - 1
                }
            };
            let (text, kind) = cell_of(value).ok()?;
            self.fields[position].1.add(Cell { text: &text, kind }, place);
            met.push(position);
        }
        self.objects += 1;
        self.members += met.len() as u64;
        // A struct could keep only one value of a key that is repeated.
        met.sort_unstable();
        met.windows(2).all(|pair| pair[0] != pair[1]).then_some(())
    }

    fn is_record(&self) -> bool {
        let count = self.fields.len();
        count > 0 && (count <= FEW_FIELDS || self.members * 10 >= self.objects * count as u64)
    }
}

#[derive(Clone)]
pub(super) enum NestedReader {
    List(Box<ColumnReader>),
    Struct { fields: Vec<(String, ColumnReader)>, positions: HashMap<String, usize> },
}

impl NestedReader {
    /// `None` if `text` has another shape, or a part that its reader cannot hold exactly.
    pub(super) fn read<'a>(&self, text: &'a str) -> Option<Value<'a>> {
        let mut parts = Vec::new();
        match self {
            Self::List(reader) => {
                for item in items(text)? {
                    let cell = cell_of(item).ok()?;
                    let is_unquoted = cell.1 != CellKind::Quoted && !cell.0.is_empty();
                    if is_unquoted && reader.column_type == ColumnType::Text {
                        return None;
                    }
                    parts.push(read_part(reader, cell)?);
                }
            }
            Self::Struct { fields, positions } => {
                parts.resize_with(fields.len(), || Value::Null);
                for (Key(name), value) in members(text)? {
                    let position = *positions.get(&*name)?;
                    let value = read_part(&fields[position].1, cell_of(value).ok()?)?;
                    if !matches!(std::mem::replace(&mut parts[position], value), Value::Null) {
                        return None;
                    }
                }
            }
        }
        Some(Value::Parts(parts))
    }

    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::List(item) => Kind::List(Box::new(item.column(""))),
            Self::Struct { fields, .. } => {
                Kind::Struct(fields.iter().map(|(name, reader)| reader.column(name)).collect())
            }
        }
    }
}

fn read_part<'a>(reader: &ColumnReader, (text, kind): JsonCell<'a>) -> Option<Value<'a>> {
    match text {
        std::borrow::Cow::Borrowed(text) => reader.read(Cell { text, kind }),
        owned => reader.read(Cell { text: &owned, kind }).map(Value::into_owned),
    }
}
