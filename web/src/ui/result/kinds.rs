//! How the kinds of column look.

use icondata_core::Icon;
use jobdeck_core::result::{Column, Kind};
use jobdeck_workbench::grid::{needs_quotes, one_line};
use leptos::prelude::*;

use crate::ui::kit::icons;

/// What a screen reader says for NULL, which must differ from the text `NULL`.
pub const NULL_LABEL: &str = "NULL (no value)";
pub const EMPTY_LABEL: &str = "empty text";

pub fn icon(kind: &Kind) -> Icon {
    match kind {
        Kind::Boolean => icons::LuToggleLeft,
        Kind::Integer => icons::LuHash,
        Kind::Float => icons::LuEqualApproximately,
        Kind::Decimal { .. } => icons::LuDecimalsArrowRight,
        Kind::Text => icons::LuType,
        Kind::Bytes => icons::LuBinary,
        Kind::Date => icons::LuCalendar,
        Kind::Time => icons::LuClock,
        Kind::DateTime { .. } => icons::LuCalendarClock,
        Kind::Instant { .. } => icons::LuGlobe,
        Kind::Interval => icons::LuTimer,
        Kind::Json | Kind::Struct(_) => icons::LuBraces,
        Kind::Geography => icons::LuMapPin,
        Kind::Range(_) => icons::LuMoveHorizontal,
        Kind::List(_) => icons::LuBrackets,
        Kind::Map(..) => icons::LuKeyRound,
        Kind::Other => icons::LuShapes,
    }
}

/// Whether the time zone matters to any part of the column.
pub fn holds_instants(column: &Column) -> bool {
    match &column.kind {
        Kind::Instant { .. } => true,
        Kind::Range(part) | Kind::List(part) => holds_instants(part),
        Kind::Map(key, value) => holds_instants(key) || holds_instants(value),
        Kind::Struct(fields) => fields.iter().any(holds_instants),
        _ => false,
    }
}

/// A value on one line outside the grid, marked as the grid marks it. `None` is NULL.
pub fn value(text: Option<&str>, cut: bool) -> impl IntoView + use<> {
    let (class, label) = match text {
        None => ("value null", Some(NULL_LABEL)),
        Some("") => ("value quoted", Some(EMPTY_LABEL)),
        Some(text) if !cut && needs_quotes(text) => ("value quoted", None),
        Some(_) => ("value", None),
    };
    let shown = format!("{}{}", one_line(text.unwrap_or("NULL")), if cut { "…" } else { "" });
    let title = text.map(String::from);
    view! { <span class=class role=label.map(|_| "img") aria-label=label title=title>{shown}</span> }
}
