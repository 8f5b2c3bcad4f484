//! Reading the small headers in a Parquet file, which may end anywhere.

use parquet::errors::{ParquetError, Result};

pub(super) fn damage(what: &str) -> ParquetError {
    ParquetError::General(what.into())
}

pub(super) fn take<'a>(bytes: &mut &'a [u8], count: u64) -> Result<&'a [u8]> {
    let taken = usize::try_from(count).ok().and_then(|count| bytes.split_off(..count));
    taken.ok_or_else(|| damage("a part of it is shorter than it says"))
}

pub(super) fn byte(bytes: &mut &[u8]) -> Result<u8> {
    Ok(take(bytes, 1)?[0])
}

pub(super) fn word(bytes: &mut &[u8]) -> Result<[u8; 4]> {
    Ok([byte(bytes)?, byte(bytes)?, byte(bytes)?, byte(bytes)?])
}

/// An unsigned LEB128 number.
pub(super) fn varint(bytes: &mut &[u8]) -> Result<u64> {
    let mut value = 0;
    for shift in (0..64).step_by(7) {
        let byte = byte(bytes)?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(damage("a number in it does not end"))
}
