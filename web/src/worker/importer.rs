//! The file readers, which are a binary of their own: a query needs none of them.

use futures::{
    StreamExt, TryFutureExt,
    stream::{self, LocalBoxStream},
};
use jobdeck_core::{Error, Result, port::FileRef};
use jobdeck_workbench::import::FileReaders;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

use super::{js::Thrown, user_files};

#[wasm_bindgen(raw_module = "./bundles/readers.js")]
extern "C" {
    #[wasm_bindgen(catch, js_name = askReaders)]
    async fn ask_readers(request: String, files: Array) -> Result<JsValue, JsValue>;

    type Replies;
    #[wasm_bindgen(method, catch)]
    async fn take(this: &Replies) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    fn free(this: &Replies);
}

pub struct Importer;

struct FreeOnDrop(Replies);

impl Drop for FreeOnDrop {
    fn drop(&mut self) {
        self.0.free();
    }
}

impl FileReaders for Importer {
    fn send(&self, request: String, files: &[FileRef]) -> LocalBoxStream<'static, Result<Vec<u8>>> {
        let pair = |file: &FileRef| {
            Some(Array::of2(&file.id.as_str().into(), &user_files::get(&file.id)?.into()))
        };
        let files: Array = files.iter().filter_map(pair).collect();
        let replies = async move {
            let replies =
                FreeOnDrop(ask_readers(request, files).await.map_err(failure)?.unchecked_into());
            Ok(stream::try_unfold(replies, async |replies| {
                let reply = replies.0.take().await.map_err(failure)?;
                Ok(reply.dyn_ref::<Uint8Array>().map(|bytes| (bytes.to_vec(), replies)))
            }))
        };
        replies.try_flatten_stream().boxed_local()
    }
}

fn failure(thrown: JsValue) -> Error {
    let cause = Thrown::of(thrown).text();
    let cause = cause.trim_end_matches('.');
    Error::Invalid(format!(
        "The file readers could not be loaded from this site: {cause}. Reload the page."
    ))
}
