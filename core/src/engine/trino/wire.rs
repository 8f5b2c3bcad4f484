//! The replies of Trino's client protocol, but for their rows.

use serde::de::IgnoredAny;
use serde_json::Value;

resources! {
    /// A reply without `next_uri` is the last. A failure comes in `error`, with HTTP 200.
    Reply {
        id: String,
        next_uri: String,
        stats: Stats,
        error: Failure,
        update_type: String;
        warnings: Vec<Failure>,
        update_count: u64,
    }

    Failure { message: String, error_name: String; error_location: Location }

    Location { line_number: u32, column_number: u32 }

    WireColumn { name: String, r#type: String, type_signature: Signature }

    Signature { raw_type: String, arguments: Vec<Argument> }

    /// A number, a [`Signature`] or a [`NamedType`].
    Argument { value: Value }

    NamedType { field_name: FieldName, type_signature: Signature }

    FieldName { name: String }
}

statistics! {
    Stats {
        state: String,
        queued: bool,
        progress_percentage: f32,
        processed_bytes: u64,
        root_stage: StageStats,
    }

    StageStats {
        stage_id: String,
        state: String,
        total_splits: u64,
        completed_splits: u64,
        processed_rows: u64,
        processed_bytes: u64,
        cpu_time_millis: u64,
        wall_time_millis: u64,
        nodes: u32,
        sub_stages: Vec<StageStats>,
    }
}

/// What a reply tells of its rows before they can be read.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Outline {
    pub columns: Option<Vec<WireColumn>>,
    pub data: Option<Vec<IgnoredAny>>,
    pub next_uri: Option<IgnoredAny>,
}
