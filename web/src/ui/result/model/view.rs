//! Changing a result's sort and filters, and keeping its whole view in step with its tab's.

use jobdeck_core::{
    Result,
    result::{Filter, View},
};
use jobdeck_workbench::{
    grid::{SavedFilter, SavedView, Sheet},
    protocol::SetView,
};
use leptos::prelude::*;

use super::{OpenState, ResultModel, TaskKind};
use crate::ui::browser::storage::WebStorage;

const ZONE_KEY: &str = "jobdeck.time-zone";

impl ResultModel {
    /// Changes the view, and reports a failure under the grid.
    pub fn edit_view(self, edit: impl FnOnce(&mut View)) {
        self.try_view(edit, move |outcome| _ = self.report(outcome));
    }

    /// Changes the view. If that fails, the present one stays.
    pub fn try_view(self, edit: impl FnOnce(&mut View), done: impl FnOnce(Result<()>) + 'static) {
        self.wanted.update(edit);
        let view = self.wanted.get_untracked();
        let call = |task| SetView { result: self.id(), task, view: view.clone() };
        let asked = view.clone();
        self.start(TaskKind::ChangeView, call, move |reply| {
            if let Err(error) = &reply {
                self.failed_view.set_value(Some((error.clone(), asked.clone())));
            }
            match &reply {
                Ok(state) => {
                    let before = View { zone: asked.zone.clone(), ..self.view.get_untracked() };
                    if before != asked {
                        self.sheet.update(Sheet::rewind);
                    }
                    self.view.set(asked);
                    self.take_state(state.clone());
                }
                Err(_) if asked == *self.wanted.read_untracked() && !self.is_changing_view() => {
                    self.wanted.set(self.view.get_untracked());
                }
                Err(_) => {}
            }
            if !self.is_restoring.get_value() {
                self.save_view();
            } else if !self.is_changing_view() {
                self.end_restoring();
            }
            done(reply.map(drop));
        });
    }

    /// Changes as soon as the user asks for another view, and again once the rows are in it.
    pub fn view_changes(self) -> Memo<(u32, View)> {
        Memo::new(move |_| (self.state.read().view, self.wanted.get()))
    }

    pub fn add_filter(self, filter: Filter) {
        self.edit_view(|view| {
            view.filters.retain(|other| *other != filter);
            view.filters.push(filter);
        });
    }

    pub fn clear_filters(self) {
        self.edit_view(|view| {
            view.filters.clear();
            view.search.clear();
        });
        self.focus();
    }

    /// The name of the zone that its instants are shown in.
    pub fn zone(self) -> String {
        self.view.read().zone.clone().unwrap_or("UTC".into())
    }

    /// Shows instants in this IANA zone, here and in every result that is shown from now on.
    pub fn choose_zone(self, name: String) {
        WebStorage::Local.set(ZONE_KEY, &name);
        let zone = view_zone(name.clone());
        let done = move |outcome| {
            if self.report(outcome).is_some() {
                self.edit_saved_view(|saved| saved.move_pivot_to(&name));
            }
        };
        self.try_view(|view| view.zone = zone, done);
    }

    /// The view that its tab has for it. A result outside a tab has its own.
    pub fn saved_view(self) -> SavedView {
        match (self.tabs, &*self.view_slot.read_value()) {
            (Some(tabs), Some(slot)) => slot.get(tabs),
            _ => self.followed_view.get(),
        }
    }

    fn edit_saved_view(self, edit: impl FnOnce(&mut SavedView)) {
        let old = untrack(|| self.saved_view());
        let mut new = old.clone();
        edit(&mut new);
        if new == old {
            return;
        }
        if let (Some(tabs), Some(slot)) = (self.tabs, &*self.view_slot.read_value()) {
            slot.set(tabs, &new);
        }
        // Otherwise it was changed elsewhere meanwhile, and is still to be followed.
        if old == *self.followed_view.read_untracked() {
            self.followed_view.set(new);
        }
    }

    /// The columns and the chart as they are on screen, with `view`.
    pub fn capture(self, view: &View) -> SavedView {
        untrack(|| {
            SavedView::capture(
                self.sheet.read().layout(),
                view,
                &self.chart.read(),
                self.is_charted.get(),
            )
            .with_pivot(
                self.sheet.read().layout(),
                &self.pivot.spec.read(),
                self.pivot.is_shown.get(),
            )
        })
    }

    /// Saves what the user has changed since the last time.
    pub fn save_view(self) {
        // A late reply would put a filter on figures that it was not meant for.
        if self.is_outdated_pivot() {
            return;
        }
        let after = self.capture(&self.view.read_untracked());
        let before = std::mem::replace(&mut *self.last_capture.write_value(), after.clone());
        self.edit_saved_view(|saved| saved.update(&before, &after));
    }

    pub fn remove_saved_filter(self, filter: &SavedFilter) {
        self.edit_saved_view(|saved| saved.remove_filter(filter));
        self.focus();
    }

    /// Shows the result as it came, and makes its tab forget the view.
    pub fn reset_view(self) {
        self.bring_back_view(SavedView::default());
    }

    /// Makes `view` its tab's, and shows the result in it.
    pub fn bring_back_view(self, view: SavedView) {
        self.edit_saved_view(|saved| *saved = view);
        self.follow_saved_view();
        self.edit_view(|_| {});
    }

    /// Whether its tab's view is no longer the one that the screen follows.
    pub fn was_view_changed_elsewhere(self) -> bool {
        untrack(|| self.saved_view() != *self.followed_view.read())
    }

    /// Tries again to apply the saved view.
    pub fn apply_saved_view(self) {
        self.follow_saved_view();
        self.edit_view(|_| {});
        self.focus();
    }

    /// The saved sort and filters that fit its columns, in their zone or else the one that is wanted.
    pub fn fitting_view(self, saved: &SavedView) -> View {
        let sheet = self.sheet.read_untracked();
        let wanted = self.wanted.read_untracked().zone.clone();
        View {
            zone: saved.zone_for(sheet.layout()).map_or(wanted, view_zone),
            ..saved.view_for(sheet.layout())
        }
    }

    /// Takes the columns and the chart from the saved view, and wants its sort and filters.
    fn follow_saved_view(self) {
        let saved = untrack(|| self.saved_view());
        self.sheet.write().edit(|layout| saved.arrange(layout));
        let (chart, is_charted) = saved.chart_for(self.sheet.read_untracked().layout());
        self.chart.set(chart);
        self.is_charted.set(is_charted);
        self.follow_saved_pivot(&saved);
        self.wanted.set(self.fitting_view(&saved));
        self.followed_view.set(saved);
        self.last_capture.set_value(self.capture(&self.view.read_untracked()));
        self.send_hidden_fields();
    }

    /// Brings a result that was just opened into the view that is wanted. Its rows stay out of
    /// sight until then, so that they are not taken for filtered ones.
    pub(super) fn restore_view(self) {
        let is_outdated = self.was_view_changed_elsewhere();
        if is_outdated {
            self.follow_saved_view();
        } else if self.is_changing_view() {
            let is_held = self.is_restoring.get_value();
            return self.open_state.set(if is_held {
                OpenState::ApplyingView
            } else {
                OpenState::Open
            });
        }
        let zone = untrack(|| self.saved_view()).filter_zone().or(self.inherited_zone.get_value());
        let zone = zone.or_else(|| WebStorage::Local.get(ZONE_KEY));
        if let Some(name) = zone.filter(|_| self.has_instants.get_value()) {
            self.wanted.write().zone = view_zone(name);
        }

        self.open_state.set(OpenState::ApplyingView);
        let wanted = self.wanted.get_untracked();
        // Which fields are hidden bears on a filter or sort that is otherwise the same.
        let may_differ = is_outdated && (wanted.changes_rows() || self.is_changing_view());
        if may_differ || wanted != *self.view.read_untracked() {
            self.is_restoring.set_value(true);
            self.edit_view(|_| {});
        } else {
            self.end_restoring();
        }
    }

    /// What could not be applied stays saved, since the user did not remove it.
    fn end_restoring(self) {
        self.is_restoring.set_value(false);
        self.last_capture.set_value(self.capture(&self.view.read_untracked()));
        if *self.open_state.read_untracked() == OpenState::ApplyingView {
            self.open_state.set(OpenState::Open);
        }
    }
}

fn view_zone(name: String) -> Option<String> {
    (name != "UTC").then_some(name)
}
