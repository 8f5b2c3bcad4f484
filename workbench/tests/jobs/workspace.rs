//! Editor tabs, failing storage, and the workspace file.

use jobdeck_core::connection::Connection;
use jobdeck_workbench::host::Collection;

use super::*;

fn tab(sql: &str, revision: u32) -> EditorTab {
    EditorTab {
        id: "t".into(),
        title: "Query".into(),
        sql: sql.into(),
        revision,
        ..EditorTab::default()
    }
}

fn stored_texts(world: &std::rc::Rc<World>) -> Vec<String> {
    let mut texts: Vec<_> = Page::new(world, |host| host)
        .open(Vec::new())
        .tabs
        .into_iter()
        .map(|tab| tab.sql)
        .collect();
    texts.sort();
    texts
}

fn storage_events(page: &Page) -> Vec<Option<Error>> {
    let events = &page.inbox.borrow().events;
    events
        .iter()
        .filter_map(
            |event| if let Event::Storage(problem) = event { Some(problem.clone()) } else { None },
        )
        .collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn two_browser_tabs_that_edit_one_tab_keep_both_texts() {
    let world = World::new();
    let (left, right) = (world.page(), world.page());
    let revision = left.call(SaveTab { tab: tab("base", 0) }).unwrap().revision;
    assert_eq!(left.call(SaveTab { tab: tab("left", revision) }).unwrap().rescued, None);
    right.call(CloseTab { id: "t".into(), revision }).unwrap();
    assert_eq!(
        right.call(SaveTab { tab: tab("right", revision) }).unwrap().rescued.unwrap().sql,
        "left"
    );
    assert_eq!(stored_texts(&world), ["left", "right"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn an_amendment_is_stored_but_neither_overwrites_an_edit_nor_conflicts_with_one() {
    let world = World::new();
    let (active, idle) = (world.page(), world.page());
    let revision = active.call(SaveTab { tab: tab("base", 0) }).unwrap().revision;
    idle.call(AmendTab { tab: tab("amended", revision) }).unwrap();
    assert_eq!(stored_texts(&world), ["amended"]);
    assert_eq!(active.call(SaveTab { tab: tab("typed", revision) }).unwrap().rescued, None);
    idle.call(AmendTab { tab: tab("late", revision) }).unwrap();
    assert_eq!(stored_texts(&world), ["typed"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn full_storage_is_reported_work_goes_on_and_is_saved_once_there_is_room() {
    let world = World::new();
    let page = world.page();
    let old = page.ended(&page.run(Dremio, "SELECT 0")).key;
    world.site.commit_error.replace(Some(Error::StorageFull));
    page.call(SaveTab { tab: tab("typed", 0) }).unwrap();
    let job = page.ended(&page.run(Dremio, "SELECT 1"));
    assert_eq!(
        (job.state().phase(), storage_events(&page)),
        (Phase::Completed, vec![Some(Error::StorageFull)])
    );

    page.call(DeleteJob { job: old }).unwrap();
    assert!(
        world.site.collections.borrow()[&Collection::Jobs].is_empty(),
        "deleting works on a full store"
    );
    world.site.commit_error.take();
    page.call(Wake {}).unwrap();
    assert_eq!(storage_events(&page), [Some(Error::StorageFull), None]);
    assert_eq!((stored_texts(&world), world.page().job(&job.key)), (vec!["typed".into()], job));
}

#[wasm_bindgen_test(unsupported = test)]
fn records_of_a_newer_release_are_reported_and_left_alone() {
    let world = World::new();
    let newer = r#"{"version": 2, "data": {}}"#;
    world
        .site
        .collections
        .borrow_mut()
        .entry(Collection::Tabs)
        .or_default()
        .insert("n".into(), newer.into());
    let page = Page::new(&world, |host| host);
    assert!(page.open(Vec::new()).problems[0].to_string().contains("newer Jobdeck"));
    page.call(SaveTab { tab: tab("mine", 0) }).unwrap();
    assert_eq!(world.site.collections.borrow()[&Collection::Tabs]["n"], newer);
}

#[wasm_bindgen_test(unsupported = test)]
fn an_import_adds_everything_once_replaces_nothing_and_runs_nothing() {
    let connection = |url| Connection::new("Mine", "dremio").with("url", url);
    let source = World::new();
    let page = source.page();
    let theirs = page.add_connection(connection("/theirs")).id;
    let namesake = Connection { name: "Mine (2)".into(), ..connection("/other") };
    page.add_connection(namesake);
    let done = page.ended(&page.run(Dremio, "SELECT 1"));
    source.network.offline.set(true);
    let unsent = page.run(BigQuery, "DELETE t");
    let tabs = vec![EditorTab { connection: theirs.clone(), ..tab("theirs", 3) }];
    let text = page.export_workspace(tabs);

    let world = World::seeded(2);
    let page = world.page();
    page.add_connection(connection("/ours"));
    page.call(SaveTab { tab: tab("ours", 0) }).unwrap();
    let import = |text: &str| page.import_workspace(text);
    for (broken, expected) in [
        (&text[..text.len() - 9], "damaged"),
        (&text.replacen("\"version\":2", "\"version\":3", 1), "version 3"),
        (&text.replacen("{\"version\":", "{\"version\":9", 1), "a newer Jobdeck"),
        (&text.replacen("\"revision\":3", "\"revision\":-3", 1), "damaged (invalid value"),
        (&format!("{text}{text}"), "text after the end"),
        ("id,name", "not a Jobdeck workspace"),
        ("", "not a Jobdeck workspace"),
    ] {
        assert!(import(broken).unwrap_err().to_string().contains(expected));
    }
    assert_eq!(
        import(&format!("\u{feff}{}", text.replace('\n', "\r\n"))),
        Ok(Imported { tabs: 1, connections: 2, jobs: 2, queries: 0 })
    );
    assert_eq!(import(&text), Ok(Imported::default()));

    let reloaded = Page::new(&world, |host| host);
    let tabs = reloaded.open(Vec::new()).tabs;
    assert_eq!(
        tabs.iter().map(|tab| (&*tab.sql, &*tab.connection)).collect::<Vec<_>>(),
        [("ours", ""), ("theirs", &*theirs)]
    );
    world.advance(60_000);
    assert_eq!(
        (reloaded.job(&done.key), reloaded.job(&unsent).state().phase()),
        (done, Phase::Unknown)
    );
    assert_eq!(world.fake(BigQuery).log().len(), 0);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_stored_tab_knows_whether_it_still_holds_what_its_job_was_given() {
    let text = "SELECT 'é'; SELECT 2; SELECT 2";
    for (ran, start, now, holds) in [
        (text, 0, text, true),
        (text, 0, "SELECT 'é'; SELECT 2; SELECT 22", false),
        ("SELECT 2", 23, text, true),
        ("SELECT 2", 23, "SELECT 'é'; SELECT 2; SELECT 3", false),
        ("SELECT 2", 13, "SELECT 'é'; SELECT 2 + 1; SELECT 2", false),
        ("SELECT 2", 9, text, true),
        ("SELECT 2", 23, "", false),
        ("SELECT 4", 0, text, false),
    ] {
        let excerpt = tab(text, 1).find_excerpt(ran, start, jobdeck_core::sql::Dialect::DuckDb);
        let stored = serde_json::to_string(&EditorTab { excerpt, ..tab(now, 1) }).unwrap();
        let read: EditorTab = serde_json::from_str(&stored).unwrap();
        assert_eq!(read.still_holds(ran), holds, "{ran} at {start} in {now}");
    }
}

/// A workspace whose history takes several reads, with characters of several bytes at their ends.
fn long_history() -> (String, Vec<JobRecord>) {
    let world = World::new();
    let page = world.page();
    let job = page.ended(&page.run(Dremio, "SELECT 1"));
    let copy = |n| JobRecord {
        key: JobKey::new(n, 0),
        spec: JobSpec::query(format!("SELECT '{}'", "🦆".repeat(80_000 * n as usize))),
        ..job.clone()
    };
    let jobs: Vec<_> = (1..=4).map(copy).collect();
    let mut file: serde_json::Value = page.export_workspace(Vec::new()).parse().unwrap();
    let version = file["jobs"][0]["version"].clone();
    let entry = |job| serde_json::json!({ "version": version, "data": job });
    file["jobs"] = jobs.iter().map(entry).collect();
    (format!("{file:#}"), jobs)
}

#[wasm_bindgen_test(unsupported = test)]
fn a_long_history_is_imported_whole_or_if_damaged_not_at_all() {
    let (text, jobs) = long_history();
    let world = World::new();
    let page = world.page();
    assert!(page.import_workspace(&text.as_bytes()[..text.len() - 9]).is_err());
    assert_eq!(page.import_workspace(text), Ok(Imported { jobs: 4, ..Imported::default() }));
    let reloaded = world.page();
    assert!(jobs.iter().all(|job| reloaded.job(&job.key) == *job));
}

#[wasm_bindgen_test(unsupported = test)]
fn an_import_stops_at_a_full_store_and_a_second_one_adds_the_rest() {
    let (text, _) = long_history();
    let world = World::new();
    let page = world.page();
    world.site.commit_error.replace(Some(Error::StorageFull));
    assert!(page.import_workspace(&*text).unwrap_err().to_string().contains("storage is full"));
    world.site.commit_error.take();
    assert_eq!(page.import_workspace(text).unwrap().jobs, 1);
    assert_eq!(world.site.collections.borrow()[&Collection::Jobs].len(), 4);
}

#[wasm_bindgen_test(unsupported = test)]
fn an_imported_tab_is_a_duplicate_only_on_the_same_connection() {
    let on = |server: Server| EditorTab {
        id: server.name(),
        connection: server.name(),
        ..tab("SELECT 1", 0)
    };
    let file = World::new().page().export_workspace(vec![on(Dremio), on(BigQuery)]);
    let page = World::new().page();
    page.call(SaveTab { tab: on(Dremio) }).unwrap();
    assert_eq!(page.import_workspace(file).unwrap().tabs, 1);
}
