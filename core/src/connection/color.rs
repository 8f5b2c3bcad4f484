//! The colour that marks a connection.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::error::Error;

/// A colour, written as its name or as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Color(u32);

impl Color {
    /// The colours that have names. Each shows on a light and on a dark page.
    pub const NAMED: [(&str, Self); 6] = [
        ("red", Self(0xe5_484d)),
        ("orange", Self(0xf7_6b15)),
        ("yellow", Self(0xd9_a400)),
        ("green", Self(0x30_a46c)),
        ("blue", Self(0x00_90ff)),
        ("purple", Self(0x8e_4ec6)),
    ];

    /// As `#rrggbb`.
    pub fn hex(self) -> String {
        format!("#{:06x}", self.0)
    }
}

impl fmt::Display for Color {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match Self::NAMED.iter().find(|(_, color)| color == self) {
            Some((name, _)) => out.write_str(name),
            None => out.write_str(&self.hex()),
        }
    }
}

impl FromStr for Color {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let named = Self::NAMED.iter().find(|(name, _)| text.eq_ignore_ascii_case(name));
        let is_hex =
            |digits: &&str| digits.len() == 6 && digits.bytes().all(|b| b.is_ascii_hexdigit());
        let hex = || u32::from_str_radix(text.strip_prefix('#').filter(is_hex)?, 16).ok();
        named.map(|(_, color)| *color).or_else(|| hex().map(Self)).ok_or_else(|| {
            let why = "\"color\" must be red, orange, yellow, green, blue, purple or #rrggbb.";
            Error::Invalid(why.into())
        })
    }
}

impl TryFrom<String> for Color {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl From<Color> for String {
    fn from(color: Color) -> Self {
        color.to_string()
    }
}
