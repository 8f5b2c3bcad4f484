//! What earlier releases stored opens whole.

use jobdeck_workbench::{
    host::Collection,
    id::ResultId,
    import::LoadSource,
    record::{JobRecord, Submission},
};
use serde_json::{Value, json};

use super::*;

const RECORDS_0_1_0: &str = include_str!("../../../tests/workspaces/0.1.0/indexeddb.json");
const FILE_0_1_0: &str = include_str!("../../../tests/workspaces/0.1.0/workspace.json");

/// Puts the records of 0.1.0 in the store, with no job to resume, and gives those of its jobs.
fn store_0_1_0(world: &World) -> Vec<Value> {
    let stored: Value = RECORDS_0_1_0.parse().unwrap();
    let mut collections = world.site.collections.borrow_mut();
    for collection in Collection::ALL.into_iter().filter(|it| *it != Collection::Active) {
        let records = stored["shelves"][collection.name()].clone();
        collections.insert(collection, serde_json::from_value(records).unwrap_or_default());
    }
    let data = |text: &String| text.parse::<Value>().unwrap()["data"].take();
    collections[&Collection::Jobs].values().map(data).collect()
}

fn read(page: &Page, old: &Value) -> JobRecord {
    page.job(&serde_json::from_value(old["key"].clone()).unwrap())
}

#[wasm_bindgen_test(unsupported = test)]
fn every_job_of_0_1_0_keeps_its_sql_state_handle_and_load() {
    let world = World::new();
    let old_jobs = store_0_1_0(&world);
    let page = Page::new(&world, |host| host);
    assert_eq!(page.open(Vec::new()).problems, []);
    let mut sources = Vec::new();
    for old in &old_jobs {
        let job = read(&page, old);
        assert_eq!(job.spec.sql, old["spec"]["sql"]);
        assert_eq!(json!(job.timeline), old["timeline"]);
        assert_eq!(json!(job.handle().map(|handle| &handle.id)), old["handle"]["id"]);
        assert_eq!(job.submission.is_unsettled(), old["unsettled"]);
        if let Some(load) = job.load {
            assert_eq!(
                (load.title(str::to_owned), job.spec.settings),
                (job.spec.title, String::new())
            );
            sources.push(load.source);
        }
    }
    assert!(sources.iter().any(|source| matches!(source, LoadSource::Files(..))));
    assert!(sources.iter().any(|source| matches!(source, LoadSource::Result(ResultId::Job(_)))));
}

#[wasm_bindgen_test(unsupported = test)]
fn each_way_that_version_1_told_of_a_submit_keeps_its_meaning() {
    let handle = JobHandle { id: "j".into(), ..JobHandle::default() };
    let refusal = json!({ "refused": { "status": 503, "message": "Busy.", "passing": true } });
    for (sent, has_handle, unsettled, expected) in [
        (false, false, false, Submission::Unsent),
        (true, false, false, Submission::Sent),
        (true, false, true, Submission::Unconfirmed),
        (true, true, false, Submission::Accepted(handle.clone())),
        (true, true, true, Submission::AwaitingStats(handle.clone())),
    ] {
        let world = World::new();
        let mut old = store_0_1_0(&world).remove(0);
        old["sent"] = json!(sent);
        old["handle"] = json!(has_handle.then_some(&handle));
        old["unsettled"] = json!(unsettled);
        old["hold"] = refusal.clone();
        let key = old["key"].as_str().unwrap().into();
        let record = json!({ "version": 1, "data": old }).to_string();
        world.site.collections.borrow_mut().get_mut(&Collection::Jobs).unwrap().insert(key, record);

        let job = read(&world.page(), &old);
        assert_eq!(job.submission, expected);
        assert!(job.blocked_by.unwrap().is_transient());
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_workspace_file_of_0_1_0_imports_whole() {
    let file: Value = FILE_0_1_0.parse().unwrap();
    let count = |name: &str| file[name].as_array().unwrap().len() as u32;
    let page = World::new().page();
    let all = Imported {
        tabs: count("tabs"),
        connections: count("connections"),
        jobs: count("jobs"),
        queries: 0,
    };
    assert_eq!(page.import_workspace(FILE_0_1_0), Ok(all));
    for old in file["jobs"].as_array().unwrap() {
        assert_eq!(json!(read(&page, old).handle().map(|handle| &handle.id)), old["handle"]["id"]);
    }
}
