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
    let items = parameter.items().unwrap_or_default();
    let mut names = TYPES.iter().filter(|(_, kind)| *kind == parameter.kind).map(|(name, _)| name);
    // NUMERIC would round or refuse more digits.
    let fits = items.iter().all(|item| matches!(item.digits(), (..=29, ..=9)));
    let item_type = json!({"type": if fits { names.next() } else { names.next_back() }});
    let value = |item: &Parameter| json!({"value": item.text()});
    let (parameter_type, value) = match parameter.is_list {
        true => (
            json!({"type": "ARRAY", "arrayType": item_type}),
            json!({"arrayValues": items.iter().map(value).collect::<Value>()}),
        ),
        false => (item_type, value(parameter)),
    };
    json!({"name": parameter.name, "parameterType": parameter_type, "parameterValue": value})
}

/// `None` for what we could not send again as it is: positional, composite and other values.
pub(super) fn from_wire(entry: &Value) -> Option<Parameter> {
    let (name, value) = (entry["name"].as_str()?, &entry["parameterValue"]);
    let type_name = item_type(entry);
    let &(_, kind) = TYPES.iter().find(|(name, _)| type_name == name)?;
    let parameter = if entry["parameterType"]["type"] == "ARRAY" {
        let items = value["arrayValues"].as_array()?.iter().map(|item| item["value"].as_str());
        Parameter::list(name, kind, items.collect::<Option<Vec<_>>>()?)
    } else {
        Parameter {
            value: value["value"].as_str().map(String::from),
            ..Parameter::new(name, kind, "")
        }
    };
    let is_same = item_type(&to_wire(&parameter)) == type_name;
    (is_same && parameter.check().is_ok()).then_some(parameter)
}

fn item_type(entry: &Value) -> &Value {
    let parameter_type = &entry["parameterType"];
    &parameter_type.get("arrayType").unwrap_or(parameter_type)["type"]
}
