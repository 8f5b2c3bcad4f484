//! Sending a file with a load job: a small one in one call, a large one in parts.
//!
//! The job exists only once the last byte has arrived.

use std::{cell::RefCell, collections::HashMap};

use http::{Method, Response, header};
use serde_json::Value;

use super::{
    api::Api,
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
        let sent = self.state(load).sent;
        if load.file.size.saturating_sub(sent) <= PART_BYTES {
            return Ok(None);
        }
        let arrived = match self.put(load).await {
            Ok(reply) => last_byte(&reply).map(|last| last.saturating_add(1)),
            // A browser hides a 308 as it does any redirect, also when it leads nowhere.
            Err(error) if error.status() == Some(302) => None,
            Err(error) => return Err(error),
        };
        // If we wrongly assume that the whole part arrived, the server refuses the next one.
        let arrived = arrived.unwrap_or(u64::MAX).min(sent + PART_BYTES);
        if arrived <= sent {
            return Err(Error::malformed("the server kept nothing of a part of the file"));
        }
        self.update(load, |upload| upload.sent = arrived);
        Ok(Some(arrived))
    }

    /// Sends what is left of the file, which starts the job.
    pub(super) async fn finish(&self, load: &Load<'_>) -> Result<Job> {
        while self.advance(load).await?.is_some() {}
        let reply = if load.file.size > PART_BYTES {
            self.put(load).await?
        } else {
            self.send_whole(load).await?
        };
        if let Some(last) = last_byte(&reply).filter(|_| reply.status() == 308) {
            self.update(load, |upload| {
                upload.sent = last.saturating_add(1).min(load.file.size - 1)
            });
        }
        let job = parse(reply.body())?;
        self.in_progress.borrow_mut().remove(load.id);
        Ok(job)
    }

    async fn send_whole(&self, load: &Load<'_>) -> Result<Response<Vec<u8>>> {
        // The id is random, and newer than the file, so the file cannot hold it.
        let boundary = format!("part_of_{}", load.id);
        let job = to_json(&load.job().await);
        let head = format!(
            "--{boundary}\r\nContent-Type: application/json; charset=UTF-8\r\n\r\n{job}\r\n\
             --{boundary}\r\nContent-Type: application/octet-stream\r\n\r\n"
        );
        let bytes = self.read(load.file, 0).await?;
        let tail = format!("\r\n--{boundary}--\r\n");
        let body = [head.as_bytes(), &bytes, tail.as_bytes()].concat();
        let call = load.api.transport.call(Method::POST, &load.address("multipart"));
        call.body(&format!("multipart/related; boundary={boundary}"), body).send().await
    }

    /// Sends the part that is due. The server skips whatever it already has of it.
    async fn put(&self, load: &Load<'_>) -> Result<Response<Vec<u8>>> {
        let Upload { address, sent, .. } = self.state(load);
        let bytes = self.read(load.file, sent).await?;
        let address = match address {
            Some(address) => address,
            None => self.begin(load).await?,
        };
        let range = format!("bytes {sent}-{}/{}", sent + bytes.len() as u64 - 1, load.file.size);
        let call = load.api.transport.call(Method::PUT, &address).header("content-range", &range);
        let mut reply = call.body("application/octet-stream", bytes).send().await;
        if let Err(Error::Refused(refusal)) = &mut reply
            && (refusal.status == 410 || refusal.status == 404 && refusal.reason.is_none())
        {
            self.update(load, |upload| {
                upload.address = None;
                upload.sent = 0;
            });
            refusal.transient = self.state(load).starts < MAX_STARTS;
        }
        reply
    }

    async fn begin(&self, load: &Load<'_>) -> Result<String> {
        let call = load.api.transport.call(Method::POST, &load.address("resumable"));
        let call = call.header("x-upload-content-length", &load.file.size.to_string());
        let reply = call.json(&load.job().await).send().await?;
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
    async fn job(&self) -> Value {
        self.api.new_job(
            Some(self.id),
            None,
            self.api.with_columns(self.configuration.clone()).await,
        )
    }

    fn address(&self, kind: &str) -> String {
        let project = escaped(&self.api.project);
        format!("/upload/bigquery/v2/projects/{project}/jobs?uploadType={kind}")
    }
}

/// The end of `Range: bytes=0-N`, by which the server says what it has.
fn last_byte(reply: &Response<Vec<u8>>) -> Option<u64> {
    reply.headers().get(header::RANGE)?.to_str().ok()?.rsplit_once('-')?.1.parse().ok()
}
