use super::*;

/// A little over two parts.
const LARGE: u64 = 8500;

impl Browser {
    fn load(&self, text: String, changes: &[(&str, &str)]) -> PlanForm {
        let mut form = self.fill("load", "p1/sales", &[changes, &[("table", "new")]].concat());
        form.answers.file = Some(self.world.files.add("new.csv", text.into_bytes()));
        form
    }
}

/// A header, and rows of about a kilobyte.
fn csv(rows: u64) -> String {
    let filler = "x".repeat(1000);
    (0..rows).fold("n,text\n".into(), |text, n| text + &format!("{n},{filler}\n"))
}

#[wasm_bindgen_test(unsupported = test)]
fn a_small_file_goes_in_one_call_and_its_bad_rows_become_warnings() {
    let browser = Browser::new(BigQuery);
    let text = "n,text\n1,a\n2\n3,c\n4,d,d\n";
    assert_eq!(browser.run(browser.load(text.into(), &[])).state().phase(), Phase::Failed);

    let record = browser.run(browser.load(text.into(), &[("bad_rows", "5")]));
    assert_eq!(record.state().phase(), Phase::Completed);
    assert_eq!(record.summary().title, "Load new.csv into new");
    let warnings: Vec<_> = record.status.warnings.iter().map(|it| &it.message).collect();
    assert_eq!(warnings[0], "2 bad rows were not loaded.");
    assert!(warnings[1].ends_with("line_number: 3"));
    assert_eq!(browser.describe("p1/sales/new").unwrap().rows, Some(2));
    assert!(browser.world.calls(BigQuery, "PUT").is_empty());
}

#[wasm_bindgen_test(unsupported = test)]
fn a_file_arrives_whole_and_once_whichever_call_fails() {
    let faults = [
        (1, "POST /jobs", 0, Effect::LoseReply),
        (LARGE, "POST /jobs", 0, Effect::LoseReply),
        (LARGE, "PUT", 0, Effect::LoseReply),
        (LARGE, "PUT", 1, Effect::LoseRequest),
        (LARGE, "PUT", 2, Effect::LoseReply),
        (LARGE, "PUT", 2, Effect::status(410, "")),
    ];
    for (rows, call, skip, effect) in faults {
        let browser = Browser::new(BigQuery);
        browser.world.fake(BigQuery).add_fault(Fault::new(effect.clone()).on(call).skip(skip));
        let record = browser.run(browser.load(csv(rows), &[]));
        assert_eq!(record.state().phase(), Phase::Completed, "{call} {skip} {effect:?}");
        assert_eq!(
            (record.status.stats.rows_affected, record.status.warnings),
            (Some(rows), vec![])
        );
        assert_eq!(browser.world.jobs(BigQuery).len(), 1);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_upload_shows_progress_and_a_cancel_leaves_no_job() {
    let browser = Browser::new(BigQuery);
    browser.world.fake(BigQuery).settings.latency_ms = 1000;
    let job = browser.start(browser.load(csv(LARGE), &[]));
    let record = browser.page.until(&job, |record| record.status.stats.progress > Some(0.4));
    assert_eq!(record.status.engine_state, "Uploading");
    browser.page.call(Cancel { job: job.clone() }).unwrap();
    assert_eq!(browser.page.ended(&job).state().phase(), Phase::Canceled);
    assert!(browser.world.jobs(BigQuery).is_empty());
}

#[wasm_bindgen_test(unsupported = test)]
fn a_csv_goes_into_a_table_by_the_names_in_its_header() {
    let swapped = "label,n\na,1\n";
    for existing in ["WRITE_APPEND", "WRITE_TRUNCATE_DATA"] {
        for (text, change, phase) in [
            (swapped, ("header_rows", "1"), Phase::Completed),
            (swapped, ("match_by", "POSITION"), Phase::Failed),
            ("1,a\n", ("header_rows", "0"), Phase::Completed),
        ] {
            let browser = Browser::new(BigQuery);
            // The first load finds no table, so it has to guess the columns.
            let first =
                browser.run(browser.load("n,label\n1,a\n".into(), &[("existing", existing)]));
            assert_eq!(first.state().phase(), Phase::Completed);
            let second = browser.run(browser.load(text.into(), &[("existing", existing), change]));
            assert_eq!(second.state().phase(), phase, "{existing} {change:?}");
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_upload_goes_on_from_what_the_server_says_that_it_kept() {
    for lost_reply in 0..7 {
        let browser = Browser::new(BigQuery);
        browser.world.fake(BigQuery).settings.upload_keeps = Some(5 << 18);
        browser
            .world
            .fake(BigQuery)
            .add_fault(Fault::new(Effect::LoseReply).on("PUT").skip(lost_reply));
        let record = browser.run(browser.load(csv(LARGE), &[]));
        assert_eq!(record.status.stats.rows_affected, Some(LARGE), "{lost_reply}");
        assert_eq!(browser.world.jobs(BigQuery).len(), 1);
        // Seven parts, and one question. No reply is the 308 that a browser would hide.
        let calls = browser.world.calls(BigQuery, "PUT");
        assert_eq!(calls.len(), 8);
        assert!(calls.iter().all(|call| call.status != Some(308)));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_load_keeps_odd_names_and_wide_decimals() {
    let browser = Browser::new(BigQuery);
    let sent = |text: &str, changes: &[_]| {
        let changes = [changes, &[("existing", "WRITE_TRUNCATE")]].concat();
        let record = browser.run(browser.load(text.into(), &changes));
        assert_eq!(record.state().phase(), Phase::Completed, "{record:?}");
        browser.last_configuration()["load"].take()
    };
    let guessed = sent("city,Amount ($)\nOslo,1\n", &[]);
    assert!(guessed["autodetect"] == true && guessed["columnNameCharacterMap"] == "V2");
    for text in [
        "city;country\nOslo;NO\n".into(),
        "city;country\n".to_owned() + &"Oslo;NO\n".repeat(600_000),
    ] {
        let named = sent(&text, &[("separator", ";")]);
        assert_eq!(named["schema"]["fields"][1], json!({"name": "country", "type": "STRING"}));
    }
    for format in ["PARQUET", "AVRO", "ORC"] {
        assert_eq!(sent("x", &[("format", format)])["decimalTargetTypes"][1], "BIGNUMERIC");
    }
}
