//! Comment and mark handling shared by both formats.

use std::fmt::Display;

use crate::session::{Comment, Notes};

/// Joins consecutive line comments into paragraphs. An empty comment separates two paragraphs.
#[derive(Default)]
pub(super) struct LineCommentJoiner {
    is_in_paragraph: bool,
}

impl LineCommentJoiner {
    pub fn add_line(&mut self, text: &str, comment: &mut Comment) {
        if self.is_in_paragraph {
            comment.add_line(text);
        } else {
            comment.add_paragraph(text);
        }
        self.is_in_paragraph = !text.trim().is_empty();
    }
}

/// Returns whether `c` can occur in a move strength mark such as `!` or `?!`.
pub(super) fn is_strength_mark(c: char) -> bool {
    matches!(c, '!' | '?')
}

/// Formats `mv` with the marks in `notes`, as in `11-15! $18`.
pub(super) fn format_annotated_move(mv: impl Display, notes: &Notes) -> String {
    let mut text = mv.to_string();
    for (index, mark) in notes.iter_marks().enumerate() {
        if index > 0 || !mark.contains(is_strength_mark) {
            text.push(' ');
        }
        text.push_str(mark);
    }
    text
}
