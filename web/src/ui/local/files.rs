//! The files that a job has written, such as by `COPY TO`, which go to the user's downloads.

use std::{cell::RefCell, collections::BTreeSet};

use jobdeck_core::job::Phase;
use jobdeck_workbench::{
    id::JobKey,
    protocol::{Download, DownloadJobFiles, Event},
    record::JobRecord,
};
use leptos::prelude::*;

use crate::ui::{
    browser::download,
    kit::{Button, Notice, Tone, format, icons},
    state::{App, app},
};

/// Saves each job's files once, as soon as it has completed.
pub fn download_job_files(app: App) {
    let seen = RefCell::new(BTreeSet::new());
    app.backend.subscribe(move |event| {
        if let Event::Job(job) = event
            && has_files(job)
            && seen.borrow_mut().insert(job.key.clone())
        {
            // Another browser tab ran the job, and saves them.
            save(app, job.key.clone(), || ());
        }
    });
}

pub fn has_files(job: &JobRecord) -> bool {
    job.state().phase() == Phase::Completed && !job.status.stats.files_written.is_empty()
}

fn save(app: App, job: JobKey, when_gone: impl Fn() + 'static) {
    app.tasks.spawn(async move {
        match app.backend.call(DownloadJobFiles { job }).await {
            Ok(Some(Download { name, address })) => download(&address, &name),
            Ok(None) => when_gone(),
            Err(error) => app.overlays.report(error),
        }
    });
}

#[component]
pub fn JobFiles(job: JobKey, paths: Vec<String>) -> impl IntoView {
    let app = app();
    let text = match &paths[..] {
        [path] => format!("{path} was sent to your downloads."),
        _ => format!(
            "{} were sent to your downloads, as a ZIP archive.",
            format::counted(paths.len() as u64, "file")
        ),
    };
    let gone = move || {
        app.overlays
            .tell("A job’s files are not kept over a reload. Submit it again for a new copy.")
    };
    view! {
        <Notice tone=Tone::Success text>
            <Button label="Download again" icon=icons::LuDownload on_click=move || save(app, job.clone(), gone) />
        </Notice>
    }
}
