//! Local's stored databases, and the files that its jobs write.

use std::{
    cell::RefCell,
    io::{self, Write},
    rc::Rc,
};

use jobdeck_core::{
    Error, Result,
    catalog::StorageUsage,
    connection::LOCAL,
    port::{DatabaseFile, Files},
};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{
    catalogs::Catalogs, connections::Connections, context::Context, jobs::Jobs, protocol::*,
};

pub(crate) struct LocalStorage {
    pub context: Rc<Context>,
    pub connections: Rc<Connections>,
    pub catalogs: Rc<Catalogs>,
    pub jobs: Rc<Jobs>,
}

impl LocalStorage {
    pub(crate) async fn list_local_tables(&self, _: ListLocalTables) -> Result<Vec<String>> {
        let client = self.connections.client(LOCAL)?;
        let entries = client.children(&client.home(), None).await?.entries;
        // A load cannot take a view's place, and says so.
        let tables = entries
            .into_iter()
            .filter(|entry| entry.kind != jobdeck_core::catalog::EntryKind::View);
        Ok(tables.map(|entry| entry.name.to_lowercase()).collect())
    }

    pub(crate) async fn get_local_storage(&self, _: GetLocalStorage) -> Result<StorageUsage> {
        self.connections.client(LOCAL)?.storage()?.usage().await
    }

    pub(crate) async fn download_database(&self, call: DownloadDatabase) -> Result<Vec<Download>> {
        let files = self.connections.client(LOCAL)?.storage()?.database_files(&call.path).await?;
        files.iter().map(download).collect()
    }

    pub(crate) async fn delete_database(&self, call: DeleteDatabase) -> Result<()> {
        self.connections.client(LOCAL)?.storage()?.delete_database(&call.path).await?;
        self.catalogs.catalog(LOCAL)?.expire(&[]);
        Ok(())
    }

    pub(crate) async fn download_extension(&self, call: DownloadExtension) -> Result<()> {
        self.connections.client(LOCAL)?.storage()?.download_extension(&call.name).await
    }

    pub(crate) async fn download_job_files(
        &self,
        call: DownloadJobFiles,
    ) -> Result<Option<Download>> {
        let record = self.jobs.record(&call.job).await?;
        let client = self.connections.client_for(&record)?;
        let Some(handle) = record.handle() else { return Ok(None) };
        match &client.storage()?.job_files(handle)[..] {
            [] => Ok(None),
            [file] => download(file).map(Some),
            files => {
                let folder =
                    relative(&files[0].path).split('/').next().unwrap_or_default().to_owned();
                let address = archive(files, &*self.context.host.files).await?;
                Ok(Some(Download { name: format!("{folder}.zip"), address }))
            }
        }
    }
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
