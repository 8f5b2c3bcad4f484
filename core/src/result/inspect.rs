//! A cell as a tree, opened one node at a time.

use std::ops::Range;

use arrow_array::ArrayRef;

use super::{Entry, Node};
use crate::{
    Error, Result,
    data::{
        Column, Kind, Subtype, Zone,
        text::Printer,
        value::{Reader, Value, json_members},
    },
};

const PAGE_CHILDREN: usize = 200;
const PAGE_BYTES: usize = 64 << 10;
const PREVIEW_CHARS: usize = 160;

/// One cell as a tree. A node is named by the position of each child on the way down.
pub struct CellTree {
    column: Column,
    reader: Reader,
    zone: Zone,
}

impl CellTree {
    /// The tree of the first value of `array`, with its instants in `zone`.
    pub fn new(column: Column, array: &ArrayRef, zone: Zone) -> Result<Self> {
        Ok(Self { reader: Reader::new(&column, array)?, column, zone })
    }

    /// A node, with its children or its text from `offset` on.
    pub fn open(&self, node: &[u32], offset: u32) -> Result<Node> {
        Ok(self.branch(node)?.open(offset))
    }

    /// The whole text of a node.
    pub fn text(&self, node: &[u32]) -> Result<String> {
        Ok(self.branch(node)?.text())
    }

    fn branch(&self, node: &[u32]) -> Result<Branch<'_>> {
        Branch::find(&self.column, self.reader.get(0), node, &self.zone)
    }
}

/// A node of a cell's tree.
struct Branch<'a> {
    label: String,
    /// Absent within JSON, where `value` is always `Value::Json`.
    column: Option<&'a Column>,
    value: Value<'a>,
    zone: &'a Zone,
}

impl<'a> Branch<'a> {
    /// The node at the end of `path` in a cell.
    fn find(column: &'a Column, value: Value<'a>, path: &[u32], zone: &'a Zone) -> Result<Self> {
        let root = Self { label: column.name.clone(), column: Some(column), value, zone };
        let child = |branch: Self, position: &u32| {
            let position = *position as usize;
            branch.children(position..position.saturating_add(1)).0.pop()
        };
        let found = path.iter().try_fold(root, child);
        found.ok_or_else(|| Error::Invalid("The cell has no such part.".into()))
    }

    /// Its children or its text, from `offset`.
    fn open(&self, offset: u32) -> Node {
        let start = offset as usize;
        let (children, count) = self.children(start..start.saturating_add(PAGE_CHILDREN));
        let whole = if count == 0 { self.text() } else { String::new() };
        let [from, to] =
            [0, PAGE_BYTES].map(|n| whole.floor_char_boundary(start.saturating_add(n)));
        let (next, end) =
            if count == 0 { (to, whole.len()) } else { (start + children.len(), count) };
        Node {
            entry: self.entry(count),
            children: children.iter().map(|child| child.entry(child.children(0..0).1)).collect(),
            text: whole[from..to].into(),
            next: (next < end).then_some(next as u32),
        }
    }

    /// Its whole text. A string within JSON is given without its quotes and escapes.
    fn text(&self) -> String {
        let unquoted = match (self.column, &self.value) {
            (None, Value::Json(json)) => serde_json::from_str(json).ok(),
            _ => None,
        };
        unquoted.unwrap_or_else(|| Printer::new(self.zone).string(&self.value))
    }

    fn entry(&self, children: usize) -> Entry {
        let (preview, cut) = Printer::new(self.zone).preview(&self.value, PREVIEW_CHARS);
        let json_type = match preview.as_bytes().first() {
            Some(b'{') => "object",
            Some(b'[') => "array",
            Some(b'"') => "string",
            Some(b't' | b'f') => "boolean",
            Some(b'n') => "null",
            _ => "number",
        };
        Entry {
            label: self.label.chars().take(PREVIEW_CHARS).collect(),
            type_name: self.column.map_or(json_type, |column| &column.type_name).into(),
            preview: (!matches!(self.value, Value::Null)).then_some(preview),
            cut,
            children: children as u32,
        }
    }

    /// The children at the `wanted` positions, and the count of all.
    fn children(&self, wanted: Range<usize>) -> (Vec<Self>, usize) {
        let zone = self.zone;
        let some = |count: usize, child: &dyn Fn(usize) -> (String, &'a Column, Value<'a>)| {
            let children = (wanted.start..wanted.end.min(count)).map(child);
            let branch = |(label, column, value)| Self { label, column: Some(column), value, zone };
            (children.map(branch).collect(), count)
        };
        if let Value::Union(tag, member, row) = self.value
            && let Some(Subtype::Union(members)) = self.column.and_then(|c| c.subtype.as_ref())
        {
            return some(1, &|_| (members[tag].name.clone(), &members[tag], member.get(row)));
        }
        match (self.value.clone(), self.column.map(|column| &column.kind)) {
            (Value::List(items, rows), Some(Kind::List(item))) => {
                some(rows.len(), &|at| (at.to_string(), item, items.get(rows.start + at)))
            }
            (Value::Struct(fields, row), Some(Kind::Struct(columns))) => {
                some(fields.len(), &|at| {
                    (fields[at].0.clone(), &columns[at], fields[at].1.get(row))
                })
            }
            (Value::Map([keys, values], rows), Some(Kind::Map(_, value))) => {
                some(rows.len(), &|at| {
                    let (key, _) =
                        Printer::new(zone).preview(&keys.get(rows.start + at), PREVIEW_CHARS);
                    (key, value, values.get(rows.start + at))
                })
            }
            (Value::Json(text) | Value::Text(text), _) => {
                let (members, count) = json_members(text, wanted.clone()).unwrap_or_default();
                let branch = |((name, json), at): ((Option<String>, _), usize)| {
                    let label = name.unwrap_or_else(|| at.to_string());
                    Self { label, column: None, value: Value::Json(json), zone }
                };
                (members.into_iter().zip(wanted).map(branch).collect(), count)
            }
            _ => (Vec::new(), 0),
        }
    }
}
