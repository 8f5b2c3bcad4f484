//! Files for the user, as blobs. The browser holds their bytes, on disk when they are many.

use async_trait::async_trait;
use gloo_timers::callback::Timeout;
use jobdeck_core::{
    Error, Result,
    port::{FileSink, Files},
};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag, Url};

use super::js::Thrown;

/// The page starts the download at once, and one that has begun outlives its address.
const ADDRESS_LIFE_MS: u32 = 120_000;

pub struct Blobs;

#[async_trait(?Send)]
impl Files for Blobs {
    async fn create(&self, media_type: &str) -> Result<Box<dyn FileSink>> {
        Ok(Box::new(Parts { media_type: media_type.into(), parts: Array::new() }))
    }
}

struct Parts {
    media_type: String,
    parts: Array,
}

#[async_trait(?Send)]
impl FileSink for Parts {
    async fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let part = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)));
        self.parts.push(&*part.map_err(no_room)?);
        Ok(())
    }

    async fn finish(self: Box<Self>) -> Result<String> {
        let options = BlobPropertyBag::new();
        options.set_type(&self.media_type);
        let file =
            Blob::new_with_blob_sequence_and_options(&self.parts, &options).map_err(no_room)?;
        // A blob for which there was no room shows that only when it is read.
        let last_byte = file.slice_with_i32(-1).map_err(no_room)?;
        JsFuture::from(last_byte.array_buffer()).await.map_err(no_room)?;
        address_of(&file).map_err(no_room)
    }
}

pub fn address_of(file: &Blob) -> Result<String, JsValue> {
    let address = Url::create_object_url_with_blob(file)?;
    let expiring = address.clone();
    Timeout::new(ADDRESS_LIFE_MS, move || _ = Url::revoke_object_url(&expiring)).forget();
    Ok(address)
}

fn no_room(thrown: JsValue) -> Error {
    let cause = Thrown::of(thrown).name().unwrap_or_default();
    Error::Invalid(format!("The browser has no room for a file this large ({cause})."))
}
