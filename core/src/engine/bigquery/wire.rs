//! BigQuery's REST resources. Members that we do not know are carried along in `other`.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::engine::resource::statistic;

pub(super) type Object = Map<String, Value>;

/// A 64-bit integer, which travels as a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "String")]
pub(super) struct Int64(pub i64);

impl Int64 {
    pub(super) fn count(self) -> u64 {
        self.0.max(0) as u64
    }
}

impl TryFrom<Value> for Int64 {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let number = value.as_i64().or_else(|| value.as_str()?.parse().ok());
        number.map(Self).ok_or_else(|| format!("{value} is not an integer"))
    }
}

impl From<Int64> for String {
    fn from(number: Int64) -> Self {
        number.0.to_string()
    }
}

resources! {
    Job {
        job_reference: JobReference,
        configuration: Object,
        status: Status,
        /// An item of a list has these two even without a `status`.
        state: String,
        error_result: ErrorProto;
        statistics: Statistics,
    }

    JobReference { project_id: String, location: String, job_id: String }

    /// `DONE` only means stopped: the job failed exactly when `error_result` is there. Without
    /// it, `errors` are warnings.
    Status { state: String, error_result: ErrorProto; errors: Vec<ErrorProto> }

    ErrorProto { reason: String, message: String }

    JobList { jobs: Vec<Job>, next_page_token: String }

    ErrorBody { error: ErrorDetail }

    ErrorDetail { message: String, errors: Vec<ErrorProto> }

    TableSchema { fields: Vec<FieldSchema> }

    FieldSchema {
        name: String,
        r#type: String,
        mode: String,
        description: String,
        fields: Vec<FieldSchema>,
        timestamp_precision: Int64,
        range_element_type: Box<FieldSchema>,
    }
}

statistics! {
    Statistics {
        creation_time: Int64,
        start_time: Int64,
        end_time: Int64,
        total_bytes_processed: Int64,
        query: QueryStatistics,
        load: LoadStatistics,
        num_child_jobs: Int64,
        script_statistics: ScriptStatistics,
        row_level_security_statistics: RowSecurity,
        session_info: SessionInfo,
    }

    ScriptStatistics { evaluation_kind: String, stack_frames: Vec<StackFrame> }

    StackFrame { start_line: u32, start_column: u32 }

    SessionInfo { session_id: String }

    RowSecurity { row_level_security_applied: bool }

    QueryStatistics {
        total_bytes_processed: Int64,
        total_bytes_processed_accuracy: String,
        total_bytes_billed: Int64,
        cache_hit: bool,
        statement_type: String,
        num_dml_affected_rows: Int64,
        query_plan: Vec<PlanStage>,
        timeline: Vec<TimelineSample>,
    }

    LoadStatistics { output_rows: Int64, bad_records: Int64 }

    PlanStage {
        name: String,
        status: String,
        start_ms: Int64,
        end_ms: Int64,
        records_read: Int64,
        records_written: Int64,
        parallel_inputs: Int64,
        completed_parallel_inputs: Int64,
        id: Int64,
        input_stages: Vec<Int64>,
        slot_ms: Int64,
        shuffle_output_bytes: Int64,
        shuffle_output_bytes_spilled: Int64,
        wait_ms_avg: Int64,
        wait_ms_max: Int64,
        read_ms_avg: Int64,
        read_ms_max: Int64,
        compute_ms_avg: Int64,
        compute_ms_max: Int64,
        write_ms_avg: Int64,
        write_ms_max: Int64,
        steps: Vec<PlanStep>,
    }
    PlanStep { kind: String, substeps: Vec<String> }

    TimelineSample { pending_units: Int64, completed_units: Int64 }
}

/// The reply of getQueryResults, but for its rows.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct QueryReply {
    pub job_complete: bool,
    pub schema: Option<TableSchema>,
    pub total_rows: Option<Int64>,
    #[serde(default, deserialize_with = "statistic")]
    pub total_bytes_processed: Option<Int64>,
    #[serde(default, deserialize_with = "statistic")]
    pub num_dml_affected_rows: Option<Int64>,
    #[serde(default, deserialize_with = "statistic")]
    pub cache_hit: Option<bool>,
    #[serde(default, deserialize_with = "statistic")]
    pub errors: Option<Vec<ErrorProto>>,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_job_round_trips_with_what_we_do_not_know() {
        let original = json!({
            "etag": "e",
            "jobReference": {"projectId": "p", "location": "EU", "jobId": "j"},
            "configuration": {"query": {"query": "SELECT 1"}, "novel": {}},
            "statistics": {"creationTime": "1700000000000", "query": {
                "totalBytesBilled": "9007199254740993", "queryPlan": [{"name": "S00", "slotMs": "4"}]}},
            "status": {"state": "HIBERNATING", "errors": [{"reason": "x", "debugInfo": "y"}]},
        });
        let job: Job = serde_json::from_value(original.clone()).unwrap();
        assert_eq!(serde_json::to_value(job).unwrap(), original);
    }
}
