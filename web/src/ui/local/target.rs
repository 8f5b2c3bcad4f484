//! The table that a load makes.

use jobdeck_core::{Error, Result};
use jobdeck_workbench::{
    import::{Load, LoadSource},
    protocol::ListLocalTables,
};
use leptos::prelude::*;

use crate::ui::{
    kit::{Checkbox, Tasks, TextField, when},
    state::App,
};

#[derive(Clone, Copy)]
pub struct Target {
    name: RwSignal<String>,
    replace: RwSignal<bool>,
    is_taken: Memo<bool>,
}

impl Target {
    pub fn new(app: App, name: String) -> Self {
        let (name, replace) = (RwSignal::new(name), RwSignal::new(false));
        let taken = RwSignal::new(Vec::new());
        // Without the list, the job itself refuses a name that is taken.
        let tables = app.backend.call(ListLocalTables {});
        Tasks::here().spawn(async move { taken.set(tables.await.unwrap_or_default()) });
        let is_taken =
            Memo::new(move |_| taken.read().contains(&name.read().trim().to_lowercase()));
        // Consent is for one table only.
        Effect::watch(move || name.track(), move |(), _, _| replace.set(false), false);
        Self { name, replace, is_taken }
    }

    pub fn view(self) -> impl IntoView {
        view! {
            <div class="load-target">
                <TextField label="Table name" value=self.name required=true />
                {when(move || self.is_taken.get(), move || view! {
                    <Checkbox label="Replace the existing table" value=self.replace />
                })}
            </div>
        }
    }

    pub fn load(self, source: LoadSource) -> Result<Load> {
        let (table, replace) =
            (self.name.read_untracked().trim().to_owned(), self.replace.get_untracked());
        if self.is_taken.get_untracked() && !replace {
            return Err(Error::Invalid(format!(
                "{table} already exists. Choose another name, or replace it."
            )));
        }
        Ok(Load { table, replace, source })
    }
}
