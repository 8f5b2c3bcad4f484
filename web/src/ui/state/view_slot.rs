//! Where a result's view is stored.

use jobdeck_workbench::grid::SavedView;

use super::Tabs;

/// One of the results of an editor tab, whichever run it comes from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ViewSlot {
    pub tab: String,
    /// The N of `Result N`.
    pub number: u32,
}

impl ViewSlot {
    pub fn get(&self, tabs: Tabs) -> SavedView {
        let saved = tabs.with(|set| set.get(&self.tab)?.content.views.get(&self.number).cloned());
        saved.unwrap_or_default()
    }

    pub fn set(&self, tabs: Tabs, view: &SavedView) {
        tabs.edit(&self.tab, |tab| {
            if view.is_empty() {
                tab.views.remove(&self.number);
            } else {
                tab.views.insert(self.number, view.clone());
            }
        });
    }
}
