//! The view of a game, shared by local play, online play and study. These screens differ in which sides are
//! controlled locally and in how they handle a move.
//!
//! ```text
//! title bar
//! board                    side panel
//! status
//! detail
//! buttons
//! ```

mod analysis;
pub mod analysis_panel;
mod animation;
mod board;
mod checkers;
mod footer;
mod four;
pub mod move_list;
pub mod players;
mod record;
pub mod regions;

use std::time::{Duration, Instant};

use analysis::AnalysisState;
use analysis_panel::AnalysisPanel;
pub use board::{BoardAction, BoardResponse};
use board::{BoardKeyResult, BoardOverlay, BoardView};
use checkers::CheckersView;
use crossterm::event::KeyCode;
pub use footer::{Footer, PANEL_KEY};
use four::FourView;
pub use four::MAX_SINGLE_DIGIT_WIDTH;
use move_list::{MoveList, MoveListOptions};
use ratatui_core::layout::Rect;
pub use record::PositionSource;
use regions::GameRegions;

use super::environment::Environment;
use super::scene::{Button, Scene};
use super::scroll::ScrollEvent;
use super::theme::Color;
use crate::game::{Game, Outcome, Side};
use crate::games::AnyGame;
use crate::session::{Conclusion, NodeId, Session};

const FRAME_INTERVAL: Duration = Duration::from_millis(20);

/// Minimum interval between a move and the display of the computer's reply, so that both are perceptible.
pub const COMPUTER_MOVE_DELAY: Duration = Duration::from_millis(550);

/// The sides that are controlled by local input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalSides {
    Neither,
    One(Side),
    Both,
}

impl LocalSides {
    pub fn contains(self, side: Side) -> bool {
        self == LocalSides::Both || self == LocalSides::One(side)
    }
}

pub struct GameView<R = Session> {
    record: R,
    local_sides: LocalSides,
    board_view: Box<dyn BoardView>,
    pub analysis: AnalysisState,
    move_list: MoveList,
    /// Incremented whenever the displayed position changes, to detect stale engine responses.
    revision: u64,
}

impl<R: PositionSource> GameView<R> {
    pub fn new(record: R, local_sides: LocalSides, env: &Environment) -> Self {
        let board_view: Box<dyn BoardView> = match record.position() {
            AnyGame::Four(game) => Box::new(FourView::new(game.clone())),
            AnyGame::Checkers(game) => Box::new(CheckersView::new(game.clone())),
        };
        let move_list = MoveList::new(record.session(), record.node());
        let analysis = AnalysisState::default();
        let mut view = GameView { record, local_sides, board_view, analysis, move_list, revision: 0 };
        view.sync_board(&Environment { should_animate: false, ..*env });
        if let LocalSides::One(side) = local_sides {
            view.set_bottom_side(side);
        }
        view
    }

    fn sync_board(&mut self, env: &Environment) {
        self.board_view.set_position(self.record.position(), self.get_active_side(), env);
    }

    pub fn record(&self) -> &R {
        &self.record
    }

    pub fn session(&self) -> &Session {
        self.record.session()
    }

    /// Returns the displayed position.
    pub fn game(&self) -> &AnyGame {
        self.record.position()
    }

    pub fn local_sides(&self) -> LocalSides {
        self.local_sides
    }

    pub fn set_local_sides(&mut self, local_sides: LocalSides) {
        self.local_sides = local_sides;
        self.board_view.handle_hover(None);
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Returns the side to move, if it is controlled locally.
    pub fn get_active_side(&self) -> Option<Side> {
        self.record.get_side_to_move().filter(|&side| self.local_sides.contains(side))
    }

    /// Returns whether no move can be played in the displayed position.
    pub fn is_over(&self) -> bool {
        self.record.get_side_to_move().is_none()
    }

    /// Orients the board with `side` at the bottom, if the board has an orientation.
    pub fn set_bottom_side(&mut self, side: Side) {
        self.board_view.set_bottom_side(side);
    }

    /// Applies `update` to the record and returns its result. Animates the change if it advances by one move.
    pub fn update_record<T>(&mut self, env: &Environment, update: impl FnOnce(&mut R) -> T) -> T {
        let get_state = |record: &R| (record.node(), record.position().ply_count(), record.get_side_to_move());
        let old_state = get_state(&self.record);
        let result = update(&mut self.record);
        self.move_list = MoveList::new(self.record.session(), self.record.node());
        if get_state(&self.record) != old_state {
            self.revision += 1;
            self.analysis.clear();
            let is_next_move = self.session().tree().parent(self.record.node()) == Some(old_state.0);
            self.sync_board(&Environment { should_animate: env.should_animate && is_next_move, ..*env });
        }
        result
    }

    /// Like [`GameView::update_record`], without animation.
    pub fn update_without_animation(&mut self, env: &Environment, update: impl FnOnce(&mut R)) {
        self.update_record(&Environment { should_animate: false, ..*env }, update);
    }

    /// Returns whether a move is partially entered or previewed.
    pub fn is_entering_move(&self) -> bool {
        self.board_view.describe_pending_move(Default::default()).is_some() && !self.is_over()
    }

    pub fn handle_key(&mut self, key: KeyCode, env: &Environment) -> BoardResponse {
        if let Some(action) = self.board_view.map_view_key(key) {
            return self.handle_action(action, env);
        }
        if self.is_over() {
            return BoardResponse::Ignored;
        }
        match self.board_view.handle_key(key, env) {
            BoardKeyResult::Action(action) => self.handle_action(action, env),
            BoardKeyResult::Response(response) => response,
        }
    }

    pub fn handle_action(&mut self, action: BoardAction, env: &Environment) -> BoardResponse {
        match action {
            BoardAction::Play(_) | BoardAction::Select(_) if self.get_active_side().is_none() => self.reject_move(),
            BoardAction::Play(mv) => BoardResponse::Play(mv),
            _ => self.board_view.handle_action(action, env),
        }
    }

    fn reject_move(&self) -> BoardResponse {
        match self.local_sides {
            _ if self.is_over() => BoardResponse::Consumed,
            LocalSides::Neither => BoardResponse::Rejected("You cannot move now.".to_owned()),
            _ => BoardResponse::Rejected("It is not your turn.".to_owned()),
        }
    }

    /// Previews `action`, the action of the board target under the mouse, if it is a move.
    pub fn handle_hover(&mut self, action: Option<BoardAction>) {
        if !self.is_over() {
            self.board_view.handle_hover(if let Some(BoardAction::Play(mv)) = action { Some(mv) } else { None });
        }
    }

    /// Scrolls the board or the move list, depending on the position of `event`.
    pub fn handle_scroll(&mut self, event: ScrollEvent, env: &Environment) {
        let regions = GameRegions::from_env(env);
        if regions.is_board_visible() && event.position.x < regions.board.right() {
            self.board_view.handle_action(BoardAction::Scroll(event.delta_x, event.delta_y), env);
        } else {
            self.move_list.scroll_back(event.delta_y.into());
        }
    }

    pub fn move_list(&self) -> &MoveList {
        &self.move_list
    }

    /// Draws the move list of a game in progress, without a highlighted move or verdicts.
    pub fn draw_moves(&self, scene: &mut Scene<NodeId>, area: Rect, env: &Environment) {
        let options = MoveListOptions {
            session: self.session(),
            highlighted_node: None,
            get_verdict: &|_| None,
            notation: env.settings.notation,
        };
        self.move_list.draw(scene, area, "Moves", &options);
    }

    pub fn create_analysis_panel(&self, env: &Environment) -> AnalysisPanel<'_> {
        AnalysisPanel { analysis: &self.analysis, game: self.game(), notation: env.settings.notation }
    }

    pub fn handle_resize(&mut self, env: &Environment) {
        self.board_view.handle_resize(env);
    }

    /// Removes the animation if it has finished.
    pub fn handle_tick(&mut self, env: &Environment) {
        self.board_view.handle_tick(env.now);
    }

    pub fn get_next_tick(&self, env: &Environment) -> Option<Instant> {
        self.board_view.is_animating().then(|| env.now + FRAME_INTERVAL)
    }

    pub fn draw_board(&self, scene: &mut Scene<BoardAction>, env: &Environment) {
        let overlay = BoardOverlay {
            active_side: self.get_active_side(),
            hint: self.analysis.get_hint().map(|hint| hint.mv),
            scored_moves: self.analysis.is_visible.then(|| self.analysis.scored_moves()),
        };
        if GameRegions::from_env(env).is_board_visible() {
            self.board_view.draw(scene, &overlay, env);
        }
    }

    /// Returns the board's buttons, and the index of the one that Enter activates.
    pub fn create_buttons<A>(
        &self,
        map_action: impl Fn(BoardAction) -> A,
        env: &Environment,
    ) -> (Vec<Button<A>>, Option<usize>) {
        let buttons = self.board_view.create_buttons(self.local_sides != LocalSides::Neither, env.settings.notation);
        let previewed = self.board_view.get_previewed_move().map(BoardAction::Play);
        let focus_index = buttons.iter().position(|button| Some(button.action) == previewed);
        (buttons.into_iter().map(|button| button.map(&map_action)).collect(), focus_index)
    }

    /// Formats the side to move, or the outcome if the game has ended.
    pub fn format_status(&self) -> String {
        let session = self.session();
        if let Some(outcome) = session.outcome() {
            let agreement = session.explanation().filter(|_| session.conclusion() == Some(Conclusion::Agreed));
            return agreement.unwrap_or_else(|| self.format_outcome(outcome));
        }
        let suffix = match self.get_active_side() {
            None if session.opponent.is_some() => ": the computer is thinking…",
            Some(_) if self.local_sides != LocalSides::Both => ": your turn",
            _ => "",
        };
        format!("Player {} to move{suffix}", self.game().side_name(self.game().turn()))
    }

    fn format_outcome(&self, outcome: Outcome) -> String {
        match (outcome, self.local_sides) {
            (Outcome::Win(winner), LocalSides::One(local_side)) => {
                if winner == local_side { "You won!" } else { "You lost." }.to_owned()
            }
            (Outcome::Win(winner), _) => format!("{} won!", self.session().format_player_name(winner)),
            (Outcome::Draw, _) => self.game().format_outcome(outcome),
        }
    }

    /// Returns the reason for the outcome, unless it is identical to the status.
    pub fn explain_outcome(&self) -> Option<String> {
        self.session().explanation().filter(|explanation| *explanation != self.format_status())
    }

    /// Formats the pending move, or the hint if there is none.
    pub fn format_priority_detail(&self, env: &Environment) -> Option<String> {
        let notation = env.settings.notation;
        let pending_move = self.board_view.describe_pending_move(notation).filter(|_| !self.is_over());
        pending_move.or_else(|| self.analysis.format_hint(notation))
    }

    /// Returns the detail row of a game in progress. `message` is screen-specific text.
    pub fn format_detail(&self, message: Option<String>, env: &Environment) -> (Color, String) {
        if self.is_over() {
            let summary = message.or_else(|| self.explain_outcome()).map_or_default(|summary| summary + " ");
            (Color::Plain, summary + "Press v to study it.")
        } else if let Some(text) = self.format_priority_detail(env).or(message) {
            (Color::Plain, text)
        } else if self.get_active_side().is_some() {
            self.board_view.format_help(env)
        } else {
            (Color::Faint, String::new())
        }
    }
}
