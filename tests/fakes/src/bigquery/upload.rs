//! jobs.insert with a file: multipart, and resumable.

use http::header::{LOCATION, RANGE};
use serde_json::Value;

use super::{resource, submit};
use crate::Response;
use crate::fake::Context;
use crate::wire::{self, Call, Refusal};

const PART_UNIT: usize = 256 * 1024;

#[derive(Debug, Default)]
pub(super) struct Uploads(Vec<Upload>);

#[derive(Debug, Default)]
struct Upload {
    request: Value,
    bytes: Vec<u8>,
    job: Option<usize>,
}

impl Uploads {
    pub fn route(
        &mut self,
        call: &Call,
        context: &mut Context,
        project: &str,
    ) -> Result<Response, Refusal> {
        let job = match (call.method(), call.param("uploadType")) {
            ("POST", Some("multipart")) => {
                let invalid = || Refusal::invalid("Invalid multipart request.");
                let (request, bytes) = parts(call).ok_or_else(invalid)?;
                start(&request, bytes, context, project)?
            }
            ("POST", Some("resumable")) => {
                let id = self.0.len();
                self.0.push(Upload { request: call.json()?, ..Upload::default() });
                // A client that is set up for a proxy must not follow the host.
                let address = format!(
                    "https://bigquery.invalid/upload/bigquery/v2/projects/{project}/jobs\
                     ?uploadType=resumable&upload_id={id}"
                );
                return Ok(with_header(wire::empty(200), LOCATION, &address));
            }
            ("PUT", Some("resumable")) => {
                let upload = call.parsed("upload_id")?.and_then(|id: usize| self.0.get_mut(id));
                let upload = upload.ok_or_else(|| Refusal::new(404, "", "Not Found"))?;
                let is_whole = upload.job.is_some() || upload.take(call)?;
                match upload.job {
                    Some(job) => job,
                    None if is_whole => {
                        *upload.job.insert(start(&upload.request, &upload.bytes, context, project)?)
                    }
                    None => return Ok(upload.progress()),
                }
            }
            _ => return Err(Refusal::invalid("Invalid upload request.")),
        };
        Ok(wire::json(200, resource::job(&context.jobs.all[job], context)))
    }
}

impl Upload {
    /// Takes a part, and tells whether it was the last.
    fn take(&mut self, call: &Call) -> Result<bool, Refusal> {
        let range = call.header("content-range").and_then(|range| range.strip_prefix("bytes "));
        let numbers: Vec<usize> =
            range.unwrap_or_default().split(['-', '/']).flat_map(str::parse).collect();
        let part = call.request.body();
        match numbers[..] {
            [first, last, total] if first <= self.bytes.len() && last + 1 == first + part.len() => {
                if last + 1 < total && !part.len().is_multiple_of(PART_UNIT) {
                    return Err(Refusal::invalid("A part must be a multiple of 256 KiB."));
                }
                self.bytes.extend(part.get(self.bytes.len() - first..).unwrap_or_default());
                Ok(self.bytes.len() == total)
            }
            [_total] if part.is_empty() => Ok(false),
            _ => Err(Refusal::invalid("Content-Range fits neither the part nor what came before.")),
        }
    }

    fn progress(&self) -> Response {
        match self.bytes.len() {
            0 => wire::empty(308),
            count => with_header(wire::empty(308), RANGE, &format!("bytes=0-{}", count - 1)),
        }
    }
}

fn with_header(mut response: Response, name: http::HeaderName, value: &str) -> Response {
    response.headers_mut().insert(name, value.parse().expect("the value is ASCII"));
    response
}

/// The job and the file of a `multipart/related` body, which has exactly those two parts.
fn parts(call: &Call) -> Option<(Value, &[u8])> {
    let boundary = call.header("content-type")?.strip_prefix("multipart/related; boundary=")?;
    let body = call.request.body().strip_prefix(format!("--{boundary}\r\n").as_bytes())?;
    let body = body.trim_ascii_end().strip_suffix(format!("\r\n--{boundary}--").as_bytes())?;
    let (job, file) = split(body, &format!("\r\n--{boundary}\r\n"))?;
    Some((serde_json::from_slice(split(job, "\r\n\r\n")?.1).ok()?, split(file, "\r\n\r\n")?.1))
}

fn split<'a>(bytes: &'a [u8], mark: &str) -> Option<(&'a [u8], &'a [u8])> {
    let at = bytes.windows(mark.len()).position(|window| window == mark.as_bytes())?;
    Some((&bytes[..at], &bytes[at + mark.len()..]))
}

/// Starts the load. In a CSV, a line is bad if it has more or fewer fields than the first, or if
/// what goes into the column `n` of an existing table is no number.
fn start(
    request: &Value,
    file: &[u8],
    context: &mut Context,
    project: &str,
) -> Result<usize, Refusal> {
    let load = &request["configuration"]["load"];
    if !load.is_object() || !load["sourceUris"].is_null() {
        return Err(Refusal::invalid("A file goes with a load job that has no sourceUris."));
    }
    let index = submit::add(request, context, project)?;
    let (text, number) = (String::from_utf8_lossy(file), |name| load[name].as_u64().unwrap_or(0));
    let separator = load["fieldDelimiter"].as_str().filter(|_| load["sourceFormat"] == "CSV");
    let width = |line: &str| separator.map(|separator| line.matches(separator).count());
    let expected = text.lines().next().and_then(width);
    let lines = text.lines().zip(1..).skip(number("skipLeadingRows") as usize);
    let fits = |line: &str| {
        let Some(separator) = separator.filter(|_| load["autodetect"] == false) else {
            return true;
        };
        let mut header = text.lines().next().unwrap_or_default().split(separator);
        let by_name = load["sourceColumnMatch"] == "NAME";
        let place = if by_name { header.position(|name| name == "n") } else { Some(0) };
        place.and_then(|at| line.split(separator).nth(at)).is_some_and(|n| n.parse::<i64>().is_ok())
    };
    let (good, bad): (Vec<(_, u64)>, Vec<_>) =
        lines.partition(|(line, _)| width(line) == expected && fits(line));

    let scenario = &mut context.jobs.all[index].scenario;
    (scenario.affected, scenario.bytes) = (good.len() as u64, file.len() as u64);
    scenario.bad_rows = bad.len() as u64;
    scenario.warn = bad.first().map(|(_, line)| {
        format!("Error while reading data: wrong number of values in line_number: {line}")
    });
    if scenario.bad_rows > number("maxBadRecords") {
        scenario.fail = Some("invalid".into());
        scenario.message = Some("CSV processing encountered too many errors, giving up.".into());
    }
    Ok(index)
}
