//! The table that a load makes.

use jobdeck_core::{Error, Result, connection::LOCAL, engine::IfExists};
use jobdeck_workbench::{
    import::{Load, LoadSource},
    protocol::{DescribeEntry, ListLocalTables},
};
use leptos::prelude::*;

use crate::ui::{
    kit::{Checkbox, Tasks, TextField, watch, when},
    state::App,
};

/// The names of Local's tables in lower case, once they are known. Without them, the job itself
/// refuses a name that is taken.
pub fn taken_names(app: App) -> RwSignal<Vec<String>> {
    let taken = RwSignal::new(Vec::new());
    let tables = app.backend.call(ListLocalTables {});
    Tasks::here().spawn(async move { taken.set(tables.await.unwrap_or_default()) });
    taken
}

#[derive(Clone, Copy)]
pub struct Target {
    name: RwSignal<String>,
    replace: RwSignal<bool>,
    append: RwSignal<bool>,
    is_taken: Memo<bool>,
}

impl Target {
    pub fn new(name: String, taken: RwSignal<Vec<String>>) -> Self {
        let name = RwSignal::new(name);
        let replace = RwSignal::new(false);
        let append = RwSignal::new(false);
        let is_taken =
            Memo::new(move |_| taken.read().contains(&name.read().trim().to_lowercase()));
        // Consent is for one table only, and for one of the two.
        watch(move || {
            name.track();
            replace.set(false);
            append.set(false);
        });
        for (ticked, other) in [(replace, append), (append, replace)] {
            watch(move || {
                if ticked.get() {
                    other.set(false);
                }
            });
        }
        Self { name, replace, append, is_taken }
    }

    pub fn view(self, can_append: bool) -> impl IntoView {
        view! {
            <div class="load-target">
                <TextField label="Table name" value=self.name required=true />
                {when(move || self.is_taken.get(), move || view! {
                    <Checkbox label="Replace the existing table" value=self.replace />
                    {can_append.then(|| view! { <Checkbox label="Append to it, by column name" value=self.append /> })}
                })}
            </div>
        }
    }

    /// The text columns of the table that rows are appended to, if they are.
    pub fn text_columns(self, app: App) -> impl Future<Output = Result<Vec<String>>> {
        let described = self.append.get().then(|| {
            let path = vec!["main".into(), self.name.read_untracked().trim().into()];
            app.backend.call(DescribeEntry { connection: LOCAL.into(), path })
        });
        async move {
            let Some(described) = described else { return Ok(Vec::new()) };
            let fields = described.await?.fields.into_iter();
            Ok(fields.filter(|it| it.type_name == "VARCHAR").map(|it| it.name).collect())
        }
    }

    pub fn load(self, source: LoadSource) -> Result<Load> {
        let table = self.name.read_untracked().trim().to_owned();
        let if_exists = match () {
            _ if self.replace.get_untracked() => IfExists::Replace,
            _ if self.append.get_untracked() => IfExists::Append,
            _ if self.is_taken.get_untracked() => {
                return Err(Error::Invalid(format!(
                    "{table} already exists. Choose another name, or what becomes of it."
                )));
            }
            _ => IfExists::Fail,
        };
        Ok(Load { table, if_exists, source })
    }
}
