//! Where a result's view is stored.

use jobdeck_workbench::grid::SavedView;

use super::Tabs;

/// One of the results of an editor tab, whichever run it comes from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ViewSlot {
    pub tab: String,
    /// The N of `Result N`.
    pub number: u32,
    /// Whether it is the table of that result's pivot.
    pub is_pivot: bool,
}

impl ViewSlot {
    pub fn get(&self, tabs: Tabs) -> SavedView {
        let saved = tabs.with(|set| set.get(&self.tab)?.content.views.get(&self.number).cloned());
        let saved = saved.unwrap_or_default();
        if self.is_pivot { saved.view_of_pivot() } else { saved }
    }

    pub fn set(&self, tabs: Tabs, view: &SavedView) {
        tabs.edit(&self.tab, |tab| {
            let mut view = view.clone();
            if self.is_pivot {
                let mut of_result = tab.views.get(&self.number).cloned().unwrap_or_default();
                of_result.set_view_of_pivot(&view);
                view = of_result;
            }
            if view.is_empty() {
                tab.views.remove(&self.number);
            } else {
                tab.views.insert(self.number, view);
            }
        });
    }
}
