//! What a press of Run means for an editor tab. These are pure functions, which the page calls.

mod extent;
mod request;
mod resume;
mod session;
mod session_entries;

pub use self::{
    extent::{Extent, selected_bytes},
    request::RunRequest,
    resume::{ResumePoint, result_numbers},
    session_entries::{SessionEntry, SessionPart, session_entries},
};
