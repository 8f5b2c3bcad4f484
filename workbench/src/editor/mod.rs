//! What a press of Run means for an editor tab. These are pure functions, which the page calls.

mod excerpt;
mod extent;
mod header;
mod parameters;
mod request;
mod resume;
mod session;
mod session_entries;
mod title;

pub use self::{
    extent::{Extent, selected_bytes},
    header::{default_connection, find_connection, named_connection},
    parameters::{ParameterInput, ParameterUse, parameter_uses, set_parameter},
    request::RunRequest,
    resume::{ResumePoint, result_numbers},
    session_entries::{SessionEntry, SessionPart, session_entries},
    title::suggest_title,
};
pub use crate::queries::file_stem;
