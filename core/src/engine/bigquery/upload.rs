//! Sending a file with a load job: a small one in one call, a large one in parts.
//!
//! The job exists only once the last byte has arrived.

use std::{cell::RefCell, collections::HashMap};

use http::{Method, Response, header};
use serde_json::Value;

use super::{
    api::Api,
    csv_header,
    wire::{Job, Object},
};
use crate::{
    Error, Result,
    data::decode::parse,
    engine::transport::{escaped, path_of},
    json::to_json,
    port::{FileRef, Platform},
};

/// A multiple of 256 KiB, as every part but the last must be.
const PART_BYTES: u64 = 4 << 20;
/// How many times an upload is started, if the server keeps forgetting it.
const MAX_STARTS: u32 = 3;

pub(super) struct Uploads {
    platform: Platform,
    /// By job id, so that each attempt goes on where the last one stopped.
    in_progress: RefCell<HashMap<String, Upload>>,
}

#[derive(Clone, Default)]
struct Upload {
    address: Option<String>,
    sent: u64,
    starts: u32,
    /// A part got no usable reply, so the server may have any of it.
    is_unsure: bool,
}

/// A job, and the file that it loads.
pub(super) struct Load<'a> {
    pub api: &'a Api,
    pub id: &'a str,
    pub configuration: Object,
    pub file: &'a FileRef,
}

impl Uploads {
    pub(super) fn new(platform: &Platform) -> Self {
        Self { platform: platform.clone(), in_progress: RefCell::default() }
    }

    /// Sends the next part and tells how many bytes have arrived, unless that part is the last.
    pub(super) async fn advance(&self, load: &Load<'_>) -> Result<Option<u64>> {
        if load.file.size.saturating_sub(self.state(load).sent) <= PART_BYTES {
            return Ok(None);
        }
        Ok(self.step(load).await?.is_none().then(|| self.state(load).sent))
    }

    /// Sends what is left of the file, which starts the job.
    pub(super) async fn finish(&self, load: &Load<'_>) -> Result<Job> {
        if load.file.size <= PART_BYTES {
            return parse(self.send_whole(load).await?.body());
        }
        loop {
            if let Some(job) = self.step(load).await? {
                self.in_progress.borrow_mut().remove(load.id);
                return Ok(job);
            }
        }
    }

    async fn send_whole(&self, load: &Load<'_>) -> Result<Response<Vec<u8>>> {
        // The id is random, and newer than the file, so the file cannot hold it.
        let boundary = format!("part_of_{}", load.id);
        let bytes = self.read(load.file, 0).await?;
        let job = to_json(&load.job(&bytes).await);
        let head = format!(
            "--{boundary}\r\nContent-Type: application/json; charset=UTF-8\r\n\r\n{job}\r\n\
             --{boundary}\r\nContent-Type: application/octet-stream\r\n\r\n"
        );
        let tail = format!("\r\n--{boundary}--\r\n");
        let body = [head.as_bytes(), &bytes, tail.as_bytes()].concat();
        let call = load.api.transport.call(Method::POST, &load.address("multipart"));
        call.body(&format!("multipart/related; boundary={boundary}"), body).send().await
    }

    /// Sends the part that is due, or asks what arrived of one that failed. Gives the job once the
    /// server has the whole file.
    async fn step(&self, load: &Load<'_>) -> Result<Option<Job>> {
        let Upload { address, sent, is_unsure, .. } = self.state(load);
        let part = if is_unsure { Vec::new() } else { self.read(load.file, sent).await? };
        let address = match address {
            Some(address) => address,
            None => self.begin(load, &part).await?,
        };
        let end = sent + part.len() as u64;
        self.update(load, |upload| upload.is_unsure = true);
        let arrived = match self.put(load, &address, sent, part).await {
            Ok(reply) if asks_for_more(&reply) => bytes_kept(&reply),
            Ok(reply) => return parse(reply.body()).map(Some),
            // A browser hides a plain 308. If less arrived, the server refuses the next part.
            Err(error) if error.status() == Some(302) => end,
            Err(error) => return Err(error),
        };
        // The job comes only with a reply to some part, so one byte is always left to send.
        let arrived = arrived.min(load.file.size - 1);
        self.update(load, |upload| {
            upload.sent = arrived;
            upload.is_unsure = false;
        });
        if arrived <= sent && !is_unsure {
            return Err(Error::malformed("the server kept nothing of a part of the file"));
        }
        Ok(None)
    }

    /// An empty `part` only asks. The server skips whatever it already has of any other.
    async fn put(
        &self,
        load: &Load<'_>,
        address: &str,
        start: u64,
        part: Vec<u8>,
    ) -> Result<Response<Vec<u8>>> {
        let range = match part.len() as u64 {
            0 => format!("bytes */{}", load.file.size),
            length => format!("bytes {start}-{}/{}", start + length - 1, load.file.size),
        };
        let call = load.api.transport.call(Method::PUT, address).header("content-range", &range);
        // A browser takes a 308 for a redirect and hides its headers. This makes it a 200.
        let call = call.header("x-guploader-no-308", "yes");
        let mut reply = call.body("application/octet-stream", part).send().await;
        if let Err(Error::Refused(refusal)) = &mut reply
            && (refusal.status == 410 || refusal.status == 404 && refusal.reason.is_none())
        {
            self.update(load, |upload| {
                upload.address = None;
                upload.sent = 0;
                upload.is_unsure = false;
            });
            refusal.transient = self.state(load).starts < MAX_STARTS;
        }
        reply
    }

    async fn begin(&self, load: &Load<'_>, first_part: &[u8]) -> Result<String> {
        let call = load.api.transport.call(Method::POST, &load.address("resumable"));
        let call = call.header("x-upload-content-length", &load.file.size.to_string());
        let reply = call.json(&load.job(first_part).await).send().await?;
        let location = reply.headers().get(header::LOCATION).and_then(|it| it.to_str().ok());
        let location = location.ok_or_else(|| {
            Error::Invalid(
                "The server did not let this page see where to send a large file. Put the file in \
                 Cloud Storage and load it from there."
                    .into(),
            )
        })?;
        // A proxy's prefix is in our root already, whether or not the server repeats it.
        let path = path_of(location)?;
        let address = path[path.find("/upload/").unwrap_or(0)..].to_owned();
        self.update(load, |upload| {
            upload.address = Some(address.clone());
            upload.starts += 1;
        });
        Ok(address)
    }

    async fn read(&self, file: &FileRef, start: u64) -> Result<Vec<u8>> {
        let end = file.size.min(start + PART_BYTES);
        let bytes = self.platform.open_file(file)?.read(start..end).await?;
        if bytes.len() as u64 != end - start {
            return Err(Error::Invalid(format!("{} has changed. Choose it again.", file.name)));
        }
        Ok(bytes)
    }

    fn state(&self, load: &Load) -> Upload {
        self.in_progress.borrow().get(load.id).cloned().unwrap_or_default()
    }

    fn update(&self, load: &Load, change: impl FnOnce(&mut Upload)) {
        change(self.in_progress.borrow_mut().entry(load.id.into()).or_default());
    }
}

impl Load<'_> {
    async fn job(&self, head: &[u8]) -> Value {
        let mut configuration = self.api.with_columns(self.configuration.clone()).await;
        if let Some(load) = configuration.get_mut("load") {
            csv_header::keep_names(load, head, head.len() as u64 == self.file.size);
        }
        self.api.new_job(Some(self.id), None, configuration)
    }

    fn address(&self, kind: &str) -> String {
        let project = escaped(&self.api.project);
        format!("/upload/bigquery/v2/projects/{project}/jobs?uploadType={kind}")
    }
}

fn asks_for_more(reply: &Response<Vec<u8>>) -> bool {
    let stands_for = reply.headers().get("x-http-status-code-override");
    // CORS may hide that header, but the job is never an empty body.
    reply.status() == 308 || stands_for.is_some_and(|it| it == "308") || reply.body().is_empty()
}

/// The server says what it has as `Range: bytes=0-LAST`, and nothing if it has nothing.
fn bytes_kept(reply: &Response<Vec<u8>>) -> u64 {
    let range = reply.headers().get(header::RANGE).and_then(|range| range.to_str().ok());
    let last = range.and_then(|range| range.rsplit_once('-')?.1.parse::<u64>().ok());
    last.map_or(0, |last| last.saturating_add(1))
}
