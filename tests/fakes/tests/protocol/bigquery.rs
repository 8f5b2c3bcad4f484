use jobdeck_fakes::{
    Consent, Effect, Fake, Fault, Outcome, TimestampFormat, bigquery_workload_page,
};
use serde_json::{Value, json};

use crate::{Client, read};

fn client() -> Client {
    Client::new(Fake::bigquery(), "/bigquery/v2/projects/p/")
}

fn job(id: &str, directives: &str) -> Value {
    let query =
        json!({ "query": format!("SELECT 1 -- fake: {directives}"), "useLegacySql": false });
    json!({ "jobReference": { "jobId": id }, "configuration": { "query": query } })
}

fn running(directives: &str) -> Client {
    let mut client = client();
    assert_eq!(client.post("jobs", job("j", directives)).0, 200);
    client
}

#[test]
fn careless_submits_are_refused() {
    let mut client = running("");
    let legacy = json!({ "configuration": { "query": { "query": "SELECT 1" } } });
    let copied = json!({ "configuration": client.get("jobs/j").1["configuration"] });
    for body in [legacy, copied, job("no spaces", ""), job("k", "misspelt=1")] {
        assert_eq!(client.post("jobs", body.clone()).0, 400, "{body}");
    }
    assert_eq!(client.fake.jobs(client.now).len(), 1);
}

#[test]
fn a_resent_insert_names_a_job_that_needs_time_and_its_location() {
    let mut client = client();
    let body = job("j", "location=europe-north1 hidden_ms=500");
    client.fake.add_fault(Fault::new(Effect::LoseReply).on("POST /jobs"));
    assert!(client.send("POST", "jobs", &body).is_none());
    let (status, reply) = client.post("jobs", body);
    assert_eq!(status, 409);
    assert_eq!(reply["error"]["message"], "Already Exists: Job p:europe-north1.j");
    assert_eq!(client.get("jobs/j?location=europe-north1").0, 404);
    client.now += 500;
    assert_eq!(client.get("jobs/j").0, 404);
    assert_eq!(client.get("jobs/j?location=europe-north1").0, 200);
}

#[test]
fn a_long_poll_ends_at_its_timeout_or_with_its_job() {
    let mut client = running("queue_ms=0 run_ms=12345");
    let start = client.now;
    assert_eq!(client.get("queries/j").1["jobComplete"], false);
    assert_eq!(client.now - start, 10_000);
    assert_eq!(client.get("jobs/j").1["statistics"]["query"]["queryPlan"][1]["status"], "RUNNING");
    assert_eq!(client.get("queries/j").1["totalRows"], "5");
    assert_eq!(client.now - start, 12_345);
}

#[test]
fn a_cancel_ends_a_held_poll_unless_it_loses_the_race() {
    for (run_ms, status, outcome) in
        [(9000, 499, Outcome::Canceled), (300, 200, Outcome::Succeeded)]
    {
        let mut client = running(&format!("run_ms={run_ms}"));
        let poll = client.begin("GET", "queries/j", &Value::Null);
        client.now += 100;
        client.post("jobs/j/cancel", Value::Null);
        assert_eq!(read(client.finish(poll)).0, status);
        let job = &client.fake.jobs(client.now)[0];
        assert_eq!((job.outcome, job.cancel_received, job.ends_at), (outcome, true, client.now));
    }
}

#[test]
fn pages_can_be_short_broken_or_expired() {
    let mut client = running("rows=6 page_rows=2 expire_ms=1000");
    let page = client.get("queries/j?startIndex=3&maxResults=3").1;
    let row = |n: u8| json!({ "f": [{ "v": n.to_string() }, { "v": format!("row {n}") }] });
    assert_eq!(page["rows"], json!([row(3), row(4)]));
    let token = page["pageToken"].as_str().unwrap().replace('+', "%2B");
    assert_eq!(client.get(&format!("queries/j?pageToken={token}")).1["rows"], json!([row(5)]));
    assert_eq!(client.get(&format!("queries/j?pageToken={token}&startIndex=5")).0, 400);
    assert_eq!(client.get("queries/j?maxResults=0").1.get("rows"), None);
    client.fake.add_fault(Fault::new(Effect::MalformedPage));
    assert_eq!(client.get("queries/j").1["rows"], json!([row(0), "not a row"]));
    client.now += 1000;
    assert_eq!(client.get("queries/j").0, 404);
}

#[test]
fn a_costly_query_fails_under_a_cap_and_a_dry_run_starts_nothing() {
    let mut client = client();
    let mut body = job("j", "bytes=5e12");
    body["configuration"]["query"]["maximumBytesBilled"] = "1000000000".into();
    body["configuration"]["dryRun"] = true.into();
    let estimate = client.post("jobs", body.clone()).1;
    assert_eq!(estimate["statistics"]["totalBytesProcessed"], "5000000000000");
    body["configuration"]["dryRun"] = false.into();
    assert_eq!(client.post("jobs", body).0, 200);
    let error = client.get("queries/j").1;
    assert_eq!(error["error"]["errors"][0]["reason"], "bytesBilledLimitExceeded");
}

#[test]
fn a_request_id_starts_one_job() {
    let mut client = client();
    let body = json!({ "query": "INSERT t VALUES (1)", "useLegacySql": false, "requestId": "r" });
    let first = client.post("queries", body.clone());
    assert_eq!(first.1["numDmlAffectedRows"], "3");
    assert_eq!(client.post("queries", body), first);
    assert_eq!(client.fake.jobs(client.now).len(), 1);
}

#[test]
fn only_an_owner_lists_the_jobs_of_others() {
    let mut client = running("");
    let other = client.fake.add_job("p", "other", "SELECT 2", client.now).unwrap();
    assert_eq!(client.get("jobs").1["jobs"][0]["jobReference"]["jobId"], "j");
    assert_eq!(client.get("jobs?allUsers=true").0, 403);
    client.fake.settings.owner = true;
    let page = client.get("jobs?allUsers=true&maxResults=1").1;
    assert_eq!(page["jobs"][0]["jobReference"]["jobId"], other);
    let token = page["nextPageToken"].as_str().unwrap().replace('+', "%2B");
    let page = client.get(&format!("jobs?allUsers=true&pageToken={token}")).1;
    assert_eq!(page["jobs"][0]["jobReference"]["jobId"], "j");
}

#[test]
fn timestamps_follow_the_format_options() {
    let mut client = running("data=types");
    for (options, typical) in [
        ("", "1.703357814940265E9"),
        ("formatOptions.useInt64Timestamp=true", "1703357814940265"),
        ("formatOptions.timestampOutputFormat=ISO8601_STRING", "2023-12-23T18:56:54.940265Z"),
    ] {
        assert_eq!(client.get(&format!("queries/j?{options}")).1["rows"][0]["f"][14]["v"], typical);
    }
}

#[test]
fn the_workload_has_about_200_bytes_a_row() {
    let page = bigquery_workload_page(500_000..510_000, 1_000_000, TimestampFormat::Micros);
    assert!((195..=205).contains(&(page.len() / 10_000)), "{}", page.len());
    let page: Value = serde_json::from_slice(&page).unwrap();
    assert_eq!(page["rows"][9999]["f"][0]["v"], "509999");
}

#[test]
fn signing_in_gives_a_token_that_works_until_it_expires() {
    let mut client = running("");
    client.fake.settings.require_token = true;
    let page = "/o/oauth2/v2/auth?client_id=fake-client&response_type=token&state=s\
        &redirect_uri=http://127.0.0.1/app&scope=https://www.googleapis.com/auth/bigquery";
    let visit = |client: &mut Client, page: &str| {
        let response = client.send("GET", page, &Value::Null).unwrap();
        response.headers().get("location").map(|to| to.to_str().unwrap().to_owned())
    };
    for right in ["fake-client", "token", "127.0.0.1", "bigquery"] {
        assert_eq!(visit(&mut client, &page.replace(right, "wrong")), None);
    }
    let back = visit(&mut client, page).unwrap();
    assert!(back.starts_with("http://127.0.0.1/app#state=s&access_token=fake-token-1&"));
    assert_eq!(client.get("jobs/j").0, 401);
    client.authorization = Some("Bearer fake-token-1".into());
    assert_eq!(client.get("jobs/j").0, 200);
    client.now += 3_600_000;
    assert_eq!(client.get("jobs/j").0, 401);
    client.fake.settings.consent = Consent::Deny;
    assert!(visit(&mut client, page).unwrap().ends_with("#state=s&error=access_denied"));
}

#[test]
fn a_tables_rows_are_paged_by_token_and_by_index() {
    let mut client = client();
    let mut page = |query: &str| {
        client.get(&format!("datasets/sales/tables/orders/data?maxResults=2{query}")).1
    };
    let token = page("")["pageToken"].as_str().unwrap().replace('+', "%2B");
    assert_eq!(page(&format!("&pageToken={token}"))["rows"][0]["f"][0]["v"], "2");
    let last = page("&startIndex=1199");
    assert_eq!((&last["rows"][0]["f"][0]["v"], &last["pageToken"]), (&json!("1199"), &Value::Null));
}
