//! Text measurement, wrapping and elision.

use ratatui_core::text::Span;
use textwrap::{Options, WordSplitter};

/// Exceeds any window width, yet is small enough that a sum of widths cannot overflow `u16`.
const MAX_TEXT_WIDTH: usize = 4000;

/// Returns the display width of `text` in columns, capped at [`MAX_TEXT_WIDTH`].
pub fn measure_width(text: &str) -> u16 {
    Span::raw(text).width().min(MAX_TEXT_WIDTH) as u16
}

/// Wraps `text` into lines of at most `width` columns.
pub fn wrap_text(text: &str, width: u16) -> Vec<String> {
    textwrap::wrap(text, usize::from(width.max(1))).into_iter().map(String::from).collect()
}

/// Like [`wrap_text`], but never breaks at a hyphen, so that a move such as `11-15` is not split.
pub fn wrap_at_spaces(text: &str, width: u16) -> Vec<String> {
    let options = Options::new(usize::from(width.max(1))).word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(text, options).into_iter().map(String::from).collect()
}

/// Shortens ASCII `text` to `width` columns with a central ellipsis, so that both ends of a long capture are visible.
pub fn elide_middle(text: String, width: usize) -> String {
    match width.checked_sub(1) {
        Some(retained) if text.len() > width && text.is_ascii() => {
            format!("{}…{}", &text[..retained / 2], &text[text.len() - retained.div_ceil(2)..])
        }
        _ => text,
    }
}
