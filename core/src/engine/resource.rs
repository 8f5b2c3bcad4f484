//! Declaring the JSON objects of an engine's API.

use serde::{Deserialize, Deserializer, de::DeserializeOwned};
use serde_json::Value;

/// Every member is optional, and unknown ones survive a round trip. The members after a semicolon
/// are statistics, which are read with [`statistic`].
macro_rules! resources {
    ($($(#[$doc:meta])* $name:ident {
        $($(#[$attr:meta])* $field:ident: $type:ty),* $(,)?
        $(; $($(#[$statistic_attr:meta])* $statistic:ident: $statistic_type:ty),* $(,)?)?
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        pub(super) struct $name {
            $($(#[$attr])* #[serde(skip_serializing_if = "Option::is_none")] pub $field: Option<$type>,)*
            $($(
                $(#[$statistic_attr])*
                #[serde(default, deserialize_with = "crate::engine::resource::statistic")]
                #[serde(skip_serializing_if = "Option::is_none")]
                pub $statistic: Option<$statistic_type>,
            )*)?
            #[serde(flatten)]
            pub other: serde_json::Map<String, serde_json::Value>,
        }
    )*};
}

/// Declares objects whose members are all statistics.
macro_rules! statistics {
    ($($(#[$doc:meta])* $name:ident { $($members:tt)* })*) => {
        resources! { $($(#[$doc])* $name { ; $($members)* })* }
    };
}

/// Reads a member that a job can do without. A value that does not fit, such as `"NaN"` for a
/// number, counts as absent and never fails the reply.
pub(super) fn statistic<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    json: D,
) -> Result<Option<T>, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(json)?).ok())
}
