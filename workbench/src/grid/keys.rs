//! The keys of the WAI-ARIA grid pattern, and the spreadsheet keys that people try next.

use super::Step;

/// A key press.
#[derive(Clone, Copy, Debug, Default)]
pub struct Key<'a> {
    /// As in the DOM's `KeyboardEvent.key`.
    pub name: &'a str,
    /// Control, or Command on a Mac.
    pub control: bool,
    /// Shift.
    pub shift: bool,
    /// Alt, or Option on a Mac.
    pub alt: bool,
}

/// What a key asks of the grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Command {
    /// Move the active cell, and with `extend` stretch the range to it.
    Move {
        rows: Step,
        columns: Step,
        extend: bool,
    },
    /// Move the active cell and the viewport by this many screens.
    Page {
        screens: i64,
        extend: bool,
    },
    SelectRows,
    SelectColumns,
    SelectAll,
    /// Shrink the range to the active cell.
    Deselect,
    /// Sort by the active column, with `add` after the present keys.
    Sort {
        add: bool,
    },
    /// Move the active column by this many places.
    MoveColumn(isize),
    /// Widen the active column by this many pixels.
    Resize(i32),
    ColumnMenu,
    CellMenu,
    Inspect,
    Copy,
    Search,
    FindColumn,
    GoToRow,
}

impl Key<'_> {
    /// What the key does on a cell or a header. Other keys are left to the page.
    pub fn command(self, on_header: bool) -> Option<Command> {
        let Self { name, control, shift, alt } = self;
        let name = name.to_ascii_lowercase();
        let sign =
            if matches!(&*name, "arrowleft" | "arrowup" | "home" | "pageup") { -1 } else { 1 };
        let edge = if sign < 0 { Step::First } else { Step::Last };
        let step = if control { edge } else { Step::By(sign) };
        let go = |rows, columns| Command::Move { rows, columns, extend: shift };
        let stay = Step::By(0);
        let menu = if on_header { Command::ColumnMenu } else { Command::CellMenu };

        Some(match (&*name, control, alt) {
            ("arrowleft" | "arrowright", false, true) if on_header => {
                Command::Resize(sign as i32 * 16)
            }
            ("arrowleft" | "arrowright", false, false) if on_header && shift => {
                Command::MoveColumn(sign as isize)
            }
            ("arrowleft" | "arrowright", _, false) => go(stay, step),
            ("arrowup" | "arrowdown", _, false) => go(step, stay),
            ("arrowdown", false, true) => Command::ColumnMenu,
            ("home" | "end", false, false) => go(stay, edge),
            ("home" | "end", true, false) => go(edge, edge),
            ("pageup" | "pagedown", false, false) => Command::Page { screens: sign, extend: shift },
            ("enter" | " ", false, false) if on_header => Command::Sort { add: shift },
            (" ", true, false) => Command::SelectColumns,
            (" ", false, false) if shift => Command::SelectRows,
            ("enter" | " " | "f2", false, false) if !on_header => Command::Inspect,
            ("escape", false, false) => Command::Deselect,
            ("contextmenu", ..) => menu,
            ("f10", false, false) if shift => menu,
            ("a", true, false) => Command::SelectAll,
            ("c" | "insert", true, false) if !shift => Command::Copy,
            ("f", true, false) if shift => Command::FindColumn,
            ("f", true, false) => Command::Search,
            ("g", true, false) => Command::GoToRow,
            _ => return None,
        })
    }
}
