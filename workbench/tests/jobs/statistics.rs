//! No statistic can fail a reply, whatever its value.

use serde_json::{Value, json};

use super::*;

pub fn odd_values() -> [Value; 7] {
    [json!("NaN"), json!(-1), json!(1.5), json!(1e300), json!(null), json!([[]]), json!({"a": 1})]
}

const BIGQUERY: &str = "statistics creationTime startTime endTime totalBytesProcessed \
    totalBytesBilled cacheHit statementType numDmlAffectedRows numChildJobs queryPlan timeline \
    startMs endMs recordsRead recordsWritten parallelInputs completedParallelInputs pendingUnits \
    completedUnits errors";
const DREMIO: &str = "rowCount startedAt endedAt queryType acceleration reflectionRelationships \
    startTime endTime outputRecords outputLimited";

#[wasm_bindgen_test(unsupported = test)]
fn a_job_is_run_read_described_and_listed_with_any_odd_statistic() {
    for (server, members) in [(BigQuery, BIGQUERY), (Dremio, DREMIO)] {
        for member in members.split_whitespace() {
            for value in odd_values() {
                let case = format!("{server:?} {member} = {value}");
                let world = World::new();
                let effect = Effect::Replace { member: member.into(), value };
                world.fake(server).add_fault(Fault::new(effect).rate(1.0));
                let client = world.client(server);
                for (verb, rows) in [("SELECT", 3), ("INSERT", usize::from(server == Dremio))] {
                    let sql = format!("{verb} -- fake: rows=3 run_ms=1500 reflections warn=w");
                    let success = succeeded(world.run(client.query(&sql, HOUR)).expect(&case));
                    world.run(client.describe(&success.handle)).expect(&case);
                    let results = world.run(success.results()).expect(&case);
                    assert_eq!(world.cells(&results).len(), rows, "{case}");
                }
                assert_eq!(world.run(client.list(false, None)).expect(&case).jobs.len(), 2);
            }
        }
    }
}
