//! One table that the import dialog is preparing.

use jobdeck_core::{Error, Result, port::FileRef};
use jobdeck_workbench::{
    import::{FileOptions, Load, LoadSource, Preview},
    protocol::PreviewFiles,
};
use leptos::prelude::*;

use super::target::Target;
use crate::ui::state::App;

#[derive(Clone, Copy)]
pub struct Draft {
    pub files: StoredValue<Vec<FileRef>>,
    pub target: Target,
    /// Only what the user has set.
    pub options: RwSignal<FileOptions>,
    pub skip_bad_rows: RwSignal<bool>,
    /// The last preview, and the options that it was made with.
    previewed: StoredValue<Option<(FileOptions, Preview)>>,
}

impl Draft {
    pub fn new(files: Vec<FileRef>, options: FileOptions, target: Target) -> Self {
        Self {
            files: StoredValue::new(files),
            target,
            skip_bad_rows: RwSignal::new(options.skip_bad_rows),
            options: RwSignal::new(options),
            previewed: StoredValue::new(None),
        }
    }

    /// The options as they are now, and what they give. An effect that calls this follows them.
    pub fn preview(self, app: App) -> impl Future<Output = (FileOptions, Preview)> {
        let options = self.options.get();
        let text_columns = self.target.text_columns(app);
        async move {
            let refused = |error| Preview { error: Some(error), ..Preview::default() };
            let options = match text_columns.await {
                Ok(text_columns) => FileOptions { text_columns, ..options },
                Err(error) => return (options, refused(error)),
            };
            if let Some(known) = self.previewed.get_value().filter(|known| known.0 == options) {
                return known;
            }
            let call = PreviewFiles { files: self.files.get_value(), options: options.clone() };
            let previewed = (options, app.backend.call(call).await.unwrap_or_else(refused));
            self.previewed.set_value(Some(previewed.clone()));
            previewed
        }
    }

    /// The job, unless something is still to be settled.
    pub async fn load(self, app: App) -> Result<Load> {
        let (options, preview) = untrack(|| self.preview(app)).await;
        let skip_bad_rows = self.skip_bad_rows.get_untracked();
        if let Some(error) = preview.error {
            return Err(error);
        }
        if let Some(question) = preview.questions.first() {
            return Err(Error::Invalid(question.text()));
        }
        if preview.bad_rows.is_some() && !skip_bad_rows {
            return Err(Error::Invalid("Correct the settings, or leave the bad rows out.".into()));
        }
        let options = FileOptions { skip_bad_rows, ..options };
        self.target.load(LoadSource::Files(self.files.get_value(), options))
    }
}
