//! The team's queries, on a static host.

use std::rc::Rc;

use super::*;

fn site(files: &[(&str, &str)]) -> Rc<World> {
    let world = World::new();
    world.network.config.replace(r#"{"queries": "team/index.json"}"#.into());
    world
        .network
        .files
        .replace(files.iter().map(|&(path, text)| (path.into(), text.into())).collect());
    world
}

fn visit(world: &Rc<World>) -> Page {
    let page = world.page();
    page.call(FetchTeamQueries { all: false }).unwrap();
    page
}

#[wasm_bindgen_test(unsupported = test)]
fn they_are_found_by_any_name_and_cannot_be_written() {
    let world = site(&[
        (
            "team/index.json",
            "\u{feff}[\"./a.sql\", \"Q1 #2?/50%.sql\", \"../common/b.sql\", \"gone.sql\"]",
        ),
        ("team/a.sql", "1"),
        ("team/Q1%20%232%3F/50%25.sql", "2"),
        ("common/b.sql", "3"),
        ("team/gone.sql", "<!doctype html>"),
    ]);
    let page = visit(&world);
    assert_eq!(outline(&page, Team), ["Team", " common", "  b", " Q1 #2?", "  50%", " a", " gone"]);
    let texts = ["./a.sql", "Q1 #2?/50%.sql", "../common/b.sql"]
        .map(|key| open(&page, Team, key).unwrap().text);
    assert_eq!(texts, ["1", "2", "3"]);
    assert_eq!(
        open(&page, Team, "gone.sql").unwrap_err().to_string(),
        "gone.sql is not on the site."
    );
    assert!(save(&page, &open(&page, Team, "./a.sql").unwrap(), "x").is_err());
}

#[wasm_bindgen_test(unsupported = test)]
fn one_that_is_newer_than_the_index_is_not_taken_for_deleted() {
    let world = site(&[("team/index.json", "[]"), ("team/new.sql", "1")]);
    let page = visit(&world);
    assert!(open(&page, Team, "new.sql").is_err());
    world.network.files.borrow_mut().insert("team/index.json".into(), r#"["new.sql"]"#.into());
    assert_eq!(open(&page, Team, "new.sql").unwrap().text, "1");
}

#[wasm_bindgen_test(unsupported = test)]
fn one_opens_as_it_is_now_and_offline_as_it_was_last_seen() {
    let world = site(&[("team/index.json", r#"["a.sql"]"#), ("team/a.sql", "1")]);
    let page = visit(&world);
    world.network.files.borrow_mut().insert("team/a.sql".into(), "2".into());
    let query = open(&page, Team, "a.sql").unwrap();
    assert_eq!((&*query.text, query.cached_at), ("2", None));

    world.network.offline.set(true);
    let offline = open(&visit(&world), Team, "a.sql").unwrap();
    assert!(offline.text == "2" && offline.cached_at.is_some());

    world.network.offline.set(false);
    world.network.files.borrow_mut().insert("team/index.json".into(), "[]".into());
    assert_eq!(state(&visit(&world), &query), QueryState::Gone);
    assert_eq!(outline(&world.page(), Team), ["Team", " Fetching…"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_bad_index_is_named_and_takes_nothing_away() {
    let world = site(&[("team/index.json", r#"["a.sql"]"#), ("team/a.sql", "1")]);
    visit(&world);
    for (index, said) in [
        (r#"{"queries": []}"#, "index.json must be a JSON array of paths"),
        (r#"["https://other.test/a.sql"]"#, "not a path relative to it"),
        (r#"["//other.test/a.sql"]"#, "not a path relative to it"),
        ("<html>", "index.json is not on the site."),
    ] {
        world.network.files.borrow_mut().insert("team/index.json".into(), index.into());
        let rows = outline(&visit(&world), Team);
        assert!(rows[1].contains(said) && rows[2] == " a", "{rows:?}");
    }
}
