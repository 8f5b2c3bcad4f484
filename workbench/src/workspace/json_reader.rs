//! Walking a JSON file of any size. Only the value that is being read has to fit in memory.

use std::rc::Rc;

use jobdeck_core::{Error, Result, port::UserFile};
use serde::de::DeserializeOwned;

/// The size of a read, and about that of a batch.
const CHUNK: u64 = 1 << 20;

/// Its errors are [`Error::Malformed`] where the text is not as expected.
pub(super) struct JsonReader {
    file: Rc<dyn UserFile>,
    /// The most bytes that one value may take.
    largest: u64,
    buffer: Vec<u8>,
    /// Where in the file the buffer starts.
    start: u64,
    /// How much of the buffer has been walked.
    used: usize,
}

impl JsonReader {
    pub(super) async fn open(file: Rc<dyn UserFile>, largest: u64) -> Result<Self> {
        const BOM: &[u8] = "\u{feff}".as_bytes();
        let buffer = file.read(0..CHUNK).await?;
        let used = if buffer.starts_with(BOM) { BOM.len() } else { 0 };
        Ok(Self { file, largest, buffer, start: 0, used })
    }

    /// Passes `mark`, if that comes next.
    pub(super) async fn skip(&mut self, mark: u8) -> Result<bool> {
        let is_next = self.peek().await? == Some(mark);
        self.used += usize::from(is_next);
        Ok(is_next)
    }

    pub(super) async fn expect(&mut self, mark: u8) -> Result<()> {
        let is_next = self.skip(mark).await?;
        is_next.then_some(()).ok_or_else(|| self.fault(&format!("no {}", char::from(mark))))
    }

    pub(super) async fn end(&mut self) -> Result<()> {
        self.peek().await?.map_or(Ok(()), |_| Err(self.fault("text after the end")))
    }

    pub(super) async fn value<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.peek().await?;
        loop {
            let rest = &self.buffer[self.used..];
            let mut values = serde_json::Deserializer::from_slice(rest).into_iter();
            match values.next() {
                // A number that reaches the buffer's end may go on.
                Some(Ok(value)) if values.byte_offset() < rest.len() => {
                    self.used += values.byte_offset();
                    return Ok(value);
                }
                Some(Err(error)) if !error.is_eof() => {
                    // The place that it names is one in the buffer.
                    let message = error.to_string();
                    return Err(self.fault(message.split(" at line ").next().unwrap_or_default()));
                }
                _ if rest.len() as u64 > self.largest => {
                    let limit = self.largest >> 20;
                    return Err(self.fault(&format!("an entry of more than {limit} MiB")));
                }
                _ => {}
            }
            if !self.read_on().await? {
                return Err(self.fault("it is cut short"));
            }
        }
    }

    /// Hands over the items of a list, some at a time.
    pub(super) async fn batches<T: DeserializeOwned>(
        &mut self,
        mut take: impl AsyncFnMut(Vec<T>) -> Result<()>,
    ) -> Result<()> {
        self.expect(b'[').await?;
        let mut goes_on = self.peek().await? != Some(b']');
        while goes_on {
            let (mut batch, full_at) = (Vec::new(), self.position() + CHUNK);
            while goes_on && self.position() < full_at {
                batch.push(self.value().await?);
                goes_on = self.skip(b',').await?;
            }
            take(batch).await?;
        }
        self.expect(b']').await
    }

    pub(super) async fn list<T: DeserializeOwned>(&mut self) -> Result<Vec<T>> {
        let mut all = Vec::new();
        let collect = async |batch| {
            all.extend(batch);
            Ok(())
        };
        self.batches(collect).await?;
        Ok(all)
    }

    pub(super) fn fault(&self, what: &str) -> Error {
        Error::malformed(format!("{what}, from byte {}", self.position()))
    }

    fn position(&self) -> u64 {
        self.start + self.used as u64
    }

    /// Passes white space, and gives the byte behind it.
    async fn peek(&mut self) -> Result<Option<u8>> {
        loop {
            let rest = self.buffer[self.used..].trim_ascii_start();
            let next = rest.first().copied();
            self.used = self.buffer.len() - rest.len();
            if next.is_some() || !self.read_on().await? {
                return Ok(next);
            }
        }
    }

    /// Whether the file had more. Reads grow, so that a long value is parsed only a few times.
    async fn read_on(&mut self) -> Result<bool> {
        self.buffer.drain(..self.used);
        (self.start, self.used) = (self.position(), 0);
        let kept = self.buffer.len() as u64;
        let wanted = (8 * kept + CHUNK).min(self.largest + 1);
        let more = self.file.read(self.start + kept..self.start + wanted).await?;
        self.buffer.extend(&more);
        Ok(!more.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use futures::executor::block_on;

    use super::*;

    struct Text(String);

    #[async_trait::async_trait(?Send)]
    impl UserFile for Text {
        async fn read(&self, range: Range<u64>) -> Result<Vec<u8>> {
            let cut = |at: u64| self.0.len().min(at as usize);
            Ok(self.0.as_bytes()[cut(range.start)..cut(range.end)].to_vec())
        }
    }

    fn list<T: DeserializeOwned>(text: String) -> Result<Vec<T>> {
        block_on(async { JsonReader::open(Rc::new(Text(text)), 2 << 20).await?.list().await })
    }

    #[test]
    fn a_value_may_reach_the_limit_but_not_pass_it() {
        let text = |bytes: usize| format!(r#"["{}"]"#, "x".repeat(bytes - 2));
        assert_eq!(list::<String>(text(2 << 20)).unwrap().len(), 1);
        let refusal = list::<String>(text((2 << 20) + 1)).unwrap_err();
        assert_eq!(refusal, Error::malformed("an entry of more than 2 MiB, from byte 1"));
    }

    #[test]
    fn a_number_that_two_reads_share_is_whole() {
        assert_eq!(list(format!("[{}1234]", " ".repeat(CHUNK as usize - 3))), Ok(vec![1234]));
    }
}
