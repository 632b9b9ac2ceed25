//! The opening books of sizes 6 and 7, which the `four_book` benchmark writes.
//!
//! A move is its column, `f` or `r`. A score is the number of plies to a win, negative for a loss, or 0 for a draw.

use super::packed::PackedPosition;
use crate::board::{Board, Move, Rules, Size};
use crate::engine::primitives::book::{BookEntry, BookText};
use crate::engine::primitives::position::Position;
use crate::engine::primitives::value::Value;
use crate::game::Side;

/// The book of one size.
pub struct FourBook {
    size: u32,
    text: BookText,
}

static BOOKS: [FourBook; 2] = [
    FourBook { size: 6, text: BookText::new(include_str!("size-6.txt")) },
    FourBook { size: 7, text: BookText::new(include_str!("size-7.txt")) },
];

impl FourBook {
    /// Every position of up to this many plies is listed.
    pub const EXHAUSTIVE_PLY_COUNT: usize = 3;

    /// No entry has more checkers than this.
    pub const MAX_CHECKER_COUNT: u32 = 14;

    /// The book that comes with the program for these rules, if there is one.
    pub fn find_built_in(rules: Rules) -> Option<&'static FourBook> {
        BOOKS.iter().find(|book| Size::new(book.size).map(Rules::Super) == Some(rules))
    }

    /// Every entry.
    pub fn iter_entries(&self) -> impl Iterator<Item = BookEntry> + use<> {
        self.text.iter_entries()
    }

    /// The value of the position with this key and this many empty cells, and some moves that keep it.
    pub(super) fn probe_position(&self, key: u64, empty_cells: u32) -> Option<(Value, Vec<Move>)> {
        if empty_cells + FourBook::MAX_CHECKER_COUNT < self.size * self.size {
            return None;
        }
        let entry =
            self.text.find_entry(key, &|moves| Some(FourBook::replay_moves(self.size, moves)?.compute_key()))?;
        Some((FourBook::decode_score(entry.score), entry.best_moves.chars().filter_map(FourBook::parse_move).collect()))
    }

    /// The position that legal moves lead to from the empty board.
    pub fn replay_moves(size: u32, moves: &str) -> Option<PackedPosition<u64>> {
        let empty = PackedPosition::new(&Board::new(Rules::Super(Size::new(size)?)), Side::First)?;
        moves.chars().try_fold(empty, |position, letter| Some(position.apply_move(FourBook::parse_move(letter)?)))
    }

    /// The move that a character stands for.
    pub fn parse_move(letter: char) -> Option<Move> {
        match letter {
            'f' => Some(Move::Flip),
            'r' => Some(Move::Rot),
            _ => letter.to_digit(7).map(Move::Drop),
        }
    }

    /// The value that a score stands for.
    pub fn decode_score(score: i32) -> Value {
        match score {
            0 => Value::Draw,
            1.. => Value::Win(score as u16),
            _ => Value::Loss(-score as u16),
        }
    }
}
