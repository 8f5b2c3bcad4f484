//! A job's phase as a word and as a sign.

use jobdeck_core::job::Phase;
use leptos::prelude::*;

use super::{Icon, icons};

pub fn phase_word(phase: Phase) -> &'static str {
    match phase {
        Phase::Queued => "Queued",
        Phase::Running => "Running",
        Phase::Completed => "Completed",
        Phase::Failed => "Failed",
        Phase::Canceled => "Canceled",
        Phase::Unknown => "Outcome unknown",
    }
}

#[component]
pub fn PhaseIcon(phase: Phase) -> impl IntoView {
    let (class, icon) = match phase {
        Phase::Queued => ("phase", icons::LuClock),
        Phase::Running => ("phase running spin", icons::LuLoaderCircle),
        Phase::Completed => ("phase completed", icons::LuCircleCheck),
        Phase::Failed => ("phase failed", icons::LuCircleX),
        Phase::Canceled => ("phase", icons::LuBan),
        Phase::Unknown => ("phase unknown", icons::LuCircleHelp),
    };
    view! {
        <span class=class>
            <Icon icon />
        </span>
    }
}
