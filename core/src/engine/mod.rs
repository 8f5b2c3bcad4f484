//! The contract that an engine fulfils, and the engines that do.

/// Declares an API's JSON objects. Every member is optional, and unknown ones survive a round trip.
macro_rules! resources {
    ($($(#[$doc:meta])* $name:ident { $($(#[$attr:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub(super) struct $name {
            $($(#[$attr])* #[serde(skip_serializing_if = "Option::is_none")] pub $field: Option<$type>,)*
            #[serde(flatten)]
            pub other: serde_json::Map<String, serde_json::Value>,
        }
    )*};
}

mod bigquery;
mod budget;
mod contract;
mod dremio;
mod info;
mod local;
mod registry;
mod steward;
mod transport;
mod trino;

pub(crate) use self::{
    contract::*,
    local::to_known_types,
    registry::{Setup, open},
    steward::Steward,
};
pub use self::{
    info::{Capabilities, Dialect, EngineInfo, Setting},
    registry::engines,
};
