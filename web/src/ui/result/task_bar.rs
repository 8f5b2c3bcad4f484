//! The progress of a task on a result.

use leptos::prelude::*;

use super::model::ResultModel;
use crate::ui::kit::{Button, Look, Progress};

/// How far a task has come, and a button to stop it. It appears only if the task takes a while.
#[component]
pub fn TaskBar(model: ResultModel, task: u32) -> impl IntoView {
    let work = move || model.running.read().iter().find(|running| running.task == task).cloned();
    view! {
        <div class="result-work">
            <span class="truncate">{move || work().map(|running| running.text())}</span>
            <Progress label="Progress" value=Signal::derive(move || work()?.share()) />
            <Button label="Stop" look=Look::Quiet on_click=move || model.stop(task) />
        </div>
    }
}
