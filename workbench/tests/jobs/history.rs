//! Our own history and the server's.

use jobdeck_workbench::host::Collection;

use super::*;

fn titles(page: &Page, filter: HistoryFilter) -> Vec<String> {
    let found = page.call(SearchHistory { filter, offset: 0, limit: 100 }).unwrap();
    found.entries.into_iter().map(|entry| entry.summary.title).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn history_is_searched_by_text_state_connection_and_date_after_a_reload() {
    let world = World::new();
    let page = world.page();
    let sqls = ["SELECT * FROM Ärzte", "SELECT 2 FROM İller", "SELECT -- fake: fail=invalid"];
    let jobs: Vec<_> = sqls
        .iter()
        .zip([BigQuery, Dremio, Dremio])
        .map(|(sql, server)| page.ended(&page.run(server, sql)))
        .collect();
    drop(page);

    let (page, all) = (world.page(), HistoryFilter::default);
    assert_eq!(titles(&page, all()), [sqls[2], sqls[1], sqls[0]]);
    assert_eq!(titles(&page, HistoryFilter { text: "ärZTE from".into(), ..all() }), [sqls[0]]);
    assert_eq!(titles(&page, HistoryFilter { text: "iller".into(), ..all() }), [sqls[1]]);
    assert_eq!(
        titles(&page, HistoryFilter { text: jobs[1].handle().unwrap().id.clone(), ..all() }),
        [sqls[1]]
    );
    assert_eq!(titles(&page, HistoryFilter { phase: Some(Phase::Failed), ..all() }), [sqls[2]]);
    assert_eq!(
        titles(&page, HistoryFilter { connection: Some(BigQuery.name()), ..all() }),
        [sqls[0]]
    );
    let (from, until) = (Some(jobs[1].submitted_at), Some(jobs[2].submitted_at));
    assert_eq!(titles(&page, HistoryFilter { from, until, ..all() }), [sqls[1]]);
}

#[wasm_bindgen_test(unsupported = test)]
fn the_first_page_of_a_long_history_waits_for_no_other() {
    let world = World::new();
    let page = world.page();
    page.ended(&page.run(Dremio, "SELECT 1"));
    drop(page);
    world.site.collections.borrow_mut().entry(Collection::Jobs).and_modify(|jobs| {
        let (first, record) = jobs.pop_first().unwrap();
        let keys = (0..1000).map(|n| format!("f{n:026}"));
        jobs.extend(keys.map(|key| (key.clone(), record.replace(&first, &key))));
    });
    let first_page = |page: &Page| {
        let call = SearchHistory { filter: HistoryFilter::default(), offset: 0, limit: 100 };
        let found = page.call(call).unwrap();
        (found.entries.len(), found.total, found.complete)
    };
    let page = world.page();
    assert_eq!(first_page(&page), (100, 100, false));
    world.advance(1000);
    assert_eq!(first_page(&page), (100, 1000, true));

    let page = world.page();
    world.site.scans_stall.set(true);
    assert_eq!(first_page(&page), (100, 100, false));
    assert_eq!(page.ended(&page.run(Dremio, "SELECT 2")).state().phase(), Phase::Completed);
}

#[wasm_bindgen_test(unsupported = test)]
fn deleting_spares_running_jobs_and_reaches_other_browser_tabs() {
    let world = World::new();
    let (page, other) = (world.page(), world.page());
    page.ended(&page.run(Dremio, "SELECT 1"));
    let running = page.run(Dremio, "SELECT -- fake: run_ms=900000");
    assert!(page.call(DeleteJob { job: running }).is_err());
    assert_eq!(page.call(DeleteHistory { filter: HistoryFilter::default() }), Ok(1));
    for page in [page, other, world.page()] {
        assert_eq!(titles(&page, HistoryFilter::default()), ["SELECT -- fake: run_ms=900000"]);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn jobs_are_listed_until_their_deletion_is_stored() {
    let world = World::new();
    let page = world.page();
    page.ended(&page.run(Dremio, "SELECT 1"));
    world.advance(60_000);
    world.site.stalled.set(true);
    page.send(DeleteHistory { filter: HistoryFilter::default() });
    world.advance(1000);
    assert_eq!(titles(&page, HistoryFilter::default()), ["SELECT 1"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn the_servers_list_pages_to_its_end_and_its_jobs_open_by_id() {
    for (server, project) in [(BigQuery, "p1"), (Dremio, "")] {
        let world = World::new();
        let page = world.page();
        for n in 0..130 {
            let sql = format!("SELECT {n} -- fake: location=europe-north1");
            world.fake(server).add_job(project, "analyst", &sql, world.now() as u64).unwrap();
            world.advance(200);
        }
        let list = |page_token| {
            page.call(ListServerJobs {
                connection: server.name(),
                all_users: false,
                page: page_token,
            })
            .unwrap()
        };
        let first = list(None);
        let second = list(first.next);
        assert_eq!((first.jobs.len() + second.jobs.len(), second.next), (130, None));
        assert!(
            first.jobs[0].summary.title.starts_with("SELECT 129")
                && first.jobs[0].summary.phase == Phase::Completed
        );

        let open = |id: &str| page.call(OpenJob { connection: server.name(), id: id.into() });
        let listed = open(&first.jobs[0].id).unwrap();
        assert!(listed.spec.sql.starts_with("SELECT 129"));
        assert_eq!(open(&format!(" {} ", listed.handle().unwrap().id)).unwrap().key, listed.key);
        for unknown in ["nope", ".."] {
            assert!(open(unknown).unwrap_err().to_string().contains("has no job"));
        }
        assert_eq!(world.jobs(server).len(), 130);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn all_users_jobs_need_an_owner() {
    let world = World::new();
    world.fake(BigQuery).add_job("p1", "colleague", "SELECT 1", world.now() as u64).unwrap();
    let list = |all_users| {
        world.run(world.client(BigQuery).list(all_users, None)).map(|list| list.jobs.len())
    };
    assert_eq!((list(false), list(true).unwrap_err().status()), (Ok(0), Some(403)));
    world.fake(BigQuery).settings.owner = true;
    assert_eq!(list(true), Ok(1));
}

#[wasm_bindgen_test(unsupported = test)]
fn the_timeline_leaves_out_the_time_that_the_browser_was_closed() {
    let world = World::new();
    let page = world.page();
    let job = page.run(BigQuery, "SELECT 1 -- fake: run_ms=30000");
    page.until(&job, |record| record.handle().is_some());
    world.advance(1000);
    drop(page);
    world.advance(3_600_000);
    let record = world.page().ended(&job);
    assert_eq!(record.timeline.last().unwrap().at, world.jobs(BigQuery)[0].ends_at as i64);
}
