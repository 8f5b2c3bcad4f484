//! What lies between a socket and a fake: routing by prefix, CORS, bandwidth and dropped connections.

use std::error::Error;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures::stream::{self, BoxStream, StreamExt};
use http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Bytes, Frame, Incoming};
use jobdeck_fakes::{Request, Response};
use tokio::time::{Instant, sleep_until};

use crate::control;
use crate::instances::{Instances, pause};

const CHUNKS_PER_SECOND: u32 = 100;

type Chunks = BoxStream<'static, io::Result<Frame<Bytes>>>;
type Sent = http::Response<StreamBody<Chunks>>;

pub async fn serve(
    instances: Arc<Instances>,
    request: http::Request<Incoming>,
) -> Result<Sent, Box<dyn Error + Send + Sync>> {
    let (mut head, body) = request.into_parts();
    let target = head.uri.to_string();
    let routed = match target.splitn(4, '/').collect::<Vec<_>>()[..] {
        ["", kind, name, rest] => instances.get(kind, name).map(|instance| (kind, instance, rest)),
        _ => None,
    };
    let Some((kind, instance, rest)) = routed else {
        let hint = "Paths start with /KIND/NAME/: KIND is bigquery, dremio, dremio-cloud or trino.";
        return Ok(send(text(StatusCode::NOT_FOUND, hint.into()), None));
    };
    head.uri = format!("/{rest}").parse()?;
    let asked = head.headers.clone();
    let request = Request::from_parts(head, body.collect().await?.to_bytes().into());
    let settings = instance.fake().settings.clone();
    let is_control = rest.starts_with("control/");

    let mut sent = if request.method() == Method::OPTIONS {
        pause(settings.latency_ms).await;
        send(Response::default(), None)
    } else if is_control {
        let response = match control::handle(&mut instance.fake(), &request) {
            Ok(reply) => Response::new(reply.to_string().into()),
            Err(error) => text(StatusCode::BAD_REQUEST, error.to_string()),
        };
        send(response, None)
    } else {
        // In a task of its own, a call takes effect even if its client hangs up.
        let response = tokio::spawn(instance.call(request)).await?;
        response.map_or_else(dropped, |response| send(response, settings.bytes_per_second))
    };
    if is_control || settings.cors.unwrap_or(kind == "bigquery") {
        allow_origin(&asked, sent.headers_mut());
    }
    Ok(sent)
}

fn text(status: StatusCode, message: String) -> Response {
    let mut response = Response::new(message.into());
    *response.status_mut() = status;
    response
}

fn allow_origin(asked: &HeaderMap, headers: &mut HeaderMap) {
    for (question, answer) in [
        (header::ORIGIN, header::ACCESS_CONTROL_ALLOW_ORIGIN),
        (header::ACCESS_CONTROL_REQUEST_METHOD, header::ACCESS_CONTROL_ALLOW_METHODS),
        (header::ACCESS_CONTROL_REQUEST_HEADERS, header::ACCESS_CONTROL_ALLOW_HEADERS),
    ] {
        headers.extend(asked.get(question).map(|value| (answer, value.clone())));
    }
    headers.insert(header::ACCESS_CONTROL_MAX_AGE, 3600.into());
    headers.insert(
        header::ACCESS_CONTROL_EXPOSE_HEADERS,
        HeaderValue::from_static("retry-after, location, range, x-http-status-code-override"),
    );
    headers.insert(header::VARY, HeaderValue::from_static("Origin"));
}

fn send(mut response: Response, bytes_per_second: Option<u64>) -> Sent {
    let length = response.body().len();
    response.headers_mut().insert(header::CONTENT_LENGTH, length.into());
    let start = Instant::now();
    let chunk_size =
        bytes_per_second.map_or(length, |rate| (rate / u64::from(CHUNKS_PER_SECOND)) as usize);
    let next_chunk = move |mut rest: Bytes| async move {
        if rest.is_empty() {
            return None;
        }
        let chunk = rest.split_to(chunk_size.clamp(1, rest.len()));
        if let Some(rate) = bytes_per_second {
            let due = (length - rest.len()) as f64 / rate.max(1) as f64;
            sleep_until(start + Duration::from_secs_f64(due)).await;
        }
        Some((Ok(Frame::data(chunk)), rest))
    };
    response.map(|body| StreamBody::new(stream::unfold(body.into(), next_chunk).boxed()))
}

/// Sends a head and then hangs up. With no reply at all, a browser would silently send again.
fn dropped() -> Sent {
    let hang_up = async {
        // The wait lets the head go out first.
        pause(10).await;
        Err(io::ErrorKind::ConnectionReset.into())
    };
    Sent::new(StreamBody::new(stream::once(hang_up).boxed()))
}
