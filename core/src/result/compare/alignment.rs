//! How two paired columns are read, so that their values can be compared.

use crate::data::{Column, Kind, Subtype, unique_names};

/// An engine that lacks a type holds its values as text, and then text is all that the two sides
/// share. This holds for each part of a nested value too.
pub(super) fn read_as(columns: &[Column; 2]) -> [Column; 2] {
    let [mut left, mut right] = columns.clone();
    align(&mut left, &right);
    align(&mut right, &columns[0]);
    [left, right]
}

fn align(column: &mut Column, other: &Column) {
    if other.kind == Kind::Text && may_be_held_as_text(&column.kind) {
        column.subtype = Some(Subtype::TextOf(Box::new(column.clone())));
        column.kind = Kind::Text;
        return;
    }
    if let (Some(Subtype::Union(members)), Some(Subtype::Union(others))) =
        (&mut column.subtype, &other.subtype)
    {
        align_by_name(members, others);
    }
    match (&mut column.kind, &other.kind) {
        (Kind::List(item), Kind::List(other)) => align(item, other),
        (Kind::Map(key, value), Kind::Map(other_key, other_value)) => {
            align(key, other_key);
            align(value, other_value);
        }
        (Kind::Struct(fields), Kind::Struct(others)) => align_by_name(fields, others),
        _ => {}
    }
}

fn align_by_name(fields: &mut [Column], others: &[Column]) {
    let other_names: Vec<_> = unique_names(others).iter().map(|name| name.to_lowercase()).collect();
    for (name, field) in unique_names(fields).iter().zip(fields) {
        let name = name.to_lowercase();
        if let Some(position) = other_names.iter().position(|other| *other == name) {
            align(field, &others[position]);
        }
    }
}

fn may_be_held_as_text(kind: &Kind) -> bool {
    match kind {
        Kind::Json | Kind::Interval | Kind::Other => true,
        Kind::Struct(fields) => fields.is_empty(),
        _ => kind.is_very_wide(),
    }
}
