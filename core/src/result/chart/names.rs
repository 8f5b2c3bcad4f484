//! Shortens names so that they can still be told apart.

/// Cuts each name to `most` characters, but never the part in which it differs from those most
/// like it. A name that would still read like another stays whole.
pub(super) fn shorten(names: &[String], most: usize) -> Vec<String> {
    let mut sorted: Vec<_> = names.iter().collect();
    sorted.sort();
    sorted.dedup();
    let cut_one = |name: &String| {
        let at = sorted.partition_point(|other| *other < name);
        let neighbours =
            at.checked_sub(1).into_iter().chain([at + 1]).filter_map(|at| sorted.get(at));
        let common =
            |other: &&String| name.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
        cut(name, neighbours.map(common).max().unwrap_or(0), most)
    };
    let short: Vec<_> = names.iter().map(cut_one).collect();
    let is_ambiguous = |name: &String, text: &String| {
        name != text && short.iter().zip(names).any(|(other, whole)| other == text && whole != name)
    };
    let choose = |(name, text)| String::clone(if is_ambiguous(name, text) { name } else { text });
    names.iter().zip(&short).map(choose).collect()
}

/// Keeps the start of a name, and the word that holds the character at `difference`.
fn cut(name: &str, difference: usize, most: usize) -> String {
    let characters: Vec<_> = name.chars().collect();
    if characters.len() <= most {
        return name.into();
    }
    let text = |part: &[char]| String::from_iter(part).trim().to_owned();
    let difference = difference.min(characters.len() - 1);
    let is_break = |character: &char| !character.is_alphanumeric();
    let word_length = characters[difference..].iter().take_while(|it| !is_break(it)).count();
    let word_end = difference + word_length.clamp(1, most / 4);
    if word_end < most {
        return text(&characters[..most - 1]) + "…";
    }
    let room = most - most / 4 - 2;
    let word_start = characters[..difference].iter().rposition(is_break).map_or(0, |at| at + 1);
    let start = word_start.max(word_end - room);
    let end = characters.len().min(start + room);
    let rest = if end < characters.len() { "…" } else { "" };
    let head = most - 1 - (end - start) - rest.chars().count();
    format!("{}…{}{rest}", text(&characters[..head.min(start)]), text(&characters[start..end]))
}
