//! The worker: the workbench, on ports made of the browser's APIs.

mod clock;
mod database;
mod files;
mod http;
mod importer;
mod js;
mod peers;
mod query_folder;
mod result_files;
mod store;
mod user_files;

use std::rc::Rc;

use jobdeck_core::port::Platform;
use jobdeck_workbench::{
    Server,
    host::{Collection, Host, ResultStorage},
};
use wasm_bindgen::prelude::*;
use web_sys::DedicatedWorkerGlobalScope;

pub use self::user_files::keep_file;

/// Names the IndexedDB database, the locks and the channel. All paths of an origin share them.
const WORKSPACE: &str = "jobdeck";

/// Answers the page's messages from now on.
pub fn start() {
    report_panics();
    let scope: DedicatedWorkerGlobalScope = js_sys::global().unchecked_into();
    let page = scope.clone();
    let (host, peers) = host(WORKSPACE);
    let server = Server::new(host, move |message| _ = page.post_message(&message.into()));
    let workbench = server.workbench.clone();
    js::on_message(&peers, move |message| workbench.handle_peer_message(message));
    let workbench = server.workbench.clone();
    js::on_event(&scope, "needsroom", move |bytes| {
        workbench.make_room(bytes.as_f64().unwrap_or_default() as u64);
    });
    user_files::receive_from(&scope);
    js::on_message(&scope, move |request| server.handle(request));
}

/// The trap that follows a panic says only "unreachable", so the page is told the cause first.
pub fn report_panics() {
    std::panic::set_hook(Box::new(|panic| {
        js::report_error(&JsError::new(&panic.to_string()).into())
    }));
}

/// The browser's HTTP, clock, randomness and DuckDB.
pub fn platform() -> Platform {
    Platform {
        http: Rc::new(http::Fetch::default()),
        clock: Rc::new(clock::BrowserClock),
        random: Rc::new(js::CryptoRandom),
        database: Some(Rc::new(database::DuckDb)),
        user_files: Some(Rc::new(user_files::Posted)),
    }
}

/// The ports of the workspace `name`, and the channel on which its peers are heard.
pub fn host(name: &str) -> (Host, web_sys::BroadcastChannel) {
    let peers = peers::Tabs::new(name);
    let channel = peers.channel.clone();
    let host = Host {
        platform: platform(),
        store: Rc::new(store::IndexedDb::new(name, &Collection::ALL)),
        result_storage: Some(ResultStorage {
            index: Rc::new(store::IndexedDb::new(
                &format!("{name}.results"),
                &Collection::OF_RESULTS,
            )),
            files: Rc::new(result_files::PrivateFiles::new(name)),
        }),
        query_folder: Some(Rc::new(query_folder::ChosenFolder::new())),
        peers: Rc::new(peers),
        files: Rc::new(files::Blobs),
        file_readers: Rc::new(importer::Importer),
        spawn: Rc::new(wasm_bindgen_futures::spawn_local),
    };
    (host, channel)
}
