//! The families of SQL syntax.

use serde::{Deserialize, Serialize};

/// A family of SQL syntax.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    /// Double-quoted names and doubled quotes, as in Dremio.
    #[default]
    Dremio,
    /// BigQuery's: backticks, backslash escapes, triple quotes and `#` comments.
    GoogleSql,
    /// Standard, with dollar quotes, `E''` strings and nested comments.
    DuckDb,
    /// Standard, without `//` comments.
    Trino,
}
