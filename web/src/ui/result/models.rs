//! Keeps the models of the results that were shown last.

use std::sync::Arc;

use jobdeck_core::Result;
use jobdeck_workbench::{
    id::{JobKey, ResultId},
    protocol::PairColumns,
};
use leptos::prelude::*;

use super::model::{Candidate, FormatPreference, ResultModel};
use crate::ui::state::App;

/// How many results keep their layout while out of sight.
const REMEMBERED: usize = 50;

#[derive(Clone, Copy)]
pub struct ResultModels {
    owner: StoredValue<Owner>,
    /// Latest last. Each view of a model holds a copy of its `Arc`.
    models: StoredValue<Vec<(ResultModel, Arc<Owner>)>>,
}

impl ResultModels {
    /// Puts into the context models that last as long as the current component.
    pub fn provide() {
        let owner = StoredValue::new(Owner::new());
        FormatPreference::provide();
        provide_context(Self { owner, models: StoredValue::default() });
    }

    /// The model of `id`, which lasts at least as long as the current component.
    pub(super) fn of(self, id: ResultId) -> ResultModel {
        let (model, owner) = self.find_or_make(id);
        on_cleanup(move || drop(owner));
        model
    }

    /// Shows what has changed from `old` to `new`, in place of the rows of `new`.
    pub async fn compare(self, app: App, old: JobKey, new: JobKey) -> Result<()> {
        let sides = [Candidate::load(app, old).await?, Candidate::load(app, new.clone()).await?];
        let (model, _owner) = self.find_or_make(new.into());
        let call = PairColumns { results: sides.clone().map(|side| side.id) };
        let pairing = app.backend.call(call).await?.pairing;
        model.compare(sides, pairing, move |outcome| _ = model.report(outcome));
        Ok(())
    }

    /// Has the results of a run show their rows again, in place of any comparison.
    pub fn end_comparisons_of(self, run: &JobKey) {
        for (model, _) in self.models.read_value().iter() {
            if model.id().job().is_some_and(|job| job.root() == *run) {
                model.show_comparison(None);
            }
        }
    }

    /// The model lasts at least as long as the owner is held.
    fn find_or_make(self, id: ResultId) -> (ResultModel, Arc<Owner>) {
        let mut models = self.models.write_value();
        let known = models.iter().position(|(model, _)| model.id() == id);
        let (model, owner) = known.map(|at| models.remove(at)).unwrap_or_else(|| {
            let owner = self.owner.read_value().child();
            (owner.with(|| ResultModel::new(id)), Arc::new(owner))
        });
        let idle = models.iter().position(|(model, owner)| {
            Arc::strong_count(owner) == 1 && model.running.with_untracked(Vec::is_empty)
        });
        if let Some(oldest) = idle.filter(|_| models.len() >= REMEMBERED) {
            let (model, owner) = models.remove(oldest);
            model.show_comparison(None);
            model.set_pivot_table(None);
            owner.cleanup();
        }
        models.push((model, owner.clone()));
        (model, owner)
    }
}
