//! Trino's types in our terms.

use arrow_array::{RecordBatch, cast::AsArray};
use serde::Deserialize;

use super::wire::{NamedType, Signature, WireColumn};
use crate::data::{Column, Kind, Subtype};

const ZONED: &str = "timestamp with time zone";

pub(super) fn columns(columns: &[WireColumn]) -> Vec<Column> {
    let top = |wire: &WireColumn| {
        let column = column(wire.name.clone().unwrap_or_default(), &signature(wire));
        Column { type_name: wire.r#type.clone().unwrap_or(column.type_name), ..column }
    };
    columns.iter().map(top).collect()
}

/// Makes instants of the zoned timestamps whose `first` rows are all in UTC. The others stay text:
/// their zone is part of their value, and in a named zone one hour a year is ambiguous.
pub(super) fn find_instants(wire: &[WireColumn], columns: &mut [Column], first: &RecordBatch) {
    for ((wire, column), values) in wire.iter().zip(columns).zip(first.columns()) {
        let signature = signature(wire);
        let is_utc = |text: &str| text.ends_with(" UTC");
        let all_utc =
            values.as_string_opt::<i32>().is_some_and(|texts| texts.iter().flatten().all(is_utc));
        if signature.raw_type.as_deref() == Some(ZONED) && all_utc {
            column.kind = Kind::Instant { digits: number(&signature, 0).unwrap_or(3) };
            column.subtype = None;
        }
    }
}

fn signature(column: &WireColumn) -> Signature {
    column.type_signature.clone().unwrap_or_default()
}

fn column(name: String, signature: &Signature) -> Column {
    let raw = signature.raw_type.as_deref().unwrap_or("unknown");
    let arguments =
        signature.arguments.iter().flatten().filter_map(|argument| argument.value.as_ref());
    let parts: Vec<_> = arguments
        .clone()
        .enumerate()
        .filter_map(|(index, value)| match raw {
            "row" => {
                let field = NamedType::deserialize(value).ok()?;
                let name =
                    field.field_name.and_then(|name| name.name).unwrap_or(format!("field{index}"));
                Some(column(name, &field.type_signature?))
            }
            _ => Some(column(String::new(), &Signature::deserialize(value).ok()?)),
        })
        .collect();

    let digits = number(signature, 0).unwrap_or(3);
    let kind = match (raw, parts.as_slice()) {
        ("boolean", _) => Kind::Boolean,
        ("tinyint" | "smallint" | "integer" | "bigint", _) => Kind::Integer,
        ("real" | "double", _) => Kind::Float,
        ("decimal", _) => match (number(signature, 0), number(signature, 1)) {
            (Some(precision @ 1..=38), Some(scale)) if scale <= precision => {
                Kind::Decimal { precision, scale, padded: true }
            }
            _ => Kind::Other,
        },
        ("varchar" | "char", _) => Kind::Text,
        ("varbinary", _) => Kind::Bytes,
        ("json", _) => Kind::Json,
        ("date", _) => Kind::Date,
        ("time", _) if digits <= 6 => Kind::Time,
        ("timestamp", _) => Kind::DateTime { digits },
        ("interval year to month" | "interval day to second", _) => Kind::Interval,
        ("Geometry" | "SphericalGeography", _) => Kind::Geography,
        ("array", [item]) => Kind::List(Box::new(item.clone())),
        ("row", [_, ..]) => Kind::Struct(parts.clone()),
        ("map", [key, value]) => {
            // Keys are sent as text, which for a nested key cannot be taken apart again.
            let is_nested = matches!(key.kind, Kind::List(_) | Kind::Struct(_) | Kind::Map(..));
            let key = Column {
                kind: if is_nested { Kind::Other } else { key.kind.clone() },
                ..key.clone()
            };
            Kind::Map(Box::new(key), Box::new(value.clone()))
        }
        _ => Kind::Other,
    };

    // An unbounded varchar has the length 2^31 - 1.
    let numbers = arguments
        .filter_map(|value| value.as_u64())
        .filter(|n| *n < i32::MAX as u64)
        .map(|n| n.to_string());
    let named = parts
        .iter()
        .map(|part| format!("{} {}", part.name, part.type_name).trim_start().to_owned());
    let list = numbers.chain(named).collect::<Vec<_>>().join(", ");
    let type_name = match raw.split_once(" with ") {
        _ if list.is_empty() => raw.into(),
        Some((base, zone)) => format!("{base}({list}) with {zone}"),
        None => format!("{raw}({list})"),
    };
    let subtype = if kind == Kind::Other { subtype(raw) } else { None };
    Column { name, type_name, kind, subtype }
}

fn subtype(raw: &str) -> Option<Subtype> {
    Some(match raw {
        "time" => Subtype::Time,
        "time with time zone" => Subtype::ZonedTime { wraps: true },
        ZONED => Subtype::ZonedTimestamp,
        "number" => Subtype::BigDecimal,
        "uuid" => Subtype::Uuid,
        "ipaddress" => Subtype::IpAddress,
        _ => return None,
    })
}

fn number(signature: &Signature, index: usize) -> Option<u8> {
    signature.arguments.as_ref()?.get(index)?.value.as_ref()?.as_u64()?.try_into().ok()
}
