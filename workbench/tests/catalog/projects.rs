use jobdeck_core::connection::Connection;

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
    page.until(&earlier, |job| job.handle().is_some());
    page.call(SetBillingProject { connection: BigQuery.name(), project: "p2".into() }).unwrap();
    drop(page);

    let page = Page::new(&world, |host| host);
    let billing = page.open(Vec::new()).connections.into_iter().find_map(|it| it.billing_project);
    assert_eq!(billing.as_deref(), Some("p2"));
    let later = page.run(BigQuery, "SELECT 2");
    for (job, project, context) in [(later, "p2", vec![]), (earlier, "p1", path("p1"))] {
        let record = page.ended(&job);
        assert_eq!(record.state().phase(), Phase::Completed);
        assert_eq!(record.handle().unwrap().project.as_deref(), Some(project));
        assert_eq!(page.call(PrepareRerun { job }).unwrap().state.context, context);
    }
    assert!(
        page.call(SetBillingProject { connection: DremioCloud.name(), project: "p2".into() })
            .is_err()
    );
}

/// Who pays for a connection's jobs after a reload, and which projects are pinned.
fn choices(world: &Rc<World>, name: &str) -> (String, Vec<String>) {
    let page = Page::new(world, |host| host);
    let info = page.open(Vec::new()).connections.into_iter().find(|it| it.connection.id == name);
    let tree = GetTree { connection: name.into(), outline: opened(&[]), offset: 0, limit: 50 };
    let pinned = page.call(tree).unwrap().rows.into_iter().filter(|row| row.pinned);
    (info.unwrap().billing_project.unwrap(), pinned.map(|row| row.text).collect())
}

fn choose(page: &Page, connection: &str, billing: &str, pin: &str) {
    page.call(SetBillingProject { connection: connection.into(), project: billing.into() })
        .unwrap();
    page.call(PinProject { connection: connection.into(), project: pin.into(), pinned: true })
        .unwrap();
}

#[wasm_bindgen_test(unsupported = test)]
fn choices_follow_a_rename_and_go_with_their_connection() {
    let world = World::new();
    let page = world.page();
    let named = |name: &str| Connection { name: name.into(), ..BigQuery.connection() };
    let id = page.add_connection(named("Old")).id;
    choose(&page, &id, "p2", "open");
    page.call(SaveConnection { connection: Connection { id: id.clone(), ..named("New") } })
        .unwrap();
    assert_eq!(choices(&world, &id), ("p2".into(), path("open")));
    page.call(RemoveConnection { connection: id, cancel_jobs: false }).unwrap();
    let namesake = page.add_connection(named("New")).id;
    assert_eq!(choices(&world, &namesake), ("p1".into(), vec![]));
}

#[wasm_bindgen_test(unsupported = test)]
fn choices_travel_in_a_workspace_file_and_replace_none() {
    let source = World::new().page();
    choose(&source, &BigQuery.name(), "p2", "theirs");
    let file = source.export_workspace(Vec::new());

    let (fresh, used) = (World::new(), World::new());
    choose(&used.page(), &BigQuery.name(), "p3", "ours");
    for (world, billing, pinned) in [(fresh, "p2", "theirs"), (used, "p3", "ours/theirs")] {
        assert!(world.page().import_workspace(file.replace("p2", "p2/jobs")).is_err());
        (0..2).for_each(|_| _ = world.page().import_workspace(&*file).unwrap());
        assert_eq!(choices(&world, &BigQuery.name()), (billing.into(), path(pinned)));
    }
}
