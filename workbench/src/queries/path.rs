//! The paths of saved queries. Each can be a file's on any system, so that it survives a zip and git.

use jobdeck_core::{Error, Result};

pub(super) const SUFFIX: &str = ".sql";
const FORBIDDEN: &str = "\\/:*?\"<>|";
/// File systems take 255 bytes, and a name may get a number and a suffix.
const LONGEST_NAME: usize = 200;
pub(super) const DEEPEST: usize = 32;

/// The path that the user means by `typed`.
pub(super) fn parse(typed: &str) -> Result<String> {
    let parts = without_suffix(typed.trim()).split('/').map(str::trim);
    let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
    let why = if parts.is_empty() || without_suffix(typed.trim()).ends_with('/') {
        "Enter a name."
    } else if parts.iter().any(|part| part.contains(is_forbidden)) {
        "A name cannot have any of \\ : * ? \" < > |"
    } else if parts.iter().any(|part| part.starts_with('.')) {
        "A name cannot start with a dot."
    } else if parts.len() > DEEPEST || parts.iter().any(|part| part.len() > LONGEST_NAME) {
        "A name can be 200 bytes long, and folders can be 32 deep."
    } else {
        return Ok(parts.join("/"));
    };
    Err(Error::Invalid(why.into()))
}

/// `title` as the name of a file or a saved query, without an extension.
pub fn file_stem(title: &str) -> String {
    let words = without_suffix(title.trim()).split(|c| is_forbidden(c) || c == ' ');
    let stem = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let stem = stem[..stem.floor_char_boundary(LONGEST_NAME)].trim_matches(['.', ' ']);
    if stem.is_empty() { "query".into() } else { stem.into() }
}

pub(super) fn without_suffix(file: &str) -> &str {
    match file.split_at_checked(file.len().saturating_sub(SUFFIX.len())) {
        Some((stem, suffix)) if suffix.eq_ignore_ascii_case(SUFFIX) => stem,
        _ => file,
    }
}

fn is_forbidden(c: char) -> bool {
    c.is_control() || FORBIDDEN.contains(c)
}
