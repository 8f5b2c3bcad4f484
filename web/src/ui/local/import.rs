//! The dialog that previews a file and imports it.

use jobdeck_core::{Error, port::FileRef};
use jobdeck_workbench::{
    import::{FileOptions, LoadSource, Preview, check_size, suggest_name},
    protocol::PreviewFile,
};
use leptos::prelude::*;

use super::{columns::Rows, settings::Settings, submit, target::Target};
use crate::ui::{
    kit::{
        Button, Checkbox, Dialog, Loading, Look, Notice, Tone, alert_for, format, restarting,
        watch, when,
    },
    state::{App, app},
};

pub fn open(app: App, file: FileRef, options: FileOptions, table: Option<String>) {
    if let Err(error) = check_size(&file) {
        return app.overlays.report(error);
    }
    let table = table.unwrap_or_else(|| suggest_name(&file.name));
    app.overlays.dialog(move |close| {
        view! { <Import file=file.clone() options=options.clone() table=table.clone() close /> }
    });
}

#[component]
fn Import(
    file: FileRef,
    options: FileOptions,
    table: String,
    close: Callback<()>,
) -> impl IntoView {
    let app = app();
    let (title, size) = (format!("Import {}", file.name), format::bytes(file.size));
    let (target, skip_bad_rows) = (Target::new(app, table), RwSignal::new(options.skip_bad_rows));
    let (file, options) = (StoredValue::new(file), RwSignal::new(options));
    let (preview, is_reading) = (RwSignal::new(Preview::default()), RwSignal::new(true));
    let refusal = RwSignal::new(None::<Error>);
    restarting(move || {
        let reply =
            app.backend.call(PreviewFile { file: file.get_value(), options: options.get() });
        is_reading.set(true);
        Some(async move {
            preview.set(
                reply
                    .await
                    .unwrap_or_else(|error| Preview { error: Some(error), ..Preview::default() }),
            );
            is_reading.set(false);
        })
    });
    watch(move || {
        options.track();
        skip_bad_rows.track();
        refusal.set(None);
    });

    let import = move || {
        let options =
            FileOptions { skip_bad_rows: skip_bad_rows.get_untracked(), ..options.get_untracked() };
        let shown = preview.read_untracked();
        let is_blocked = shown.bad_rows.is_some() && !options.skip_bad_rows;
        let load = match shown.questions.first() {
            Some(question) => Err(Error::Invalid(question.text())),
            None if is_blocked => {
                Err(Error::Invalid("Correct the settings, or leave the bad rows out.".into()))
            }
            None => target.load(LoadSource::File(file.get_value(), options)),
        };
        drop(shown);
        match load {
            Ok(load) => {
                close.run(());
                submit(app, &load);
            }
            Err(error) => refusal.set(Some(error)),
        }
    };
    let notices = move || {
        let preview = preview.read();
        let warnings = preview
            .questions
            .iter()
            .map(|question| question.text())
            .chain(preview.bad_rows.clone());
        let notes = (!preview.notes.is_empty()).then(|| (Tone::Info, preview.notes.join("\n")));
        let all = warnings.map(|text| (Tone::Warning, text)).chain(notes);
        all.map(|(tone, text)| view! { <Notice tone text /> }).collect_view()
    };
    let about = move || match preview.read().format.as_str() {
        "" => String::new(),
        format => format!("{format} · {size} · stays in this browser"),
    };
    let cannot_import = Signal::derive(move || is_reading.get() || preview.read().error.is_some());
    view! {
        <Dialog title wide=true on_close=close on_submit=import>
            {target.view()}
            <Settings preview options />
            {when(
                move || is_reading.get() && preview.read().format.is_empty(),
                || view! { <Loading text="Reading the file…" /> },
            )}
            <Rows preview options is_reading />
            <div class="load-notices">{notices}</div>
            {alert_for(move || preview.read().error.clone().or(refusal.get()))}
            <div class="actions">
                <span class="muted load-about">{about}</span>
                {when(
                    move || preview.read().columns.iter().any(|column| column.read_as.is_some()),
                    move || view! { <Checkbox label="Leave out bad rows, and list them" value=skip_bad_rows /> },
                )}
                <Button label="Not now" on_click=close />
                <Button label="Import" look=Look::Primary disabled=cannot_import />
            </div>
        </Dialog>
    }
}
