//! The limits on files.
