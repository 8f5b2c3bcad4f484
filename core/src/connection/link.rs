//! Links that open SQL in a new editor tab.

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// What `#connection=NAME&sql=TEXT` asks for. Any other key is ignored, so a link can neither
/// define a connection nor carry a credential.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// The name of a connection that the reader may or may not have.
    pub connection: Option<String>,
    /// The text to show. It is never run unasked.
    pub sql: String,
}

impl Link {
    /// Reads a URL's fragment, with or without its `#`. `None` if it has no `sql`.
    pub fn parse(fragment: &str) -> Option<Self> {
        // Not form decoding: a `+` in SQL is a plus.
        let value = |wanted: &str| {
            let pairs = fragment.trim_start_matches('#').split('&');
            let (_, value) = pairs.filter_map(|p| p.split_once('=')).find(|(k, _)| *k == wanted)?;
            Some(percent_decode_str(value).decode_utf8_lossy().into_owned())
        };
        Some(Self { connection: value("connection"), sql: value("sql")? })
    }

    /// The fragment that [`parse`](Self::parse) reads, with its `#`.
    pub fn fragment(&self) -> String {
        let encoded = |text| utf8_percent_encode(text, NON_ALPHANUMERIC);
        match &self.connection {
            Some(name) => format!("#connection={}&sql={}", encoded(name), encoded(&self.sql)),
            None => format!("#sql={}", encoded(&self.sql)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_plus_signs_and_ignores_other_keys() {
        let link =
            Link::parse("#token=x&connection=My%20Lake&url=/x&sql=SELECT%201+2%20%26%20a=%C3%A9");
        let connection = Some("My Lake".into());
        let sql = "SELECT 1+2 & a=é".into();
        assert_eq!(Link::parse(&link.as_ref().unwrap().fragment()), link);
        assert_eq!(link, Some(Link { connection, sql }));
        assert_eq!(Link::parse("#connection=Lake"), None);
    }
}
