//! BigQuery's rows, `{"f":[{"v":…},…]}`, streamed into column builders.

use std::fmt;

use arrow_array::RecordBatch;
use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use crate::{
    Result,
    data::{
        Column, Kind,
        decode::{Builder, Member, finish_rows, parse_seeded, seed},
    },
};

/// The `rows` of a whole reply, in one pass. A reply without rows leaves that member out.
pub(super) fn from_reply(reply: &[u8], columns: &[Column]) -> Result<RecordBatch> {
    let mut builders: Vec<_> = columns.iter().map(Builder::new).collect();
    parse_seeded(reply, Member("rows", Rows(&mut builders)))?;
    finish_rows(builders)
}

struct Rows<'b, 'c>(&'b mut [Builder<'c>]);
seed!(Rows, deserialize_any);

impl<'de> Visitor<'de> for Rows<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of rows")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut rows: A) -> Result<(), A::Error> {
        while let Some(cells) = rows.next_element_seed(Member("f", Cells(self.0)))? {
            cells.ok_or_else(|| de::Error::missing_field("f"))?;
        }
        Ok(())
    }
}

/// The cells of a row or record, matched to its columns by position.
struct Cells<'b, 'c>(&'b mut [Builder<'c>]);
seed!(Cells, deserialize_seq);

impl<'de> Visitor<'de> for Cells<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of cells")
    }

    #[inline]
    fn visit_seq<A: SeqAccess<'de>>(self, mut cells: A) -> Result<(), A::Error> {
        let wrong_count =
            |than| de::Error::custom(format!("a row has {than} cells than its schema"));
        for builder in self.0 {
            if !next_cell(&mut cells, builder)? {
                return Err(wrong_count("fewer"));
            }
        }
        match cells.next_element::<IgnoredAny>()? {
            Some(_) => Err(wrong_count("more")),
            None => Ok(()),
        }
    }
}

/// Reads one `{"v":…}`, unless the list has ended.
#[inline]
fn next_cell<'de, A: SeqAccess<'de>>(
    cells: &mut A,
    builder: &mut Builder,
) -> Result<bool, A::Error> {
    let cell = cells.next_element_seed(Member("v", Value(builder)))?;
    if cell == Some(None) {
        builder.push_null();
    }
    Ok(cell.is_some())
}

struct Value<'b, 'c>(&'b mut Builder<'c>);
seed!(Value, deserialize_any);

impl<'de> Visitor<'de> for Value<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a value of column {:?}", self.0.column.name)
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.0.push_null();
        Ok(())
    }

    #[inline]
    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        match self.0.column.kind {
            Kind::Range(_) => push_range(self.0, text),
            _ => self.0.push_text(text),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let list = self.0.nested(|kind| matches!(kind, Kind::List(_)), "a list")?;
        while next_cell(&mut items, &mut list.parts[0])? {}
        list.end();
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<(), A::Error> {
        let record = self.0.nested(|kind| matches!(kind, Kind::Struct(_)), "a record")?;
        let cells = Member("f", Cells(&mut record.parts)).visit_map(map)?;
        cells.ok_or_else(|| de::Error::missing_field("f"))?;
        record.end();
        Ok(())
    }
}

/// Reads `[start, end)`.
fn push_range<E: de::Error>(builder: &mut Builder, text: &str) -> Result<(), E> {
    let ends = text.strip_prefix('[').and_then(|text| text.strip_suffix(')')?.split_once(','));
    let (start, end) = ends.ok_or_else(|| builder.mismatch("text that is no range"))?;
    let range = builder.nested(|_| true, "a range")?;
    for (part, text) in range.parts.iter_mut().zip([start, end]) {
        match text.trim() {
            "UNBOUNDED" | "NULL" => part.push_null(),
            text => part.push_text(text)?,
        }
    }
    range.end();
    Ok(())
}
