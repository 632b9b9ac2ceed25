//! The classic opening book, which the `classic_book` benchmark writes.
//!
//! A move is written as its 1-based column. An entry lists every column that preserves its score.

use super::bitboard::mirror_columns;
use super::digits::parse_column_mask;
use super::position::Classic;
use super::score::ScoreBounds;
use crate::engine::primitives::book::{BookEntry, BookText};
use crate::engine::primitives::cpu::iter_set_bits;
use crate::engine::primitives::position::Position;

/// Exact scores for the listed positions, and derived bounds for their children.
pub struct ClassicBook {
    text: BookText,
}

impl ClassicBook {
    /// The maximum number of moves in an entry.
    pub const MAX_PLIES: usize = 9;

    /// Returns the book that is embedded in the binary.
    pub fn get_built_in() -> &'static ClassicBook {
        static BOOK: ClassicBook = ClassicBook { text: BookText::new(include_str!("book.txt")) };
        &BOOK
    }

    /// Iterates over the entries in ascending order of move count.
    pub fn iter_entries(&self) -> impl Iterator<Item = BookEntry> {
        self.text.iter_entries()
    }

    /// Returns the score bounds of `position` that follow from its own entry or from the entries of its parents.
    pub(super) fn probe_bounds(&self, position: &Classic) -> ScoreBounds {
        if position.occupied.count_ones() as usize > ClassicBook::MAX_PLIES + 1 {
            return ScoreBounds::UNKNOWN;
        }
        if let Some((score, _)) = self.probe_position(position) {
            return ScoreBounds::from_exact_score(score);
        }
        let top_checkers = position.opponent() & !(position.occupied >> 1);
        let mut bounds = ScoreBounds::UNKNOWN;
        for cell in iter_set_bits(top_checkers).map(|bit_index| 1 << bit_index) {
            let parent = Classic::from_checkers(position.opponent() ^ cell, position.occupied ^ cell);
            match self.probe_position(&parent) {
                Some((score, best_cells)) if best_cells & cell != 0 => bounds = ScoreBounds::from_exact_score(-score),
                Some((score, _)) => bounds.lower = bounds.lower.max(1 - score),
                None => {}
            }
        }
        bounds
    }

    /// Returns the score of `position` and the mask of its best columns, if it or its mirror image has an entry.
    fn probe_position(&self, position: &Classic) -> Option<(i32, u64)> {
        let compute_key = |moves: &str| Some(Classic::from_digits(moves).ok()?.compute_key());
        let parse_cells = |entry: &BookEntry| entry.best_moves.chars().filter_map(parse_column_mask).sum();
        if let Some(entry) = self.text.find_entry(position.compute_key(), &compute_key) {
            return Some((entry.score, parse_cells(entry)));
        }
        let entry = self.text.find_entry(mirror_columns(position.compute_key()), &compute_key)?;
        Some((entry.score, mirror_columns(parse_cells(entry))))
    }
}
