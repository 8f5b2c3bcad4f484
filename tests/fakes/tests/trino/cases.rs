//! What Trino does. How many replies a query takes is up to the server, so no case counts them.

use serde_json::{Value, json};

use crate::client::{Client, Statement::*, ok, rows};

fn has_rows(reply: &Value) -> bool {
    reply["data"].is_array()
}

/// The query has left the queue, and none of its output has been asked for.
fn is_dispatched(reply: &Value) -> bool {
    reply["nextUri"].as_str().unwrap().contains("/executing/")
}

/// Reads on from `reply`, and expects no more rows but a failure of this name.
#[track_caller]
fn assert_fails_with(client: &mut Client, reply: Value, name: &str) -> Value {
    let mut replies = client.drain(reply);
    assert_eq!(rows(&replies[1..]).len(), 0);
    let last = replies.pop().unwrap();
    assert_eq!(last["stats"]["state"], "FAILED");
    assert_eq!(last["error"]["errorName"], name);
    last
}

pub fn a_post_needs_a_user_and_a_statement(client: &mut Client) {
    let (status, text) = client.call("POST", "/v1/statement", None, "SELECT 1");
    assert_eq!(status, 401);
    assert!(text.as_str().unwrap().ends_with("X-Trino-User must be sent"), "{text}");
    let empty = client.call("POST", "/v1/statement", Some("test"), "");
    assert_eq!(empty, (400, "SQL statement is empty".into()));
}

pub fn a_query_starts_only_when_it_is_polled(client: &mut Client) {
    let table = client.new_table("unpolled");
    let posted = client.post(Insert(&table));
    assert_eq!(posted["stats"]["state"], "QUEUED");
    assert_eq!(posted["stats"]["queued"], true);
    assert_eq!([posted.get("columns"), posted.get("updateType")], [None, None]);

    // The same statement, posted later, overtakes it.
    client.run(Insert(&table));
    assert_eq!(client.by_id("GET", &posted).0, 410);
    assert_eq!(client.commits(&table), 1);
    client.drain(posted);
    assert_eq!(client.commits(&table), 2);
}

pub fn rows_come_in_pages_and_never_in_the_last_reply(client: &mut Client) {
    let replies = client.run(Count(100_000));
    assert!(rows(&replies).iter().map(|row| row[0].as_u64().unwrap()).eq(0..100_000));
    let pages: Vec<_> = replies.iter().filter(|reply| has_rows(reply)).collect();
    assert!(pages.len() > 1);
    for page in pages {
        assert_eq!(page["columns"][0]["typeSignature"]["rawType"], "bigint");
        assert_eq!(page["stats"]["queued"], false);
        assert!(page["nextUri"].is_string());
    }
    let last = replies.last().unwrap();
    assert_eq!(last["stats"]["state"], "FINISHED");
    assert_eq!([last.get("error"), last.get("updateType")], [None, None]);
}

pub fn an_empty_result_has_columns_and_no_data(client: &mut Client) {
    let replies = client.run(Count(0));
    assert!(!replies.iter().any(has_rows));
    assert_eq!(replies.last().unwrap()["columns"][0]["name"], "n");
}

pub fn a_link_can_be_fetched_again_until_the_next_is(client: &mut Client) {
    let posted = client.post(Count(50_000));
    let mut link = client.poll_until(posted, is_dispatched)["nextUri"].clone();
    let mut earlier = None;
    while !link.is_null() {
        let reply = ok(client.get(&link));
        assert!(ok(client.get(&link)) == reply);
        if let Some(earlier) = earlier.replace(link) {
            assert_eq!(client.get(&earlier).0, 410);
        }
        link = reply["nextUri"].clone();
    }
}

pub fn a_link_that_was_never_given_is_not_found(client: &mut Client) {
    let posted = client.post(Count(1));
    let dispatched = client.poll_until(posted.clone(), is_dispatched);
    for reply in [&posted, &dispatched] {
        let link = format!("{}9", reply["nextUri"].as_str().unwrap()).into();
        assert_eq!(client.get(&link), (404, "Query not found".into()));
        assert_eq!(client.delete(&link), 404);
    }
    assert_eq!(rows(&client.drain(dispatched)).len(), 1);
}

pub fn a_bad_statement_fails_with_status_200(client: &mut Client) {
    let posted = client.post(UnknownColumn);
    let last = assert_fails_with(client, posted, "COLUMN_NOT_FOUND");
    assert_eq!(last["error"]["errorLocation"], json!({ "lineNumber": 1, "columnNumber": 8 }));
    let posted = client.post(TrailingSemicolon);
    assert_fails_with(client, posted, "SYNTAX_ERROR");
}

pub fn a_query_can_fail_after_its_first_rows(client: &mut Client) {
    let posted = client.post(FailsAfterRows);
    let first = client.poll_until(posted, has_rows);
    let last = client.poll_until(first, |reply| reply["nextUri"].is_null());
    assert_eq!(last["stats"]["state"], "FAILED");
    assert_eq!(last["error"]["errorName"], "GENERIC_USER_ERROR");
}

pub fn a_running_query_is_canceled_by_its_link_or_its_id(client: &mut Client) {
    for by_link in [true, false] {
        let posted = client.post(Endless);
        let running = client.poll_until(posted, |reply| reply["stats"]["state"] == "RUNNING");
        let status = match by_link {
            true => client.delete(&running["nextUri"]),
            false => client.by_id("DELETE", &running).0,
        };
        assert_eq!(status, 204);
        assert_eq!(client.await_state(&running, "FAILED")["errorCode"]["name"], "USER_CANCELED");
        assert_fails_with(client, running, "USER_CANCELED");
    }
}

pub fn an_unstarted_query_is_canceled_only_by_its_link(client: &mut Client) {
    let posted = client.post(Count(1));
    assert_eq!(client.by_id("DELETE", &posted).0, 204);
    assert_eq!(rows(&client.drain(posted)).len(), 1);

    let posted = client.post(Endless);
    assert_eq!(client.delete(&posted["nextUri"]), 204);
    assert_eq!(client.by_id("GET", &posted).0, 410);
    assert_fails_with(client, posted, "USER_CANCELED");
}

pub fn a_cancel_throws_away_unread_rows(client: &mut Client) {
    let posted = client.post(Count(100_000));
    let first = client.poll_until(posted, has_rows);
    assert_eq!(client.delete(&first["nextUri"]), 204);
    assert_fails_with(client, first, "USER_CANCELED");
}

pub fn a_cancel_after_the_end_changes_nothing(client: &mut Client) {
    let mut replies = client.run(Count(1));
    let last = replies.pop().unwrap();
    let link = &replies.last().unwrap()["nextUri"];
    assert_eq!(client.delete(link), 204);
    assert_eq!(ok(client.get(link)), last);
    assert_eq!(ok(client.by_id("GET", &last))["state"], "FINISHED");
}

pub fn a_write_tells_its_type_and_count(client: &mut Client) {
    let table = client.new_table("counted");
    let replies = client.run(Insert(&table));
    assert_eq!(rows(&replies), [json!([1])]);
    let last = replies.last().unwrap();
    assert_eq!(last["updateType"], "INSERT");
    assert_eq!(last["updateCount"], 1);
    assert_eq!(last["columns"][0]["name"], "rows");
    assert!(!has_rows(last));

    let last = client.run(Create(&format!("{table}_2"))).pop().unwrap();
    assert_eq!(last["updateType"], "CREATE TABLE");
    assert_eq!(last["columns"], json!([]));
    assert_eq!(last.get("updateCount"), None);
}

pub fn a_write_that_has_committed_can_still_end_as_canceled(client: &mut Client) {
    let table = client.new_table("canceled");
    let posted = client.post(Insert(&table));
    let dispatched = client.poll_until(posted, is_dispatched);
    client.await_commit(&table);
    assert_eq!(client.delete(&dispatched["nextUri"]), 204);
    assert_fails_with(client, dispatched, "USER_CANCELED");
    assert_eq!(client.commits(&table), 1);
}

/// All in one case, since on a real server it takes five minutes.
pub fn queries_that_nobody_polls_are_given_up(client: &mut Client) {
    let table = client.new_table("abandoned");
    let posted = client.post(Count(150_000));
    let kept = client.poll_until(posted, has_rows);
    let unstarted = client.post(Insert(&table));
    let posted = client.post(Count(100_000));
    let read = client.poll_until(posted, has_rows);
    let posted = client.post(Insert(&table));
    let write = client.poll_until(posted, is_dispatched);

    // Heartbeats keep the oldest query, and take none of its rows.
    client.until(|client| {
        assert_eq!(client.head(&kept["nextUri"]), 200);
        (client.by_id("GET", &write).1["state"] == "FAILED").then_some(())
    });
    assert_eq!(rows(&client.drain(kept)).len(), 150_000);

    for reply in [read, write] {
        let info = client.await_state(&reply, "FAILED");
        assert_eq!(info["errorCode"]["name"], "ABANDONED_QUERY");
        assert_fails_with(client, reply, "ABANDONED_QUERY");
    }
    assert_eq!(client.get(&unstarted["nextUri"]).0, 404);
    // The write that had started has failed, and has committed all the same.
    assert_eq!(client.commits(&table), 1);
}
