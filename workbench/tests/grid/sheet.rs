//! The selection and the viewport as columns and rows change under them.

use jobdeck_core::result::{Cell, Column, Kind, Window};
use jobdeck_workbench::grid::{Command, Layout, Position, Sheet, Step};

/// A hundred columns, and room for ten rows.
fn sheet(rows: u64) -> Sheet {
    let column = |n| Column::new(format!("c{n}"), "TEXT", Kind::Text);
    let mut sheet = Sheet::new(Layout::new(&(0..100).map(column).collect::<Vec<_>>(), 7.0));
    sheet.set_rows(rows);
    sheet.set_size(600.0, 280.0);
    sheet
}

/// Fits the columns near the viewport to long text.
fn widen(sheet: &mut Sheet) {
    let ids: Vec<_> = sheet.span(800.0).places().map(|at| sheet.layout().shown()[at]).collect();
    let mut window = Window::new(0, 0..1);
    ids.iter().for_each(|_| window.push(Cell::Text("a rather long piece of text")));
    sheet.fit(&window, &ids);
}

#[test]
fn a_page_moves_the_cell_and_the_viewport_together() {
    let mut sheet = sheet(10_000_000);
    sheet.go_to_row(7_000_000);
    let top = sheet.scroll.rows(0).start;
    sheet.apply(Command::Page { screens: 1, extend: true });
    assert_eq!((sheet.area().rows, sheet.scroll.rows(0).start), (7_000_000..7_000_011, top + 10));
}

#[test]
fn the_active_column_stays_active_when_it_is_pinned_or_moved() {
    let mut sheet = sheet(5);
    let id = sheet.layout().shown()[40];
    sheet.go_to_column(id);
    sheet.apply(Command::MoveColumn(1));
    assert_eq!((sheet.active_column(), sheet.selection.active().column), (Some(id), 41));
    sheet.edit(|layout| layout.set_pinned(id, true));
    assert_eq!((sheet.active_column(), sheet.span(0.0).frozen), (Some(id), 1));
}

#[test]
fn a_column_that_was_gone_to_stays_in_view_as_its_neighbours_widen() {
    for place in [60, 99] {
        let mut sheet = sheet(5);
        sheet.go_to_column(sheet.layout().shown()[place]);
        widen(&mut sheet);
        assert_eq!(sheet.position_at(599.0, 0.0).column, place);
    }
}

#[test]
fn columns_that_widen_out_of_sight_move_nothing() {
    let mut sheet = sheet(5);
    sheet.scroll_to(sheet.layout().left(50) + 10.0);
    widen(&mut sheet);
    assert_eq!(sheet.scrolled(), sheet.layout().left(50) + 10.0);
}

#[test]
fn the_selection_stays_inside_when_rows_go() {
    let mut sheet = sheet(1_000_000);
    sheet.apply(Command::Move { rows: Step::Last, columns: Step::By(2), extend: false });
    sheet.set_rows(3);
    assert_eq!(
        (sheet.selection.active(), sheet.scroll.rows(0)),
        (Position { row: 2, column: 2 }, 0..3)
    );
    sheet.set_rows(0);
    sheet.apply(Command::SelectAll);
    assert_eq!(sheet.area().cells(), 0);
}

#[test]
fn the_active_column_stays_in_view_when_a_panel_opens() {
    let mut sheet = sheet(5);
    sheet.go_to_column(sheet.layout().shown()[60]);
    sheet.set_size(300.0, 280.0);
    assert_eq!(sheet.position_at(299.0, 0.0).column, 60);
}
