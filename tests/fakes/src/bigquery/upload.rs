//! jobs.insert with a file: multipart, and resumable.

use http::header::{HeaderName, LOCATION, RANGE};
use serde_json::Value;

use super::{integer, resource, submit};
use crate::Response;
use crate::fake::Context;
use crate::wire::{self, Call, Refusal};

const PART_UNIT: usize = 256 * 1024;
const STATUS_OVERRIDE: HeaderName = HeaderName::from_static("x-http-status-code-override");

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
                let is_whole =
                    upload.job.is_some() || upload.take(call, context.settings.upload_keeps)?;
                match upload.job {
                    Some(job) => job,
                    None if is_whole => {
                        *upload.job.insert(start(&upload.request, &upload.bytes, context, project)?)
                    }
                    None => return Ok(upload.progress(call)),
                }
            }
            _ => return Err(Refusal::invalid("Invalid upload request.")),
        };
        Ok(wire::json(200, resource::job(&context.jobs.all[job], context)))
    }
}

impl Upload {
    /// Takes up to `keeps` new bytes of a part, and tells whether the file is then whole.
    fn take(&mut self, call: &Call, keeps: Option<usize>) -> Result<bool, Refusal> {
        let misfit =
            || Refusal::invalid("Content-Range fits neither the part nor what came before.");
        let range = call.header("content-range").and_then(|range| range.strip_prefix("bytes "));
        let (span, total) = range.and_then(|range| range.split_once('/')).ok_or_else(misfit)?;
        // It is `*` while the client does not know it.
        let total = total.parse::<usize>().ok();
        let part = call.request.body();
        match span.split('-').flat_map(str::parse).collect::<Vec<usize>>()[..] {
            [first, last] if first <= self.bytes.len() && last + 1 == first + part.len() => {
                if total != Some(last + 1) && !part.len().is_multiple_of(PART_UNIT) {
                    return Err(Refusal::invalid("A part must be a multiple of 256 KiB."));
                }
                let new = part.iter().skip(self.bytes.len() - first);
                self.bytes.extend(new.take(keeps.unwrap_or(usize::MAX)));
            }
            [] if part.is_empty() => {}
            _ => return Err(misfit()),
        }
        Ok(total == Some(self.bytes.len()))
    }

    fn progress(&self, call: &Call) -> Response {
        let response = match call.header("x-guploader-no-308") {
            Some("yes") => with_header(wire::empty(200), STATUS_OVERRIDE, "308"),
            _ => wire::empty(308),
        };
        match self.bytes.len() {
            0 => response,
            count => with_header(response, RANGE, &format!("bytes=0-{}", count - 1)),
        }
    }
}

fn with_header(mut response: Response, name: HeaderName, value: &str) -> Response {
    response.headers_mut().insert(name, value.parse().expect("the value is ASCII"));
    response
}

/// The job and the file of a `multipart/related` body, which has exactly those two parts.
fn parts(call: &Call) -> Option<(Value, &[u8])> {
    let boundary = call
        .header("content-type")?
        .strip_prefix("multipart/related; boundary=")?
        .trim_matches('"');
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
    let text = String::from_utf8_lossy(file);
    let number = |name| integer(load, name).map(Option::unwrap_or_default);
    let separator = load["fieldDelimiter"].as_str().filter(|_| load["sourceFormat"] == "CSV");
    let width = |line: &str| separator.map(|separator| line.matches(separator).count());
    let expected = text.lines().next().and_then(width);
    let lines = text.lines().zip(1..).skip(number("skipLeadingRows")? as usize);
    let fits = |line: &str| {
        let Some(separator) =
            separator.filter(|_| load["autodetect"] == false && load["schema"].is_null())
        else {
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
    if scenario.bad_rows > number("maxBadRecords")? {
        scenario.fail = Some("invalid".into());
        scenario.message = Some("CSV processing encountered too many errors, giving up.".into());
    }
    Ok(index)
}
