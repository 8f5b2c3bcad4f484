use super::*;

fn pin(page: &Page, project: &str, pinned: bool) -> Result<()> {
    page.call(PinProject { connection: BigQuery.name(), project: project.into(), pinned })
}

#[wasm_bindgen_test(unsupported = test)]
fn a_pinned_project_is_browsed_though_unlisted_and_is_kept() {
    let mut browser = Browser::new(BigQuery);
    browser.world.fake(BigQuery).settings.projects = path("p1/public-data");
    assert!(matches!(pin(&browser.page, "../jobs", true), Err(Error::Invalid(_))));
    pin(&browser.page, " public-data ", true).unwrap();

    browser.page = browser.world.page();
    let outline = Outline { opened: vec![(path("p1"), false)], ..Outline::default() };
    assert_eq!(browser.lines(&outline), ["Project P1", "public-data"]);
    assert_eq!(browser.names("public-data/analytics"), ["events"]);
    pin(&browser.page, "public-data", false).unwrap();
    assert_eq!(browser.lines(&outline), ["Project P1"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_new_billing_project_takes_new_jobs_and_leaves_earlier_ones() {
    let world = World::new();
    let page = world.page();
    let earlier = page.run(BigQuery, "SELECT 1 -- fake: run_ms=600000");
    page.until(&earlier, |job| job.handle.is_some());
    page.call(SetBillingProject { connection: BigQuery.name(), project: "p2".into() }).unwrap();
    drop(page);

    let page = Page::new(&world, |host| host);
    let billing = page.open(Vec::new()).connections.into_iter().find_map(|it| it.billing_project);
    assert_eq!(billing.as_deref(), Some("p2"));
    let later = page.run(BigQuery, "SELECT 2");
    for (job, project) in [(later, "p2"), (earlier, "p1")] {
        let record = page.ended(&job);
        assert_eq!(record.state().phase(), Phase::Completed);
        assert_eq!(record.handle.unwrap().project.as_deref(), Some(project));
    }
    assert!(
        page.call(SetBillingProject { connection: DremioCloud.name(), project: "p2".into() })
            .is_err()
    );
}
