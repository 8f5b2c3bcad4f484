//! The parts of keys for sorting and comparing. Each sorts as its value does and is never a prefix
//! of another, so parts can be concatenated.

/// Appends any bytes, with each zero among them escaped and two more for the end.
#[inline]
pub(crate) fn push_bytes(bytes: &[u8], out: &mut Vec<u8>) {
    if bytes.contains(&0) {
        for byte in bytes {
            out.push(*byte);
            if *byte == 0 {
                out.push(u8::MAX);
            }
        }
    } else {
        out.extend_from_slice(bytes);
    }
    out.extend_from_slice(&[0, 0]);
}

/// Appends a signed big-endian integer of any width: its sign and length, then the bytes that are
/// more than the sign repeated.
#[inline]
pub(crate) fn push_integer<const N: usize>(bytes: [u8; N], out: &mut Vec<u8>) {
    let sign = if bytes[0] > 127 { u8::MAX } else { 0 };
    let digits = &bytes[bytes.iter().take_while(|byte| **byte == sign).count()..];
    out.push((128 + digits.len() as u8) ^ sign);
    out.extend_from_slice(digits);
}
