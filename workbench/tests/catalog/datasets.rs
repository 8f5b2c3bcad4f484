use super::*;

impl Browser {
    fn access(&self) -> AccessList {
        self.page.call(GetAccess { connection: self.connection(), path: path("p1/sales") }).unwrap()
    }

    fn set_access(&self, AccessList { version, grants, .. }: AccessList) -> Result<AccessList> {
        let (connection, path) = (self.connection(), path("p1/sales"));
        self.page.call(SetAccess { connection, path, version, grants })
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_dataset_is_created_described_and_deleted() {
    let browser = Browser::new(BigQuery);
    assert!(browser.apply(browser.fill("create", "p1", &[("name", "no spaces")])).is_err());
    browser.names("p1");
    browser.apply(browser.fill("create", "p1", &[("name", "drafts"), ("location", "EU")])).unwrap();
    assert!(browser.names("p1").contains(&"drafts".into()));

    browser.apply(browser.fill("describe", "p1/drafts", &[("description", "Mine")])).unwrap();
    let drafts = browser.describe("p1/drafts").unwrap();
    assert_eq!(drafts.comment.as_deref(), Some("Mine"));
    assert!(drafts.facts.contains(&("Location".into(), Fact::Text("EU".into()))));

    browser.apply(browser.fill("delete", "p1/drafts", &[])).unwrap();
    assert!(!browser.names("p1").contains(&"drafts".into()));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_change_whose_reply_is_lost_is_not_said_to_have_failed() {
    let browser = Browser::new(BigQuery);
    let create = || browser.apply(browser.fill("create", "p1", &[("name", "drafts")]));
    browser.world.fault(BigQuery, "POST", 1, Effect::LoseReply);
    assert!(create().unwrap_err().to_string().starts_with("The change may or may not"));
    assert!(browser.names("p1").contains(&"drafts".into()));
    assert_eq!(create().unwrap_err().status(), Some(409));
}

#[wasm_bindgen_test(unsupported = test)]
fn tables_are_deleted_only_after_the_name_is_typed() {
    let browser = Browser::new(BigQuery);
    let wrong = browser.apply(browser.fill("delete", "p1/sales", &[("confirmation", "Sales")]));
    assert_eq!(wrong, Err(Error::Invalid("Type sales to confirm.".into())));
    assert!(browser.world.calls(BigQuery, "DELETE").is_empty());

    let while_empty = browser.fill("delete", "p1/archive", &[]);
    browser.page.ended(&browser.page.run(BigQuery, "CREATE TABLE archive.late AS SELECT 1"));
    assert_eq!(browser.apply(while_empty).unwrap_err().status(), Some(400));

    browser.apply(browser.fill("delete", "p1/sales", &[("confirmation", "sales")])).unwrap();
    assert_eq!(browser.names("p1"), ["analytics", "archive", "payroll"]);
}

#[wasm_bindgen_test(unsupported = test)]
fn saving_access_carries_through_what_we_do_not_understand() {
    let browser = Browser::new(BigQuery);
    let before = browser.access();
    assert_eq!(before.grants[3].grantee, "p1.reports.totals");
    assert!(before.grants[2].condition.as_ref().unwrap().starts_with("request.time"));

    let mut list = before.clone();
    list.grants[1].role = "WRITER".into();
    let (role, kind, grantee) = ("READER".into(), "domain".into(), " example.org".into());
    list.grants.push(Grant { role, kind, grantee, ..Grant::default() });
    let after = browser.set_access(list).unwrap();
    assert_eq!(after, browser.access());
    assert_eq!(after.grants[2..5], before.grants[2..]);
    assert!(after.grants[4].original.as_ref().unwrap().contains(r#""since":"2031""#));
    assert_eq!((&*after.grants[1].role, &*after.grants[5].grantee), ("WRITER", "example.org"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_list_that_someone_else_changed_is_not_overwritten() {
    let browser = Browser::new(BigQuery);
    let (mine, mut theirs) = (browser.access(), browser.access());
    theirs.grants.remove(1);
    let theirs = browser.set_access(theirs).unwrap();
    assert!(browser.set_access(mine).unwrap_err().to_string().starts_with("Nothing was saved"));
    assert_eq!(browser.access(), theirs);
}

#[wasm_bindgen_test(unsupported = test)]
fn a_save_holds_whatever_becomes_of_its_request_or_the_description() {
    for effect in [Effect::LoseReply, Effect::Resend, Effect::LoseRequest] {
        let browser = Browser::new(BigQuery);
        let mut list = browser.access();
        list.grants.remove(1);
        browser.apply(browser.fill("describe", "p1/sales", &[("description", "New")])).unwrap();
        browser.world.fault(BigQuery, "PATCH", 1, effect);
        assert_eq!(browser.set_access(list.clone()).unwrap().grants, list.grants);
        assert_eq!(browser.access().grants, list.grants);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn routines_and_models_are_listed_described_and_counted_before_a_delete() {
    let browser = Browser::new(BigQuery);
    let holds = || {
        let (connection, action) = (browser.connection(), "delete".into());
        let form = browser.page.call(GetForm { connection, action, path: path("p1/archive") });
        format!("{:?}", form.unwrap().inputs)
    };
    let create = |what| browser.page.ended(&browser.page.run(BigQuery, &format!("CREATE {what}")));
    create("FUNCTION archive.total(n INT64) AS (n)");
    assert!(holds().contains("archive holds 1 routine,"), "{}", holds());
    for what in [
        "TABLE archive.total (n INT64)",
        "FUNCTION archive.vat(n INT64) AS (n)",
        "MODEL archive.churn",
    ] {
        create(what);
    }
    assert!(holds().contains("holds 1 table, 2 routines and 1 model,"), "{}", holds());
    browser.world.fake(BigQuery).settings.list_page = 1;
    assert_eq!(browser.names("p1/archive"), ["churn", "total", "total()", "vat()"]);

    assert_eq!(browser.describe("p1/archive/total").unwrap().kind, EntryKind::Table);
    let routine = browser.describe("p1/archive/total()").unwrap();
    let arguments = Fact::Text("prices ARRAY<NUMERIC>, rate ANY TYPE".into());
    assert!(routine.facts.contains(&("Arguments".into(), arguments)) && routine.sql.is_some());
    assert_eq!(routine.kind.sql_path(&path("p1/archive/total()")), path("p1/archive/total"));
    let model = browser.describe("p1/archive/churn").unwrap();
    assert_eq!((model.kind, model.fields.len()), (EntryKind::Model, 2));
}

#[wasm_bindgen_test(unsupported = test)]
fn routines_that_cannot_be_listed_hide_no_table_and_leave_no_dataset_surely_empty() {
    let browser = Browser::new(BigQuery);
    browser.world.fault(BigQuery, "GET /routines", 9, Effect::status(403, "accessDenied"));
    let page = browser.world.run(browser.world.client(BigQuery).children(&path("p1/sales"), None));
    let page = page.unwrap();
    assert_eq!(page.entries.len(), 3);
    assert!(page.warning.unwrap().contains("bigquery.routines.list"));
    assert!(browser.apply(browser.fill("delete", "p1/archive", &[])).is_err());
}
