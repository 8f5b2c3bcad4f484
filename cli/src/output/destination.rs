//! Standard output, or a file that appears only once it is complete.

use std::{
    cell::Cell,
    fs::{self, File},
    io::{self, ErrorKind, IsTerminal, Write},
    path::{self, Path, PathBuf},
    rc::Rc,
    sync::Arc,
};

use async_trait::async_trait;
use jobdeck_core::{
    Error,
    port::{FileSink, Files},
};
use tempfile::TempPath;

use crate::{
    failure::{Exit, Failure, Result},
    terminal::harmless,
};

/// The most that is copied for one write on another thread.
const PIECE_BYTES: usize = 1 << 20;

pub struct Destination {
    sink: Sink,
    /// The file that is being written, and where it goes once it is complete.
    pending: Option<(TempPath, PathBuf)>,
}

#[derive(Clone)]
struct Sink {
    /// With the name that the user gave. `None` is standard output.
    file: Option<(Arc<File>, PathBuf)>,
    is_terminal: bool,
    is_closed: Rc<Cell<bool>>,
}

/// Prints text that is the whole output of a command.
pub async fn print(text: &str) -> Result {
    let stdout = Destination::stdout();
    stdout.write_text(text).await.map_err(|error| stdout.explain(error))
}

fn cannot_write(name: &Path, error: &io::Error) -> String {
    format!("{} cannot be written: {error}.", name.display())
}

impl Destination {
    pub fn stdout() -> Self {
        let is_terminal = io::stdout().is_terminal();
        Self { sink: Sink { file: None, is_terminal, is_closed: Rc::default() }, pending: None }
    }

    pub fn file(path: &Path) -> Result<Self> {
        let (file, pending) = open(path).map_err(|it| Failure::usage(cannot_write(path, &it)))?;
        let is_terminal = file.is_terminal();
        let file = Some((Arc::new(file), path.into()));
        Ok(Self { sink: Sink { file, is_terminal, is_closed: Rc::default() }, pending })
    }

    pub fn path(&self) -> Option<&Path> {
        self.sink.file.as_ref().map(|(_, path)| path.as_path())
    }

    pub fn is_terminal(&self) -> bool {
        self.sink.is_terminal
    }

    /// Whether the rows cannot end up on the screen, where progress would get among them.
    pub fn is_regular_file(&self) -> bool {
        let is_redirected = || fs::metadata("/dev/stdout").is_ok_and(|it| it.is_file());
        self.pending.is_some() || self.sink.file.is_none() && is_redirected()
    }

    pub fn width(&self) -> Option<usize> {
        let size = console::Term::stdout().size_checked().filter(|_| self.is_terminal());
        size.map(|(_, columns)| columns.into())
    }

    /// Writes text, in which a terminal finds nothing to obey.
    pub async fn write_text(&self, text: &str) -> jobdeck_core::Result<()> {
        self.sink.clone().write(text.as_bytes()).await
    }

    /// Writes text that is known to be harmless, and may have styles.
    pub async fn write_styled(&self, text: &str) -> jobdeck_core::Result<()> {
        self.sink.write_raw(text.as_bytes()).await
    }

    pub fn explain(&self, error: Error) -> Failure {
        if self.sink.is_closed.get() { Failure::new(Exit::ClosedPipe, "") } else { error.into() }
    }

    pub fn commit(self) -> Result {
        let (Some((temporary, target)), Some((file, name))) = (self.pending, self.sink.file) else {
            return Ok(());
        };
        // Without this a crash of the machine could leave the name with a part of the rows.
        let moved = file.sync_all().and_then(|()| Ok(temporary.persist(target)?));
        moved.map_err(|error| Failure::new(Exit::Failed, cannot_write(&name, &error)))
    }
}

fn open(path: &Path) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    let existing = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        metadata => Some(metadata?),
    };
    // A device or a named pipe must not be replaced, nor a file that a shell has opened for us.
    let is_descriptor = path == Path::new("/dev/stdout")
        || path == Path::new("/dev/stderr")
        || (path.starts_with("/dev") || path.starts_with("/proc"))
            && path.parent().is_some_and(|folder| folder.ends_with("fd"));
    if is_descriptor || existing.as_ref().is_some_and(|it| !it.is_file()) {
        return Ok((File::options().append(true).open(path)?, None));
    }
    if path.to_string_lossy().ends_with(path::is_separator) {
        return Err(ErrorKind::IsADirectory.into());
    }
    // A link keeps pointing at its file, even at one that is not there yet.
    let mut target = path::absolute(path)?;
    while let Ok(linked) = fs::read_link(&target) {
        target.pop();
        target.push(linked);
    }
    let folder = target.parent().ok_or(ErrorKind::IsADirectory)?;
    // Unlike a usual temporary file, it gets the permissions of any new file.
    let create = |path: &Path| File::create_new(path);
    let temporary =
        tempfile::Builder::new().prefix(".jobdeck-").suffix(".tmp").make_in(folder, create);
    let (file, temporary) = temporary?.into_parts();
    if let Some(existing) = existing {
        file.set_permissions(existing.permissions())?;
    }
    Ok((file, Some((temporary, target))))
}

impl Sink {
    /// A reader that stalls, such as a pager, holds up another thread, so a stop is still noticed.
    async fn write_raw(&self, bytes: &[u8]) -> jobdeck_core::Result<()> {
        for piece in bytes.chunks(PIECE_BYTES).map(<[u8]>::to_vec) {
            let file = self.file.as_ref().map(|(file, _)| file.clone());
            let write = move || match file {
                Some(mut file) => file.write_all(&piece),
                None => io::stdout().write_all(&piece).and_then(|()| io::stdout().flush()),
            };
            if let Err(error) = blocking::unblock(write).await {
                self.is_closed.set(error.kind() == ErrorKind::BrokenPipe);
                let name = self.file.as_ref().map_or(Path::new("The output"), |(_, name)| name);
                return Err(Error::Invalid(cannot_write(name, &error)));
            }
        }
        Ok(())
    }
}

#[async_trait(?Send)]
impl Files for Destination {
    async fn create(&self, _media_type: &str) -> jobdeck_core::Result<Box<dyn FileSink>> {
        Ok(Box::new(self.sink.clone()))
    }
}

#[async_trait(?Send)]
impl FileSink for Sink {
    /// Text comes in whole lines.
    async fn write(&mut self, bytes: &[u8]) -> jobdeck_core::Result<()> {
        match self.is_terminal {
            true => {
                let lines = harmless(&String::from_utf8_lossy(bytes)) + "\n";
                self.write_raw(lines.as_bytes()).await
            }
            false => self.write_raw(bytes).await,
        }
    }

    /// A script may fail after its query, so it is [`Destination::commit`] that shows the file.
    async fn finish(self: Box<Self>) -> jobdeck_core::Result<String> {
        Ok(String::new())
    }
}
