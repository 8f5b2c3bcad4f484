//! Between `queryParameters` and our [`Parameter`]s.

use serde_json::{Value, json};

use crate::model::{Parameter, ParameterType};

const TYPES: [(&str, ParameterType); 9] = [
    ("STRING", ParameterType::Text),
    ("INT64", ParameterType::Integer),
    ("NUMERIC", ParameterType::Decimal),
    ("BIGNUMERIC", ParameterType::Decimal),
    ("FLOAT64", ParameterType::Float),
    ("BOOL", ParameterType::Boolean),
    ("DATE", ParameterType::Date),
    ("DATETIME", ParameterType::DateTime),
    ("TIMESTAMP", ParameterType::Timestamp),
];

pub(super) fn to_wire(parameter: &Parameter) -> Value {
    let mut names = TYPES.iter().filter(|(_, kind)| *kind == parameter.kind).map(|(name, _)| name);
    // NUMERIC would round or refuse more digits.
    let fits = matches!(parameter.digits(), (..=29, ..=9));
    json!({
        "name": parameter.name,
        "parameterType": {"type": if fits { names.next() } else { names.next_back() }},
        "parameterValue": {"value": parameter.text()},
    })
}

/// `None` for what we could not send again as it is: positional, composite and other values.
pub(super) fn from_wire(entry: &Value) -> Option<Parameter> {
    let name = entry["name"].as_str()?;
    let type_name = &entry["parameterType"]["type"];
    let (_, kind) = TYPES.iter().find(|(name, _)| type_name == name)?;
    let value = entry["parameterValue"]["value"].as_str().map(String::from);
    let parameter = Parameter { name: name.into(), kind: *kind, value };
    let is_same = to_wire(&parameter)["parameterType"]["type"] == *type_name;
    (is_same && parameter.check().is_ok()).then_some(parameter)
}
