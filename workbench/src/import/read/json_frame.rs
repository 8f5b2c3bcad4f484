//! Tables that are one JSON object, as pandas writes them in the orientations `columns`, `index`
//! and `split`.

use std::rc::Rc;

use foldhash::HashMap;
use serde_json::value::RawValue;

use crate::import::{
    Orientation,
    cells::CellKind,
    json_cell::{JsonCell, Key, cell_of, items, members},
};

type Members<'a> = Vec<(Key<'a>, &'a RawValue)>;

#[derive(Default)]
pub(super) struct Frame<'a> {
    /// What the rows are called, unless that is only their position.
    pub labels: Vec<JsonCell<'a>>,
    /// Each row's values, with their columns' names.
    pub rows: Vec<Vec<(Rc<str>, &'a RawValue)>>,
}

impl<'a> Frame<'a> {
    /// From `{"columns": […], "index": […], "data": [[…], …]}`.
    pub(super) fn split(object: &Members<'a>) -> Option<Self> {
        let is_known = |(key, _): &(Key, _)| matches!(&*key.0, "columns" | "index" | "data");
        if !object.iter().all(is_known) {
            return None;
        }
        let list = |name| items(object.iter().find(|(key, _)| key.0 == name)?.1.get());
        let cells = |list: Vec<&'a RawValue>| -> Option<Vec<_>> {
            list.into_iter().map(|item| cell_of(item).ok()).collect()
        };
        let names: Vec<Rc<str>> =
            cells(list("columns")?)?.iter().map(|it| (*it.0).into()).collect();
        let row = |row: &'a RawValue| {
            let values = items(row.get()).filter(|values| values.len() == names.len())?;
            Some(names.iter().cloned().zip(values).collect())
        };
        let rows: Vec<_> = list("data")?.into_iter().map(row).collect::<Option<_>>()?;
        let labels = match object.len() {
            2 => Vec::new(),
            _ => cells(list("index")?).filter(|labels| labels.len() == rows.len())?,
        };
        Some(Self { labels, rows }.without_positions())
    }

    fn without_positions(mut self) -> Self {
        if self.labels.iter().enumerate().all(|(row, (label, _))| *label == row.to_string()) {
            self.labels.clear();
        }
        self
    }
}

/// An object whose members are all objects.
pub(super) struct Grid<'a>(Vec<(Key<'a>, Members<'a>)>);

impl<'a> Grid<'a> {
    pub(super) fn of(object: Members<'a>) -> Option<Self> {
        let inner = |(key, value): (_, &'a RawValue)| {
            Some((key, members(value.get()).filter(|members| !members.is_empty())?))
        };
        let objects: Vec<_> = object.into_iter().map(inner).collect::<Option<_>>()?;
        (!objects.is_empty()).then_some(Self(objects))
    }

    pub(super) fn orientation(&self) -> Orientation {
        let first = &self.0[0].1;
        let mut inner = self.0.iter().map(|(_, members)| members);
        let has_same_keys = |members: &Members| {
            members.iter().map(|(key, _)| key).eq(first.iter().map(|(key, _)| key))
        };
        if first.iter().all(|(key, _)| is_integer(key)) && inner.clone().all(has_same_keys) {
            Orientation::Columns
        } else if self.0.iter().all(|(key, _)| is_integer(key)) {
            Orientation::Rows
        } else if self.0.len() == 1 || inner.clone().any(|members| members[0].0 != first[0].0) {
            Orientation::Values
        } else if inner.all(|members| has_same_keys(members) && are_of_one_kind(members)) {
            Orientation::Columns
        } else {
            Orientation::Rows
        }
    }

    pub(super) fn by_rows(self) -> Frame<'a> {
        let mut frame = Frame::default();
        for (key, members) in self.0 {
            frame.labels.push(label(key));
            frame
                .rows
                .push(members.into_iter().map(|(key, value)| (key.0.into(), value)).collect());
        }
        frame.without_positions()
    }

    pub(super) fn by_columns(self) -> Frame<'a> {
        let mut frame = Frame::default();
        let mut positions = HashMap::default();
        for (name, members) in self.0 {
            let name: Rc<str> = name.0.into();
            for (key, value) in members {
                let row = *positions.entry(key.0.clone()).or_insert(frame.rows.len());
                if row == frame.rows.len() {
                    frame.labels.push(label(key));
                    frame.rows.push(Vec::new());
                }
                frame.rows[row].push((name.clone(), value));
            }
        }
        frame.without_positions()
    }
}

fn is_integer(key: &Key) -> bool {
    key.0.parse::<i64>().is_ok_and(|number| number.to_string() == key.0)
}

/// A key is a string even where it was a number.
fn label(key: Key) -> JsonCell {
    let kind = if is_integer(&key) { CellKind::Number } else { CellKind::Quoted };
    (key.0, kind)
}

/// Whether the values are all strings, all numbers or the like, as those of a column are.
fn are_of_one_kind(members: &Members) -> bool {
    let cells = members.iter().filter_map(|(_, value)| cell_of(value).ok());
    let mut kinds = cells.filter(|(text, _)| !text.is_empty()).map(|(_, kind)| kind);
    kinds.next().is_none_or(|first| kinds.all(|kind| kind == first))
}
