//! The files that make one table: those that the user chose, or members of them.

use std::{cell::OnceCell, rc::Rc};

use jobdeck_core::{
    Result,
    port::{FileRef, Platform},
};

use super::{
    Input,
    archive::{self, ArchivedFile},
};
use crate::import::{FileOptions, Member, check_size, invalid, is_data_file};

/// Only the first stays open, since there may be thousands.
pub(in crate::import) struct Files {
    platform: Platform,
    entries: Vec<Entry>,
    first: OnceCell<Rc<Input>>,
    /// What there is to choose from, if a lone archive holds several files.
    pub members: Vec<String>,
    /// What is taken of them.
    pub member: Option<Member>,
}

struct Entry {
    file: FileRef,
    member: Option<ArchivedFile>,
}

impl Files {
    pub(in crate::import) async fn list(
        platform: &Platform,
        files: &[FileRef],
        options: &FileOptions,
    ) -> Result<Self> {
        let mut entries = Vec::new();
        let mut members = Vec::new();
        let mut member = None;
        for file in files {
            check_size(file)?;
            let Some(mut archived) = archived_files(platform, file).await? else {
                entries.push(Entry { file: file.clone(), member: None });
                continue;
            };
            if files.len() == 1 && archived.len() > 1 {
                members = archived.iter().map(|it| it.name.clone()).collect();
                let largest = archived.iter().rev().max_by_key(|it| it.size);
                member =
                    options.member.clone().or(largest.map(|it| Member::Named(it.name.clone())));
            }
            if let Some(Member::Named(name)) = &member {
                archived.retain(|it| it.name == *name);
            }
            if archived.is_empty() {
                return Err(invalid(format!("{} holds no file to import.", file.name)));
            }
            entries.extend(
                archived.into_iter().map(|it| Entry { file: file.clone(), member: Some(it) }),
            );
        }
        if entries.is_empty() {
            return Err(invalid("There is no file to import."));
        }
        Ok(Self { platform: platform.clone(), entries, first: OnceCell::new(), members, member })
    }

    pub(in crate::import) fn count(&self) -> usize {
        self.entries.len()
    }

    pub(in crate::import) async fn open(&self, index: usize) -> Result<Rc<Input>> {
        let first = match self.first.get() {
            Some(first) => first,
            None => {
                let first = self.entries[0].open(&self.platform).await?;
                self.first.get_or_init(|| first)
            }
        };
        if index == 0 {
            return Ok(first.clone());
        }
        let input = self.entries[index].open(&self.platform).await?;
        if input.format.has_types() != first.format.has_types() {
            let describe = |input: &Input| format!("{} is {}", input.name(), input.format.name());
            return Err(invalid(format!(
                "{}, and {}. Import the files one by one, and append each to the first.",
                describe(first),
                describe(&input)
            )));
        }
        Ok(input)
    }

    /// What messages call a file, unless it is the only one.
    pub(in crate::import) fn label(&self, index: usize) -> Option<&str> {
        let Entry { file, member } = &self.entries[index];
        let name = member.as_ref().map_or(&file.name, |member| &member.name);
        (self.count() > 1).then_some(name)
    }

    /// The share of all that has been read, when that of one file is `done`.
    pub(in crate::import) fn done(&self, index: usize, done: f32) -> f32 {
        (index as f32 + done) / self.count() as f32
    }

    pub(in crate::import) fn note(&self) -> Option<String> {
        let Some(Member::Named(name)) = &self.member else { return None };
        Some(format!("The archive holds {} files. Only {name} is imported.", self.members.len()))
    }
}

impl Entry {
    async fn open(&self, platform: &Platform) -> Result<Rc<Input>> {
        Input::open(platform, &self.file, self.member.as_ref()).await.map(Rc::new)
    }
}

/// The files of data in `file` by name, if it is a ZIP archive and no document.
async fn archived_files(platform: &Platform, file: &FileRef) -> Result<Option<Vec<ArchivedFile>>> {
    let bytes = platform.open_file(file)?;
    if !archive::is_zip(&bytes.read(0..4).await?) {
        return Ok(None);
    }
    let mut archived = archive::list(file, &*bytes).await?;
    if archive::document(&archived).is_some() {
        return Ok(None);
    }
    archived.retain(|it| is_data_file(&it.name, it.size));
    archived.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(Some(archived))
}
