//! Incremental construction of a session from parsed tokens. The parsers of both file formats use it.

use super::limits::MAX_VARIATION_DEPTH;
use super::tree::TreeCheckpoint;
use super::{Comment, NodeId, Session, Tree};
use crate::game::Game;
use crate::games::{AnyGame, AnyMove};

/// The error for unbalanced or too deeply nested variation parentheses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum NestingError {
    #[error("variations are nested deeper than the limit of {MAX_VARIATION_DEPTH}")]
    TooDeep,
    #[error("')' is not a move")]
    UnmatchedClose,
    #[error("a variation is never closed")]
    UnmatchedOpen,
}

/// A session under construction from the text `source`.
pub(crate) struct SessionBuilder<'a> {
    source: &'a str,
    /// The position at the end of the innermost line.
    game: AnyGame,
    tree: Tree,
    line: LineState,
    open_variations: Vec<OpenVariation>,
    /// The source text of variations with an illegal move. They are buffered, since an enclosing one may be illegal
    /// too.
    unplayable_variations: Vec<(NodeId, &'a str)>,
}

/// The parser state of the main line or of one variation.
struct LineState {
    end_node: NodeId,
    move_count: usize,
    /// Whether a comment at this point belongs to the previous move. Otherwise it is buffered in `pending_comment`.
    is_after_move: bool,
    pending_comment: Comment,
    is_playable: bool,
}

impl LineState {
    fn new(end_node: NodeId) -> LineState {
        let pending_comment = Comment::default();
        LineState { end_node, move_count: 0, is_after_move: false, pending_comment, is_playable: true }
    }

    /// Appends a pending comment that no move followed to the last move of this line in `tree`.
    fn flush_pending_comment(&self, tree: &mut Tree) {
        if !self.pending_comment.is_empty() {
            tree.notes_mut(self.end_node).after.add_paragraph(self.pending_comment.as_str());
        }
    }
}

/// An unclosed variation, with the state required to resume the enclosing line.
struct OpenVariation {
    offset: usize,
    outer_line: LineState,
    replaced_move: Option<AnyMove>,
    checkpoint: TreeCheckpoint,
    unplayable_count: usize,
}

impl<'a> SessionBuilder<'a> {
    pub fn new(game: AnyGame, source: &'a str) -> SessionBuilder<'a> {
        SessionBuilder {
            source,
            game,
            tree: Tree::default(),
            line: LineState { is_after_move: true, ..LineState::new(NodeId::ROOT) },
            open_variations: Vec::new(),
            unplayable_variations: Vec::new(),
        }
    }

    /// Returns the position of the next move, or `None` inside a variation that has an illegal move.
    pub fn position(&self) -> Option<&AnyGame> {
        self.line.is_playable.then_some(&self.game)
    }

    /// Plays `mv`, which must be legal in [`SessionBuilder::position`].
    pub fn play_move(&mut self, mv: AnyMove) {
        let result = self.game.play(mv);
        debug_assert!(result.is_ok(), "parsed move {mv} must be legal");
        let node = self.tree.add_child(self.line.end_node, mv);
        if self.line.move_count == 0 && self.open_variations.is_empty() {
            // Variations may precede the first move of the main line.
            self.tree.promote_to_first_child(node);
        }
        if !self.line.pending_comment.is_empty() {
            self.tree.notes_mut(node).before = std::mem::take(&mut self.line.pending_comment);
        }
        self.line.end_node = node;
        self.line.is_after_move = true;
        self.line.move_count += 1;
    }

    /// Handles an illegal move. On the main line it returns `create_error()`. A variation is retained as a comment.
    pub fn reject_move<E>(&mut self, create_error: impl FnOnce() -> E) -> Result<(), E> {
        if self.open_variations.is_empty() {
            return Err(create_error());
        }
        self.line.is_playable = false;
        Ok(())
    }

    /// Returns the comment that receives text at the current parse position.
    pub fn comment_mut(&mut self) -> &mut Comment {
        if self.line.is_after_move {
            &mut self.tree.notes_mut(self.line.end_node).after
        } else {
            &mut self.line.pending_comment
        }
    }

    /// Adds `mark` to the last move, or to the comment if the current line has no move.
    pub fn add_mark(&mut self, mark: &str) {
        if self.line.move_count > 0 {
            self.tree.notes_mut(self.line.end_node).add_mark(mark);
        } else {
            self.comment_mut().add_paragraph(mark);
        }
    }

    /// Opens a variation at the `(` at byte `offset`. It is an alternative to the current line's last move, if any.
    pub fn open_variation(&mut self, offset: usize) -> Result<(), NestingError> {
        if self.open_variations.len() == MAX_VARIATION_DEPTH {
            return Err(NestingError::TooDeep);
        }
        let (start_node, replaced_move) = match self.tree.parent(self.line.end_node) {
            Some(parent) if self.line.move_count > 0 => (parent, self.game.undo_move()),
            _ => (self.line.end_node, None),
        };
        let inner_line = LineState { is_playable: self.line.is_playable, ..LineState::new(start_node) };
        self.open_variations.push(OpenVariation {
            offset,
            outer_line: std::mem::replace(&mut self.line, inner_line),
            replaced_move,
            checkpoint: self.tree.create_checkpoint(start_node),
            unplayable_count: self.unplayable_variations.len(),
        });
        Ok(())
    }

    /// Closes the innermost variation at the `)` at byte `offset`.
    pub fn close_variation(&mut self, offset: usize) -> Result<(), NestingError> {
        let variation = self.open_variations.pop().ok_or(NestingError::UnmatchedClose)?;
        let inner_line = std::mem::replace(&mut self.line, variation.outer_line);
        for _ in 0..inner_line.move_count {
            self.game.undo_move();
        }
        if let Some(mv) = variation.replaced_move {
            let result = self.game.play(mv);
            debug_assert!(result.is_ok(), "replaced move {mv} must still be legal");
        }
        if inner_line.is_playable && inner_line.move_count > 0 {
            inner_line.flush_pending_comment(&mut self.tree);
            self.line.is_after_move = false;
        } else {
            self.tree.roll_back(variation.checkpoint);
            self.unplayable_variations.truncate(variation.unplayable_count);
            self.unplayable_variations.push((self.line.end_node, &self.source[variation.offset..=offset]));
        }
        if self.open_variations.is_empty() {
            for (node, text) in self.unplayable_variations.drain(..) {
                self.tree.notes_mut(node).after.add_paragraph(text);
            }
        }
        Ok(())
    }

    /// Returns the session, without tags or a conclusion. An error includes the byte offset of the unmatched `(`.
    pub fn finish(mut self) -> Result<Session, (usize, NestingError)> {
        if let Some(outermost) = self.open_variations.first() {
            return Err((outermost.offset, NestingError::UnmatchedOpen));
        }
        self.line.flush_pending_comment(&mut self.tree);
        self.tree.merge_continuation(self.line.end_node);
        self.tree.mark_loaded();
        Ok(Session::from_parts(self.game, self.tree, self.line.end_node))
    }
}
