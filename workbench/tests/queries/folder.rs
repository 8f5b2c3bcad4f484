//! Queries in a folder that git and other programs change too.

use std::rc::Rc;

use super::*;

fn checkout(files: &[(&str, &[u8])]) -> (Rc<World>, Page) {
    let world = World::new();
    world.query_folder.access.replace(FolderAccess::Open("repo".into()));
    for (path, bytes) in files {
        world.query_folder.put(path, *bytes);
    }
    let page = world.page();
    page.call(ScanFolder {}).unwrap();
    (world, page)
}

#[wasm_bindgen_test(unsupported = test)]
fn a_scan_shows_what_changed_and_reads_nothing_else() {
    let (world, page) = checkout(&[
        ("a.sql", b"1"),
        ("sub/B.SQL", b"2"),
        ("latin.sql", b"caf\xe9"),
        ("notes.md", b""),
        (".git/x.sql", b""),
        ("node_modules/x.sql", b""),
    ]);
    let disk = &world.query_folder;
    assert_eq!(outline(&page, Folder), ["repo", " sub", "  B", " a", " latin"]);
    assert!(open(&page, Folder, "latin.sql").unwrap_err().to_string().contains("not UTF-8"));
    let query = open(&page, Folder, "a.sql").unwrap();
    page.call(ScanFolder {}).unwrap();

    let reads = disk.reads.get();
    disk.put("a.sql", "3");
    disk.files.borrow_mut().remove("sub/B.SQL");
    page.call(ScanFolder {}).unwrap();
    assert_eq!(disk.reads.get(), reads + 1);
    assert_eq!(outline(&page, Folder), ["repo", " a", " latin"]);
    assert!(matches!(state(&page, &query), QueryState::Changed(new) if new.text == "3"));

    disk.access.replace(FolderAccess::Locked("repo".into()));
    page.call(ScanFolder {}).unwrap();
    assert_eq!(state(&page, &query), QueryState::Unknown);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_save_writes_only_an_edit_and_in_the_style_of_the_file() {
    let (world, page) = checkout(&[("a.sql", "\u{feff}SELECT\r\n1\n".as_bytes())]);
    let disk = &world.query_folder;
    let query = open(&page, Folder, "a.sql").unwrap();
    assert_eq!(query.text, "SELECT\n1\n");
    save(&page, &query, &query.text).unwrap();
    assert_eq!(disk.writes.get(), 1);
    save(&page, &query, "SELECT\n2\n").unwrap();
    assert_eq!(disk.text("a.sql"), "\u{feff}SELECT\r\n2\r\n");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_change_that_no_scan_has_seen_is_not_overwritten() {
    let (world, page) = checkout(&[("a.sql", b"1")]);
    let disk = &world.query_folder;
    let query = open(&page, Folder, "a.sql").unwrap();
    disk.put("a.sql", "pulled");
    disk.put("b.sql", "pulled");
    assert!(
        matches!(save(&page, &query, "mine"), Ok(QueryState::Changed(theirs)) if theirs.text == "pulled")
    );
    assert!(add(&page, Folder, "b", "mine").is_err() && add(&page, Folder, "A", "mine").is_err());
    assert_eq!([disk.text("a.sql"), disk.text("b.sql")], ["pulled", "pulled"]);
    disk.files.borrow_mut().remove("a.sql");
    assert_eq!(save(&page, &query, "mine"), Ok(QueryState::Gone));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_browser_tab_that_is_behind_does_not_take_a_save_back() {
    let (world, behind) = checkout(&[("a.sql", b"1")]);
    let page = world.page();
    save(&page, &open(&page, Folder, "a.sql").unwrap(), "2").unwrap();
    assert_eq!(
        state(&behind, &open(&page, Folder, "a.sql").unwrap()),
        QueryState::Unchanged("a".into())
    );
}
