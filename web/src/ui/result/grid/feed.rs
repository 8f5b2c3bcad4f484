//! Keeps the text around the viewport at hand, with one request in flight at a time.

use std::ops::Range;

use gloo_timers::callback::Timeout;
use jobdeck_core::{Error, result::Window};
use jobdeck_workbench::{
    grid::{ColumnId, Sheet, WindowCache},
    protocol::{FetchRows, GetWindow},
};
use leptos::prelude::*;

use crate::ui::{
    kit::{Tasks, watch},
    result::model::ResultModel,
};

/// A window reaches this far past the viewport. The next is asked for when half is used up.
const SPARE_ROWS: u64 = 32;
const SPARE_PIXELS: f64 = 800.0;
/// Rows this near to the viewport are fetched from the engine.
const FETCH_MARGIN: u64 = 100;
/// After a jump, a fetch waits this long for the next, so that a dragged scrollbar fetches nothing
/// on its way.
const FETCH_DELAY_MS: u32 = 70;

#[derive(Clone, Copy)]
pub struct Feed {
    model: ResultModel,
    tasks: Tasks,
    pub cache: RwSignal<WindowCache>,
    /// The view that the cache holds.
    view: StoredValue<u32>,
    asking: StoredValue<bool>,
    fetching: StoredValue<(Range<u64>, Option<Timeout>), LocalStorage>,
}

impl Feed {
    pub fn new(model: ResultModel) -> Self {
        let feed = Self {
            model,
            tasks: Tasks::here(),
            cache: RwSignal::default(),
            view: StoredValue::new(model.state.read_untracked().view),
            asking: StoredValue::default(),
            fetching: StoredValue::new_local((0..1, None)),
        };
        watch(move || {
            model.state.track();
            feed.cache.update(WindowCache::rows_changed);
        });
        // Columns are fitted to text as it comes, so another format needs it to come again.
        let edits = Memo::new(move |_| model.sheet.read().edits());
        let formats =
            Memo::new(move |_| edits.with(|_| model.sheet.read_untracked().layout().formats()));
        let fitted = StoredValue::new(formats.get_untracked());
        watch(move || {
            if std::mem::replace(&mut *fitted.write_value(), formats.get()) != *formats.read() {
                feed.cache.set(WindowCache::default());
            }
        });
        if let Some((window, columns)) = std::mem::take(&mut *model.first_window.write_value()) {
            feed.take(window, columns);
        }
        feed
    }

    /// Asks for more text if it is running short, and tells whether the viewport's is here.
    pub fn supply(self, sheet: &Sheet) -> bool {
        let view = self.model.state.read_untracked().view;
        if std::mem::replace(&mut *self.view.write_value(), view) != view {
            *self.cache.write_untracked() = WindowCache::default();
        }
        let covers = |rows, pixels| {
            self.cache.read_untracked().covers(&sheet.scroll.rows(rows), &columns(sheet, pixels))
        };
        if covers(SPARE_ROWS / 2, SPARE_PIXELS / 2.0) {
            return true;
        }
        if !self.asking.get_value() {
            self.ask(sheet);
        }
        covers(0, 0.0)
    }

    fn ask(self, sheet: &Sheet) {
        self.asking.set_value(true);
        let reply = self.model.backend.call(GetWindow {
            result: self.model.id(),
            rows: sheet.scroll.rows(SPARE_ROWS),
            columns: sheet.layout().paths(sheet.span(SPARE_PIXELS).places()),
            max_chars: GetWindow::GRID_CHARS,
        });
        let columns = columns(sheet, SPARE_PIXELS);
        self.tasks.spawn(async move {
            match reply.await {
                Ok(window) => self.take(window, columns),
                // The view is mounted anew once another worker is ready.
                Err(Error::Stopped(_)) => {}
                Err(error) => self.model.fail(error),
            }
        });
    }

    fn take(self, window: Window, columns: Vec<ColumnId>) {
        self.asking.set_value(false);
        if window.view == self.view.get_value() {
            self.model.sheet.write().fit(&window, &columns);
            self.cache.write().insert(window, columns);
        }
        self.cache.notify();
    }

    /// Has the worker fetch the rows around the viewport, if they may be missing.
    pub fn fetch(self, sheet: &Sheet) {
        let state = self.model.state.read_untracked();
        if state.total_rows == Some(state.loaded_rows) {
            return;
        }
        // Steps of several rows keep calls few while scrolling.
        let shown = sheet.scroll.rows(0);
        let start = (shown.start - shown.start % SPARE_ROWS).saturating_sub(FETCH_MARGIN);
        let rows = start..shown.end.next_multiple_of(SPARE_ROWS) + FETCH_MARGIN;
        let (before, timer) = &mut *self.fetching.write_value();
        if rows != *before {
            let jumped = rows.start >= before.end || rows.end <= before.start;
            let (backend, id) = (self.model.backend, self.model.id());
            *before = rows.clone();
            let send = move || backend.send(FetchRows { result: id, rows });
            *timer = Some(Timeout::new(if jumped { FETCH_DELAY_MS } else { 0 }, send));
        }
    }
}

fn columns(sheet: &Sheet, margin: f64) -> Vec<ColumnId> {
    sheet.span(margin).places().map(|place| sheet.layout().shown()[place]).collect()
}
