//! Move annotations: comments and marks.

use crate::text::visible;

/// Multiline text. A blank line separates paragraphs, and `\n` is the only control character.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Comment(String);

impl Comment {
    /// Creates a comment from `text`, trimming each line and escaping control characters.
    pub fn new(text: &str) -> Comment {
        let mut comment = Comment::default();
        comment.add_paragraph(text);
        comment
    }

    /// Returns the text, with lines separated by `\n`.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Returns whether the comment has no text.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Appends `text` as a new paragraph.
    pub fn add_paragraph(&mut self, text: &str) {
        self.append_lines(text, "\n\n");
    }

    /// Appends `text` as a new line.
    pub fn add_line(&mut self, text: &str) {
        self.append_lines(text, "\n");
    }

    fn append_lines(&mut self, text: &str, mut separator: &'static str) {
        for line in text.trim().lines().map(str::trim_end) {
            if line.is_empty() {
                separator = "\n\n";
                continue;
            }
            if !self.is_empty() {
                self.0.push_str(separator);
            }
            // Indentation is removed, because in a saved game it is indistinguishable from the space after `#`.
            self.0.push_str(&visible(&line.trim_start().replace('\t', " ")));
            separator = "\n";
        }
    }
}

/// The comments and marks of one move. The notes of the root node apply to the entire game.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Notes {
    /// The comment that precedes the move, typically at the start of a variation.
    pub before: Comment,
    /// The comment that follows the move.
    pub after: Comment,
    /// The marks, each terminated by a space.
    marks: String,
}

impl Notes {
    pub(super) const EMPTY: &Notes =
        &Notes { before: Comment(String::new()), after: Comment(String::new()), marks: String::new() };

    /// Iterates over the annotation marks, such as `!`, `(?)` or the numeric glyph `$7`.
    pub fn iter_marks(&self) -> impl Iterator<Item = &str> {
        self.marks.split_whitespace()
    }

    /// Returns whether there are no comments and no marks.
    pub fn is_empty(&self) -> bool {
        self == Notes::EMPTY
    }

    /// Appends `mark`, which the caller must have validated.
    pub(crate) fn add_mark(&mut self, mark: &str) {
        self.marks.extend([mark, " "]);
    }
}
