//! The dry run that follows the user's typing.

use jobdeck_core::{
    Error, Result,
    job::{Accuracy, Cost},
};
use jobdeck_workbench::{editor::Extent, protocol};
use leptos::prelude::*;

use crate::ui::{
    actions::run::{can_run, run_request},
    kit::{Icon, format, icons, restarting, sleep},
    state::{App, app},
};

const DEBOUNCE_MILLIS: u32 = 500;

#[derive(Clone, PartialEq)]
enum Estimate {
    NotApplicable,
    Waiting,
    Answered(Result<Cost>),
}

/// Follows what Run would cost.
fn follow(app: App) -> Memo<Estimate> {
    let estimate = RwSignal::new(Estimate::NotApplicable);
    let subject = Memo::new(move |_| {
        // With the settings in it, a new cap or project brings a new estimate.
        let info = app.connections.find(&app.tabs.connection.read())?;
        (info.cost_guard.is_some() && !info.needs_sign_in && can_run(app)).then(|| {
            let selection = Some(app.editor.selection.get()).filter(|range| !range.is_empty());
            let tab = app.tabs.active(|tab| tab.content.clone());
            (info, selection, tab.id, tab.sql, tab.state, tab.parameters)
        })
    });
    restarting(move || {
        if subject.read().is_none() {
            estimate.set(Estimate::NotApplicable);
            app.editor.dry_run.set(None);
            return None;
        }
        estimate.set(Estimate::Waiting);
        Some(async move {
            sleep(DEBOUNCE_MILLIS).await;
            let Ok(asked) = untrack(|| run_request(app, Extent::SelectionOrAll)) else { return };
            let (connection, spec) = (asked.connection.clone(), asked.spec.clone());
            let dialect = untrack(|| app.tabs.dialect());
            let answer = match asked.missing_parameter(dialect) {
                Some(name) => Err(Error::Invalid(format!("Give @{name} a value."))),
                None => app.backend.call(protocol::Estimate { connection, spec }).await,
            };
            estimate.set(Estimate::Answered(answer.clone()));
            app.editor.dry_run.set(Some((asked, answer)));
        })
    });
    // Each key sets it anew, which must not draw the label again.
    Memo::new(move |_| estimate.get())
}

fn figures(cost: Cost) -> String {
    let figures = format!("{} · {}", format::bytes(cost.bytes), format::price(cost.usd));
    match cost.accuracy {
        Accuracy::Exact => figures,
        Accuracy::AtLeast => format!("at least {figures}"),
        Accuracy::AtMost => format!("at most {figures}"),
        Accuracy::Unknown if cost.bytes == 0 => "an unknown amount".into(),
        Accuracy::Unknown => format!("an unknown amount, perhaps {figures}"),
    }
}

#[component]
pub fn EstimateLabel() -> impl IntoView {
    let estimate = follow(app());
    move || {
        let (class, icon, text) = match estimate.get() {
            Estimate::NotApplicable => return None,
            Estimate::Waiting => ("estimate", icons::LuGauge, "Estimating…".into()),
            // Half-typed SQL is no error yet, so this is no alert.
            Estimate::Answered(Err(error)) => {
                ("estimate invalid", icons::LuCircleAlert, error.to_string())
            }
            Estimate::Answered(Ok(cost)) if cost.is_over_ceiling => {
                ("estimate over", icons::LuTriangleAlert, figures(cost) + " · over the ceiling")
            }
            Estimate::Answered(Ok(cost)) if cost.raised_cap.is_some() => {
                ("estimate over", icons::LuTriangleAlert, figures(cost) + " · over the cap")
            }
            Estimate::Answered(Ok(cost)) if cost.accuracy.is_bounded() => {
                ("estimate within", icons::LuCircleCheck, figures(cost))
            }
            // It may be over the cap, so it gets no green tick.
            Estimate::Answered(Ok(cost)) => ("estimate", icons::LuGauge, figures(cost)),
        };
        let has_figures = matches!(*estimate.read(), Estimate::Answered(Ok(_)));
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
