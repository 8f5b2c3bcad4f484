//! The fake Trino and a real one pass the same cases. `./dev test-engines` adds the real one.

mod cases;
mod client;

use serde_json::Value;

use self::client::{Client, Statement};

macro_rules! on_both {
    ($($case:ident),* $(,)?) => {
        mod fake {$(
            #[test]
            fn $case() {
                crate::cases::$case(&mut crate::Client::fake());
            }
        )*}

        mod real {$(
            #[test]
            #[ignore = "./dev test-engines starts Trino"]
            fn $case() {
                crate::cases::$case(&mut crate::Client::real());
            }
        )*}
    };
}

on_both! {
    a_post_needs_a_user_and_a_statement,
    a_query_starts_only_when_it_is_polled,
    rows_come_in_pages_and_never_in_the_last_reply,
    an_empty_result_has_columns_and_no_data,
    a_link_can_be_fetched_again_until_the_next_is,
    a_link_that_was_never_given_is_not_found,
    a_bad_statement_fails_with_status_200,
    a_query_can_fail_after_its_first_rows,
    a_running_query_is_canceled_by_its_link_or_its_id,
    an_unstarted_query_is_canceled_only_by_its_link,
    a_cancel_throws_away_unread_rows,
    a_cancel_after_the_end_changes_nothing,
    a_write_tells_its_type_and_count,
    a_write_that_has_committed_can_still_end_as_canceled,
    queries_that_nobody_polls_are_given_up,
}

#[test]
#[ignore = "./dev test-engines starts Trino"]
fn the_fake_writes_types_and_values_as_the_real_one_does() {
    let table = |mut client: Client| {
        let replies = client.run(Statement::Types);
        (replies.last().unwrap()["columns"].clone(), client::rows(&replies))
    };
    assert_eq!(table(Client::fake()), table(Client::real()));
}

/// A real server cannot be made to do these at will.
mod fake_only {
    use jobdeck_fakes::{Effect, Fault};

    use super::*;

    #[test]
    fn a_poll_that_goes_wrong_can_be_repeated_and_loses_no_row() {
        let refusals = [429, 502, 503].map(|status| Effect::status(status, ""));
        let others = [Effect::Html(502), Effect::StatusAfter(503), Effect::HtmlAfter(504)];
        for effect in refusals.into_iter().chain(others) {
            let mut client = Client::fake();
            let posted = client.post(Statement::Count(100_000));
            let first = client.poll_until(posted, |reply| reply["data"].is_array());
            client.server().add_fault(Fault::new(effect));
            assert!(client.get(&first["nextUri"]).0 >= 429);
            // A repeat is the same page, whatever would have cut a new one short.
            client.server().add_fault(Fault::new(Effect::ShortPage(1)));
            let numbers = client::rows(&client.drain(first)).into_iter().map(|row| row[0].clone());
            assert!(numbers.eq((0..100_000).map(Value::from)));
        }
    }

    #[test]
    fn an_expired_token_stops_polls_only_behind_a_proxy() {
        for (auth_proxy, status) in [(false, 200), (true, 401)] {
            let mut client = Client::fake();
            let posted = client.post(Statement::Count(1));
            client.server().settings.auth_proxy = auth_proxy;
            client.server().add_token("another", u64::MAX);
            assert_eq!(client.get(&posted["nextUri"]).0, status);
            assert_eq!(client.call("POST", "/v1/statement", Some("test"), "SELECT 1").0, 401);
        }
    }
}
