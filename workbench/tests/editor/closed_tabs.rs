//! Closed tabs are kept whole.

use jobdeck_core::Error;

use super::*;

fn tab(number: usize) -> EditorTab {
    let (id, title) = (format!("t{number}"), format!("Query {number}"));
    EditorTab { id, title, sql: format!("SELECT {number}"), ..EditorTab::default() }
}

fn ids(page: &Page) -> Vec<String> {
    page.call(ListClosedTabs {}).unwrap().into_iter().map(|tab| tab.id).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn a_long_one_reopens_once_after_a_reload_and_many_others() {
    let world = World::new();
    let page = world.page();
    let long = EditorTab {
        sql: "SELECT 'é';\n".repeat(20_000),
        state: SessionState::in_context(["p".into()]),
        ..tab(0)
    };
    for tab in [long.clone()].into_iter().chain((1..30).map(tab)) {
        assert_eq!(page.call(KeepClosedTabs { tabs: vec![tab] }), Ok(true));
    }
    drop(page);

    let (page, other) = (Page::new(&world, |host| host), world.page());
    let workspace = page.open(Vec::new());
    assert!(workspace.tabs.is_empty() && workspace.problems.is_empty());
    assert!(ids(&page).into_iter().eq((0..30).rev().map(|number| tab(number).id)));
    let reopen = || ReopenTab { id: "t0".into() };
    let reopened = page.call(reopen()).unwrap().unwrap();
    assert_eq!(reopened, EditorTab { id: reopened.id.clone(), revision: 1, ..long });
    assert_eq!((other.call(reopen()), ids(&other).len()), (Ok(None), 29));
    assert_eq!(Page::new(&world, |host| host).open(Vec::new()).tabs, [reopened]);
}

#[wasm_bindgen_test(unsupported = test)]
fn the_latest_200_are_kept_and_none_twice() {
    let world = World::new();
    let page = world.page();
    for numbers in [0..150, 100..210] {
        page.call(KeepClosedTabs { tabs: numbers.rev().map(tab).collect() }).unwrap();
    }
    assert!(ids(&page).into_iter().eq((10..210).rev().map(|number| tab(number).id)));
    assert_eq!(page.call(ReopenTab { id: "t9".into() }), Ok(None));
}

#[wasm_bindgen_test(unsupported = test)]
fn while_storage_is_full_a_closed_tab_is_not_lost() {
    let world = World::new();
    let page = world.page();
    let revision = page.call(SaveTab { tab: tab(1) }).unwrap().revision;
    world.site.commit_error.replace(Some(Error::StorageFull));
    assert_eq!(page.call(KeepClosedTabs { tabs: vec![tab(1)] }), Ok(false));
    page.call(CloseTab { id: "t1".into(), revision }).unwrap();
    assert_eq!(ids(&page), ["t1"]);
    assert_eq!(Page::new(&world, |host| host).open(Vec::new()).tabs[0].sql, "SELECT 1");
}
