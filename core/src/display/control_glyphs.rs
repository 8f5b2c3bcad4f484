//! Glyphs for characters that would be invisible in a cell.

use std::borrow::Cow;

/// `text` on one line, with a glyph for each character that is invisible or changes the direction
/// of text.
pub fn one_line(text: &str) -> Cow<'_, str> {
    if text.chars().all(|c| glyph(c).is_none()) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|c| glyph(c).unwrap_or(c)).collect()
}

fn glyph(c: char) -> Option<char> {
    match c {
        ' '..='~' => None,
        '\n' => Some('↵'),
        '\t' => Some('⇥'),
        // Unicode's control pictures are in the order of the controls.
        '\0'..='\x1f' => char::from_u32(0x2400 + c as u32),
        // Joiners stay, since emoji and some scripts are made with them.
        '\x7f'..='\u{9f}' | '\u{ad}' | '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' => {
            Some('▯')
        }
        '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}' => Some('▯'),
        _ => None,
    }
}

/// Whether `text` is drawn in quotes, because its ends could not be seen otherwise.
pub fn needs_quotes(text: &str) -> bool {
    text.is_empty() || text.trim().len() < text.len()
}
