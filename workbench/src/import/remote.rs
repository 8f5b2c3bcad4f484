//! Reading files in another program, so that a browser fetches the readers only for an import.
//!
//! A request is JSON. Each reply is a line of JSON, and then an Arrow IPC stream if it has rows.

use std::rc::Rc;

use arrow_array::RecordBatch;
use arrow_ipc::{reader::StreamReader, writer::StreamWriter};
use arrow_schema::ArrowError;
use async_trait::async_trait;
use futures::{
    FutureExt, SinkExt, StreamExt, TryStreamExt,
    channel::mpsc,
    stream::{self, LocalBoxStream},
};
use jobdeck_core::{
    Error, Result,
    data::RowSink,
    engine::RowProducer,
    json::to_json,
    port::{FileRef, Platform},
    result::Column,
};
use serde::{Deserialize, Serialize};

use super::{CONTINUE, FileOptions, Flow, Preview, STOP, invalid, preview, read_files};

/// The way to [`serve`].
pub trait FileReaders {
    /// The replies to `request`, which is about `files`. Dropping them ends the work.
    fn send(&self, request: String, files: &[FileRef]) -> LocalBoxStream<'static, Result<Vec<u8>>>;
}

/// Where size does not matter, the readers are in the same program.
impl FileReaders for Platform {
    fn send(&self, request: String, _: &[FileRef]) -> LocalBoxStream<'static, Result<Vec<u8>>> {
        serve(self.clone(), request).map(Ok).boxed_local()
    }
}

#[derive(Serialize, Deserialize)]
struct Request {
    files: Vec<FileRef>,
    options: FileOptions,
    wanted: Wanted,
}

#[derive(Serialize, Deserialize)]
enum Wanted {
    Preview { has_time_zones: bool },
    Rows,
}

#[derive(Serialize, Deserialize)]
enum Reply {
    Preview(Box<Preview>),
    Start(Vec<Column>),
    Rows { done: Option<f32> },
    End { notes: Vec<String> },
    Failed(Error),
}

/// Answers a request of [`FileReaders::send`]. It works only while its replies are waited for.
pub fn serve(platform: Platform, request: String) -> LocalBoxStream<'static, Vec<u8>> {
    let (sender, replies) = mpsc::channel(0);
    let work = async move {
        let mut outbox = Outbox(sender);
        let last = answer(&platform, &request, &mut outbox).await.unwrap_or_else(Reply::Failed);
        _ = outbox.0.send(header(&last)).await;
    };
    stream::select(replies, work.into_stream().filter_map(async |()| None)).boxed_local()
}

async fn answer(platform: &Platform, request: &str, outbox: &mut Outbox) -> Result<Reply> {
    let Request { files, options, wanted } = serde_json::from_str(request).map_err(garbled)?;
    Ok(match wanted {
        Wanted::Preview { has_time_zones } => {
            Reply::Preview(preview(platform, &files, &options, has_time_zones).await?.into())
        }
        Wanted::Rows => Reply::End { notes: read_files(platform, &files, &options, outbox).await? },
    })
}

fn header(reply: &Reply) -> Vec<u8> {
    (to_json(reply) + "\n").into_bytes()
}

struct Outbox(mpsc::Sender<Vec<u8>>);

#[async_trait(?Send)]
impl RowSink for Outbox {
    async fn start(&mut self, columns: &[Column]) -> Result<()> {
        self.0.send(header(&Reply::Start(columns.into()))).await.map_err(|_| Error::Canceled)
    }

    async fn write(&mut self, rows: RecordBatch, done: Option<f32>) -> Flow {
        let reply = with_rows(header(&Reply::Rows { done }), &rows).map_err(garbled)?;
        if self.0.send(reply).await.is_ok() { CONTINUE } else { STOP }
    }
}

fn with_rows(header: Vec<u8>, rows: &RecordBatch) -> std::result::Result<Vec<u8>, ArrowError> {
    let mut writer = StreamWriter::try_new(header, rows.schema_ref())?;
    writer.write(rows)?;
    writer.into_inner()
}

/// The rows of some files, for a table of the embedded database.
pub struct FileRows {
    /// What reads the files.
    pub readers: Rc<dyn FileReaders>,
    /// The files.
    pub files: Vec<FileRef>,
    /// How to read them.
    pub options: FileOptions,
}

impl FileRows {
    /// What [`preview`] gives for them.
    pub async fn preview(&self, has_time_zones: bool) -> Result<Preview> {
        let reply = self.ask(Wanted::Preview { has_time_zones }).try_next().await?;
        match parse(&reply.unwrap_or_default())?.0 {
            Reply::Preview(preview) => Ok(*preview),
            _ => Err(garbled("it is no preview")),
        }
    }

    fn ask(&self, wanted: Wanted) -> LocalBoxStream<'static, Result<Vec<u8>>> {
        let request = Request { files: self.files.clone(), options: self.options.clone(), wanted };
        self.readers.send(to_json(&request), &self.files)
    }
}

#[async_trait(?Send)]
impl RowProducer for FileRows {
    async fn write_to(&self, sink: &mut dyn RowSink) -> Result<Vec<String>> {
        let mut replies = self.ask(Wanted::Rows);
        while let Some(reply) = replies.try_next().await? {
            match parse(&reply)? {
                (Reply::Start(columns), _) => sink.start(&columns).await?,
                (Reply::Rows { done }, stream) => {
                    for rows in StreamReader::try_new(stream, None).map_err(garbled)? {
                        if sink.write(rows.map_err(garbled)?, done).await?.is_break() {
                            return Ok(Vec::new());
                        }
                    }
                }
                (Reply::End { notes }, _) => return Ok(notes),
                _ => break,
            }
        }
        Err(garbled("it has no end"))
    }
}

/// A reply and what follows its first line, or the error that it tells of.
fn parse(reply: &[u8]) -> Result<(Reply, &[u8])> {
    let (header, rest) = reply.split_at(memchr::memchr(b'\n', reply).map_or(0, |at| at + 1));
    match serde_json::from_slice(header).map_err(garbled)? {
        Reply::Failed(error) => Err(error),
        reply => Ok((reply, rest)),
    }
}

fn garbled(cause: impl std::fmt::Display) -> Error {
    invalid(format!("What was read from the file cannot be passed on: {cause}."))
}
