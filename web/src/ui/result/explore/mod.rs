//! Filters and profiles.

mod chips;
mod filter;
mod profile;
mod values;

use jobdeck_core::{Error, Result};
use leptos::prelude::*;

pub use self::{
    chips::{Chips, describe},
    filter::FilterForm,
    profile::{ProfileCard, share},
};
use super::{model::ResultModel, task_bar::TaskBar};
use crate::ui::kit::Alert;

/// Shows the progress of `task`, then its answer or why there is none.
fn awaited<T>(
    model: ResultModel,
    task: u32,
    answer: Option<Result<T>>,
    show: impl FnOnce(T) -> AnyView,
) -> AnyView {
    match answer {
        None => view! { <TaskBar model task /> }.into_any(),
        Some(Ok(answer)) => show(answer),
        Some(Err(Error::Canceled)) => view! { <p class="muted">"Stopped."</p> }.into_any(),
        Some(Err(error)) => view! { <Alert error /> }.into_any(),
    }
}
