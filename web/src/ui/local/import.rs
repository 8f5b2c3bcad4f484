//! The dialog that previews files and imports them.

use jobdeck_core::{Error, port::FileRef};
use jobdeck_workbench::import::{
    FileOptions, Load, Preview, check_size, files_title, is_data_file, shared_name, suggest_name,
};
use leptos::prelude::*;

use super::{
    columns::Rows,
    draft::Draft,
    settings::Settings,
    submit,
    target::{Target, taken_names},
};
use crate::ui::{
    kit::{
        Button, Checkbox, Dialog, LatestTask, Loading, Look, Notes, Notice, SelectField, Tone,
        alert_for, format, keyed, restarting, watch, when,
    },
    state::{App, app},
};

/// With a `table`, the files make that one.
pub fn open(app: App, mut files: Vec<FileRef>, options: FileOptions, table: Option<String>) {
    let is_data = |file: &FileRef| is_data_file(&file.name, file.size);
    if files.iter().any(is_data) {
        files.retain(is_data);
    }
    if let Err(error) = files.iter().try_for_each(check_size) {
        return app.overlays.report(error);
    }
    if !files.is_empty() {
        app.overlays.dialog(move |close| {
            view! { <Import files=files.clone() options=options.clone() table=table.clone() close /> }
        });
    }
}

#[component]
fn Import(
    files: Vec<FileRef>,
    options: FileOptions,
    table: Option<String>,
    close: Callback<()>,
) -> impl IntoView {
    let app = app();
    let taken = taken_names(app);
    let draft = |files: &[FileRef], table| {
        Draft::new(files.into(), options.clone(), Target::new(table, taken))
    };
    let name_of = |file: &FileRef| suggest_name(&file.name);
    let table = table.or_else(|| shared_name(&files).filter(|_| files.len() > 1));
    // The first draft has all the files, and each of the others has one.
    let shown = RwSignal::new(usize::from(table.is_none() && files.len() > 1));
    let mut drafts = vec![draft(&files, table.unwrap_or_else(|| name_of(&files[0])))];
    if files.len() > 1 {
        drafts.extend(files.chunks(1).map(|file| draft(file, name_of(&file[0]))));
    }
    let drafts = StoredValue::new(drafts);
    let current = move || drafts.read_value()[shown.get()];

    let preview = RwSignal::new(Preview::default());
    let is_reading = RwSignal::new(true);
    restarting(move || {
        let previewed = current().preview(app);
        is_reading.set(true);
        Some(async move {
            preview.set(previewed.await.1);
            is_reading.set(false);
        })
    });
    // With the draft that it is about.
    let refusal = RwSignal::new(None::<(usize, Error)>);
    watch(move || {
        for draft in drafts.read_value().iter() {
            draft.options.track();
            draft.skip_bad_rows.track();
        }
        refusal.set(None);
    });

    let importing = LatestTask::here();
    let import = move || {
        importing.replace(async move {
            match loads(app, &drafts.get_value(), shown.get_untracked()).await {
                Ok(loads) => {
                    close.run(());
                    for load in &loads {
                        submit(app, load);
                    }
                }
                Err((draft, error)) => {
                    shown.set(draft);
                    refusal.set(Some((draft, error)));
                }
            }
        });
    };
    let notices = move || {
        let preview = preview.read();
        let questions = preview.questions.iter().map(|question| question.text());
        let warning = |text| view! { <Notice tone=Tone::Warning text /> };
        let warnings = questions.chain(preview.bad_rows.clone()).map(warning).collect_view();
        view! { {warnings} <Notes notes=preview.notes.clone() /> }
    };
    let error = move || {
        let refusal = refusal.get().filter(|(draft, _)| *draft == shown.get());
        preview.read().error.clone().or(refusal.map(|(_, error)| error))
    };
    let about = move || {
        let size = format::bytes(current().files.read_value().iter().map(|file| file.size).sum());
        match preview.read().format.as_str() {
            "" => String::new(),
            format => format!("{format} · {size} · stays in this browser"),
        }
    };
    let table = move |at: usize| {
        let Draft { target, options, .. } = drafts.read_value()[at];
        view! {
            {target.view(true)}
            <Settings preview options />
            {when(
                move || is_reading.get() && preview.read().format.is_empty(),
                || view! { <Loading text="Reading the file…" /> },
            )}
            <Rows preview options is_reading />
        }
    };
    let skip_bad_rows = move |at: usize| {
        let value = drafts.read_value()[at].skip_bad_rows;
        view! { <Checkbox label="Leave out bad rows, and list them" value /> }
    };
    let has_guessed_types = move || preview.read().columns.iter().any(|it| it.read_as.is_some());
    let cannot_import = Signal::derive(move || is_reading.get() || preview.read().error.is_some());
    view! {
        <Dialog title=format!("Import {}", files_title(&files)) wide=true on_close=close on_submit=import>
            {(files.len() > 1).then(|| choice_of_tables(&files, shown))}
            {keyed(move || Some(shown.get()), table)}
            <div class="load-notices">{notices}</div>
            {alert_for(error)}
            <div class="actions">
                <span class="muted load-about">{about}</span>
                {keyed(move || has_guessed_types().then(|| shown.get()), skip_bad_rows)}
                <Button label="Not now" on_click=close />
                <Button label="Import" look=Look::Primary disabled=cannot_import />
            </div>
        </Dialog>
    }
}

/// Chooses the draft that is `shown`: that of all files, or that of one.
fn choice_of_tables(files: &[FileRef], shown: RwSignal<usize>) -> AnyView {
    let show = move |draft: String| shown.set(draft.parse().unwrap_or_default());
    let ways = vec![("0".into(), "One table".into()), ("1".into(), "A table each".into())];
    let way = Signal::derive(move || shown.get().min(1).to_string());
    let names: Vec<_> =
        (1..).zip(files).map(|(at, it): (u32, _)| (at.to_string(), it.name.clone())).collect();
    let file = move || {
        let value = Signal::derive(move || shown.get().to_string());
        view! { <SelectField label="Settings of" options=names.clone() value on_change=show /> }
    };
    view! {
        <div class="load-tables">
            <SelectField label="Make" options=ways value=way on_change=show />
            {when(move || shown.get() != 0, file)}
        </div>
    }
    .into_any()
}

/// The jobs of the drafts that go with the one that is `shown`, or the first that is not ready.
async fn loads(app: App, drafts: &[Draft], shown: usize) -> Result<Vec<Load>, (usize, Error)> {
    let mut loads: Vec<Load> = Vec::new();
    for at in if shown == 0 { 0..1 } else { 1..drafts.len() } {
        let load = drafts[at].load(app).await.map_err(|error| (at, error))?;
        if loads.iter().any(|other| other.table.eq_ignore_ascii_case(&load.table)) {
            let taken = format!("Another file goes to {}. Choose another name.", load.table);
            return Err((at, Error::Invalid(taken)));
        }
        loads.push(load);
    }
    Ok(loads)
}
