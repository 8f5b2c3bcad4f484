//! A workbench behind the protocol's JSON messages.

use std::rc::Rc;

use jobdeck_core::Error;
use serde_json::value::{RawValue, to_raw_value};

use crate::{
    answers::Answer,
    host::Host,
    protocol::{self, Message, Request, Serve},
    workbench::Workbench,
};

/// Answers requests that come as text.
pub struct Server {
    /// The workbench that answers them.
    pub workbench: Rc<Workbench>,
    post: Rc<dyn Fn(String)>,
}

impl Server {
    /// A server that sends its replies and events, as [`Message`] text, to `post`.
    pub fn new(host: Host, post: impl Fn(String) + 'static) -> Self {
        let post = Rc::new(post);
        let post_event = post.clone();
        let workbench =
            Workbench::new(host, move |event| post_event(Message::Event(event).encode()));
        Self { workbench, post }
    }

    /// Starts on a request made by [`encode_request`](protocol::encode_request). Anything else has no
    /// id to answer to, and is ignored.
    // Inlined, the calls about records are compiled with the worker's binary, for size.
    #[inline]
    pub fn handle(&self, request: &str) {
        let Ok(request) = serde_json::from_str::<Request<&RawValue>>(request) else { return };
        if !protocol::route_records(self, &request) && !self.route_rows(&request) {
            let error = Error::malformed(format!("there is no call {}", request.name));
            (self.post)(Message::Reply(request.id, Err(error)).encode());
        }
    }

    /// The calls that work on rows are compiled here, for speed.
    #[inline(never)]
    fn route_rows(&self, request: &Request<&RawValue>) -> bool {
        protocol::route_rows(self, request)
    }
}

impl<C: Answer> Serve<C> for Server {
    // The build defers a call by this function's name.
    #[inline(never)]
    fn serve(&self, id: u32, call: &RawValue) {
        // serde's own message could quote a secret from the call.
        let call = serde_json::from_str::<C>(call.get()).map_err(|_| Error::malformed(C::NAME));
        let workbench = self.workbench.clone();
        let post = self.post.clone();
        self.workbench.context.spawn(async move {
            let reply =
                async { to_raw_value(&workbench.call(call?).await?).map_err(Error::malformed) };
            post(Message::Reply(id, reply.await).encode());
        });
    }
}
