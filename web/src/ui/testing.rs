//! Mounts views over a scripted worker.

use std::{any::Any, cell::RefCell, collections::BTreeMap, rc::Rc};

use gloo_timers::future::TimeoutFuture;
use jobdeck_core::Result;
use jobdeck_workbench::protocol::{Call, Event, Message};
use leptos::prelude::*;
use serde_json::{Value, value::to_raw_value};
use wasm_bindgen::JsCast;
use web_sys::{HtmlElement, KeyboardEvent, KeyboardEventInit};

use super::{
    backend::{Backend, Inbox},
    browser::dom,
};

wasm_bindgen_test::wasm_bindgen_test_configure!(run_in_browser);

type Answer = Rc<dyn Fn(u32, Value) -> Message>;

/// A worker that answers the calls it was told of, and leaves the others waiting.
#[derive(Clone, Default)]
pub struct FakeWorker(Rc<RefCell<Script>>);

#[derive(Default)]
struct Script {
    answers: BTreeMap<&'static str, Answer>,
    requests: Vec<Value>,
    inbox: Option<Inbox>,
}

impl FakeWorker {
    pub fn answer<C: Call>(&self, answer: impl Fn(C) -> Result<C::Reply> + 'static) -> &Self {
        let answer = move |id, call| {
            let reply = answer(serde_json::from_value(call).unwrap());
            Message::Reply(id, reply.map(|reply| to_raw_value(&reply).unwrap()))
        };
        self.0.borrow_mut().answers.insert(C::NAME, Rc::new(answer));
        self
    }

    /// The calls of one type that were made so far.
    pub fn calls<C: Call>(&self) -> Vec<C> {
        let script = self.0.borrow();
        let requests = script.requests.iter().filter(|request| request["name"] == C::NAME);
        requests.map(|request| serde_json::from_value(request["call"].clone()).unwrap()).collect()
    }

    /// Answers the latest call of one type, which was left waiting.
    pub fn reply<C: Call>(&self, reply: C::Reply) {
        let script = self.0.borrow();
        let request = script.requests.iter().rfind(|request| request["name"] == C::NAME).unwrap();
        let id = request["id"].as_u64().unwrap() as u32;
        drop(script);
        self.inbox().receive(&Message::Reply(id, Ok(to_raw_value(&reply).unwrap())).encode());
    }

    pub fn emit(&self, event: Event) {
        self.inbox().receive(&Message::Event(event).encode());
    }

    pub fn inbox(&self) -> Inbox {
        self.0.borrow().inbox.unwrap()
    }

    /// Shows `view` with a [`Backend`] to this worker in its context.
    pub async fn mount<V: IntoView + 'static>(&self, view: impl FnOnce() -> V + 'static) -> Screen {
        let root: HtmlElement = document().create_element("div").unwrap().unchecked_into();
        document().body().unwrap().append_child(&root).unwrap();
        let worker = self.clone();
        let mounted = leptos::mount::mount_to(root.clone(), move || {
            provide_context(Backend::new(move |inbox| {
                worker.0.borrow_mut().inbox = Some(inbox);
                let worker = worker.clone();
                Box::new(move |text| worker.take(inbox, serde_json::from_str(text).unwrap()))
            }));
            view()
        });
        settle().await;
        Screen { root, _mounted: Box::new(mounted) }
    }

    fn take(&self, inbox: Inbox, request: Value) {
        let mut script = self.0.borrow_mut();
        script.requests.push(request.clone());
        if let Some(answer) = script.answers.get(request["name"].as_str().unwrap()).cloned() {
            let id = request["id"].as_u64().unwrap() as u32;
            wasm_bindgen_futures::spawn_local(async move {
                inbox.receive(&answer(id, request["call"].clone()).encode());
            });
        }
    }
}

/// A mounted view. Dropping it unmounts the view.
pub struct Screen {
    pub root: HtmlElement,
    _mounted: Box<dyn Any>,
}

impl Screen {
    pub fn all(&self, selector: &str) -> Vec<HtmlElement> {
        dom::all(&self.root, selector)
    }

    pub fn texts(&self, selector: &str) -> Vec<String> {
        self.all(selector).iter().map(|element| element.text_content().unwrap()).collect()
    }

    /// Clicks the button with this text or label.
    pub async fn click(&self, name: &str) {
        let named = |button: &HtmlElement| {
            let label = button.get_attribute("aria-label").or_else(|| button.text_content());
            let hint = button.get_attribute("aria-description").unwrap_or_default();
            label.is_some_and(|label| label.trim_end_matches(&hint) == name)
        };
        let button = self.all("button").into_iter().find(named).expect(name);
        dom::focus(&button);
        button.click();
        settle().await;
    }

    /// Presses a key on the focused element.
    pub async fn press(&self, key: &str) {
        let init = KeyboardEventInit::new();
        init.set_key(key);
        init.set_bubbles(true);
        let event = KeyboardEvent::new_with_keyboard_event_init_dict("keydown", &init).unwrap();
        document().active_element().unwrap().dispatch_event(&event).unwrap();
        settle().await;
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.root.remove();
    }
}

/// Lets replies and effects run.
pub async fn settle() {
    TimeoutFuture::new(0).await;
}
