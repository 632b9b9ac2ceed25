//! Opening books: precomputed solver results, embedded in the binary as text.

use std::collections::HashMap;
use std::fmt;
use std::sync::OnceLock;

/// One line of a book, in the format `MOVES SCORE BEST_MOVES`, such as `4453 -2 36`. `-` denotes an empty move list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BookEntry {
    /// The moves from the initial position, one character each.
    pub moves: String,
    /// The score for the player to move, on a game-specific scale.
    pub score: i32,
    /// Moves that preserve the score, one character each.
    pub best_moves: String,
}

impl BookEntry {
    /// Parses `line`. Returns `None` if a field is missing or the score is not an integer.
    pub fn parse(line: &str) -> Option<BookEntry> {
        let mut fields = line.split_whitespace();
        let moves = fields.next()?.trim_prefix('-').to_owned();
        Some(BookEntry { moves, score: fields.next()?.parse().ok()?, best_moves: fields.next()?.to_owned() })
    }
}

impl fmt::Display for BookEntry {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let moves = if self.moves.is_empty() { "-" } else { &self.moves };
        write!(formatter, "{moves} {} {}", self.score, self.best_moves)
    }
}

/// The text of a book, with a lazily built index by position key.
pub(crate) struct BookText {
    text: &'static str,
    index: OnceLock<HashMap<u64, BookEntry>>,
}

impl BookText {
    pub const fn new(text: &'static str) -> BookText {
        BookText { text, index: OnceLock::new() }
    }

    pub fn iter_entries(&self) -> impl Iterator<Item = BookEntry> + use<> {
        self.text.lines().filter_map(BookEntry::parse)
    }

    /// Returns the entry for `key`. `compute_key` maps an entry's moves to its position key when the index is built.
    pub fn find_entry(&self, key: u64, compute_key: &dyn Fn(&str) -> Option<u64>) -> Option<&BookEntry> {
        let with_key = |entry: BookEntry| Some((compute_key(&entry.moves)?, entry));
        self.index.get_or_init(|| self.iter_entries().filter_map(with_key).collect()).get(&key)
    }
}
