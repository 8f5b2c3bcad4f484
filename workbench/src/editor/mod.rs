//! What a press of Run means for an editor tab. These are pure functions, which the page calls.

mod extent;
mod request;

pub use self::{
    extent::{Extent, selected_bytes},
    request::RunRequest,
};
