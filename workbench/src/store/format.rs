//! The stored form of a record, which carries its version.

use jobdeck_core::json::to_json;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, value::RawValue};

use crate::host::Collection;

/// Turns a record of one version into one of the next.
pub(crate) type Migration = fn(&mut Map<String, Value>);

/// A kind of record. Its version is 1 more than it has migrations.
pub(crate) trait Record: Serialize + DeserializeOwned {
    const COLLECTION: Collection;
    /// The step from each version to the next, from version 1 on.
    const MIGRATIONS: &[Migration] = &[];
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Versioned<T> {
    pub version: usize,
    pub data: T,
}

/// Why a stored record cannot be used.
pub(crate) enum Unreadable {
    Damaged(serde_json::Error),
    Newer,
}

pub(crate) fn encode<T: Record>(record: &T) -> String {
    to_json(&Versioned { version: T::MIGRATIONS.len() + 1, data: record })
}

pub(crate) fn decode<T: Record>(text: &str) -> Result<T, Unreadable> {
    upgrade(serde_json::from_str(text).map_err(Unreadable::Damaged)?)
}

/// Reads a record of today's version or any earlier one.
pub(crate) fn upgrade<T: Record>(stored: Versioned<&RawValue>) -> Result<T, Unreadable> {
    let done = stored.version.saturating_sub(1);
    let steps = T::MIGRATIONS.get(done..).ok_or(Unreadable::Newer)?;
    let read = || {
        if steps.is_empty() {
            return serde_json::from_str(stored.data.get());
        }
        let mut members = serde_json::from_str(stored.data.get())?;
        for migrate in steps {
            migrate(&mut members);
        }
        serde_json::from_value(Value::Object(members))
    };
    read().map_err(Unreadable::Damaged)
}
