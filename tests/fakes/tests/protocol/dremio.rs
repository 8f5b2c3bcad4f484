use jobdeck_fakes::{Effect, Fake, Fault, dremio_workload_page};
use serde_json::{Value, json};

use crate::Client;

fn client() -> Client {
    Client::new(Fake::dremio(), "/api/v3/")
}

/// Gives the path of the new job.
fn submit(client: &mut Client, sql: &str) -> String {
    format!("job/{}", client.post("sql", json!({ "sql": sql })).1["id"].as_str().unwrap())
}

#[test]
fn careless_calls_are_refused() {
    let mut client = client();
    assert_eq!(client.post("sql", json!({ "sql": "SELECT 1", "limit": 5 })).0, 400);
    let job = submit(&mut client, "SELECT 1 -- fake: rows=501");
    assert_eq!(client.get(&format!("{job}/results")).0, 400);
    client.now += 1000;
    assert_eq!(client.get(&format!("{job}/results?limit=501")).0, 400);
    assert_eq!(client.get(&format!("{job}/results")).1["rows"].as_array().unwrap().len(), 100);
    assert_eq!(client.post(&format!("{job}/cancel"), Value::Null).0, 404);
    client.now += 24 * 3_600_000;
    assert_eq!(client.get(&format!("{job}/results")).0, 400);
}

#[test]
fn states_advance_and_a_restart_sets_them_back() {
    let mut client = client();
    let job = submit(&mut client, "SELECT 1 -- fake: queue_ms=700 run_ms=900 restart_ms=1200");
    let states = [0; 8].map(|_| {
        let state = client.get(&job).1["jobState"].as_str().unwrap().to_owned();
        client.now += 400;
        state
    });
    let expected = "PENDING ENGINE_START RUNNING PENDING ENGINE_START RUNNING RUNNING COMPLETED";
    assert_eq!(states.join(" "), expected);
}

#[test]
fn the_two_models_name_reflections_differently() {
    let mut client = client();
    let job = submit(&mut client, "SELECT 1 -- fake: reflections");
    client.now += 1000;
    for (first_model, name) in [(false, "reflectionRelationships"), (true, "relationships")] {
        client.fake.settings.first_model = first_model;
        assert_eq!(client.get(&job).1["acceleration"][name][0]["reflectionId"], "r-chosen");
    }
    assert_eq!(client.get("reflection/r-chosen").1["name"], "Orders by day");
    assert_eq!(client.get("catalog/dremio%3A%2FSales%2F%22orders%22").1["path"][1], "orders");
}

#[test]
fn a_write_counts_the_rows_written_and_returns_one() {
    let mut client = client();
    let job = submit(&mut client, "INSERT INTO t SELECT 1 -- fake: affected=1e6");
    client.now += 1000;
    let page = client.get(&format!("{job}/results")).1;
    assert_eq!(page["rowCount"], 1_000_000);
    assert_eq!(page["rows"].as_array().unwrap().len(), 1);
    assert_eq!(client.get(&format!("{job}/results?offset=500")).1["rows"], json!([]));
}

#[test]
fn pages_are_json_in_the_wire_format() {
    let mut client = client();
    let job = submit(&mut client, "SELECT 1 -- fake: data=types");
    client.now += 1000;
    let page = client.get(&format!("{job}/results")).1;
    assert_eq!(page["rows"][0]["bigint"], 9_007_199_254_740_993_i64);
    assert_eq!(page["rows"][4].get("map"), Some(&Value::Null));
    let page: Value = serde_json::from_slice(&dremio_workload_page(7..8, 10)).unwrap();
    assert_eq!(page["rows"][0]["id"], 7);
    assert_eq!(
        page["rows"][0]["created_at"].as_str().unwrap().len(),
        "2024-01-02 03:04:05.000".len()
    );
}

#[test]
fn the_listing_filters_and_a_summary_has_the_error_position() {
    let mut client = client();
    submit(&mut client, "SELECT 1");
    let job = submit(&mut client, "SELECT x -- fake: fail=invalidQuery line=1 column=8");
    client.now += 1000;
    let list = client.get("/apiv2/jobs-listing/v1.0?filter=qt==REST;jst==FAILED").1;
    assert_eq!(format!("job/{}", list["jobs"][0]["id"].as_str().unwrap()), job);
    let summary = client.get(&format!("/apiv2/{job}/summary")).1;
    assert_eq!(summary["failureInfo"]["errors"][0]["range"]["startColumn"], 8);
}

#[test]
fn a_stale_token_gets_an_empty_401() {
    let mut client = client();
    assert_eq!(
        client.post("/apiv2/login", json!({ "userName": "analyst", "password": "" })).0,
        401
    );
    let login = client.post("/apiv2/login", json!({ "userName": "analyst", "password": "secret" }));
    client.authorization = Some(format!("_dremio{}", login.1["token"].as_str().unwrap()));
    client.fake.add_fault(Fault::new(Effect::ExpireTokens).skip(1));
    assert_eq!(client.get("catalog").0, 200);
    assert_eq!(client.get("catalog"), (401, Value::Null));
}

#[test]
fn cloud_allows_a_hundred_status_calls_a_minute() {
    let mut client = Client::new(Fake::dremio_cloud(), "/v0/projects/p/");
    let job = submit(&mut client, "SELECT 1");
    for _ in 0..100 {
        assert_eq!(client.get(&job).0, 200);
        client.now += 500;
    }
    let refusal = client.send("GET", &job, &Value::Null).unwrap();
    assert_eq!(refusal.status(), 429);
    assert_eq!(refusal.headers()["retry-after"], "10");
    client.now += 10_000;
    assert_eq!(client.get(&job).0, 200);
}
