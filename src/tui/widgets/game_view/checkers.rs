//! Move entry and rendering for checkers.

use std::time::Instant;

use crossterm::event::KeyCode;

use super::animation::SlideAnimation;
use super::board::{BoardAction, BoardKeyResult, BoardOverlay, BoardResponse, BoardView};
use super::regions::GameRegions;
use crate::checkers::{self, MOVE_SEPARATORS, Move, Piece, Square, SquareSet};
use crate::game::{Game, Side};
use crate::games::{AnyGame, AnyMove};
use crate::text::format_sentence;
use crate::tui::settings::SquareNotation;
use crate::tui::widgets::boards::checkers::{CheckersLayout, create_piece_tile, create_square_tile};
use crate::tui::widgets::environment::Environment;
use crate::tui::widgets::formatting::format_square;
use crate::tui::widgets::scene::{Button, Scene};
use crate::tui::widgets::theme::Color;
use crate::tui::widgets::tile::Tile;

/// Exceeds the length of the longest capture in numeric notation.
const MAX_INPUT_LENGTH: usize = 40;

pub struct CheckersView {
    game: checkers::Game,
    bottom_side: Side,
    /// The `(row, column)` that Enter selects.
    cursor: (u8, u8),
    /// The selected piece's square, followed by the destination of each hop entered so far.
    route: Vec<Square>,
    /// A partially typed move in numeric notation.
    input: String,
    /// The column letter of a partially typed square label.
    pending_letter: Option<char>,
    animation: Option<SlideAnimation>,
}

impl CheckersView {
    pub fn new(game: checkers::Game) -> CheckersView {
        CheckersView {
            game,
            bottom_side: Side::Second,
            cursor: (2, 5),
            route: Vec::new(),
            input: String::new(),
            pending_letter: None,
            animation: None,
        }
    }

    fn count_hops(&self) -> usize {
        self.route.len().saturating_sub(1)
    }

    fn move_cursor_to(&mut self, square: Square) {
        self.cursor = (square.row(), square.column());
    }

    /// Iterates over the legal moves whose routes start with `self.route`.
    fn iter_continuations(&self) -> impl Iterator<Item = Move> {
        let starts_with_route = |mv: &Move| mv.iter_route().take(self.route.len()).eq(self.route.iter().copied());
        self.game.position().generate_legal_moves().into_iter().filter(starts_with_route)
    }

    /// Returns the squares of the movable pieces or, if a piece is selected, its possible next squares.
    fn find_selectable_squares(&self) -> Vec<Square> {
        let mut squares: Vec<_> =
            self.iter_continuations().filter_map(|mv| mv.iter_route().nth(self.route.len())).collect();
        squares.sort();
        squares.dedup();
        squares
    }

    fn select_square(&mut self, square: Square, notation: SquareNotation) -> BoardResponse {
        self.animation = None;
        self.move_cursor_to(square);
        if self.find_selectable_squares().contains(&square) {
            self.route.push(square);
            let complete_move = self.iter_continuations().find(|mv| mv.iter_route().count() == self.route.len());
            return complete_move.map_or(BoardResponse::Consumed, |mv| BoardResponse::Play(mv.into()));
        }
        if self.route.last() == Some(&square) {
            self.route.clear();
            return BoardResponse::Consumed;
        }
        if self.count_hops() > 0 {
            return BoardResponse::Rejected("The same piece must jump again. Esc undoes its jumps.".to_owned());
        }
        let position = self.game.position();
        let turn = self.game.turn();
        let is_own = position.pieces(turn).contains(square);
        if is_own && position.generate_legal_moves().iter().any(|mv| mv.from() == square) {
            self.route = vec![square];
            return BoardResponse::Consumed;
        }
        let message = match self.describe_forced_capture(notation) {
            Some(reminder) => reminder,
            None if is_own => format!("The piece on {} cannot move.", format_square(square, notation)),
            None if self.route.is_empty() => format!("Choose a {} piece.", self.game.side_name(turn)),
            None => format!("That piece cannot go to {}.", format_square(square, notation)),
        };
        if is_own {
            self.route.clear();
        }
        BoardResponse::Rejected(message)
    }

    /// Returns a message that lists the pieces that can capture, if there are any.
    fn describe_forced_capture(&self, notation: SquareNotation) -> Option<String> {
        let legal_moves = self.game.position().generate_legal_moves();
        let pieces = legal_moves.iter().filter(|mv| mv.is_capture()).map(|mv| mv.from()).collect::<Vec<_>>();
        (!pieces.is_empty()).then(|| format!("A capture is due: jump with {}.", format_alternatives(pieces, notation)))
    }

    fn can_append_input(&self, key: char) -> bool {
        let is_separator = !self.input.is_empty() && (MOVE_SEPARATORS.contains(&key) || key == ' ');
        self.input.len() < MAX_INPUT_LENGTH && (key.is_ascii_digit() || is_separator)
    }

    /// Parses and clears `self.input`, which is either one square or a complete move.
    fn submit_input(&mut self) -> BoardKeyResult {
        let input = std::mem::take(&mut self.input);
        match (Square::parse(&input), self.game.parse_move(&input)) {
            (Some(square), _) => BoardKeyResult::Action(BoardAction::Select(square)),
            (None, Ok(mv)) => BoardKeyResult::from_move(mv),
            (None, Err(error)) => BoardKeyResult::from_rejection(format_sentence(error)),
        }
    }

    /// Moves the cursor by a delta in screen orientation.
    fn step_cursor(&mut self, row_delta: i8, column_delta: i8) {
        let sign = if self.bottom_side == Side::First { -1 } else { 1 };
        let step_index = |index: u8, delta: i8| index.saturating_add_signed(delta * sign).min(7);
        self.cursor = (step_index(self.cursor.0, row_delta), step_index(self.cursor.1, column_delta));
    }

    /// Moves the cursor to the next selectable square, or to the previous one if `is_reverse`.
    fn cycle_cursor(&mut self, is_reverse: bool) {
        let mut squares = self.find_selectable_squares();
        if is_reverse != (self.bottom_side == Side::First) {
            squares.reverse();
        }
        let cursor_index = squares.iter().position(|square| (square.row(), square.column()) == self.cursor);
        if let Some(&next) = squares.get(cursor_index.map_or(0, |index| (index + 1) % squares.len())) {
            self.move_cursor_to(next);
        }
    }

    /// Returns the piece on `square`, after applying the animation or the hops entered so far.
    fn get_displayed_piece(&self, square: Square, now: Instant) -> Option<Piece> {
        if let Some(animation) = &self.animation {
            return animation.get_stationary_piece(square, now);
        }
        let position = self.game.position();
        let Some(mv) = self.iter_continuations().next().filter(|_| self.count_hops() > 0) else {
            return position.get_piece(square);
        };
        if self.route.last() == Some(&square) {
            return position.get_piece(mv.from());
        }
        let is_vacated =
            square == mv.from() || mv.iter_hops().take(self.count_hops()).any(|hop| hop.captured == Some(square));
        position.get_piece(square).filter(|_| !is_vacated)
    }
}

impl BoardView for CheckersView {
    fn set_position(&mut self, game: &AnyGame, active_side: Option<Side>, env: &Environment) {
        let AnyGame::Checkers(game) = game else { return };
        self.animation = if env.should_animate { SlideAnimation::new(game, self.count_hops(), env.now) } else { None };
        self.game.clone_from(game);
        self.route.clear();
        let (row, column) = self.cursor;
        let get_distance = |square: &Square| square.row().abs_diff(row) + square.column().abs_diff(column);
        if active_side.is_some()
            && let Some(nearest_piece) = self.find_selectable_squares().into_iter().min_by_key(get_distance)
        {
            self.move_cursor_to(nearest_piece);
        }
    }

    fn handle_key(&mut self, key: KeyCode, _: &Environment) -> BoardKeyResult {
        let create_selection = |square: Option<Square>| match square {
            Some(square) => BoardKeyResult::Action(BoardAction::Select(square)),
            None => BoardKeyResult::from_rejection("Invalid square; expected a dark square.".to_owned()),
        };
        match (key, self.pending_letter.take()) {
            (KeyCode::Char(digit @ '1'..='8'), Some(letter)) => {
                return create_selection(Square::parse(&format!("{letter}{digit}")));
            }
            (KeyCode::Char(character), _) if self.can_append_input(character) => self.input.push(character),
            (KeyCode::Backspace, _) if self.input.pop().is_some() => {}
            (KeyCode::Enter, _) if !self.input.is_empty() => return self.submit_input(),
            (KeyCode::Enter | KeyCode::Char(' '), _) => {
                return create_selection(Square::from_coordinates(self.cursor.0, self.cursor.1));
            }
            (KeyCode::Esc, letter) if letter.is_some() || !self.route.is_empty() || !self.input.is_empty() => {
                self.route.clear();
                self.input.clear();
            }
            (KeyCode::Tab | KeyCode::BackTab, _) => self.cycle_cursor(key == KeyCode::BackTab),
            (KeyCode::Left, _) => self.step_cursor(0, -1),
            (KeyCode::Right | KeyCode::Char('l'), _) => self.step_cursor(0, 1),
            (KeyCode::Up | KeyCode::Char('k'), _) => self.step_cursor(-1, 0),
            (KeyCode::Down | KeyCode::Char('j'), _) => self.step_cursor(1, 0),
            (KeyCode::Char(letter @ ('a'..='h' | 'A'..='H')), _) => {
                // `h` is both the Left key and a column letter; the two interpretations do not conflict.
                self.step_cursor(0, -i8::from(letter == 'h'));
                self.pending_letter = Some(letter);
            }
            _ => return BoardKeyResult::IGNORED,
        }
        BoardKeyResult::CONSUMED
    }

    fn handle_action(&mut self, action: BoardAction, env: &Environment) -> BoardResponse {
        match action {
            BoardAction::Select(square) => self.select_square(square, env.settings.notation),
            BoardAction::TurnBoard => {
                self.bottom_side = !self.bottom_side;
                BoardResponse::Consumed
            }
            BoardAction::ToggleNotation => BoardResponse::ToggleNotation,
            BoardAction::Play(_) | BoardAction::Scroll(..) => BoardResponse::Ignored,
        }
    }

    fn describe_pending_move(&self, notation: SquareNotation) -> Option<String> {
        if !self.input.is_empty() {
            return Some(format!("Move {}_  Enter plays it, Esc cancels.", self.input));
        }
        let from = format_square(*self.route.last()?, notation);
        let to = format_alternatives(self.find_selectable_squares(), notation);
        Some(if self.count_hops() > 0 {
            format!("Jump on from {from} to {to}.")
        } else {
            format!("{from} can go to {to}.")
        })
    }

    fn format_help(&self, env: &Environment) -> (Color, String) {
        let help = match env.settings.notation {
            _ if !env.is_narrow() => "Click a piece, type its square, or use arrows, Tab and Enter.",
            SquareNotation::Numbers => "Type a move as 9-13, or Tab and Enter.",
            SquareNotation::Labels => "Type a move as b6a5, or Tab and Enter.",
        };
        (Color::Faint, self.describe_forced_capture(env.settings.notation).unwrap_or_else(|| help.to_owned()))
    }

    fn create_buttons(&self, _: bool, notation: SquareNotation) -> Vec<Button<BoardAction>> {
        let label = if notation == SquareNotation::Numbers { "A-H" } else { "1-32" };
        vec![Button::new('r', "Turn", BoardAction::TurnBoard), Button::new('#', label, BoardAction::ToggleNotation)]
    }

    fn set_bottom_side(&mut self, side: Side) {
        self.bottom_side = side;
    }

    fn handle_tick(&mut self, now: Instant) {
        self.animation.take_if(|animation| animation.is_finished(now));
    }

    fn is_animating(&self) -> bool {
        self.animation.is_some()
    }

    fn draw(&self, scene: &mut Scene<BoardAction>, overlay: &BoardOverlay, env: &Environment) {
        let layout = CheckersLayout::fit_to_area(GameRegions::from_env(env).board, self.bottom_side);
        let is_static = self.animation.is_none();
        let squares =
            if overlay.active_side.is_some() && is_static { self.find_selectable_squares() } else { Vec::new() };
        let is_capture_forced = self.describe_forced_capture(env.settings.notation).is_some();
        let hint_route: Vec<_> = match overlay.hint {
            Some(AnyMove::Checkers(mv)) => mv.iter_route().collect(),
            _ => Vec::new(),
        };
        let get_dark_tile = |square: Square| {
            let piece = self.get_displayed_piece(square, env.now);
            let tile = piece.map_or(Tile::EMPTY, create_piece_tile);
            if squares.contains(&square) && !self.route.is_empty() {
                Tile { letter: Some(('●', Color::White)), ..tile.with_background(Color::Target) }
            } else if self.route.last() == Some(&square) {
                Tile { marks: Some(['{', '}']), ..tile.with_background(Color::Selected) }
            } else if hint_route.contains(&square) {
                Tile { marks: Some(['+', '+']), ..tile.with_background(Color::Preview) }
            } else if squares.contains(&square) && is_capture_forced {
                Tile { marks: Some(['!', '!']), ..tile.with_background(Color::Target) }
            } else {
                create_square_tile(piece, self.game.last_move().filter(|_| is_static), square)
            }
        };
        layout.draw(scene, overlay.active_side.map(|_| self.cursor), env.settings.notation, get_dark_tile);
        layout.draw_trays(scene, self.game.get_position(0), self.game.position());
        for square in SquareSet::ALL {
            scene.add_target(layout.get_square_area(square), BoardAction::Select(square));
        }
        if let Some(animation) = &self.animation {
            animation.draw(scene, &layout, env.now);
        }
    }
}

/// Formats `squares` as a sorted list such as `13 or 14`.
fn format_alternatives(mut squares: Vec<Square>, notation: SquareNotation) -> String {
    squares.sort();
    squares.dedup();
    squares.into_iter().map(|square| format_square(square, notation)).collect::<Vec<_>>().join(" or ")
}
