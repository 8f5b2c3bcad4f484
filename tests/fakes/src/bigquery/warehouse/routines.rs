//! The methods on routines and models. Only their names and types differ from one to the next.

use serde_json::{Value, json};

use super::{Dataset, merged, page};
use crate::fake::Context;
use crate::wire::{Call, Refusal};

/// Lists `collection`, or gives the one in it that `rest` names.
pub(super) fn route(
    call: &Call,
    context: &Context,
    [project, id]: [&str; 2],
    dataset: &Dataset,
    collection: &str,
    rest: &[&str],
) -> Result<Value, Refusal> {
    let times = json!({ "creationTime": "1700000000000", "lastModifiedTime": "1710000000000" });
    let routine = |(name, kind): (&String, &&str)| {
        let reference = json!({ "projectId": project, "datasetId": id, "routineId": name });
        merged(
            json!({ "routineReference": reference, "routineType": kind, "language": "SQL" }),
            &times,
        )
    };
    let model = |name: &String| {
        let reference = json!({ "projectId": project, "datasetId": id, "modelId": name });
        merged(json!({ "modelReference": reference, "modelType": "LINEAR_REGRESSION" }), &times)
    };
    let found = match (collection, rest) {
        ("routines", []) => {
            return page(call, context, collection, dataset.routines.iter(), routine);
        }
        (_, []) => return page(call, context, collection, dataset.models.iter(), model),
        ("routines", [name]) => {
            dataset.routines.get_key_value(*name).map(|it| merged(routine(it), &definition(it.1)))
        }
        (_, [name]) => dataset.models.get(*name).map(|name| merged(model(name), &columns())),
        _ => None,
    };
    found.ok_or_else(|| Refusal::not_found(format!("Not found: {project}:{id}.{}", rest.join("/"))))
}

fn definition(kind: &str) -> Value {
    let prices = json!({ "typeKind": "ARRAY", "arrayElementType": { "typeKind": "NUMERIC" } });
    json!({
        "arguments": [{ "name": "prices", "dataType": prices }, { "name": "rate", "argumentKind": "ANY_TYPE" }],
        "returnType": (kind == "SCALAR_FUNCTION").then(|| json!({ "typeKind": "NUMERIC" })),
        "definitionBody": "(SELECT SUM(price) FROM UNNEST(prices) price) * rate",
    })
}

fn columns() -> Value {
    let column = |name, kind| json!([{ "name": name, "type": { "typeKind": kind } }]);
    json!({ "featureColumns": column("n", "INT64"), "labelColumns": column("predicted_label", "FLOAT64") })
}
