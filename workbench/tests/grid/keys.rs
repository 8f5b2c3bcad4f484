//! What keys do to the selection and the order, and how odd text is drawn.

use jobdeck_core::result::ColumnPath;
use jobdeck_workbench::grid::{
    Command, Extent, Key, Position, Selection, cycle_sort, needs_quotes, one_line,
};

const EXTENT: Extent = Extent { rows: 10_000_000_000, columns: 5 };

fn command(keys: &str, on_header: bool) -> Option<Command> {
    let name = keys.rsplit('+').next().unwrap().replace("Space", " ");
    let [control, shift, alt] = ["Ctrl+", "Shift+", "Alt+"].map(|held| keys.contains(held));
    Key { name: &name, control, shift, alt }.command(on_header)
}

/// Presses keys from row 2, column 2, and describes the selection.
fn after(keys: &str) -> String {
    let mut selection = Selection::cell(Position { row: 2, column: 2 });
    for key in keys.split(' ') {
        match command(key, selection.is_on_header()).unwrap() {
            Command::Move { rows, columns, extend } => {
                selection.step(rows, columns, extend, EXTENT)
            }
            Command::SelectRows => selection.select_rows(),
            Command::SelectColumns => selection.select_columns(),
            other => panic!("{other:?} is no move"),
        }
    }
    let area = selection.area(EXTENT);
    match selection.is_on_header() {
        true => format!("header {}", selection.active().column),
        false => format!("{:?} {:?}", area.rows, area.columns),
    }
}

#[test]
fn keys_follow_the_grid_pattern() {
    for (keys, expected) in [
        ("ArrowDown ArrowRight", "3..4 3..4"),
        ("Home ArrowLeft", "2..3 0..1"),
        ("End ArrowRight", "2..3 4..5"),
        ("Ctrl+End ArrowDown", "9999999999..10000000000 4..5"),
        ("Ctrl+End ArrowUp", "9999999998..9999999999 4..5"),
        ("Ctrl+Home", "0..1 0..1"),
        ("Ctrl+ArrowUp ArrowUp ArrowUp ArrowLeft", "header 1"),
        ("Ctrl+ArrowUp ArrowUp ArrowDown", "0..1 2..3"),
        ("Shift+ArrowDown Shift+ArrowLeft", "2..4 1..3"),
        ("Shift+ArrowUp Shift+ArrowUp Shift+ArrowUp", "0..3 2..3"),
        ("Shift+ArrowDown ArrowDown", "4..5 2..3"),
        ("Ctrl+Shift+End", "2..10000000000 2..5"),
        ("Shift+Space Shift+ArrowDown", "2..4 0..5"),
        ("Ctrl+Space Shift+ArrowRight", "0..10000000000 2..4"),
    ] {
        assert_eq!(after(keys), expected, "{keys}");
    }
}

#[test]
fn keys_of_the_page_and_the_browser_pass_through() {
    for keys in ["Tab", "Ctrl+Enter", "Alt+ArrowLeft", "Ctrl+PageDown", "Ctrl+Shift+C", "a"] {
        assert_eq!(command(keys, false), None, "{keys}");
    }
}

#[test]
fn enter_sorts_on_a_header_and_inspects_on_a_cell() {
    assert_eq!(command("Shift+Enter", true), Some(Command::Sort { add: true }));
    assert_eq!(command("Enter", false), Some(Command::Inspect));
}

#[test]
fn a_header_cycles_through_three_orders_and_shift_keeps_the_others() {
    let mut keys = Vec::new();
    let mut click = |column, add| {
        cycle_sort(&mut keys, &ColumnPath::top(column), add);
        keys.iter().map(|key| (key.column.0[0], key.descending)).collect::<Vec<_>>()
    };
    assert_eq!(click(0, false), [(0, false)]);
    assert_eq!(click(1, true), [(0, false), (1, false)]);
    assert_eq!(click(0, true), [(0, true), (1, false)]);
    assert_eq!(click(1, false), [(1, true)]);
    assert_eq!(click(1, false), []);
}

#[test]
fn what_would_not_show_gets_a_sign() {
    assert_eq!(one_line("a\tb\r\nc\0\u{202e}é<b>"), "a⇥b␍↵c␀▯é<b>");
    assert_eq!(one_line("a\u{2067}b\u{200f}c\u{ad}👩\u{200d}🔬"), "a▯b▯c▯👩\u{200d}🔬");
    assert_eq!(["", " a", "a\u{a0}", "a b"].map(needs_quotes), [true, true, true, false]);
}
