//! Move classification, move encoding and repetition history, shared by the packed and sparse positions.

use crate::board::{self, Board, Move};
use crate::engine::primitives::position::{Candidate, MoveKind};
use crate::game::{Game, Side};

/// The penalty for a draw. Two flips are a repetition, so without it most games would end in repeated flips.
pub(super) const CONTEMPT: i32 = 50;

const MAX_HISTORY_LENGTH: u64 = 32;

/// The maximum total number of checkers to hash. Each history key costs one pass over the checkers of its board.
const MAX_HASHED_CHECKER_COUNT: u64 = 4096;

/// Returns `compute_key` of each position of `game` that the search could repeat, oldest first.
pub(super) fn collect_history_keys(game: &board::Game, compute_key: &dyn Fn(&Board, Side) -> u64) -> Vec<u64> {
    let max_length = (MAX_HASHED_CHECKER_COUNT / (game.board().checker_count() + 1)).min(MAX_HISTORY_LENGTH) as usize;
    let turns = [!game.turn(), game.turn()].into_iter().cycle();
    let boards = game.iter_boards_since_drop().take(max_length);
    let mut keys: Vec<_> = boards.zip(turns).map(|(board, turn)| compute_key(&board, turn)).collect();
    keys.reverse();
    keys
}

/// Creates the candidate for `mv`. `is_forcing` applies only to a drop.
pub(super) fn create_candidate(mv: Move, ordering_score: i32, is_forcing: bool) -> Candidate<Move> {
    let kind = match mv {
        Move::Drop(_) if is_forcing => MoveKind::Forcing,
        Move::Drop(_) => MoveKind::Quiet,
        Move::Flip | Move::Rot => return create_transform_candidate(mv, ordering_score),
    };
    Candidate { mv, ordering_score, kind }
}

/// Creates the candidate for a flip or a rot. A second flip restores the board, so a flip is retractable.
#[inline]
pub(super) fn create_transform_candidate(mv: Move, ordering_score: i32) -> Candidate<Move> {
    Candidate { mv, ordering_score, kind: if mv == Move::Flip { MoveKind::Retractable } else { MoveKind::Stalling } }
}

/// Encodes `mv` in one byte. Columns that differ by a multiple of 254 have the same code.
pub(crate) fn encode_move(mv: Move) -> u8 {
    match mv {
        Move::Drop(column) => (column % 254) as u8,
        Move::Flip => 254,
        Move::Rot => 255,
    }
}
