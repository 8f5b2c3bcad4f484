//! The JSON Schema of `config.json` agrees with the parser.

use jobdeck_core::engine::engines;
use serde_json::{Map, Value, json};

use super::*;

const SCHEMA: &str = include_str!("../../../web/config.schema.json");

fn validator() -> impl Fn(&Value) -> bool {
    let (mut schemas, mut compiler) = (boon::Schemas::new(), boon::Compiler::new());
    compiler
        .add_resource("https://site.test/schema", serde_json::from_str(SCHEMA).unwrap())
        .unwrap();
    let schema = compiler.compile("https://site.test/schema", &mut schemas).unwrap();
    move |config| schemas.validate(config, schema).is_ok()
}

fn problems(config: &Value) -> Vec<Error> {
    let world = World::new();
    world.network.config.replace(config.to_string());
    Page::new(&world, |host| host).open(Vec::new()).problems
}

/// For each key, values that are right for some engine, and values that are right for none.
fn samples() -> Map<String, Value> {
    let text = json!([["x"], [true, [], {}]]);
    let number = json!([[1, 0.5], [0, -1, 1e10, "many"]]);
    let flag = json!([[true, false], ["yes", 1]]);
    let samples = json!({
        "name": text, "id": text, "project": text, "client_id": text, "location": text, "user": text,
        "auth": [["none", "token", "password", "google", "oauth2"], ["oauth"]],
        "url": [["/engine", "engine", "https://host.test:8443/a/"], ["ftp://host.test", "host.test", "/a?b", "https://u:p@host.test"]],
        "authorization_url": [["https://host.test/auth"], [true]],
        "writes": [["allow", "confirm-destructive", "confirm", "refuse"], ["deny", false]],
        "color": [["red", "#0aF091"], ["pink", "#123", "red;x"]],
        "context": [["a", "my-project.sales", "\"My Space\".\"a.b\""], ["a..b", "My Space", ["a"]]],
        "default": flag, "store_results": flag,
        "max_gib_billed": number, "ceiling_gib_billed": number, "usd_per_tib": number, "timeout_seconds": number,
        "drive_scope": [["drive.readonly", "drive"], ["gmail", true]],
        "priority": [["interactive", "batch"], ["high"]],
        "labels": [[{}, {"team": "finance", "größe": ""}], [{"Team": "a"}, {"1a": "a"}, {"a": "b c"}, ["a"], "a=b"]],
        "client_tags": [[[], ["adhoc", "team a"]], [["a,b"], ["é"], "a", {}]],
        "session_properties": [[{"a.b": "x, 'y'", "n": 1, "on": true}], [{"a": []}, {"a=b": "c"}, "a=b"]],
        "read_only": [[], [true, "x"]],
    });
    serde_json::from_value(samples).unwrap()
}

#[test]
fn it_lists_every_setting_of_every_engine() {
    let schema: Value = serde_json::from_str(SCHEMA).unwrap();
    for engine in engines().into_iter().filter(|engine| engine.id != "local") {
        let listed = schema["$defs"][&engine.id]["properties"].as_object().unwrap();
        let mut listed: Vec<_> = listed.keys().filter(|key| *key != "auth").collect();
        let mut settings: Vec<_> = engine.settings.iter().map(|setting| &setting.key).collect();
        listed.sort();
        settings.sort();
        assert_eq!(listed, settings);
        assert!(settings.iter().all(|key| samples().contains_key(*key)));
    }
}

#[test]
fn it_accepts_what_the_parser_accepts() {
    let (is_valid, samples) = (validator(), samples());
    let mut random = fastrand::Rng::with_seed(17);
    let mut accepted = 0;
    for _ in 0..3000 {
        let engine = random.choice(["bigquery", "dremio", "trino"]).unwrap();
        let mut entry = json!({"name": "A", "engine": engine, "url": "/engine", "project": "p"});
        let fields = entry.as_object_mut().unwrap();
        fields.retain(|key, _| random.u8(..10) > 0 && (engine != "trino" || key != "project"));
        for _ in 0..random.usize(..3) {
            let (key, values) = random.choice(&samples).unwrap();
            let values = values[usize::from(random.u8(..4) == 0)].as_array().unwrap();
            fields.extend(random.choice(values).map(|value| (key.clone(), value.clone())));
        }
        let config = json!({"connections": [entry]});
        let problems = problems(&config);
        assert_eq!(is_valid(&config), problems.is_empty(), "{config}: {problems:?}");
        accepted += usize::from(problems.is_empty());
    }
    assert!(accepted > 500, "{accepted}");
    for config in [
        json!({"$schema": "config.schema.json", "queries": "a.json"}),
        json!({"querys": "a"}),
        json!({"queries": 1}),
        json!([]),
    ] {
        assert_eq!(is_valid(&config), problems(&config).is_empty(), "{config}");
    }
}
