//! Reading JSON piece by piece, for rows. The caller knows from the schema what comes next, which
//! makes this several times quicker than a parser that must find out.

use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;

use super::{
    json::{parse, text_of},
    number,
};
use crate::{
    Error, Result,
    data::word::{each_byte, word_at},
};

/// What a reply holds that it should not, in words that can follow a colon.
pub(crate) struct Unexpected(String);

/// The error is boxed so that the result fits a register.
pub(crate) type Decoded<T = ()> = std::result::Result<T, Box<Unexpected>>;

#[cold]
pub(crate) fn unexpected(what: impl Into<String>) -> Box<Unexpected> {
    Box::new(Unexpected(what.into()))
}

/// Gives `read` a cursor at the start of `body`, which must be one JSON value.
pub(crate) fn read_reply<T>(
    body: &[u8],
    read: impl FnOnce(&mut Cursor) -> Decoded<T>,
) -> Result<T> {
    let mut json = Cursor { text: text_of(body)?, at: 0, unescaped: String::new() };
    let outcome = read(&mut json).and_then(|value| json.end().map(|()| value));
    outcome.or_else(|error| {
        // Where the syntax is at fault or the reply was cut off, serde_json says so best.
        parse::<IgnoredAny>(body)?;
        Err(Error::malformed(error.0))
    })
}

/// A place in a JSON text. Methods skip white space first, but for those named `take_…`.
pub(crate) struct Cursor<'a> {
    text: &'a str,
    at: usize,
    /// The latest string that had escapes.
    unescaped: String,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    fn bytes(&self) -> &'a [u8] {
        self.text.as_bytes()
    }

    /// The first byte of what comes next, or zero at the end.
    #[inline(always)]
    pub(crate) fn peek(&mut self) -> u8 {
        match self.bytes().get(self.at) {
            Some(&byte) if byte > b' ' => byte,
            _ => self.skip_space(),
        }
    }

    #[cold]
    fn skip_space(&mut self) -> u8 {
        while let Some(b' ' | b'\n' | b'\r' | b'\t') = self.bytes().get(self.at) {
            self.at += 1;
        }
        self.bytes().get(self.at).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn skip(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        if is_next {
            self.at += 1;
        }
        is_next
    }

    #[inline(always)]
    fn expect(&mut self, byte: u8, what: &str) -> Decoded {
        if self.skip(byte) { Ok(()) } else { Err(self.lacks(what)) }
    }

    /// The error for a place that should hold `what`.
    #[cold]
    pub(crate) fn lacks(&self, what: &str) -> Box<Unexpected> {
        unexpected(format!("expected {what} at byte {}", self.at))
    }

    fn end(&mut self) -> Decoded {
        self.skip_space();
        if self.at == self.text.len() { Ok(()) } else { Err(self.lacks("the end")) }
    }

    /// Reads a list, which an error calls `what`. `item` must read one value.
    #[inline(always)]
    pub(crate) fn list(
        &mut self,
        what: &str,
        mut item: impl FnMut(&mut Self) -> Decoded,
    ) -> Decoded {
        self.expect(b'[', what)?;
        let mut has_more = self.peek() != b']';
        while has_more {
            item(self)?;
            has_more = self.skip(b',');
        }
        self.expect(b']', "a comma")
    }

    /// Reads an object, or the rest of one that [`Self::take_key`] has opened. `member` must read a
    /// key and its value.
    #[inline(always)]
    pub(crate) fn members(
        &mut self,
        is_open: bool,
        mut member: impl FnMut(&mut Self) -> Decoded,
    ) -> Decoded {
        let mut has_more = if is_open {
            self.skip(b',')
        } else {
            self.expect(b'{', "an object")?;
            self.peek() != b'}'
        };
        while has_more {
            member(self)?;
            has_more = self.skip(b',');
        }
        self.expect(b'}', "a comma")
    }

    /// Reads a member's name and its colon.
    pub(crate) fn key(&mut self) -> Decoded<&str> {
        let plain = self.scan_string()?;
        self.expect(b':', "a colon")?;
        Ok(plain.unwrap_or(&self.unescaped))
    }

    /// Reads `key` and the brace or, if the object `is_open`, the comma before it. They must come
    /// next in their shortest spelling, so this is only a shortcut for [`Self::members`].
    #[inline(always)]
    pub(crate) fn take_key(&mut self, key: &Key, is_open: bool) -> bool {
        let Some((head, rest)) = self.bytes().get(self.at..).and_then(<[u8]>::split_first_chunk)
        else {
            return false;
        };
        let opening = if is_open { b',' } else { b'{' };
        let is_next = u128::from_le_bytes(*head) & key.head_mask == key.head | u128::from(opening)
            && (key.tail.is_empty() || rest.starts_with(&key.tail));
        if is_next {
            self.at += key.len;
        }
        is_next
    }

    /// Reads `null`, if that comes next.
    #[inline(always)]
    pub(crate) fn take_null(&mut self) -> bool {
        let is_next = word_at(self.bytes(), self.at) as u32 == u32::from_le_bytes(*b"null");
        if is_next {
            self.at += 4;
        }
        is_next
    }

    /// Reads `true` or `false`, if one comes next.
    #[inline(always)]
    pub(crate) fn take_boolean(&mut self) -> Option<bool> {
        let word = word_at(self.bytes(), self.at);
        // Which of the two it is cannot be predicted, so nothing branches on that.
        let is_true = word << 32 == u64::from_le_bytes(*b"\0\0\0\0true");
        let is_false = word << 24 == u64::from_le_bytes(*b"\0\0\0false");
        let len = 4 * usize::from(is_true) + 5 * usize::from(is_false);
        self.at += len;
        (len > 0).then_some(is_true)
    }

    /// Reads an integer that fits, if one comes next.
    #[inline(always)]
    pub(crate) fn take_integer(&mut self) -> Option<i64> {
        let (value, end) = number::integer_at(self.bytes(), self.at)?;
        self.at = end;
        Some(value)
    }

    /// Reads a number as the nearest double, if one comes next and that is quick to do.
    #[inline(always)]
    pub(crate) fn take_float(&mut self) -> Option<f64> {
        let (value, end) = number::float_at(self.bytes(), self.at)?;
        self.at = end;
        Some(value)
    }

    /// Reads any value, as it is written.
    pub(crate) fn raw(&mut self) -> Decoded<&'a RawValue> {
        self.peek();
        let rest = self.text.get(self.at..).unwrap_or_default();
        let raw = <&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(rest));
        let raw = raw.map_err(|_| self.lacks("a value"))?;
        self.at += raw.get().len();
        Ok(raw)
    }

    #[inline(always)]
    pub(crate) fn string(&mut self) -> Decoded<&str> {
        Ok(self.scan_string()?.unwrap_or(&self.unescaped))
    }

    /// Reads a string. One with escapes is left in `unescaped`.
    #[inline(always)]
    fn scan_string(&mut self) -> Decoded<Option<&'a str>> {
        self.expect(b'"', "a string")?;
        let plain = self.plain_text();
        if self.bytes().get(self.at) != Some(&b'"') {
            return self.unescape(plain).map(|()| None);
        }
        self.at += 1;
        Ok(Some(plain))
    }

    /// Reads up to a quote, a backslash, a control character or the end.
    #[inline(always)]
    fn plain_text(&mut self) -> &'a str {
        let mut end = self.at;
        loop {
            let word = word_at(self.bytes(), end);
            // A subtraction borrows only from bytes after the first that it marks.
            let below = |word: u64, limit| word.wrapping_sub(each_byte(limit));
            // Flipping bit 1 puts the quote right after the control characters.
            let marks = below(word ^ each_byte(2), b' ' + 1) | below(word ^ each_byte(b'\\'), 1);
            let stops = marks & !word & each_byte(0x80);
            if stops != 0 {
                end += stops.trailing_zeros() as usize / 8;
                break;
            }
            end += 8;
        }
        let plain = self.text.get(self.at..end).unwrap_or_default();
        self.at = end;
        plain
    }

    /// Reads the rest of a string that began with `start`.
    #[inline(never)]
    fn unescape(&mut self, start: &str) -> Decoded {
        self.unescaped.clear();
        self.unescaped.push_str(start);
        while self.bytes().get(self.at) != Some(&b'"') {
            let (letter, len) =
                leading_escape(&self.bytes()[self.at..]).ok_or_else(|| self.lacks("valid text"))?;
            self.at += len;
            let plain = self.plain_text();
            self.unescaped.push(letter);
            self.unescaped.push_str(plain);
        }
        self.at += 1;
        Ok(())
    }
}

/// The character of the escape that `text` starts with, and that escape's length.
fn leading_escape(text: &[u8]) -> Option<(char, usize)> {
    let letter = match text.strip_prefix(b"\\")?.first()? {
        b'"' => '"',
        b'\\' => '\\',
        b'/' => '/',
        b'b' => '\x08',
        b'f' => '\x0c',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        _ => {
            let units = text.chunks_exact(6).map_while(utf16_unit);
            let letter = char::decode_utf16(units).next()?.ok()?;
            return Some((letter, 6 * letter.len_utf16()));
        }
    };
    Some((letter, 2))
}

/// The value of `\uXXXX`.
fn utf16_unit(escape: &[u8]) -> Option<u16> {
    let append = |unit: u16, digit: &u8| Some(unit << 4 | char::from(*digit).to_digit(16)? as u16);
    escape.strip_prefix(b"\\u")?.iter().try_fold(0, append)
}

/// `"NAME":` after a zero byte, laid out to be compared in one step.
pub(crate) struct Key {
    head: u128,
    head_mask: u128,
    /// What does not fit the head.
    tail: Vec<u8>,
    len: usize,
}

impl Key {
    pub(crate) fn new(name: &str) -> Self {
        let text = ["\0", &crate::json::to_json(&name), ":"].concat();
        let (start, tail) = text.as_bytes().split_at(text.len().min(size_of::<u128>()));
        let head = start.iter().rfold(0, |head, byte| head << 8 | u128::from(*byte));
        let head_mask = u128::MAX >> (u128::BITS as usize - 8 * start.len());
        Self { head, head_mask, tail: tail.into(), len: text.len() }
    }
}
