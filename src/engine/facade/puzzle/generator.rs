//! Puzzle generation by randomized self-play.
//!
//! Both players prefer drops near other checkers, occasionally flip or rot, and avoid short forced losses. After an
//! opening of random length, a move that allows a win of the stipulated length is accepted, and yields the puzzle.

use std::collections::HashSet;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::stipulation::Stipulation;
use super::win_search::ShortWinSearch;
use crate::board::{Board, Move};
use crate::engine::facade::engine::Engine;
use crate::engine::primitives::limit::{Limit, LimitResult};
use crate::game::Game;
use crate::games::{AnyGame, AnyMove};

/// During the opening, the players avoid only losses within this many moves.
const OPENING_LOOKAHEAD_MOVES: u8 = 2;

/// The range of the opening length. On a small board, the maximum is half of the cell count.
const MIN_OPENING_PLIES: u32 = 4;
const MAX_OPENING_PLIES: u32 = 24;

/// One puzzle in this many prefers a transform (a flip or a rot) as its key.
const TRANSFORM_KEY_INTERVAL: u64 = 3;

/// After this many games without a transform key, any key is accepted.
const MAX_TRANSFORM_KEY_GAME_COUNT: u32 = 150;

/// After this many games without a new puzzle, the series ends.
const MAX_GAME_COUNT: u32 = 20_000;

/// Sampling weights. The probability of a move is proportional to its weight.
mod weight {
    pub const DROP: u32 = 4;
    /// Added per column of distance from the nearest edge, for up to three columns.
    pub const CENTRAL: u32 = 6;
    /// Added for a drop in or adjacent to an occupied column.
    pub const CONNECTED: u32 = 16;
    pub const TRANSFORM: u32 = 8;
}

/// A position in which the player to move has a forced win.
#[derive(Clone, Debug)]
pub struct Puzzle {
    /// The game whose current position is the puzzle.
    pub game: AnyGame,
    /// The only move that wins within the stipulated number of moves.
    pub key: AnyMove,
}

/// Returns the first puzzle for `stipulation` and `seed`, or `None` if none is found within `limit`.
pub fn generate(engine: &mut Engine, stipulation: Stipulation, seed: u64, limit: &Limit) -> Option<Puzzle> {
    generate_series(engine, stipulation, seed, limit).next()
}

/// Iterates over the puzzles for `stipulation` and `seed`, which have distinct positions. The iterator ends when
/// `limit` is reached or no new puzzle is found.
pub fn generate_series<'a>(
    engine: &'a mut Engine,
    stipulation: Stipulation,
    seed: u64,
    limit: &'a Limit,
) -> impl Iterator<Item = Puzzle> + 'a {
    let search = ShortWinSearch { engine, limit };
    let mut generator = PuzzleGenerator { search, rng: StdRng::seed_from_u64(seed), stipulation };
    let mut seen_positions = HashSet::new();
    (seed % TRANSFORM_KEY_INTERVAL..).map_while(move |puzzle_index| {
        let prefers_transform_key = stipulation.rules.has_flip_and_rot() && puzzle_index % TRANSFORM_KEY_INTERVAL == 0;
        for game_index in 0..MAX_GAME_COUNT {
            let needs_transform_key = prefers_transform_key && game_index < MAX_TRANSFORM_KEY_GAME_COUNT;
            if let Some(puzzle) = generator.play_game(needs_transform_key).ok()?
                && let AnyGame::Four(game) = &puzzle.game
                && seen_positions.insert((game.board().clone(), game.turn()))
            {
                return Some(puzzle);
            }
        }
        None
    })
}

struct PuzzleGenerator<'a> {
    search: ShortWinSearch<'a>,
    rng: StdRng,
    stipulation: Stipulation,
}

impl PuzzleGenerator<'_> {
    /// Plays one game until it reaches a puzzle, or returns `None` if no acceptable move remains.
    fn play_game(&mut self, needs_transform_key: bool) -> LimitResult<Option<Puzzle>> {
        let Stipulation { rules, wins_in } = self.stipulation;
        let max_opening_plies = MAX_OPENING_PLIES.min(rules.width() * rules.height() / 2);
        let opening_plies = self.rng.random_range(MIN_OPENING_PLIES..=max_opening_plies) as usize;
        let mut game = self.stipulation.kind().start();
        'game: loop {
            let is_past_opening = game.ply_count() >= opening_plies;
            let max_moves = if is_past_opening { wins_in } else { OPENING_LOOKAHEAD_MOVES };
            for child in self.sample_move_order(&game).into_iter().filter_map(|mv| game.with_move(mv.into())) {
                if child.outcome().is_some() {
                    continue;
                }
                match self.search.find_shortest_win(&child, max_moves)? {
                    None => {
                        game = child;
                        continue 'game;
                    }
                    Some(length) if is_past_opening && length == wins_in => {
                        if let Some(key) = self.find_unique_key(&child, needs_transform_key)? {
                            return Ok(Some(Puzzle { game: child, key }));
                        }
                    }
                    Some(_) => {}
                }
            }
            return Ok(None);
        }
    }

    fn find_unique_key(&mut self, game: &AnyGame, needs_transform_key: bool) -> LimitResult<Option<AnyMove>> {
        let wins_in = self.stipulation.wins_in;
        let mut is_eligible = !needs_transform_key;
        for transformed in [Move::Flip, Move::Rot].into_iter().filter_map(|mv| game.with_move(mv.into())) {
            is_eligible = is_eligible || self.search.is_lost_within(&transformed, wins_in - 1)?;
        }
        let keys = if is_eligible { self.search.find_keys(game, wins_in, 2)? } else { Vec::new() };
        Ok(if let [key] = keys[..] { Some(key) } else { None })
    }

    /// Returns the moves of `game` in an order drawn by weighted sampling without replacement.
    fn sample_move_order(&mut self, game: &AnyGame) -> Vec<Move> {
        let AnyGame::Four(game) = game else { return Vec::new() };
        let board = game.board();
        let columns = board.iter_open_column_ranges().flatten();
        let mut weighted_moves: Vec<_> =
            columns.map(|column| (Move::Drop(column), compute_drop_weight(board, column))).collect();
        // A transform is generated only after a drop, so no position repeats and every game terminates.
        if game.find_last_drop_cell().is_some() && board.checker_count() > 4 {
            let changes_board = |mv: &Move| board.with_move(*mv, game.turn()).is_ok_and(|child| child != *board);
            weighted_moves
                .extend([Move::Flip, Move::Rot].into_iter().filter(changes_board).map(|mv| (mv, weight::TRANSFORM)));
        }
        let mut moves = Vec::new();
        while !weighted_moves.is_empty() {
            let mut offset = self.rng.random_range(0..weighted_moves.iter().map(|&(_, weight)| weight).sum::<u32>());
            let mut index = 0;
            while offset >= weighted_moves[index].1 {
                offset -= weighted_moves[index].1;
                index += 1;
            }
            moves.push(weighted_moves.remove(index).0);
        }
        moves
    }
}

fn compute_drop_weight(board: &Board, column: u32) -> u32 {
    let edge_distance = column.min(board.rules().width() - 1 - column).min(3);
    let is_connected = (column.saturating_sub(1)..=column + 1).any(|neighbor| board.column_height(neighbor) > 0);
    weight::DROP + weight::CENTRAL * edge_distance + weight::CONNECTED * u32::from(is_connected)
}
