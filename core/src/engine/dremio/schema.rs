//! Dremio's schema in our terms.

use super::wire::{FieldSchema, FieldType};
use crate::data::{Column, Kind};

pub(super) fn columns(fields: &Option<Vec<FieldSchema>>) -> Vec<Column> {
    fields.iter().flatten().map(column).collect()
}

fn column(field: &FieldSchema) -> Column {
    let unknown = FieldType::default();
    let field_type = field.r#type.as_ref().unwrap_or(&unknown);
    let name = field_type.name.as_deref().unwrap_or("OTHER");
    let (type_name, kind) =
        with_parameters(name, field_type).unwrap_or_else(|| (name.into(), plain_kind(name)));
    Column::new(field.name.as_deref().unwrap_or_default(), type_name, kind)
}

fn with_parameters(name: &str, field_type: &FieldType) -> Option<(String, Kind)> {
    let parts = columns(&field_type.sub_schema);
    Some(match (name, parts.as_slice()) {
        ("DECIMAL", _) => {
            let precision =
                u8::try_from(field_type.precision?).ok().filter(|p| (1..=76).contains(p))?;
            let scale = u8::try_from(field_type.scale?).ok().filter(|scale| *scale <= precision)?;
            (
                format!("DECIMAL({precision},{scale})"),
                Kind::Decimal { precision, scale, padded: true },
            )
        }
        ("LIST", [item]) => {
            (format!("LIST<{}>", item.type_name), Kind::List(Box::new(item.clone())))
        }
        ("STRUCT", [_, ..]) => {
            let list: Vec<_> =
                parts.iter().map(|f| format!("{}: {}", f.name, f.type_name)).collect();
            (format!("STRUCT<{}>", list.join(", ")), Kind::Struct(parts))
        }
        ("MAP", [Column { kind: Kind::Struct(entry), .. }]) => {
            let [key, value] = entry.as_slice() else { return None };
            let type_name = format!("MAP<{}, {}>", key.type_name, value.type_name);
            (type_name, Kind::Map(Box::new(key.clone()), Box::new(value.clone())))
        }
        _ => return None,
    })
}

fn plain_kind(name: &str) -> Kind {
    match name {
        "BOOLEAN" => Kind::Boolean,
        "TINYINT" | "SMALLINT" | "INTEGER" | "BIGINT" => Kind::Integer,
        "FLOAT" | "DOUBLE" => Kind::Float,
        "VARCHAR" | "CHAR" => Kind::Text,
        "VARBINARY" | "BINARY" => Kind::Bytes,
        "DATE" => Kind::Date,
        "TIME" => Kind::Time,
        "TIMESTAMP" => Kind::DateTime { digits: 3 },
        "INTERVAL YEAR TO MONTH" | "INTERVAL DAY TO SECOND" => Kind::Interval,
        // A UNION's values carry no tag, so they stay as they were sent, like any unknown type's.
        _ => Kind::Json,
    }
}
