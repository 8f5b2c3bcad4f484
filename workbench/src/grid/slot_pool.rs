//! A pool of slots that shows a moving range of rows or columns.

use std::{collections::VecDeque, ops::Range};

/// An end of a [`SlotPool`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum End {
    Front,
    Back,
}

/// Slots in the order of what they show. When the range moves, slots that stay in it keep their
/// place and their content, and those that leave at one end enter at the other.
#[derive(Debug)]
pub struct SlotPool<T> {
    first: u64,
    slots: VecDeque<T>,
}

impl<T> Default for SlotPool<T> {
    fn default() -> Self {
        Self { first: 0, slots: VecDeque::new() }
    }
}

impl<T> SlotPool<T> {
    /// Makes the slots stand for `range`. `enter` puts a slot at an end, and makes one if it is
    /// given none. Spare slots are dropped. After a jump, every slot is reused where it is.
    pub fn show(&mut self, range: Range<u64>, mut enter: impl FnMut(Option<T>, End) -> T) {
        let wanted = (range.end - range.start) as usize;
        if range.start >= self.range().end || range.end <= self.first {
            self.first = range.start;
            self.slots.truncate(wanted);
        }
        let mut spare: Vec<T> =
            self.slots.drain(..range.start.saturating_sub(self.first) as usize).collect();
        self.first = self.first.max(range.start);
        let kept = self.slots.len().min((range.end - self.first) as usize);
        spare.extend(self.slots.drain(kept..));
        while self.first > range.start {
            self.slots.push_front(enter(spare.pop(), End::Front));
            self.first -= 1;
        }
        while self.slots.len() < wanted {
            self.slots.push_back(enter(spare.pop(), End::Back));
        }
    }

    /// What the slots stand for.
    pub fn range(&self) -> Range<u64> {
        self.first..self.first + self.slots.len() as u64
    }

    /// Each slot in order, with what it stands for.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (u64, &mut T)> {
        (self.first..).zip(&mut self.slots)
    }

    /// The slot that stands for `index`.
    pub fn get(&self, index: u64) -> Option<&T> {
        self.slots.get(usize::try_from(index.checked_sub(self.first)?).ok()?)
    }
}
