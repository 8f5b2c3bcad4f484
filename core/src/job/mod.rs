//! Jobs: what is asked, how far it has come, and the one lifecycle that every engine shares.

mod cost;
mod details;
mod model;
mod pace;
mod record;

pub(crate) use self::pace::Pace;
pub use self::{cost::*, details::*, model::*, record::*};
