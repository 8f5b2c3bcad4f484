//! Where the server's list of jobs meets our history.

use jobdeck_fakes::Outcome as Truth;

use super::*;

fn list(page: &Page, server: Server, next: Option<String>) -> ServerJobs {
    page.call(ListServerJobs { connection: server.name(), all_users: false, page: next }).unwrap()
}

fn open_latest(page: &Page, server: Server) -> JobRecord {
    let id = list(page, server, None).jobs.remove(0).id;
    page.call(OpenJob { connection: server.name(), id }).unwrap()
}

fn history_length(page: &Page) -> u32 {
    page.call(SearchHistory { filter: HistoryFilter::default(), offset: 0, limit: 0 })
        .unwrap()
        .total
}

/// A job whose one poll a proxy has refused.
fn lost(world: &World, page: &Page, sql: &str) -> JobKey {
    world.fault(Dremio, "GET /job/*", 1, Effect::Html(403));
    let job = page.run(Dremio, sql);
    assert!(page.ended(&job).may_still_run());
    job
}

#[wasm_bindgen_test(unsupported = test)]
fn opening_a_job_that_we_lost_track_of_takes_the_servers_word() {
    for run_ms in [100, 600_000] {
        let world = World::new();
        let page = world.page();
        let job = lost(&world, &page, &format!("SELECT 1 -- fake: run_ms={run_ms}"));
        let opened = open_latest(&page, Dremio);
        assert_eq!((&opened.key, opened.state().has_ended()), (&job, run_ms == 100));
        assert_eq!(page.ended(&job).state().phase(), Phase::Completed);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_job_that_we_lost_track_of_can_be_canceled() {
    let world = World::new();
    let page = world.page();
    let job = lost(&world, &page, "SELECT 1 -- fake: run_ms=600000");
    page.call(Cancel { job: job.clone() }).unwrap();
    assert_eq!(page.ended(&job).state().phase(), Phase::Canceled);
    assert_eq!(world.jobs(Dremio)[0].outcome, Truth::Canceled);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_read_whose_submit_was_lost_is_in_the_history_once() {
    let world = World::new();
    let page = world.page();
    world.fault(Dremio, "POST /sql", 1, Effect::LoseReply);
    let job = page.ended(&page.run(Dremio, "SELECT 1;"));
    assert_eq!(job.state().phase(), Phase::Unknown);
    let opened = open_latest(&page, Dremio);
    assert_eq!((opened.key.clone(), opened.state().phase()), (job.key, Phase::Completed));
    assert_eq!((history_length(&page), opened.is_foreign), (1, false));
}

#[wasm_bindgen_test(unsupported = test)]
fn anothers_write_of_the_same_text_is_not_taken_for_a_lost_one() {
    let world = World::new();
    let page = world.page();
    world.fault(Dremio, "POST /sql", 1, Effect::LoseRequest);
    let job = page.ended(&page.run(Dremio, "INSERT t")).key;
    world.fake(Dremio).add_job("", "colleague", "INSERT t", world.now() as u64).unwrap();
    let opened = open_latest(&page, Dremio);
    assert_eq!((opened.is_foreign, opened.status.stats.user.as_deref()), (true, Some("colleague")));
    assert_eq!(page.ended(&opened.key).status.stats.user.as_deref(), Some("colleague"));
    assert_eq!(page.job(&job).state().phase(), Phase::Unknown);
}

#[wasm_bindgen_test(unsupported = test)]
fn new_jobs_do_not_repeat_rows_on_a_later_page() {
    let world = World::new();
    let page = world.page();
    let add = |count| {
        for _ in 0..count {
            world.fake(Dremio).add_job("", "analyst", "SELECT 1", world.now() as u64).unwrap();
        }
    };
    add(130);
    let mut all = ServerJobList::default();
    all.extend(list(&page, Dremio, None));
    add(20);
    all.extend(list(&page, Dremio, all.next_page().map(String::from)));
    assert_eq!((all.jobs().len(), all.next_page()), (130, None));
}

fn listed(id: &str) -> ServerJob {
    let summary = JobSummary::new(&JobSpec::default(), &JobStatus::default(), None);
    ServerJob { id: id.into(), user: None, sql: String::new(), summary }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_listed_job_is_known_by_its_whole_id() {
    let is_job =
        |line, id: &str| listed(line).is_job(&JobHandle { id: id.into(), ..JobHandle::default() });
    assert!(["job_1", "p1:job_1", "p1:EU.job_1"].iter().all(|line| is_job(line, "job_1")));
    assert!(!is_job("p1:EU.script_job_1", "job_1") && !is_job("", ""));
}

#[wasm_bindgen_test(unsupported = test)]
fn hidden_jobs_are_each_listed() {
    let mut all = ServerJobList::default();
    for ids in [["a", ""], ["", "a"]] {
        all.extend(ServerJobs { jobs: ids.map(listed).into(), next: None });
    }
    assert_eq!(all.into_jobs(), ["a", "", ""].map(listed));
}

#[wasm_bindgen_test(unsupported = test)]
fn trino_lists_its_queries_and_our_own_open() {
    let world = world_of_every_server();
    let page = world.page();
    let job = page.ended(&page.run(Trino, "SELECT 1")).key;
    assert_eq!(open_latest(&page, Trino).key, job);
    page.ended(&page.run(Trino, "SELECT 2 -- fake: fail=GENERIC"));
    let phases: Vec<_> = list(&page, Trino, None).jobs.iter().map(|it| it.summary.phase).collect();
    assert_eq!(phases, [Phase::Failed, Phase::Completed]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_typo_in_the_settings_is_no_write() {
    let spec = JobSpec { settings: "{labels".into(), ..JobSpec::query("SELECT 1") };
    let answer = World::new().page().call(Writes { connection: BigQuery.name(), spec });
    assert!(answer.unwrap_err().to_string().contains("not a JSON object"));
}
