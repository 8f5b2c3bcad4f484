//! The queries in a folder on the user's disk, which other programs change too.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    rc::Rc,
};

use futures::{FutureExt, StreamExt, stream};
use jobdeck_core::{Error, Result, sync::Lock};

use super::{
    CLAIM, check_count, check_size, decode,
    index::Index,
    path::{DEEPEST, SUFFIX, without_suffix},
    state_of, taken,
    tree::Heading,
};
use crate::{
    context::Context,
    host::{FileStamp, QueryFolder},
    protocol::{
        Event, FolderAccess, QueryId, QueryLink, QuerySource, QueryState, SavedQuery, ScanFolder,
    },
};

const MOST_FOLDERS: usize = 20_000;
const READS_AT_ONCE: usize = 16;
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(crate) struct Folder {
    context: Rc<Context>,
    index: Rc<RefCell<Index>>,
    access: RefCell<FolderAccess>,
    /// Why the last scan failed.
    problem: RefCell<Option<Error>>,
    is_scanned: Cell<bool>,
    /// Of each file when it was last read.
    stamps: RefCell<BTreeMap<String, FileStamp>>,
    /// So that a scan does not put back what it read before a save.
    turn: Lock,
}

impl Folder {
    pub(super) fn new(context: Rc<Context>, index: Rc<RefCell<Index>>) -> Self {
        Self {
            context,
            index,
            access: RefCell::default(),
            problem: RefCell::default(),
            is_scanned: Cell::new(false),
            stamps: RefCell::default(),
            turn: Lock::default(),
        }
    }

    pub(super) fn heading(&self) -> Option<Heading> {
        let (title, when_empty) = match self.access.borrow().clone() {
            FolderAccess::None => return None,
            FolderAccess::Locked(name) => (name, "Click to allow access again"),
            FolderAccess::Open(name) if self.is_scanned.get() => (name, "No .sql files"),
            FolderAccess::Open(name) => (name, "Reading…"),
        };
        let problem = self.problem.borrow().as_ref().map(Error::to_string);
        Some(Heading { source: QuerySource::Folder, title, problem, when_empty })
    }

    pub(crate) async fn scan(&self, _: ScanFolder) -> Result<FolderAccess> {
        let Ok(disk) = self.disk() else { return Ok(FolderAccess::None) };
        let _turn = self.turn.lock().await;
        let access = disk.access().await?;
        if self.access.replace(access.clone()) != access {
            self.is_scanned.set(false);
            self.problem.take();
            self.stamps.take();
            self.index.borrow_mut().retain(QuerySource::Folder, |_| false);
            self.context.emit(Event::QueriesChanged);
        }
        if let FolderAccess::Open(_) = access {
            let scanned = self.read_changes().await;
            let is_first = !self.is_scanned.replace(true);
            let problem = scanned.clone().err();
            if self.problem.replace(problem.clone()) != problem || is_first || scanned == Ok(true) {
                self.context.emit(Event::QueriesChanged);
            }
        }
        Ok(access)
    }

    /// Brings the index up to date, and tells whether it was not.
    async fn read_changes(&self) -> Result<bool> {
        let files = self.list_files().await?;
        let removed =
            self.index.borrow_mut().retain(QuerySource::Folder, |it| files.contains_key(it));
        let known = self.stamps.take();
        let changed = files.iter().filter(|(file, stamp)| known.get(*file) != Some(stamp));
        let read = async |file, size| {
            check_size(size)?;
            self.disk()?.read(file).await
        };
        let reads = changed.map(|(file, stamp)| read(file, stamp.size).map(move |it| (file, it)));
        let mut reads = stream::iter(reads).buffer_unordered(READS_AT_ONCE);
        let mut has_changed = !removed.is_empty();
        let mut stamps = files.clone();
        while let Some((file, bytes)) = reads.next().await {
            if bytes.is_err() {
                // It may have been in the middle of a change.
                stamps.remove(file);
            }
            has_changed |= self.note(file, bytes.transpose().map(|bytes| decode(&bytes?)));
        }
        self.stamps.replace(stamps);
        Ok(has_changed)
    }

    /// Every `.sql` file, but for those in hidden folders and in `node_modules`.
    async fn list_files(&self) -> Result<BTreeMap<String, FileStamp>> {
        let mut files = BTreeMap::new();
        let mut folders = vec![String::new()];
        for _ in 0..MOST_FOLDERS {
            let Some(folder) = folders.pop() else { return Ok(files) };
            for entry in self.disk()?.list(&folder, SUFFIX).await? {
                let path = [&folder, &entry.name].map(String::as_str).join("/");
                let path = path.trim_start_matches('/').to_owned();
                match entry.stamp {
                    _ if entry.name.starts_with('.') || entry.name == "node_modules" => {}
                    Some(stamp) => _ = files.insert(path, stamp),
                    None if path.split('/').count() < DEEPEST => folders.push(path),
                    None => {}
                }
            }
            check_count(files.len())?;
        }
        Err(Error::Invalid("It holds more than 20,000 folders. Choose one inside it.".into()))
    }

    pub(super) async fn read(&self, file: &str) -> Result<Option<SavedQuery>> {
        let _turn = self.turn.lock().await;
        let bytes = self.disk()?.read(file).await?;
        self.take_in(file, bytes.as_deref())
    }

    pub(super) async fn add(&self, path: String, text: String) -> Result<SavedQuery> {
        let (_claim, _turn) = (self.context.claim(CLAIM).await, self.turn.lock().await);
        let (file, lower) = (format!("{path}{SUFFIX}"), path.to_lowercase());
        let is_listed =
            self.index.borrow().of(QuerySource::Folder).any(|(_, it)| it.lower_path == lower);
        if is_listed || self.disk()?.read(&file).await?.is_some() {
            return Err(taken(&path));
        }
        self.disk()?.write(&file, text.as_bytes()).await?;
        self.take_in(&file, Some(text.as_bytes()))?.ok_or_else(super::gone)
    }

    pub(super) async fn save(&self, link: &QueryLink, text: String) -> Result<QueryState> {
        let (_claim, _turn) = (self.context.claim(CLAIM).await, self.turn.lock().await);
        let file = &link.id.key;
        let old = self.disk()?.read(file).await?;
        let state = state_of(self.take_in(file, old.as_deref())?, link);
        if let (Some(old), QueryState::Unchanged(_)) = (old.filter(|_| !link.is_of(&text)), &state)
        {
            let bytes = encode_like(&text, &old);
            self.disk()?.write(file, &bytes).await?;
            self.take_in(file, Some(&bytes))?;
        }
        Ok(state)
    }

    /// Notes what a file holds now, and gives its query.
    fn take_in(&self, file: &str, bytes: Option<&[u8]>) -> Result<Option<SavedQuery>> {
        self.stamps.borrow_mut().remove(file);
        if self.note(file, bytes.map(decode)) {
            self.context.emit(Event::QueriesChanged);
        }
        let id = id_of(file);
        self.index.borrow().get(&id).map(|item| item.saved(&id)).transpose()
    }

    /// Tells whether that changed the index.
    fn note(&self, file: &str, text: Option<Result<String>>) -> bool {
        let mut index = self.index.borrow_mut();
        match text {
            Some(text) => index.put(id_of(file), without_suffix(file), text),
            None => index.remove(&id_of(file)),
        }
    }

    fn disk(&self) -> Result<&dyn QueryFolder> {
        let none = || Error::Invalid("No folder can be opened here.".into());
        self.context.host.query_folder.as_deref().ok_or_else(none)
    }
}

fn id_of(file: &str) -> QueryId {
    QueryId { source: QuerySource::Folder, key: file.into() }
}

/// `text` with the byte order mark and the line breaks of `old`, so that git shows only the edit.
fn encode_like(text: &str, old: &[u8]) -> Vec<u8> {
    let mark = if old.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK } else { "" };
    let first_line = old.split(|byte| *byte == b'\n').next().unwrap_or_default();
    let line_break = if first_line.ends_with(b"\r") { "\r\n" } else { "\n" };
    format!("{mark}{}", text.replace('\n', line_break)).into_bytes()
}
