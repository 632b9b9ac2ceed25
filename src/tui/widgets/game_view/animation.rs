//! Move animations. They affect only rendering: the game state is updated before they start.

use std::collections::HashMap;
use std::f32::consts::{FRAC_PI_2, PI};
use std::time::{Duration, Instant};

use crate::board::{self, Cell, Move, Viewport};
use crate::checkers::{self, Hop, Piece, Position, Square};
use crate::game::{Game, Side};
use crate::tui::widgets::boards::checkers::{CheckersLayout, create_piece_tile};
use crate::tui::widgets::boards::four::{FourLayout, HOLE_TILE, create_checker_tile};
use crate::tui::widgets::canvas::Canvas;
use crate::tui::widgets::geometry::center_rect;
use crate::tui::widgets::theme::Color;
use crate::tui::widgets::tile::{Tile, TileSize};

/// Duration of a fall through the full height of the viewport.
const FALL_DURATION: Duration = Duration::from_millis(200);
const TURN_DURATION: Duration = Duration::from_millis(260);
const HOP_DURATION: Duration = Duration::from_millis(150);

/// One checker's path, in `(column, row)` coordinates relative to the viewport's corner.
#[derive(Clone, Copy, Debug)]
struct CheckerPath {
    side: Side,
    start: (u32, u32),
    /// The position after the flip or rot, before the fall.
    after_turn: (u32, u32),
    final_row: u32,
}

fn compute_turn_paths(game: &board::Game, mv: Move) -> Vec<CheckerPath> {
    let mut previous_game = game.clone();
    previous_game.undo_move();
    let last_index = game.board().rules().width() - 1;
    let create_path = |(Cell { column, row }, side)| {
        let after_turn = if mv == Move::Flip { (column, last_index - row) } else { (row, last_index - column) };
        CheckerPath { side, start: (column, row), after_turn, final_row: 0 }
    };
    let mut paths: Vec<_> = previous_game.board().iter_checkers().map(create_path).collect();
    paths.sort_by_key(|path| path.after_turn);
    for column in paths.chunk_by_mut(|left, right| left.after_turn.0 == right.after_turn.0) {
        (0..).zip(column).for_each(|(row, path)| path.final_row = row);
    }
    paths
}

/// Animates a Connect Four move: the flip or rot, if any, followed by falling checkers.
#[derive(Clone, Debug)]
pub struct FallAnimation {
    mv: Move,
    paths: Vec<CheckerPath>,
    start_time: Instant,
    turn_duration: Duration,
}

impl FallAnimation {
    /// Creates the animation of the last move of `game`, or returns `None` if no affected checker is in `viewport`.
    pub fn new(game: &board::Game, viewport: Viewport, now: Instant) -> Option<FallAnimation> {
        let mv = game.last_move()?;
        let corner = viewport.corner();
        let row_count = viewport.rows().len() as u32;
        let create_fall_path = |cell: Cell, start_row: u32| {
            let start = (cell.column.checked_sub(corner.column)?, start_row);
            let final_row = cell.row.checked_sub(corner.row)?;
            Some(CheckerPath { side: game.board().get(cell)?, start, after_turn: start, final_row })
        };
        let paths = match mv {
            Move::Drop(_) => vec![create_fall_path(game.find_last_drop_cell()?, row_count - 1)?],
            _ if viewport.is_whole_board() => compute_turn_paths(game, mv),
            _ => {
                let cells = viewport.columns().flat_map(|column| viewport.rows().map(move |row| Cell { column, row }));
                cells.filter_map(|cell| create_fall_path(cell, cell.row - corner.row + row_count)).collect()
            }
        };
        let turn_duration =
            if viewport.is_whole_board() && !matches!(mv, Move::Drop(_)) { TURN_DURATION } else { Duration::ZERO };
        (!paths.is_empty()).then_some(FallAnimation { mv, paths, start_time: now, turn_duration })
    }

    pub fn is_finished(&self, now: Instant) -> bool {
        now >= self.start_time + self.turn_duration + FALL_DURATION
    }

    pub fn draw(&self, canvas: &mut Canvas, layout: &FourLayout, now: Instant, get_static_tile: impl Fn(Cell) -> Tile) {
        let elapsed = now - self.start_time;
        let corner = layout.viewport.corner();
        let row_count = layout.viewport.rows().len() as f32;
        if elapsed < self.turn_duration {
            return self.draw_turn(canvas, layout, elapsed.div_duration_f32(self.turn_duration));
        }
        let fall_distance = (row_count * (elapsed - self.turn_duration).div_duration_f32(FALL_DURATION).powi(2)) as u32;
        let get_cell =
            |path: &CheckerPath, row: u32| Cell { column: corner.column + path.after_turn.0, row: corner.row + row };
        let mut moving_tiles: HashMap<_, _> =
            self.paths.iter().map(|path| (get_cell(path, path.final_row), HOLE_TILE)).collect();
        for path in &self.paths {
            let row = path.after_turn.1.saturating_sub(fall_distance).max(path.final_row);
            moving_tiles.insert(get_cell(path, row), create_checker_tile(path.side));
        }
        layout.draw_cells(canvas, Color::Board, |cell| {
            let static_tile = get_static_tile(cell);
            let tile = moving_tiles.get(&cell).copied().unwrap_or(static_tile);
            // The winning line is highlighted only after the animation.
            let background = static_tile.background.filter(|&color| color == Color::BoardHighlight);
            Tile { background, marks: None, ..tile }
        });
    }

    fn draw_turn(&self, canvas: &mut Canvas, layout: &FourLayout, progress: f32) {
        let eased = (1.0 - (progress * PI).cos()) / 2.0;
        // In the middle of a rot the checkers are closer together, so a smaller tile size is used.
        let is_tilted = self.mv == Move::Rot && (0.15..0.85).contains(&eased);
        let scale = if is_tilted { TileSize::from_height((layout.scale.height * 2).div_ceil(3)) } else { layout.scale };
        let center = (layout.viewport.rows().len() as f32 - 1.0) / 2.0;
        for path in &self.paths {
            let (x, y) = (path.start.0 as f32 - center, path.start.1 as f32 - center);
            let (x, y) = if self.mv == Move::Flip {
                (x, y * (1.0 - 2.0 * eased))
            } else {
                // Scale the rotated board by `1 / (sin + cos)`, so that its corners remain inside the frame.
                let (sin, cos) = (eased * FRAC_PI_2).sin_cos();
                ((x * cos + y * sin) / (sin + cos), (y * cos - x * sin) / (sin + cos))
            };
            let rect = center_rect(layout.get_tile_area(center + x, center + y), scale.width, scale.height);
            canvas.draw_tile(rect, create_checker_tile(path.side));
        }
    }
}

/// Animates a checkers move: the piece moves along its route, and each captured piece is removed in mid-hop.
#[derive(Clone, Debug)]
pub struct SlideAnimation {
    start_position: Position,
    mv: checkers::Move,
    start_time: Instant,
    skipped_duration: Duration,
}

impl SlideAnimation {
    /// Creates the animation of the last move of `game`, skipping the hops that were displayed during move entry.
    pub fn new(game: &checkers::Game, displayed_hop_count: usize, now: Instant) -> Option<SlideAnimation> {
        let mv = game.last_move()?;
        let start_position = *game.get_position(game.ply_count() - 1);
        let skipped_duration = HOP_DURATION * displayed_hop_count.saturating_sub(1) as u32;
        Some(SlideAnimation { start_position, mv, start_time: now, skipped_duration })
    }

    pub fn is_finished(&self, now: Instant) -> bool {
        self.get_current_hop(now).is_none()
    }

    fn compute_elapsed_hops(&self, now: Instant) -> f32 {
        (now - self.start_time + self.skipped_duration).div_duration_f32(HOP_DURATION)
    }

    fn get_current_hop(&self, now: Instant) -> Option<Hop> {
        self.mv.iter_hops().nth(self.compute_elapsed_hops(now) as usize)
    }

    /// Returns the piece on `square` at time `now`, excluding the moving piece.
    pub fn get_stationary_piece(&self, square: Square, now: Instant) -> Option<Piece> {
        let mut completed_hops = self.mv.iter_hops().take(self.compute_elapsed_hops(now).round() as usize);
        let is_vacated = square == self.mv.from() || completed_hops.any(|hop| hop.captured == Some(square));
        self.start_position.get_piece(square).filter(|_| !is_vacated)
    }

    pub fn draw(&self, canvas: &mut Canvas, layout: &CheckersLayout, now: Instant) {
        let Some(Hop { from, to, .. }) = self.get_current_hop(now) else { return };
        let Some(piece) = self.start_position.get_piece(self.mv.from()) else { return };
        let progress = self.compute_elapsed_hops(now).fract();
        let interpolate = |from: u8, to: u8| f32::from(from) + (f32::from(to) - f32::from(from)) * progress;
        let rect = layout.get_tile_area(interpolate(from.row(), to.row()), interpolate(from.column(), to.column()));
        canvas.draw_tile(rect, create_piece_tile(piece));
    }
}
