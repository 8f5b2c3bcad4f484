//! Shortcuts, written like `Mod+Shift+Enter`.

use web_sys::KeyboardEvent;

use crate::ui::browser::dom;

#[derive(Clone, Copy)]
pub struct Keys(pub &'static str);

impl Keys {
    fn has(self, modifier: &str) -> bool {
        self.0.split('+').any(|part| part == modifier)
    }

    fn key(self) -> &'static str {
        self.0.rsplit('+').next().unwrap_or_default()
    }

    /// On a Mac, Option with a letter types a character, so Control goes with it.
    fn adds_control(self) -> bool {
        dom::is_apple() && self.has("Alt") && !self.has("Mod")
    }

    pub fn matches(self, event: &KeyboardEvent) -> bool {
        let key = event.key();
        // Where the layout or a modifier gives no Latin letter, the key's place counts.
        let is_key = key.eq_ignore_ascii_case(self.key())
            || (!key.is_ascii() || key == "Dead")
                && event.code().strip_prefix("Key") == Some(self.key());
        // On a Mac, Control with a letter edits text: ⌃K deletes the rest of the line.
        let is_editing = dom::is_apple() && event.ctrl_key() && !event.alt_key() && key.len() == 1;
        is_key
            && !is_editing
            && (event.ctrl_key() || event.meta_key()) == (self.has("Mod") || self.adds_control())
            && event.alt_key() == self.has("Alt")
            && event.shift_key() == self.has("Shift")
    }

    /// As the keyboard spells it.
    pub fn label(self) -> String {
        let alt = match (dom::is_apple(), self.adds_control()) {
            (_, true) => "⌃+⌥",
            (true, _) => "⌥",
            _ => "Alt",
        };
        self.0.replace("Mod", dom::command_key()).replace("Alt", alt)
    }
}
