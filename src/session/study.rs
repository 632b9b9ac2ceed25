//! Navigation and editing of a session's move tree.

use super::{Comment, LimitError, NodeId, RecordSize, Session, Tags, Tree};
use crate::game::Game;
use crate::games::{AnyGame, AnyMove, AnyMoveError};

/// Upper bound on the items that a move adds to a written record, if it starts no variation.
const MAX_ITEMS_PER_MOVE: usize = 8;

/// The error for a move that a [`Study`] rejects. The study is unchanged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    /// The move is illegal.
    #[error(transparent)]
    IllegalMove(#[from] AnyMoveError),
    /// The move would make the record exceed a limit of its file format.
    #[error(transparent)]
    Limit(#[from] LimitError),
}

/// A session with a cursor, the selected node. Navigating and adding variations never change the main line.
///
/// ```
/// use super_connect_four::game::Game;
/// use super_connect_four::{record, session::Study};
///
/// let mut study = Study::new(record::read("1. 11-15 22-18 1-0").next().unwrap()?);
/// study.back();
/// study.play(study.position().parse_move("23-19")?)?;
/// study.try_set_comment("Quieter.")?;
/// assert!(record::write(study.session()).ends_with("1. 11-15 22-18 (1... 23-19 {Quieter.}) *\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Study {
    session: Session,
    node: NodeId,
    position: AnyGame,
    /// Lower bound on the items that the record may still gain. It avoids measuring the record after every move.
    spare_item_count: usize,
}

impl Study {
    /// Creates a study of `session` with the last node of the main line selected.
    pub fn new(session: Session) -> Study {
        Study { node: session.end_node, position: session.game.clone(), session, spare_item_count: 0 }
    }

    /// Returns the underlying session.
    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Returns a mutable reference to the session's tags.
    pub fn tags_mut(&mut self) -> &mut Tags {
        self.spare_item_count = 0;
        &mut self.session.tags
    }

    /// Returns the selected node.
    pub fn node(&self) -> NodeId {
        self.node
    }

    /// Returns the game at the selected node, including its move history.
    pub fn position(&self) -> &AnyGame {
        &self.position
    }

    /// Returns whether the selected node is on the main line.
    pub fn is_on_main_line(&self) -> bool {
        self.find_variation_start().is_none()
    }

    /// Returns the first node of the innermost variation that contains the selected node.
    fn find_variation_start(&self) -> Option<NodeId> {
        let tree = &self.session.tree;
        tree.ancestors(self.node).find(|&node| {
            tree.parent(node)
                .is_some_and(|parent| parent == self.session.end_node || tree.children(parent).next() != Some(node))
        })
    }

    /// Selects `node`. Does nothing if `node` has been deleted.
    pub fn select_node(&mut self, node: NodeId) {
        seek_to_node(&self.session.tree, &mut self.position, &mut self.node, node);
    }

    /// Selects the parent node. Returns `false` at the root.
    pub fn back(&mut self) -> bool {
        let Some(parent) = self.session.tree.parent(self.node) else { return false };
        self.select_node(parent);
        true
    }

    /// Selects the first child node. Returns `false` at a leaf.
    pub fn forward(&mut self) -> bool {
        let Some(child) = self.session.tree.children(self.node).next() else { return false };
        self.select_node(child);
        true
    }

    /// Plays `mv` at the selected node and selects the resulting node.
    ///
    /// A new move starts a variation, or extends the main line at the end of a game that has no result.
    ///
    /// # Errors
    /// Returns [`EditError`] if `mv` is illegal, or if the record would exceed a limit of its file format.
    pub fn play(&mut self, mv: AnyMove) -> Result<(), EditError> {
        let tree = &self.session.tree;
        let existing_child = tree.children(self.node).find(|&child| tree.get_move(child) == Some(mv));
        if let Some(child) = existing_child.filter(|_| !self.is_at_open_end()) {
            self.select_node(child);
            return Ok(());
        }
        let is_branch_point = self.node == self.session.end_node || tree.children(self.node).next().is_some();
        let starts_variation = is_branch_point && !self.is_at_open_end();
        if starts_variation || self.spare_item_count < MAX_ITEMS_PER_MOVE {
            return Ok(self.edit_within_limits(|study| study.add_move(mv))??);
        }
        self.spare_item_count -= MAX_ITEMS_PER_MOVE;
        Ok(self.add_move(mv)?)
    }

    /// Replaces the comment of the selected node with `text`. At the root, that is the game-level comment.
    ///
    /// # Errors
    /// Returns [`LimitError`] if the record would exceed a limit of its file format.
    pub fn try_set_comment(&mut self, text: &str) -> Result<(), LimitError> {
        self.edit_within_limits(|study| study.session.tree.notes_mut(study.node).after = Comment::new(text))
    }

    /// Swaps the selected variation with its parent line. Returns `false` on the main line.
    ///
    /// If the main line becomes a variation, its conclusion becomes a comment on its last move.
    ///
    /// # Errors
    /// Returns [`LimitError`] if the record would exceed a limit of its file format.
    pub fn try_promote(&mut self) -> Result<bool, LimitError> {
        let Some(start) = self.find_variation_start() else { return Ok(false) };
        self.edit_within_limits(|Study { session, .. }| {
            let parent = session.tree.parent(start);
            let branches_from_main_line = session.tree.ancestors(session.end_node).any(|node| Some(node) == parent);
            session.tree.promote_to_first_child(start);
            if branches_from_main_line {
                session.copy_conclusion_to_comment();
                session.set_end_node(session.tree.find_line_end(start));
            }
            true
        })
    }

    /// Deletes the selected node and its descendants, and selects its parent. Returns `false` at the root.
    ///
    /// # Errors
    /// Returns [`LimitError`] if the record would exceed a limit of its file format. The alternatives to a deleted move
    /// of the main line can be nested one level deeper than before.
    pub fn try_delete(&mut self) -> Result<bool, LimitError> {
        let deleted_node = self.node;
        let is_on_main_line = self.is_on_main_line();
        self.edit_within_limits(|study| {
            if !study.back() {
                return false;
            }
            if is_on_main_line {
                study.session.set_end_node(study.node);
            }
            study.session.tree.remove_subtree(deleted_node);
            true
        })
    }

    /// Returns whether a move at the selected node extends the main line.
    fn is_at_open_end(&self) -> bool {
        self.node == self.session.end_node && self.session.problem_result.is_none() && self.session.outcome().is_none()
    }

    fn add_move(&mut self, mv: AnyMove) -> Result<(), AnyMoveError> {
        self.position.play(mv)?;
        self.node = if self.is_at_open_end() && self.session.play(mv).is_ok() {
            self.session.end_node
        } else {
            self.session.tree.add_child(self.node, mv)
        };
        Ok(())
    }

    /// Applies `edit` to a copy, which replaces this study if it is within the limits.
    ///
    /// A PDN file without move numbers can exceed the item limit before any edit. It may still be made smaller.
    fn edit_within_limits<T>(&mut self, edit: impl FnOnce(&mut Study) -> T) -> Result<T, LimitError> {
        let mut edited = self.clone();
        let result = edit(&mut edited);
        let size = RecordSize::measure(&edited.session);
        if let Err(error) = size.check_limits()
            && !size.fits_within(RecordSize::measure(&self.session))
        {
            return Err(error);
        }
        *self = Study { spare_item_count: size.count_spare_items(), ..edited };
        Ok(result)
    }
}

/// Updates `game` and `node` to the position at `target`. Does nothing if `target` is not in `tree`.
pub(super) fn seek_to_node(tree: &Tree, game: &mut AnyGame, node: &mut NodeId, target: NodeId) {
    // A parent's ID is less than its child's, so ascending from the greater ID finds the common ancestor.
    let (mut from, mut to) = (*node, target);
    let mut undo_count = 0;
    let mut moves = Vec::new();
    while from != to {
        let Some(parent) = tree.parent(from.max(to)) else { return };
        if from > to {
            undo_count += 1;
            from = parent;
        } else {
            moves.extend(tree.get_move(to));
            to = parent;
        }
    }
    for _ in 0..undo_count {
        game.undo_move();
    }
    for mv in moves.into_iter().rev() {
        let result = game.play(mv);
        debug_assert!(result.is_ok(), "tree move {mv} must be legal");
    }
    *node = target;
}
