//! Secrets: where they come from, and that they go nowhere else.

use serde_json::json;

use crate::support::*;

/// Prints `secret-1`, then `secret-2`, and so on.
const NEXT_TOKEN: &str = "echo >>calls; echo secret-$(grep -c '' calls)";

fn with_token(engine: &str, token: &str) -> Setup {
    let setup = Setup::new().with(engine, "auth", "token");
    setup.control(engine, "tokens", json!({ "token": token }));
    setup
}

#[test]
fn a_token_comes_from_the_environment_and_is_never_printed() {
    let setup = with_token("bigquery", "secret-1");
    setup.run("bigquery", TWO_ROWS).assert_ends(2, "JOBDECK_BIGQUERY_TOKEN");
    let setup = setup.env("JOBDECK_TOKEN", "secret-wrong");
    let ran = setup.run("bigquery -v", TWO_ROWS);
    ran.assert_ends(1, "refused the sign-in from JOBDECK_TOKEN");
    assert!(!ran.stderr.contains("secret-"));
    let setup = setup.env("JOBDECK_BIGQUERY_TOKEN", "secret-1");
    assert_eq!(setup.run("bigquery", TWO_ROWS).quiet_success(), TWO_ROWS_CSV);
}

#[test]
fn the_command_is_run_again_on_a_401() {
    for engine in ENGINES {
        let setup = with_token(engine, "secret-2").env("JOBDECK_TOKEN_COMMAND", NEXT_TOKEN);
        assert_eq!(setup.run(engine, TWO_ROWS).quiet_success(), TWO_ROWS_CSV);
        assert_eq!((setup.read("calls").len(), setup.jobs(engine).len()), (2, 1));
    }
}

#[test]
fn a_sign_in_that_expires_in_the_middle_of_a_result_is_renewed() {
    let setup = Setup::new().with("dremio", "auth", "password").with("dremio", "user", "analyst");
    let setup =
        setup.env("JOBDECK_DREMIO_PASSWORD_COMMAND", "echo >>calls; echo secret; echo a note");
    setup.control("dremio", "settings", json!({ "require_token": true }));
    setup.fault("dremio", json!({ "effect": "expire_tokens", "on": "GET /results", "skip": 2 }));
    assert_eq!(
        setup.run("dremio", "SELECT n -- fake: rows=5000").quiet_success().lines().count(),
        5001
    );
    assert_eq!(setup.read("calls").len(), 2);
}

#[test]
fn a_command_that_does_not_help_is_given_up() {
    for (command, words) in [
        (NEXT_TOKEN, "refused the sign-in"),
        ("echo secret-1; exit 3", "failed (exit status: 3)"),
        ("true", "printed nothing"),
        ("echo secret- with spaces", "not a token"),
    ] {
        let ran = with_token("trino", "another")
            .env("JOBDECK_TOKEN_COMMAND", command)
            .run("trino", TWO_ROWS);
        ran.assert_ends(1, words);
        assert!(!ran.stderr.contains("secret-"), "{ran:?}");
    }
}

#[test]
fn a_secret_is_not_guessed_to_be_for_two_servers() {
    let setup =
        with_token("bigquery", "a").with("trino", "auth", "token").env("JOBDECK_TOKEN", "a");
    setup.write("a.sql", TWO_ROWS);
    setup.jobdeck("compare a.sql a.sql -c bigquery -c trino", &[]).assert_ends(2, "two servers");
    let setup = setup.with("trino", "name", "BigQuery").env("JOBDECK_BIGQUERY_TOKEN", "a");
    setup.run("BigQuery", TWO_ROWS).assert_ends(2, "Rename one");
}
