//! Move entry, move previews and rendering for Connect Four.

use std::time::Instant;

use crossterm::event::KeyCode;
use ratatui_core::layout::Constraint::{Fill, Length};
use ratatui_core::layout::{Alignment, Layout, Rect};

use super::animation::FallAnimation;
use super::board::{BoardAction, BoardKeyResult, BoardOverlay, BoardResponse, BoardView};
use super::regions::GameRegions;
use crate::analysis::format_brief_value;
use crate::board::{self, Board, Cell, Move};
use crate::engine::ScoredMove;
use crate::game::{Game, Side};
use crate::games::{AnyGame, AnyMove};
use crate::text::format_sentence;
use crate::tui::settings::SquareNotation;
use crate::tui::widgets::boards::four::{self, FourLayout, HOLE_TILE};
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::environment::Environment;
use crate::tui::widgets::formatting::get_value_color;
use crate::tui::widgets::geometry::{center_rect, get_row};
use crate::tui::widgets::scene::{Button, Scene};
use crate::tui::widgets::theme::Color;
use crate::tui::widgets::tile::TileSize;

/// Maximum board width at which every column number is a single digit.
pub const MAX_SINGLE_DIGIT_WIDTH: u32 = 10;

const MAX_COLUMN_DIGIT_COUNT: usize = 10;

/// Total width of the 4 scroll buttons and the gap before them.
const SCROLL_BUTTONS_WIDTH: usize = 13;

pub struct FourView {
    game: board::Game,
    /// The bottom left cell of the viewport.
    corner: Cell,
    selected_column: u32,
    input: String,
    /// The selected flip or rot, and its resulting board.
    preview: Option<(Move, Board)>,
    animation: Option<FallAnimation>,
}

impl FourView {
    pub fn new(game: board::Game) -> FourView {
        let width = game.board().rules().width();
        let selected_column = if width <= MAX_SINGLE_DIGIT_WIDTH { width / 2 } else { 0 };
        FourView {
            game,
            corner: Cell::default(),
            selected_column,
            input: String::new(),
            preview: None,
            animation: None,
        }
    }

    fn board_width(&self) -> u32 {
        self.game.board().rules().width()
    }

    fn compute_layout(&self, env: &Environment) -> FourLayout {
        FourLayout::fit_to_area(self.game.board().rules(), self.corner, GameRegions::from_env(env).board, 1)
    }

    fn scroll_to_selection(&mut self, env: &Environment) {
        let viewport = self.compute_layout(env).viewport;
        self.scroll_to(viewport.scroll_to_cell(Cell { column: self.selected_column, ..viewport.corner() }).corner());
    }

    fn scroll_by(&mut self, delta_x: i8, delta_y: i8, env: &Environment) {
        let viewport = self.compute_layout(env).viewport;
        let shift_start = |range: std::ops::Range<u32>, half_count: i8| {
            range.start.saturating_add_signed(i32::from(half_count) * range.len().div_ceil(2) as i32)
        };
        let viewport = viewport.with_corner(Cell {
            column: shift_start(viewport.columns(), delta_x),
            row: shift_start(viewport.rows(), delta_y),
        });
        self.scroll_to(viewport.corner());
        self.selected_column = self.selected_column.clamp(viewport.columns().start, viewport.columns().end - 1);
    }

    fn scroll_to(&mut self, corner: Cell) {
        if corner != self.corner {
            self.corner = corner;
            // The animation's paths are relative to the previous corner.
            self.animation = None;
        }
    }

    fn select_move(&mut self, mv: Move) {
        self.preview = None;
        match mv {
            Move::Drop(column) => self.selected_column = column,
            _ => self.preview = self.game.board().with_move(mv, self.game.turn()).ok().map(|board| (mv, board)),
        }
    }

    fn append_digit(&mut self, digit: char) {
        if board::parse_number(&self.input) == Some(0) {
            self.input.clear();
        }
        if self.input.len() <= MAX_COLUMN_DIGIT_COUNT {
            self.input.push(digit);
        }
        self.preview = None;
    }

    /// Returns the move that the navigation key `key` selects, or `None` for any other key.
    fn get_next_selection(&self, key: KeyCode) -> Option<Move> {
        let last_column = self.board_width() - 1;
        Some(match (key, self.preview.as_ref().map(|&(mv, _)| mv)) {
            (KeyCode::Esc, None) if self.input.is_empty() => return None,
            (KeyCode::Left | KeyCode::Char('h'), None) => Move::Drop(self.selected_column.saturating_sub(1)),
            (KeyCode::Right | KeyCode::Char('l'), None) => Move::Drop((self.selected_column + 1).min(last_column)),
            (KeyCode::Home, _) => Move::Drop(0),
            (KeyCode::End, _) => Move::Drop(last_column),
            (KeyCode::Tab | KeyCode::Down | KeyCode::Char('j'), None)
            | (KeyCode::Left | KeyCode::Char('h'), _)
            | (KeyCode::BackTab, Some(Move::Rot)) => Move::Flip,
            (KeyCode::Tab, Some(Move::Flip))
            | (KeyCode::Right | KeyCode::Down | KeyCode::Char('l' | 'j'), _)
            | (KeyCode::BackTab, None) => Move::Rot,
            (KeyCode::Tab | KeyCode::BackTab | KeyCode::Up | KeyCode::Char('k') | KeyCode::Esc, _) => {
                Move::Drop(self.selected_column)
            }
            _ => return None,
        })
    }

    fn draw_position(&self, canvas: &mut Canvas, layout: &FourLayout, overlay: &BoardOverlay, now: Instant) {
        let game = &self.game;
        let columns = layout.viewport.columns();
        let active_side = overlay.active_side.filter(|_| columns.contains(&self.selected_column));
        layout.draw_frame(canvas, Color::Board, active_side.map(|_| self.selected_column));
        let landing = Cell { column: self.selected_column, row: game.board().column_height(self.selected_column) };
        let last_drop = game.find_last_drop_cell();
        let get_static_tile = |cell: Cell| match active_side {
            Some(side) if cell == landing => four::create_landing_tile(side).with_background(Color::BoardHighlight),
            Some(_) if cell.column == landing.column => {
                four::create_cell_tile(game, last_drop, cell).with_background(Color::BoardHighlight)
            }
            _ => four::create_cell_tile(game, last_drop, cell),
        };
        match &self.animation {
            Some(animation) => animation.draw(canvas, layout, now, get_static_tile),
            None => layout.draw_cells(canvas, Color::Board, get_static_tile),
        }
        if let Some(values) = overlay.scored_moves.filter(|_| layout.scale != TileSize::MIN) {
            draw_values(canvas, layout, values);
            return;
        }
        if let Some(AnyMove::Four(Move::Drop(column))) = overlay.hint
            && columns.contains(&column)
            && column != self.selected_column
        {
            canvas.draw_centered_text(get_marker_area(layout, column), canvas.create_span("▼", Color::Success));
        }
        if let Some(side) = active_side {
            let scale = TileSize::from_height(layout.top_area.height);
            let rect = Rect { height: scale.height, ..layout.get_column_area(self.selected_column) };
            canvas.draw_tile(center_rect(rect, scale.width, scale.height), four::create_checker_tile(side));
        }
    }
}

impl BoardView for FourView {
    fn set_position(&mut self, game: &AnyGame, _: Option<Side>, env: &Environment) {
        let AnyGame::Four(game) = game else { return };
        self.game.clone_from(game);
        let viewport = four::scroll_to_last_move(self.compute_layout(env).viewport, game);
        self.corner = viewport.corner();
        self.preview = None;
        if !viewport.columns().contains(&self.selected_column) {
            self.selected_column = game.find_last_drop_cell().map_or(viewport.corner().column, |cell| cell.column);
        }
        self.animation = if env.should_animate { FallAnimation::new(game, viewport, env.now) } else { None };
    }

    fn map_view_key(&self, key: KeyCode) -> Option<BoardAction> {
        match key {
            KeyCode::PageUp => Some(BoardAction::Scroll(0, 1)),
            KeyCode::PageDown => Some(BoardAction::Scroll(0, -1)),
            KeyCode::Char('<' | ',') => Some(BoardAction::Scroll(-1, 0)),
            KeyCode::Char('>' | '.') => Some(BoardAction::Scroll(1, 0)),
            _ => None,
        }
    }

    fn handle_key(&mut self, key: KeyCode, env: &Environment) -> BoardKeyResult {
        match key {
            KeyCode::Char(digit @ '0'..='9') if self.board_width() <= MAX_SINGLE_DIGIT_WIDTH => {
                return BoardKeyResult::from_move(Move::Drop(digit as u32 - '0' as u32));
            }
            KeyCode::Char(digit @ '0'..='9') => self.append_digit(digit),
            KeyCode::Backspace if self.input.pop().is_some() => {}
            KeyCode::Enter | KeyCode::Char(' ') if !self.input.is_empty() => {
                return match self.game.parse_move(&std::mem::take(&mut self.input)) {
                    Ok(mv) => BoardKeyResult::from_move(mv),
                    Err(error) => BoardKeyResult::from_rejection(format_sentence(error)),
                };
            }
            KeyCode::Enter | KeyCode::Char(' ') => {
                let selected_drop = Move::Drop(self.selected_column).into();
                return BoardKeyResult::from_move(self.get_previewed_move().unwrap_or(selected_drop));
            }
            _ => {
                let Some(mv) = self.get_next_selection(key) else { return BoardKeyResult::IGNORED };
                self.input.clear();
                self.select_move(mv);
                self.scroll_to_selection(env);
            }
        }
        BoardKeyResult::CONSUMED
    }

    fn handle_action(&mut self, action: BoardAction, env: &Environment) -> BoardResponse {
        let BoardAction::Scroll(delta_x, delta_y) = action else { return BoardResponse::Ignored };
        self.scroll_by(delta_x, delta_y, env);
        BoardResponse::Consumed
    }

    fn handle_hover(&mut self, mv: Option<AnyMove>) {
        match mv {
            Some(AnyMove::Four(mv)) => self.select_move(mv),
            _ => self.preview = None,
        }
    }

    fn get_previewed_move(&self) -> Option<AnyMove> {
        self.preview.as_ref().map(|&(mv, _)| mv.into())
    }

    fn describe_pending_move(&self, _: SquareNotation) -> Option<String> {
        match &self.preview {
            Some((mv, board)) if board == self.game.board() => Some(format!("Preview of {mv}: nothing would move.")),
            Some((mv, board)) if board.find_any_line().is_some() => Some(format!("Preview of {mv}: it makes a line.")),
            Some((mv, _)) => Some(format!("Preview of {mv}: Enter plays it.")),
            None => (!self.input.is_empty()).then(|| format!("Column {}_  Enter drops, Esc cancels.", self.input)),
        }
    }

    fn format_help(&self, env: &Environment) -> (Color, String) {
        if let Some(mv @ (Move::Flip | Move::Rot)) = self.game.last_move() {
            return (Color::Plain, format!("{} played {mv}.", self.game.side_name(!self.game.turn())));
        }
        let is_single_digit = self.board_width() <= MAX_SINGLE_DIGIT_WIDTH;
        let text = match self.game.board().rules() {
            _ if env.is_narrow() && is_single_digit => "Press a column's digit, or ← → Enter.",
            _ if env.is_narrow() => "Type a column's number and Enter.",
            rules if !rules.has_flip_and_rot() => "Click a column, press its digit, or use ← → and Enter.",
            _ if is_single_digit => "Click a column, press its digit, or ← → Enter. Tab previews.",
            _ => "Click a column, or type its number and Enter. Tab previews.",
        };
        (Color::Faint, text.to_owned())
    }

    fn create_buttons(&self, is_playing: bool, _: SquareNotation) -> Vec<Button<BoardAction>> {
        if !is_playing || !self.game.board().rules().has_flip_and_rot() {
            return Vec::new();
        }
        vec![
            Button::new('f', "Flip", BoardAction::Play(Move::Flip.into())),
            Button::new('r', "Rot", BoardAction::Play(Move::Rot.into())),
        ]
    }

    fn handle_resize(&mut self, env: &Environment) {
        self.animation = None;
        self.scroll_to_selection(env);
    }

    fn handle_tick(&mut self, now: Instant) {
        self.animation.take_if(|animation| animation.is_finished(now));
    }

    fn is_animating(&self) -> bool {
        self.animation.is_some()
    }

    fn draw(&self, scene: &mut Scene<BoardAction>, overlay: &BoardOverlay, env: &Environment) {
        let mut layout = self.compute_layout(env);
        if let Some((mv, board)) = &self.preview {
            if *mv == Move::Rot {
                layout.viewport = layout.viewport.with_corner(Cell::default());
            }
            draw_preview(scene, &layout, board);
        } else {
            self.draw_position(scene, &layout, overlay, env.now);
        }
        for column in layout.viewport.columns() {
            scene.add_target(layout.get_column_area(column), BoardAction::Play(Move::Drop(column).into()));
        }
        if !layout.viewport.is_whole_board() {
            draw_scroll_bar(scene, &layout);
        }
    }
}

fn get_marker_area(layout: &FourLayout, column: u32) -> Rect {
    get_row(layout.get_column_area(column), layout.top_area.height - 1)
}

fn draw_preview(canvas: &mut Canvas, layout: &FourLayout, board: &Board) {
    layout.draw_frame(canvas, Color::Preview, None);
    layout.draw_cells(canvas, Color::Preview, |cell| match board.get(cell).map(four::create_checker_tile) {
        Some(tile) if board.is_in_line(cell) => four::mark_winning_tile(tile),
        tile => tile.unwrap_or(HOLE_TILE),
    });
}

/// Draws the value of each drop above its column.
fn draw_values(canvas: &mut Canvas, layout: &FourLayout, values: &[ScoredMove]) {
    for scored in values {
        if let AnyMove::Four(Move::Drop(column)) = scored.mv
            && layout.viewport.columns().contains(&column)
        {
            let value = canvas.create_span(format_brief_value(scored.assessment), get_value_color(scored.assessment));
            canvas.draw_centered_text(get_marker_area(layout, column), value);
        }
    }
}

/// Draws the visible row and column ranges of a large board, and the scroll buttons if they fit.
fn draw_scroll_bar(scene: &mut Scene<BoardAction>, layout: &FourLayout) {
    let mut caption = layout.viewport.to_string();
    let bar = get_row(layout.bottom_area, 0);
    let can_fit_buttons = |caption: &str| caption.len() + SCROLL_BUTTONS_WIDTH <= bar.width.into();
    if !can_fit_buttons(&caption) {
        // Omit the board size, which the title bar also displays.
        caption.truncate(caption.rfind(" of ").unwrap_or(caption.len()));
    }
    if can_fit_buttons(&caption) {
        let arrows = [("◄", -1, 0), ("►", 1, 0), ("▲", 0, 1), ("▼", 0, -1)];
        let arrows =
            arrows.map(|(arrow, delta_x, delta_y)| Button::without_key(arrow, BoardAction::Scroll(delta_x, delta_y)));
        let [_, buttons_area] = Layout::horizontal([Length(caption.len() as u16 + 1), Fill(1)]).areas(bar);
        scene.add_buttons(buttons_area, &arrows, Alignment::Right, None);
    }
    scene.draw_text(bar, caption);
}
