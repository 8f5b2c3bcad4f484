//! The rows or the columns of a pivot: the combinations of their fields' values, in order.

use arrow_array::ArrayRef;

use super::{date_part::PartReader, grid::Lines, samples::Samples};
use crate::{
    Error, Result,
    data::{
        Column, Zone,
        text::Printer,
        value::{Reader, Value},
    },
    result::{
        ColumnFormat, DatePart,
        dictionary::{Dictionary, Words, first_rows},
    },
};

const HEADING_CHARS: usize = 100;

/// A column to group by, with the values that it has had.
pub(super) struct Field {
    source: Column,
    /// What is grouped by: the source, or a part of its dates.
    key: Column,
    parts: Option<PartReader>,
    format: ColumnFormat,
    dictionary: Dictionary,
    /// A value for each id.
    samples: Samples,
}

impl Field {
    pub(super) fn new(source: &Column, part: Option<DatePart>, zone: &Zone) -> Result<Self> {
        if let Some(part) = part.filter(|part| !part.fits(source)) {
            let Column { name, type_name, .. } = source;
            let part = part.name();
            return Err(Error::Invalid(format!(
                "The {type_name} column {name} cannot be grouped by {part}."
            )));
        }
        let parts = part.map(|part| PartReader::new(part, source, zone));
        Ok(Self {
            source: source.clone(),
            key: parts.as_ref().map_or_else(|| source.clone(), |parts| parts.column(source)),
            parts,
            format: part.map(DatePart::format).unwrap_or_default(),
            dictionary: Dictionary::default(),
            samples: Samples::default(),
        })
    }

    /// The id of the group of each value of the source.
    pub(super) fn add(&mut self, array: &ArrayRef) -> Result<Vec<u32>> {
        let Some(parts) = &mut self.parts else { return self.add_keys(array) };
        let keys = parts.read(&self.source, &Reader::new(&self.source, array)?, array.len());
        self.add_keys(&keys)
    }

    /// Like `add`, for values whose part has been taken.
    pub(super) fn add_keys(&mut self, keys: &ArrayRef) -> Result<Vec<u32>> {
        let known = self.dictionary.len();
        let ids = self.dictionary.ids(&Reader::new(&self.key, keys)?, keys.len());
        self.samples.keep(keys, first_rows(&ids, known, self.dictionary.len()))?;
        Ok(ids)
    }
}

/// A tree with a level for each field. A node of the first is a value's id. One further down is
/// the id of the pair of its parent and a value. Those of the last level are the *leaves*.
pub(super) struct Axis {
    fields: Vec<Field>,
    /// The nodes of each level but the first.
    pairs: Vec<Words>,
}

impl Axis {
    pub(super) fn new(fields: Vec<Field>) -> Self {
        Self { pairs: fields.iter().skip(1).map(|_| Words::default()).collect(), fields }
    }

    /// The leaf of each row, unless it has no fields. `arrays` start with those of its fields.
    pub(super) fn add(&mut self, arrays: &[ArrayRef]) -> Result<Option<Vec<u32>>> {
        let Some((first, others)) = self.fields.split_first_mut() else { return Ok(None) };
        let mut nodes = first.add(&arrays[0])?;
        for ((field, pairs), array) in others.iter_mut().zip(&mut self.pairs).zip(&arrays[1..]) {
            pairs.pair_up(&mut nodes, &field.add(array)?);
        }
        Ok(Some(nodes))
    }

    /// Without fields, the root is the one leaf.
    pub(super) fn leaf_count(&self) -> usize {
        match self.pairs.last() {
            Some(pairs) => pairs.len(),
            None => self.fields.first().map_or(1, |field| field.dictionary.len()),
        }
    }

    pub(super) fn names(&self) -> Vec<&str> {
        self.fields.iter().map(|field| &*field.source.name).collect()
    }

    pub(super) fn bytes(&self) -> usize {
        let fields = self.fields.iter().map(|it| it.dictionary.bytes() + it.samples.bytes());
        fields.chain(self.pairs.iter().map(Words::bytes)).sum()
    }

    /// The node above `leaf` that stands for the first `depth` fields, of which there is one at least.
    fn ancestor(&self, leaf: u32, depth: usize) -> u32 {
        self.pairs[depth - 1..].iter().rev().fold(leaf, |node, pairs| pairs.pair(node as usize).0)
    }

    /// The id of the value that `leaf` has in the field at `position`.
    fn value(&self, leaf: u32, position: usize) -> u32 {
        let node = self.ancestor(leaf, position + 1);
        position.checked_sub(1).map_or(node, |level| self.pairs[level].pair(node as usize).1)
    }

    fn sorted_leaves(&self) -> Vec<u32> {
        let Some(first) = self.fields.first() else { return vec![0] };
        let mut sorted = first.dictionary.sorted();
        for (field, pairs) in self.fields[1..].iter().zip(&self.pairs) {
            let parents = ranks(&sorted);
            let values = ranks(&field.dictionary.sorted());
            let keyed = |node: usize| {
                let (parent, value) = pairs.pair(node);
                (parents[parent as usize], values[value as usize], node as u32)
            };
            let mut nodes: Vec<_> = (0..pairs.len()).map(keyed).collect();
            nodes.sort_unstable();
            sorted = nodes.into_iter().map(|(.., node)| node).collect();
        }
        sorted
    }

    /// Its leaves in order, each subtotal after the last leaf that it covers, and then the total.
    pub(super) fn lines(&self, has_subtotals: bool) -> Lines {
        let full = self.fields.len();
        let leaves = self.sorted_leaves();
        let subtotals: Vec<_> = (1..full).rev().filter(|_| has_subtotals).collect();
        let mut lines = Lines::new(leaves.len(), 1 + subtotals.len() + usize::from(full > 0));
        // Where the leaves of the next subtotal of each depth begin.
        let mut starts = vec![0; subtotals.len()];
        for (position, &leaf) in leaves.iter().enumerate() {
            lines.push(0, full, &[leaf]);
            for (level, (&depth, start)) in (1..).zip(subtotals.iter().zip(&mut starts)) {
                let next = leaves.get(position + 1).map(|next| self.ancestor(*next, depth));
                if next != Some(self.ancestor(leaf, depth)) {
                    lines.push(level, depth, &leaves[*start..=position]);
                    *start = position + 1;
                }
            }
        }
        if full > 0 {
            lines.push(subtotals.len() + 1, 0, &leaves);
        }
        lines
    }

    /// What the lines are called. The last is the total, which stays if it is wanted or is all.
    pub(super) fn headings(&self, lines: &Lines, has_total: bool) -> Result<Headings> {
        let count = lines.len() - usize::from(!has_total && !self.fields.is_empty());
        let depths = lines.depths[..count].to_vec();
        let mut keys = Vec::new();
        for (position, field) in self.fields.iter().enumerate() {
            let value = |(depth, leaf): (&u8, &u32)| {
                (position < usize::from(*depth)).then(|| self.value(*leaf, position))
            };
            let values = field.samples.get(depths.iter().zip(&lines.leaves).map(value))?;
            keys.push((field.key.clone(), values));
        }
        Ok(Headings {
            keys,
            formats: self.fields.iter().map(|it| it.format.clone()).collect(),
            depths,
        })
    }
}

/// The place of each id in `sorted`.
fn ranks(sorted: &[u32]) -> Vec<u32> {
    let mut ranks = vec![0; sorted.len()];
    for (rank, id) in (0..).zip(sorted) {
        ranks[*id as usize] = rank;
    }
    ranks
}

/// The values that the lines of an axis stand for.
pub(super) struct Headings {
    /// For each field, its value on each line.
    pub keys: Vec<(Column, ArrayRef)>,
    formats: Vec<ColumnFormat>,
    /// How many of the fields each line has values for. It covers all values of the others.
    depths: Vec<u8>,
}

impl Headings {
    pub(super) fn len(&self) -> usize {
        self.depths.len()
    }

    pub(super) fn depth(&self, line: usize) -> usize {
        self.depths.get(line).map_or(self.keys.len(), |depth| usize::from(*depth))
    }

    /// What stands in place of the first field that a total covers.
    pub(super) fn total_label(&self, line: usize) -> Option<&'static str> {
        match self.depth(line) {
            depth if depth == self.keys.len() => None,
            0 => Some("Total"),
            _ => Some("Subtotal"),
        }
    }

    /// Whether a field has a value that reads like a [`total_label`](Self::total_label).
    pub(super) fn has_value_like_label(&self) -> Result<bool> {
        for (column, array) in &self.keys {
            let reader = Reader::new(column, array)?;
            let is_like = |at| {
                matches!(
                    reader.get(at),
                    Value::Text("Total" | "Subtotal") | Value::Typed("Total" | "Subtotal", _)
                )
            };
            if (0..self.len()).any(is_like) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The name of a line, unless the axis has no fields.
    pub(super) fn heading(&self, line: usize, zone: &Zone) -> Result<Option<String>> {
        let texts = (0..self.depth(line)).map(|field| self.text(field, line, zone));
        let mut parts = texts.collect::<Result<Vec<_>>>()?;
        parts.extend(self.total_label(line).map(String::from));
        Ok((!parts.is_empty()).then(|| parts.join(" · ")))
    }

    /// A field's value on a line. Text that could be taken for something else is quoted.
    pub(super) fn text(&self, field: usize, line: usize, zone: &Zone) -> Result<String> {
        let (column, array) = &self.keys[field];
        let reader = Reader::new(column, &array.slice(line, 1))?;
        let value = reader.get(0);
        let (text, is_cut) = Printer::new(zone).preview(&value, HEADING_CHARS);
        Ok(match &*text {
            _ if matches!(value, Value::Null) => "NULL".into(),
            "" | "NULL" | "Total" | "Subtotal" => format!("'{text}'"),
            _ if is_cut => text + "…",
            _ => self.formats[field].display(&text),
        })
    }
}
