//! The user's own queries.

use std::io::{Cursor, read_to_string};

use super::*;

fn texts(page: &Page, query: &SavedQuery) -> Vec<String> {
    let versions = page.call(ListVersions { id: query.id.clone() }).unwrap();
    versions.into_iter().map(|version| version.text).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn they_outlast_the_page_and_no_browser_tab_overwrites_another() {
    let world = World::new();
    let (first, second) = (world.page(), world.page());
    list(&second, "", &[]);
    let query = add(&first, Mine, " Finance / Revenue.SQL ", "one").unwrap();
    assert_eq!(outline(&second, Mine), ["Mine", " Finance", "  Revenue"]);
    assert!(
        add(&second, Mine, "finance/revenue", "x").unwrap_err().to_string().contains("already")
    );

    assert_eq!(save(&first, &query, "two"), Ok(QueryState::Unchanged("Finance/Revenue".into())));
    let Ok(QueryState::Changed(theirs)) = save(&second, &query, "three") else {
        panic!("it was overwritten")
    };
    assert_eq!(theirs.text, "two");
    save(&second, &theirs, "two").unwrap();
    drop((first, second));
    let page = world.page();
    assert_eq!(texts(&page, &query), ["two", "one"]);

    page.call(DeleteQuery { id: query.id.clone() }).unwrap();
    assert_eq!(save(&page, &theirs, "four"), Ok(QueryState::Gone));
    assert!(!page.export_workspace(Vec::new()).contains("one"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_move_keeps_links_and_replaces_nothing() {
    let page = World::new().page();
    let query = add(&page, Mine, "a/x", "1").unwrap();
    for path in ["a/deep/y", "ab/x", "b/X", "Top"] {
        add(&page, Mine, path, "2").unwrap();
    }
    let move_folder =
        |to: &str| page.call(MoveQueries { from: "a".into(), to: to.into(), is_folder: true });
    assert!(move_folder("b").is_err() && move_folder("..").is_err());
    move_folder("c/d").unwrap();
    assert_eq!(state(&page, &query), QueryState::Unchanged("c/d/x".into()));
    assert_eq!(
        outline(&page, Mine),
        ["Mine", " ab", "  x", " b", "  X", " c", "  d", "   deep", "    y", "   x", " Top"]
    );

    let rows = list(&page, "", &[(Mine, "c/d")]);
    let parents: Vec<_> = rows.iter().map(|row| row.parent).collect();
    assert_eq!(parents, [None, Some(0), Some(1), Some(0), Some(3), Some(0), Some(5), Some(0)]);
    for path in ["", "a/", "../x", "a:b", ".hidden", &"x".repeat(201)] {
        assert!(add(&page, Mine, path, "1").is_err(), "{path}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_search_finds_names_first_and_shows_the_line_that_matches() {
    let page = World::new().page();
    add(&page, Mine, "a", "SELECT 1\n  FROM Orders\n").unwrap();
    add(&page, Mine, "shop/orders", "SELECT 2").unwrap();
    add(&page, Mine, "c", "SELECT 3").unwrap();
    let found = |search| {
        let describe = |row: QueryRow| match row.kind {
            QueryRowKind::Query { place, line, .. } => {
                format!("{place}/{} {}", row.label, line.unwrap_or_default())
            }
            other => panic!("{other:?}"),
        };
        list(&page, search, &[(Mine, "")]).into_iter().map(describe).collect::<Vec<_>>()
    };
    assert_eq!(found("ORDERS"), ["Mine/shop/orders ", "Mine/a FROM Orders"]);
    assert_eq!(found("shop 2"), ["Mine/shop/orders SELECT 2"]);
    assert_eq!(found("orders 3"), [""; 0]);
}

#[wasm_bindgen_test(unsupported = test)]
fn they_export_as_files_and_travel_with_the_workspace() {
    let world = World::new();
    let page = world.page();
    let query = add(&page, Mine, "é/Revenue", "old").unwrap();
    save(&page, &query, "new ✓").unwrap();
    let query = open(&page, Mine, &query.id.key).unwrap();
    let mut zip =
        zip::ZipArchive::new(Cursor::new(world.site.file(&page.call(ExportQueries {}).unwrap())))
            .unwrap();
    assert_eq!(read_to_string(zip.by_name("é/Revenue.sql").unwrap()).unwrap(), "new ✓");

    let tab = EditorTab::for_saved(&query, EditorTab::default(), &[]);
    let file = page.export_workspace(vec![tab]);
    let other_world = World::new();
    let other = other_world.page();
    // The same seed gives it the same id.
    let namesake = add(&other, Mine, "é/revenue", "theirs").unwrap();
    assert_eq!(namesake.id, query.id);
    assert_eq!(other.import_workspace(&*file).unwrap().queries, 1);
    assert_eq!(other.import_workspace(&*file).unwrap().queries, 0);
    assert_eq!(outline(&other, Mine), ["Mine", " é", "  revenue", "  Revenue (2)"]);
    let linked = other.open(Vec::new()).tabs.remove(0).query.unwrap().id;
    assert_eq!(texts(&other, &open(&other, Mine, &linked.key).unwrap()), ["new ✓", "old"]);
    assert_eq!(texts(&other, &namesake), ["theirs"]);
}
