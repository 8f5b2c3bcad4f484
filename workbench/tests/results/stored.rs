//! Results outlive the page and their engine, within a budget, and go with what they belong to.

use jobdeck_core::{
    connection::Connection,
    engine::IfExists,
    job::{JobSpec, Phase},
};
use jobdeck_workbench::{
    host::{Collection, Store, Write},
    import::{Load, LoadSource, Origin},
};

use super::*;

pub(super) const SERVERS: [Server; 3] = [BigQuery, Dremio, Trino];

pub(super) fn world_with_trino(world: Rc<World>) -> Rc<World> {
    world.network.config.replace(config_of(&SERVERS, "none"));
    for server in SERVERS {
        world.fake(server).settings.latency_ms = 50;
    }
    world
}

/// Runs a query of that many rows, and waits until all that come unasked are stored.
fn store(world: &World, page: &Page, server: Server, rows: u64) -> JobKey {
    let grid = Grid::numbers(page, server, rows);
    world.advance(60_000);
    grid.id().job().unwrap().clone()
}

fn reopen<'a>(page: &'a Page, job: &JobKey) -> Result<(Grid<'a>, ResultState)> {
    let opened = page.call(GetResult { result: job.clone().into() })?;
    Ok((Grid { page, id: job.clone().into() }, opened.state))
}

fn stored_jobs(page: &Page) -> Vec<JobKey> {
    let list = page.call(ListStoredResults {}).unwrap();
    let mut jobs: Vec<_> = list.results.into_iter().map(|result| result.job).collect();
    jobs.sort_by(|a, b| b.cmp(a));
    jobs
}

/// The first column of an export, and its notes.
pub(super) fn exported(world: &World, grid: &Grid) -> Result<(Vec<u64>, Vec<String>)> {
    let call = grid.export(ExportFormat::ExactCsv, ExportScope::View(vec![first()]));
    let Exported { address, notes, .. } = grid.page.call(call)?;
    let csv = String::from_utf8(world.site.file(&address)).unwrap();
    Ok((csv.lines().skip(1).map(|line| line.parse().unwrap()).collect(), notes))
}

fn show_in_tab(page: &Page, job: &JobKey) {
    let tab = EditorTab { id: job.to_string(), job: Some(job.clone()), ..EditorTab::default() };
    page.call(SaveTab { tab }).unwrap();
}

fn pin(page: &Page, job: &JobKey) {
    page.call(PinResult { job: job.clone(), is_pinned: true }).unwrap();
}

#[wasm_bindgen_test(unsupported = test)]
fn a_result_is_back_after_a_reload_with_no_request_and_no_sign_in() {
    for (server, rows) in SERVERS.into_iter().flat_map(|it| [(it, 0), (it, 14), (it, 3000)]) {
        let world = world_with_trino(World::new());
        let began = world.now();
        let job = store(&world, &world.page(), server, rows);
        let calls = world.fake(server).log().len();
        world.advance(86_400_000);
        world.network.config.replace(config_of(&SERVERS, "token"));

        let page = world.page();
        let (grid, state) = reopen(&page, &job).unwrap();
        let stored = state.stored.unwrap();
        assert!(stored.is_reopened && stored.is_whole && !state.is_incomplete, "{server:?}");
        assert!((began..began + 60_000).contains(&stored.produced_at));
        assert_eq!(state.total_rows, Some(rows));
        grid.set_view(descending()).unwrap();
        assert_eq!(exported(&world, &grid), Ok(((0..rows).rev().collect(), vec![])));
        assert_eq!(world.fake(server).log().len(), calls);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn every_type_comes_back_as_it_was_even_without_its_connection() {
    for server in SERVERS {
        let world = world_with_trino(World::new());
        let as_json = |grid: &Grid| {
            let call = grid.export(ExportFormat::JsonLines, ExportScope::All);
            let columns = grid.page.call(GetResult { result: grid.id() }).unwrap().columns;
            (columns, world.site.file(&grid.page.call(call).unwrap().address))
        };
        let page = world.page();
        let grid = Grid::open(&page, server, "SELECT -- fake: data=types");
        let (job, before) = (grid.id().job().unwrap().clone(), as_json(&grid));
        world.advance(1000);
        drop(page);
        world.network.offline.set(true);
        assert_eq!(as_json(&reopen(&world.page(), &job).unwrap().0), before);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_streamed_query_is_stored_by_the_time_it_completes() {
    let world = world_with_trino(World::new());
    world.disk.delay_ms.set(20);
    let page = world.page();
    let job = page.run(Trino, "SELECT -- fake: rows=14");
    page.until(&job, |record| record.state().phase() == Phase::Completed);
    drop(page);
    assert_eq!(reopen(&world.page(), &job).unwrap().1.total_rows, Some(14));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_completed_write_has_no_rows_to_miss_after_a_reload() {
    let world = world_with_trino(World::new());
    let page = world.page();
    let job = page.ended(&page.run(Trino, "INSERT INTO t VALUES 1")).key;
    drop(page);
    assert_eq!(world.page().call(GetResult { result: job.into() }).unwrap().columns, []);
}

#[wasm_bindgen_test(unsupported = test)]
fn the_rest_of_a_partly_stored_result_is_fetched_or_else_said_to_be_missing() {
    let world = world_with_trino(World::new());
    let page = world.page();
    let job = Grid::numbers(&page, Dremio, 50_000).id().job().unwrap().clone();
    world.advance(400);
    drop(page);

    let page = world.page();
    world.network.offline.set(true);
    let (grid, state) = reopen(&page, &job).unwrap();
    let stored = state.stored.unwrap();
    assert!(!stored.is_whole && (1..50_000).contains(&stored.rows), "{stored:?}");
    assert_eq!(state.total_rows, Some(50_000));
    assert!(grid.set_view(descending()).is_err() && exported(&world, &grid).is_err());

    page.call(UseStoredRows { job: job.clone() }).unwrap();
    assert!(reopen(&page, &job).unwrap().1.is_incomplete);
    let (rows, notes) = exported(&world, &grid).unwrap();
    assert!(rows.into_iter().eq(0..stored.rows) && notes[0].contains("incomplete"));
    drop(page);

    world.network.offline.set(false);
    let page = world.page();
    let (grid, _) = reopen(&page, &job).unwrap();
    assert!(exported(&world, &grid).unwrap().0.into_iter().eq(0..50_000));
    world.advance(1000);
    assert!(grid.state().stored.unwrap().is_whole);
}

#[wasm_bindgen_test(unsupported = test)]
fn the_rows_of_a_canceled_query_can_be_used_and_are_marked_wherever_they_go() {
    let world = world_with_trino(World::new());
    let mut page = world.page();
    let job = page.run(Trino, "SELECT -- fake: rows=4000 run_ms=8000 stream_ms=8000");
    page.until(&job, |record| record.has_rows());
    page.call(Cancel { job: job.clone() }).unwrap();
    let ended = page.ended(&job);
    let count = ended.status.stats.rows_returned.unwrap();
    assert!(ended.state().phase() == Phase::Canceled && (1..4000).contains(&count));

    for _ in ["in memory", "after a reload"] {
        let (grid, state) = reopen(&page, &job).unwrap();
        let note = state.truncation.unwrap();
        assert!(note.contains("incomplete: the query was canceled"), "{note}");
        assert!(state.is_incomplete && !state.stored.unwrap().is_whole);
        assert_eq!((state.total_rows, state.failure), (Some(count), None));

        grid.set_view(descending()).unwrap();
        assert_eq!(exported(&world, &grid), Ok(((0..count).rev().collect(), vec![note.clone()])));
        let profile = ProfileColumn { result: grid.id(), task: TASK, column: first() };
        assert_eq!(page.call(profile).unwrap().rows, count);
        let chart = DrawChart {
            result: grid.id(),
            task: TASK,
            request: ChartRequest::default(),
            zoom: None,
        };
        assert!(page.call(chart).is_ok());
        assert!(page.call(PreviewKeep { result: grid.id() }).unwrap().notes.contains(&note));
        let results = [grid.id(), grid.id()];
        let pairing = page.call(PairColumns { results: results.clone() }).unwrap().pairing;
        let compared = page.call(Compare { results, task: TASK, pairing }).unwrap();
        assert_eq!(compared.report.gaps.len(), 2);
        drop(page);
        page = world.page();
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_trino_result_past_the_memory_limit_is_read_on_to_storage() {
    let world = world_with_trino(World::new());
    let page = world.page();
    page.bench.set_memory_limit(1 << 20);
    let grid = Grid::open(&page, Trino, "SELECT -- fake: rows=150000 page_rows=5000");
    assert_eq!(page.job(grid.id().job().unwrap()).state().phase(), Phase::Completed);
    world.advance(1000);
    assert!(grid.state().loaded_rows < 150_000, "{:?}", grid.state());
    for row in [149_999, 70_000, 3] {
        grid.fetch(row..row + 1);
        world.advance(200);
        assert_eq!(grid.cells(row..row + 1), [row.to_string()]);
    }
    for _ in 0..2 {
        assert!(exported(&world, &grid).unwrap().0.into_iter().eq(0..150_000));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_result_past_the_budget_loses_no_row_and_says_that_it_is_partly_stored() {
    let world = world_with_trino(World::new());
    let page = world.page();
    page.call(SetResultBudget { bytes: Some(300_000) }).unwrap();
    let job = store(&world, &page, Trino, 150_000);
    let (grid, state) = reopen(&page, &job).unwrap();
    let stored = state.stored.unwrap();
    assert!(!stored.is_whole && stored.problem.unwrap().contains("budget"));
    assert!(exported(&world, &grid).unwrap().0.into_iter().eq(0..150_000));
    assert!(world.disk.file_bytes() <= 300_000);
}

#[wasm_bindgen_test(unsupported = test)]
fn the_longest_unused_go_first_and_never_one_that_is_pinned_or_in_a_tab() {
    let world = world_with_trino(World::new());
    let page = world.page();
    let [pinned, in_tab, used, unused] = [(); 4].map(|()| store(&world, &page, Trino, 1000));
    pin(&page, &pinned);
    show_in_tab(&page, &in_tab);
    let each = page.call(ListStoredResults {}).unwrap().results[0].bytes;
    page.call(SetResultBudget { bytes: Some(each * 9 / 2) }).unwrap();
    reopen(&world.page(), &used).unwrap();
    world.advance(1000);

    let newest = store(&world, &page, Trino, 1000);
    assert_eq!(stored_jobs(&page), [pinned.clone(), in_tab.clone(), used, newest]);
    assert!(matches!(reopen(&world.page(), &unused), Err(Error::ResultsGone(_))));
    page.call(SetResultBudget { bytes: Some(0) }).unwrap();
    store(&world, &page, Trino, 1000);
    assert_eq!(stored_jobs(&page), [pinned, in_tab]);
    assert!(world.disk.file_bytes() <= 2 * each);
}

#[wasm_bindgen_test(unsupported = test)]
fn the_default_budget_is_half_the_quota_up_to_5_gib() {
    let world = World::new();
    let page = world.page();
    for (quota, budget) in [(100 << 30, 5 << 30), (6 << 30, 3 << 30)] {
        world.disk.quota.set(quota);
        assert_eq!(page.call(ListStoredResults {}).unwrap().budget, budget);
    }
}

/// The workspace, on the same quota as the results.
struct SharingQuota(Rc<World>);

#[async_trait::async_trait(?Send)]
impl Store for SharingQuota {
    async fn get(&self, collection: Collection, key: &str) -> Result<Option<String>> {
        self.0.site.get(collection, key).await
    }

    async fn scan(
        &self,
        collection: Collection,
        after: Option<&str>,
        limit: u32,
    ) -> Result<Vec<(String, String)>> {
        self.0.site.scan(collection, after, limit).await
    }

    async fn commit(&self, writes: Vec<Write>) -> Result<()> {
        let bytes = writes.iter().flat_map(|write| &write.value).map(|it| it.len() as u64).sum();
        match self.0.disk.has_room_for(bytes) {
            true => self.0.site.commit(writes).await,
            false => Err(Error::StorageFull),
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn results_give_way_to_the_workspace_and_to_local_but_pins_hold() {
    let world = world_with_trino(World::new());
    let store_sharing = Rc::new(SharingQuota(world.clone()));
    let page =
        Page::new(&world, |host| jobdeck_workbench::host::Host { store: store_sharing, ..host });
    page.open(Vec::new());
    let [pinned, in_tab, old, new] = [(); 4].map(|()| store(&world, &page, Trino, 1000));
    pin(&page, &pinned);
    show_in_tab(&page, &in_tab);
    world.disk.quota.set(world.disk.file_bytes());

    let tab = EditorTab { id: "long".into(), sql: "x".repeat(5000), ..EditorTab::default() };
    page.call(SaveTab { tab }).unwrap();
    assert!(world.site.collections.borrow()[&Collection::Tabs].contains_key("long"));
    assert!(!page.inbox.borrow().events.iter().any(|it| matches!(it, Event::Storage(Some(_)))));
    assert!(!stored_jobs(&page).contains(&old));

    for left in [vec![&pinned, &in_tab], vec![&pinned], vec![&pinned]] {
        assert!(left.len() > 1 || !stored_jobs(&page).contains(&new));
        page.bench.make_room(1 << 30);
        world.advance(1000);
        assert!(stored_jobs(&page).iter().eq(left));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn rows_go_with_their_history_entry_their_connection_and_a_sign_out() {
    let world = world_with_trino(World::new());
    let page = world.page();
    let connection = Connection { name: "Mine".into(), ..Trino.connection() };
    let id = page.call(AddConnection { connection }).unwrap();
    let mine = page.call(Run { connection: id.clone(), spec: JobSpec::query("SELECT 1") });
    let mine = page.ended(&mine.unwrap().key).key;
    let [deleted, pinned, unpinned] = [(); 3].map(|()| store(&world, &page, Trino, 10));
    let other = store(&world, &page, Dremio, 10);
    for job in [&mine, &deleted, &pinned] {
        pin(&page, job);
    }

    page.call(DeleteJob { job: deleted }).unwrap();
    assert_eq!(stored_jobs(&page), [mine.clone(), pinned.clone(), unpinned, other.clone()]);
    // A new name in config.json is a new id.
    world.network.config.replace(config_of(&SERVERS, "none").replace(r#""Trino""#, r#""Renamed""#));
    let page = world.page();
    page.call(SignOut { connection: "Renamed".into() }).unwrap();
    assert_eq!(stored_jobs(&page), [mine, pinned.clone(), other.clone()]);
    page.call(RemoveConnection { connection: id, cancel_jobs: false }).unwrap();
    assert_eq!(stored_jobs(&page), [pinned, other]);
    page.call(DeleteHistory { filter: HistoryFilter::default() }).unwrap();
    assert_eq!((stored_jobs(&page), world.disk.file_bytes()), (vec![], 0));
}

#[wasm_bindgen_test(unsupported = test)]
fn rows_that_are_deleted_in_another_browser_tab_while_they_arrive_do_not_come_back() {
    let world = world_with_trino(World::new());
    let (page, other) = (world.page(), world.page());
    let grid = Grid::numbers(&page, Dremio, 50_000);
    world.advance(300);
    other.call(SignOut { connection: Dremio.name() }).unwrap();
    world.advance(60_000);
    assert_eq!((stored_jobs(&page), world.disk.file_bytes()), (vec![], 0));
    assert!(grid.state().stored.unwrap().problem.unwrap().contains("deleted"));
    assert!(exported(&world, &grid).unwrap().0.into_iter().eq(0..50_000));
}

#[wasm_bindgen_test(unsupported = test)]
fn another_browser_tab_sees_a_part_while_rows_arrive_and_then_the_whole() {
    let world = world_with_trino(World::new());
    let (page, other) = (world.page(), world.page());
    let job = page.run(Trino, "SELECT -- fake: rows=4000 run_ms=8000 stream_ms=8000");
    page.until(&job, |record| record.has_rows());
    world.advance(500);
    assert!(reopen(&other, &job).unwrap().1.is_incomplete);
    other.inbox.borrow_mut().events.clear();
    page.ended(&job);
    let is_news =
        |event: &Event| matches!(event, Event::StoredResults(jobs) if jobs.contains(&job));
    assert!(other.inbox.borrow().events.iter().any(is_news));
    let (_, state) = reopen(&other, &job).unwrap();
    assert_eq!((state.total_rows, state.is_incomplete), (Some(4000), false));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_connection_that_stores_no_results_writes_none_and_loses_those_it_had() {
    let world = world_with_trino(World::new());
    store(&world, &world.page(), Trino, 10);
    let config =
        config_of(&SERVERS, "none").replace(r#""auth""#, r#""store_results":false,"auth""#);
    world.network.config.replace(config);
    let page = world.page();
    page.bench.set_memory_limit(1);
    let released = store(&world, &page, Trino, 10);
    page.bench.set_memory_limit(10_000);
    store(&world, &page, Trino, 1000);
    store(&world, &page, Trino, 10);
    assert_eq!((stored_jobs(&page), world.disk.file_bytes()), (vec![], 0));
    let reason = reopen(&page, &released).err().unwrap().to_string();
    assert!(reason.contains("made room in memory") && reason.contains("stores no"), "{reason}");
}

#[wasm_bindgen_test(unsupported = test)]
fn damaged_rows_are_fetched_again_or_else_reported_and_never_shown() {
    for server in [Dremio, Trino] {
        let world = world_with_trino(World::new());
        let sql = "SELECT -- fake: rows=4000 run_ms=8000 stream_ms=8000";
        let page = world.page();
        let job = Grid::open(&page, server, sql).id().job().unwrap().clone();
        world.advance(60_000);
        drop(page);
        {
            let mut files = world.disk.files.borrow_mut();
            let file = files.values_mut().next_back().unwrap();
            let at = file.len() - 100;
            file[at] ^= 1;
        }
        let page = world.page();
        let outcome = exported(&world, &reopen(&page, &job).unwrap().0);
        world.advance(1000);
        let (_, state) = reopen(&world.page(), &job).unwrap();
        if server == Dremio {
            assert!(outcome.unwrap().0.into_iter().eq(0..4000) && state.stored.unwrap().is_whole);
        } else {
            assert!(outcome.unwrap_err().to_string().contains("damaged") && state.is_incomplete);
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_result_of_a_later_release_is_neither_shown_nor_swept_away() {
    let world = world_with_trino(World::new());
    let job = store(&world, &world.page(), Trino, 10);
    for entries in world.disk.index.collections.borrow_mut().values_mut() {
        for text in entries.values_mut() {
            *text = text.replace(r#""version":1"#, r#""version":99"#);
        }
    }
    assert!(matches!(reopen(&world.page(), &job), Err(Error::ResultsGone(_))));
    world.advance(1000);
    assert!(world.disk.file_bytes() > 0);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_refresh_reads_a_query_past_the_memory_limit_to_its_end_and_takes_no_part_of_one() {
    let cases = [("", Phase::Completed), ("fail=DIVISION_BY_ZERO", Phase::Failed)];
    for (budget, (fault, phase)) in
        [None, Some(0)].into_iter().flat_map(|b| cases.map(|it| (b, it)))
    {
        let (world, database) = (world_with_trino(World::new()), Recorder::default());
        let page = Page::new(&world, |mut host| {
            host.platform.database = Some(Rc::new(database.clone()));
            host
        });
        page.open(Vec::new());
        page.bench.set_memory_limit(200_000);
        page.call(SetResultBudget { bytes: budget }).unwrap();
        let sql =
            format!("SELECT -- fake: rows=40000 page_rows=2000 run_ms=4000 stream_ms=4000 {fault}");
        let origin = Origin {
            connection: Trino.name(),
            spec: JobSpec::query(&sql),
            at: 0,
            truncation: None,
        };
        let load = Load {
            table: "t".into(),
            if_exists: IfExists::Replace,
            source: LoadSource::Refresh(origin.into()),
        };
        let job = page.call(RunLoad { load }).unwrap();
        let ended = page.ended(&job.key);
        assert_eq!(ended.state().phase(), phase, "{ended:?}");
        assert!(phase == Phase::Failed || database.0.borrow().row_count() == 40_000);
        let all = SearchHistory { filter: HistoryFilter::default(), offset: 0, limit: 2 };
        for entry in page.call(all).unwrap().entries {
            assert_eq!(page.ended(&entry.job).state().phase(), phase, "{}", entry.summary.title);
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn rows_that_nobody_has_looked_at_are_stored_and_each_statements_only_once() {
    for server in SERVERS {
        let world = world_with_trino(World::new());
        let page = world.page();
        let alone = page.run(server, "SELECT n -- fake: rows=900");
        let script = page
            .run(server, "SELECT a -- fake: rows=3\n; DROP TABLE t; SELECT b -- fake: rows=700\n;");
        page.ended(&script);
        let stored = page.call(ListStoredResults {}).unwrap().results;
        let whole =
            |job: JobKey| stored.iter().find(|it| it.job == job && it.is_whole).map(|it| it.rows);
        let jobs = [alone, script.statement(0), script.statement(2), script];
        assert_eq!(jobs.map(whole), [Some(900), Some(3), Some(700), None], "{server:?}");
    }
}
