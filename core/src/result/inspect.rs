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
/// A longer key is cut. The cell's raw text has it whole.
const LABEL_CHARS: usize = 2000;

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

    /// The cell's own text from `offset` on, as a node without children.
    pub fn open_raw(&self, offset: u32) -> Result<Node> {
        let cell = self.branch(&[])?;
        Ok(cell.page_of(&cell.text(), offset))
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
        if count == 0 {
            return self.page_of(&self.json_string().unwrap_or_else(|| self.text()), offset);
        }
        let next = start + children.len();
        Node {
            entry: self.entry(count),
            children: children.iter().map(|child| child.entry(child.children(0..0).1)).collect(),
            text: String::new(),
            next: (next < count).then_some(next as u32),
        }
    }

    /// A node with the stretch of `text` that starts at `offset`.
    fn page_of(&self, text: &str, offset: u32) -> Node {
        let [from, to] =
            [0, PAGE_BYTES].map(|n| text.floor_char_boundary((offset as usize).saturating_add(n)));
        let next = (to < text.len()).then_some(to as u32);
        Node { entry: self.entry(0), children: Vec::new(), text: text[from..to].into(), next }
    }

    /// Its whole text. A string within JSON is given without its quotes and escapes.
    fn text(&self) -> String {
        let unquoted = if self.column.is_none() { self.json_string() } else { None };
        unquoted.unwrap_or_else(|| Printer::new(self.zone).string(&self.value))
    }

    /// The start of its text as it is read, and whether there is more.
    fn preview(&self, children: usize) -> (String, bool) {
        let mut printer = Printer::new(self.zone);
        if let Some(text) = self.json_string() {
            return printer.preview(&Value::Text(&format!("\"{text}\"")), PREVIEW_CHARS);
        }
        let (preview, cut) = printer.preview(&self.value, PREVIEW_CHARS);
        (if children > 0 { with_letters_unescaped(&preview) } else { preview }, cut)
    }

    /// Its text without quotes and escapes, if it is a string of JSON.
    fn json_string(&self) -> Option<String> {
        match self.value {
            Value::Json(json) => serde_json::from_str(json).ok(),
            _ => None,
        }
    }

    fn entry(&self, children: usize) -> Entry {
        let (preview, cut) = self.preview(children);
        let json_type = match preview.as_bytes().first() {
            Some(b'{') => "object",
            Some(b'[') => "array",
            Some(b'"') => "string",
            Some(b't' | b'f') => "boolean",
            Some(b'n') => "null",
            _ => "number",
        };
        Entry {
            label: shortened(&self.label),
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
                        Printer::new(zone).preview(&keys.get(rows.start + at), LABEL_CHARS + 1);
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

fn shortened(label: &str) -> String {
    match label.char_indices().nth(LABEL_CHARS) {
        Some((end, _)) => format!("{}…", &label[..end]),
        None => label.into(),
    }
}

/// The start of some JSON, with `é` for `\u00e9`. Escapes that JSON needs stay.
fn with_letters_unescaped(mut json: &str) -> String {
    let mut text = String::new();
    while let Some(at) = json.find('\\') {
        text += &json[..at];
        json = &json[at..];
        // A character beyond the first plane takes two escapes.
        let letter = [r"\u0000".len(), r"\u0000\u0000".len()].into_iter().find_map(|length| {
            let letter: char =
                serde_json::from_str(&format!("\"{}\"", json.get(..length)?)).ok()?;
            (!letter.is_control() && !matches!(letter, '"' | '\\')).then_some((letter, length))
        });
        let length = letter.map_or(json.ceil_char_boundary(2), |(_, length)| length);
        match letter {
            Some((letter, _)) => text.push(letter),
            None => text += &json[..length],
        }
        json = &json[length..];
    }
    text + json
}
