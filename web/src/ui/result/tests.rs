//! The result's views over a scripted worker, with their real stylesheets.

use std::{
    cell::RefCell,
    rc::Rc,
    sync::atomic::{AtomicBool, Ordering},
};

use jobdeck_core::{
    Error,
    result::{Cell, Column, ColumnPath, Kind, SortKey, Test, View, Window, WorkStage},
};
use jobdeck_workbench::{id::JobKey, protocol::*};
use wasm_bindgen_test::wasm_bindgen_test;

use super::*;
use crate::ui::{
    browser::dom,
    testing::{FakeWorker, Screen, settle},
};

const STYLE: &str = concat!(
    include_str!("../../../styles/tokens.css"),
    include_str!("../../../styles/base.css"),
    include_str!("../../../styles/grid.css"),
    ".result, .result-main, .result-rows { display: flex } .result { flex-direction: column }",
    ".grid { flex: none; width: 600px; height: 322px }",
);

struct Rig {
    worker: FakeWorker,
    screen: Screen,
    shown: RwSignal<bool>,
    /// Numbers another result, which is open beside this one.
    other: RwSignal<i64>,
    state: Rc<RefCell<ResultState>>,
}

fn job() -> ResultId {
    JobKey::new(0, 1).into()
}

/// A result whose cell in row `r` and column `c` is `cell(r, c)`, or else reads `r:c`.
async fn rig(rows: u64, columns: usize, cell: fn(u64, u32) -> Option<Cell<'static>>) -> Rig {
    let state = ResultState { rows, total_rows: Some(rows), ..ResultState::default() };
    let state = Rc::new(RefCell::new(state));
    let columns: Vec<_> =
        (0..columns).map(|c| Column::new(format!("c{c}"), "VARCHAR", Kind::Text)).collect();
    let (worker, opened, read, set) =
        (FakeWorker::default(), state.clone(), state.clone(), state.clone());
    worker.answer(move |_: GetResult| {
        Ok(OpenedResult {
            columns: columns.clone(),
            view: View::default(),
            state: opened.borrow().clone(),
            first_window: None,
        })
    });
    worker.answer(move |call: GetWindow| {
        let mut window = Window::new(read.borrow().view, call.rows.clone());
        for ColumnPath(path) in &call.columns {
            for row in call.rows.clone() {
                window
                    .push(cell(row, path[0]).unwrap_or(Cell::Text(&format!("{row}:{}", path[0]))));
            }
        }
        Ok(window)
    });
    worker.answer(move |_: SetView| {
        set.borrow_mut().view += 1;
        Ok(set.borrow().clone())
    });
    let (shown, other) = (RwSignal::new(true), RwSignal::new(0));
    let screen = worker
        .mount(move || {
            ResultModels::provide();
            let result = || view! { <ResultView id=job() on_rerun=|| () /> };
            let open =
                |number| _ = expect_context::<ResultModels>().of(JobKey::new(number, 2).into());
            view! {
                <style>{STYLE}</style>
                {when(move || shown.get(), result)}
                {keyed(move || Some(other.get()), open)}
            }
        })
        .await;
    settle().await;
    dom::focus(&screen.all("[role=grid]")[0]);
    Rig { worker, screen, shown, other, state }
}

impl Rig {
    fn attributes(&self, selector: &str, name: &str) -> Vec<String> {
        self.screen.all(selector).iter().filter_map(|element| element.get_attribute(name)).collect()
    }

    fn active(&self) -> String {
        let id = &self.attributes("[role=grid]", "aria-activedescendant")[0];
        self.screen.texts(&format!("#{id}")).concat()
    }

    async fn change(&self, change: impl FnOnce(&mut ResultState)) {
        change(&mut self.state.borrow_mut());
        self.worker.emit(Event::Result(job(), self.state.borrow().clone()));
        settle().await;
    }
}

#[wasm_bindgen_test]
async fn a_huge_result_is_a_few_cells_in_reading_order() {
    let rig = rig(10_000_000, 10_000, |_, _| None).await;
    assert_eq!(rig.attributes("[role=grid]", "aria-rowcount"), ["10000001"]);
    assert_eq!(rig.attributes("[role=grid]", "aria-colcount"), ["10001"]);
    for key in ["PageDown", "PageDown", "End", "ArrowLeft", "ArrowUp"] {
        rig.screen.press(key).await;
    }
    assert!(rig.screen.all("[role=gridcell]").len() < 200);
    let number = |text: &String| text.parse::<u64>().unwrap();
    let rows: Vec<_> =
        rig.attributes(".grid-body > *", "aria-rowindex").iter().map(number).collect();
    let columns: Vec<_> =
        rig.attributes("[role=columnheader]", "aria-colindex").iter().map(number).collect();
    assert!(
        [&rows, &columns].iter().all(|list| list.windows(2).all(|pair| pair[1] == pair[0] + 1))
    );
    let line = |row| columns.iter().map(move |column| format!("{}:{}", row - 2, column - 2));
    assert_eq!(rig.screen.texts("[role=gridcell]"), rows.iter().flat_map(line).collect::<Vec<_>>());
    assert!(rig.active().ends_with(":9998"));
}

#[wasm_bindgen_test]
async fn null_empty_and_the_word_null_differ() {
    let cell =
        |_, c| Some([Cell::Null, Cell::Text(""), Cell::Text("NULL"), Cell::Cut("<b>")][c as usize]);
    let rig = rig(1, 4, cell).await;
    assert_eq!(rig.screen.texts("[role=gridcell]"), ["NULL", "", "NULL", "<b>…"]);
    assert_eq!(rig.attributes("[role=gridcell]", "class"), ["null", "quoted", "", "clipped "]);
    assert_eq!(rig.attributes("[role=gridcell]", "aria-label"), ["NULL (no value)", "empty text"]);
}

#[wasm_bindgen_test]
async fn a_refused_sort_leaves_the_view_as_it_was_and_offers_an_export() {
    let rig = rig(5, 2, |_, _| None).await;
    rig.worker.answer(|_: SetView| Err(Error::MemoryLimit { limit_mb: 2048 }));
    for _ in 0..2 {
        rig.screen.all("[role=columnheader]")[0].click();
        settle().await;
    }
    let ascending = vec![SortKey { column: ColumnPath::top(0), descending: false }];
    assert_eq!(rig.worker.calls::<SetView>()[1].view.sort, ascending);
    assert_eq!(rig.attributes("[role=columnheader]", "aria-sort"), ["none", "none"]);
    assert!(rig.screen.texts("[role=alert]")[0].contains("2048 MB"));
    rig.screen.click("Export to a file").await;
    rig.screen.click("Parquet").await;
    assert_eq!(rig.worker.calls::<Export>()[0].scope, ExportScope::All);
}

#[wasm_bindgen_test]
async fn long_work_shows_its_progress_and_can_be_stopped_after_a_tab_switch() {
    let rig = rig(4000, 1, |_, _| None).await;
    rig.screen.click("Export").await;
    rig.screen.click("Excel").await;
    let task = rig.worker.calls::<Export>()[0].task;
    for shown in [false, true] {
        rig.shown.set(shown);
        settle().await;
    }
    assert!(rig.worker.calls::<CancelTask>().is_empty());
    let progress = TaskProgress { task, stage: WorkStage::Writing, done: 1000, total: Some(4000) };
    rig.worker.emit(Event::Progress(progress));
    settle().await;
    assert_eq!(rig.screen.texts(".result-work > span"), ["Exporting: 1,000 of 4,000 rows written"]);
    assert_eq!(rig.attributes("[role=progressbar]", "aria-valuenow"), ["25"]);
    rig.screen.click("Stop").await;
    assert_eq!(rig.worker.calls::<CancelTask>()[0].task, task);
}

#[wasm_bindgen_test]
async fn a_worker_that_lost_the_view_gets_it_back() {
    let rig = rig(100, 3, |_, _| None).await;
    for key in ["ArrowRight", "ArrowUp", "Enter", "ArrowDown"] {
        rig.screen.press(key).await;
    }
    for shown in [false, true] {
        rig.shown.set(shown);
        settle().await;
    }
    let [first, again] = rig.worker.calls::<SetView>().try_into().unwrap();
    assert_eq!(first.view, again.view);
    assert_eq!(rig.attributes("[role=columnheader]", "aria-sort"), ["none", "ascending", "none"]);
    assert_eq!(rig.active(), "0:1");
}

#[wasm_bindgen_test]
async fn failed_rows_say_so_and_can_be_retried() {
    let rig = rig(2, 1, |row, _| (row == 1).then_some(Cell::Failed)).await;
    rig.change(|state| state.failure = Some(Error::TimedOut { server: "Lake".into() })).await;
    assert_eq!(rig.screen.texts("[role=gridcell]"), ["0:0", "failed"]);
    rig.screen.click("Retry").await;
    assert_eq!(rig.worker.calls::<RetryRows>().len(), 1);
}

#[wasm_bindgen_test]
async fn a_record_fills_in_once_its_row_has_come() {
    static HAS_COME: AtomicBool = AtomicBool::new(false);
    let rig = rig(2, 1, |_, _| (!HAS_COME.load(Ordering::Relaxed)).then_some(Cell::Absent)).await;
    rig.screen.click("Inspector").await;
    rig.screen.click("Record").await;
    assert_eq!(rig.screen.texts(".inspector-record dd"), ["loading"]);

    HAS_COME.store(true, Ordering::Relaxed);
    rig.change(|state| state.loaded_rows = 2).await;
    assert_eq!(rig.screen.texts(".inspector-record dd"), ["0:0"]);
}

#[wasm_bindgen_test]
async fn a_result_on_screen_outlasts_any_number_of_others() {
    let rig = rig(2, 1, |_, _| None).await;
    for number in 1..60 {
        rig.other.set(number);
        settle().await;
    }
    rig.screen.press("ArrowDown").await;
    assert_eq!(rig.active(), "1:0");
}

#[wasm_bindgen_test]
async fn a_released_result_waits_to_be_asked_for() {
    let rig = rig(2, 1, |_, _| None).await;
    rig.change(|state| state.released = true).await;
    assert!(rig.screen.all("[role=grid]").is_empty());
    rig.worker.answer(|_: GetResult| Err(Error::ResultsGone("they expired".into())));
    rig.screen.click("Load again").await;
    assert_eq!(rig.screen.texts("[role=alert] button"), ["Submit again"]);
}

#[wasm_bindgen_test]
async fn a_dragged_scrollbar_fetches_only_where_it_stops() {
    let rig = rig(10_000_000, 1, |_, _| Some(Cell::Absent)).await;
    let sent = rig.worker.calls::<FetchRows>().len();
    let grid = &rig.screen.all("[role=grid]")[0];
    for top in [1_000_000, 2_000_000, 3_000_000] {
        grid.set_scroll_top(top);
        grid.dispatch_event(&web_sys::Event::new("scroll").unwrap()).unwrap();
        leptos::task::tick().await;
    }
    // A fetch for an earlier place would have been sent before this one.
    let is_at_the_stop = |fetch: &FetchRows| fetch.rows.start > 7_000_000;
    while !rig.worker.calls::<FetchRows>().iter().any(is_at_the_stop) {
        settle().await;
    }
    let [fetch] = rig.worker.calls::<FetchRows>().split_off(sent).try_into().unwrap();
    assert!(fetch.rows.start.abs_diff(7_500_000) < 1000 && fetch.rows.count() < 500);
}

#[wasm_bindgen_test]
fn the_footer_says_what_the_view_covers() {
    let state = ResultState {
        rows: 5000,
        total_rows: Some(5000),
        loaded_rows: 500,
        ..ResultState::default()
    };
    let say = |state: &ResultState, search: &str| {
        footer::coverage(state, &View { search: search.into(), ..View::default() })
    };
    assert_eq!(say(&state, ""), "5,000 rows (500 loaded)");
    let endless = ResultState { total_rows: None, ..state.clone() };
    assert_eq!(say(&endless, ""), "First 5,000 rows (there may be more)");
    let capped = ResultState { rows: 7, truncation: Some("Cut.".into()), ..state };
    assert_eq!(
        say(&capped, "x"),
        "7 of 5,000 rows · filtered over the rows that the engine returned"
    );
}

#[wasm_bindgen_test]
fn filters_and_shares_read_truthfully() {
    let say = |test, negated| explore::describe(&test, negated);
    assert_eq!(say(Test::Equals("NULL".into()), true), "≠ 'NULL'");
    assert_eq!(say(Test::Range { min: Some("1".into()), max: None }, true), "not ≥ 1");
    let shares = [0, 1, 50_000, 99_999, 100_000].map(|part| explore::share(part, 100_000));
    assert_eq!(shares, ["0%", "0.1%", "50%", "99.9%", "100%"]);
}
