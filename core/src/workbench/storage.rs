//! Local's stored databases, and the files that its jobs write.

use std::{
    cell::RefCell,
    io::{self, Write},
    rc::Rc,
};

use zip::{ZipWriter, write::SimpleFileOptions};

use super::{Answer, Workbench};
use crate::{
    Error, Result,
    catalog::StorageUsage,
    connection::LOCAL,
    engine::{Engine, StorageAdmin},
    port::{DatabaseFile, Files},
    protocol::*,
};

impl Answer for GetLocalStorage {
    async fn answer(self, bench: &Workbench) -> Result<StorageUsage> {
        storage_of(&*bench.client(LOCAL)?.engine)?.usage().await
    }
}

impl Answer for DownloadDatabase {
    async fn answer(self, bench: &Workbench) -> Result<Vec<Download>> {
        let files = storage_of(&*bench.client(LOCAL)?.engine)?.database_files(&self.path).await?;
        files.iter().map(download).collect()
    }
}

impl Answer for DeleteDatabase {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        storage_of(&*bench.client(LOCAL)?.engine)?.delete_database(&self.path).await?;
        RefreshCatalog { connection: LOCAL.into(), path: Vec::new() }.answer(bench).await
    }
}

impl Answer for DownloadJobFiles {
    async fn answer(self, bench: &Workbench) -> Result<Option<Download>> {
        let record = bench.record(&self.job).await?;
        let engine = bench.client_for(&record)?.engine;
        let Some(handle) = &record.handle else { return Ok(None) };
        match &storage_of(&*engine)?.job_files(handle)[..] {
            [] => Ok(None),
            [file] => download(file).map(Some),
            files => {
                let folder =
                    relative(&files[0].path).split('/').next().unwrap_or_default().to_owned();
                let address = archive(files, &*bench.host.files).await?;
                Ok(Some(Download { name: format!("{folder}.zip"), address }))
            }
        }
    }
}

fn storage_of(engine: &dyn Engine) -> Result<&dyn StorageAdmin> {
    engine.storage().ok_or_else(|| Error::Invalid("This connection keeps nothing here.".into()))
}

fn download(file: &DatabaseFile) -> Result<Download> {
    let name = file.path.rsplit(['/', '\\']).next().unwrap_or_default().to_owned();
    let address = file.content.address();
    let address = address.ok_or_else(|| Error::Invalid(format!("{name} cannot be downloaded.")))?;
    Ok(Download { name, address })
}

/// `path` without the parts that would lead out of the folder in which an archive is unpacked.
fn relative(path: &str) -> String {
    let parts = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | ".."));
    parts.collect::<Vec<_>>().join("/")
}

/// Packs `files` a piece at a time, and gives the archive's address.
async fn archive(files: &[DatabaseFile], store: &dyn Files) -> Result<String> {
    const PIECE: u64 = 4 << 20;
    let unwritable =
        |error: io::Error| Error::Invalid(format!("The files cannot be packed: {error}."));
    let mut sink = store.create("application/zip").await?;
    let packed = Packed::default();
    let mut zip = ZipWriter::new_stream(packed.clone());
    for file in files {
        let options = SimpleFileOptions::default().large_file(file.size >= 1 << 31);
        zip.start_file(relative(&file.path), options).map_err(|error| unwritable(error.into()))?;
        for start in (0..file.size).step_by(PIECE as usize) {
            zip.write_all(&file.content.read(start..start + PIECE).await?).map_err(unwritable)?;
            sink.write(&packed.0.take()).await?;
        }
    }
    zip.finish().map_err(|error| unwritable(error.into()))?;
    sink.write(&packed.0.take()).await?;
    sink.finish().await
}

/// The bytes of an archive that have not been passed on yet.
#[derive(Clone, Default)]
struct Packed(Rc<RefCell<Vec<u8>>>);

impl Write for Packed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
