//! Parses the comments, marks and prose between significant tokens.

use super::tokens::{TokenKind, is_filler, tokenize};
use crate::record::notes::{LineCommentJoiner, is_strength_mark};
use crate::session::SessionBuilder;

/// The numeric annotation glyph for a forced move, which replaces a `*` after the move in PDN 3.0.
const FORCED_MOVE_MARK: &str = "$7";

/// Adds the comments, marks and prose in `gap` to `builder`. `follows_move` is whether a move directly precedes `gap`.
pub(super) fn read_notes(gap: &str, follows_move: bool, builder: &mut SessionBuilder) {
    if gap.chars().all(is_filler) {
        return;
    }
    let mut line_comments = LineCommentJoiner::default();
    let mut prose_start = None;
    for token in tokenize(gap) {
        let text = token.text(gap);
        let is_comment = matches!(token.kind, TokenKind::Comment | TokenKind::LineComment);
        if is_comment && let Some(start) = prose_start.take() {
            builder.comment_mut().add_paragraph(&gap[start..token.start]);
            line_comments = LineCommentJoiner::default();
        }
        match token.kind {
            TokenKind::Comment => {
                builder.comment_mut().add_paragraph(&text[1..text.len() - 1]);
                line_comments = LineCommentJoiner::default();
            }
            TokenKind::LineComment => line_comments.add_line(&text[1..], builder.comment_mut()),
            _ if prose_start.is_some() => {}
            TokenKind::Terminator if follows_move && token.start == 0 && text == "*" => {
                builder.add_mark(FORCED_MOVE_MARK)
            }
            TokenKind::Filler | TokenKind::Terminator => {}
            TokenKind::Mark if text.starts_with('$') || text.contains(is_strength_mark) => builder.add_mark(text),
            _ => prose_start = Some(token.start),
        }
    }
    if let Some(start) = prose_start {
        builder.comment_mut().add_paragraph(&gap[start..]);
    }
}
