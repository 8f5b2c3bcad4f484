//! What a connection does about writes. It guards against slips, and is no access control.

use serde::{Deserialize, Serialize};

use crate::{
    model::{JobKind, JobSpec},
    sql::{self, Dialect},
};

/// Which writes a connection lets through.
///
/// A [`Client`](crate::job::Client) does the refusing. Asking is up to whoever has a user to ask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WritePolicy {
    /// All, unasked.
    Allow,
    /// It asks before `DROP`, `TRUNCATE`, and a `DELETE` or `UPDATE` of every row.
    ConfirmDestructive,
    /// It asks before each.
    Confirm,
    /// None.
    Refuse,
}

impl WritePolicy {
    /// The statements of `spec` that the user must agree to before any of it is sent. A job without
    /// SQL goes by its title.
    pub fn to_confirm(self, spec: &JobSpec, dialect: Dialect) -> Vec<&str> {
        let asks_for_all = match self {
            Self::Allow | Self::Refuse => return Vec::new(),
            Self::ConfirmDestructive => false,
            Self::Confirm if spec.kind != JobKind::Query => return vec![&spec.title],
            Self::Confirm => true,
        };
        let writes = sql::writes(&spec.sql, dialect).into_iter();
        writes
            .filter(|it| asks_for_all || it.is_destructive)
            .map(|it| &spec.sql[it.bytes])
            .collect()
    }
}
