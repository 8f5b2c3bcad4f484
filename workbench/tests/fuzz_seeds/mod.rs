//! Runs each fuzz target on its seeds, which keeps the targets compiling and their claims true.

#[path = "../../../tests/fuzz/src/files.rs"]
mod files;
#[path = "../../../tests/fuzz/src/plans.rs"]
mod plans;
#[path = "../../../tests/fuzz/src/replies.rs"]
mod replies;
#[path = "../../../tests/fuzz/src/texts.rs"]
mod texts;
#[path = "../../../tests/fuzz/src/values.rs"]
mod values;

use std::{fs, path::Path};

fn seeds(target: &str) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fuzz/seeds").join(target);
    let files = fs::read_dir(folder).unwrap();
    let seeds: Vec<_> = files.map(|file| fs::read(file.unwrap().path()).unwrap()).collect();
    assert!(!seeds.is_empty(), "{target} has no seeds");
    seeds
}

#[test]
fn the_targets_for_replies_pass_their_seeds() {
    for engine in ["bigquery", "dremio", "trino"] {
        for seed in seeds(engine) {
            replies::query(engine, &seed);
        }
    }
}

#[test]
fn the_targets_for_files_pass_their_seeds() {
    for extension in ["arrow", "csv", "json", "packed"] {
        for seed in seeds(extension) {
            files::import(&format!("a.{extension}"), &seed);
        }
    }
    for seed in seeds("xlsx") {
        files::workbook(&seed);
    }
}

#[test]
fn the_targets_for_texts_pass_their_seeds() {
    let check = |name, target: fn(&str)| {
        for seed in seeds(name) {
            target(str::from_utf8(&seed).unwrap());
        }
    };
    check("sql", texts::sql);
    check("header", texts::header);
    check("plan", plans::read);
    check("value", values::read);
    check("link", texts::link);
    check("config", texts::config);
    check("workspace", texts::workspace);
}
