//! Reading JSON replies.

use serde::Deserialize;

use crate::{Error, Result};

/// Five times BigQuery's largest row, and safely below the 2 GiB that one Arrow array addresses.
const MAX_REPLY_BYTES: usize = 512 << 20;

pub(crate) fn parse<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T> {
    serde_json::from_str(text_of(body)?).map_err(|error| {
        if error.is_eof() {
            Error::malformed(format!("it was cut off after {} bytes", body.len()))
        } else {
            Error::malformed(error)
        }
    })
}

pub(super) fn text_of(body: &[u8]) -> Result<&str> {
    if body.len() > MAX_REPLY_BYTES {
        return Err(Error::Invalid(
            "The server's reply is larger than the limit of 512 MiB.".into(),
        ));
    }
    // One check of the whole body is much quicker than a check of each string.
    simdutf8::basic::from_utf8(body).map_err(|_| Error::malformed("it is not UTF-8"))
}
