//! `system.runtime.queries`, in the one selection of columns that a list of queries needs.

use serde_json::json;

use super::{query::Query, rows::column};
use crate::{Data, fake::Context};

pub(super) fn queries(all: &[Query], context: &Context) -> Data {
    let now = context.now;
    let is_listed = |query: &&Query| query.is_started && !query.job.sql.contains("system.runtime");
    let row = |query: &Query| {
        let (job, error) = (&query.job, query.error(now).map(|error| error.name));
        let user = &context.settings.user;
        json!([job.id, user, query.state(now), error, job.created_at, job.ended_at(now), job.sql])
            .to_string()
    };
    let columns =
        ["query_id", "user", "state", "error_code", "created", "end", "query"].map(|name| {
            column(name, if matches!(name, "created" | "end") { "bigint" } else { "varchar" })
        });
    Data::Literal {
        schema: json!(columns),
        rows: all.iter().rev().filter(is_listed).map(row).collect(),
    }
}
