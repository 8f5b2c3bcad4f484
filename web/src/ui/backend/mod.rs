//! Calls to the worker, its events, and its restart when it dies.

mod worker;

use std::{collections::BTreeMap, rc::Rc};

use futures::{FutureExt, channel::oneshot, future::LocalBoxFuture};
use jobdeck_core::{Error, Millis, Result};
use jobdeck_workbench::protocol::{Call, Event, Message, Open, decode_reply, encode_request};
use leptos::prelude::*;
use serde_json::value::RawValue;
use wasm_bindgen_futures::spawn_local;

pub use self::worker::{hand_over, spawn};
use super::browser::now;

/// A worker that dies more often than this within [`CRASH_WINDOW`] is not started again.
const MOST_CRASHES: usize = 4;
const CRASH_WINDOW: Millis = 30_000;

/// Posts text to a worker. Dropping it ends that worker.
pub type Outbox = Box<dyn Fn(&str)>;
type Listener = Rc<dyn Fn(&Event)>;
type Opener = Rc<dyn Fn() -> LocalBoxFuture<'static, ()>>;

/// The way to the worker. Views get it with `expect_context`.
#[derive(Clone, Copy)]
pub struct Backend {
    state: StoredValue<State, LocalStorage>,
    restarts: RwSignal<u32>,
    failure: RwSignal<Option<Error>>,
}

struct State {
    spawn: Rc<dyn Fn(Inbox) -> Outbox>,
    outbox: Option<Outbox>,
    /// Counts the workers, so that late messages from a dead one are ignored.
    life: u32,
    crashes: Vec<Millis>,
    opener: Option<Opener>,
    /// Requests that wait until the worker has opened the workspace.
    held: Option<Vec<String>>,
    next_id: u32,
    pending: BTreeMap<u32, oneshot::Sender<Result<Box<RawValue>>>>,
    listeners: BTreeMap<u32, Listener>,
}

impl State {
    fn take_id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id
    }
}

impl Backend {
    /// Starts a worker with `spawn`, and another whenever it dies.
    pub fn new(spawn: impl Fn(Inbox) -> Outbox + 'static) -> Self {
        let state = StoredValue::new_local(State {
            spawn: Rc::new(spawn),
            outbox: None,
            life: 0,
            crashes: Vec::new(),
            opener: None,
            held: None,
            next_id: 0,
            pending: BTreeMap::new(),
            listeners: BTreeMap::new(),
        });
        let backend = Self { state, restarts: RwSignal::new(0), failure: RwSignal::new(None) };
        backend.start();
        backend
    }

    /// Runs `opener`, which must call [`Open`], now and after each restart. Other calls wait.
    pub fn open_with(self, opener: impl Fn() -> LocalBoxFuture<'static, ()> + 'static) {
        self.state.write_value().opener = Some(Rc::new(opener));
        self.open();
    }

    /// Sends a call at once. The future may be dropped if the reply is of no interest.
    pub fn call<C: Call>(self, call: C) -> LocalBoxFuture<'static, Result<C::Reply>> {
        let reply = self.request(C::NAME, &|id| encode_request(id, &call));
        reply.map(|reply| decode_reply::<C>(&reply?)).boxed_local()
    }

    /// Sends a call whose reply is of no interest. Safe in `on_cleanup`.
    pub fn send<C: Call>(self, call: C) {
        drop(self.request(C::NAME, &|id| encode_request(id, &call)));
    }

    /// Calls `listener` with each event for as long as the current component lives.
    pub fn subscribe(self, listener: impl Fn(&Event) + 'static) {
        let mut state = self.state.write_value();
        let id = state.take_id();
        state.listeners.insert(id, Rc::new(listener));
        on_cleanup(move || _ = self.state.try_update_value(|state| state.listeners.remove(&id)));
    }

    /// Rises, and notifies, once a new worker is ready. It has forgotten what was not stored.
    pub fn restarts(self) -> u32 {
        self.restarts.get()
    }

    /// Why there is no worker any more, once restarting has been given up.
    pub fn failure(self) -> Option<Error> {
        self.failure.get()
    }

    fn request(
        self,
        name: &str,
        encode: &dyn Fn(u32) -> String,
    ) -> LocalBoxFuture<'static, Result<Box<RawValue>>> {
        let (sender, receiver) = oneshot::channel();
        self.state.try_update_value(|state| {
            let id = state.take_id();
            let Some(post) = &state.outbox else { return };
            state.pending.insert(id, sender);
            match &mut state.held {
                Some(held) if name != Open::NAME => held.push(encode(id)),
                _ => post(&encode(id)),
            }
        });
        let stopped = move |_| {
            let restarted = "Jobdeck's worker stopped before it answered. Try again.";
            let failure = self.failure.try_get_untracked().flatten();
            Err(failure.unwrap_or_else(|| Error::Stopped(restarted.into())))
        };
        receiver.map(move |reply| reply.unwrap_or_else(stopped)).boxed_local()
    }

    fn start(self) {
        let (spawn, life) = self.state.with_value(|state| (state.spawn.clone(), state.life));
        let outbox = spawn(Inbox { backend: self, life });
        self.state.write_value().outbox = Some(outbox);
    }

    fn open(self) {
        let (opener, life) = self.state.with_value(|state| (state.opener.clone(), state.life));
        self.state.write_value().held = Some(Vec::new());
        let opening = opener.map(|opener| opener());
        spawn_local(async move {
            futures::future::OptionFuture::from(opening).await;
            if !(Inbox { backend: self, life }).is_current() {
                return;
            }
            self.state.update_value(|state| {
                for request in state.held.take().into_iter().flatten() {
                    if let Some(post) = &state.outbox {
                        post(&request);
                    }
                }
            });
            if life > 0 {
                self.restarts.set(life);
            }
        });
    }
}

/// Takes what one worker says. It must not be called from within that worker's [`Outbox`].
#[derive(Clone, Copy)]
pub struct Inbox {
    backend: Backend,
    life: u32,
}

impl Inbox {
    /// The worker posted an encoded [`Message`].
    pub fn receive(self, text: &str) {
        if !self.is_current() {
            return;
        }
        let state = self.backend.state;
        match Message::decode(text) {
            Ok(Message::Reply(id, reply)) => {
                let waiting = state.write_value().pending.remove(&id);
                if let Some(waiting) = waiting {
                    _ = waiting.send(reply);
                }
            }
            Ok(Message::Event(event)) => {
                let listeners: Vec<_> = state.read_value().listeners.values().cloned().collect();
                for listener in listeners {
                    untrack(|| listener(&event));
                }
            }
            // A call would otherwise wait for ever for the reply that this was.
            Err(error) => self.died(&error.to_string()),
        }
    }

    /// The worker crashed or could not be loaded.
    pub fn died(self, cause: &str) {
        if !self.is_current() {
            return;
        }
        let mut state = self.backend.state.write_value();
        state.life += 1;
        state.outbox = None;
        state.pending.clear();
        state.crashes.retain(|at| now() - at < CRASH_WINDOW);
        state.crashes.push(now());
        let hopeless = state.crashes.len() > MOST_CRASHES;
        drop(state);
        if hopeless {
            let text = format!("Jobdeck's worker keeps stopping ({cause}). Reload the page.");
            self.backend.failure.set(Some(Error::Stopped(text)));
        } else {
            self.backend.start();
            self.backend.open();
        }
    }

    fn is_current(self) -> bool {
        self.backend.state.try_with_value(|state| state.life) == Some(self.life)
    }
}
