//! Connections, sign-in, and where tokens may go.

use jobdeck_core::connection::{Auth, Connection, Credential, Secret};

use super::*;

fn own(auth: Auth) -> Connection {
    Connection { name: "Mine".into(), auth, ..Dremio.connection() }
}

fn password(password: &str) -> Credential {
    Credential::Password { user: "analyst".into(), password: Secret::new(password) }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_broken_config_entry_is_named_and_costs_no_other() {
    for (entry, expected) in [
        (
            r#"{"name": "A", "engine": "oracle"}"#,
            r#"entry 1: Connection "A": "engine" must be one of"#,
        ),
        (r#"{"name": "A", "engine": "bigquery"}"#, r#""project" is missing"#),
        (
            r#"{"name": "A", "engine": "bigquery", "project": "p", "auth": "google"}"#,
            r#""client_id" is missing"#,
        ),
        (
            r#"{"name": "A", "engine": "bigquery", "project": "p", "max_gib_billed": 0}"#,
            "must be a number above 0",
        ),
        (
            r#"{"name": "A", "engine": "bigquery", "project": "p", "max_gb": 1}"#,
            r#""max_gb" is not a setting"#,
        ),
        (
            r#"{"name": "A", "engine": "trino", "url": "/t", "read_only": true}"#,
            r#""read_only" is not a setting of Trino"#,
        ),
        (r#"{"name": "A", "engine": "trino", "url": true}"#, r#""url" must be text"#),
        (r#"{"name": "A", "engine": "dremio"}"#, r#""url" is missing"#),
        (r#"{"name": "A", "engine": "dremio", "url": "/d", "auth": "basic"}"#, r#""auth" must be"#),
        (
            r#"{"name": "A", "engine": "dremio", "url": "lake.example.com"}"#,
            "must start with https://",
        ),
        (
            r#"{"name": "A", "engine": "dremio", "url": "https://me:pw@lake.test"}"#,
            "no user name, password",
        ),
        (
            r#"{"name": "A", "engine": "dremio", "url": "https://app.dremio.cloud"}"#,
            "https://api.dremio.cloud",
        ),
        (r#"{"engine": "dremio", "url": "/d"}"#, r#"needs a "name""#),
        ("7", "not an object"),
    ] {
        let world = World::new();
        let good = r#"{"name": "B", "engine": "Dremio", "url": "lake/"}"#;
        world.network.config.replace(format!("\u{feff}{{\"connections\": [{entry}, {good}]}}"));
        let Workspace { problems, connections, .. } =
            Page::new(&world, |host| host).open(Vec::new());
        assert!(
            problems.len() == 1 && problems[0].to_string().contains(expected),
            "{entry}: {problems:?}"
        );
        assert_eq!(
            connections.iter().map(|info| info.server.as_deref()).collect::<Vec<_>>(),
            [Some("https://site.test/app/lake")]
        );
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_setting_of_the_users_own_is_named_as_the_form_labels_it() {
    let page = World::new().page();
    let named = |connection| Connection { name: "Mine".into(), ..connection };
    for (connection, expected) in [
        (BigQuery.connection().with("max_gib_billed", "0"), r#""Cap per query (GiB)" must be"#),
        (BigQuery.connection().with("labels", "Team"), r#""Labels" must be"#),
        (Connection::new("", "dremio"), r#""URL" is missing"#),
        (own(Auth::Password).with("project", "p1"), r#""Sign-in" cannot be password"#),
    ] {
        let error = page.call(AddConnection { connection: named(connection) }).unwrap_err();
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_config_of_another_shape_is_not_taken_for_an_empty_one() {
    for (config, expected) in
        [(r#"{"Connections": []}"#, r#"has "Connections""#), ("[]", "expected an object with")]
    {
        let world = World::new();
        world.network.config.replace(config.into());
        let problems = Page::new(&world, |host| host).open(Vec::new()).problems;
        assert!(problems[0].to_string().contains(expected), "{problems:?}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_token_never_follows_its_connection_to_another_server() {
    let world = World::new();
    let page = world.page();
    let mine = page.add_connection(own(Auth::Token));
    world.fake(Dremio).add_token("tok-private", u64::MAX);
    let credential = Credential::Token(Secret::new("tok-private"));
    let session = page.call(SignIn { connection: mine.id.clone(), credential }).unwrap();
    let moved = mine.clone().with("url", &BigQuery.url());
    assert_eq!(
        page.call(TestConnection { connection: moved.clone(), credential: None }),
        Err(Error::Invalid("Enter a token to test these settings.".into()))
    );
    page.call(SaveConnection { connection: moved }).unwrap();

    let reloaded = Page::new(&world, |host| host);
    reloaded.open(vec![(mine.id.clone(), session)]);
    for page in [page, reloaded] {
        let job = page
            .call(Run { connection: mine.id.clone(), spec: JobSpec::query("SELECT 1") })
            .unwrap()
            .key;
        page.until(&job, |record| record.blocked_by == Some(Error::SignInNeeded));
    }
    assert_eq!(world.fake(BigQuery).log().len(), 0);
}

#[wasm_bindgen_test(unsupported = test)]
fn secrets_are_in_no_record_event_error_address_or_export() {
    let world = World::new();
    world.fake(Dremio).settings.password = "pw-private".into();
    world.network.config.replace(config("token"));
    let page = world.page();
    let mine = page.add_connection(own(Auth::Password));
    let sign_in = SignIn { connection: mine.id.clone(), credential: password("pw-private") };
    let session = page.call(sign_in.clone()).unwrap();
    page.ended(
        &page
            .call(Run { connection: mine.id.clone(), spec: JobSpec::query("SELECT 1") })
            .unwrap()
            .key,
    );
    page.sign_in(BigQuery, "tok-private");
    page.ended(&page.run(BigQuery, "SELECT 1"));
    let invalid = page.call(SignIn {
        connection: BigQuery.name(),
        credential: Credential::Token(Secret::new("tok-private\r\nX: y")),
    });

    let export = page.export_workspace(Vec::new());
    let addresses: Vec<_> = Server::ALL
        .iter()
        .flat_map(|server| world.calls(*server, "GET"))
        .map(|call| call.path + &call.query)
        .collect();
    let (stored, events) = (world.site.collections.borrow(), &page.inbox.borrow().events);
    let all = format!(
        "{stored:?}{events:?}{sign_in:?}{session:?}{:?}{addresses:?}{export}",
        invalid.unwrap_err(),
    );
    let header = world.calls(Dremio, "POST /sql")[0].authorization.clone().unwrap();
    for secret in ["pw-private", "tok-private", header.strip_prefix("_dremio").unwrap()] {
        assert!(!all.contains(secret), "{secret} leaked");
    }
}
