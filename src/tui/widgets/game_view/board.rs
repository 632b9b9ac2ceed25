//! The interface between the game view and each game's board.

use std::time::Instant;

use crossterm::event::KeyCode;

use crate::checkers::Square;
use crate::engine::ScoredMove;
use crate::game::Side;
use crate::games::{AnyGame, AnyMove};
use crate::tui::settings::SquareNotation;
use crate::tui::widgets::environment::Environment;
use crate::tui::widgets::scene::{Button, Scene};
use crate::tui::widgets::theme::Color;

/// The action of a key or a click on a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoardAction {
    Play(AnyMove),
    /// Selects a piece, or the next square of its route.
    Select(Square),
    /// Scrolls a large board right and up, in units of half a viewport.
    Scroll(i8, i8),
    TurnBoard,
    ToggleNotation,
}

/// The result of a key or a click on the board, for the screen to process.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BoardResponse {
    Ignored,
    Consumed,
    Play(AnyMove),
    /// The input is invalid; contains the message to display.
    Rejected(String),
    ToggleNotation,
}

/// The result of a key: an action that the game view must validate, or a final response.
pub enum BoardKeyResult {
    Action(BoardAction),
    Response(BoardResponse),
}

impl BoardKeyResult {
    pub const IGNORED: BoardKeyResult = BoardKeyResult::Response(BoardResponse::Ignored);
    pub const CONSUMED: BoardKeyResult = BoardKeyResult::Response(BoardResponse::Consumed);

    pub fn from_move(mv: impl Into<AnyMove>) -> BoardKeyResult {
        BoardKeyResult::Action(BoardAction::Play(mv.into()))
    }

    pub fn from_rejection(message: String) -> BoardKeyResult {
        BoardKeyResult::Response(BoardResponse::Rejected(message))
    }
}

/// Indicators drawn on top of the position.
pub struct BoardOverlay<'a> {
    /// The side to move, if it is controlled locally.
    pub active_side: Option<Side>,
    pub hint: Option<AnyMove>,
    /// `None` while the analysis is hidden.
    pub scored_moves: Option<&'a [ScoredMove]>,
}

/// One game's board, with the controls for entering a move on it.
pub trait BoardView: Send {
    /// Displays `game`, another position of the same game, and discards any partially entered move.
    /// Animates the last move if `env.should_animate` is set.
    fn set_position(&mut self, game: &AnyGame, active_side: Option<Side>, env: &Environment);

    /// Returns the action of `key` if it affects only the view. Such keys also work after the game has ended.
    fn map_view_key(&self, _: KeyCode) -> Option<BoardAction> {
        None
    }

    /// Handles `key` as move input.
    fn handle_key(&mut self, key: KeyCode, env: &Environment) -> BoardKeyResult;

    fn handle_action(&mut self, action: BoardAction, env: &Environment) -> BoardResponse;

    /// Previews the move of the target under the mouse, or clears the preview on `None`.
    fn handle_hover(&mut self, _: Option<AnyMove>) {}

    /// Returns the move whose resulting board is displayed instead of the position.
    fn get_previewed_move(&self) -> Option<AnyMove> {
        None
    }

    /// Describes the partially entered or previewed move, if any.
    fn describe_pending_move(&self, notation: SquareNotation) -> Option<String>;

    /// Returns the lowest-priority detail text for the side to move. Input instructions fit on one row.
    fn format_help(&self, env: &Environment) -> (Color, String);

    fn create_buttons(&self, is_playing: bool, notation: SquareNotation) -> Vec<Button<BoardAction>>;

    /// Orients the board with `side` at the bottom, if the board has an orientation.
    fn set_bottom_side(&mut self, _: Side) {}

    fn handle_resize(&mut self, _: &Environment) {}

    fn handle_tick(&mut self, now: Instant);

    fn is_animating(&self) -> bool;

    fn draw(&self, scene: &mut Scene<BoardAction>, overlay: &BoardOverlay, env: &Environment);
}
