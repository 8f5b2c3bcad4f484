//! Files that the user picks.

use jobdeck_core::{Error, Result};
use leptos::prelude::*;
use web_sys::{Event, File, FileList, HtmlInputElement};

use super::format::bytes;
use crate::ui::browser::{dom, storage};

pub fn listed(files: Option<FileList>) -> Vec<File> {
    files.iter().flat_map(|files| (0..files.length()).filter_map(|at| files.get(at))).collect()
}

/// Takes the files out of the input that has changed, so that they can be picked again.
pub fn take(change: &Event) -> Vec<File> {
    let input: HtmlInputElement = event_target(change);
    let files = listed(input.files());
    input.set_value("");
    files
}

/// Opens the browser's dialog for the file input of this name.
pub fn pick(input: &str) {
    if let Some(input) = dom::find(&format!("input[aria-label='{input}']"), "") {
        input.click();
    }
}

/// The text of a file of at most `largest` bytes.
pub async fn read_text(file: &File, largest: u64) -> Result<String> {
    if file.size() as u64 > largest {
        return Err(refusal(file, &format!("is larger than the {} allowed", bytes(largest))));
    }
    let bytes =
        storage::read_bytes(file).await.ok_or_else(|| refusal(file, "could not be read"))?;
    // UTF-16 passes for UTF-8 with a NUL in every other byte.
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text =
        text.ok_or_else(|| refusal(file, "is not UTF-8 text. Save it as UTF-8 and open it again"))?;
    Ok(text.trim_start_matches('\u{feff}').into())
}

fn refusal(file: &File, why: &str) -> Error {
    Error::Invalid(format!("“{}” {why}.", file.name()))
}
