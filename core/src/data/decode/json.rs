//! Reading JSON replies.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize,
    de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor},
};

use crate::{Error, Result};

/// Five times BigQuery's largest row, and safely below the 2 GiB that one Arrow array addresses.
const MAX_REPLY_BYTES: usize = 512 << 20;

pub(crate) fn parse<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T> {
    parse_seeded(body, PhantomData)
}

pub(crate) fn parse_seeded<'a, S: DeserializeSeed<'a>>(
    body: &'a [u8],
    seed: S,
) -> Result<S::Value> {
    if body.len() > MAX_REPLY_BYTES {
        return Err(Error::Invalid(
            "The server's reply is larger than the limit of 512 MiB.".into(),
        ));
    }
    // One check of the whole body is much quicker than serde_json's check of each string.
    let text = simdutf8::basic::from_utf8(body).map_err(|_| Error::malformed("it is not UTF-8"))?;
    let mut json = serde_json::Deserializer::from_str(text);
    let value = seed.deserialize(&mut json).and_then(|value| json.end().map(|()| value));
    value.map_err(|error| {
        if error.is_eof() {
            Error::malformed(format!("it was cut off after {} bytes", body.len()))
        } else {
            Error::malformed(error)
        }
    })
}

/// Makes a visitor over builders its own seed, entered through the deserializer's `$method`.
macro_rules! seed {
    ($visitor:ident, $method:ident) => {
        impl<'de> DeserializeSeed<'de> for $visitor<'_, '_> {
            type Value = <Self as Visitor<'de>>::Value;

            #[inline]
            fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
                json.$method(self)
            }
        }
    };
}
pub(crate) use seed;

/// Reads one member of an object with a seed and skips the others. `None` if it is absent.
pub(crate) struct Member<S>(pub &'static str, pub S);

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Member<S> {
    type Value = Option<S::Value>;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_map(self)
    }
}

impl<'de, S: DeserializeSeed<'de>> Visitor<'de> for Member<S> {
    type Value = Option<S::Value>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "an object with \"{}\"", self.0)
    }

    #[inline]
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut seed = Some(self.1);
        let mut value = None;
        while let Some(wanted) = map.next_key_seed(KeyIs(self.0))? {
            match seed.take_if(|_| wanted) {
                Some(seed) => value = Some(map.next_value_seed(seed)?),
                None => _ = map.next_value::<IgnoredAny>()?,
            }
        }
        Ok(value)
    }
}

struct KeyIs(&'static str);

impl<'de> DeserializeSeed<'de> for KeyIs {
    type Value = bool;

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<bool, D::Error> {
        json.deserialize_str(self)
    }
}

impl Visitor<'_> for KeyIs {
    type Value = bool;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    #[inline]
    fn visit_str<E>(self, key: &str) -> Result<bool, E> {
        Ok(is_same(key, self.0))
    }
}

/// Compares keys. They are short, so a call to memcmp would cost more than this loop.
#[inline]
pub(super) fn is_same(key: &str, wanted: &str) -> bool {
    key.len() == wanted.len() && key.bytes().zip(wanted.bytes()).all(|(a, b)| a == b)
}
