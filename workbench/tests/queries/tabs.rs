//! A tab, its header and its toolbar never disagree unseen.

use jobdeck_core::{
    connection::Connection,
    job::SessionState,
    sql::{
        Dialect, Parameter,
        ParameterType::{self, *},
    },
};
use jobdeck_workbench::editor::{
    ParameterInput, RunRequest, default_connection, file_stem, parameter_uses, suggest_title,
};
use serde_json::json;

use super::*;

const TEXT: &str = "-- connection: Prod\n-- context: acme.sales\n-- param since: date = 2026-01-01\n\
                    -- param zip: text\nSELECT @since, @zip";

fn connections() -> Vec<ConnectionInfo> {
    let world = World::new();
    let entry = |name: &str| json!({"name": name, "engine": "trino", "url": "/trino"});
    let (mut prod, mut dev) = (entry("Prod"), entry("Dev"));
    prod["id"] = json!("Old");
    dev["context"] = json!("dev.\"my space\"");
    dev["default"] = json!(true);
    world.network.config.replace(json!({"connections": [prod, dev]}).to_string());
    Page::new(&world, |host| host).open(Vec::new()).connections
}

fn opened(text: &str, all: &[ConnectionInfo]) -> EditorTab {
    let id = QueryId { source: Mine, key: "1".into() };
    let query = SavedQuery { id, path: "a/Revenue".into(), text: text.into(), cached_at: None };
    EditorTab::for_saved(&query, EditorTab::on(default_connection(all).unwrap()), all)
}

fn change(
    tab: &mut EditorTab,
    all: &[ConnectionInfo],
    name: &str,
    edit: impl FnOnce(ParameterInput) -> ParameterInput,
) {
    let used =
        parameter_uses(&tab.sql, Dialect::Trino).into_iter().find(|it| it.name == name).unwrap();
    let input = edit(ParameterInput::find(&used, &tab.parameters, &tab.input_states));
    tab.change_settings(all, |tab| input.store(&mut tab.parameters, &mut tab.input_states));
}

fn request(tab: &EditorTab) -> RunRequest {
    let tab = EditorTab { state: tab.state_at_top(&connections()), ..tab.clone() };
    RunRequest::of_tab(&tab, 0..tab.sql.len(), Dialect::Trino)
}

#[wasm_bindgen_test(unsupported = test)]
fn a_header_never_falls_back_to_another_connection() {
    let all = connections();
    let tab = opened(TEXT, &all);
    assert_eq!((&*tab.title, &*tab.connection), ("Revenue", "Old"));
    assert_eq!(tab.state, SessionState::in_context(["acme".into(), "sales".into()]));
    assert_eq!(request(&tab).missing_parameter(Dialect::Trino), Some("zip"));
    assert_eq!(opened("-- connection: Old\nSELECT 1", &all).check_header_connection(&all), Ok(()));
    assert_eq!(opened("SELECT 1", &all).state.context, ["dev", "my space"]);
    assert_eq!(opened("-- connection: Gone\nSELECT 1", &all).connection, "Gone");

    let misspelled = opened("-- conection: Prod\nSELECT 1", &all);
    assert!(misspelled.check_header().is_err() && misspelled.connection == "Old");

    let mut edited = tab;
    edited.set_text(TEXT.replace("Prod", "De"), &all);
    assert!(
        edited
            .check_header_connection(&all)
            .unwrap_err()
            .to_string()
            .contains("no connection named “De”")
    );
    edited.set_text(TEXT.replace("Prod", "Dev"), &all);
    assert_eq!((&*edited.connection, &edited.state.context[0][..]), ("Dev", "acme"));
}

#[wasm_bindgen_test(unsupported = test)]
fn only_what_the_user_changes_of_the_query_makes_it_differ() {
    let all = connections();
    let mut tab = opened(TEXT, &all);
    change(&mut tab, &all, "since", |it| it.with_value("2026-06-01".into()));
    change(&mut tab, &all, "zip", |it| it.with_value("12345".into()));
    // As a `USE` in its last run would.
    tab.state.context = vec!["other".into()];
    assert!(!tab.differs_from_saved());
    let spec = request(&tab).spec;
    assert_eq!(spec.state.context, ["acme", "sales"]);
    assert_eq!(
        spec.parameters,
        [Parameter::new("since", Date, "2026-06-01"), Parameter::new("zip", Text, "12345")]
    );

    let mut tab = opened(TEXT, &all);
    tab.state.context = vec!["other".into()];
    tab.choose_connection(&all[1].connection, &all);
    assert!(
        tab.sql.starts_with("-- connection: Dev\n-- context: dev.\"my space\"\n-- param since")
    );
    tab.choose_connection(&all[0].connection, &all);
    assert!(!tab.differs_from_saved());
    change(&mut tab, &all, "since", |it| it.with_type(Timestamp, false));
    assert_eq!(tab.sql, TEXT.replace("date", "timestamp"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_plain_tab_has_no_header_until_it_is_saved_and_then_opens_the_same() {
    let all = connections();
    let sql = "-- Big orders\nSELECT 1 WHERE id IN (@ids) AND a > @a".into();
    let mut tab = EditorTab { sql, ..EditorTab::on(&all[1].connection) };
    tab.state.time_zone = Some("Asia/Tokyo".into());
    change(&mut tab, &all, "ids", |it| it.with_value("1, 2".into()));
    change(&mut tab, &all, "a", |it| it.with_value("10.495".into()));
    let text = tab.text_to_save(&all, Dialect::Trino, true);
    let header = "-- connection: Dev\n-- context: dev.\"my space\"\n-- time_zone: Asia/Tokyo\n\
                  -- param ids: list of integer = 1, 2\n-- param a: decimal = 10.495\n";
    assert_eq!(text, format!("{header}{}", tab.sql));
    let reopened = opened(&text, &all);
    assert_eq!((&reopened.state, &reopened.parameters), (&tab.state, &tab.parameters));

    tab.set_text("-- Context: finance\n-- Connection: ask IT\nSELECT @a".into(), &all);
    change(&mut tab, &all, "a", |it| it.with_value(String::new()));
    assert_eq!((tab.check_header(), &*tab.connection), (Ok(()), "Dev"));
    let saved = tab.text_to_save(&all, Dialect::Trino, true);
    assert!(
        saved.ends_with("Tokyo\n--- Context: finance\n--- Connection: ask IT\nSELECT @a"),
        "{saved}"
    );

    tab.set_text(TEXT.into(), &all);
    assert_eq!((&*tab.connection, &*tab.state.context[0], tab.has_header), ("Old", "acme", true));
}

#[wasm_bindgen_test(unsupported = test)]
fn replacing_the_whole_text_loses_neither_the_connection_nor_a_value() {
    let all = connections();
    let mut tab = opened(TEXT, &all);
    change(&mut tab, &all, "since", |it| it.with_value("2026-06-01".into()));
    tab.set_text("SELECT 2".into(), &all);
    assert_eq!(
        tab.text_to_save(&all, Dialect::Trino, false),
        "-- connection: Prod\n-- context: acme.sales\nSELECT 2"
    );
    tab.set_text(TEXT.into(), &all);
    assert_eq!(tab.parameters, [Parameter::new("since", Date, "2026-06-01")]);
    assert_eq!(tab.text_to_save(&all, Dialect::Trino, false), TEXT);
    assert_eq!(tab.text_to_save(&all, Dialect::Trino, true), TEXT.replace("01-01", "06-01"));

    let mut tab = opened("-- connection: Dev\nSELECT 1; USE other", &all);
    tab.state.context = vec!["other".into()];
    assert_eq!(request(&tab).spec.state.context, ["dev", "my space"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_default_counts_however_it_is_typed_or_comes() {
    let all = connections();
    let since = |value| [Parameter::new("since", Date, value)];
    let mut tab = opened(TEXT, &all);
    for typed in ["2026-01-", "2026-01-09"] {
        tab.set_text(TEXT.replace("2026-01-01", typed), &all);
    }
    assert_eq!(tab.parameters, since("2026-01-09"));
    tab.set_text(TEXT.replace(" = 2026-01-01", ""), &all);
    assert_eq!(tab.parameters, since("2026-01-09"));

    let mut linked = EditorTab { sql: TEXT.into(), ..EditorTab::default() };
    linked.adopt_header(&all);
    change(&mut linked, &all, "zip", |it| it.with_value("12345".into()));
    assert_eq!(
        linked.parameters,
        [since("2026-01-01")[0].clone(), Parameter::new("zip", Text, "12345")]
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn a_file_gets_no_state_from_a_use_or_from_another_tab() {
    let all = connections();
    let mut tab = opened("-- context: a\nUSE b", &all);
    tab.state.context = vec!["b".into()];
    let saved = tab.text_to_save(&all, Dialect::Trino, false);
    assert_eq!(saved, "-- connection: Dev\n-- context: a\nUSE b");

    tab.state.time_zone = Some("Asia/Tokyo".into());
    let id = QueryId { source: Mine, key: "2".into() };
    let query = SavedQuery { id, path: "q".into(), text: "SELECT 1".into(), cached_at: None };
    assert_eq!(EditorTab::for_saved(&query, tab, &all).state, opened("SELECT 1", &all).state);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_name_that_two_connections_have_had_means_the_last_of_them() {
    let page = World::new().page();
    let renamed = |name: &str| {
        let own =
            page.add_connection(Connection { name: "Lake".into(), ..Server::Dremio.connection() });
        page.call(SaveConnection { connection: Connection { name: name.into(), ..own.clone() } })
            .unwrap();
        own.id
    };
    let [_, last] = ["Archive", "Main"].map(renamed);
    let query = add(&page, Mine, "q", "-- connection: Lake\nSELECT 1").unwrap();
    let connection_of = |page: &Page| {
        let query = open(page, Mine, &query.id.key).unwrap();
        let all = page.open(Vec::new()).connections;
        EditorTab::for_saved(&query, EditorTab::default(), &all).connection
    };
    assert_eq!(connection_of(&page), last);

    let other = World::seeded(2).page();
    other.add_connection(Connection { name: "Lake".into(), ..Server::Trino.connection() });
    other.import_workspace(page.export_workspace(Vec::new())).unwrap();
    assert_eq!(connection_of(&other), last);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_query_follows_its_connection_through_a_rename_and_an_import() {
    let lake = |server: Server| Connection { name: "Lake".into(), ..server.connection() };
    let page = World::new().page();
    let own = page.add_connection(lake(Server::Dremio));
    let query = add(&page, Mine, "q", "-- connection: Lake\nSELECT 1").unwrap();
    let file = page.export_workspace(Vec::new());
    page.call(SaveConnection { connection: Connection { name: "Live".into(), ..own.clone() } })
        .unwrap();
    let connection_of = |page: &Page| {
        let query = open(page, Mine, &query.id.key).unwrap();
        EditorTab::for_saved(&query, EditorTab::default(), &page.open(Vec::new()).connections)
            .connection
    };
    assert_eq!(connection_of(&page), own.id);

    let other = World::seeded(2).page();
    other.add_connection(lake(Server::Trino));
    other.import_workspace(file).unwrap();
    assert_eq!(connection_of(&other), own.id);
}

#[wasm_bindgen_test(unsupported = test)]
fn the_type_follows_the_value_until_it_is_chosen_and_null_keeps_the_value() {
    let proposed = |sql: &str, value: &str| -> ParameterType {
        let mut tab = EditorTab { sql: sql.into(), ..EditorTab::default() };
        change(&mut tab, &[], "a", |it| it.with_value(value.into()));
        tab.parameters[0].kind
    };
    for (kind, values) in [
        (Integer, &["0", "-42", " 7"][..]),
        (Decimal, &["10.495", ".5", "-.5", "0.5", "12345678901234567890"]),
        (Float, &["1.5e3"]),
        (Boolean, &["TRUE"]),
        (Date, &["2026-12-31"]),
        (DateTime, &["2026-12-31 23:59"]),
        (Text, &["", "007", "-01", "+4420", "1E5", "1.2.3", "1,5", "NaN", "2026-02-30", ".", "-"]),
    ] {
        for value in values {
            assert_eq!(proposed("@a", value), kind, "{value}");
        }
    }
    assert_eq!(
        ["1, 2", "1, 2.5", "1, 02"].map(|it| proposed("IN (@a)", it)),
        [Integer, Decimal, Text]
    );

    let mut tab = EditorTab { sql: "@a".into(), ..EditorTab::default() };
    change(&mut tab, &[], "a", |it| it.with_value("1, 2".into()));
    let in_list = &parameter_uses("IN (@a)", Dialect::Trino)[0];
    change(&mut tab, &[], "a", |it| it.following(in_list).unwrap());
    assert_eq!(tab.parameters, [Parameter::list("a", Integer, ["1", "2"])]);
    change(&mut tab, &[], "a", |it| {
        it.with_value("1".into()).with_type(Text, false).with_value("".into())
    });
    change(&mut tab, &[], "a", |it| it.with_value("12".into()).with_null_toggled());
    assert_eq!(tab.parameters[0].value, None);
    change(&mut tab, &[], "a", ParameterInput::with_null_toggled);
    assert_eq!(tab.parameters, [Parameter::new("a", Text, "12")]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_tab_is_named_after_its_comment_or_its_table() {
    for (sql, title) in [
        ("-- connection: Prod\n-- Revenue by day.\nSELECT 1 FROM t", Some("Revenue by day")),
        ("-- SELECT * FROM old\nSELECT extract(year FROM day) FROM shop.orders", Some("orders")),
        ("WITH a AS (SELECT 1), b AS (SELECT * FROM `p.d.events`) SELECT * FROM b", Some("events")),
        ("WITH a AS (SELECT 1) SELECT * FROM a", None),
        ("SELECT a IS DISTINCT FROM b FROM my-project.d.t", Some("t")),
        ("INSERT INTO log(a) SELECT 1", Some("log")),
        ("DROP TABLE IF EXISTS t", Some("t")),
        ("SELECT * FROM range(5)", None),
        ("SELECT 1 FROM", None),
    ] {
        assert_eq!(suggest_title(sql, Dialect::GoogleSql).as_deref(), title, "{sql}");
    }
    assert_eq!(["../a/b: c?", "UP.SQL", "*"].map(file_stem), ["a b c", "UP", "query"]);
}
