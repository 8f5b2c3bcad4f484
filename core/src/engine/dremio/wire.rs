//! Dremio's REST resources, in the first API model and today's. States, query types and type
//! names stay text, so that new ones pass through.

use crate::engine::resource::statistic;

resources! {
    Submitted { id: String }

    JobStatus {
        job_state: String,
        error_message: String,
        cancellation_reason: String;
        query_type: String,
        started_at: String,
        ended_at: String,
        /// Absent, 0 or a live counter until the job ends. For a write, the rows written.
        row_count: u64,
        acceleration: Acceleration,
    }

    Acceleration {
        #[serde(alias = "relationships")]
        reflection_relationships: Vec<Relationship>,
    }

    /// `relationship` is CONSIDERED, MATCHED or CHOSEN.
    Relationship { reflection_id: String, dataset_id: String, relationship: String }

    FieldSchema { name: String, r#type: FieldType }

    FieldType { name: String, precision: u32, scale: i32, sub_schema: Vec<FieldSchema> }

    /// A reflection or a catalog entity.
    Named { name: String, path: Vec<String> }

    JobListing { jobs: Vec<ListedJob>, next: String }

    /// From a job's details, which hold its whole SQL.
    JobOrigin { query_text: String, query_user: String }
    ListedJob {
        id: String,
        state: String,
        user: String,
        query_text: String;
        start_time: i64,
        end_time: i64,
        output_records: u64,
    }

    JobSummary { state: String; failure_info: FailureInfo, output_limited: bool }

    FailureInfo { errors: Vec<QueryError> }

    QueryError { range: ErrorRange }

    ErrorRange { start_line: u32, start_column: u32 }

    /// The results of a search in Cloud's tables of jobs.
    FoundJobs { rows: Vec<FoundJob> }

    FoundJob { #[serde(rename = "job_id")] id: String }

    ErrorBody { error_message: String }

    Login { token: String }
}

/// A page of results, but for its rows.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct JobResults {
    #[serde(default, deserialize_with = "statistic")]
    pub row_count: Option<u64>,
    pub schema: Option<Vec<FieldSchema>>,
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json, to_value};

    use super::*;

    #[test]
    fn a_status_round_trips_with_what_we_do_not_know() {
        let relationship = json!({"reflectionId": "r", "datasetId": "d", "relationship": "CHOSEN"});
        let today = json!({
            "jobState": "SOMETHING_NEW", "queryType": "NOVEL", "errorMessage": "", "queueName": "SMALL",
            "acceleration": {"reflectionRelationships": [relationship]},
        });
        let status: JobStatus = from_value(today.clone()).unwrap();
        assert_eq!(to_value(&status).unwrap(), today);

        let first_model = json!({"acceleration": {"relationships": [relationship]}});
        assert_eq!(from_value::<JobStatus>(first_model).unwrap().acceleration, status.acceleration);
    }
}
