//! The limits on SQL text.
