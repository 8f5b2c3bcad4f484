//! The embedded database.

/// An embedded DuckDB.
pub trait Database {}
