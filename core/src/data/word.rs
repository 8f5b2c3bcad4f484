//! Eight bytes of text as one integer, so that they can be examined at once.

/// The bytes from `at` on, the first in the lowest bits. Those past the end are zero.
#[inline(always)]
pub(crate) fn word_at(text: &[u8], at: usize) -> u64 {
    match text.get(at..at + 8).and_then(<[u8]>::first_chunk) {
        Some(bytes) => u64::from_le_bytes(*bytes),
        None => last_word(text, at),
    }
}

#[cold]
fn last_word(text: &[u8], at: usize) -> u64 {
    text.iter().skip(at).rfold(0, |word, byte| word << 8 | u64::from(*byte))
}

/// The word that has `byte` in each place.
#[inline(always)]
pub const fn each_byte(byte: u8) -> u64 {
    u64::from_le_bytes([byte; 8])
}

/// Like `a == b`, which in wasm goes byte by byte.
#[inline]
pub(crate) fn is_same_text(a: &[u8], b: &[u8]) -> bool {
    let word = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes);
    match (a.last_chunk(), b.last_chunk()) {
        _ if a.len() != b.len() => false,
        (Some(a_end), Some(b_end)) => {
            let mut words = a.as_chunks().0.iter().zip(b.as_chunks().0);
            word(a_end) == word(b_end) && words.all(|(a, b)| word(a) == word(b))
        }
        _ => a == b,
    }
}
