//! Connections in the store, and their ids.
//!
//! Jobs, tabs, projects and kept tables refer to a connection by its id. One that the user adds gets
//! a random id. Any other has its first name as its id, unless `config.json` gives one.

use jobdeck_core::connection::Connection;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::{
    host::Collection,
    store::{Migration, Record},
};

const RANDOM_ID_PREFIX: &str = "connection-";

/// What the store has under a connection's id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum StoredConnection {
    /// One of the user's own.
    Own(Connection),
    /// One that the user has removed. Its history shows this name.
    Removed { id: String, name: String },
    /// The name of one of the site's, for when `config.json` no longer has it.
    Site { id: String, name: String },
}

impl Record for StoredConnection {
    const COLLECTION: Collection = Collection::Connections;
    const MIGRATIONS: &[Migration] = &[from_version_1];
}

/// Other records referred to a connection by its name, so that becomes its id.
fn from_version_1(record: &mut Map<String, Value>) {
    let mut connection = std::mem::take(record);
    let name = connection.get("name").cloned().unwrap_or_default();
    connection.insert("id".into(), name);
    record.insert("own".into(), connection.into());
}

impl StoredConnection {
    pub(crate) fn id(&self) -> &str {
        match self {
            Self::Own(Connection { id, .. }) | Self::Removed { id, .. } | Self::Site { id, .. } => {
                id
            }
        }
    }

    pub(crate) fn name(&self) -> &str {
        match self {
            Self::Own(Connection { name, .. })
            | Self::Removed { name, .. }
            | Self::Site { name, .. } => name,
        }
    }

    pub(crate) fn own(&self) -> Option<&Connection> {
        match self {
            Self::Own(connection) => Some(connection),
            Self::Removed { .. } | Self::Site { .. } => None,
        }
    }

    /// Whether the user made it, so that no connection of the site may take its id.
    pub(crate) fn is_users(&self) -> bool {
        !matches!(self, Self::Site { .. })
    }
}

pub(super) fn random_id(random: u64) -> String {
    format!("{RANDOM_ID_PREFIX}{random:016x}")
}

/// Whether `id` means the same connection in every workspace, which a name does not.
pub(super) fn is_random_id(id: &str) -> bool {
    let digits = id.strip_prefix(RANDOM_ID_PREFIX).unwrap_or_default();
    digits.len() == 16 && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}
