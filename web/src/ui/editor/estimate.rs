//! The dry run that follows the user's typing.

use jobdeck_core::{Result, job::Cost, protocol};
use leptos::prelude::*;

use crate::ui::{
    kit::{Icon, format, icons, restarting, sleep},
    state::App,
    submit::Submission,
};

const DEBOUNCE_MILLIS: u32 = 500;

/// What Run would cost now.
#[derive(Clone, Copy)]
pub struct Estimate(RwSignal<Stage>);

#[derive(Clone)]
enum Stage {
    NotApplicable,
    Waiting,
    Answered(Result<Cost>),
}

impl Estimate {
    pub fn follow(app: App, runnable: Memo<Option<Submission>>) -> Self {
        let stage = RwSignal::new(Stage::NotApplicable);
        let wanted = Memo::new(move |_| {
            let submission = runnable.get()?;
            let info = app.connections.find(&submission.connection)?;
            // With the settings in it, a new cap or project brings a new estimate.
            (info.cost_guard.is_some() && !info.needs_sign_in).then_some((submission, info))
        });
        restarting(move || {
            let wanted = wanted.get();
            stage.set(if wanted.is_some() { Stage::Waiting } else { Stage::NotApplicable });
            let (Submission { connection, spec, .. }, _) = wanted?;
            Some(async move {
                sleep(DEBOUNCE_MILLIS).await;
                let answer = app.backend.call(protocol::Estimate { connection, spec }).await;
                stage.set(Stage::Answered(answer));
            })
        });
        Self(stage)
    }

    pub fn known(self) -> Option<Cost> {
        match self.0.get_untracked() {
            Stage::Answered(answer) => answer.ok(),
            _ => None,
        }
    }
}

#[component]
pub fn EstimateLabel(estimate: Estimate) -> impl IntoView {
    move || {
        let (class, icon, text) = match estimate.0.get() {
            Stage::NotApplicable => return None,
            Stage::Waiting => ("estimate", icons::LuGauge, "Estimating…".into()),
            // Half-typed SQL is no error yet, so this is no alert.
            Stage::Answered(Err(error)) => {
                ("estimate invalid", icons::LuCircleAlert, error.to_string())
            }
            Stage::Answered(Ok(Cost { bytes, usd, raised_cap })) => {
                let cost = format!("{} · {}", format::bytes(bytes), format::price(usd));
                match raised_cap {
                    Some(_) => ("estimate over", icons::LuTriangleAlert, cost + " · over the cap"),
                    None => ("estimate within", icons::LuCircleCheck, cost),
                }
            }
        };
        let has_figures = estimate.known().is_some();
        Some(view! {
            <span class=class title=text.clone() role="note" aria-label="Estimate">
                <Icon icon />
                <span class="truncate">
                    {has_figures.then(|| view! { <span class="lead-in">"Will process "</span> })}
                    {text.clone()}
                </span>
            </span>
        })
    }
}
