//! Assertions that no control character of the input reaches a terminal or a file.

use crate::text::is_terminal_control;

#[track_caller]
pub fn assert_plain_line(text: &str) {
    assert!(!text.contains(is_terminal_control), "a control character in {text:?}");
}

#[track_caller]
pub fn assert_plain_lines(text: &str) {
    for line in text.split('\n') {
        assert_plain_line(line);
    }
}

/// Asserts that `frame` contains no control characters except the renderer's escape sequences and the bell.
#[track_caller]
pub fn assert_plain_frame(frame: &str) {
    for segment in frame.split('\x1b').skip(usize::from(frame.starts_with('\x1b'))) {
        let is_renderer_sequence = segment.starts_with(['[', ']', '\\']);
        assert!(is_renderer_sequence || segment.is_empty(), "a stray escape before {segment:?}");
        assert_plain_line(segment.trim_end_matches('\x07'));
    }
}
