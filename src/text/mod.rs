//! Untrusted text: size-limited file reading, escaping for terminal output, and message formatting.

mod error;
mod file;

use std::borrow::Cow;
use std::fmt::Display;

pub use error::{FileError, FileErrorKind};
pub use file::{DecodedText, MIB, decode, read_file, read_file_for_update};
pub(crate) use file::{read_bytes, read_to_end_limited};

/// Maximum number of characters of rejected input that an error message quotes.
const MAX_EXCERPT_LENGTH: usize = 40;

/// Returns whether `character` is a control character, a line separator or a bidirectional formatting character.
pub fn is_terminal_control(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Returns `text` with each [terminal control character](is_terminal_control) escaped.
///
/// ```
/// assert_eq!(super_connect_four::text::visible("a\x1b[2Jé"), r"a\u{1b}[2Jé");
/// ```
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_terminal_control) {
        return text.into();
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if is_terminal_control(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    escaped.into()
}

/// Truncates `text` to `MAX_EXCERPT_LENGTH` characters and escapes it, for quoting in an error message.
pub fn format_excerpt(text: &str) -> String {
    match text.char_indices().nth(MAX_EXCERPT_LENGTH) {
        Some((end, _)) => format!("{}...", visible(&text[..end])),
        None => visible(text).into_owned(),
    }
}

/// Formats `count` and `noun`, pluralized: `1 game`, `2 games`.
pub(crate) fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Formats `error` for the move `move_text`, which has the one-based index `move_number` in a move list.
pub(crate) fn format_move_error(move_number: usize, move_text: &str, error: impl Display) -> String {
    format!("move {move_number}, '{}': {error}", format_excerpt(move_text))
}

/// Formats `message` with an initial capital and a final period.
pub fn format_sentence(message: impl Display) -> String {
    let text = message.to_string();
    let mut characters = text.trim_end_matches('.').chars();
    characters.next().map_or_default(|first| format!("{}{}.", first.to_uppercase(), characters.as_str()))
}

/// Returns the candidate nearest to the lowercase `input`, within an edit distance of a quarter of its name's length.
pub(crate) fn find_closest_match<T>(
    input: &str,
    candidates: impl Iterator<Item = T>,
    get_name: impl Fn(&T) -> &str,
) -> Option<T> {
    let distances = candidates.map(|candidate| (strsim::damerau_levenshtein(input, get_name(&candidate)), candidate));
    let matches = distances.filter(|(distance, candidate)| *distance <= get_name(candidate).len().div_ceil(4));
    matches.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}
