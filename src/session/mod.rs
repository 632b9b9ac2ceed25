//! The record of a game of any kind: tags, move tree, annotations, draw offers and conclusion. The rules of each game
//! are delegated to [`AnyGame`].
//!
//! ```
//! use super_connect_four::game::{Outcome, Side};
//! use super_connect_four::games::GameKind;
//! use super_connect_four::session::{Conclusion, Session, Tags};
//!
//! let mut session = Session::new("5".parse::<GameKind>()?.start());
//! session.tags.set(Tags::player(Side::Second), "Zoë");
//! session.play_text("2")?;
//! session.conclude(Conclusion::Resigned(Side::Second))?;
//! assert_eq!(session.outcome(), Some(Outcome::Win(Side::First)));
//! assert_eq!(session.explanation().as_deref(), Some("Zoë resigned."));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod conclusion;
mod limits;
mod movetext;
mod notes;
mod study;
mod tags;
mod tree;

pub use builder::NestingError;
pub(crate) use builder::SessionBuilder;
pub use conclusion::{Conclusion, explain_outcome};
pub use limits::LimitError;
pub(crate) use limits::{MAX_ITEM_COUNT, RecordSize};
pub use movetext::MovetextToken;
pub use notes::{Comment, Notes};
pub use study::{EditError, Study};
pub use tags::{TagNameError, Tags};
pub use tree::{NodeId, Tree};

use crate::engine::Level;
use crate::game::{Game, Outcome, Side};
use crate::games::{AnyGame, AnyMove, AnyMoveError};

/// The configuration of the computer player in a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ComputerOpponent {
    /// The side that the computer plays.
    pub side: Side,
    /// The playing strength.
    pub level: Level,
}

/// Formats the player name of the computer at `level`, such as `Computer (hard)`.
pub fn format_computer_name(level: Level) -> String {
    format!("Computer ({level})")
}

/// The result of [`Session::request_draw`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrawRequestResult {
    /// The draw was claimed under the rules, which ended the game.
    Claimed,
    /// The opponent's pending offer was accepted, which ended the game.
    Agreed,
    /// An offer is now pending.
    Offered,
}

/// The error for an action that a [`Session`] rejects. The session is unchanged.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SessionError {
    /// The game has ended.
    #[error("the game is over")]
    GameOver,
    /// The move is malformed or illegal.
    #[error(transparent)]
    IllegalMove(#[from] AnyMoveError),
}

/// A game with its metadata, variations, annotations and conclusion.
///
/// The current position is always the end of the main line. Use a [`Study`] to navigate to other positions.
#[derive(Clone, Debug)]
pub struct Session {
    game: AnyGame,
    tree: Tree,
    /// The last node of the main line. It and each of its ancestors is a first child.
    end_node: NodeId,
    /// The undone moves. The last element is redone first.
    redo_stack: Vec<AnyMove>,
    conclusion: Option<Conclusion>,
    /// Whether `conclusion` was read from a saved game.
    is_conclusion_loaded: bool,
    draw_offer: Option<Side>,
    /// The published result of a problem: the outcome of optimal play from its initial position.
    pub problem_result: Option<Outcome>,
    /// The computer player, or `None` if both players are human.
    pub opponent: Option<ComputerOpponent>,
    /// The metadata, such as the players, the event and the date.
    pub tags: Tags,
}

impl Session {
    /// Creates a session for two human players, with the history of `game` as its main line.
    pub fn new(game: AnyGame) -> Session {
        let mut tree = Tree::default();
        let end_node = game.iter_moves().fold(NodeId::ROOT, |node, mv| tree.add_child(node, mv));
        Session::from_parts(game, tree, end_node)
    }

    fn from_parts(game: AnyGame, tree: Tree, end_node: NodeId) -> Session {
        Session {
            game,
            tree,
            end_node,
            redo_stack: Vec::new(),
            conclusion: None,
            is_conclusion_loaded: false,
            draw_offer: None,
            problem_result: None,
            opponent: None,
            tags: Tags::default(),
        }
    }

    /// Returns the game at the end of the main line.
    pub fn game(&self) -> &AnyGame {
        &self.game
    }

    /// Returns the move tree, including variations and annotations.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// Returns the last node of the main line.
    pub fn end_node(&self) -> NodeId {
        self.end_node
    }

    /// Iterates over the move tree in serialization order.
    pub fn iter_movetext(&self) -> impl Iterator<Item = MovetextToken<'_>> {
        movetext::iter_movetext(&self.tree, self.end_node)
    }

    /// Iterates as [`Session::iter_movetext`] does, pairing each token with the move number that PDN writes before it.
    ///
    /// The second side's move has no number if it directly follows the first side's move.
    pub(crate) fn iter_numbered_movetext(&self) -> impl Iterator<Item = (Option<(usize, Side)>, MovetextToken<'_>)> {
        let mut follows_uncommented_move = false;
        self.iter_movetext().map(move |token| {
            let move_number = match token {
                MovetextToken::Move { ply, notes, .. } => Some(self.game.compute_move_number(ply))
                    .filter(|&(_, side)| side == Side::First || !follows_uncommented_move || !notes.before.is_empty()),
                MovetextToken::OpenVariation | MovetextToken::CloseVariation => None,
            };
            follows_uncommented_move = matches!(token, MovetextToken::Move { notes, .. } if notes.after.is_empty());
            (move_number, token)
        })
    }

    /// Returns a mutable reference to the game-level comment.
    pub fn comment_mut(&mut self) -> &mut Comment {
        &mut self.tree.notes_mut(NodeId::ROOT).after
    }

    /// Returns the player name of `side` from the tags, or a default such as `Player X`.
    pub fn format_player_name(&self, side: Side) -> String {
        match self.tags.find_player_name(side) {
            Some(name) => name.to_owned(),
            None => format!("Player {}", self.game.side_name(side)),
        }
    }

    /// Returns the conclusion, or `None` if the game is in progress or was ended by a move.
    pub fn conclusion(&self) -> Option<Conclusion> {
        self.conclusion
    }

    /// Returns the outcome, or `None` if the game is in progress.
    pub fn outcome(&self) -> Option<Outcome> {
        self.conclusion.map(Conclusion::outcome).or_else(|| self.game.outcome())
    }

    /// Returns the reason for the outcome as a sentence, or `None` if there is no outcome, no known reason, or a normal
    /// win.
    pub fn explanation(&self) -> Option<String> {
        match self.conclusion {
            Some(conclusion) => conclusion.format_explanation(|side| self.format_player_name(side)),
            None => explain_outcome(&self.game),
        }
    }

    /// Returns the side to move, or `None` if the game is over.
    pub fn to_move(&self) -> Option<Side> {
        self.outcome().is_none().then(|| self.game.turn())
    }

    /// Returns the computer's level, or `None` if a human plays `side`.
    pub fn get_computer_level(&self, side: Side) -> Option<Level> {
        self.opponent.filter(|opponent| opponent.side == side).map(|opponent| opponent.level)
    }

    /// Plays `mv`, which declines a pending draw offer from the opponent.
    ///
    /// # Errors
    /// Returns [`SessionError`] if the game is over or `mv` is illegal.
    pub fn play(&mut self, mv: AnyMove) -> Result<(), SessionError> {
        let mover = self.to_move().ok_or(SessionError::GameOver)?;
        self.extend_main_line(mv)?;
        self.redo_stack.clear();
        self.draw_offer.take_if(|offering_side| *offering_side != mover);
        Ok(())
    }

    /// Parses `text` as a move, [plays](Session::play) it and returns it.
    ///
    /// # Errors
    /// Returns [`SessionError`] if the game is over or `text` is not a legal move.
    pub fn play_text(&mut self, text: &str) -> Result<AnyMove, SessionError> {
        let mv = self.game.parse_move(text)?;
        self.play(mv).map(|()| mv)
    }

    /// Undoes the last human move and the computer's reply to it, if any. Returns `false` if there is no such move.
    ///
    /// A move that was loaded from a saved game, or has annotations or variations, is retained as a variation. A loaded
    /// conclusion becomes a comment on the last undone move.
    pub fn undo(&mut self) -> bool {
        let undo_count = if self.get_computer_level(!self.game.turn()).is_some() { 2 } else { 1 };
        if self.game.ply_count() < undo_count {
            return false;
        }
        if self.is_conclusion_loaded {
            self.copy_conclusion_to_comment();
        }
        if self.outcome().is_some() {
            self.set_conclusion(None);
        }
        for _ in 0..undo_count {
            let undone_node = self.end_node;
            self.redo_stack.extend(self.game.undo_move());
            self.end_node = self.tree.parent(undone_node).unwrap_or(NodeId::ROOT);
            self.tree.remove_if_unannotated_leaf(undone_node);
        }
        self.draw_offer = None;
        true
    }

    /// Replays the moves of the last [`Session::undo`]. Returns `false` if there are none.
    pub fn redo(&mut self) -> bool {
        let initial_ply_count = self.game.ply_count();
        while self.conclusion.is_none()
            && (self.game.ply_count() == initial_ply_count || self.get_computer_level(self.game.turn()).is_some())
            && let Some(mv) = self.redo_stack.pop()
            && self.extend_main_line(mv).is_ok()
        {
            self.draw_offer = None;
        }
        self.game.ply_count() > initial_ply_count
    }

    /// Ends the game with `conclusion`.
    ///
    /// # Errors
    /// Returns [`SessionError::GameOver`] if the game has already ended.
    pub fn conclude(&mut self, conclusion: Conclusion) -> Result<(), SessionError> {
        self.to_move().ok_or(SessionError::GameOver)?;
        self.set_conclusion(Some(conclusion));
        Ok(())
    }

    /// Sets the `conclusion` that was loaded from a saved game. It overrides an unclaimed draw by rule.
    pub(crate) fn set_loaded_conclusion(&mut self, conclusion: Conclusion) {
        self.conclusion = Some(conclusion);
        self.is_conclusion_loaded = true;
    }

    /// Accepts the opponent's pending draw offer, or else claims a draw if the rules allow, or else offers one for
    /// `side`.
    ///
    /// # Errors
    /// Returns [`SessionError::GameOver`] if the game has already ended.
    pub fn request_draw(&mut self, side: Side) -> Result<DrawRequestResult, SessionError> {
        self.to_move().ok_or(SessionError::GameOver)?;
        if self.draw_offer == Some(!side) {
            self.set_conclusion(Some(Conclusion::Agreed));
            Ok(DrawRequestResult::Agreed)
        } else if self.game.can_claim_draw() {
            self.set_conclusion(Some(Conclusion::Repetition));
            Ok(DrawRequestResult::Claimed)
        } else {
            self.draw_offer = Some(side);
            Ok(DrawRequestResult::Offered)
        }
    }

    /// Records a draw offer that `side` made remotely. Unlike [`Session::request_draw`], it never ends the game.
    ///
    /// # Errors
    /// Returns [`SessionError::GameOver`] if the game has already ended.
    pub fn record_draw_offer(&mut self, side: Side) -> Result<(), SessionError> {
        self.to_move().ok_or(SessionError::GameOver)?;
        self.draw_offer = Some(side);
        Ok(())
    }

    /// Returns the side whose draw offer is pending.
    pub fn draw_offer(&self) -> Option<Side> {
        self.draw_offer
    }

    /// Clears the pending draw offer, if any, and ends the game as a draw by agreement if there was one.
    pub fn accept_draw_offer(&mut self) {
        if self.draw_offer.take().is_some() && self.outcome().is_none() {
            self.set_conclusion(Some(Conclusion::Agreed));
        }
    }

    /// Clears the pending draw offer, if any.
    pub fn decline_draw_offer(&mut self) {
        self.draw_offer = None;
    }

    fn extend_main_line(&mut self, mv: AnyMove) -> Result<(), AnyMoveError> {
        self.game.play(mv)?;
        self.end_node = self.tree.find_or_add_child(self.end_node, mv);
        self.tree.promote_to_first_child(self.end_node);
        if self.game.outcome().is_some() {
            self.set_conclusion(None);
        }
        Ok(())
    }

    /// Moves the end of the main line to `node`, and clears the redo stack and the conclusion.
    fn set_end_node(&mut self, node: NodeId) {
        study::seek_to_node(&self.tree, &mut self.game, &mut self.end_node, node);
        self.redo_stack.clear();
        self.set_conclusion(None);
    }

    /// Adds the conclusion, if there is one, to the comment on the last move of the main line.
    fn copy_conclusion_to_comment(&mut self) {
        if let Some(conclusion) = self.conclusion {
            let result = self.explanation().unwrap_or_else(|| self.game.format_outcome(conclusion.outcome()));
            self.tree.notes_mut(self.end_node).after.add_paragraph(&result);
        }
    }

    /// Sets `conclusion`, and clears the pending draw offer and the result tags, which are now stale.
    fn set_conclusion(&mut self, conclusion: Option<Conclusion>) {
        self.conclusion = conclusion;
        self.is_conclusion_loaded = false;
        self.draw_offer = None;
        self.tags.remove(Tags::RESULT);
        self.tags.remove(Tags::TERMINATION);
    }
}
