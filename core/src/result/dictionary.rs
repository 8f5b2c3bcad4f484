//! Numbers a column's different values from 0, in the order in which they first occur.

use std::hash::BuildHasher;

use super::explore::{digit_of, encode};
use crate::data::{
    value::{Reader, Value},
    word::is_same_text,
};

/// Up to this many bytes are all in their [`digit_of`].
const HEAD_BYTES: usize = 7;

/// An open-addressed table of ids. Its user holds the keys.
///
/// In wasm a general hash map takes over twice as long for keys this small.
pub(super) struct IdTable {
    /// A hash above its id plus one, or zero. The top bits of a hash are its slot, so growing
    /// reads and writes in order.
    slots: Vec<u64>,
    shift: u32,
    len: u32,
}

impl Default for IdTable {
    fn default() -> Self {
        Self::with_capacity(1 << 9)
    }
}

impl IdTable {
    pub(super) fn with_capacity(ids: usize) -> Self {
        let slots = (2 * ids.max(1)).next_power_of_two();
        Self { slots: vec![0; slots], shift: u32::BITS - slots.ilog2(), len: 0 }
    }

    /// Brings the slots of `hashes` into the processor's cache. These reads overlap, whereas each
    /// look-up waits for its own.
    pub(super) fn prefetch(&self, hashes: &[u32]) {
        let slots = hashes.iter().map(|hash| self.slots[(hash >> self.shift) as usize]);
        std::hint::black_box(slots.fold(0, |all, slot| all ^ slot));
    }

    /// The id for which `is_same` holds, or else the next one.
    #[inline(always)]
    pub(super) fn id(&mut self, hash: u32, is_same: impl Fn(usize) -> bool) -> u32 {
        let mut at = (hash >> self.shift) as usize;
        loop {
            let slot = self.slots[at];
            if slot == 0 {
                return self.insert(at, hash);
            }
            if (slot >> 32) as u32 == hash && is_same(slot as u32 as usize - 1) {
                return slot as u32 - 1;
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }

    #[inline]
    fn insert(&mut self, at: usize, hash: u32) -> u32 {
        self.len += 1;
        self.slots[at] = u64::from(hash) << 32 | u64::from(self.len);
        if self.len as usize > self.slots.len() / 2 {
            self.grow();
        }
        self.len - 1
    }

    #[cold]
    fn grow(&mut self) {
        // Small tables grow faster, since their memory matters less than the copying.
        let bits = if self.slots.len() < 1 << 20 { 2 } else { 1 };
        let mut slots = vec![0; self.slots.len() << bits];
        self.shift -= bits;
        for &slot in self.slots.iter().filter(|slot| **slot != 0) {
            let mut at = (slot >> 32 >> self.shift) as usize;
            while slots[at] != 0 {
                at = (at + 1) & (slots.len() - 1);
            }
            slots[at] = slot;
        }
        self.slots = slots;
    }
}

#[inline(always)]
pub(super) fn hash_word(word: u64) -> u32 {
    let spread = word.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((spread ^ spread >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32
}

/// Numbers 64-bit words.
#[derive(Default)]
pub(super) struct Words {
    table: IdTable,
    words: Vec<u64>,
}

impl Words {
    #[inline(always)]
    fn id(&mut self, word: u64) -> u32 {
        let id = self.table.id(hash_word(word), |id| self.words[id] == word);
        if id as usize == self.words.len() {
            self.words.push(word);
        }
        id
    }

    /// Replaces each of `firsts` by the id of its pair with the one beside it in `seconds`.
    pub(super) fn pair_up(&mut self, firsts: &mut [u32], seconds: &[u32]) {
        for (first, second) in firsts.iter_mut().zip(seconds) {
            *first = self.id(u64::from(*first) << 32 | u64::from(*second));
        }
    }

    /// The pair with this id.
    #[inline]
    pub(super) fn pair(&self, id: usize) -> (u32, u32) {
        ((self.words[id] >> 32) as u32, self.words[id] as u32)
    }

    pub(super) fn len(&self) -> usize {
        self.words.len()
    }

    pub(super) fn bytes(&self) -> usize {
        8 * (self.table.slots.len() + self.words.capacity())
    }
}

/// Numbers the values of one column. Those that sort as equal are one, and so are all NULLs.
#[derive(Default)]
pub(super) struct Dictionary {
    /// A word for each value that orders it, unless its key is longer and starts like another.
    heads: Words,
    /// The keys that are longer, end to end.
    long_keys: Vec<u8>,
    /// Where each value's key ends in `long_keys`, up to the last value that has one there.
    ends: Vec<u32>,
    null: Option<u32>,
}

impl Dictionary {
    /// The id of each of the reader's `rows` values.
    pub(super) fn ids(&mut self, reader: &Reader, rows: usize) -> Vec<u32> {
        let mut ids = vec![0; rows];
        if let Some(ordinals) = reader.small_ordinals() {
            self.fill(&mut ids, reader, |this, row| this.heads.id(ordinals[row] as u64 ^ 1 << 63));
        } else if let Some(texts) = reader.plain_texts() {
            let offsets = texts.value_offsets();
            let data = texts.value_data();
            self.fill(&mut ids, reader, |this, row| {
                let length = (offsets[row + 1] - offsets[row]) as usize;
                this.key_id(&data[offsets[row] as usize..], length)
            });
        } else {
            let mut key = Vec::new();
            self.fill(&mut ids, reader, |this, row| {
                let value = reader.get(row);
                if let Value::Null = value {
                    return this.null_id();
                }
                key.clear();
                encode(&value, &mut key);
                this.key_id(&key, key.len())
            });
        }
        ids
    }

    #[inline(always)]
    fn fill(
        &mut self,
        ids: &mut [u32],
        reader: &Reader,
        mut id_of: impl FnMut(&mut Self, usize) -> u32,
    ) {
        for (row, id) in ids.iter_mut().enumerate() {
            *id = if reader.is_null(row) { self.null_id() } else { id_of(self, row) };
        }
    }

    fn null_id(&mut self) -> u32 {
        *self.null.get_or_insert_with(|| {
            self.heads.words.push(0);
            self.heads.table.len += 1;
            self.heads.table.len - 1
        })
    }

    /// The id of the key that is the first `length` of `bytes`.
    #[inline(always)]
    fn key_id(&mut self, bytes: &[u8], length: usize) -> u32 {
        if length > HEAD_BYTES {
            return self.long_key_id(&bytes[..length]);
        }
        // Reading past the key's end and masking is quicker than a loop over its bytes.
        self.heads.id(match bytes.first_chunk() {
            Some(word) => u64::from_be_bytes(*word) & !(u64::MAX >> (8 * length)) | length as u64,
            None => digit_of(&bytes[..length]),
        })
    }

    fn long_key_id(&mut self, key: &[u8]) -> u32 {
        let hash = hash_word(foldhash::fast::FixedState::default().hash_one(key));
        let is_same = |id| is_same_text(long_key(&self.long_keys, &self.ends, id), key);
        let id = self.heads.table.id(hash, is_same);
        if id as usize == self.heads.len() {
            self.heads.words.push(digit_of(key));
            self.ends.resize(id as usize, self.long_keys.len() as u32);
            self.long_keys.extend_from_slice(key);
            self.ends.push(self.long_keys.len() as u32);
        }
        id
    }

    /// How many values it has, NULL among them.
    pub(super) fn len(&self) -> usize {
        self.heads.len()
    }

    /// The id of NULL, if that has occurred.
    pub(super) fn null(&self) -> Option<u32> {
        self.null
    }

    /// The ids of the values other than NULL.
    pub(super) fn values(&self) -> impl Iterator<Item = u32> + Clone + use<> {
        let null = self.null;
        (0..self.len() as u32).filter(move |id| Some(*id) != null)
    }

    /// Orders two values other than NULL.
    #[inline]
    pub(super) fn compare(&self, a: u32, b: u32) -> std::cmp::Ordering {
        let head = |id| self.heads.words[id as usize];
        let whole = |id| long_key(&self.long_keys, &self.ends, id as usize);
        head(a).cmp(&head(b)).then_with(|| whole(a).cmp(whole(b)))
    }

    /// Every id in the order of its value, with NULL last.
    pub(super) fn sorted(&self) -> Vec<u32> {
        let mut keyed: Vec<_> =
            self.values().map(|id| (self.heads.words[id as usize], id)).collect();
        keyed.sort_unstable_by_key(|(head, _)| *head);
        for same_head in keyed.chunk_by_mut(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
            same_head.sort_unstable_by(|a, b| self.compare(a.1, b.1));
        }
        keyed.into_iter().map(|(_, id)| id).chain(self.null).collect()
    }

    pub(super) fn bytes(&self) -> usize {
        self.heads.bytes() + self.long_keys.capacity() + 4 * self.ends.capacity()
    }
}

/// Empty if the value has none.
#[inline]
fn long_key<'a>(keys: &'a [u8], ends: &[u32], id: usize) -> &'a [u8] {
    let Some(end) = ends.get(id) else { return &[] };
    &keys[id.checked_sub(1).map_or(0, |before| ends[before]) as usize..*end as usize]
}

/// The rows in which the ids from `known` on first occur.
pub(super) fn first_rows(ids: &[u32], known: usize, count: usize) -> Vec<u32> {
    let mut rows = Vec::with_capacity(count - known);
    for (row, id) in (0..).zip(ids) {
        if known + rows.len() == count {
            break;
        }
        if *id as usize == known + rows.len() {
            rows.push(row);
        }
    }
    rows
}

/// How many different numbers there are. They are first dealt by hash into parts whose tables fit
/// in the processor's cache.
pub(super) fn count_distinct(numbers: &[i64]) -> usize {
    const PART_LEN: usize = 4096;
    let count = (numbers.len() / PART_LEN).next_power_of_two().min(1024);
    let mut parts: Vec<_> = (0..count).map(|_| Vec::with_capacity(PART_LEN * 9 / 8)).collect();
    for &number in numbers {
        // A table goes by a hash's top bits, so the parts go by its lowest.
        parts[hash_word(number as u64) as usize & (count - 1)].push(number as u64);
    }
    let mut words = Words::default();
    let distinct_in = |part: Vec<u64>| {
        words.table.slots.fill(0);
        words.table.len = 0;
        words.words.clear();
        for word in part {
            words.id(word);
        }
        words.len()
    };
    parts.into_iter().map(distinct_in).sum()
}
