//! The inputs for a query and its parameters, which the editor pane and dialogs share.

mod editor;
mod parameters;

pub use self::{
    editor::{Document, SqlEditor},
    parameters::ParameterFields,
};
