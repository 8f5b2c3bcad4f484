//! Writing Jobdeck's own types as JSON.

use serde::Serialize;

/// The JSON text of a value whose maps have text or numbers as keys.
pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("only a map with other keys fails to serialise")
}
