//! The main editor, as far as other panes and the commands reach it.

use std::ops::Range;

use jobdeck_core::{Result, job::Cost};
use jobdeck_workbench::editor::RunRequest;
use leptos::prelude::*;

use crate::ui::browser::code_mirror::CodeMirror;

#[derive(Clone, Copy)]
pub struct EditorState {
    pub code_mirror: StoredValue<Option<CodeMirror>, LocalStorage>,
    /// In the editor's offsets. Empty at the cursor.
    pub selection: RwSignal<Range<usize>>,
    /// Notify this to give the editor the focus.
    pub focus: Trigger,
    /// The latest answer of a dry run, and what it was about.
    pub dry_run: RwSignal<Option<(RunRequest, Result<Cost>)>>,
    /// The line and column at which the job's error now is.
    pub error_place: RwSignal<Option<(u32, u32)>>,
}

impl EditorState {
    pub fn new() -> Self {
        Self {
            code_mirror: StoredValue::new_local(None),
            selection: RwSignal::default(),
            focus: Trigger::new(),
            dry_run: RwSignal::default(),
            error_place: RwSignal::default(),
        }
    }

    /// Acts on the editor, if it is there.
    pub fn act(self, act: impl FnOnce(&CodeMirror)) {
        if let Some(Some(editor)) = self.code_mirror.try_read_value().as_deref() {
            act(editor);
        }
    }
}
