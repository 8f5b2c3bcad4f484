//! Who may do what in a container.

use serde::{Deserialize, Serialize};

/// An access list, as read at one moment.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AccessList {
    /// Identifies this version of the list. A save is refused if the list has changed since.
    pub version: String,
    /// Its entries.
    pub grants: Vec<Grant>,
    /// The roles to choose from, each as its value and its label.
    pub roles: Vec<(String, String)>,
    /// The kinds of grantee to choose from, each as its value and its label.
    pub kinds: Vec<(String, String)>,
}

/// One entry of an access list.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    /// Empty if the entry has none.
    pub role: String,
    /// What kind of grantee it names.
    pub kind: String,
    /// Who that is.
    pub grantee: String,
    /// When it applies, if not always.
    pub condition: Option<String>,
    /// The entry as the engine sent it, and absent for a new one. It is saved as it is, but for
    /// its role, so that whatever we do not understand of it survives.
    pub original: Option<String>,
}
