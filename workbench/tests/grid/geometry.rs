//! Scrolling, column layout and the pool of slots, at any size.

#![cfg(not(target_arch = "wasm32"))]

use std::collections::VecDeque;

use jobdeck_core::result::{Cell, Column, ColumnPath, Kind, Window};
use jobdeck_workbench::grid::{End, Layout, ROW_HEIGHT, Scroll, SlotPool, WindowCache};
use proptest::{prelude::*, test_runner::RngSeed};

fn scroll(rows: u64, viewport: f64) -> Scroll {
    let mut scroll = Scroll::default();
    scroll.resize(rows, viewport);
    scroll
}

fn text(name: &str) -> Column {
    Column::new(name, "VARCHAR", Kind::Text)
}

fn nested() -> Layout {
    let geo = Column::new("geo", "STRUCT", Kind::Struct(vec![text("lat"), text("lon")]));
    let home = Column::new("home", "STRUCT", Kind::Struct(vec![text("city"), geo]));
    Layout::new(&[text("id"), home, text("note")], 7.0)
}

fn names(layout: &Layout) -> String {
    layout.shown().iter().map(|&id| layout.column(id).name()).collect::<Vec<_>>().join(" ")
}

fn window(view: u32, first: u64, cells: &[Cell]) -> Window {
    let mut window = Window::new(view, first..first + cells.len() as u64);
    cells.iter().for_each(|&cell| window.push(cell));
    window
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn the_scrollbar_reaches_both_ends(bits in 0..40u32, extra in 0..99u64, viewport in 30..2000u32) {
        let (rows, viewport) = ((1 << bits) + extra, f64::from(viewport));
        let mut scroll = scroll(rows, viewport);
        prop_assert!(scroll.spacer() < 17_895_697.0);
        let end = (scroll.spacer() - viewport).max(0.0);
        scroll.follow_bar(0.0, end);
        prop_assert_eq!((scroll.rows(0).end, scroll.bar()), (rows, end));
        scroll.follow_bar(end, 0.0);
        prop_assert_eq!((scroll.rows(0).start, scroll.bar()), (0, 0.0));
    }

    #[test]
    fn small_moves_are_exact_anywhere(row in 100..9_999_999_900u64, by in -20..20i32) {
        let mut scroll = scroll(10_000_000_000, 600.0);
        scroll.center(row);
        let (top, bar) = (scroll.rows(0).start, scroll.bar());
        prop_assert!(scroll.rows(0).contains(&row));
        prop_assert!(bar > 0.0 && bar < scroll.spacer() - 600.0);
        scroll.move_by(f64::from(by) * ROW_HEIGHT);
        prop_assert_eq!(Some(scroll.rows(0).start), top.checked_add_signed(by.into()));
        scroll.reveal(row + 50);
        let offset = scroll.offset();
        scroll.reveal(row + 51);
        prop_assert_eq!(scroll.offset() - offset, ROW_HEIGHT);
        prop_assert_eq!(scroll.row_at(599.0), row + 51);
    }

    #[test]
    fn a_strip_stays_in_order_and_touches_only_entering_slots(
        ranges in prop::collection::vec((0..40u64, 0..12u64), 1..20),
    ) {
        let (mut strip, mut placed, mut made) = (SlotPool::default(), VecDeque::new(), 0);
        for (start, length) in ranges {
            let before: Vec<(u64, u32)> = strip.iter_mut().map(|(at, slot)| (at, *slot)).collect();
            let range = start..start + length;
            strip.show(range.clone(), |spare, end| {
                let slot = spare.unwrap_or_else(|| { made += 1; made });
                placed.retain(|&other| other != slot);
                if end == End::Front { placed.push_front(slot) } else { placed.push_back(slot) }
                slot
            });
            let slots: Vec<u32> = strip.iter_mut().map(|(_, slot)| *slot).collect();
            placed.retain(|slot| slots.contains(slot));
            prop_assert_eq!(&placed, &slots);
            prop_assert_eq!(strip.range(), range.clone());
            for (at, slot) in before.iter().filter(|(at, _)| range.contains(at)) {
                prop_assert_eq!(strip.get(*at), Some(slot));
            }
            let reused = before.iter().filter(|(_, slot)| slots.contains(slot)).count();
            prop_assert_eq!(reused, before.len().min(slots.len()));
        }
    }

    #[test]
    fn any_edits_leave_every_column_reachable(
        edits in prop::collection::vec((0..7u8, 0..9usize, 0..9usize), 0..30),
        viewport in 200..900u32,
    ) {
        let (mut layout, viewport) = (nested(), f64::from(viewport));
        for (edit, a, b) in edits {
            let count = layout.shown().len();
            let id = layout.shown()[a % count];
            match edit {
                0 => layout.set_pinned(id, b % 2 == 0),
                1 => layout.set_hidden(id, true),
                2 => layout.resize(id, Some(b as f64 * 90.0)),
                3 => layout.expand(id),
                4 => layout.collapse(layout.column(id).parent.unwrap_or(id)),
                5 => layout.show_all(),
                _ => {
                    layout.move_to(id, b % count);
                    prop_assert_eq!(layout.place(id), Some(b % count));
                }
            }
        }
        prop_assert!(!layout.shown().is_empty());
        prop_assert!(layout.shown().is_sorted_by_key(|&id| !layout.column(id).pinned));
        for place in 0..layout.shown().len() {
            let scrolled = layout.reveal(place, 0.0, viewport);
            let span = layout.span(scrolled, viewport, 0.0);
            prop_assert!(span.places().any(|drawn| drawn == place));
            let x = layout.left(place) - if place < span.frozen { 0.0 } else { scrolled };
            prop_assert_eq!(layout.place_at(x + 1.0, scrolled, viewport), place);
        }
    }
}

#[test]
fn a_finger_moves_by_its_own_distance_where_the_thumb_moves_to_scale() {
    let mut scroll = scroll(10_000_000, 560.0);
    scroll.follow_bar(0.0, 2_000_000.0);
    let middle = scroll.rows(0).start;
    assert!(middle.abs_diff(5_000_000) < 1_000);
    scroll.follow_bar(2_000_000.0, 2_000_000.0 + 3.0 * ROW_HEIGHT);
    assert_eq!(scroll.rows(0).start, middle + 3);
}

#[test]
fn structs_expand_and_collapse_in_place() {
    let mut layout = nested();
    assert_eq!(names(&layout), "id home.city home.geo.lat home.geo.lon note");
    let home = layout.id_of(&ColumnPath::top(1)).unwrap();
    layout.collapse(home);
    assert_eq!(names(&layout), "id home note");
    layout.set_pinned(home, true);
    layout.expand(home);
    assert_eq!(names(&layout), "home.city home.geo id note");
    assert_eq!(layout.paths(1..2), [ColumnPath(vec![1, 1])]);
}

#[test]
fn hidden_fields_stay_hidden_as_their_struct_collapses_and_expands() {
    let mut layout = nested();
    let paths = [&[1][..], &[1, 1], &[1, 1, 0], &[1, 1, 1]].map(|path| ColumnPath(path.into()));
    let [home, geo, lat, lon] = paths.each_ref().map(|path| layout.id_of(path).unwrap());
    layout.set_hidden(lat, true);
    layout.collapse(home);
    layout.set_hidden(home, true);
    layout.set_hidden(home, false);
    assert_eq!((names(&layout), layout.hidden()), ("id home note".into(), 1));
    assert!(layout.is_rearranged() && layout.hidden_fields() == paths[2..3]);
    layout.expand(home);
    layout.expand(geo);
    assert_eq!(names(&layout), "id home.city home.geo.lon note");

    layout.set_hidden(lon, true);
    layout.collapse(home);
    assert_eq!(layout.hidden_fields(), paths[1..]);
    layout.expand(home);
    assert_eq!(names(&layout), "id home.city note");
    layout.set_hidden(geo, false);
    assert_eq!((names(&layout), layout.hidden()), ("id home.city home.geo note".into(), 0));
}

#[test]
fn an_unpinned_column_returns_to_its_place() {
    let mut layout = Layout::new(&["a", "b", "c"].map(text), 7.0);
    let b = layout.shown()[1];
    layout.set_pinned(b, true);
    assert_eq!(names(&layout), "b a c");
    layout.set_pinned(b, false);
    assert_eq!(names(&layout), "a b c");
}

#[test]
fn few_of_ten_thousand_columns_are_drawn_and_any_is_found() {
    let columns: Vec<_> = (0..10_000).rev().map(|n| text(&format!("C{n}"))).collect();
    let layout = Layout::new(&columns, 7.0);
    let found = layout.find(" c99");
    assert_eq!((found.len(), layout.place(found[0])), (111, Some(9_900)));
    let span = layout.span(layout.reveal(9_999, 0.0, 1000.0), 1000.0, 0.0);
    assert_eq!(span.scrolling.end, 10_000);
    assert!(span.scrolling.len() < 15);
}

#[test]
fn numbers_widen_their_column_and_line_up_but_text_holds_still() {
    let mut layout = Layout::new(&[Column::new("n", "DOUBLE", Kind::Float), text("t")], 10.0);
    let [number, words] = layout.shown().try_into().unwrap();
    layout.fit(&window(0, 0, &["12345678", "0.125"].map(Cell::Text)), &[number]);
    assert_eq!(["12345678", "0.125", "1.5"].map(|n| layout.column(number).padding(n)), [4, 0, 2]);
    let width = layout.width(0);
    assert!(layout.fit(&window(0, 0, &[Cell::Text("1234567890")]), &[number]));
    assert_eq!(layout.width(0), width + 20.0);

    layout.fit(&window(0, 0, &[Cell::Null, Cell::Absent]), &[words]);
    layout.fit(&window(0, 0, &[Cell::Text("日本語日本語日")]), &[words]);
    assert_eq!(layout.width(1), width + 20.0);
    let fits = |(text, blanks)| layout.surely_fits(0, text, blanks);
    assert_eq!([("1234567890", 4), ("1234567890", 5), ("é", 0)].map(fits), [true, false, false]);
    assert!(!layout.fit(&window(0, 0, &[Cell::Text(&"x".repeat(40))]), &[words]));
}

#[test]
fn the_cache_asks_again_only_for_gaps_and_forgets_other_views() {
    let column = nested().shown()[0];
    let mut cache = WindowCache::default();
    cache.insert(window(1, 0, &[Cell::Text("a"), Cell::Null]), vec![column]);
    cache.insert(window(1, 2, &[Cell::Text("c"), Cell::Failed]), vec![column]);
    assert!(cache.covers(&(0..4), &[column]) && !cache.covers(&(0..5), &[column]));
    cache.rows_changed();
    assert!(cache.covers(&(0..2), &[column]) && !cache.covers(&(2..4), &[column]));
    assert_eq!(cache.cell(2, column), Cell::Text("c"));
    cache.insert(window(2, 3, &[Cell::Text("d")]), vec![column]);
    assert_eq!([0, 3].map(|row| cache.cell(row, column)), [Cell::Absent, Cell::Text("d")]);
}

#[test]
fn the_cache_stays_small() {
    let column = nested().shown()[0];
    let mut cache = WindowCache::default();
    (0..100).for_each(|row| cache.insert(window(1, row, &[Cell::Null]), vec![column]));
    assert_eq!((0..100).filter(|&row| cache.cell(row, column) == Cell::Null).count(), 8);
}

#[test]
fn the_last_row_stays_in_view_when_a_notice_takes_room() {
    let mut scroll = Scroll::default();
    scroll.resize(100_000_000, 400.0);
    scroll.reveal(99_999_999);
    scroll.resize(100_000_000, 340.0);
    assert_eq!(scroll.rows(0).end, 100_000_000);
    let top = scroll.offset();
    scroll.resize(100_000_500, 340.0);
    assert_eq!(scroll.offset(), top);
}
