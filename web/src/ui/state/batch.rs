//! Drawing and saving several changes of tabs and jobs as one.

use leptos::prelude::*;

#[derive(Clone, Copy, Default)]
pub struct Batches {
    open: RwSignal<u32>,
    deferred: StoredValue<Vec<Box<dyn Fn() + Send + Sync>>>,
}

/// Changes are drawn once it is dropped, which must be soon.
pub struct Batch(Batches);

impl Batches {
    pub fn begin(self) -> Batch {
        *self.open.write() += 1;
        Batch(self)
    }

    pub fn is_open(self) -> bool {
        self.open.get() > 0
    }

    /// Does what follows from a change, now or else when a batch ends.
    pub(super) fn defer(self, work: impl Fn() + Send + Sync + 'static) {
        match self.open.get_untracked() {
            0 => work(),
            _ => self.deferred.write_value().push(Box::new(work)),
        }
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        self.0.open.try_update(|open| *open -= 1);
        for work in self.0.deferred.try_update_value(std::mem::take).unwrap_or_default() {
            work();
        }
    }
}
